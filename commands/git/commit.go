package git

import (
	"cmp"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

const commitOptions = `
-m, --message=TEXT  the message, or one paragraph of it
-F, --file=FILE  read the message from FILE
-C, --reuse-message=COMMIT  take the message and the author of COMMIT
-c, --reedit-message=COMMIT  the same, and run the editor
--fixup=COMMIT  make a commit for rebase --autosquash to fold into COMMIT
--squash=COMMIT  the same, keeping both messages
-a, --all  first stage the changes to tracked files
-i, --include  first stage the paths
-o, --only  commit only the paths, as by default
--amend  replace the last commit
--author=AUTHOR  the author, as "Name <email>" or a pattern
--date=DATE  the author's date
--reset-author  with --amend, become the author
-s, --signoff  add a Signed-off-by line
--trailer=TRAILER  add a trailer
-e, --edit  run the editor that GIT_EDITOR names
--cleanup=MODE  strip, whitespace or verbatim
--allow-empty  allow a commit that changes nothing
--allow-empty-message  allow an empty message
-n, --no-verify  skip the pre-commit and commit-msg hooks
--no-gpg-sign  do not sign, as always
--dry-run  only show the status
--short  the same, in the short format
--porcelain  the same, for scripts
-u, --untracked-files[=MODE]  which untracked files the status shows
-v, --verbose  show the patch in the status
-q, --quiet  print no summary`

// mergeState is the files that an unfinished merge, cherry-pick or revert leaves.
var mergeState = []string{"MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "SQUASH_MSG", "AUTO_MERGE", "CHERRY_PICK_HEAD", "REVERT_HEAD"}

func (g *git) commit() int {
	c := commit{Parents: g.commitParents()}
	base := firstParent(&c)
	full := g.stageForCommit()
	if g.has("dry-run", "short", "porcelain") {
		r := g.newReport(base, nil)
		r.printStatus()
		return choose(r.committable(), 0, 1)
	}
	g.refuseConflicts("Committing")
	c.Author, c.Committer = g.commitAuthor(), g.committer()
	if !g.has("no-verify") && !g.runPreCommit() {
		return 1
	}
	c.Tree = g.indexTree()
	if c.Tree == g.treeOf(base) && len(c.Parents) < 2 && !g.has("allow-empty") && !(g.has("amend") && c.Tree == g.headTree()) {
		g.newReport(base, nil).printLong()
		if g.has("amend") {
			g.warn("You asked to amend the most recent commit, but doing so would make\n" +
				"it empty. You can repeat your command with --allow-empty, or you can\nremove the commit entirely with \"git reset HEAD^\".\n")
		}
		return 1
	}
	c.Message = g.commitMessage()
	picked := g.repo.HasState("CHERRY_PICK_HEAD")
	why := cmp.Or(choose(g.has("amend"), "amend", ""), choose(g.head().IsZero(), "initial", ""), choose(len(c.Parents) > 1, "merge", ""),
		choose(picked, "cherry-pick", ""))
	id := g.storeCommit(c)
	if full != nil {
		g.index().Entries = full
	}
	g.saveIndex() // It fails if another commit has been made meanwhile.
	g.repo.SetRef("HEAD", id, "commit"+choose(why == "", "", " ("+why+")")+": "+firstLine(c.Message))
	g.repo.ClearState(mergeState...)
	g.endSequenceIfDone()
	g.hook("post-commit")
	if !g.has("quiet") {
		g.printSummary(id, why == "initial", g.has("date") || (picked || g.has("reuse-message", "reedit-message", "amend")) && !g.has("reset-author"))
	}
	g.applyAutostash(mergeAutostash)
	return 0
}

// record stores a commit and moves HEAD to it.
func (g *git) record(c commit, action string) objectID {
	id := g.storeCommit(c)
	g.repo.SetRef("HEAD", id, action+": "+firstLine(c.Message))
	return id
}

func (g *git) storeCommit(c commit) objectID {
	if g.enabled("gpg-sign", "commit.gpgsign", false) {
		g.die("signing commits is not supported: use --no-gpg-sign, or set commit.gpgSign to false")
	}
	return g.repo.WriteCommit(c)
}

func (g *git) commitParents() []objectID {
	merging := g.repo.HasState("MERGE_HEAD")
	switch {
	case g.has("amend") && g.head().IsZero():
		g.die("You have nothing to amend.")
	case g.has("amend") && (merging || g.repo.HasState("CHERRY_PICK_HEAD")):
		g.die("You are in the middle of a %s -- cannot amend.", choose(merging, "merge", "cherry-pick"))
	case g.has("amend"):
		return g.repo.Commit(g.head()).Parents
	case g.head().IsZero():
		return nil
	}
	parents := []objectID{g.head()}
	for _, rev := range strings.Fields(g.repo.State("MERGE_HEAD")) {
		parents = append(parents, g.need(commitKind, rev, "Corrupt MERGE_HEAD file (%s)"))
	}
	return parents
}

// stageForCommit makes the index, in memory, what is to be committed. If that leaves
// out some of what was staged, it returns the entries that the index is to have afterwards.
func (g *git) stageForCommit() (full []store.Entry) {
	spec := g.pathspec(g.args())
	switch {
	case g.has("all") && len(spec) > 0:
		g.die("paths '%s ...' with -a does not make sense", spec[0].typed)
	case g.has("all", "include"):
		g.index().Update(mapSlice(g.changedPaths(spec), g.stage)...)
		return nil
	case len(spec) == 0 && !g.has("only"):
		return nil
	case g.repo.HasState("MERGE_HEAD") || g.repo.HasState("CHERRY_PICK_HEAD"):
		g.die("cannot do a partial commit during a %s.", choose(g.repo.HasState("MERGE_HEAD"), "merge", "cherry-pick"))
	}
	updates := mapSlice(choose(len(spec) == 0, nil, g.withTracked(g.headTree(), spec)), func(f file) store.Entry { return g.stage(f.Path) })
	if g.reportUnused(spec) {
		g.Exit(1)
	}
	g.index().Update(updates...)
	full = g.index().Entries
	g.index().Entries = mapSlice(g.repo.Files(g.headTree(), nil), func(f file) store.Entry { return store.Entry{File: f} })
	g.index().Update(updates...)
	return full
}

// runPreCommit runs the hook on an index of its own, so that a refusal leaves the real one as it was.
func (g *git) runPreCommit() bool {
	if g.hookPath("pre-commit") == "" {
		return true
	}
	if !g.has("all", "include", "only") && len(g.args()) == 0 {
		return g.hook("pre-commit")
	}
	kept, name := g.index(), g.repo.Dir+"/next-index"
	defer g.disk.RemoveAll(name)
	g.staged, g.indexFile = g.repo.ReadIndex(name), name
	g.staged.Entries = kept.Entries
	g.saveIndex()
	ok := g.hook("pre-commit")
	kept.Entries = g.repo.ReadIndex(name).Entries
	g.staged = kept
	return ok
}

// refuseConflicts ends the command if the index has conflicts.
func (g *git) refuseConflicts(doing string) {
	conflicts := g.index().Conflicts()
	if len(conflicts) == 0 {
		return
	}
	for _, name := range choose(g.sub.name == "commit", conflicts, nil) {
		g.Out.Line("U\t" + name)
	}
	g.errorf("%s is not possible because you have unmerged files.", doing)
	g.hint("Fix them up in the work tree, and then use 'git add/rm <file>'\nas appropriate to mark resolution and make a commit.")
	g.die("Exiting because of an unresolved conflict.")
}

// model returns the commit whose message and author the new one starts from, or nil.
func (g *git) model() *commit {
	rev := cmp.Or(g.value("reuse-message"), g.value("reedit-message"), choose(g.has("amend"), "HEAD", ""))
	if rev == "" {
		return nil
	}
	return g.repo.Commit(g.need(commitKind, rev, "could not lookup commit '%s'"))
}

func (g *git) commitAuthor() person {
	var author person
	switch model, picked := g.model(), g.repo.Ref("CHERRY_PICK_HEAD"); {
	case model != nil && !g.has("reset-author"):
		author = model.Author
	case !picked.IsZero() && !g.has("reset-author"):
		author = g.repo.Commit(picked).Author
	default:
		author = g.identity("AUTHOR", !g.has("author"))
	}
	if g.has("author") {
		named := g.findAuthor(g.value("author"))
		author.Name, author.Email = named.Name, named.Email
	}
	if g.has("date") {
		author.When = g.parseDate(g.value("date"))
	}
	return author
}

func (g *git) findAuthor(text string) person {
	if strings.Contains(text, ">") {
		return store.ParsePerson(strings.ReplaceAll(text, "\n", ""))
	}
	re := g.compile(text, regex.Basic, regex.IgnoreCase)
	for c := range g.ancestors(g.tips("refs/")) {
		if re.MatchString(g.Meter, c.Author.Address()) {
			return c.Author
		}
	}
	g.die("--author '%s' is not 'Name <email>' and matches no existing author", text)
	return person{}
}

func (g *git) printSummary(id objectID, isRoot, withDate bool) {
	c := g.repo.Commit(id)
	g.Out.Printf("[%s%s %s] %s\n", cmp.Or(g.branchName(), "detached HEAD"), choose(isRoot, " (root-commit)", ""), g.short(id), subject(c.Message))
	if c.Author.Address() != c.Committer.Address() {
		g.Out.Line(" Author: " + c.Author.Address())
	}
	if withDate {
		g.Out.Line(" Date: " + g.formatDate(c.Author.When, ""))
	}
	if len(c.Parents) < 2 {
		g.printStat(asShortstat|asSummary, g.treeOf(firstParent(c)), c.Tree)
	}
}
