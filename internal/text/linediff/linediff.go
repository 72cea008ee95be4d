// Package linediff compares two texts line by line, under the budget. Of the many
// shortest edits it picks the one that GNU diff does, so that hunks match.
package linediff

import (
	"bytes"
	"hash/maphash"
	"math/bits"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Text is bytes split into lines.
type Text struct {
	data   []byte
	starts []int // one more than there are lines
}

// Split indexes the lines of data, which it does not copy. The index stays charged to m.
func Split(m *budget.Meter, data []byte) Text {
	n := bytes.Count(data, []byte{'\n'}) + 2
	m.Alloc(budget.Mul(n, 8))
	starts := make([]int, 1, n)
	for at := 0; at < len(data); starts = append(starts, at) {
		m.Check()
		if i := bytes.IndexByte(data[at:], '\n'); i >= 0 {
			at += i + 1
		} else {
			at = len(data)
		}
	}
	return Text{data, starts}
}

// Len returns the number of lines.
func (t Text) Len() int { return len(t.starts) - 1 }

// Line returns line i, from 0, with its newline if it has one.
func (t Text) Line(i int) []byte { return t.data[t.starts[i]:t.starts[i+1]] }

// Lines returns the lines of r as one slice.
func (t Text) Lines(r Range) []byte { return t.data[t.starts[r.Start]:t.starts[r.End]] }

// Range is the lines from Start up to but not including End, counted from 0.
type Range struct{ Start, End int }

// Len returns the number of lines.
func (r Range) Len() int { return r.End - r.Start }

// Change replaces some lines of the old text with some of the new. One of the two may be empty.
type Change struct {
	Old, New Range
	Ignored  bool // set by the caller, for a change that makes no hunk by itself
}

// Options tune Compare.
type Options struct {
	// Key appends to dst the form in which a line is compared. Nil means as it is.
	Key func(dst, line []byte) []byte
	// Horizon is how many of the lines that start or end both texts a change may
	// slide into. GNU diff uses the number of context lines.
	Horizon int
	// Minimal finds a shortest edit however long that takes.
	Minimal bool
}

// Compare returns the changes that turn before into after. They stay charged to m.
func Compare(m *budget.Meter, before, after Text, o Options) []Change {
	mark := m.Held()
	first, last := commonEnds(before, after, o.Horizon)
	a := &side{changed: make([]bool, charge(m, before.Len()-first-last))}
	b := &side{changed: make([]bool, charge(m, after.Len()-first-last))}
	table := newClassTable(m, len(a.changed)+len(b.changed), o.Key)
	a.classes = table.classify(before, first, len(a.changed))
	b.classes = table.classify(after, first, len(b.changed))
	if o.Minimal {
		a.keep(nil)
		b.keep(nil)
	} else {
		a.keep(setAside(a.classes, tally(b.classes, len(table.lines))))
		b.keep(setAside(b.classes, tally(a.classes, len(table.lines))))
	}
	search(m, a, b, o.Minimal)
	a.slide(m, b)
	b.slide(m, a)
	m.FreeTo(mark)
	return collect(m, a.changed, b.changed, first)
}

// charge pays for all the arrays that have an element for each of n lines.
func charge(m *budget.Meter, n int) int {
	m.Alloc(budget.Mul(n, 36))
	return n
}

// commonEnds returns how many lines at the start and at the end need no search.
func commonEnds(a, b Text, horizon int) (first, last int) {
	most := min(a.Len(), b.Len())
	for first < most && bytes.Equal(a.Line(first), b.Line(first)) {
		first++
	}
	first = max(first-horizon, 0)
	for last < most-first && bytes.Equal(a.Line(a.Len()-1-last), b.Line(b.Len()-1-last)) {
		last++
	}
	return first, max(last-horizon, 0)
}

// classTable gives equal lines the same small number.
type classTable struct {
	m     *budget.Meter
	key   func(dst, line []byte) []byte
	seed  maphash.Seed
	slots []int32 // a class plus one, or zero
	lines [][]byte
}

func newClassTable(m *budget.Meter, lines int, key func(dst, line []byte) []byte) *classTable {
	size := 1 << bits.Len(uint(lines+lines/2))
	m.Alloc(4 * size)
	return &classTable{m: m, key: key, seed: maphash.MakeSeed(), slots: make([]int32, size)}
}

func (t *classTable) classify(text Text, first, n int) []int32 {
	classes := make([]int32, n)
	var scratch []byte
	for i := range classes {
		t.m.Check()
		line := text.Line(first + i)
		if t.key != nil {
			scratch = t.key(scratch[:0], line)
			line = scratch
		}
		classes[i] = t.class(line)
	}
	return classes
}

func (t *classTable) class(line []byte) int32 {
	mask := uint64(len(t.slots) - 1)
	i := maphash.Bytes(t.seed, line) & mask
	for ; t.slots[i] != 0; i = (i + 1) & mask {
		if class := t.slots[i] - 1; bytes.Equal(t.lines[class], line) {
			return class
		}
	}
	if t.key != nil {
		t.m.Alloc(len(line))
		line = bytes.Clone(line)
	}
	t.lines = append(budget.Grow(t.m, t.lines, 1, 24), line)
	t.slots[i] = int32(len(t.lines))
	return t.slots[i] - 1
}

// side is the part of one text that is searched.
type side struct {
	classes []int32
	changed []bool
	// The lines that were not set aside: their classes and their places.
	kept, places []int32
}

// keep marks the lines that are set aside as changed, and lists the others.
func (s *side) keep(verdicts []verdict) {
	s.kept, s.places = make([]int32, 0, len(s.classes)), make([]int32, 0, len(s.classes))
	for i, class := range s.classes {
		if verdicts != nil && verdicts[i] != searched {
			s.changed[i] = true
		} else {
			s.kept, s.places = append(s.kept, class), append(s.places, int32(i))
		}
	}
}

// runEnd returns the end of the changed lines that start at i.
func runEnd(changed []bool, i int) int {
	for i < len(changed) && changed[i] {
		i++
	}
	return i
}

func collect(m *budget.Meter, a, b []bool, first int) []Change {
	var changes []Change
	for i, j := 0, 0; i < len(a) || j < len(b); {
		iEnd, jEnd := runEnd(a, i), runEnd(b, j)
		if iEnd > i || jEnd > j {
			change := Change{Old: Range{first + i, first + iEnd}, New: Range{first + j, first + jEnd}}
			changes = append(budget.Grow(m, changes, 1, 40), change)
		}
		i, j = iEnd+1, jEnd+1
	}
	return changes
}
