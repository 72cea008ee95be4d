package linediff

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// This file is the linear-space algorithm of Myers, "An O(ND) Difference Algorithm
// and Its Variations". An edit is a path through a grid, in which a step right
// drops a line of the old text, a step down adds a line of the new, and a
// diagonal step over two equal lines is free.

// affordableCost is how many changes a wave may explore before the search settles
// for a short edit instead of a shortest one. The work grows with its square.
const affordableCost = 4000

// wave holds the ends of all the best paths of one cost from the start of a and b.
type wave struct {
	a, b      []int32
	reach     []int32 // for each diagonal x-y, from -len(b) up, the furthest x
	low, high int     // the diagonals in use, which are two apart
}

func (w *wave) start(a, b []int32) {
	w.a, w.b, w.low, w.high = a, b, 0, 0
	w.reach[len(b)] = 0
}

func (w *wave) x(diagonal int) int { return int(w.reach[len(w.b)+diagonal]) }

// spread lengthens every path by one change, and then by all the equal lines that follow.
func (w *wave) spread() {
	a, b, reach := w.a, w.b, w.reach
	low, high := w.low-1, w.high+1
	if low < -len(b) {
		low += 2
	}
	if high > len(a) {
		high -= 2
	}
	for d := low; d <= high; d += 2 {
		x := 0
		if d > w.low {
			x = int(reach[len(b)+d-1]) + 1
		}
		if d < w.high {
			x = max(x, int(reach[len(b)+d+1]))
		}
		edge := min(len(a), len(b)+d)
		for x < edge && a[x] == b[x-d] {
			x++
		}
		reach[len(b)+d] = int32(min(x, edge))
	}
	w.low, w.high = low, high
}

// furthest returns the end of the path that has used the most lines.
func (w *wave) furthest() (x, y int) {
	for d := w.low; d <= w.high; d += 2 {
		if 2*w.x(d)-d > x+y {
			x, y = w.x(d), w.x(d)-d
		}
	}
	return x, y
}

// searcher sends one wave from the start of a part of the texts, and one from its
// end, which is the start of the reversed texts.
type searcher struct {
	m                    *budget.Meter
	a, b                 []int32
	reversedA, reversedB []int32
	forward, backward    wave
	minimal              bool
}

// search marks the changed lines among those that both sides kept.
func search(m *budget.Meter, a, b *side, minimal bool) {
	s := searcher{m: m, a: a.kept, b: b.kept, reversedA: slices.Clone(a.kept), reversedB: slices.Clone(b.kept), minimal: minimal}
	slices.Reverse(s.reversedA)
	slices.Reverse(s.reversedB)
	s.forward.reach = make([]int32, len(s.a)+len(s.b)+1)
	s.backward.reach = make([]int32, len(s.a)+len(s.b)+1)
	for todo := []Change{{Old: Range{0, len(s.a)}, New: Range{0, len(s.b)}}}; len(todo) > 0; {
		part := s.trim(todo[len(todo)-1])
		todo = todo[:len(todo)-1]
		if part.Old.Len() == 0 || part.New.Len() == 0 {
			a.markKept(part.Old)
			b.markKept(part.New)
			continue
		}
		x, y := s.middle(part)
		x, y = part.Old.Start+x, part.New.Start+y
		todo = append(todo,
			Change{Old: Range{x, part.Old.End}, New: Range{y, part.New.End}},
			Change{Old: Range{part.Old.Start, x}, New: Range{part.New.Start, y}})
	}
}

// trim takes the equal lines off both ends of a part.
func (s *searcher) trim(c Change) Change {
	for c.Old.Len() > 0 && c.New.Len() > 0 && s.a[c.Old.Start] == s.b[c.New.Start] {
		c.Old.Start++
		c.New.Start++
	}
	for c.Old.Len() > 0 && c.New.Len() > 0 && s.a[c.Old.End-1] == s.b[c.New.End-1] {
		c.Old.End--
		c.New.End--
	}
	return c
}

// middle returns a point, counted from the start of a part, that a good path goes through.
func (s *searcher) middle(c Change) (x, y int) {
	s.forward.start(s.a[c.Old.Start:c.Old.End], s.b[c.New.Start:c.New.End])
	s.backward.start(s.reversedA[len(s.a)-c.Old.End:][:c.Old.Len()], s.reversedB[len(s.b)-c.New.End:][:c.New.Len()])
	for cost := 0; s.minimal || cost < affordableCost; cost++ {
		s.m.Check()
		s.forward.spread()
		if d, met := s.meeting(); met {
			return s.forward.x(d), s.forward.x(d) - d
		}
		s.backward.spread()
		if d, met := s.meeting(); met {
			x = c.Old.Len() - s.backward.x(c.Old.Len()-c.New.Len()-d)
			return x, x - d
		}
	}
	return s.forward.furthest()
}

// meeting returns the diagonal on which the waves overlap. Of several it takes the
// highest, so that lines are dropped before others are added.
func (s *searcher) meeting() (diagonal int, met bool) {
	f, b := &s.forward, &s.backward
	end := len(f.a) - len(f.b) // diagonal d of one wave is end-d of the other
	if (f.high+b.low-end)%2 != 0 {
		return 0, false
	}
	for d, lowest := min(f.high, end-b.low), max(f.low, end-b.high); d >= lowest; d -= 2 {
		if f.x(d)+b.x(end-d) >= len(f.a) {
			return d, true
		}
	}
	return 0, false
}
