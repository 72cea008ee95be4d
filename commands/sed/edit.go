package sed

import (
	"bytes"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// editor is one run of sed.
type editor struct {
	settings
	call      *tool.Call
	meter     *budget.Meter
	script    []*command
	scriptEnd place // blamed for errors that only running shows

	input
	skipper skipper
	out     *output
	stdout  output
	outputs map[string]*output
	sources map[string]*source
	temp    *tempFile

	pattern, hold space
	spare         []byte // the next pattern space is built here
	queue         []queued
	lastPattern   *pattern
	groups        []int
	replaced      bool // what t tests
	status        int
	traceDepth    int
}

// space is the pattern or the hold space.
type space struct {
	text  []byte
	buf   []byte
	owned bool // text starts buf; otherwise it is lent by the input, or a tail of buf
	ended bool // its line had a delimiter
}

func (e *editor) room(buf []byte, n int) []byte {
	if n <= cap(buf)-len(buf) {
		return buf
	}
	return budget.Grow(e.meter, buf, n, 1)
}

func (e *editor) add(buf, text []byte) []byte { return append(e.room(buf, len(text)), text...) }

// set makes s a copy of text, which may be a part of s.
func (e *editor) set(s *space, text []byte) {
	s.buf = e.add(s.buf[:0], text)
	s.text, s.owned = s.buf, true
}

func (e *editor) own(s *space) {
	if !s.owned {
		e.set(s, s.text)
	}
}

// join adds a line to s.
func (e *editor) join(s *space, text []byte, ended bool) {
	e.own(s)
	s.buf = append(append(e.room(s.text, 1+len(text)), e.delim), text...)
	s.text, s.ended = s.buf, ended
}

// replacePattern takes text that was built in the spare buffer.
func (e *editor) replacePattern(text []byte) {
	e.spare = e.pattern.buf
	e.pattern.text, e.pattern.buf, e.pattern.owned = text, text, true
}

// outcome is how a command leaves the cycle.
type outcome uint8

const (
	proceed outcome = iota
	finish          // print the pattern space, and start the next cycle
	discard         // start the next cycle
	restart         // start the script again without reading
	quit
)

func (e *editor) edit() int {
	e.stdout = output{w: e.call.Out, stream: e.call.Stdout, flushes: e.unbuffered}
	e.out, e.hold.ended = &e.stdout, true
	e.resetRanges()
	e.skipper.triggers = e.findTriggers()
	if e.debug {
		e.traceScript()
	}
	for e.readLine(false) {
		if e.debug {
			e.traceInput()
		}
		result := e.cycle()
		if result == quit {
			break
		}
		if e.debug {
			e.trace("END-OF-CYCLE:\n")
		}
		if result == finish && !e.quiet {
			e.print(e.out)
		}
		if e.skipper.triggers != nil {
			e.skipIdleLines()
		}
	}
	e.closeInput()
	if e.missed {
		return badInput
	}
	return e.status
}

func (e *editor) cycle() outcome {
	for pc := 0; pc < len(e.script); {
		cmd := e.script[pc]
		pc++
		if e.debug {
			e.traceCommand("COMMAND: ", cmd)
		}
		if selected := cmd.from.kind == noAddress || e.selects(cmd); selected == cmd.negated {
			if cmd.name == '{' {
				pc = cmd.target
			}
			continue
		}
		e.pace()
		switch cmd.name {
		case 's':
			e.substitute(cmd)
		case 'b', 't', 'T':
			if e.jumps(cmd) {
				e.meter.Step()
				pc = cmd.target
			}
		default:
			if result := e.execute(cmd); result == restart {
				e.meter.Step()
				pc = 0
			} else if result != proceed {
				return result
			}
		}
		if e.debug {
			e.traceEffect(cmd)
		}
	}
	return finish
}

// pace looks at the meter before a command, but only now and then while the spaces are short.
func (e *editor) pace() {
	if len(e.pattern.text)+len(e.hold.text) > 4<<10 {
		e.meter.Check()
	} else {
		e.meter.Poll()
	}
}

func (e *editor) jumps(cmd *command) bool {
	if cmd.name == 'b' {
		return true
	}
	replaced := e.replaced
	e.replaced = false
	return replaced == (cmd.name == 't')
}

func (e *editor) execute(cmd *command) outcome {
	switch cmd.name {
	case 'd':
		return discard
	case 'D':
		_, rest, found := bytes.Cut(e.pattern.text, []byte{e.delim})
		if !found {
			return discard
		}
		e.pattern.text, e.pattern.owned = rest, false
		return restart
	case 'c':
		if cmd.state != rangeOpen {
			e.insert(cmd.text)
		}
		return discard
	case 'n', 'N':
		return e.next(cmd.name == 'N')
	case 'q', 'Q':
		if cmd.name == 'q' {
			e.finishLastCycle()
		}
		e.status = max(cmd.number, 0) & 0xff
		return quit
	case 'g', 'G', 'h', 'H', 'x', 'z':
		e.move(cmd.name)
	case 'y':
		e.transliterate(cmd.table)
	case 'e':
		e.runShell(cmd.text)
	default:
		e.write(cmd)
	}
	return proceed
}

func (e *editor) finishLastCycle() {
	if !e.quiet {
		e.print(e.out)
	}
	e.out.settle(e.delim)
	e.flushQueue()
}

func (e *editor) next(joining bool) outcome {
	if e.isLast() {
		if joining && e.strict {
			return discard
		}
		return finish
	}
	if !joining && !e.quiet {
		e.print(e.out)
	}
	if !e.readLine(joining) {
		return discard
	}
	return proceed
}

// move runs the commands that only change the two spaces.
func (e *editor) move(name byte) {
	from, to := &e.pattern, &e.hold
	if name == 'g' || name == 'G' {
		from, to = to, from
	}
	switch name {
	case 'g', 'h':
		e.set(to, from.text)
		to.ended = from.ended
	case 'G', 'H':
		e.join(to, from.text, from.ended)
	case 'x':
		e.own(&e.pattern)
		e.pattern, e.hold = e.hold, e.pattern
	case 'z':
		e.set(&e.pattern, nil)
	}
}

func (e *editor) resetRanges() {
	for _, cmd := range e.script {
		cmd.state = rangeWaiting
		if cmd.startsAtZero() {
			cmd.state = rangeOpen
		}
	}
}

func (e *editor) matches(a *address) bool {
	switch a.kind {
	case atLine:
		return e.line == a.n
	case atStep:
		return e.line >= a.n && (e.line-a.n)%a.step == 0
	case anyLine:
		return true
	case atLast:
		return e.isLast()
	}
	return e.use(a.pattern).Match(e.meter, e.pattern.text)
}

// selects reports whether a command's addresses take in the current line.
func (e *editor) selects(cmd *command) bool {
	if cmd.to.kind == noAddress {
		return e.matches(&cmd.from) || cmd.startsAtZero() && e.line == 1
	}
	opening := cmd.state != rangeOpen
	if opening && !e.opens(cmd) {
		return false
	}
	var closes bool
	switch to := &cmd.to; to.kind {
	case atLine:
		if e.line > to.n { // n or N may have passed the end, or the whole range
			cmd.state = rangeClosed
			return opening && (cmd.from.kind != atLine || e.line == cmd.from.n)
		}
		closes = e.line == to.n
	case afterCount, atMultiple:
		closes = e.line >= cmd.rangeEnd
	case atMatch:
		closes = !opening && e.matches(to)
	default:
		closes = e.matches(to)
	}
	if closes {
		cmd.state = rangeClosed
	}
	return true
}

func (e *editor) opens(cmd *command) bool {
	if cmd.from.kind == atLine {
		if cmd.state == rangeClosed || e.line < cmd.from.n {
			return false
		}
	} else if !e.matches(&cmd.from) {
		return false
	}
	cmd.state, cmd.rangeEnd = rangeOpen, e.line
	if n := cmd.to.n; cmd.to.kind == afterCount {
		cmd.rangeEnd += n
	} else if cmd.to.kind == atMultiple && n > 0 {
		cmd.rangeEnd += n - e.line%n
	}
	return true
}
