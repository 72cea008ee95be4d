package git

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// advise prints the lines in parentheses that say what to do next.
func (g *git) advise(lines ...string) {
	for _, line := range lines {
		if line != "" && g.config().Bool("advice.statushints", true) {
			g.Out.Line("  (" + line + ")")
		}
	}
}

func (r *report) printLong() {
	r.git.Out.Line(r.whereHeadIs())
	if t := r.git.tracking(r.git.branchName()); t.upstream != "" && !r.base.IsZero() {
		r.git.printTracking(t)
		r.git.Out.Byte('\n')
	}
	r.printOperation()
	if r.base.IsZero() {
		r.git.Out.String(choose(r.git.sub.name == "commit", "\nInitial commit\n\n", "\nNo commits yet\n\n"))
	}
	unstage := `use "git restore --staged <file>..." to unstage`
	if r.git.repo.HasState("MERGE_HEAD") || r.git.repo.HasState("CHERRY_PICK_HEAD") {
		unstage = ""
	} else if r.base.IsZero() {
		unstage = `use "git rm --cached <file>..." to unstage`
	}
	r.printSection("Changes to be committed", r.changeLines(r.staged), unstage)
	r.printConflicts(unstage)
	add := choose(slices.ContainsFunc(r.unstaged, func(c change) bool { return c.status == 'D' }), "add/rm", "add")
	r.printSection("Changes not staged for commit", r.changeLines(r.unstaged),
		`use "git `+add+` <file>..." to update what will be committed`, `use "git restore <file>..." to discard changes in working directory`)
	r.printSection("Untracked files", mapSlice(r.untracked, r.git.shown), `use "git add <file>..." to include in what will be committed`)
	r.printSection("Ignored files", mapSlice(r.ignored, r.git.shown), `use "git add -f <file>..." to include in what will be committed`)
	if r.git.has("verbose") {
		r.printPatches()
	}
	r.printVerdict()
	if n := len(r.git.repo.Log(stashRef)); n > 0 && r.git.enabled("show-stash", "status.showstash", false) {
		r.git.Out.Printf("Your stash currently has %d %s\n", n, choose(n == 1, "entry", "entries"))
	}
}

// printPatches shows what is staged, and for -vv what is not.
func (r *report) printPatches() {
	d := r.git.plainDiffer(asPatch)
	if len(r.git.values("verbose")) == 1 {
		d.printChanges(r.staged)
		return
	}
	if len(r.staged) > 0 {
		r.git.Out.Line("Changes to be committed:")
		d.prefixes = [2]string{"c/", "i/"}
		d.printChanges(r.staged)
	}
	if len(r.unstaged) > 0 {
		r.git.Out.Line(strings.Repeat("-", 50) + "\nChanges not staged for commit:")
		d.prefixes = [2]string{"i/", "w/"}
		d.printChanges(r.unstaged)
	}
}

func mapSlice[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func (r *report) whereHeadIs() string {
	if branch := r.git.branchName(); branch != "" {
		return "On branch " + branch
	}
	if onto, ok := store.ParseID(r.git.repo.StateLine(rebaseDir + "/onto")); ok {
		return "interactive rebase in progress; onto " + r.git.short(onto)
	}
	if detached := r.git.detachedAt(); detached != "" {
		return "HEAD detached " + detached
	}
	return "Not currently on any branch."
}

// detachedAt returns "at v1.0" or "from 1234567", by the last checkout, or "".
func (g *git) detachedAt() string {
	for _, e := range g.repo.Log("HEAD") {
		if !strings.HasPrefix(e.Why, checkoutReason) {
			continue
		}
		_, target, _ := strings.Cut(e.Why, " to ")
		name := g.short(e.New)
		if ref := g.fullRef(target); ref != "" && target != "HEAD" && g.lookupCommit(ref) == e.New {
			name = strings.TrimPrefix(strings.TrimPrefix(ref, tagsPrefix), remotesPrefix)
		}
		return choose(e.New == g.head(), "at ", "from ") + name
	}
	return ""
}

func (r *report) changeLines(changes []change) []string {
	labels := map[byte]string{'A': "new file:   ", 'D': "deleted:    ", 'M': "modified:   ", 'R': "renamed:    ", 'T': "typechange: "}
	return mapSlice(changes, func(c change) string {
		return labels[c.status] + choose(c.isMoved(), r.git.shown(c.before.Path)+" -> ", "") + r.git.shown(c.path())
	})
}

func (r *report) printSection(title string, lines []string, advice ...string) {
	if len(lines) == 0 {
		return
	}
	r.git.Out.Line(title + ":")
	r.git.advise(advice...)
	for _, line := range lines {
		r.git.Out.Line("\t" + line)
	}
	r.git.Out.Byte('\n')
}

func (r *report) printConflicts(unstage string) {
	kinds := map[string]bool{}
	lines := mapSlice(r.conflicts, func(name string) string {
		letters, words := r.git.conflictKind(name)
		kinds[letters] = true
		return shorten(words+":", 17) + r.git.shown(name)
	})
	advice := `use "git add <file>..." to mark resolution`
	if kinds["DD"] && len(kinds) == 1 {
		advice = `use "git rm <file>..." to mark resolution`
	} else if kinds["DD"] || kinds["UD"] || kinds["DU"] {
		advice = `use "git add/rm <file>..." as appropriate to mark resolution`
	}
	r.printSection("Unmerged paths", lines, unstage, advice)
}

// committable reports whether a commit would record anything.
func (r *report) committable() bool {
	return len(r.staged) > 0 || r.git.repo.HasState("MERGE_HEAD") && len(r.conflicts) == 0
}

func (r *report) printVerdict() {
	verdict, advice := "nothing to commit, working tree clean", ""
	switch {
	case r.committable() && r.untrackedMode == "no":
		verdict, advice = "Untracked files not listed", "use -u option to show untracked files"
	case r.committable():
		return
	case r.git.has("amend"):
		verdict = "No changes"
	case len(r.unstaged)+len(r.conflicts) > 0:
		verdict, advice = "no changes added to commit", `use "git add" and/or "git commit -a"`
	case len(r.untracked) > 0:
		verdict, advice = "nothing added to commit but untracked files present", `use "git add" to track`
	case r.base.IsZero():
		verdict, advice = "nothing to commit", `create/copy files and use "git add" to track`
	case r.untrackedMode == "no":
		verdict, advice = "nothing to commit", "use -u to show untracked files"
	}
	r.git.Out.Line(verdict + choose(advice != "" && r.git.config().Bool("advice.statushints", true), " ("+advice+")", ""))
}

// printOperation describes the merge, rebase or the like that is under way.
func (r *report) printOperation() {
	unmerged := len(r.conflicts) > 0
	switch verb := r.git.sequenceVerb(); {
	case r.git.repo.HasState("MERGE_HEAD") && unmerged:
		r.git.Out.Line("You have unmerged paths.")
		r.git.advise(`fix conflicts and run "git commit"`, `use "git merge --abort" to abort the merge`)
		r.git.Out.Byte('\n')
	case r.git.repo.HasState("MERGE_HEAD"):
		r.git.Out.Line("All conflicts fixed but you are still merging.")
		r.git.advise(`use "git commit" to conclude merge`)
		r.git.Out.Byte('\n')
	case r.git.repo.HasState(amDir):
		r.git.Out.Line("You are in the middle of an am session.")
		r.git.advise(`fix conflicts and then run "git am --continue"`, `use "git am --skip" to skip this patch`,
			`use "git am --abort" to restore the original branch`)
		r.git.Out.Byte('\n')
	case r.git.repo.HasState(rebaseDir):
		r.printRebase(unmerged)
	case verb != "":
		r.printSequence(verb, unmerged)
	}
	if r.git.repo.HasState("BISECT_LOG") {
		r.git.Out.Printf("You are currently bisecting, started from branch '%s'.\n", r.git.repo.StateLine("BISECT_START"))
		r.git.advise(`use "git bisect reset" to get back to the original branch`)
		r.git.Out.Byte('\n')
	}
}

func (r *report) printSequence(verb string, unmerged bool) {
	next := `run "git ` + verb + ` --continue"`
	advice := choose(unmerged, "fix conflicts and ", "all conflicts fixed: ") + next
	if id := r.git.repo.Ref(pickedHead(verb)); id.IsZero() {
		r.git.Out.Line(choose(verb == "revert", "Revert", "Cherry-pick") + " currently in progress.")
		advice = choose(unmerged, advice, next+" to continue")
	} else {
		r.git.Out.Printf("You are currently %sing commit %s.\n", verb, r.git.short(id))
	}
	r.git.advise(advice, `use "git `+verb+` --skip" to skip this patch`, `use "git `+verb+` --abort" to cancel the `+verb+` operation`)
	r.git.Out.Byte('\n')
}

func (r *report) printRebase(unmerged bool) {
	r.printSteps(r.git.readSteps(rebaseDir+"/done"), r.git.readSteps(rebaseDir+"/git-rebase-todo"))
	onto, _ := store.ParseID(r.git.repo.StateLine(rebaseDir + "/onto"))
	branch, named := strings.CutPrefix(r.git.repo.StateLine(rebaseDir+"/head-name"), headsPrefix)
	what := "rebasing" + choose(named, " branch '"+branch+"' on '"+r.git.short(onto)+"'", "")
	const proceed = `run "git rebase --continue"`
	switch {
	case unmerged:
		r.git.Out.Line("You are currently " + what + ".")
		r.git.advise("fix conflicts and then "+proceed, `use "git rebase --skip" to skip this patch`, `use "git rebase --abort" to check out the original branch`)
	case r.git.repo.HasState("MERGE_MSG"):
		r.git.Out.Line("You are currently " + what + ".")
		r.git.advise("all conflicts fixed: " + proceed)
	case len(r.unstaged) > 0 && r.git.repo.HasState(rebaseDir+"/amend") && r.git.repo.StateLine(rebaseDir+"/amend") != r.git.head().String():
		r.git.Out.Line("You are currently splitting a commit " + choose(named, "while "+what, "during a rebase") + ".")
		r.git.advise("Once your working directory is clean, " + proceed)
	default:
		r.git.Out.Line("You are currently editing a commit " + choose(named, "while "+what, "during a rebase") + ".")
		r.git.advise(`use "git commit --amend" to amend the current commit`, `use "git rebase --continue" once you are satisfied with your changes`)
	}
	r.git.Out.Byte('\n')
}

func (r *report) printSteps(done, todo []step) {
	list := func(steps []step) {
		for _, s := range steps {
			r.git.Out.Line("   " + s.line(r.git.short))
		}
	}
	if len(done) == 0 {
		r.git.Out.Line("No commands done.")
	} else {
		r.git.Out.Printf("Last command%s done (%s done):\n", choose(len(done) == 1, "", "s"), count(len(done), "command"))
		list(done[max(len(done)-2, 0):])
		r.git.advise(choose(len(done) > 2, "see more in file "+strings.TrimPrefix(r.git.repo.Dir, r.git.top+"/")+"/"+rebaseDir+"/done", ""))
	}
	if len(todo) == 0 {
		r.git.Out.Line("No commands remaining.")
		return
	}
	r.git.Out.Printf("Next command%s to do (%s):\n", choose(len(todo) == 1, "", "s"), count(len(todo), "remaining command"))
	list(todo[:min(len(todo), 2)])
	r.git.advise(`use "git rebase --edit-todo" to view and edit`)
}
