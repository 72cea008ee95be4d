package linediff

import (
	"cmp"

	"github.com/vbash-dev/vbash/internal/budget"
)

// liftByIndent moves up the blocks that arrange left far down, where the indentation speaks for it.
func (s *side) liftByIndent(m *budget.Meter, text Text, blocks, others []block) {
	opposed := make([]bool, len(s.classes)+1)
	for _, other := range others {
		opposed[other.gap] = true
	}
	top := 0
	for i, b := range blocks {
		if freedom := s.slack(b, -1, max(b.Start-top, 0)); freedom > 0 && !opposed[b.gap] {
			blocks[i] = b.moved(-bestLift(m, text, b.Range, freedom))
		}
		top = b.End + 1
	}
}

// bestLift returns how far above its lowest place a block cuts the text most naturally.
func bestLift(m *budget.Meter, text Text, lowest Range, freedom int) (best int) {
	const indentWeight = 60
	var bestIndent, bestPenalty int
	highest := min(freedom, lowest.Len()+1, 100)
	for lift := highest; lift >= 0; lift-- {
		m.Check()
		topIndent, topPenalty := rateCut(text, lowest.Start-lift)
		endIndent, endPenalty := rateCut(text, lowest.End-lift)
		indent, penalty := topIndent+endIndent, topPenalty+endPenalty
		if lift == highest || indentWeight*cmp.Compare(indent, bestIndent)+penalty <= bestPenalty {
			best, bestIndent, bestPenalty = lift, indent, penalty
		}
	}
	return best
}

const noIndent = -1

// nearestCode returns the indentation of the first line that is not blank, going from a line in one direction.
func nearestCode(text Text, from, step int) (indent, blanks int) {
	const mostBlanks, mostIndent = 20, 200
	for i := from; i >= 0 && i < text.Len(); i += step {
		indent = 0
		for _, c := range text.Line(i) {
			switch {
			case indent >= mostIndent:
				return mostIndent, blanks
			case c == ' ':
				indent++
			case c == '\t':
				indent += 8 - indent%8
			case c != '\n' && c != '\r':
				return indent, blanks
			}
		}
		blanks++
		if blanks == mostBlanks {
			return 0, blanks
		}
	}
	return noIndent, blanks
}

// rateCut rates a cut above a line. A lower indentation and a lower penalty are better. Blank
// lines attract a cut, most of all above it. The weights are the ones that git publishes.
func rateCut(text Text, line int) (indent, penalty int) {
	above, blanksAbove := nearestCode(text, line-1, -1)
	indent, blanksBelow := nearestCode(text, line, 1)
	if line == 0 {
		penalty++
	}
	if line >= text.Len() {
		penalty += 21
		blanksBelow = 1
	}
	penalty -= 30*blanksAbove + 24*blanksBelow
	if indent == noIndent || above == noIndent || indent == above {
		return indent, penalty
	}
	next, _ := nearestCode(text, line+1, 1)
	tight, spaced := 23, 17 // the cut follows the end of a block
	if indent > above {
		tight, spaced = -4, 10 // it is at the start of one
	} else if next > indent {
		tight, spaced = 24, 17 // it is between two, as at an else
	}
	if blanksAbove+blanksBelow > 0 {
		return indent, penalty + spaced
	}
	return indent, penalty + tight
}
