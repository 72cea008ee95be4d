package git

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/opts"
)

// subcommand is a row of the table of git's commands.
type subcommand struct {
	name, usage, summary string
	needs                need
	options              string // in the form that parseTable reads
	run                  func(*git) int
}

// ownGrammar starts the options of a subcommand that reads its arguments itself.
const ownGrammar = "own grammar\n"

func (s subcommand) hasOwnGrammar() bool { return strings.HasPrefix(s.options, ownGrammar) }

// subcommands is a function, so that no process that never runs git pays for the table.
func subcommands() []subcommand {
	return []subcommand{
		{"add", "[OPTION]... [PATH]...", "Stage changes", inWorkTree, addOptions, (*git).add},
		{"am", "[OPTION]... [MAILBOX]...", "Commit the patches that format-patch wrote", inWorkTree, amOptions, (*git).am},
		{"apply", "[OPTION]... [PATCH]...", "Apply a patch", anywhere, applyOptions, (*git).apply},
		{"archive", "[OPTION]... TREE [PATH]...", "Write a commit's files as an archive", inRepository, archiveOptions, (*git).archive},
		{"bisect", "start [BAD [GOOD]...] | bad | good | skip | run COMMAND | log | reset", "Find the commit that brought a bug", inWorkTree, ownGrammar, (*git).bisect},
		{"blame", "[OPTION]... [REVISION] FILE", "Show which commit wrote each line", inRepository, blameOptions, (*git).blame},
		{"branch", "[OPTION]... [NAME [START]]", "List, create, rename or delete branches", inRepository, branchOptions, (*git).branch},
		{"cat-file", "OPTION OBJECT | TYPE OBJECT", "Show an object", inRepository, catFileOptions, (*git).catFile},
		{"check-attr", "[-a | ATTRIBUTE] PATH...", "Show what .gitattributes says of paths", inWorkTree, checkAttrOptions, (*git).checkAttr},
		{"check-ignore", "[OPTION]... PATH...", "Show which paths are ignored", inWorkTree, checkIgnoreOptions, (*git).checkIgnore},
		{"check-ref-format", "[OPTION]... NAME", "Check the name of a ref", anywhere, checkRefFormatOptions, (*git).checkRefFormat},
		{"checkout", "[OPTION]... [BRANCH] [-- PATH...]", "Switch branches, or restore files", inWorkTree, checkoutOptions, (*git).checkout},
		{"cherry", "[-v] [UPSTREAM [HEAD]]", "Show which commits an upstream lacks", inRepository, cherryOptions, (*git).cherry},
		{"cherry-pick", "[OPTION]... COMMIT...", "Apply commits to the current branch", inWorkTree, cherryPickOptions, (*git).pick},
		{"clean", "[OPTION]... [PATH]...", "Remove untracked files", inWorkTree, cleanOptions, (*git).clean},
		{"clone", "[OPTION]... REPOSITORY [DIR]", "Copy a repository of the sandbox", anywhere, cloneOptions, (*git).clone},
		{"commit", "[OPTION]... [PATH]...", "Record what is staged", inWorkTree, commitOptions, (*git).commit},
		{"commit-tree", "[OPTION]... TREE", "Make a commit of a tree", inRepository, commitTreeOptions, (*git).commitTree},
		{"config", "[OPTION]... [get | set | unset | list] [NAME [VALUE]]", "Read and write settings", anywhere, configOptions, (*git).configure},
		{"describe", "[OPTION]... [COMMIT]...", "Name a commit by the nearest tag", inRepository, describeOptions, (*git).describe},
		{"diff", "[OPTION]... [COMMIT [COMMIT]] [-- PATH...]", "Show changes", anywhere, diffCommandOptions, (*git).diff},
		{"diff-files", "[OPTION]... [PATH]...", "Compare the index with the working tree", inWorkTree, diffPlumbingOptions, (*git).diffFiles},
		{"diff-index", "[OPTION]... TREE [PATH]...", "Compare a tree with the working tree or the index", inRepository, diffPlumbingOptions, (*git).diffIndex},
		{"diff-tree", "[OPTION]... TREE [TREE] [PATH]...", "Compare trees", inRepository, diffPlumbingOptions, (*git).diffTree},
		{"fetch", "[OPTION]... [REMOTE [REFSPEC]...]", "Copy another repository's commits", inRepository, fetchOptions, (*git).fetch},
		{"for-each-ref", "[OPTION]... [PATTERN]...", "List refs in a format", inRepository, forEachRefOptions, (*git).forEachRef},
		{"format-patch", "[OPTION]... [SINCE | RANGE]", "Write commits as mail", inRepository, formatPatchOptions(), (*git).formatPatch},
		{"fsck", "[OPTION]...", "Check the objects, and find lost ones", inRepository, fsckOptions, (*git).fsck},
		{"grep", "[OPTION]... PATTERN [TREE]... [-- PATH...]", "Search tracked files", inRepository, grepOptions, (*git).grep},
		{"hash-object", "[OPTION]... [FILE]...", "Show the id that a file would have", anywhere, hashObjectOptions, (*git).hashObject},
		{"help", "[COMMAND]", "List the commands, or describe one", anywhere, "", (*git).help},
		{"init", "[OPTION]... [DIR]", "Create a repository", anywhere, initOptions, (*git).initialize},
		{"log", "[OPTION]... [REVISION]... [-- PATH...]", "Show history", inRepository, logOptions, (*git).log},
		{"ls-files", "[OPTION]... [PATH]...", "List files", inRepository, lsFilesOptions, (*git).lsFiles},
		{"ls-remote", "[OPTION]... [REMOTE [PATTERN]...]", "List another repository's refs", anywhere, lsRemoteOptions, (*git).lsRemote},
		{"ls-tree", "[OPTION]... TREE [PATH]...", "List a tree", inRepository, lsTreeOptions, (*git).lsTree},
		{"merge", "[OPTION]... [COMMIT]...", "Join other history to the current branch", inWorkTree, mergeOptions, (*git).merge},
		{"merge-base", "[OPTION]... COMMIT COMMIT...", "Find a common ancestor", inRepository, mergeBaseOptions, (*git).mergeBase},
		{"merge-file", "[OPTION]... CURRENT BASE OTHER", "Merge three files", anywhere, mergeFileOptions, (*git).mergeFile},
		{"merge-tree", "[OPTION]... COMMIT COMMIT", "Try a merge, changing no file", inRepository, mergeTreeOptions, (*git).mergeTree},
		{"mv", "[OPTION]... SOURCE... DESTINATION", "Move tracked files", inWorkTree, mvOptions, (*git).mv},
		{"name-rev", "[OPTION]... COMMIT...", "Name a commit by a later ref", inRepository, nameRevOptions, (*git).nameRev},
		{"notes", "[list | show | add | append | copy | remove] [OPTION]... [OBJECT]", "Attach notes to commits", inRepository, notesOptions, (*git).notes},
		{"pull", "[OPTION]... [REMOTE [BRANCH]]", "Fetch, and then merge or rebase", inWorkTree, pullOptions, (*git).pull},
		{"push", "[OPTION]... [REMOTE [REFSPEC]...]", "Copy commits to another repository", inRepository, pushOptions, (*git).push},
		{"read-tree", "TREE | --empty", "Give the index a tree's files", inRepository, readTreeOptions, (*git).readTree},
		{"rebase", "[OPTION]... [UPSTREAM [BRANCH]]", "Replay commits on another base", inWorkTree, rebaseOptions, (*git).rebase},
		{"reflog", "[show | exists | expire] [OPTION]... [REF]", "Show where a ref has been", inRepository, reflogOptions, (*git).reflog},
		{"remote", "[add | remove | rename | get-url | set-url | set-head | prune | update] [NAME]", "Name other repositories", inRepository, remoteOptions, (*git).remote},
		{"reset", "[OPTION]... [COMMIT] [-- PATH...]", "Move HEAD, or unstage changes", inRepository, resetOptions, (*git).reset},
		{"restore", "[OPTION]... PATH...", "Restore files", inWorkTree, restoreOptions, (*git).restore},
		{"rev-list", "[OPTION]... REVISION... [-- PATH...]", "List commits", inRepository, revListOptions, (*git).revList},
		{"rev-parse", "[OPTION | REVISION]...", "Show ids, and facts of the repository", inRepository, ownGrammar + revParseOptions, (*git).revParse},
		{"revert", "[OPTION]... COMMIT...", "Undo commits with new ones", inWorkTree, pickOptions, (*git).pick},
		{"rm", "[OPTION]... PATH...", "Remove tracked files", inWorkTree, rmOptions, (*git).rm},
		{"shortlog", "[OPTION]... [REVISION]...", "Summarize history by author", inRepository, shortlogOptions(), (*git).shortlog},
		{"show", "[OPTION]... [OBJECT]...", "Show commits, tags and files", inRepository, logOptions, (*git).show},
		{"show-ref", "[OPTION]... [PATTERN]...", "List refs", inRepository, showRefOptions, (*git).showRef},
		{"stash", "[push | save | list | show | apply | pop | drop | clear | branch | create | store] [OPTION]...", "Put changes aside", inWorkTree, stashOptions(), (*git).stash},
		{"status", "[OPTION]... [PATH]...", "Show what has changed", inWorkTree, statusOptions, (*git).status},
		{"switch", "[OPTION]... [BRANCH]", "Switch branches", inWorkTree, switchOptions, (*git).switchBranch},
		{"symbolic-ref", "[OPTION]... NAME [REF]", "Read or set a symbolic ref", inRepository, symbolicRefOptions, (*git).symbolicRef},
		{"tag", "[OPTION]... [NAME [COMMIT]]", "List, create or delete tags", inRepository, tagOptions, (*git).tag},
		{"update-index", "[OPTION]... [PATH]...", "Change entries of the index", inWorkTree, updateIndexOptions, (*git).updateIndexCommand},
		{"update-ref", "[OPTION]... REF NEW [OLD]", "Set a ref", inRepository, updateRefOptions, (*git).updateRef},
		{"var", "VARIABLE", "Show who git takes you for", anywhere, "", (*git).showVariable},
		{"version", "", "Show the version", anywhere, "", (*git).showVersion},
		{"worktree", "add DIR [COMMIT] | list | remove DIR | prune", "Keep several working trees", inRepository, worktreeOptions, (*git).worktree},
		{"write-tree", "", "Make a tree of the index", inRepository, "", (*git).writeTree},
	}
}

// leftOut is the commands of real git that fail by name.
const leftOut = `annotate bundle checkout-index count-objects credential difftool fast-export fast-import filter-branch filter-repo
gc gui hook interpret-trailers lfs maintenance mergetool mktag mktree pack-objects pack-refs patch-id prune range-diff repack
replace request-pull rerere send-email show-branch sparse-checkout stripspace submodule subtree svn verify-commit verify-pack verify-tag whatchanged`

func findSubcommand(name string) (subcommand, bool) {
	list := subcommands()
	at := slices.IndexFunc(list, func(s subcommand) bool { return s.name == name })
	return list[max(at, 0)], at >= 0
}

func (s subcommand) help() string {
	return "usage: git " + strings.TrimSpace(s.name+" "+s.usage) + "\n" + s.summary + ".\n\n" + opts.Compile(parseTable(s.options)).Help()
}

func (g *git) listCommands() {
	g.Out.Printf("usage: git %s\n\n", gitUsage)
	for _, s := range subcommands() {
		g.Out.Printf("   %-17s %s\n", s.name, s.summary)
	}
}

func (g *git) help() int {
	if len(g.args()) == 0 {
		g.listCommands()
		return 0
	}
	return g.dispatch([]string{g.arg(0, ""), "--help"}, nil)
}

func (g *git) showVersion() int {
	g.Out.Line("git version " + version)
	return 0
}
