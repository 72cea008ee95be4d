package linediff

import (
	"math"

	"github.com/vbash-dev/vbash/internal/budget"
)

// point is a place in the edit graph: x lines of a and y lines of b are used up.
type point struct{ x, y int }

// box is a part of the edit graph that is still to be crossed.
type box struct {
	from, to point
	exact    bool // the search may not settle for a good guess
}

// front is the furthest x that paths of the current cost reach on the diagonals
// (x-y) from low to high, in steps of two.
type front struct {
	reach     []int32
	origin    int // the index of diagonal 0
	low, high int
}

func (f *front) at(diagonal int) int { return int(f.reach[f.origin+diagonal]) }

func (f *front) covers(diagonal int) bool { return f.low <= diagonal && diagonal <= f.high }

func (f *front) start(p point) {
	f.low, f.high = p.x-p.y, p.x-p.y
	f.reach[f.origin+f.low] = int32(p.x)
}

// widen moves to the diagonals of the next cost, fenced with a value that never wins.
func (f *front) widen(b box, fence int32) {
	if f.low--; f.low < b.from.x-b.to.y {
		f.low += 2
	} else {
		f.reach[f.origin+f.low-1] = fence
	}
	if f.high++; f.high > b.to.x-b.from.y {
		f.high -= 2
	} else {
		f.reach[f.origin+f.high+1] = fence
	}
}

// searcher is the linear-space algorithm of Myers, "An O(ND) Difference Algorithm
// and Its Variations".
type searcher struct {
	m                 *budget.Meter
	a, b              []int32
	forward, backward front
	patience          int // the cost at which a guess will do
}

// search marks the changed lines among those that both sides kept.
func search(m *budget.Meter, a, b *side, exact bool) {
	size := len(a.kept) + len(b.kept) + 3
	s := searcher{
		m: m, a: a.kept, b: b.kept, patience: max(4096, 2*roughRoot(size)),
		forward:  front{reach: make([]int32, size), origin: len(b.kept) + 1},
		backward: front{reach: make([]int32, size), origin: len(b.kept) + 1},
	}
	for todo := []box{{to: point{len(s.a), len(s.b)}, exact: exact}}; len(todo) > 0; {
		next := s.shrink(todo[len(todo)-1])
		todo = todo[:len(todo)-1]
		if next.from.x < next.to.x && next.from.y < next.to.y {
			first, second := s.split(next)
			todo = append(todo, second, first)
			continue
		}
		for _, place := range a.places[next.from.x:next.to.x] {
			a.changed[place] = true
		}
		for _, place := range b.places[next.from.y:next.to.y] {
			b.changed[place] = true
		}
	}
}

// shrink takes the matching lines off both ends of a box.
func (s *searcher) shrink(b box) box {
	for b.from.x < b.to.x && b.from.y < b.to.y && s.a[b.from.x] == s.b[b.from.y] {
		b.from = point{b.from.x + 1, b.from.y + 1}
	}
	for b.from.x < b.to.x && b.from.y < b.to.y && s.a[b.to.x-1] == s.b[b.to.y-1] {
		b.to = point{b.to.x - 1, b.to.y - 1}
	}
	return b
}

// split cuts a box where the searches from its two corners meet.
func (s *searcher) split(b box) (first, second box) {
	s.forward.start(b.from)
	s.backward.start(b.to)
	odd := (s.forward.low-s.backward.low)&1 != 0
	for cost := 1; b.exact || cost <= s.patience; cost++ {
		s.m.Check()
		middle, met := s.advance(b, odd)
		if !met {
			middle, met = s.retreat(b, !odd)
		}
		if met {
			return box{b.from, middle, true}, box{middle, b.to, true}
		}
	}
	return s.guess(b)
}

func (s *searcher) advance(b box, mayMeet bool) (point, bool) {
	f := &s.forward
	f.widen(b, -1)
	xs, ys, reach := s.a[:b.to.x], s.b[:b.to.y], f.reach
	for d := f.high; d >= f.low; d -= 2 {
		i := f.origin + d
		x := int(max(reach[i-1]+1, reach[i+1]))
		for x < len(xs) && x-d < len(ys) && xs[x] == ys[x-d] {
			x++
		}
		reach[i] = int32(x)
		if mayMeet && s.backward.covers(d) && s.backward.at(d) <= x {
			return point{x, x - d}, true
		}
	}
	return point{}, false
}

func (s *searcher) retreat(b box, mayMeet bool) (point, bool) {
	f := &s.backward
	f.widen(b, math.MaxInt32)
	xs, ys, reach := s.a, s.b, f.reach
	for d := f.high; d >= f.low; d -= 2 {
		i := f.origin + d
		x := int(min(reach[i-1], reach[i+1]-1))
		for x > b.from.x && x-d > b.from.y && xs[x-1] == ys[x-d-1] {
			x--
		}
		reach[i] = int32(x)
		if mayMeet && s.forward.covers(d) && x <= s.forward.at(d) {
			return point{x, x - d}, true
		}
	}
	return point{}, false
}

// guess cuts a box at the point that either search has taken furthest.
func (s *searcher) guess(b box) (first, second box) {
	ahead, behind := point{-1, 0}, point{math.MaxInt32, 0}
	for d := s.forward.high; d >= s.forward.low; d -= 2 {
		if x := min(s.forward.at(d), b.to.x, b.to.y+d); 2*x-d > ahead.x+ahead.y {
			ahead = point{x, x - d}
		}
	}
	for d := s.backward.high; d >= s.backward.low; d -= 2 {
		if x := max(s.backward.at(d), b.from.x, b.from.y+d); 2*x-d < behind.x+behind.y {
			behind = point{x, x - d}
		}
	}
	if b.to.x+b.to.y-behind.x-behind.y < ahead.x+ahead.y-b.from.x-b.from.y {
		return box{b.from, ahead, true}, box{ahead, b.to, false}
	}
	return box{b.from, behind, false}, box{behind, b.to, true}
}
