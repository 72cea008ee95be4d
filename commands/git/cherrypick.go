package git

import (
	"cmp"
	"slices"
	"strings"
)

const sequenceDir = "sequencer"

// pickOptions are those of both cherry-pick and revert.
const pickOptions = strategyOption + `
-n, --no-commit  only stage the changes
-m, --mainline=N  for a merge, go by its parent N
-s, --signoff  add a Signed-off-by line
-e, --edit  run the editor that GIT_EDITOR names
--no-gpg-sign  do not sign, as always
--continue  go on after a conflict
--skip  pass over the current commit
--abort  go back to where it started
--quit  stop, and keep what was done`

const cherryPickOptions = pickOptions + `
-x  say in the message which commit was picked
--ff  move HEAD to a commit whose parent it is
--allow-empty  pick commits that change nothing
--keep-redundant-commits  also those that no longer change anything`

func pickedHead(verb string) string {
	return choose(verb == "revert", "REVERT_HEAD", "CHERRY_PICK_HEAD")
}

// sequenceVerb returns "cherry-pick" or "revert" if one is under way, or "".
func (g *git) sequenceVerb() string {
	todo := g.repo.State(sequenceDir + "/todo")
	switch {
	case g.repo.HasState("REVERT_HEAD") || strings.HasPrefix(todo, "revert"):
		return "revert"
	case g.repo.HasState("CHERRY_PICK_HEAD") || todo != "":
		return "cherry-pick"
	}
	return ""
}

// endSequenceIfDone is called when a commit or a reset has dealt with the current step.
func (g *git) endSequenceIfDone() {
	if g.repo.HasState(sequenceDir) && len(g.readSteps(sequenceDir+"/todo")) <= 1 {
		g.repo.ClearState(sequenceDir)
	}
}

// pick is cherry-pick and revert.
func (g *git) pick() int {
	if verb := g.last("continue", "skip", "abort", "quit"); verb != "" {
		return g.resumePicking(verb)
	}
	args := mapSlice(g.needArgs(1, anyNumber), g.orPrevious)
	if g.repo.HasState(sequenceDir) {
		g.failPicking("%s is already in progress", g.sequenceVerb())
	}
	g.paths, g.dashes = nil, true
	w := g.newWalk(args)
	commits := mapSlice(w.from, g.repo.Commit)
	if len(w.not) > 0 {
		commits = slices.Collect(w.commits(nil))
		if g.sub.name != "revert" {
			slices.Reverse(commits)
		}
	}
	if len(commits) == 0 {
		g.failPicking("empty commit set passed")
	}
	steps := mapSlice(commits, func(c *commit) step {
		return step{choose(g.sub.name == "revert", "revert", "pick"), c.ID, subject(c.Message)}
	})
	g.checkCleanForPicking()
	if len(args) == 1 && len(w.not) == 0 {
		return g.pickOne(commits[0])
	}
	g.repo.SetState(sequenceDir+"/head", g.head().String()+"\n")
	options := append(g.passOn("no-commit", "mainline", "signoff", "strategy-option", "allow-empty", "keep-redundant-commits"), choose(g.has("x"), "-x", ""))
	g.repo.SetState(sequenceDir+"/options", strings.Join(options, " "))
	return g.pickAll(steps)
}

func (g *git) failPicking(format string, args ...any) {
	g.errorf(format, args...)
	g.die("%s failed", g.sub.name)
}

func (g *git) checkCleanForPicking() {
	if len(g.index().Conflicts()) > 0 {
		g.failPicking("%s is not possible because you have unmerged files.", choose(g.sub.name == "revert", "Reverting", "Cherry-picking"))
	}
	if !g.has("no-commit") && g.indexTree() != g.headTree() {
		g.failPicking("your local changes would be overwritten by %s.\nhint: commit your changes or stash them to proceed.", g.sub.name)
	}
}

func (g *git) pickAll(steps []step) int {
	for ; len(steps) > 0; steps = steps[1:] {
		g.writeSteps(sequenceDir+"/todo", steps)
		if status := g.pickOne(g.repo.Commit(steps[0].id)); status != 0 {
			return status
		}
	}
	g.repo.ClearState(sequenceDir)
	return 0
}

func (g *git) resumePicking(verb string) int {
	if g.sequenceVerb() == "" && verb != "quit" {
		g.failPicking("no cherry-pick or revert in progress")
	}
	stopped := g.repo.HasState(pickedHead(g.sequenceVerb()))
	steps, options, status := g.readSteps(sequenceDir+"/todo"), g.repo.State(sequenceDir+"/options"), 0
	switch {
	case verb == "quit":
		g.repo.ClearState(append([]string{sequenceDir}, mergeState...)...)
		return 0
	case verb == "abort":
		status = g.call("reset", "--merge", cmp.Or(g.repo.StateLine(sequenceDir+"/head"), g.head().String()))
		g.repo.ClearState(sequenceDir)
		return status
	case verb == "skip":
		status = g.call("reset", "--merge", g.head().String())
	case stopped:
		status = g.call("commit", "--no-edit", "--cleanup=strip")
	}
	if status != 0 || len(steps) == 0 {
		return status
	}
	g.parse(strings.Fields(options))
	g.checkCleanForPicking()
	return g.pickAll(steps[1:])
}

// pickParent returns the parent against which a commit's change is taken.
func (g *git) pickParent(c *commit) objectID {
	n := g.number("mainline", choose(len(c.Parents) > 1, 0, 1))
	switch {
	case n == 0:
		g.failPicking("commit %s is a merge but no -m option was given.", c.ID)
	case n < 0 || n > max(len(c.Parents), 1):
		g.failPicking("commit %s does not have parent %d", c.ID, n)
	case n > 1:
		return c.Parents[n-1]
	}
	return firstParent(c)
}

func (g *git) pickMessage(c *commit, parent objectID) string {
	if g.sub.name != "revert" {
		return g.signedOff(choose(g.has("x"), withTrailer(c.Message, "(cherry picked from commit "+c.ID.String()+")"), c.Message))
	}
	title := `Revert "` + firstLine(c.Message) + `"`
	if original, ok := strings.CutPrefix(firstLine(c.Message), `Revert "`); ok && !strings.HasPrefix(original, `Revert "`) {
		title = `Reapply "` + original
	}
	return g.signedOff(title + "\n\nThis reverts commit " + c.ID.String() + choose(len(c.Parents) > 1,
		", reversing\nchanges made to "+parent.String(), "") + ".\n")
}

func (g *git) pickOne(c *commit) int {
	verb, parent := g.sub.name, g.pickParent(c)
	reverts := verb == "revert"
	m := g.replay(c, parent, reverts)
	if m == nil {
		g.die("%s failed", verb)
	}
	if g.has("ff") && parent == g.head() {
		g.repo.SetRef("HEAD", c.ID, verb+": fast-forward")
		return 0
	}
	m.printMessages()
	message := g.pickMessage(c, parent)
	g.repo.SetState("MERGE_MSG", message+m.conflictNote())
	if choose(reverts, g.has("no-commit") || len(m.conflicts) > 0, !g.has("no-commit")) {
		g.repo.SetRef(pickedHead(verb), c.ID, "")
	}
	keepEmpty := g.has("keep-redundant-commits") || g.has("allow-empty") && c.Tree == g.treeOf(parent)
	switch {
	case len(m.conflicts) > 0:
		g.errorf("could not %s %s... %s", choose(reverts, "revert", "apply"), g.short(c.ID), firstLine(c.Message))
		g.hint("After resolving the conflicts, mark them with\n\"git add/rm <pathspec>\", then run\n\"git %s --continue\".\n"+
			"You can instead skip this commit with \"git %[1]s --skip\".\nTo abort and get back to the state before \"git %[1]s\",\n"+
			"run \"git %[1]s --abort\".\n"+
			"Disable this message with \"git config set advice.mergeConflict false\"", verb)
		return 1
	case g.has("no-commit"):
		return 0
	case m.tree == g.headTree() && !keepEmpty:
		g.warn("%s", choose(reverts, "", "The previous cherry-pick is now empty, possibly due to conflict resolution.\n"+
			"If you wish to commit it anyway, use:\n\n"+
			"    git commit --allow-empty\n\nOtherwise, please use 'git cherry-pick --skip'\n"))
		return g.call("commit", "--no-verify", "--no-edit")
	}
	if g.has("edit") {
		message = tidy(g.reviewMessage(message, "merge", true), true)
	}
	picked := commit{Tree: m.tree, Parents: choose(g.head().IsZero(), nil, []objectID{g.head()}), Author: c.Author, Committer: g.committer(),
		Message: message}
	if reverts {
		picked.Author = g.author()
	}
	id := g.record(picked, verb)
	g.repo.ClearState(mergeState...)
	g.hook("post-commit")
	g.printSummary(id, len(picked.Parents) == 0, true)
	return 0
}
