package sed

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// This file is --debug, which goes to standard output even under -i.

func (e *editor) trace(format string, args ...any) { e.call.Out.Printf(format, args...) }

func (e *editor) traceScript() {
	e.trace("SED PROGRAM:\n")
	for _, cmd := range e.script {
		e.traceCommand("  ", cmd)
	}
}

func (e *editor) traceInput() {
	name := e.opened
	if name == "-" {
		name = "STDIN"
	}
	e.trace("INPUT:   '%s' line %d\n", name, e.line)
	e.traceSpace("PATTERN: ", &e.pattern)
	e.traceDepth = 0
}

func (e *editor) traceSpace(title string, s *space) {
	e.trace("%s", title)
	e.traceText(s.text, "")
	e.trace("\n")
}

// traceText escapes what cannot be seen, and the bytes of also.
func (e *editor) traceText(text []byte, also string) {
	for _, c := range text {
		switch {
		case strings.IndexByte(also, c) >= 0:
			e.trace("\\%c", c)
		case c == '\b' || c < '\a' || c > '\r' && c < ' ' || c > '~':
			e.trace("\\o%03o", uint32(int8(c))) // GNU sed widens it with its sign
		default:
			e.call.Out.Bytes(appendVisible(nil, c))
		}
	}
}

// traceEffect shows the spaces that a command may have changed.
func (e *editor) traceEffect(cmd *command) {
	if strings.IndexByte("DGnNsxyz", cmd.name) >= 0 {
		e.traceSpace("PATTERN: ", &e.pattern)
	}
	if strings.IndexByte("ghHx", cmd.name) >= 0 {
		e.traceSpace("HOLD:    ", &e.hold)
	}
}

func (e *editor) traceGroups() {
	e.trace("MATCHED REGEX REGISTERS\n")
	for i := 0; i < len(e.groups) && e.groups[i] >= 0; i += 2 {
		start, end := e.groups[i], e.groups[i+1]
		e.trace("  regex[%d] = %d-%d '%s'\n", i/2, start, end, e.pattern.text[start:end])
	}
}

func (e *editor) traceCommand(title string, cmd *command) {
	if cmd.name == '}' {
		e.traceDepth--
	}
	e.trace("%s", title)
	e.call.Out.Repeat(' ', 2*e.traceDepth)
	e.traceAddress(cmd.from)
	if cmd.to.kind != noAddress {
		e.trace(",")
		e.traceAddress(cmd.to)
	}
	e.traceIf(cmd.negated, "!")
	e.traceIf(cmd.from.kind != noAddress, " ")
	e.trace("%c", cmd.name)
	e.traceArguments(cmd)
	e.trace("\n")
	if cmd.name == '{' {
		e.traceDepth++
	}
}

func (e *editor) traceIf(condition bool, text string) {
	if condition {
		e.call.Out.String(text)
	}
}

func (e *editor) traceAddress(a address) {
	if a.kind >= anyLine && a.n == 0 {
		e.trace("[ADDR-NULL]")
		return
	}
	switch a.kind {
	case atLine:
		e.trace("%d", a.n)
	case atStep:
		e.trace("%d~%d", a.n, a.step)
	case afterCount:
		e.trace("+%d", a.n)
	case atMultiple:
		e.trace("~%d", a.n)
	case atLast:
		e.trace("$")
	case atMatch:
		e.tracePattern(a.pattern)
		e.traceIf(a.pattern.flags&regex.IgnoreCase != 0, "I")
		e.traceIf(a.pattern.flags&regex.Multiline != 0, "M")
	}
}

func (e *editor) tracePattern(p *pattern) {
	e.trace("/")
	e.traceText([]byte(p.text), "/")
	e.trace("/")
}

func (e *editor) traceArguments(cmd *command) {
	switch cmd.name {
	case ':', 'w', 'W':
		e.traceIf(cmd.name != ':', " ")
		e.trace("%s", cmd.text)
	case 'a', 'i', 'c':
		e.trace("\\%s", cmd.text)
	case 'b', 't', 'T', 'r', 'R', 'e':
		e.traceIf(cmd.text != "" || cmd.name == 'e', " "+cmd.text)
	case 'l', 'q', 'Q':
		if cmd.number >= 0 {
			e.trace(" %d", cmd.number)
		}
	case 'y':
		e.trace("/%s/%s/", cmd.table.from, cmd.table.to)
	case 's':
		e.traceSubstitution(cmd.subst)
		e.traceIf(cmd.output != nil, "w"+cmd.text)
	}
}

func (e *editor) traceSubstitution(s *substitution) {
	e.tracePattern(s.pattern)
	var all byte
	for _, p := range s.pieces {
		if p.all != all {
			all = p.all
			e.trace("\\%c", max(all, 'E'))
		}
		e.traceIf(p.first != 0, `\`+string(rune(chars.Lower(p.first))))
		e.call.Out.Bytes(p.text)
		e.traceIf(p.group == 0, "&")
		if p.group > 0 {
			e.trace("\\%d", p.group)
		}
	}
	e.trace("/")
	e.traceIf(s.pattern.flags&regex.IgnoreCase != 0, "i")
	e.traceIf(s.pattern.flags&regex.Multiline != 0, "m")
	e.traceIf(s.global, "g")
	e.traceIf(s.evaluate, "e")
	e.traceIf(s.printFirst || s.printLast, "p")
	if s.nth > 0 {
		e.trace("%d", s.nth)
	}
}
