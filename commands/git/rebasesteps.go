package git

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (g *git) rebaseReason(what string) string { return cmp.Or(g.action, "rebase") + " (" + what + ")" }

// makesNewCommits reports whether a commit must be made anew even where the old one would do.
func (g *git) makesNewCommits() bool {
	return g.has("force-rebase", "signoff", "committer-date-is-author-date")
}

// unchangedSteps counts the first picks that already lie on onto, and returns the commit that the others go on.
func (g *git) unchangedSteps(steps []step, onto objectID) (start objectID, kept int) {
	start = onto
	for kept < len(steps) && steps[kept].verb == "pick" && firstParent(g.repo.Commit(steps[kept].id)) == start && !g.makesNewCommits() {
		start, kept = steps[kept].id, kept+1
	}
	return start, kept
}

func (g *git) beginSteps(start, onto objectID, ontoName string) int {
	if start.IsZero() { // With --root, the first commit is made on a stand-in that has no files.
		start = g.repo.WriteCommit(commit{Tree: g.treeOf(start), Author: g.author(), Committer: g.committer()})
		g.setRebaseState("squash-onto", start.String())
	}
	if onto.IsZero() {
		g.setRebaseState("onto", start.String())
	}
	g.repo.Detach(start, g.rebaseReason("start")+": checkout "+cmp.Or(ontoName, start.String()))
	return g.runSteps()
}

// runSteps works through the list until it ends or a step stops it.
func (g *git) runSteps() int {
	for {
		g.repo.ClearState("REBASE_HEAD", "MERGE_MSG", rebaseDir+"/amend", rebaseDir+"/stopped-sha", rebaseDir+"/message", rebaseDir+"/author-script")
		mark := g.Meter.Held()
		todo := g.readSteps(rebaseTodo)
		if len(todo) == 0 {
			return g.finishRebase()
		}
		s := todo[0]
		g.writeSteps(rebaseTodo, todo[1:])
		if !g.has("quiet") {
			done := strings.Count(g.repo.State(rebaseDone), "\n")
			g.warn("Rebasing (%d/%d)\r", done+1, done+len(todo))
		}
		g.disk.Append(g.repo.Dir+"/"+rebaseDone, stepsText(todo[:1], objectID.String))
		switch s.verb {
		case "noop", "drop":
		case "break":
			g.warn("Stopped at %s\n", g.oneline(g.head()))
			return 0
		case "exec":
			g.note("Executing: %s", s.text)
			if g.shell(s.text, g.Stdout) != 0 || !g.checkClean("rebase") {
				g.warn("warning: execution failed: %s\nYou can fix the problem, and then run\n\n  git rebase --continue\n\n\n", s.text)
				return 1
			}
		default:
			if !g.runPick(s, todo) {
				return 1
			}
		}
		if s.verb == "edit" {
			g.stopAt(s)
			g.setRebaseState("amend", g.head().String())
			g.warn("Stopped at %s...  %s\nYou can amend the commit now, with\n\n  git commit --amend \n\n"+
				"Once you are satisfied with your changes, run\n\n  git rebase --continue\n", g.short(s.id), s.text)
			return 0
		}
		g.Meter.FreeTo(mark)
	}
}

// stopAt leaves what git needs to commit a step later.
func (g *git) stopAt(s step) {
	c := g.repo.Commit(s.id)
	g.repo.SetRef("REBASE_HEAD", s.id, "")
	g.setRebaseState("stopped-sha", s.id.String())
	g.setRebaseState("message", c.Message)
	g.setRebaseState("author-script", fmt.Sprintf("GIT_AUTHOR_NAME=%s\nGIT_AUTHOR_EMAIL=%s\nGIT_AUTHOR_DATE='@%s'", shellQuote(c.Author.Name),
		shellQuote(c.Author.Email), g.formatDate(c.Author.When, "raw")))
}

// runPick applies the commit of the first step of todo, and reports whether it could.
func (g *git) runPick(s step, todo []step) bool {
	c := g.repo.Commit(s.id)
	m := g.replay(c, firstParent(c), false)
	if m == nil {
		g.writeSteps(rebaseTodo, todo) // It is tried again once the files are out of its way.
		return false
	}
	if len(m.conflicts) > 0 {
		m.printMessages()
		g.stopAt(s)
		g.repo.SetState("MERGE_MSG", c.Message+m.conflictNote())
		g.errorf("could not apply %s... %s", g.short(c.ID), firstLine(c.Message))
		g.hint("Resolve all conflicts manually, mark them as resolved with\n\"git add/rm <conflicted_files>\", then run \"git rebase --continue\".\n" +
			"You can instead skip this commit: run \"git rebase --skip\".\n" +
			"To abort and get back to the state before \"git rebase\", run \"git rebase --abort\".\n" +
			"Disable this message with \"git config set advice.mergeConflict false\"")
		g.warn("Could not apply %s... %s\n", g.short(c.ID), s.text)
		return false
	}
	switch {
	case s.folds():
		g.fold(s)
	case slices.Equal(c.Parents, g.rebaseParents()) && !g.makesNewCommits():
		g.repo.Detach(c.ID, "rebase: fast-forward")
	case m.tree == g.headTree() && c.Tree != g.treeOf(firstParent(c)):
		g.warn("dropping %s %s -- patch contents already upstream\n", c.ID, firstLine(c.Message))
		return true
	default:
		g.recordStep(commit{Parents: g.rebaseParents(), Author: c.Author, Message: g.signedOff(c.Message)}, s.verb, false)
	}
	if s.verb == "reword" {
		g.recordStep(*g.repo.Commit(g.head()), s.verb, true)
	}
	return true
}

func (g *git) rebaseParents() []objectID {
	return choose(g.rebaseState("squash-onto") == g.head().String(), nil, []objectID{g.head()})
}

// recordStep commits the index. If the editor is run, the commit is reported as git commit would.
func (g *git) recordStep(c commit, what string, edit bool) {
	amends := !c.ID.IsZero()
	if edit {
		c.Message = tidy(g.reviewMessage(c.Message, "commit", true), true)
		if c.Message == "" {
			g.warn("Aborting commit due to empty commit message.\n")
			g.Exit(1)
		}
	}
	c.Tree, c.Committer = g.indexTree(), g.committer()
	if g.has("committer-date-is-author-date") {
		c.Committer.When = c.Author.When
	}
	id := g.record(c, g.rebaseReason(what))
	g.hook("post-commit")
	if edit {
		g.printSummary(id, false, amends)
		g.Out.Flush()
	}
}

// fold makes the index part of the last commit, for squash and fixup. The editor runs after the last of a series that has a squash.
func (g *git) fold(s step) {
	done, todo := g.readSteps(rebaseDone), g.readSteps(rebaseTodo)
	first := len(done)
	for first > 0 && done[first-1].folds() {
		first--
	}
	folded, message := *g.repo.Commit(g.head()), g.repo.Commit(s.id).Message
	if strings.HasPrefix(message, "squash! ") || strings.HasPrefix(message, "amend! ") || strings.HasPrefix(message, "fixup! ") {
		_, message = cutSubject(message)
	}
	switch s.verb {
	case "squash":
		folded.Message += fmt.Sprintf("\n# This is the commit message #%d:\n\n%s", len(done)-first+1, message)
		rest := "# This is the 1st commit message:\n\n" + folded.Message
		if strings.HasPrefix(folded.Message, "# This is a combination") {
			_, rest, _ = strings.Cut(folded.Message, "\n")
		}
		folded.Message = fmt.Sprintf("# This is a combination of %d commits.\n%s", len(done)-first+1, rest)
	case "fixup -C":
		folded.Message = message
	}
	last := len(todo) == 0 || !todo[0].folds()
	g.recordStep(folded, strings.TrimSuffix(s.verb, " -C"), last && slices.ContainsFunc(done[first:], func(s step) bool { return s.verb == "squash" }))
}

// commitResolution commits what the user has staged since the rebase stopped, and reports whether it can go on.
func (g *git) commitResolution() bool {
	if g.reportNeedsMerge() || len(g.unstaged(nil)) > 0 {
		g.Out.Line("You must edit all merge conflicts and then\nmark them as resolved using git add")
		return false
	}
	done := g.readSteps(rebaseDone)
	switch {
	case g.indexTree() == g.headTree():
	case len(done) == 0 || !g.repo.HasState(rebaseDir+"/stopped-sha"):
		return g.refuse("you have staged changes in your working tree\nCommit them, or amend the last commit, and then run 'git rebase --continue'.")
	case done[len(done)-1].folds():
		g.fold(done[len(done)-1])
	case g.rebaseState("amend") == g.head().String():
		g.recordStep(*g.repo.Commit(g.head()), "continue", true)
	case g.rebaseState("amend") != "":
		return g.refuse("\nYou have uncommitted changes in your working tree. Please, commit them\nfirst and then run 'git rebase --continue' again.")
	default:
		c := g.repo.Commit(done[len(done)-1].id)
		g.recordStep(commit{Parents: g.rebaseParents(), Author: c.Author, Message: g.signedOff(c.Message)}, "continue", true)
	}
	return true
}

func (g *git) finishRebase() int {
	branch := g.rebaseState("head-name")
	if strings.HasPrefix(branch, headsPrefix) {
		g.repo.SetRef(branch, g.head(), g.rebaseReason("finish")+": "+branch+" onto "+g.rebaseState("onto"))
		g.repo.SetSymbolic("HEAD", branch, g.rebaseReason("finish")+": returning to "+branch)
	}
	g.endRebase()
	g.note("Successfully rebased and updated %s.", branch)
	return 0
}
