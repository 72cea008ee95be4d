package git

// The files of the git directory that name the changes which an operation has put aside.
const (
	mergeAutostash  = "MERGE_AUTOSTASH"
	rebaseAutostash = rebaseDir + "/autostash"
)

// autostash puts local changes aside. They are named in a file first, so that no failure can lose them.
func (g *git) autostash(state string) {
	if !g.hasLocalChanges() {
		return
	}
	g.keepAutostash(state) // A run that was stopped may have left one.
	id := g.createStash("autostash", nil, nil)
	g.repo.SetState(state, id.String()+"\n")
	if g.sub.name == "merge" || g.sub.name == "rebase" {
		g.Out.Line("Created autostash: " + g.short(id))
		g.Out.Flush()
	}
	g.forceTree(g.headTree(), nil)
}

// applyAutostash brings back what autostash put aside, if anything.
func (g *git) applyAutostash(state string) { g.applyAutostashAs(state, stashLabels) }

func (g *git) applyAutostashAs(state string, l labels) {
	id := g.lookupCommit(g.repo.StateLine(state))
	if id.IsZero() {
		return
	}
	if len(g.index().Conflicts()) == 0 && g.applyStash(g.findStash(id.String()).commit, false, l) {
		g.warn("Applied autostash.\n")
		g.repo.ClearState(state)
		return
	}
	g.warn("Applying autostash resulted in conflicts.\n")
	g.keepAutostash(state)
}

// keepAutostash moves what autostash put aside, if anything, to the list of stashes.
func (g *git) keepAutostash(state string) {
	if id := g.lookup(g.repo.StateLine(state)); !id.IsZero() {
		g.repo.SetRef(stashRef, id, "autostash")
		g.repo.ClearState(state)
		g.warn("Your changes are safe in the stash.\nYou can run \"git stash pop\" or \"git stash drop\" at any time.\n")
	}
}
