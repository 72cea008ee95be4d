package git

import (
	"cmp"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const resetOptions = `
--soft  move only HEAD
--mixed  move HEAD and the index, as by default
--hard  move the working tree too, throwing its changes away
--merge  the same, but keep the changes that are not staged
--keep  the same, but keep all local changes
-p, --patch  choose the hunks to unstage, by answers on standard input
-q, --quiet  print nothing`

func (g *git) reset() int {
	rev, paths := "HEAD", g.args()
	if len(g.Operands) > 0 && (g.dashes || !g.lookup(g.Operands[0]).IsZero()) {
		rev, paths = paths[0], paths[1:]
	} else if len(g.Operands) > 0 && !g.index().Tracks(g.inRepo(paths[0])) {
		g.splitRevisions(g.Operands[:1]) // It dies unless this is a path.
	}
	mode := cmp.Or(g.last("soft", "mixed", "hard", "merge", "keep"), "mixed")
	g.require(choose(mode == "soft", inRepository, inWorkTree))
	if g.has("patch") {
		g.refuseHunksFrom(cmp.Or(choose(rev == "HEAD", "", rev), choose(mode == "mixed", "", "--"+mode)))
		return g.unstageHunks(g.pathspec(paths))
	}
	if len(paths) > 0 && mode != "mixed" {
		g.die("Cannot do %s reset with paths.", mode)
	}
	target, tree := objectID{}, store.EmptyTree()
	if rev != "HEAD" || !g.head().IsZero() {
		target, tree = g.lookupCommit(rev), g.need(store.TreeKind, rev, "Failed to resolve '%s' as a valid revision.")
		if target.IsZero() && len(paths) == 0 {
			g.die("Could not parse object '%s'.", rev)
		}
	}
	if !g.resetFiles(mode, tree, g.pathspec(paths)) {
		g.die("Could not reset index file to revision '%s'.", rev)
	}
	if len(paths) > 0 {
		return 0
	}
	if !target.IsZero() {
		g.saveOriginalHead()
		g.repo.SetRef("HEAD", target, cmp.Or(g.action, "reset: moving to "+rev))
		if mode == "hard" {
			g.say("HEAD is now at %s", g.oneline(target))
		}
	}
	if mode == "merge" {
		g.applyAutostash(mergeAutostash)
	}
	g.keepAutostash(mergeAutostash)
	g.endSequenceIfDone()
	g.repo.ClearState(mergeState...)
	return 0
}

func (g *git) saveOriginalHead() {
	if head := g.head(); !head.IsZero() {
		g.repo.SetRef("ORIG_HEAD", head, "")
	}
}

func (g *git) resetFiles(mode string, tree objectID, spec pathspec) bool {
	if (mode == "soft" || mode == "keep") && (g.repo.HasState("MERGE_HEAD") || len(g.index().Conflicts()) > 0) {
		g.die("Cannot do a %s reset in the middle of a merge.", mode)
	}
	switch mode {
	case "hard":
		g.forceTree(tree, nil)
	case "merge":
		return g.resetMerge(tree)
	case "keep":
		if !g.moveTree(g.headTree(), tree, "reset") {
			return false
		}
		g.resetIndex(tree, nil)
	case "mixed":
		g.resetIndex(tree, spec)
		for i, name := range choose(g.has("quiet"), nil, g.changedPaths(nil)) {
			status := choose(g.inConflict(name), 'U', newChange(g.index().At(name, 0).File, g.workFileAt(name)).status)
			g.Out.Printf("%s%c\t%s\n", choose(i == 0, "Unstaged changes after reset:\n", ""), status, name)
		}
	}
	return true
}
