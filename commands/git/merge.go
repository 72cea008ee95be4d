package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const strategyOption = `
-X, --strategy-option=OPTION  ours, theirs, patience or ignore-space-change`

const mergingOptions = strategyOption + `
--ff  fast-forward if that is possible, as by default
--ff-only  do nothing else
--squash  stage the outcome, for a commit with one parent
--commit  commit the outcome, as by default
-e, --edit  run the editor that GIT_EDITOR names
-s, --strategy=NAME  ort or ours
--allow-unrelated-histories  merge even with no common ancestor
--autostash  put local changes aside meanwhile
--signoff  add a Signed-off-by line
--no-verify  skip the hooks
--no-gpg-sign  do not sign, as always
--stat  show what changed, as by default
-q, --quiet  print less`

const mergeOptions = mergingOptions + `
-m, --message=TEXT  the message
-F, --file=FILE  read it from FILE
--log[=N]  list the subjects of up to N merged commits in it
-n  the same as --no-stat
--abort  give up a merge that has conflicts
--continue  commit it once they are resolved
--quit  forget it, and keep the files`

func (g *git) merge() int {
	merging := g.repo.HasState("MERGE_HEAD")
	switch verb := g.last("abort", "continue", "quit"); {
	case verb == "quit":
		g.keepAutostash(mergeAutostash)
		g.repo.ClearState(mergeState...)
		return 0
	case verb != "" && !merging:
		g.die("There is no merge %s (MERGE_HEAD missing).", choose(verb == "abort", "to abort", "in progress"))
	case verb == "abort":
		return g.call("reset", "--merge")
	case verb == "continue":
		return g.call("commit")
	}
	g.refuseConflicts("Merging")
	if merging {
		g.die("You have not concluded your merge (MERGE_HEAD exists).\nPlease, commit your changes before you merge.")
	}
	if strategy := g.value("strategy"); !slices.Contains([]string{"", "ort", "recursive", "ours"}, strategy) {
		g.die("the merge strategy '%s' is unknown or not supported", strategy)
	}
	if g.has("squash") && g.has("no-ff") {
		g.die("options '--squash' and '--no-ff.' cannot be used together")
	}
	if len(g.args()) == 0 && g.upstreamOf(g.branchName()) == "" {
		g.die("No remote for the current branch.")
	}
	names := mapSlice(choose(len(g.args()) > 0, g.args(), []string{g.upstreamOf(g.branchName())}), g.orPrevious)
	for _, name := range names {
		if g.lookupCommit(name).IsZero() {
			g.warn("merge: %s - not something we can merge\n", name)
			return 1
		}
	}
	if g.head().IsZero() {
		if !g.moveTree(g.headTree(), g.treeOf(g.lookupCommit(names[0])), "merge") {
			return 128
		}
		g.repo.SetRef("HEAD", g.lookupCommit(names[0]), "initial pull")
		return 0
	}
	return g.mergeInto(names)
}

func (g *git) mergeInto(names []string) int {
	action, head := cmp.Or(g.action, "merge "+strings.Join(names, " ")), g.head()
	g.saveOriginalHead()
	names = slices.DeleteFunc(names, func(name string) bool { return g.contains(head, g.lookupCommit(name)) })
	if len(names) == 0 {
		g.say("Already up to date.%s", choose(g.has("squash"), " (nothing to squash)", ""))
		return 0
	}
	forward := len(names) == 1 && g.contains(g.lookupCommit(names[0]), head)
	policy := cmp.Or(g.last("ff", "no-ff", "ff-only"), map[string]string{"only": "ff-only", "false": "no-ff"}[g.config().Get("merge.ff")])
	if !forward && policy == "ff-only" {
		g.hint("Diverging branches can't be fast-forwarded, you need to either:\n\n\tgit merge --no-ff\n\nor:\n\n\tgit rebase\n")
		g.die("Not possible to fast-forward, aborting.")
	}
	if forward && policy != "no-ff" {
		g.say("Updating %s..%s", g.short(head), g.short(g.lookupCommit(names[0])))
	}
	if g.enabled("autostash", "merge.autostash", false) {
		g.autostash(mergeAutostash)
		defer g.endMergeAutostash()
	}
	if forward && policy != "no-ff" {
		return g.fastForward(g.lookupCommit(names[0]), action)
	}
	return g.mergeCommits(names, action)
}

func (g *git) endMergeAutostash() {
	switch {
	case !g.repo.HasState("MERGE_HEAD"):
		g.applyAutostash(mergeAutostash)
	case g.repo.HasState(mergeAutostash):
		g.Out.Line("When finished, apply stashed changes with `git stash pop`")
	}
}

func (g *git) fastForward(to objectID, action string) int {
	from := g.head()
	if !g.moveTree(g.headTree(), g.treeOf(to), "merge") {
		return 1
	}
	why := "Fast-forward" + choose(g.has("message") && g.action == "", " (no commit created; -m option ignored)", "")
	g.say("%s", why)
	if g.has("squash") {
		g.noteSquash(to)
	} else {
		g.repo.SetRef("HEAD", to, action+": "+why)
	}
	g.finishMerge(from, to)
	return 0
}

func (g *git) finishMerge(from, to objectID) {
	if !g.has("quiet", "n", "no-stat") {
		g.printStat(asStat|asSummary, g.treeOf(from), g.treeOf(to))
	}
	g.hook("post-merge", choose(g.has("squash"), "1", "0"))
}

func (g *git) noteSquash(theirs objectID) {
	g.Out.Line("Squash commit -- not updating HEAD")
	message, s := "Squashed commit of the following:\n", &style{git: g, name: "medium"}
	own := g.reachableOnly([]objectID{theirs}, []objectID{g.head()})
	for c := range g.traverse([]objectID{theirs}, func(c *commit) []objectID { return choose(own[c.ID], c.Parents, nil) }) {
		if own[c.ID] && len(c.Parents) < 2 {
			message += "\n" + s.describe(entry{commit: c})
		}
	}
	g.repo.SetState("SQUASH_MSG", message)
}

// mergeAll merges each commit in turn into HEAD's tree. An octopus of several must be free of conflicts.
func (g *git) mergeAll(names []string) *treeMerge {
	m, merged := &treeMerge{git: g, tree: g.headTree()}, []objectID{g.head()}
	for _, name := range names {
		theirs := g.lookupCommit(name)
		bases := g.mergeBases(theirs, merged...)
		if len(bases) == 0 && !g.has("allow-unrelated-histories") {
			g.die("refusing to merge unrelated histories")
		}
		if g.value("strategy") == "ours" {
			continue
		}
		if len(names) > 1 {
			g.Out.Line(choose(len(merged) == 1 && bases[0] == merged[0], "Fast-forwarding to: ", "Trying simple merge with ") + name)
		}
		l := labels{ours: "HEAD", theirs: name, base: choose(len(bases) == 0, "empty tree", "merged common ancestors")}
		if len(bases) == 1 {
			l.base = g.short(bases[0])
		}
		m, merged = g.mergeTrees(g.commonTree(bases, 0), m.tree, g.treeOf(theirs), l), append(merged, theirs)
		if len(names) > 1 && len(m.conflicts) > 0 {
			g.warn("Should not be doing an octopus.\nMerge with strategy octopus failed.\n")
			g.Exit(2)
		}
	}
	return m
}

func (g *git) mergeCommits(names []string, action string) int {
	head, heads := g.head(), mapSlice(names, g.lookupCommit)
	strategy := cmp.Or(g.value("strategy"), choose(len(names) > 1, "octopus", "ort"))
	m := g.mergeAll(names)
	if staged := g.uncommitted(g.headTree(), nil); len(staged) > 0 {
		g.errorf("Your local changes to the following files would be overwritten by merge:\n  %s", strings.Join(mapSlice(staged, change.path), " "))
		m = nil
	}
	if m == nil || !g.applyMerge(g.headTree(), m) {
		g.warn("Merge with strategy %s failed.\n", strategy)
		return 2
	}
	m.printMessages()
	message, given := g.givenMessage()
	message = g.signedOff(choose(given, message, g.mergeMessage(names)) + g.mergeLog(names))
	if g.has("squash") {
		g.noteSquash(heads[0])
		g.repo.SetState("MERGE_MSG", m.conflictNote())
	} else {
		g.repo.SetState("MERGE_HEAD", strings.ReplaceAll(joinIDs(heads, objectID.String), " ", "\n")+"\n")
		g.repo.SetState("MERGE_MSG", message+m.conflictNote())
		g.repo.SetState("MERGE_MODE", choose(g.has("no-ff"), "no-ff", ""))
	}
	switch {
	case len(m.conflicts) > 0:
		g.Out.Line("Automatic merge failed; fix conflicts and then commit the result.")
		return 1
	case g.has("squash", "no-commit"):
		g.warn("Automatic merge went well; stopped before committing as requested\n")
		return 0
	case !g.has("no-verify") && !g.hook("pre-merge-commit"):
		g.warn("Not committing merge; use 'git commit' to complete the merge.\n")
		return 1
	}
	c := commit{Tree: m.tree, Parents: heads, Author: g.author(), Committer: g.committer()}
	if len(heads) == 1 || g.has("no-ff") || !slices.ContainsFunc(heads, func(id objectID) bool { return g.contains(id, head) }) {
		c.Parents = slices.Insert(heads, 0, head)
	}
	c.Message = tidy(g.reviewMessage(message, "merge", g.has("edit")), g.has("edit"))
	why := "Merge made by the '" + strategy + "' strategy."
	g.repo.SetRef("HEAD", g.storeCommit(c), action+": "+why)
	g.repo.ClearState(mergeState...)
	g.say("%s", why)
	g.finishMerge(head, g.head())
	return 0
}

// mergeMessage returns the usual "Merge branch 'x' into y".
func (g *git) mergeMessage(names []string) string {
	var kinds, parts []string
	byKind := map[string][]string{}
	for _, name := range names {
		kind := "commit"
		for prefix, word := range map[string]string{headsPrefix: "branch", tagsPrefix: "tag", remotesPrefix: "remote-tracking branch"} {
			kind = choose(strings.HasPrefix(g.repo.Follow(g.fullRef(name)).Name, prefix), word, kind)
		}
		kinds, byKind[kind] = append(kinds, choose(byKind[kind] == nil, []string{kind}, nil)...), append(byKind[kind], "'"+name+"'")
	}
	for _, kind := range kinds {
		list := byKind[kind]
		if n := len(list) - 1; n > 0 {
			list = []string{strings.Join(list[:n], ", ") + " and " + list[n]}
			kind += choose(strings.HasSuffix(kind, "h"), "es", "s")
		}
		parts = append(parts, kind+" "+list[0])
	}
	message := "Merge " + strings.Join(parts, ", ") + g.intoBranch() + "\n"
	if id := g.lookup(names[0]); g.repo.KindOf(id) == store.TagKind {
		message += "\n" + g.repo.Tag(id).Message
	}
	return message
}

// mergeLog returns what --log adds to a merge's message: the newest commits that each name brings.
func (g *git) mergeLog(names []string) (text string) {
	const usual = 20
	most, err := strconv.Atoi(g.config().Get("merge.log"))
	if err != nil {
		most = choose(g.config().Bool("merge.log", false), usual, 0)
	}
	if g.has("log", "no-log") {
		most = choose(g.has("log"), g.number("log", usual), 0)
	}
	if most <= 0 {
		return ""
	}
	for _, name := range names {
		commits := slices.DeleteFunc(g.series([]objectID{g.head()}, g.lookupCommit(name)), func(c *commit) bool { return len(c.Parents) > 1 })
		slices.Reverse(commits)
		lines := mapSlice(commits[:min(len(commits), most)], func(c *commit) string { return subject(c.Message) })
		text += "\n* " + choose(g.fullRef(name) == "", "commit '"+name+"'", name) + ":"
		if len(commits) > most {
			text += " (" + count(len(commits), "commit") + ")"
			lines = append(lines, "...")
		}
		text += "\n  " + strings.Join(lines, "\n  ") + "\n"
	}
	return text
}

func (g *git) intoBranch() string {
	branch := cmp.Or(g.branchName(), "HEAD")
	return choose(branch == "main" || branch == "master", "", " into "+branch)
}
