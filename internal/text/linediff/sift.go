package linediff

import "math"

// side is the part of one text that is compared.
type side struct {
	classes []int32
	changed []bool
	// The lines that the search sees: their classes and their places.
	kept, places []int32
}

// keep gives the search the lines that it should try to match. The others are changes.
func (s *side) keep(worthMatching func(line int) bool) {
	s.kept, s.places = make([]int32, 0, len(s.classes)), make([]int32, 0, len(s.classes))
	for i, class := range s.classes {
		if worthMatching(i) {
			s.kept, s.places = append(s.kept, class), append(s.places, int32(i))
		} else {
			s.changed[i] = true
		}
	}
}

// markKept marks some of the kept lines as changed.
func (s *side) markKept(r Range) {
	for _, place := range s.places[r.Start:r.End] {
		s.changed[place] = true
	}
}

// sieve tells which lines of a text are worth matching with the other text's.
type sieve struct {
	classes  []int32
	partners []int32 // for each class, how many lines of the other text are in it
	filler   int32   // a line with more partners, such as a blank or a lone brace, says little
}

func newSieve(own, other *side, classes int) sieve {
	partners := make([]int32, classes)
	for _, class := range other.classes {
		partners[class]++
	}
	return sieve{own.classes, partners, int32(max(5, math.Sqrt(float64(len(own.classes)))/2))}
}

// worthMatching is false for a line with no partner, and for filler in the middle of
// a rewritten passage, where a match would only cut one change into several.
func (s sieve) worthMatching(line int) bool {
	if partners := s.partners[s.classes[line]]; partners <= s.filler {
		return partners > 0
	}
	return !s.rewritten(line, -1) || !s.rewritten(line, +1)
}

// rewritten reports whether the text on one side of a line is new: its nearest lines
// have no partner, but for some filler. Each filler calls for more new lines.
func (s sieve) rewritten(line, direction int) bool {
	const newLines, perFiller, giveUp = 3, 2, 6
	for wanted := newLines; wanted > 0; {
		line += direction
		if line < 0 || line == len(s.classes) || wanted > giveUp {
			return false
		}
		switch partners := s.partners[s.classes[line]]; {
		case partners == 0:
			wanted--
		case partners > s.filler:
			wanted += perFiller
		default:
			return false
		}
	}
	return true
}
