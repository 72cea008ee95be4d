package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const stashRef = "refs/stash"

// stashOptions are those of all of stash's commands. Here -u and -S are not what they are to diff.
func stashOptions() string {
	return strings.NewReplacer("-p, -u,", "-p,", "-S STRING  ", "", "-a, --text", "--text").Replace(diffOptions) + prettyOptions + `
-m, --message=TEXT  describe the stash
-u, --include-untracked  stash, or show, untracked files too
--only-untracked  show only those
-a, --all  stash ignored files too
-k, --keep-index  leave what is staged
-S, --staged  stash only what is staged
--index  apply what was staged to the index
-n, --max-count=N  list at most N
-NUM  the same
-q, --quiet  print nothing`
}

func (g *git) stash() int {
	verb := g.verb("push", "save", "list", "show", "apply", "pop", "drop", "clear", "branch", "create", "store")
	switch verb {
	case "list":
		if g.repo.HasRef(stashRef) {
			return g.newLogPrinter("%gd: %gs", 0, "first-parent").printReflog(stashRef)
		}
	case "show":
		return g.showStash(g.findStash(g.arg(0, "0")))
	case "apply", "pop":
		return g.popStash(g.findStash(g.arg(0, "0")), verb == "pop", g.has("index"))
	case "drop":
		return g.dropStash(g.findStash(g.arg(0, "0")))
	case "clear":
		g.repo.DeleteRef(stashRef)
	case "branch":
		s := g.findStash(g.arg(1, "0"))
		if status := g.call("checkout", "-b", g.needArgs(1, 2)[0], s.Parents[0].String()); status != 0 {
			return status
		}
		status := g.popStash(s, false, true)
		if status != 0 || s.position < 0 {
			return status
		}
		return g.dropStash(s)
	case "create":
		if g.hasLocalChanges() {
			g.Out.Line(g.createStash(strings.Join(g.args(), " "), nil, nil).String())
		}
	case "store":
		g.repo.SetRef(stashRef, g.findStash(g.needArgs(1, 1)[0]).ID, cmp.Or(g.value("message"), `Created via "git stash store".`))
	case "save":
		return g.pushStash(strings.Join(g.args(), " "), nil)
	default:
		if verb == "" && len(g.Operands) > 0 {
			g.die("subcommand wasn't specified; 'push' can't be assumed due to unexpected token '%s'", g.Operands[0])
		}
		return g.pushStash(g.value("message"), g.pathspec(g.args()))
	}
	return 0
}

// stashed is a stash: a commit of the working tree, whose parents are HEAD, the index and perhaps the untracked files.
type stashed struct {
	*commit
	name     string
	position int // in the list, or -1
}

func (g *git) findStash(name string) stashed {
	s, entries := stashed{name: name, position: -1}, g.repo.Log(stashRef)
	digits := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "stash@{"), "}")
	if n, err := strconv.Atoi(digits); err == nil && len(digits) < 7 {
		s.position, s.name = n, choose(digits == name, stashRef+"@{"+name+"}", name)
	}
	if s.position >= 0 && len(entries) == 0 {
		g.warn("%s\n", choose(name == "0", "No stash entries found.", "error: "+s.name+" is not a valid reference"))
		g.Exit(128)
	}
	id := g.lookupCommit(s.name)
	if id.IsZero() {
		g.Exit(g.fail(128, "%s is not a valid reference", name))
	}
	s.commit = g.repo.Commit(id)
	if len(s.Parents) < 2 {
		g.die("'%s' is not a stash-like commit", name)
	}
	return s
}

func (g *git) hasLocalChanges() bool {
	return len(g.changedPaths(nil)) > 0 || g.indexTree() != g.headTree()
}

// createStash stores the index, the changes that spec selects and some untracked files.
func (g *git) createStash(message string, spec pathspec, untracked []string) objectID {
	work := store.Index{Entries: g.index().Entries}
	if !g.has("staged") {
		// A new file that was staged and then deleted stays in the stash, as it does in git's.
		names := slices.DeleteFunc(g.changedPaths(spec), func(name string) bool {
			return !g.workFileAt(name).Exists() && !g.repo.Lookup(g.headTree(), name).Exists()
		})
		for _, c := range g.uncommitted(g.headTree(), spec) { // A file that left only the index is still worth keeping.
			names = append(names, choose(c.status == 'D', []string{c.path()}, nil)...)
		}
		work.Update(mapSlice(names, g.stage)...)
	}
	return g.commitStash(message, g.repo.BuildTree(work.Staged()), untracked)
}

// commitStash writes the commits of a stash whose working tree is given.
func (g *git) commitStash(message string, work objectID, untracked []string) objectID {
	head, branch := g.head(), cmp.Or(g.branchName(), "(no branch)")
	place := branch + ": " + g.oneline(head)
	write := func(tree objectID, message string, parents ...objectID) objectID {
		return g.repo.WriteCommit(commit{
			Tree: tree, Parents: parents, Message: message, Author: g.identity("AUTHOR", false), Committer: g.identity("COMMITTER", false),
		})
	}
	parents := []objectID{head, write(g.indexTree(), "index on "+place+"\n", head)}
	if g.sub.name == "stash" && g.has("include-untracked", "all") {
		files := mapSlice(untracked, func(name string) file { return g.stage(name).File })
		parents = append(parents, write(g.repo.BuildTree(files), "untracked files on "+place+"\n"))
	}
	return write(work, choose(message == "", "WIP on "+place, "On "+branch+": "+message), parents...)
}

// storeStash puts a stash at the top of the list.
func (g *git) storeStash(id objectID) {
	g.repo.SetRef(stashRef, id, g.repo.Commit(id).Message)
	g.say("Saved working directory and index state %s", g.repo.Commit(id).Message)
}

func (g *git) pushStash(message string, spec pathspec) int {
	if g.has("patch") && g.has("include-untracked", "all") {
		g.warn("Can't use --patch and --include-untracked or --all at the same time\n")
		return 1
	}
	if g.head().IsZero() {
		g.note("You do not have the initial commit yet")
		return 1
	}
	if g.reportNeedsMerge() {
		return g.errorf("could not write index")
	}
	var untracked []string
	if g.has("include-untracked", "all") {
		untracked, _ = g.untracked(search{spec: spec, noIgnores: g.has("all")})
		untracked = slices.DeleteFunc(untracked, g.holdsRepository)
	}
	g.trackedPaths(spec) // It notes the patterns that match.
	if !g.has("include-untracked", "all") && g.reportUnused(spec) {
		g.warn("Did you forget to 'git add'?\n")
		return 128
	}
	if len(untracked)+len(g.changedPaths(spec))+len(g.uncommitted(g.headTree(), spec)) == 0 {
		g.say("No local changes to save")
		return 0
	}
	if slices.ContainsFunc(g.index().Entries, func(e store.Entry) bool { return e.IntentToAdd }) {
		g.warn("Cannot save the current worktree state: a file was added with --intent-to-add\n")
		return 1
	}
	staged := g.indexTree()
	if g.has("staged") && staged == g.headTree() {
		g.note("No staged changes")
		return 1
	}
	g.repo.CheckUnlocked(g.index())
	if g.has("patch") {
		g.refuseHunksWith("no-keep-index")
		return g.stashHunks(message, spec)
	}
	g.storeStash(g.createStash(message, spec, untracked))
	return g.clearStashed(spec, staged)
}

// clearStashed takes what was stashed out of the working tree.
func (g *git) clearStashed(spec pathspec, staged objectID) int {
	if g.has("staged") {
		g.index().Update(mapSlice(g.changedPaths(nil), g.stage)...)
		work := g.indexTree()
		m := g.mergeTrees(staged, work, g.headTree(), labels{})
		if len(m.conflicts) > 0 || !g.moveTree(work, m.tree, "stash") {
			return g.errorf("Cannot remove worktree changes")
		}
		g.resetIndex(g.headTree(), nil)
		return 0
	}
	if g.has("include-untracked", "all") { // clean finds the same files, and takes empty directories too.
		g.call("clean", slices.Concat([]string{choose(g.has("all"), "-fdqx", "-fdq"), "--"}, choose(len(spec) > 0, g.args(), []string{":/"}))...)
	}
	if len(spec) == 0 {
		g.call("reset", "--hard", "-q")
	} else {
		g.forceTree(g.headTree(), spec)
	}
	if g.has("keep-index") {
		g.forceTree(staged, spec)
	}
	return 0
}

// reportNeedsMerge lists the conflicts, and reports whether there are any.
func (g *git) reportNeedsMerge() bool {
	for _, name := range g.index().Conflicts() {
		g.Out.Line(name + ": needs merge")
	}
	return len(g.index().Conflicts()) > 0
}

func (g *git) popStash(s stashed, drop, withIndex bool) int {
	if drop && s.position < 0 {
		return g.errorf("'%s' is not a stash reference", s.name)
	}
	resolved := !g.reportNeedsMerge()
	applied := resolved
	if applied {
		applied = g.applyStash(s.commit, withIndex, stashLabels)
		if !g.has("quiet") {
			g.call("status")
		}
	}
	if !applied {
		g.Out.String(choose(drop, "The stash entry is kept in case you need it again.\n", ""))
		return choose(resolved && len(g.index().Conflicts()) > 0, 1, 128)
	}
	if drop {
		return g.dropStash(s)
	}
	return 0
}

var stashLabels = labels{ours: "Updated upstream", theirs: "Stashed changes", base: "Stash base"}

func (g *git) applyStash(s *commit, withIndex bool, l labels) bool {
	base, current, staged := g.treeOf(s.Parents[0]), g.indexTree(), objectID{}
	if stashedIndex := g.treeOf(s.Parents[1]); withIndex && stashedIndex != base && stashedIndex != current {
		m := g.mergeTrees(base, current, stashedIndex, labels{})
		if len(m.conflicts) > 0 {
			return g.refuse("conflicts in index. Try without --index.")
		}
		staged = m.tree
		g.repo.SetRef("HEAD", g.head(), "reset: moving to HEAD")
	}
	m := g.mergeTrees(base, current, s.Tree, l)
	ok := g.applyMerge(current, m)
	if s.Tree == base && g.sub.name == "stash" {
		g.say("Already up to date.")
	}
	if ok && g.sub.name == "stash" && !g.has("quiet") {
		m.printMessages()
	}
	ok = ok && len(m.conflicts) == 0
	if ok && !staged.IsZero() {
		g.resetIndex(staged, nil)
	} else if ok { // Only new files stay staged.
		changes := slices.DeleteFunc(g.changes(current, m.tree, nil), func(c change) bool { return c.status == 'A' })
		g.updateIndex(mapSlice(changes, func(c change) store.Entry { return store.Entry{File: c.before} })...)
	}
	return (len(s.Parents) < 3 || g.restoreUntracked(g.treeOf(s.Parents[2]))) && ok
}

func (g *git) restoreUntracked(tree objectID) bool {
	files := g.repo.Files(tree, nil)
	free := slices.DeleteFunc(slices.Clone(files), func(f file) bool {
		var o obstacles
		g.findInTheWay(f.Path, nil, &o)
		_, exists := g.lstat(f.Path)
		blocked := exists || len(o.untracked)+len(o.changed) > 0
		g.warn("%s", choose(blocked, f.Path+" already exists, no checkout\n", ""))
		return blocked
	})
	g.writeFiles(free)
	return len(free) == len(files) || g.refuse("could not restore untracked files from stash")
}

func (g *git) dropStash(s stashed) int {
	if s.position < 0 {
		return g.errorf("'%s' is not a stash reference", s.name)
	}
	entries := g.repo.Log(stashRef)
	if s.position > 0 {
		entries[s.position-1].Old = entries[s.position].Old
	}
	entries = slices.Delete(entries, s.position, s.position+1)
	if len(entries) == 0 {
		g.repo.DeleteRef(stashRef)
	} else {
		g.repo.SetRef(stashRef, entries[0].New, "")
		g.repo.SetLog(stashRef, entries)
	}
	g.say("Dropped %s (%s)", s.name, s.ID)
	return 0
}

func (g *git) showStash(s stashed) int {
	d := g.newDiffer(asStat)
	changes := choose(g.has("only-untracked"), nil, g.changes(g.treeOf(s.Parents[0]), s.Tree, nil))
	if len(s.Parents) > 2 && g.has("include-untracked", "only-untracked") {
		changes = append(changes, g.changes(objectID{}, g.treeOf(s.Parents[2]), nil)...)
		sortChanges(changes)
	}
	return d.finish(d.refine(changes))
}
