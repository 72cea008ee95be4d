package sed

import (
	"bytes"

	"github.com/vbash-dev/vbash/internal/text/regex"
)

// Most scripts act on few lines, such as those with some word or in some range. The lines
// between are found by searching a whole block, and pass without a cycle each.

// skipper is the state of that search.
type skipper struct {
	// triggers are the commands outside any block. It is nil if one may act on any line.
	triggers []*command
	// A search that skips nothing is wasted, so each one doubles the wait for the next.
	wait, patience int
}

const (
	maxTriggers = 32
	maxPatience = 256
	skipWindow  = 64 << 10
)

// findTriggers returns the outermost commands, if a search can tell where each will next act.
func (e *editor) findTriggers() (triggers []*command) {
	if e.debug || e.unbuffered || e.reusesPattern() {
		return nil
	}
	for pc := 0; pc < len(e.script); pc++ {
		cmd := e.script[pc]
		if !cmd.isPredictable() || len(triggers) == maxTriggers {
			return nil
		}
		triggers = append(triggers, cmd)
		if cmd.name == '{' {
			pc = cmd.target // That is its closing brace.
		}
	}
	return triggers
}

// reusesPattern reports whether the script has an empty pattern, which makes each use of another count.
func (e *editor) reusesPattern() bool {
	isEmpty := func(p *pattern) bool { return p != nil && p.re == nil }
	for _, cmd := range e.script {
		if isEmpty(cmd.from.pattern) || isEmpty(cmd.to.pattern) || cmd.subst != nil && isEmpty(cmd.subst.pattern) {
			return true
		}
	}
	return false
}

// wanted returns the pattern that a line must match for the command to start acting, or nil.
func (cmd *command) wanted() *regex.Regexp {
	switch {
	case cmd.from.kind == atMatch:
		return cmd.from.pattern.re
	case cmd.from.kind == noAddress && cmd.name == 's':
		return cmd.subst.pattern.re
	}
	return nil
}

func (cmd *command) isPredictable() bool {
	if cmd.negated {
		return false
	}
	if re := cmd.wanted(); re != nil {
		return re.HasClues()
	}
	return cmd.from.kind == atLast || cmd.from.kind == atLine
}

// skipIdleLines passes the lines at hand on which no command would act, and prints them as their cycles would.
func (e *editor) skipIdleLines() {
	s := &e.skipper
	if s.wait > 0 {
		s.wait--
		return
	}
	idle := e.idleLines()
	if len(idle) == 0 {
		s.wait = s.patience
		s.patience = min(2*s.patience+1, maxPatience)
		return
	}
	s.patience = 0
	e.flushQueue()
	if !e.quiet {
		e.begin().Bytes(idle)
	}
	e.line += int64(bytes.Count(idle, []byte{e.delim}))
	e.reader.Skip(len(idle))
}

func (e *editor) idleLines() []byte {
	if e.reader == nil || e.reader.Buffered() == 0 {
		return nil
	}
	e.meter.Check()
	text := e.reader.Peek()
	// Without its last byte the text does not hold all of the last line, which $ may select.
	text = text[:min(len(text)-1, skipWindow)]
	triggers := e.skipper.triggers
	for i, cmd := range triggers {
		if n := e.idleBytes(cmd, text); n < len(text) {
			text = text[:n]
			// The nearest trigger goes first next time, which keeps the others' searches short.
			triggers[0], triggers[i] = cmd, triggers[0]
		}
	}
	return text[:regex.LineStart(text, e.delim)]
}

// idleBytes returns an offset in text such that the command leaves alone each line that ends before it.
func (e *editor) idleBytes(cmd *command, text []byte) int {
	isRange := cmd.to.kind != noAddress
	switch re := cmd.wanted(); {
	case isRange && cmd.state == rangeOpen:
		return 0
	case re != nil:
		return re.FirstClue(e.meter, text)
	case cmd.from.kind == atLast:
		return len(text)
	case e.line < cmd.from.n:
		return afterLines(text, e.delim, cmd.from.n-1-e.line)
	case isRange && cmd.state == rangeWaiting:
		return 0
	}
	return len(text)
}

// afterLines returns where the first n lines of text end, or its length if it has no more.
func afterLines(text []byte, delim byte, n int64) int {
	const manyLines = 64 // Counting is quicker than stepping, but goes through all of the text.
	if n > manyLines && int64(bytes.Count(text, []byte{delim})) <= n {
		return len(text)
	}
	end := 0
	for range n {
		i := bytes.IndexByte(text[end:], delim)
		if i < 0 {
			return len(text)
		}
		end += i + 1
	}
	return end
}
