package git

import (
	"cmp"
	"slices"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/merge3"
)

const restoreOptions = `
-s, --source=TREE  take the files from a commit
-S, --staged  restore the index
-W, --worktree  restore the working tree, as by default
-2, --ours  take our side of a conflict
-3, --theirs  take their side
-m, --merge  mark a conflict again
--conflict=STYLE  the same, in the style merge, diff3 or zdiff3
-p, --patch  choose hunks, by answers on standard input
--ignore-unmerged  pass over conflicts
-q, --quiet  print nothing`

func (g *git) restore() int {
	spec := g.pathspec(g.args())
	if g.has("patch") {
		g.refuseHunksFrom(cmp.Or(g.value("source"), choose(g.has("staged") && g.has("worktree"), "--staged --worktree", "")))
		g.refuseHunksWith("merge", "conflict")
		return choose(g.has("staged"), g.unstageHunks, g.discardHunks)(spec)
	}
	if len(spec) == 0 {
		g.die("you must specify path(s) to restore")
	}
	source := cmp.Or(g.value("source"), choose(g.has("staged"), "HEAD", ""))
	if source == "" {
		_, ok := g.restoreFromIndex(spec)
		return choose(ok, 0, 1)
	}
	tree := g.need(store.TreeKind, source, "could not resolve '%s'")
	files := g.withTracked(tree, spec)
	switch {
	case g.reportUnused(spec):
		return 1
	case !g.has("staged"):
		g.writeFiles(g.outdated(files))
	case g.has("worktree"):
		g.forceTree(tree, spec)
	default:
		g.resetIndex(tree, spec)
	}
	return 0
}

// outdated returns the files that the working tree does not have as they are.
func (g *git) outdated(files []file) []file {
	return slices.DeleteFunc(slices.Clone(files), func(f file) bool { return g.workFileAt(f.Path).Same(f) })
}

// checkOutPaths is checkout with paths, which takes them from the index or from a revision, and deletes none.
func (g *git) checkOutPaths(source string, paths []string) int {
	spec := g.pathspec(paths)
	if g.has("patch") {
		g.refuseHunksFrom(source)
		g.refuseHunksWith("b", "B", "orphan", "detach", "track", "force", "merge", "conflict")
		return g.discardHunks(spec)
	}
	written, from := 0, "the index"
	if source == "" {
		var ok bool
		written, ok = g.restoreFromIndex(spec)
		if !ok {
			return 1
		}
	} else {
		tree := g.need(store.TreeKind, source, "reference is not a tree: %s")
		files := g.repo.Files(tree, spec.filter)
		if g.reportUnused(spec) {
			return 1
		}
		stale := g.outdated(files)
		g.index().Update(mapSlice(files, func(f file) store.Entry { return store.Entry{File: f} })...)
		g.checkOutFiles(stale)
		written, from = len(stale), g.short(tree)
	}
	if !g.dashes {
		g.note("%s", choose(g.has("merge", "conflict"), "Recreated "+count(written, "merge conflict"), "Updated "+count(written, "path")+" from "+from))
	}
	return choose(g.hook("post-checkout", g.head().String(), g.head().String(), "0"), 0, 1)
}

// restoreFromIndex gives the working tree what is staged, and counts the files that it wrote.
func (g *git) restoreFromIndex(spec pathspec) (written int, ok bool) {
	names := g.trackedPaths(spec)
	ok = !g.reportUnused(spec)
	stage := slices.Index([]string{"", "", "ours", "theirs"}, g.last("ours", "theirs"))
	var files []file
	for _, name := range names {
		switch side := g.index().At(name, stage); {
		case !g.inConflict(name):
			if e := g.index().At(name, 0); !e.SkipWorktree && g.workFileDiffers(e) {
				files = append(files, e.File)
			}
		case side.Exists() || stage > 0 && g.sub.name == "restore":
			files = append(files, side.File)
		case stage > 0:
			ok = g.refuse("path '%s' does not have %s version", name, choose(stage == 2, "our", "their"))
		case g.has("merge", "conflict"):
			files = append(files, g.markConflictAgain(name))
		case g.has("force", "ignore-unmerged"):
			g.note("warning: path '%s' is unmerged", name)
		default:
			ok = g.refuse("path '%s' is unmerged", name)
		}
	}
	if !ok {
		return 0, false
	}
	g.updateIndex(slices.DeleteFunc(g.writeFiles(files), func(e store.Entry) bool { return !g.index().At(e.Path, 0).Exists() })...)
	return len(files), true
}

func (g *git) workFileDiffers(e store.Entry) bool {
	e.AssumeUnchanged = false
	return !g.workFile(&e).Same(e.File)
}

func (g *git) markConflictAgain(name string) file {
	side := func(stage int) file { return g.index().At(name, stage).File }
	o := merge3.Options{OurLabel: "ours", BaseLabel: "base", TheirLabel: "theirs", Style: g.conflictStyle()}
	merged, _ := merge3.Merge(g.Meter, g.content(side(1)), g.content(side(2)), g.content(side(3)), o)
	return file{Path: name, Mode: cmp.Or(side(2).Mode, store.Regular), ID: g.repo.Write(store.BlobKind, merged)}
}
