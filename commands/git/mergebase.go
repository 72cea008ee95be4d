package git

const mergeBaseOptions = `
-a, --all  show all the best common ancestors
--is-ancestor  say by the status whether the first commit is an ancestor of the second`

func (g *git) mergeBase() int {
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
