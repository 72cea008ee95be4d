package builtins

import (
	"bytes"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/cond"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

func echo(sh *shell.State, args []string) int {
	args, escapes, newline := echoOptions(sh, args[1:])
	size := 1
	for _, arg := range args {
		size += len(arg) + 1
	}
	sh.Meter.Alloc(size)
	out := sh.Buffer(size)
	for i, arg := range args {
		if i > 0 {
			out = append(out, ' ')
		}
		if !escapes {
			out = append(out, arg...)
			continue
		}
		var stop bool
		out, stop = printf.AppendEcho(out, arg, sh.UTF8)
		if stop {
			return sh.PrintBytes(out)
		}
	}
	if newline {
		out = append(out, '\n')
	}
	return sh.PrintBytes(out)
}

func echoOptions(sh *shell.State, args []string) (operands []string, escapes, newline bool) {
	if sh.Options.Has(shell.Dash) {
		if len(args) > 0 && args[0] == "-n" {
			return args[1:], true, false
		}
		return args, true, true
	}
	escapes, newline = sh.Options.Has(shell.XpgEcho), true
	for !(escapes && sh.Options.Has(shell.Posix)) && len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		for _, letter := range args[0][1:] {
			if letter == 'n' {
				newline = false
			} else {
				escapes = letter == 'e'
			}
		}
		args = args[1:]
	}
	return args, escapes, newline
}

func printfBuiltin(sh *shell.State, args []string) int {
	opts, args, ok := parseFlags(sh, args, "v:")
	if !ok {
		return statusUsage
	}
	variable, assigns := opts.lookup('v')
	if _, _, ok := expand.SplitReference(variable); assigns && !ok {
		notIdentifier(sh, variable)
		return statusUsage
	}
	if len(args) == 0 {
		return usage(sh, "printf")
	}
	p := printers.Get().(*printer)
	p.begin(sh, assigns)
	defer p.release()
	status := printf.Bash(&p.env, args[0], args[1:])
	if !assigns {
		p.flush()
		return max(status, p.failed)
	}
	sh.Meter.Alloc(len(p.env.Out))
	text, _, _ := bytes.Cut(p.env.Out, []byte{0})
	return max(status, statusOf(expand.Set(sh, variable, string(text))))
}

// printer connects one use of printf to its shell.
type printer struct {
	env    printf.Env
	sh     *shell.State
	failed int // the status of the first write that failed

	printing, assigning printf.Env // what env starts as, without and with -v
}

// printers are reused, since binding their functions costs as much as a short printf.
var printers = sync.Pool{New: func() any {
	p := new(printer)
	p.assigning = printf.Env{Errorf: p.complain, Time: p.formatTime, Assign: p.assignCount}
	p.printing = p.assigning
	p.printing.Flush = p.flush
	return p
}}

func (p *printer) begin(sh *shell.State, assigns bool) {
	p.sh, p.failed, p.env = sh, 0, p.printing
	if assigns {
		p.env = p.assigning
	}
	p.env.Meter, p.env.UTF8, p.env.Out = &sh.Meter, sh.UTF8, sh.Buffer(0)
}

func (p *printer) release() {
	p.sh, p.env.Meter, p.env.Out = nil, nil, nil
	printers.Put(p)
}

func (p *printer) flush() {
	if p.failed == 0 {
		p.failed = p.sh.PrintBytes(p.env.Out)
	}
	p.env.Out = p.env.Out[:0]
}

func (p *printer) complain(format string, args ...any) {
	// Bash's output is buffered by the line, so whole lines come before the message.
	if out := p.env.Out; p.env.Flush != nil && p.failed == 0 {
		end := bytes.LastIndexByte(out, '\n') + 1
		p.failed = p.sh.PrintBytes(out[:end])
		p.env.Out = out[:copy(out, out[end:])]
	}
	p.sh.Complain(format, args...)
}

func (p *printer) assignCount(name string, n int) bool {
	_, subscript, ok := expand.SplitReference(name)
	return ok && subscript == "" && expand.Set(p.sh, name, strconv.Itoa(n))
}

// formatTime does %(format)T, for which -1 is now and -2 the shell's start.
func (p *printer) formatTime(format string, seconds int64) string {
	sh, t := p.sh, time.Unix(seconds, 0)
	switch seconds {
	case -1:
		t = sh.Now()
	case -2:
		t = sh.Vars.Started()
	}
	zone, _ := sh.Vars.LookupEnv("TZ")
	if text := timefmt.Format(&sh.Meter, format, t.In(timefmt.Zone(zone))); len(text) < 128 {
		return text
	}
	return "" // Bash prints nothing if the result overflows its buffer.
}

func test(sh *shell.State, args []string) int {
	if args[0] == "[" {
		if args[len(args)-1] != "]" {
			sh.Complain("missing `]'")
			return statusUsage
		}
		args = args[:len(args)-1]
	}
	return cond.Test(sh, args[1:])
}

func let(sh *shell.State, args []string) int {
	args = afterDashes(args)
	if len(args) == 0 {
		return sh.Complain("expression expected")
	}
	var n int64
	ok := expand.Try(sh, "let", func() {
		for _, arg := range args {
			n = expand.Evaluate(sh, arg)
		}
	})
	return statusOf(ok && n != 0)
}
