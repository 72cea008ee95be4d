package git

import (
	"cmp"
	"slices"
	"strings"
)

const checkoutReason = "checkout: moving from "

const switchingOptions = `
-d, --detach  leave HEAD on a commit, not a branch
--orphan=NAME  start a branch with no history
-t, --track  make the new branch track its start
--guess  create a branch that one remote has, as by default
-m, --merge  merge local changes into the other branch
--conflict=STYLE  with -m, how to mark conflicts: merge, diff3 or zdiff3
-q, --quiet  print nothing`

const checkoutOptions = switchingOptions + `
-b NAME  create a branch
-B NAME  create or reset a branch
-f, --force  throw local changes away
-p, --patch  choose the hunks to discard, by answers on standard input
-2, --ours  take our side of a conflict
-3, --theirs  take their side`

// destination is where a checkout takes HEAD.
type destination struct {
	typed  string
	id     objectID
	branch string // "" to detach
	create bool
}

func (g *git) checkout() int {
	operands := g.Operands
	if len(operands) == 0 {
		if len(g.paths) > 0 || g.has("patch") {
			return g.checkOutPaths("", g.paths)
		}
		return g.switchTo("")
	}
	first := g.orPrevious(operands[0])
	paths := slices.Concat(operands[1:], g.paths)
	switch known := !g.lookup(first).IsZero(); {
	case len(paths) == 0 && !g.has("patch") && (known || g.has("b", "B", "orphan") || g.guessRemote(first) != ""):
		return g.switchTo(first)
	case g.has("b", "B", "orphan"):
		g.die("Cannot update paths and switch to branch '%s' at the same time.", cmp.Or(g.value("b"), g.value("B"), g.value("orphan")))
	case known:
		return g.checkOutPaths(first, paths)
	case g.dashes:
		g.die("invalid reference: %s", first)
	}
	return g.checkOutPaths("", operands)
}

// guessRemote returns the one remote branch of a name that nothing here has, or "".
func (g *git) guessRemote(name string) string {
	if g.has("no-guess") || !g.lookup(name).IsZero() {
		return ""
	}
	found := slices.DeleteFunc(g.remotes(), func(remote string) bool { return !g.repo.HasRef(g.trackingRef(remote, headsPrefix+name)) })
	if len(found) != 1 {
		return ""
	}
	return g.trackingRef(found[0], headsPrefix+name)
}

func (g *git) findDestination(name string) destination {
	to := destination{typed: cmp.Or(name, "HEAD")}
	to.branch = cmp.Or(g.value("b"), g.value("B"), g.value("create"), g.value("force-create"), g.value("orphan"))
	if guessed := g.guessRemote(to.typed); guessed != "" {
		to.typed, to.branch = guessed, cmp.Or(to.branch, name)
	} else if to.branch == "" && g.has("track") {
		_, to.branch, _ = strings.Cut(shortRef(name), "/")
		if to.branch == "" {
			g.die("missing branch name; try -b")
		}
	}
	to.id, to.create = g.lookupCommit(to.typed), to.branch != ""
	switch {
	case to.id.IsZero() && name != "" && to.create:
		g.die("'%s' is not a commit and a branch '%s' cannot be created from it", name, to.branch)
	case to.id.IsZero() && !to.create:
		g.die(choose(name == "", "You are on a branch yet to be born%s", "reference is not a tree: %s"), name)
	case to.create:
		g.checkNewBranch(to.branch, g.has("B", "force-create"))
	case g.has("detach"):
	case g.repo.HasRef(headsPrefix + name):
		to.branch, to.id = name, g.repo.Ref(headsPrefix+name)
	case to.typed == "HEAD":
		to.branch = g.branchName()
	}
	if other := g.worktreeOn(to.branch); other != "" && to.branch != g.branchName() {
		g.die("'%s' is already used by worktree at '%s'", to.branch, other)
	}
	return to
}

// switchTo takes the working tree and HEAD to a branch or a commit. No name means where HEAD is.
func (g *git) switchTo(name string) int {
	to, old := g.findDestination(name), g.head()
	if g.has("orphan") && g.sub.name == "switch" {
		to.id = objectID{}
	}
	if name != "" || !to.create || g.has("force", "orphan") {
		if !g.carryOver(to) {
			return 1
		}
		if !g.has("force", "quiet") && !to.id.IsZero() {
			d := g.plainDiffer(asNameStatus)
			d.printChanges(g.changes(g.treeOf(to.id), g.workTree(nil), nil))
		}
	}
	if to.typed != "HEAD" || to.create || g.has("detach") {
		g.moveHead(to)
	}
	g.repo.ClearState(mergeState...)
	if t := g.tracking(to.branch); t.upstream != "" && !to.create && !g.has("quiet") {
		g.printTracking(t)
	}
	return choose(g.hook("post-checkout", old.String(), to.id.String(), "1"), 0, 1)
}

// carryOver gives the working tree the files of the destination.
func (g *git) carryOver(to destination) bool {
	from, tree := g.headTree(), g.treeOf(to.id)
	switch {
	case g.has("force"):
		g.forceTree(tree, nil)
		return true
	case g.reportNeedsMerge():
		g.errorf("you need to resolve your current index first")
		return false
	case !g.has("merge") || !g.hasLocalChanges():
		return g.moveTree(from, tree, "checkout")
	}
	return g.switchMerging(to)
}

// switchMerging merges local changes into the destination. They wait in a stash meanwhile.
func (g *git) switchMerging(to destination) bool {
	edited := g.changes(g.headTree(), g.workTree(nil), nil)
	if len(g.changes(g.headTree(), g.treeOf(to.id), exactly(mapSlice(edited, change.path)...))) > 0 {
		g.autostash(mergeAutostash)
	}
	moved := g.moveTree(g.headTree(), g.treeOf(to.id), "checkout")
	stashed := g.repo.HasState(mergeAutostash)
	g.applyAutostashAs(mergeAutostash, labels{ours: to.typed, theirs: "local", base: cmp.Or(g.branchName(), g.short(g.head()))})
	if stashed {
		g.say("The following paths have local changes:")
	}
	return moved
}

func (g *git) moveHead(to destination) {
	oldBranch, old := g.branchName(), g.head()
	why := cmp.Or(g.action, checkoutReason+cmp.Or(oldBranch, old.String())+" to "+cmp.Or(to.branch, to.typed))
	if oldBranch == "" && old != to.id {
		g.reportLeaving(old, to.id)
	}
	if to.branch == "" {
		g.repo.Detach(to.id, why)
		if oldBranch != "" && !g.has("detach") && g.config().Bool("advice.detachedhead", true) {
			g.note(detachedAdvice, to.typed)
		}
		g.note("HEAD is now at %s", g.oneline(to.id))
		return
	}
	existed := g.repo.HasRef(headsPrefix + to.branch)
	if to.create && !g.has("orphan") && !to.id.IsZero() {
		g.createBranch(to.branch, to.typed, to.id)
	}
	g.repo.SetSymbolic("HEAD", headsPrefix+to.branch, why)
	switch {
	case to.branch == oldBranch && existed:
		g.note("%s '%s'", choose(to.create, "Reset branch", "Already on"), to.branch)
	case to.create:
		g.note("Switched to %s branch '%s'", choose(existed, "and reset", "a new"), to.branch)
	default:
		g.note("Switched to branch '%s'", to.branch)
	}
}

// reportLeaving says where a detached HEAD was, and warns if only it led there.
func (g *git) reportLeaving(old, to objectID) {
	lost := g.series(append(g.tips("refs/"), to), old)
	if len(lost) == 0 {
		g.note("Previous HEAD position was %s", g.oneline(old))
		return
	}
	list, them := "", choose(len(lost) == 1, "it", "them")
	for _, c := range slices.Backward(lost[max(len(lost)-5, 0):]) {
		list += "  " + g.oneline(c.ID) + "\n"
	}
	g.note("Warning: you are leaving %s behind, not connected to\nany of your branches:\n\n%s\n"+
		"If you want to keep %s by creating a new branch, this may be a good time\nto do so with:\n\n git branch <new-branch-name> %s\n",
		count(len(lost), "commit"), list, them, g.short(old))
}

const detachedAdvice = `Note: switching to '%s'.

You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false
`
