package git

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

const branchOptions = refListOptions + `
-l, --list  list the branches that match
-a, --all  list remote branches too
-r, --remotes  list or delete remote branches
-v, --verbose  show each one's commit; twice, its upstream too
--abbrev[=N]  shorten ids to N digits
--show-current  print the current branch
-d, --delete  delete merged branches
-D  delete any branches
-m, --move  rename a branch
-M  rename it even over another
-c, --copy  copy a branch
-C  copy it even over another
-f, --force  replace or delete a branch regardless
-t, --track  make the new branch track its start
-u, --set-upstream-to=UPSTREAM  set what a branch tracks
--unset-upstream  let it track nothing
-q, --quiet  print less`

func (g *git) branch() int {
	switch {
	case g.has("show-current"):
		g.Out.String(choose(g.branchName() == "", "", g.branchName()+"\n"))
	case g.has("delete", "D"):
		return g.deleteBranches()
	case g.has("move", "M", "copy", "C"):
		args := g.needArgs(1, 2)
		g.renameBranch(choose(len(args) == 2, args[0], g.branchName()), args[len(args)-1])
	case g.has("set-upstream-to", "unset-upstream"):
		g.changeUpstream(g.arg(0, g.branchName()))
	case len(g.args()) == 0 || g.has("list") || g.filtersRefs():
		g.listBranches()
	case g.has("all", "remotes"):
		g.die("the -a, and -r, options to 'git branch' do not take a branch name.\nDid you mean to use: -a|-r --list <pattern>?")
	default:
		name, start := g.needArgs(1, 2)[0], g.arg(1, cmp.Or(g.branchName(), "HEAD"))
		g.checkNewBranch(name, g.has("force"))
		g.refuseIfCheckedOut(name)
		g.createBranch(name, start, g.need(commitKind, start, "not a valid object name: '%s'"))
	}
	return 0
}

func (g *git) refuseIfCheckedOut(branch string) {
	if top := g.worktreeOn(branch); top != "" && g.repo.HasRef(headsPrefix+branch) {
		g.die("cannot force update the branch '%s' used by worktree at '%s'", branch, top)
	}
}

// checkNewBranch ends the command unless a branch can be given this name.
func (g *git) checkNewBranch(name string, replace bool) {
	switch exists := g.repo.HasRef(headsPrefix + name); {
	case !store.ValidRef(headsPrefix+name) || name == "HEAD" || name[0] == '-':
		g.die("'%s' is not a valid branch name", name)
	case exists && !replace:
		g.die("a branch named '%s' already exists", name)
	case !exists:
		g.repo.CheckRoomFor(headsPrefix + name)
	}
}

// createBranch points a branch at a commit, and lets it track its start if that is a remote branch.
func (g *git) createBranch(name, start string, id objectID) {
	g.repo.SetRef(headsPrefix+name, id, "branch: "+choose(g.repo.HasRef(headsPrefix+name), "Reset to ", "Created from ")+start)
	remote, source := g.sourceOf(g.repo.Follow(g.fullRef(start)).Name)
	if remote != "" && g.enabled("track", choose(remote == ".", "", "branch.autosetupmerge"), remote != ".") {
		g.setUpstream(name, remote, source)
	}
}

func (g *git) changeUpstream(branch string) {
	if !g.repo.HasRef(headsPrefix + branch) {
		g.die("branch '%s' does not exist", branch)
	}
	if g.has("unset-upstream") {
		if g.config().Get("branch."+branch+".merge") == "" {
			g.die("branch '%s' has no upstream information", branch)
		}
		g.repo.EditConfig(func(f *store.ConfigFile) {
			f.Unset("branch."+branch+".remote", nil)
			f.Unset("branch."+branch+".merge", nil)
		})
		return
	}
	remote, source := g.sourceOf(g.fullRef(g.value("set-upstream-to")))
	if remote == "" {
		g.die("the requested upstream branch '%s' does not exist", g.value("set-upstream-to"))
	}
	g.setUpstream(branch, remote, source)
}

func (g *git) deleteBranches() (status int) {
	if len(g.args()) == 0 {
		g.die("branch name required")
	}
	kind, prefix := choose(g.has("remotes"), "remote-tracking branch", "branch"), choose(g.has("remotes"), remotesPrefix, headsPrefix)
	for _, name := range mapSlice(g.args(), g.orPrevious) {
		id := g.repo.Ref(prefix + name)
		switch top := g.worktreeOn(name); {
		case top != "" && !g.has("remotes"):
			status = g.errorf("cannot delete branch '%s' used by worktree at '%s'", name, top)
		case id.IsZero():
			status = g.errorf("%s '%s' not found", kind, name)
		case !g.has("D", "force", "remotes") && !g.contains(cmp.Or(g.repo.Ref(g.upstreamOf(name)), g.head()), id):
			status = g.errorf("the branch '%s' is not fully merged", name)
			g.hint("If you are sure you want to delete it, run 'git branch -D %s'\n"+
				"Disable this message with \"git config set advice.forceDeleteBranch false\"", name)
		default:
			g.repo.DeleteRef(prefix + name)
			g.repo.EditConfig(func(f *store.ConfigFile) { f.RenameSection("branch."+name, "") })
			g.say("Deleted %s %s (was %s).", kind, name, g.short(id))
		}
	}
	return status
}

func (g *git) renameBranch(from, to string) {
	old, renamed := headsPrefix+from, headsPrefix+to
	id, current, copying := g.repo.Ref(old), from == g.branchName(), g.has("copy", "C")
	if from == "" {
		g.die("cannot rename the current branch while not on any")
	}
	if id.IsZero() && !current {
		g.die("no branch named '%s'", from)
	}
	if from == to {
		return
	}
	if !within(to, from) || copying || !store.ValidRef(renamed) {
		g.checkNewBranch(to, g.has("M", "C", "force"))
	}
	g.refuseIfCheckedOut(to)
	why := "Branch: " + choose(copying, "copied ", "renamed ") + old + " to " + renamed
	if !id.IsZero() {
		history := g.repo.Log(old)
		if !copying {
			g.repo.DeleteRef(old)
		}
		g.repo.SetRef(renamed, id, why)
		g.repo.SetLog(renamed, slices.Insert(history, 0, store.LogEntry{Old: id, New: id, Who: g.repo.Committer(), Why: why}))
	}
	if copying {
		return
	}
	g.repo.EditConfig(func(f *store.ConfigFile) { f.RenameSection("branch."+from, "branch."+to) })
	if current && !id.IsZero() {
		g.repo.SetLog("HEAD", slices.Insert(g.repo.Log("HEAD"), 0, store.LogEntry{Old: id, Who: g.repo.Committer(), Why: why}))
	}
	for _, w := range g.worktrees() {
		if w.branch == from {
			other := g.visit(w.gitDir, w.top)
			other.repo.SetSymbolic("HEAD", renamed, why)
			other.leave()
		}
	}
}

func (g *git) listBranches() {
	var refs []store.Ref
	if !g.has("remotes") || g.has("all") {
		refs = g.repo.Refs(headsPrefix)
	}
	if g.has("remotes", "all") {
		refs = append(refs, g.repo.Refs(remotesPrefix)...)
	}
	refs = slices.DeleteFunc(refs, func(ref store.Ref) bool { return !g.matchesAny(g.args(), shortRef(ref.Name)) })
	refs = g.chooseRefs(refs, "branch.sort")
	if g.branchName() == "" && !g.has("remotes") && len(g.args()) == 0 {
		refs = append(g.chooseRefs([]store.Ref{{Name: g.detachedLabel(), ID: g.head()}}, ""), refs...)
	}
	if g.has("format") {
		g.printRefs(refs, "")
		return
	}
	label := func(ref store.Ref) string {
		return choose(g.has("all") && strings.HasPrefix(ref.Name, remotesPrefix), "remotes/", "") + shortRef(ref.Name)
	}
	width := slices.Max(append(mapSlice(refs, func(ref store.Ref) int { return chars.Width(label(ref)) }), 0))
	for _, ref := range refs {
		g.printBranch(ref, choose(g.has("verbose"), shorten(label(ref), width), label(ref)))
	}
}

func (g *git) detachedLabel() string {
	if branch := g.repo.StateLine(rebaseDir + "/head-name"); branch != "" {
		return "(no branch, rebasing " + shortRef(branch) + ")"
	}
	if start := g.repo.StateLine("BISECT_START"); start != "" {
		return "(no branch, bisect started on " + start + ")"
	}
	return choose(g.detachedAt() == "", "(no branch)", "(HEAD detached "+g.detachedAt()+")")
}

func (g *git) printBranch(ref store.Ref, label string) {
	name, isLocal := strings.CutPrefix(ref.Name, headsPrefix)
	elsewhere := ""
	if isLocal && name != g.branchName() {
		elsewhere = g.worktreeOn(name)
	}
	current := ref.Name[0] == '(' || isLocal && name == g.branchName()
	g.Out.String(choose(current, "* ", choose(elsewhere != "", "+ ", "  ")) + label)
	if target := g.repo.Follow(ref.Name).Name; target != ref.Name {
		g.Out.Line(" -> " + shortRef(target))
		return
	}
	if g.has("verbose") {
		t := g.tracking(name)
		note := t.brief()
		g.Out.String(" " + g.short(ref.ID) + " ")
		if len(g.values("verbose")) > 1 {
			note = strings.TrimSuffix(shortRef(t.upstream)+": "+note, ": ")
			g.Out.String(choose(elsewhere == "", "", "("+elsewhere+") "))
		}
		g.Out.String(choose(note == "", "", "["+note+"] ") + subject(g.repo.Commit(ref.ID).Message))
	}
	g.Out.Byte('\n')
}
