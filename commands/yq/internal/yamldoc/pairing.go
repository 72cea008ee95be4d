package yamldoc

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// pairing finds, for each entry of a changed collection, the old entry that it was made from.
type pairing struct {
	m    *budget.Meter
	from []int  // for each new entry the old one, or -1
	used []bool // for each old entry
}

func newPairing(m *budget.Meter, old, now int) *pairing {
	m.Alloc(old + 8*now)
	return &pairing{m, slices.Repeat([]int{-1}, now), make([]bool, old)}
}

func (p *pairing) pair(now, old int) {
	p.m.Check()
	if p.from[now] < 0 && old < len(p.used) && !p.used[old] {
		p.from[now], p.used[old] = old, true
	}
}

// pairBy pairs the entries that have the same mark, preferring those that did not move.
func pairBy[T comparable](p *pairing, oldMark, newMark func(int) T) {
	mark := p.m.Held()
	defer p.m.FreeTo(mark)
	waiting := map[T][]int{}
	for old := range p.used {
		if len(p.from) == len(p.used) && oldMark(old) == newMark(old) {
			p.pair(old, old)
		}
		if !p.used[old] {
			p.m.Alloc(160)
			waiting[oldMark(old)] = append(waiting[oldMark(old)], old)
		}
	}
	for now := range p.from {
		if list := waiting[newMark(now)]; p.from[now] < 0 && len(list) > 0 {
			p.pair(now, list[0])
			waiting[newMark(now)] = list[1:]
		}
	}
}

// pairByPlace gives each new entry that is left the old one that stood in its place.
func (p *pairing) pairByPlace() {
	next := 0
	for now := range p.from {
		p.pair(now, next)
		next = max(next, p.from[now]+1)
	}
}
