package linediff

import (
	"bytes"
	"iter"
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Hunk is changes that lie close together, with the context around them.
type Hunk struct {
	Old, New Range
	Changes  []Change
}

// Hunks groups the changes to a text of the given length. It leaves out groups
// whose changes are all ignored.
func Hunks(changes []Change, oldLines, context int) iter.Seq[Hunk] {
	return func(yield func(Hunk) bool) {
		for rest := changes; len(rest) > 0; {
			n := 1
			for n < len(rest) && near(rest[n-1], rest[n], context) {
				n++
			}
			first, last := rest[0], rest[n-1]
			after := min(context, oldLines-last.Old.End)
			h := Hunk{
				Old:     Range{max(first.Old.Start-context, 0), last.Old.End + after},
				New:     Range{max(first.New.Start-context, 0), last.New.End + after},
				Changes: rest[:n],
			}
			rest = rest[n:]
			if slices.ContainsFunc(h.Changes, func(c Change) bool { return !c.Ignored }) && !yield(h) {
				return
			}
		}
	}
}

func near(a, b Change, context int) bool {
	if b.Ignored {
		return b.Old.Start-a.Old.End < context
	}
	return b.Old.Start-a.Old.End <= 2*context
}

// Header returns the hunk's "@@ -1,2 +1,3 @@".
func (h Hunk) Header() string { return "@@ -" + h.Old.Unified() + " +" + h.New.Unified() + " @@" }

// Unified returns the range as a unified diff writes it.
func (r Range) Unified() string {
	switch r.Len() {
	case 0:
		return strconv.Itoa(r.Start) + ",0"
	case 1:
		return strconv.Itoa(r.End)
	}
	return strconv.Itoa(r.Start+1) + "," + strconv.Itoa(r.Len())
}

// Lines yields the hunk's lines in unified order, each with its ' ', '-' or '+'.
func (h Hunk) Lines(before, after Text) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		all := func(mark byte, t Text, r Range) bool {
			for i := r.Start; i < r.End; i++ {
				if !yield(mark, t.Line(i)) {
					return false
				}
			}
			return true
		}
		at := h.Old.Start
		for _, c := range h.Changes {
			if !all(' ', before, Range{at, c.Old.Start}) || !all('-', before, c.Old) || !all('+', after, c.New) {
				return
			}
			at = c.Old.End
		}
		all(' ', before, Range{at, h.Old.End})
	}
}

// NoNewline follows a last line that has no newline of its own.
const NoNewline = "\n\\ No newline at end of file\n"

// IsBinary reports whether diff would refuse to show data.
func IsBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 4096)], 0) >= 0 }

// Unified returns what diff -u prints for two contents under the given labels:
// nothing if they are equal, and one line if either is binary. The result stays
// charged to m.
func Unified(m *budget.Meter, oldLabel, newLabel string, oldData, newData []byte) []byte {
	const context = 3
	switch {
	case bytes.Equal(oldData, newData):
		return nil
	case IsBinary(oldData) || IsBinary(newData):
		return []byte("Binary files " + oldLabel + " and " + newLabel + " differ\n")
	}
	mark := m.Held()
	before, after := Split(m, oldData), Split(m, newData)
	changes := Compare(m, before, after, Options{Horizon: context})
	working := m.Held() - mark
	out := []byte("--- " + oldLabel + "\n+++ " + newLabel + "\n")
	for h := range Hunks(changes, before.Len(), context) {
		header := h.Header() + "\n"
		out = append(budget.Grow(m, out, len(header), 1), header...)
		for sign, line := range h.Lines(before, after) {
			m.Check()
			out = append(append(budget.Grow(m, out, 1+len(line)+len(NoNewline), 1), sign), line...)
			if line[len(line)-1] != '\n' {
				out = append(out, NoNewline...)
			}
		}
	}
	m.Free(int(working))
	return out
}
