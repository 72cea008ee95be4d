package diff

import (
	"fmt"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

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
