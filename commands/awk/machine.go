package awk

import (
	"fmt"
	"hash/maphash"
	"io"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// machine is one run of a program.
type machine struct {
	call  *tool.Call
	meter *budget.Meter
	prog  *program

	globals            []cell
	frame              []cell // the parameters of the running function
	stack              []cell // room for further frames
	goStack, peakStack int    // estimated bytes of Go stack that calls take
	result             value  // what a return statement gave
	ranges             []bool // whether each range pattern is between its ends
	section            section
	at                 position
	status             int

	steps, stepMask uint

	// buf is where strings are built and values is where arguments wait. Both
	// are stacks: a user notes the length, and cuts back to it.
	buf     []byte
	bufHeld int // the capacity of buf that has been charged
	values  []value

	roots
	indexes indexBits

	record record
	settings
	nonDecimal, sandbox bool

	files     fileList
	out       *tool.Writer // standard output, or the file being edited in place
	stdout    io.Writer    // what out writes to
	stdin     *reader
	redirects redirects
	edit      *edit

	regexes   map[regexKey]*regex.Regexp
	regexSize int
	lastKey   regexKey // of the regex compiled last, which most programs then use again and again
	lastRegex *regex.Regexp
	groups    []int
	spans     []span
	measured  measure
	warned    map[string]bool
	indirect  map[indirectSite]valueFunc
	loose     *array // variables of the command line that the program never names
	random    *generator
	seed      float64
	salt      uint64
	zone      *time.Location
	zoneName  string
}

func newMachine(c *tool.Call, prog *program) *machine {
	m := &machine{
		call: c, meter: c.Meter, prog: prog, out: c.Out, stdout: c.Stdout, seed: 1,
		globals: make([]cell, specialCount+len(prog.globals)),
		ranges:  make([]bool, prog.ranges),
		salt:    maphash.String(hashSeed, ""),
	}
	m.meter.Alloc(len(m.globals) * cellSize)
	if m.meter.Budget().Limits.Steps == budget.None {
		m.stepMask = 15
	}
	m.record.whole = unassigned()
	m.startSpecials()
	return m
}

// The panic values that leave the closures from any depth.
type (
	exited struct{}
	failed struct{}
	jumped flow // next or nextfile inside a function
)

// run runs the program, and returns its status.
func (m *machine) run(prepare func()) int {
	defer m.abandon()
	m.startCounting()
	ok := m.stage(prepare) && m.stage(func() {
		m.runSection(inBegin)
		for m.prog.reads && m.readRecords() {
		}
	}) && m.stage(func() {
		m.finishEdit()
		m.runSection(inEnd)
	})
	for !m.stage(m.closeAll) {
		ok = false
	}
	if !ok {
		return 2
	}
	return m.status & 0xff
}

// stage runs f to its end or to an exit statement. It reports false after a fatal error.
func (m *machine) stage(f func()) (ok bool) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case exited:
			ok = true
		case failed:
		default:
			panic(r)
		}
		m.unwind()
	}()
	f()
	return true
}

// unwind drops what the calls that a panic left had in hand.
func (m *machine) unwind() {
	m.leaveStack(m.goStack)
	m.buf, m.values = m.buf[:0], m.values[:0]
	clear(m.calls[1:])
	m.calls = m.calls[:1]
}

func (m *machine) runSection(s section) flow {
	outer := m.section
	m.section = s
	result := m.prog.sections[s].run(m)
	m.section = outer
	return result
}

// readRecords runs the main rules on each record. It reports true if a function
// jumped out of them, and there is more to do.
func (m *machine) readRecords() (more bool) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case jumped:
			m.unwind()
			m.files.skip, more = flow(r) == flowNextFile, true
		default:
			panic(r)
		}
	}()
	m.section = inMain
	rules := m.prog.sections[inMain]
	for {
		m.step()
		line, ok := m.nextRecord()
		if !ok {
			return false
		}
		m.record.set(input(line))
		if rules.run(m) == flowNextFile {
			m.files.skip = true
		}
	}
}

// where starts a message with its place in the program.
func (prog *program) where(at position) string {
	switch {
	case at.line == 0:
		return ""
	case prog.sources[at.source] == "":
		return fmt.Sprintf("cmd. line:%d: ", at.line)
	}
	return fmt.Sprintf("%s:%d: ", prog.sources[at.source], at.line)
}

func (m *machine) report(message string) {
	place := m.prog.where(m.at)
	if fnr := m.number(m.globals[slotFNR].value()); fnr > 0 {
		name := m.globals[slotFilename].value()
		if name.isNumber() {
			name.s = fmt.Sprint(name.n) // converting it as awk does could fail again
		}
		place += fmt.Sprintf("(FILENAME=%s FNR=%d) ", name.s, integer(fnr))
	}
	m.call.Errorf("%s%s", place, message)
}

func (m *machine) warnf(format string, args ...any) {
	m.report("warning: " + fmt.Sprintf(format, args...))
}

func (m *machine) warnOnce(message string) {
	if m.firstTime("warning: " + message) {
		m.warnf("%s", message)
	}
}

func (m *machine) firstTime(message string) bool {
	if m.warned == nil {
		m.warned = map[string]bool{}
	}
	first := !m.warned[message]
	m.warned[message] = true
	return first
}

func (m *machine) fatalf(format string, args ...any) {
	m.report("fatal: " + fmt.Sprintf(format, args...))
	panic(failed{})
}

// step counts a turn of a loop, a record or a call. Unless there is a limit on
// steps, only some of them need to look at the meter.
func (m *machine) step() {
	m.steps++
	if m.steps&m.stepMask == 0 {
		m.checkIn()
	}
}

func (m *machine) checkIn() {
	m.meter.Step()
	m.letGo()
}

// work keeps a stop prompt before a pass over n bytes that allocates nothing.
func (m *machine) work(n int) {
	if n > 4<<10 {
		m.meter.Check()
	}
}

// maxGoStack caps recursion, at some 100,000 calls of a small function.
const maxGoStack = 120 << 20

func (m *machine) enterStack(size int) {
	m.goStack += size
	if m.goStack > m.peakStack {
		m.growStack()
	}
}

// growStack charges for good, since Go is slow to give a stack back.
func (m *machine) growStack() {
	m.meter.Nest(m.goStack/levelStack, maxGoStack/levelStack)
	m.meter.Alloc(m.goStack - m.peakStack)
	m.peakStack = m.goStack
}

func (m *machine) leaveStack(size int) { m.goStack -= size }

// newFrame takes n untyped cells from m.stack, which the caller restores afterwards.
func (m *machine) newFrame(n int) []cell {
	if n > len(m.stack) {
		size := max(n, 128)
		m.meter.Alloc(size * cellSize)
		m.stack = make([]cell, size)
	}
	frame := m.stack[:n]
	m.stack = m.stack[n:]
	clear(frame)
	return frame
}

func (m *machine) invoke(f *function, frame []cell) value {
	m.step()
	m.enterStack(f.stack)
	caller, at := m.frame, m.at
	m.frame = frame
	result := unassigned()
	if f.body.run(m) == flowReturn {
		result = m.result
	}
	m.frame, m.at = caller, at
	m.leaveStack(f.stack)
	return result
}

func (m *machine) newArray(name string, parent *array) *array {
	m.meter.Alloc(arraySize)
	return &array{name: name, parent: parent}
}

// reserve makes room for n more bytes in buf.
func (m *machine) reserve(n int) {
	if n > cap(m.buf)-len(m.buf) {
		m.growBuffer(n)
	}
}

func (m *machine) growBuffer(n int) {
	m.meter.Check()
	m.meter.Room(n)
	size := max(len(m.buf)+n, cap(m.buf)+cap(m.buf)/2, 256)
	m.holdBuffer(size)
	m.buf = append(make([]byte, 0, size), m.buf...)
}

// holdBuffer charges for buf to grow to size.
func (m *machine) holdBuffer(size int) {
	m.meter.Alloc(size - m.bufHeld)
	m.bufHeld = size
}

func (m *machine) put(s string) {
	m.reserve(len(s))
	end := len(m.buf)
	m.buf = m.buf[:end+len(s)]
	copy(m.buf[end:], s)
}

// putSeparator is put for what is most often one byte.
func (m *machine) putSeparator(s string) {
	if end := len(m.buf); len(s) == 1 && end < cap(m.buf) {
		m.buf = m.buf[:end+1]
		m.buf[end] = s[0]
	} else {
		m.put(s)
	}
}

func (m *machine) putValue(v value, format string) {
	if v.isNumber() {
		m.putNumber(v.n, format)
		return
	}
	if v.kind == kindIndex {
		m.settle(v)
	}
	m.put(v.s)
}

// borrow cuts buf back to mark, and returns what was there. That is good until the next put.
func (m *machine) borrow(mark int) string {
	s := view.String(m.buf[mark:])
	m.buf = m.buf[:mark]
	return s
}

// take is borrow for a string that lasts.
func (m *machine) take(mark int) string {
	s := m.borrow(mark)
	if mark > 0 || len(s) < 1<<20 {
		return m.clone(s)
	}
	m.buf, m.bufHeld = nil, 0 // A long string takes the buffer with it, and its charge.
	return s
}

func (m *machine) clone(s string) string {
	m.meter.Alloc(len(s))
	return strings.Clone(s)
}

// regexKey names a regex that was compiled while running.
type regexKey struct {
	pattern    string
	ignoreCase bool
}

func (d dialect) compileRegex(pattern string, ignoreCase bool) (*regex.Regexp, error) {
	var flags regex.Flags
	if !d.utf8 {
		flags |= regex.Bytes
	}
	if ignoreCase {
		flags |= regex.IgnoreCase
	}
	return regex.Compile(pattern, regex.Awk, flags)
}

const maxRegexBytes = 4 << 20

// regex compiles a pattern under the current IGNORECASE.
func (m *machine) regex(pattern string) *regex.Regexp {
	m.work(len(pattern))
	if m.lastRegex != nil && m.lastKey == (regexKey{pattern, m.ignoreCase}) {
		return m.lastRegex
	}
	if re := m.regexes[regexKey{pattern, m.ignoreCase}]; re != nil {
		return re
	}
	m.meter.Check()
	pattern = m.clone(pattern)
	re, err := m.prog.compileRegex(pattern, m.ignoreCase)
	if err != nil {
		m.fatalf("invalid regexp: %s: /%s/", err, pattern)
	}
	for _, warning := range re.Warnings() {
		m.warnOnce(warning)
	}
	m.meter.Alloc(re.Size())
	m.regexSize += re.Size()
	if m.regexes == nil || m.regexSize > maxRegexBytes {
		m.regexes, m.regexSize = map[regexKey]*regex.Regexp{}, 0
	}
	m.lastKey, m.lastRegex = regexKey{pattern, m.ignoreCase}, re
	m.regexes[m.lastKey] = re
	return re
}
