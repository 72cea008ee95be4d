package linediff

import "github.com/vbash-dev/vbash/internal/budget"

// block is a run of changed lines of one text. Both texts have the same unchanged
// lines, so two blocks with the same gap are the two halves of one change.
type block struct {
	Range
	gap int // how many unchanged lines come before it
}

func (b block) moved(by int) block { return block{Range{b.Start + by, b.End + by}, b.gap + by} }

// blocks lists the side's runs of changed lines.
func (s *side) blocks(m *budget.Meter) []block {
	var list []block
	gap := 0
	for i, changed := range s.changed {
		switch {
		case !changed:
			gap++
		case i > 0 && s.changed[i-1]:
			list[len(list)-1].End++
		default:
			list = append(budget.Grow(m, list, 1, 24), block{Range{i, i + 1}, gap})
		}
	}
	return list
}

// slack returns how many lines, up to most, a block can move in a direction and
// still leave the same text behind, which it can where lines repeat.
func (s *side) slack(b block, direction, most int) int {
	enters, leaves := b.End, b.Start
	if direction < 0 {
		enters, leaves = b.Start-1, b.End-1
	}
	n := 0
	for n < most && s.classes[enters+n*direction] == s.classes[leaves+n*direction] {
		n++
	}
	return n
}

// arrange moves blocks to where they read best. One that can touch a neighbour joins
// it. Then it goes opposite a block of the other text if it can, and else far down.
func (s *side) arrange(m *budget.Meter, todo, others []block) []block {
	opposed := make([]bool, len(s.classes)+1)
	for _, other := range others {
		opposed[other.gap] = true
	}
	done := todo[:0]
	for len(todo) > 0 {
		m.Check()
		b, above, below := todo[0], todo[0].Start, len(s.classes)-todo[0].End
		if len(done) > 0 {
			above -= done[len(done)-1].End
		}
		if len(todo) > 1 {
			below = todo[1].Start - b.End
		}
		up, down := s.slack(b, -1, above), s.slack(b, +1, below)
		switch {
		case len(done) > 0 && up == above:
			todo[0] = done[len(done)-1]
			todo[0].End += b.Len()
			done = done[:len(done)-1]
		case len(todo) > 1 && down == below:
			todo = todo[1:]
			todo[0].Start -= b.Len()
		default:
			done, todo = append(done, b.moved(bestMove(opposed, b.gap, up, down))), todo[1:]
		}
	}
	return done
}

func bestMove(opposed []bool, gap, up, down int) int {
	for by := down; by >= -up; by-- {
		if opposed[gap+by] {
			return by
		}
	}
	return down
}

// pair makes changes of the blocks of two texts whose first lines were left out.
func pair(m *budget.Meter, dropped, added []block, leftOut int) []Change {
	var changes []Change
	oldShift, newShift := leftOut, leftOut // a line's number, less the unchanged lines before it
	for len(dropped)+len(added) > 0 {
		var gap, oldLines, newLines int
		hasOld := len(added) == 0 || len(dropped) > 0 && dropped[0].gap <= added[0].gap
		hasNew := len(dropped) == 0 || len(added) > 0 && added[0].gap <= dropped[0].gap
		if hasOld {
			gap, oldLines, dropped = dropped[0].gap, dropped[0].Len(), dropped[1:]
		}
		if hasNew {
			gap, newLines, added = added[0].gap, added[0].Len(), added[1:]
		}
		change := Change{Old: Range{oldShift + gap, oldShift + gap + oldLines}, New: Range{newShift + gap, newShift + gap + newLines}}
		changes = append(budget.Grow(m, changes, 1, changeSize), change)
		oldShift, newShift = oldShift+oldLines, newShift+newLines
	}
	return changes
}
