package git

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// nameByDescendant returns a name such as tags/v1~2^2 that leads from a ref to a commit, or "". Tags win, and then short ways.
func (g *git) nameByDescendant(target objectID, refs []store.Ref) (best string) {
	type way struct {
		id         objectID
		name       string
		back, cost int
	}
	spelled := func(w way) string { return w.name + choose(w.back > 0, fmt.Sprint("~", w.back), "") }
	bestCost := 0
	for _, ref := range refs {
		start := way{id: g.peelTo(ref.ID, commitKind), name: strings.TrimPrefix(strings.TrimPrefix(ref.Name, headsPrefix), "refs/"),
			cost: choose(refKind(ref.Name) == "tag", 0, 1<<30)}
		seen := map[objectID]bool{{}: true}
		for todo := []way{start}; len(todo) > 0; todo = todo[1:] {
			for w := todo[0]; !seen[w.id]; w = (way{firstParent(g.repo.Commit(w.id)), w.name, w.back + 1, w.cost + 1}) {
				seen[w.id] = true
				if w.id == target && (best == "" || w.cost < bestCost) {
					best, bestCost = spelled(w)+choose(w == start && w.id != ref.ID, "^0", ""), w.cost
				}
				for i, parent := range g.repo.Commit(w.id).Parents {
					if i > 0 {
						todo = append(todo, way{parent, fmt.Sprint(spelled(w), "^", i+1), 0, w.cost + 1<<16})
					}
				}
			}
		}
	}
	return best
}

const nameRevOptions = `
--name-only  show only the name
--tags  use only tags`

func (g *git) nameRev() int {
	for _, rev := range g.needArgs(1, anyNumber) {
		name := cmp.Or(g.nameByDescendant(g.need(commitKind, rev, notAnObject), g.repo.Refs(choose(g.has("tags"), tagsPrefix, "refs/"))), "undefined")
		g.Out.Line(choose(g.has("name-only"), strings.TrimPrefix(name, choose(g.has("tags"), "tags/", "")), rev+" "+name))
	}
	return 0
}
