package git

import (
	"cmp"
	"slices"
)

const mergeBaseOptions = `
-a, --all  show all the best common ancestors
--is-ancestor  say by the status whether the first commit is an ancestor of the second
--fork-point  find where HEAD left a branch, which may have been rewritten since`

func (g *git) mergeBase() int {
	if g.has("fork-point") {
		return g.printForkPoint(g.needArgs(1, 2)[0], g.need(commitKind, g.arg(1, "HEAD"), notAnObject))
	}
	var ids []objectID
	for _, rev := range g.needArgs(2, choose(g.has("is-ancestor"), 2, anyNumber)) {
		ids = append(ids, g.need(commitKind, rev, notAnObject))
	}
	if g.has("is-ancestor") {
		return choose(g.contains(ids[1], ids[0]), 0, 1)
	}
	bases := g.mergeBases(ids[0], ids[1:]...)
	for i, id := range bases {
		if i == 0 || g.has("all") {
			g.Out.Line(id.String())
		}
	}
	return choose(len(bases) > 0, 0, 1)
}

// printForkPoint prints the newest ancestor of tip that a ref has ever pointed to.
func (g *git) printForkPoint(name string, tip objectID) int {
	former := []objectID{g.need(commitKind, name, "No such ref: '%s'")}
	for _, e := range g.repo.Log(g.fullRef(name)) {
		former = append(former, cmp.Or(e.New, former[0]))
	}
	bases := g.mergeBases(tip, former...)
	if len(bases) != 1 || !slices.Contains(former, bases[0]) {
		return 1
	}
	g.Out.Line(bases[0].String())
	return 0
}
