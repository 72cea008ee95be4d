package builtins

import (
	"bytes"
	"strconv"
	"strings"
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
	failed := 0
	env := printf.Env{Meter: &sh.Meter, UTF8: sh.UTF8, Out: sh.Buffer(0)}
	env.Errorf = func(format string, args ...any) {
		// Bash's output is buffered by the line, so whole lines come before the message.
		if end := bytes.LastIndexByte(env.Out, '\n') + 1; !assigns && failed == 0 {
			failed = sh.PrintBytes(env.Out[:end])
			env.Out = env.Out[:copy(env.Out, env.Out[end:])]
		}
		sh.Complain(format, args...)
	}
	env.Time = func(format string, seconds int64) string { return formatTime(sh, format, seconds) }
	env.Assign = func(name string, n int) bool {
		_, subscript, ok := expand.SplitReference(name)
		return ok && subscript == "" && expand.Set(sh, name, strconv.Itoa(n))
	}
	if !assigns {
		env.Flush = func() {
			if failed == 0 {
				failed = sh.PrintBytes(env.Out)
			}
			env.Out = env.Out[:0]
		}
	}
	status := printf.Bash(&env, args[0], args[1:])
	if !assigns {
		env.Flush()
		return max(status, failed)
	}
	sh.Meter.Alloc(len(env.Out))
	text, _, _ := bytes.Cut(env.Out, []byte{0})
	return max(status, statusOf(expand.Set(sh, variable, string(text))))
}

// formatTime does %(format)T, for which -1 is now and -2 the shell's start.
func formatTime(sh *shell.State, format string, seconds int64) string {
	t := time.Unix(seconds, 0)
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
