package linediff

import (
	"math/bits"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Algorithm is one of git's ways to match lines.
type Algorithm uint8

// The algorithms of git diff.
const (
	Myers Algorithm = iota
	Minimal
	Patience
	Histogram
)

// GitOptions tune CompareAsGit.
type GitOptions struct {
	Key       func(dst, line []byte) []byte // as in Options
	Algorithm Algorithm
	// ByIndent places a change that could lie in several places where the
	// indentation suggests that a block starts and ends.
	ByIndent bool
}

// CompareAsGit is Compare with git's choice among edits of one length.
func CompareAsGit(m *budget.Meter, before, after Text, o GitOptions) []Change {
	mark := m.Held()
	table := newClassTable(m, charge(m, before.Len()+after.Len()), o.Key)
	a := side{classes: table.classify(before, 0, before.Len()), changed: make([]bool, before.Len())}
	b := side{classes: table.classify(after, 0, after.Len()), changed: make([]bool, after.Len())}
	switch o.Algorithm {
	case Patience:
		matchUnique(m, a, b, 0)
	case Histogram:
		matchRarest(m, a, b, 0)
	default:
		matchShortest(m, a, b, o.Algorithm == Minimal)
	}
	added := b.blocks(m)
	dropped := a.arrange(m, a.blocks(m), added)
	if o.ByIndent {
		a.liftByIndent(m, before, dropped, added)
	}
	added = b.arrange(m, added, dropped)
	if o.ByIndent {
		b.liftByIndent(m, after, added, dropped)
	}
	m.FreeTo(mark)
	return pair(m, dropped, added, 0)
}

// part returns some lines of a side. Marking them marks the side.
func (s side) part(start, end int) side {
	return side{classes: s.classes[start:end], changed: s.changed[start:end]}
}

func (s side) from(start int) side { return s.part(start, len(s.classes)) }

func (s side) markAll() {
	for i := range s.changed {
		s.changed[i] = true
	}
}

// withoutCommonEnds returns what is left between the lines that start and end both sides.
func withoutCommonEnds(a, b side) (side, side) {
	start, endA, endB := 0, len(a.classes), len(b.classes)
	for start < min(endA, endB) && a.classes[start] == b.classes[start] {
		start++
	}
	for start < min(endA, endB) && a.classes[endA-1] == b.classes[endB-1] {
		endA, endB = endA-1, endB-1
	}
	return a.part(start, endA), b.part(start, endB)
}

// matchShortest marks a shortest edit among the lines that are worth searching.
func matchShortest(m *budget.Meter, a, b side, exact bool) {
	innerA, innerB := withoutCommonEnds(a, b)
	innerA.chooseSearched(m, len(a.classes), b.classes, exact)
	innerB.chooseSearched(m, len(b.classes), a.classes, exact)
	search(m, &innerA, &innerB, exact)
}

// chooseSearched takes as changed the lines that the other side lacks. So it does a line that is
// all over the other side, such as a blank one, where it is lost among lines of the first sort.
func (s *side) chooseSearched(m *budget.Meter, total int, other []int32, exact bool) {
	const reach = 100
	known := make(map[int32]int, len(s.classes))
	for _, class := range s.classes {
		known[class] = 0
	}
	for _, class := range other {
		if n, ok := known[class]; ok {
			known[class] = n + 1
		}
	}
	matches := make([]int, len(s.classes))
	for i, class := range s.classes {
		matches[i] = known[class]
	}
	often := min(1<<((bits.Len(uint(total))+1)/2), 1024)
	neighbours := func(at, step int) (unmatched, frequent int) {
		for i := at + step; i >= max(at-reach, 0) && i <= min(at+reach, len(matches)-1); i += step {
			if matches[i] == 0 {
				unmatched++
			} else if matches[i] >= often {
				frequent++
			} else {
				break
			}
		}
		return unmatched, frequent + 1
	}
	s.keep(func(line int) bool {
		m.Check()
		if matches[line] < often || exact {
			return matches[line] > 0
		}
		above, frequentAbove := neighbours(line, -1)
		below, frequentBelow := neighbours(line, 1)
		return above == 0 || below == 0 || above+below <= 3*(frequentAbove+frequentBelow)
	})
}
