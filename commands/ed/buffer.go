package ed

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// line has an identity, so that marks and the g command can follow it through edits.
type line struct {
	text    string
	pending bool // a g command has yet to visit it
}

// lineCost is what a line takes beyond its text, with its places in the buffer and in the copy for undo.
const lineCost = 64

// version is the state that u brings back.
type version struct {
	lines    []*line
	current  int // counts from 1
	modified bool
}

type buffer struct {
	version
	meter    *budget.Meter
	previous *version
	saved    bool // previous holds the state before the command that is running
	lowest   int  // no line before this index has moved since a g command last looked
}

// newLine makes a line. It stays charged, since undo or a mark may hold it after it is deleted.
func (b *buffer) newLine(text string) *line {
	b.meter.Check()
	b.meter.Alloc(len(text) + lineCost)
	return &line{text: text}
}

func (b *buffer) copies(lines []*line) (list []*line) {
	for _, l := range lines {
		list = append(list, b.newLine(l.text))
	}
	return list
}

// replace puts lines in the place of those from first to last, and makes the last new one current.
// With last just before first it inserts.
func (b *buffer) replace(first, last int, lines ...*line) {
	if !b.saved {
		b.previous, b.saved = &version{slices.Clone(b.lines), b.current, b.modified}, true
	}
	b.modified = b.modified || last >= first || len(lines) > 0
	b.lines = slices.Replace(b.lines, first-1, last, lines...)
	b.current, b.lowest = first-1+len(lines), min(b.lowest, first-1)
}

func (b *buffer) insert(after int, lines []*line) { b.replace(after+1, after, lines...) }

func (b *buffer) undo() {
	if b.previous == nil {
		panic(problem("Nothing to undo"))
	}
	b.version, *b.previous = *b.previous, b.version
	b.lowest = 0
}
