package git

import (
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// obstacles is the uncommitted work that a checkout would lose.
type obstacles struct{ changed, untracked, removed, dirs []string }

// moveTree takes the index and the working tree from one tree to another, keeping local
// changes. If one would be lost it says so, in the words of action, and changes nothing.
func (g *git) moveTree(from, to objectID, action string) bool {
	changes := slices.DeleteFunc(g.changes(from, to, nil), func(c change) bool {
		staged := g.index().At(c.path(), 0)
		if !c.after.Exists() && !g.index().Tracks(c.path()) {
			// The file has already left the index. What remains of it is in the way unless it is ignored.
			return !g.workFileAt(c.path()).Exists() || g.isIgnored(c.path())
		}
		return staged.Same(c.after) && !g.inConflict(c.path())
	})
	if !g.mayApply(changes, action) {
		return false
	}
	var files []file
	for _, c := range changes {
		files = append(files, c.after)
	}
	g.checkOutFiles(files)
	return true
}

// mayApply reports whether changes lose no uncommitted work, and otherwise says what they would lose.
func (g *git) mayApply(changes []change, action string) bool {
	going := map[string]bool{}
	for _, c := range changes {
		going[c.path()] = !c.after.Exists()
	}
	var o obstacles
	for _, c := range changes {
		staged := g.index().At(c.path(), 0)
		switch {
		case !staged.Exists() && !c.after.Exists() && !g.inConflict(c.path()):
			o.removed = append(o.removed, c.path())
		case !staged.Same(c.before) || g.inConflict(c.path()) || staged.Exists() && g.hasEdits(staged):
			o.changed = append(o.changed, c.path())
		case !staged.Exists():
			g.findInTheWay(c.path(), going, &o)
		}
	}
	before := choose(action == "checkout", "switch branches", action)
	report := func(names []string, problem, advice string) {
		if len(names) > 0 {
			g.errorf("%s:\n\t%s\n%s", problem, strings.Join(slices.Compact(names), "\n\t"), advice)
		}
	}
	move := "Please move or remove them before you " + before + "."
	report(o.changed, "Your local changes to the following files would be overwritten by "+action,
		"Please commit your changes or stash them before you "+before+".")
	report(o.dirs, "Updating the following directories would lose untracked files in them", "")
	report(o.untracked, "The following untracked working tree files would be overwritten by "+action, move)
	report(o.removed, "The following untracked working tree files would be removed by "+action, move)
	if len(o.changed)+len(o.dirs)+len(o.untracked)+len(o.removed) > 0 {
		g.warn("Aborting\n")
		return false
	}
	return true
}

// hasEdits reports whether replacing a tracked file would lose something. One that is gone loses nothing.
func (g *git) hasEdits(staged store.Entry) bool {
	staged.AssumeUnchanged, staged.SkipWorktree = false, false
	_, present := g.lstat(staged.Path)
	return present && !g.workFile(&staged).Same(staged.File)
}

func (g *git) isIgnored(name string) bool {
	r, _ := g.ignoreRule(name, g.isDir(name))
	return r.ignores()
}

// findInTheWay notes what a new file would destroy: something of its name, or a file where it needs a directory.
func (g *git) findInTheWay(name string, going map[string]bool, o *obstacles) {
	for _, e := range g.index().Below(name) {
		if !going[e.Path] {
			o.changed = append(o.changed, e.Path)
		}
	}
	if g.isDir(name) {
		if inside, _ := g.untracked(search{spec: pathspec{{text: name, fixed: name}}}); len(inside) > 0 {
			o.dirs = append(o.dirs, name)
		}
		return
	}
	for ; name != "."; name = path.Dir(name) {
		info, present := g.lstat(name)
		switch {
		case going[name]:
		case g.index().Tracks(name):
			o.changed = append(o.changed, name)
		case present && !info.IsDir() && !g.isIgnored(name):
			o.untracked = append(o.untracked, name)
		}
	}
}

// checkOutFiles makes the index and the working tree have these files, and lack those that do not exist.
func (g *git) checkOutFiles(files []file) { g.updateIndex(g.writeFiles(files)...) }

// writeFiles is checkOutFiles for the working tree alone. It returns the entries for the index.
func (g *git) writeFiles(files []file) (entries []store.Entry) {
	g.repo.CheckUnlocked(g.index())
	var gone []string
	for _, f := range files {
		switch {
		case !f.Exists():
			gone, entries = append(gone, f.Path), append(entries, store.Entry{File: f})
		case f.Mode != store.Submodule && !g.repo.Has(f.ID):
			g.die("unable to read sha1 file of %s (%s)", f.Path, f.ID)
		default:
			g.refuseFilter(f.Path)
		}
	}
	g.removeWork(gone...)
	for _, f := range files {
		if f.Exists() {
			entries = append(entries, g.writeWork(f))
		}
	}
	return entries
}

// withTracked returns the files of a tree that spec selects, and as files that do not exist those that only the index has.
func (g *git) withTracked(tree objectID, spec pathspec) []file {
	files := g.repo.Files(tree, spec.filter)
	inTree := make(map[string]bool, len(files))
	for _, f := range files {
		inTree[f.Path] = true
	}
	for _, e := range g.index().Entries {
		if !inTree[e.Path] && spec.matches(e.Path) {
			files, inTree[e.Path] = append(files, file{Path: e.Path}), true
		}
	}
	return files
}

// forceTree makes the index and the tracked files that spec selects those of a tree, whatever is lost.
func (g *git) forceTree(tree objectID, spec pathspec) {
	g.checkOutFiles(slices.DeleteFunc(g.withTracked(tree, spec), func(f file) bool {
		return f.Exists() && g.index().At(f.Path, 0).Same(f) && g.workFileAt(f.Path).Same(f)
	}))
}

// resetIndex makes the entries that spec selects those of a tree.
func (g *git) resetIndex(tree objectID, spec pathspec) {
	var updates []store.Entry
	for _, f := range g.withTracked(tree, spec) {
		if staged := g.index().At(f.Path, 0); !f.Exists() || !staged.Same(f) || staged.IntentToAdd {
			updates = append(updates, store.Entry{File: f})
		}
	}
	g.updateIndex(updates...)
}

// resetMerge gives up what is staged or in conflict for a tree, and keeps the changes that are not staged.
func (g *git) resetMerge(tree objectID) bool {
	changes := g.uncommitted(tree, nil)
	var files []file
	for i, c := range changes {
		changes[i] = newChange(c.after, c.before)
		files = append(files, c.before)
	}
	if !g.mayApply(changes, "reset") {
		return false
	}
	for _, name := range g.index().Conflicts() {
		f := g.repo.Lookup(tree, name)
		files = append(files, choose(f.Mode == store.Directory, file{Path: name}, f))
	}
	g.checkOutFiles(files)
	return true
}
