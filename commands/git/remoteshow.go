package git

import (
	"cmp"
	"strings"
)

// showRemote is git remote show.
func (g *git) showRemote(remote string) {
	source := g.connect(g.urlOf(remote, false))
	defer source.leave()
	head := cmp.Or(choose(source.head().IsZero(), "", source.branchName()), "(unknown)")
	g.Out.Printf("* remote %s\n  Fetch URL: %s\n  Push  URL: %s\n  HEAD branch: %s\n", remote, g.urlOf(remote, false), g.urlOf(remote, true), head)
	var theirs, pulled, pushed [][]string
	for _, ref := range source.repo.Refs(headsPrefix) {
		name, own := shortRef(ref.Name), g.repo.Ref(ref.Name)
		fetched := g.repo.HasRef(g.trackingRef(remote, ref.Name))
		theirs = append(theirs, []string{name, choose(fetched, "tracked", "new (next fetch will store in remotes/"+remote+")")})
		if !own.IsZero() {
			state := choose(g.repo.Has(ref.ID) && g.contains(own, ref.ID), "(fast-forwardable)", "(local out of date)")
			pushed = append(pushed, []string{name, "pushes to " + name, choose(own == ref.ID, "(up to date)", state)})
		}
	}
	for _, ref := range g.staleRefs(remote, source) {
		theirs = append(theirs, []string{ref, "stale (use 'git remote prune' to remove)"})
	}
	for _, ref := range g.repo.Refs(headsPrefix) {
		if name := shortRef(ref.Name); g.config().Get("branch."+name+".remote") == remote {
			pulled = append(pulled, []string{name, "merges with remote " + shortRef(g.config().Get("branch."+name+".merge"))})
		}
	}
	g.printTable(choose(len(theirs) == 1, "Remote branch", "Remote branches"), theirs)
	g.printTable(choose(len(pulled) == 1, "Local branch", "Local branches")+" configured for 'git pull'", pulled)
	g.printTable(choose(len(pushed) == 1, "Local ref", "Local refs")+" configured for 'git push'", pushed)
}

func (g *git) printTable(title string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	g.Out.Line("  " + title + ":")
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	for _, row := range rows {
		line := "   "
		for i, cell := range row {
			line += " " + shorten(cell, widths[i])
		}
		g.Out.Line(strings.TrimRight(line, " "))
	}
}
