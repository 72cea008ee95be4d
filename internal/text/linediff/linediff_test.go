package linediff

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

func randomText(random *rand.Rand, lines, kinds int) []byte {
	var text []byte
	for range lines {
		text = append(text, byte('A'+random.IntN(kinds)), '\n')
	}
	return text
}

// commonLines is the length of a longest common subsequence, by the textbook's table.
func commonLines(a, b Text) int {
	row := make([]int, b.Len()+1)
	for i := range a.Len() {
		diagonal := 0
		for j := range b.Len() {
			next := max(row[j], row[j+1])
			if bytes.Equal(a.Line(i), b.Line(j)) {
				next = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], next
		}
	}
	return row[b.Len()]
}

func TestChangesGiveTheNewText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for turn := range 2000 {
		size, options := random.IntN(80), Options{Horizon: random.IntN(4), Minimal: turn%2 == 1}
		if turn == 0 {
			size = 12000 // enough for the search to settle for a guess
		}
		m, kinds := budget.NewMeter(t.Context()), 2+random.IntN(40)
		before, after := Split(m, randomText(random, size, kinds)), Split(m, randomText(random, size/2+random.IntN(size+1), kinds))
		var got []byte
		at, kept := 0, before.Len()
		for _, c := range Compare(m, before, after, options) {
			got = append(append(got, before.Lines(Range{at, c.Old.Start})...), after.Lines(c.New)...)
			at, kept = c.Old.End, kept-c.Old.Len()
		}
		if got = append(got, before.Lines(Range{at, before.Len()})...); !bytes.Equal(got, after.data) {
			t.Fatalf("%q became %q, want %q", before.data, got, after.data)
		}
		if options.Minimal && kept != commonLines(before, after) {
			t.Fatalf("%q to %q keeps %d lines of a possible %d", before.data, after.data, kept, commonLines(before, after))
		}
	}
}

func TestUnified(t *testing.T) {
	for _, row := range [][3]string{
		{"a\n", "a\n", ""},
		{"a\x00", "b", "Binary files old and new differ\n"},
		{"", "a\n", "--- old\n+++ new\n@@ -0,0 +1 @@\n+a\n"},
		{"a\nb\n", "a\nb", "--- old\n+++ new\n@@ -1,2 +1,2 @@\n a\n-b\n+b\n\\ No newline at end of file\n"},
	} {
		if got := Unified(budget.NewMeter(t.Context()), "old", "new", []byte(row[0]), []byte(row[1])); string(got) != row[2] {
			t.Errorf("%q to %q gave %q, want %q", row[0], row[1], got, row[2])
		}
	}
}
