package linesearch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

// expected works out line by line what a Scanner should show. Lines with an x match.
func expected(lines []string, s *Scanner, most int64) (shown []string) {
	var selected []int
	for i, line := range lines {
		if strings.Contains(line, "x") != s.Invert && int64(len(selected)) < most {
			selected = append(selected, i)
		}
	}
	offset, last := 0, -2
	for i, line := range lines {
		if slices.ContainsFunc(selected, func(at int) bool { return at-int(s.Before) <= i && i <= at+int(s.After) }) {
			shown = append(shown, fmt.Sprint(i+1, offset, slices.Contains(selected, i), last != i-1, line))
			last = i
		}
		offset += len(line) + 1
	}
	return shown
}

func TestContextDoesNotDependOnBlocks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		lines := make([]string, r.IntN(30))
		for i := range lines {
			lines[i] = []string{"", "a", "bb", "ccc", "x", "axb"}[r.IntN(6)]
		}
		var got []string
		s := &Scanner{
			Meter: budget.NewMeter(t.Context()), Delim: '\n', Numbers: true,
			Before: r.Int64N(5), After: r.Int64N(4), Invert: r.IntN(3) == 0,
			Show: func(l *Line) bool {
				got = append(got, fmt.Sprint(l.Number, l.Offset, l.Selected, l.Apart, string(l.Text)))
				return true
			},
		}
		most := 1 + r.Int64N(12)
		s.Start(most)
		for part := range slices.Chunk(lines, 1+r.IntN(6)) {
			var block []byte
			var ends []int
			for _, line := range part {
				if block = append(block, line+"\n"...); strings.Contains(line, "x") {
					ends = append(ends, len(block)-1)
				}
			}
			s.Feed(block, ends)
		}
		if want := expected(lines, s, most); !slices.Equal(got, want) {
			t.Fatalf("%q, -B%d -A%d -m%d, inverted %v:\ngot  %q\nwant %q", lines, s.Before, s.After, most, s.Invert, got, want)
		}
	}
}
