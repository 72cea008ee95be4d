package diff

import (
	"bytes"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// editor collects the changes that hunks make to one text, which it leaves as it is.
type editor struct {
	m     *budget.Meter
	input linediff.Text
	loose bool // runs of blanks match one another

	splices []splice // in the order of the text
	offset  int      // how far from where it said the last hunk was found
	growth  int      // lines added less lines removed
}

// splice puts some text, or none, in the place of some lines, or between two.
type splice struct {
	linediff.Range
	text []byte
}

// settled returns how many lines of the input no later hunk may change.
func (e *editor) settled() int {
	if len(e.splices) == 0 {
		return 0
	}
	return e.splices[len(e.splices)-1].End
}

// locate returns the line, nearest to where the hunk says, at which its old side
// starts. Each level of fuzz asks for one line less of context.
func (e *editor) locate(h *hunk, fuzz int) (at int, found bool) {
	old, expected := h.sides[0], h.starts[0]+e.offset
	if len(old) == 0 {
		return expected, expected >= 0
	}
	before, after := h.margins()
	context := max(before, after) - fuzz
	ignoredAbove, ignoredBelow := max(before-context, 0), max(after-context, 0)
	wanted := old[ignoredAbove:max(len(old)-ignoredBelow, ignoredAbove)]
	first, last := min(expected, e.settled()), e.input.Len()-len(old)+ignoredBelow
	// Only an edge of the file can have cut the context short, so the hunk belongs at that edge.
	if before < context && h.starts[0] <= 0 {
		return 0, e.settled() <= before && last >= 0 && e.hasAt(0, wanted)
	}
	if after < context {
		return last, last >= e.settled() && e.hasAt(last+ignoredAbove, wanted)
	}
	return nearest(expected, max(first, 0), last, func(at int) bool { return e.hasAt(at+ignoredAbove, wanted) })
}

// nearest returns the number from first to last that fits and is closest to target,
// or the greater of two that are as close.
func nearest(target, first, last int, fits func(int) bool) (int, bool) {
	above, below := max(target, first), min(target-1, last)
	for above <= last || below >= first {
		next := below
		if below < first || above <= last && above-target <= target-below {
			next = above
			above++
		} else {
			below--
		}
		if fits(next) {
			return next, true
		}
	}
	return 0, false
}

// hasAt reports whether the input has these lines at a place.
func (e *editor) hasAt(at int, lines []hunkLine) bool {
	e.m.Check()
	for i, want := range lines {
		got := e.input.Line(at + i)
		if !bytes.Equal(got, want.text) && (!e.loose || !bytes.Equal(squeezeBlanks(got), squeezeBlanks(want.text))) {
			return false
		}
	}
	return true
}

// squeezeBlanks returns a line with one space for each run of blanks, and none at its end.
func squeezeBlanks(line []byte) []byte {
	line = bytes.ReplaceAll(bytes.TrimRight(line, " \t\n"), []byte{'\t'}, []byte{' '})
	return slices.CompactFunc(line, func(a, b byte) bool { return a == ' ' && b == ' ' })
}

// apply records the hunk's changes at a line, unless earlier hunks have gone past it.
func (e *editor) apply(h *hunk, at int) bool {
	if before, _ := h.margins(); at+before < e.settled() {
		return false
	}
	for mark, text := range h.lines {
		next := splice{linediff.Range{Start: at, End: at}, text}
		if mark != '+' {
			at++
			next.End, next.text = at, nil
		}
		if mark != ' ' {
			e.splices = append(budget.Grow(e.m, e.splices, 1, 40), next)
		}
	}
	e.growth += len(h.sides[1]) - len(h.sides[0])
	return true
}

// result returns the input with all the changes made.
func (e *editor) result() []byte {
	var out []byte
	add := func(text []byte) {
		if len(text) > 0 && len(out) > 0 && out[len(out)-1] != '\n' {
			out = budget.Append(e.m, out, []byte{'\n'}) // only the last line may lack one
		}
		out = budget.Append(e.m, out, text)
	}
	from, end := 0, e.input.Len()
	for _, s := range e.splices {
		add(e.input.Lines(linediff.Range{Start: from, End: min(s.Start, end)}))
		add(s.text)
		from = min(s.End, end)
	}
	add(e.input.Lines(linediff.Range{Start: from, End: end}))
	return out
}

// lineEndsDiffer reports whether the hunk and the text disagree about CRLF.
func (e *editor) lineEndsDiffer(h *hunk) bool {
	if len(h.sides[0]) == 0 || e.input.Len() == 0 {
		return false
	}
	line := e.input.Line(max(min(h.starts[0]+e.growth, e.input.Len()-1), 0))
	return bytes.HasSuffix(line, []byte("\r\n")) != bytes.HasSuffix(h.sides[0][0].text, []byte("\r\n"))
}
