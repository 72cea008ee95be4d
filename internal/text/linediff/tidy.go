package linediff

import (
	"math/bits"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// verdict says whether a line takes part in the search.
type verdict uint8

const (
	searched  verdict = iota
	unmatched         // the other text lacks it, so it is a change
	frequent          // it matches so many lines that a match would mean little
)

func tally(classes []int32, size int) []int32 {
	counts := make([]int32, size)
	for _, class := range classes {
		counts[class]++
	}
	return counts
}

// roughRoot returns the largest power of two whose square is at most n, or 1.
func roughRoot(n int) int { return 1 << (max(bits.Len(uint(n))-1, 0) / 2) }

// setAside picks the lines that are changes without a search: those with no match,
// and frequent ones, such as a lone brace, that sit deep inside a stretch of those.
func setAside(classes, otherCounts []int32) []verdict {
	verdicts := make([]verdict, len(classes))
	often := int32(5 * roughRoot(len(classes)/64))
	for i, class := range classes {
		if n := otherCounts[class]; n == 0 {
			verdicts[i] = unmatched
		} else if n > often {
			verdicts[i] = frequent
		}
	}
	for rest := verdicts; len(rest) > 0; {
		if rest[0] != unmatched {
			rest[0], rest = searched, rest[1:]
			continue
		}
		end := 1
		for i := 1; i < len(rest) && rest[i] != searched; i++ {
			if rest[i] == unmatched {
				end = i + 1
			}
		}
		reviewStretch(rest[:end])
		rest = rest[end:]
	}
	return verdicts
}

// reviewStretch gives frequent lines back to the search where they are many, in a
// row or near an end of the stretch, which starts and ends with unmatched lines.
func reviewStretch(stretch []verdict) {
	total := 0
	for _, v := range stretch {
		if v == frequent {
			total++
		}
	}
	longest := roughRoot(len(stretch) / 4)
	if total*4 > len(stretch) {
		longest = 0
	}
	for rest := stretch; len(rest) > 0; {
		n := slices.Index(rest, unmatched)
		if n > longest {
			clear(rest[:n])
		}
		rest = rest[n+1:]
	}
	for range 2 {
		reviewStart(stretch)
		slices.Reverse(stretch)
	}
}

func reviewStart(stretch []verdict) {
	inRow := 0
	for i, v := range stretch {
		if v != unmatched {
			stretch[i], inRow = searched, 0
		} else if inRow++; inRow == 3 || i >= 8 {
			return
		}
	}
}

// run is some changed lines of one side, after the given number of unchanged ones.
type run struct {
	*side
	start, end, unchanged int
}

// up moves the run one line up, if the text stays the same, and joins a run that it meets.
func (r *run) up() bool {
	if r.start == 0 || r.classes[r.start-1] != r.classes[r.end-1] {
		return false
	}
	r.changed[r.start-1], r.changed[r.end-1] = true, false
	r.end--
	r.unchanged--
	for r.start > 0 && r.changed[r.start-1] {
		r.start--
	}
	return true
}

func (r *run) down() bool {
	if r.end == len(r.classes) || r.classes[r.start] != r.classes[r.end] {
		return false
	}
	r.changed[r.start], r.changed[r.end] = false, true
	r.start++
	r.unchanged++
	r.end = runEnd(r.changed, r.end)
	return true
}

// slide moves each run of changes to where it reads best: joined to its
// neighbours, then facing a change of the other side, and otherwise far down.
func (s *side) slide(m *budget.Meter, other *side) {
	// facing[n] says that the other side has a change after n unchanged lines.
	facing := make([]bool, len(other.changed)+1)
	n := 0
	for _, changed := range other.changed {
		if changed {
			facing[n] = true
		} else {
			n++
		}
	}
	for r := (run{side: s}); r.start < len(s.changed); r.start, r.unchanged = r.end+1, r.unchanged+1 {
		if r.end = runEnd(s.changed, r.start); r.end > r.start {
			r.settle(m, facing)
		}
	}
}

func (r *run) settle(m *budget.Meter, facing []bool) {
	best := -1
	for size := 0; size != r.end-r.start; {
		size, best = r.end-r.start, -1
		for r.up() {
			m.Check()
		}
		for moved := true; moved; moved = r.down() {
			if facing[r.unchanged] {
				best = r.end
			}
		}
	}
	for best >= 0 && r.end > best && r.up() {
		m.Check()
	}
}
