package diff

import (
	"bytes"
	"fmt"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// editor applies hunks, in order, to one text.
type editor struct {
	m     *budget.Meter
	input linediff.Text
	loose bool // runs of blanks match one another

	output []byte
	copied int // input lines before this are dealt with
	offset int // how far from where it said the last hunk was found
	growth int // lines added less lines removed
}

// locate returns the line at which the hunk's old side starts. Up to fuzz lines
// of context at each end need not match.
func (e *editor) locate(h *hunk, fuzz int) (at int, found bool) {
	size, guess := len(h.sides[0]), h.starts[0]+e.offset
	if size == 0 {
		return guess, guess >= 0
	}
	// A hunk with less context at one end was made at that end of the file, and
	// belongs there unless the fuzz makes up the difference.
	before, after := h.margins()
	skipFirst, skipLast := fuzz+before-max(before, after), fuzz+after-max(before, after)
	lowest, highest := e.copied, e.input.Len()-size+skipLast
	switch {
	case skipFirst < 0 && h.starts[0] <= 0:
		return 0, e.copied <= before && e.matches(h, 0, 0, skipLast)
	case skipLast < 0:
		at = e.input.Len() - size
		return at, at >= lowest && e.matches(h, at, max(skipFirst, 0), 0)
	}
	skipFirst = max(skipFirst, 0)
	for distance := max(0, guess-highest, -guess); guess+distance <= highest || guess-distance >= lowest; distance++ {
		if at = guess + distance; at <= highest && e.matches(h, at, skipFirst, skipLast) {
			return at, true
		}
		if at = guess - distance; distance > 0 && at >= lowest && e.matches(h, at, skipFirst, skipLast) {
			return at, true
		}
	}
	return 0, false
}

func (e *editor) matches(h *hunk, at, skipFirst, skipLast int) bool {
	e.m.Check()
	old := h.sides[0]
	if at < 0 || at+len(old)-skipLast > e.input.Len() {
		return false
	}
	for i := skipFirst; i < len(old)-skipLast; i++ {
		line := e.input.Line(at + i)
		if !bytes.Equal(line, old[i].text) && (!e.loose || !equalLoosely(line, old[i].text)) {
			return false
		}
	}
	return true
}

func equalLoosely(a, b []byte) bool {
	a, b = bytes.TrimRight(a, " \t\n"), bytes.TrimRight(b, " \t\n")
	for len(a) > 0 && len(b) > 0 {
		x, y := bytes.TrimLeft(a, " \t"), bytes.TrimLeft(b, " \t")
		if len(x) < len(a) != (len(y) < len(b)) || x[0] != y[0] {
			return false
		}
		a, b = x[1:], y[1:]
	}
	return len(a) == len(b)
}

func (e *editor) write(text []byte) {
	if len(text) == 0 {
		return
	}
	e.output = budget.Grow(e.m, e.output, len(text)+1, 1)
	if n := len(e.output); n > 0 && e.output[n-1] != '\n' {
		e.output = append(e.output, '\n')
	}
	e.output = append(e.output, text...)
}

func (e *editor) copyTo(line int) {
	end := e.input.Len()
	e.write(e.input.Lines(linediff.Range{Start: min(e.copied, end), End: min(max(line, e.copied), end)}))
	e.copied = line
}

// apply makes the hunk's changes at a line, unless earlier hunks have gone past it.
func (e *editor) apply(h *hunk, at int) bool {
	if before, _ := h.margins(); at+before < e.copied {
		return false
	}
	for mark, line := range h.lines {
		switch mark {
		case '-':
			e.copyTo(at)
			e.copied++
			at++
		case '+':
			e.copyTo(at)
			e.write(line)
		default:
			at++
		}
	}
	e.growth += len(h.sides[1]) - len(h.sides[0])
	return true
}

// lines yields the hunk in unified order.
func (h *hunk) lines(yield func(mark byte, text []byte) bool) {
	old, updated := h.sides[0], h.sides[1]
	for more := true; more && len(old)+len(updated) > 0; {
		switch {
		case len(old) > 0 && old[0].changed:
			more, old = yield('-', old[0].text), old[1:]
		case updated[0].changed:
			more, updated = yield('+', updated[0].text), updated[1:]
		default:
			more, old, updated = yield(' ', old[0].text), old[1:], updated[1:]
		}
	}
}

// lineEndsDiffer reports whether the hunk and the text disagree about CRLF.
func (e *editor) lineEndsDiffer(h *hunk) bool {
	if len(h.sides[0]) == 0 || e.input.Len() == 0 {
		return false
	}
	line := e.input.Line(max(min(h.starts[0]+e.growth, e.input.Len()-1), 0))
	return bytes.HasSuffix(line, []byte("\r\n")) != bytes.HasSuffix(h.sides[0][0].text, []byte("\r\n"))
}

// appendReject adds a hunk, moved by shift lines, to the text of a reject file.
func appendReject(m *budget.Meter, out []byte, h *hunk, shift int, f format) []byte {
	var ranges [2]linediff.Range
	for i, start := range h.starts {
		ranges[i] = linediff.Range{Start: start + shift, End: start + shift + len(h.sides[i])}
	}
	add := func(mark string, text []byte) {
		out = append(append(budget.Grow(m, out, len(mark)+len(text), 1), mark...), text...)
	}
	if f == unifiedFormat {
		add(linediff.Hunk{Old: ranges[0], New: ranges[1]}.Header()+h.function+"\n", nil)
		for mark, text := range h.lines {
			add(string(rune(mark)), text)
		}
		return out
	}
	add("***************"+h.function+"\n", nil)
	titles := [2]string{"*** %s ****\n", "--- %s ----\n"}
	if f == normalFormat {
		titles = [2]string{"*** %s\n", "--- %s -----\n"}
	}
	for side, title := range titles {
		if ranges[side].Len() == 0 {
			ranges[side] = linediff.Range{}
		}
		add(fmt.Sprintf(title, span(ranges[side], ",")), nil)
		for _, line := range h.sides[side] {
			switch {
			case line.paired:
				add("! ", line.text)
			case line.changed:
				add([2]string{"- ", "+ "}[side], line.text)
			default:
				add("  ", line.text)
			}
		}
	}
	return out
}
