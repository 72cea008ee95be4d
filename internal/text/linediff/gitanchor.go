package linediff

import (
	"slices"
	"sort"

	"github.com/vbash-dev/vbash/internal/budget"
)

// maxAnchorDepth bounds the recursion of the algorithms that split at anchors. Below it, Myers's takes over.
const maxAnchorDepth = 2000

// match is a line of the old text, x, and one of the new, y.
type match struct{ x, y int }

// stretch is a series of matches.
type stretch struct{ from, to match }

// positions returns where each class of line lies. The result stays charged.
func positions(m *budget.Meter, s side) map[int32][]int {
	m.Check()
	m.Alloc(budget.Mul(len(s.classes), 64))
	places := make(map[int32][]int, len(s.classes))
	for i, class := range s.classes {
		places[class] = append(places[class], i)
	}
	return places
}

// matchUnique is the patience algorithm. It matches the longest ordered series of lines
// that each side has once, and then does the same between them.
func matchUnique(m *budget.Meter, a, b side, depth int) {
	anchors := uniqueAnchors(m, a, b)
	if len(anchors) == 0 || depth > maxAnchorDepth {
		matchShortest(m, a, b, false)
		return
	}
	var at match
	for i, next := range append(anchors, match{len(a.classes), len(b.classes)}) {
		end := next
		for i < len(anchors) && end.x > at.x && end.y > at.y && a.classes[end.x-1] == b.classes[end.y-1] {
			end = match{end.x - 1, end.y - 1}
		}
		for at.x < end.x && at.y < end.y && a.classes[at.x] == b.classes[at.y] {
			at = match{at.x + 1, at.y + 1}
		}
		if at != end {
			matchUnique(m, a.part(at.x, end.x), b.part(at.y, end.y), depth+1)
		}
		at = match{next.x + 1, next.y + 1}
	}
}

func uniqueAnchors(m *budget.Meter, a, b side) []match {
	defer m.FreeTo(m.Held())
	type card struct {
		match
		previous *card
	}
	inA, inB := positions(m, a), positions(m, b)
	var piles []*card
	for x, class := range a.classes {
		if len(inA[class]) != 1 || len(inB[class]) != 1 {
			continue
		}
		c := &card{match: match{x, inB[class][0]}}
		pile := sort.Search(len(piles), func(i int) bool { return piles[i].y > c.y })
		if pile > 0 {
			c.previous = piles[pile-1]
		}
		if pile == len(piles) {
			piles = append(piles, nil)
		}
		piles[pile] = c
	}
	if len(piles) == 0 {
		return nil
	}
	var anchors []match
	for c := piles[len(piles)-1]; c != nil; c = c.previous {
		anchors = append(anchors, c.match)
	}
	slices.Reverse(anchors)
	return anchors
}

// matchRarest is the histogram algorithm. It matches the common stretch that holds the
// rarest line, and then does the same before and after it.
func matchRarest(m *budget.Meter, a, b side, depth int) {
	for len(a.classes) > 0 && len(b.classes) > 0 {
		common, found := rarestStretch(m, a, b)
		if !found || depth > maxAnchorDepth {
			matchShortest(m, a, b, false)
			return
		}
		matchRarest(m, a.part(0, common.from.x), b.part(0, common.from.y), depth+1)
		a, b = a.from(common.to.x), b.from(common.to.y)
	}
	a.markAll()
	b.markAll()
}

func rarestStretch(m *budget.Meter, a, b side) (best stretch, found bool) {
	const tooCommon = 65
	defer m.FreeTo(m.Held())
	inA, rarity := positions(m, a), tooCommon
	for y := 0; y < len(b.classes); {
		m.Check()
		places, nextY, covered := inA[b.classes[y]], y+1, 0
		if len(places) > rarity {
			places = nil
		}
		for _, x := range places {
			if x < covered {
				continue
			}
			common, count := commonAround(a, b, match{x, y}), tooCommon
			for _, class := range a.classes[common.from.x:common.to.x] {
				count = min(count, len(inA[class]))
			}
			if count < rarity || common.to.x-common.from.x > max(best.to.x-best.from.x, 1) {
				best, rarity = common, count
			}
			nextY, covered = max(nextY, common.to.y), common.to.x
		}
		y = nextY
	}
	return best, rarity < tooCommon
}

// commonAround returns the longest stretch of matching lines through one match.
func commonAround(a, b side, at match) stretch {
	from, to := at, at
	for from.x > 0 && from.y > 0 && a.classes[from.x-1] == b.classes[from.y-1] {
		from = match{from.x - 1, from.y - 1}
	}
	for to.x < len(a.classes) && to.y < len(b.classes) && a.classes[to.x] == b.classes[to.y] {
		to = match{to.x + 1, to.y + 1}
	}
	return stretch{from: from, to: to}
}
