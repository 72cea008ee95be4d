package git

const updateIndexOptions = `
--add  allow new files
--remove  allow files that are gone
--force-remove  remove files from the index
--chmod=+x  set or, with -x, clear the executable bit
--assume-unchanged  take no notice of changes to the files
--skip-worktree  the same, and do not write them
--refresh  list the files that have changed
-q  do not fail if there are any`

func (g *git) updateIndexCommand() (status int) {
	for _, name := range mapSlice(g.args(), g.inRepo) {
		e, exists := g.index().At(name, 0), g.workFileAt(name).Exists()
		switch marks := g.has("assume-unchanged", "no-assume-unchanged", "skip-worktree", "no-skip-worktree"); {
		case marks && !e.Exists():
			g.die("Unable to mark file %s", name)
		case marks:
			e.AssumeUnchanged, e.SkipWorktree = g.enabled("assume-unchanged", "", e.AssumeUnchanged), g.enabled("skip-worktree", "", e.SkipWorktree)
		case g.has("force-remove"):
			e.Mode = 0
		case !exists && !g.has("remove") || exists && !g.index().Tracks(name) && !g.has("add"):
			g.errorf("%s: %s", name, choose(exists, "cannot add to the index - missing --add option?", "does not exist and --remove not passed"))
			g.die("Unable to process path %s", name)
		default:
			e = g.stage(name)
		}
		g.index().Update(e)
	}
	g.applyChmod(g.pathspec(g.args()))
	if g.has("refresh") {
		for _, name := range choose(g.has("q"), nil, g.changedPaths(nil)) {
			g.Out.Line(name + choose(g.inConflict(name), ": needs merge", ": needs update"))
			status = 1
		}
	}
	g.saveIndex()
	return status
}
