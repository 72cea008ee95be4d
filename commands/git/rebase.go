package git

import (
	"cmp"
	"slices"
	"strings"
)

// The state of a rebase is in the files that git uses, so either can finish what the other began.
const (
	rebaseDir  = "rebase-merge"
	rebaseTodo = rebaseDir + "/git-rebase-todo"
	rebaseDone = rebaseDir + "/done"
)

const rebaseOptions = strategyOption + `
--onto=COMMIT  put the commits here, not on the upstream
--root  take all commits, from the first
--keep-base  put them on the common ancestor
-i, --interactive  let the command in GIT_SEQUENCE_EDITOR edit the steps
--autosquash  fold in the commits made with --fixup and --squash
-x, --exec=COMMAND  run a command after each commit
--autostash  put local changes aside meanwhile
-f, --force-rebase, --no-ff  make new commits even if the old would do
--signoff  add a Signed-off-by line
--committer-date-is-author-date  give commits their author's date
--reapply-cherry-picks  also take the commits that the upstream has
--keep-empty  keep commits that change nothing, as by default
-m, --merge  merge, as always
--no-verify  skip the pre-rebase hook
--continue  go on after a conflict or an edit
--skip  pass over the current commit
--abort  go back to where it started
--quit  stop, and keep what was done
--edit-todo  edit the steps that are left
--show-current-patch  show the commit that stopped it
-q, --quiet  print less`

func (g *git) rebaseState(name string) string   { return g.repo.StateLine(rebaseDir + "/" + name) }
func (g *git) setRebaseState(name, text string) { g.repo.SetState(rebaseDir+"/"+name, text+"\n") }

func (g *git) rebase() int {
	verb := g.last("continue", "skip", "abort", "quit", "edit-todo", "show-current-patch")
	switch underWay := g.repo.HasState(rebaseDir); {
	case verb == "" && underWay:
		g.die("It seems that there is already a %s directory, and\nI wonder if you are in the middle of another rebase.  If that is the\n"+
			"case, please try\n\tgit rebase (--continue | --abort | --skip)", rebaseDir)
	case verb == "":
		return g.startRebase()
	case !underWay:
		g.die("no rebase in progress")
	}
	switch verb {
	case "show-current-patch":
		return g.call("show", "REBASE_HEAD", "--")
	case "edit-todo":
		steps, ok := g.editSteps(g.readSteps(rebaseTodo))
		g.writeSteps(rebaseTodo, steps)
		return choose(ok, 0, 1)
	case "abort":
		return g.abortRebase()
	case "quit":
		g.keepAutostash(rebaseAutostash)
		g.repo.ClearState(rebaseDir)
		return 0
	case "skip":
		g.forceTree(g.headTree(), nil)
	}
	g.parse(strings.Fields(g.rebaseState("options")))
	if verb == "continue" && !g.commitResolution() {
		return 1
	}
	return g.runSteps()
}

func (g *git) abortRebase() int {
	original, branch := g.need(commitKind, g.rebaseState("orig-head"), "invalid orig-head: '%s'"), g.rebaseState("head-name")
	g.forceTree(g.treeOf(original), nil)
	if strings.HasPrefix(branch, headsPrefix) {
		g.repo.SetSymbolic("HEAD", branch, "rebase (abort): returning to "+branch)
	} else {
		g.repo.Detach(original, "rebase (abort): returning to "+original.String())
	}
	g.endRebase()
	return 0
}

func (g *git) endRebase() {
	g.applyAutostash(rebaseAutostash)
	g.repo.ClearState(append([]string{rebaseDir, "REBASE_HEAD"}, mergeState...)...)
}

// rebaseTarget returns the upstream, which is zero for --root, and where the commits go.
func (g *git) rebaseTarget(tip objectID) (upstream, onto objectID, ontoName string) {
	if !g.has("root") {
		ontoName = g.orPrevious(g.arg(0, g.upstreamOf(g.branchName())))
		if ontoName == "" {
			g.Out.Printf(noTracking, "rebase against", "rebase", "'<branch>'", "<remote>", g.branchName())
			g.Exit(1)
		}
		upstream = g.need(commitKind, ontoName, "invalid upstream '%s'")
	}
	onto = upstream
	if g.has("onto") {
		ontoName = g.value("onto")
		onto = g.need(commitKind, ontoName, "Does not point to a valid commit '%s'")
	} else if g.has("keep-base") {
		onto = cmp.Or(g.mergeBases(upstream, tip)...)
	}
	return upstream, onto, ontoName
}

func (g *git) startRebase() int {
	g.needArgs(0, 2)
	named := g.arg(choose(g.has("root"), 0, 1), "")
	tip := g.need(commitKind, cmp.Or(named, "HEAD"), "no such branch/commit '%s'")
	branch := choose(named == "" || named == "HEAD", g.branchName(), choose(g.repo.HasRef(headsPrefix+named), named, ""))
	upstream, onto, ontoName := g.rebaseTarget(tip)
	if !g.enabled("autostash", "rebase.autostash", false) && !g.checkClean("rebase") {
		return 1
	}
	if !g.has("no-verify") && !g.hook("pre-rebase", g.args()...) {
		g.die("The pre-rebase hook refused to rebase.")
	}
	g.autostash(rebaseAutostash)
	plain := !g.has("interactive", "exec", "autosquash", "force-rebase", "signoff", "root", "committer-date-is-author-date")
	if plain && g.isRebased(tip, upstream, onto) {
		defer g.endRebase()
		if named != "" && g.call("checkout", "-q", named) != 0 {
			return 1
		}
		g.say("%s is up to date.", choose(branch == "", "HEAD", "Current branch "+branch))
		return 0
	}
	steps, ok := g.planRebase(tip, upstream)
	start, kept := g.unchangedSteps(steps, onto)
	if !ok || !g.moveTree(g.headTree(), g.treeOf(start), "checkout") {
		g.endRebase()
		return 1
	}
	options := g.passOn("strategy-option", "force-rebase", "signoff", "committer-date-is-author-date", "quiet", "interactive")
	for name, text := range map[string]string{
		"head-name": choose(branch == "", "detached HEAD", headsPrefix+branch), "onto": onto.String(), "orig-head": tip.String(),
		"interactive": "", "options": strings.Join(options, " "),
	} {
		g.setRebaseState(name, text)
	}
	g.repo.SetRef("ORIG_HEAD", tip, "")
	g.writeSteps(rebaseDone, steps[:kept])
	g.writeSteps(rebaseTodo, steps[kept:])
	return g.beginSteps(start, onto, ontoName)
}

// isRebased reports whether a branch is a straight line from where it would be put.
func (g *git) isRebased(tip, upstream, onto objectID) bool {
	isMerge := func(c *commit) bool { return len(c.Parents) > 1 }
	return slices.Equal(g.mergeBases(upstream, tip), []objectID{onto}) && !slices.ContainsFunc(g.series([]objectID{onto}, tip), isMerge)
}

// checkClean reports whether there are no local changes, and otherwise says that they keep git from doing something.
func (g *git) checkClean(doing string) bool {
	if g.sub.name == "rebase" && g.reportNeedsMerge() || len(g.changedPaths(nil)) > 0 {
		g.errorf("cannot %s: You have unstaged changes.", doing)
	} else if g.indexTree() != g.headTree() {
		g.errorf("cannot %s: Your index contains uncommitted changes.", doing)
	} else {
		return true
	}
	return g.refuse("Please commit or stash them.")
}

func (g *git) planRebase(tip, upstream objectID) (steps []step, ok bool) {
	var applied map[objectID]bool
	if !upstream.IsZero() && !g.has("reapply-cherry-picks", "keep-base") {
		applied = g.patchIDs(g.series([]objectID{tip}, upstream))
	}
	for _, c := range g.series([]objectID{upstream}, tip) {
		isEmpty := c.Tree == g.treeOf(firstParent(c))
		switch {
		case len(c.Parents) > 1 || isEmpty && g.has("no-keep-empty"):
		case len(applied) > 0 && !isEmpty && applied[g.patchID(c)]:
			g.warn("warning: skipped previously applied commit %s\n", g.short(c.ID))
		default:
			steps = append(steps, step{"pick", c.ID, "# " + subject(c.Message)})
		}
	}
	if g.enabled("autosquash", choose(g.has("interactive"), "rebase.autosquash", ""), false) {
		steps = g.autosquash(steps)
	}
	for i := len(steps); i > 0; i-- {
		if i == len(steps) || !steps[i].folds() {
			steps = slices.Insert(steps, i, mapSlice(g.values("exec"), func(command string) step { return step{verb: "exec", text: command} })...)
		}
	}
	if !g.has("interactive") {
		return steps, true
	}
	steps, ok = g.editSteps(choose(len(steps) > 0, steps, []step{{verb: "noop"}}))
	if ok && len(steps) == 0 {
		ok = g.refuse("nothing to do")
	}
	if first := slices.IndexFunc(steps, func(s step) bool { return !s.id.IsZero() && s.verb != "drop" }); ok && first >= 0 && steps[first].folds() {
		ok = g.refuse("cannot '%s' without a previous commit", steps[first].verb)
	}
	return steps, ok
}

// autosquash moves each "fixup! subject" and the like to after the commit that it names.
func (g *git) autosquash(steps []step) []step {
	var groups [][]step
	for _, s := range steps {
		title, verb := subject(g.repo.Commit(s.id).Message), ""
		for word, rest, _ := strings.Cut(title, "! "); word == "fixup" || word == "squash" || word == "amend"; word, rest, _ = strings.Cut(title, "! ") {
			title, verb = rest, cmp.Or(verb, choose(word == "amend", "fixup -C", word))
		}
		at := slices.IndexFunc(groups, func(group []step) bool { return group[0].text == "# "+title })
		if at < 0 {
			at = slices.IndexFunc(groups, func(group []step) bool {
				return strings.HasPrefix(group[0].text, "# "+title) || len(title) >= 4 && strings.HasPrefix(group[0].id.String(), title)
			})
		}
		if verb == "" || at < 0 {
			groups = append(groups, []step{s})
			continue
		}
		s.verb = verb
		groups[at] = append(groups[at], s)
	}
	return slices.Concat(groups...)
}

func (g *git) editSteps(steps []step) ([]step, bool) {
	const help = "Commands: pick, reword, edit, squash, fixup, exec, break and drop.\n" +
		"The lines run from top to bottom. A commit whose line is removed is lost.\n"
	editor := cmp.Or(g.Getenv("GIT_SEQUENCE_EDITOR"), g.config().Get("sequence.editor"), g.editor())
	text, ok := g.edit(editor, rebaseTodo, stepsText(steps, g.short)+"\n"+commented(help))
	if !ok {
		return steps, false
	}
	edited, ok := g.parseSteps(text)
	return choose(ok, edited, steps), ok
}
