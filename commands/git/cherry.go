package git

const cherryOptions = `-v  show the subjects too`

func (g *git) cherry() int {
	g.needArgs(0, 2)
	upstream, tip := g.need(commitKind, g.arg(0, "@{u}"), "unknown commit %s"), g.need(commitKind, g.arg(1, "HEAD"), "unknown commit %s")
	applied := g.patchIDs(g.series([]objectID{tip}, upstream))
	for _, c := range g.series([]objectID{upstream}, tip) {
		if len(c.Parents) < 2 {
			g.Out.Line(choose(applied[g.patchID(c)], "- ", "+ ") + c.ID.String() + choose(g.has("v"), " "+subject(c.Message), ""))
		}
	}
	return 0
}

func (g *git) patchIDs(commits []*commit) map[objectID]bool {
	ids := map[objectID]bool{}
	for _, c := range commits {
		if len(c.Parents) < 2 {
			ids[g.patchID(c)] = true
		}
	}
	return ids
}
