// Package cmpdiff shows how lines differ, with go-cmp. It is apart from package runner
// because go-cmp's initialisation would add half a millisecond to each start of vbash.
package cmpdiff

import (
	"strings"

	"github.com/google/go-cmp/cmp"
)

// line has a comparer of its own, which makes cmp show it whole instead of in pieces.
type line string

// Lines returns the difference from want to got.
func Lines(want, got []string) string {
	text := cmp.Diff(asLines(want), asLines(got), cmp.Comparer(func(x, y line) bool { return x == y }))
	return strings.ReplaceAll(text, "\u00a0", " ")
}

func asLines(all []string) []line {
	lines := make([]line, len(all))
	for i, text := range all {
		lines[i] = line(text)
	}
	return lines
}
