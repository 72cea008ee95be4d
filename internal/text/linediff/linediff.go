// Package linediff compares two texts line by line, under the budget. Of the many
// short edits it aims for the one that GNU diff prints, so that hunks match.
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
	oldLines, newLines := before.Len()-first-last, after.Len()-first-last
	table := newClassTable(m, oldLines+newLines, o.Key)
	a := &side{classes: table.classify(before, first, oldLines)}
	b := &side{classes: table.classify(after, first, newLines)}
	classes := len(table.lines)
	// The table is dead by now, and the charge for the search covers the classes.
	m.FreeTo(mark)
	a.changed = make([]bool, charge(m, oldLines))
	b.changed = make([]bool, charge(m, newLines))
	if o.Minimal {
		a.keep(func(int) bool { return true })
		b.keep(func(int) bool { return true })
	} else {
		a.keep(newSieve(a, b, classes).worthMatching)
		b.keep(newSieve(b, a, classes).worthMatching)
	}
	search(m, a, b, o.Minimal)
	added := b.blocks(m)
	dropped := a.arrange(m, a.blocks(m), added)
	added = b.arrange(m, added, dropped)
	m.FreeTo(mark)
	return pair(m, dropped, added, first)
}

const changeSize = 40

// charge pays for all the arrays that have an element for each of n lines.
func charge(m *budget.Meter, n int) int {
	m.Alloc(budget.Mul(n, 40))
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
	t.m.Alloc(4 * n)
	classes := make([]int32, n)
	var scratch []byte
	next := 0 // In a text much like the last one, the classes mostly come in their order.
	for i := range classes {
		t.m.Check()
		line := text.Line(first + i)
		if t.key != nil {
			scratch = t.key(scratch[:0], line)
			line = scratch
		}
		if next < len(t.lines) && bytes.Equal(t.lines[next], line) {
			classes[i] = int32(next)
		} else {
			classes[i] = t.class(line)
		}
		next = int(classes[i]) + 1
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
