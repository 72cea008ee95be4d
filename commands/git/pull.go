package git

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const pullOptions = fetchingOptions + mergingOptions + `
-r, --rebase[=WHETHER]  rebase, and do not merge`

const noTracking = `There is no tracking information for the current branch.
Please specify which branch you want to %s.
See git-%s(1) for details.

    git %[2]s %s

If you wish to set tracking information for this branch you can do so with:

    git branch --set-upstream-to=%s/<branch> %s

`

func (g *git) pull() int {
	g.refuseConflicts("Pulling")
	g.action = g.typedLine()
	_, configured := g.config().Lookup("pull.rebase")
	rebase := g.enabled("rebase", "pull.rebase", false) && g.value("rebase") != "false"
	if rebase && !g.head().IsZero() && !g.enabled("autostash", "rebase.autostash", false) && !g.checkClean("pull with rebase") {
		return 128
	}
	forkedFrom := g.repo.Ref(g.upstreamOf(g.branchName()))
	if g.fetch() != 0 {
		return 1
	}
	id, what, _ := strings.Cut(firstLine(g.repo.State("FETCH_HEAD")), "\t\t")
	theirs, ok := store.ParseID(id)
	if !ok || len(g.args()) < 2 && g.upstreamOf(g.branchName()) == "" && slices.Contains(append(g.remotes(), "origin"), g.arg(0, "origin")) {
		g.warn(noTracking, choose(rebase, "rebase against", "merge with"), "pull", "<remote> <branch>", g.usualRemote(), g.branchName())
		return 1
	}
	policy := cmp.Or(g.last("ff", "no-ff", "ff-only"), map[string]string{"only": "ff-only", "false": "no-ff", "true": "ff"}[g.config().Get("pull.ff")])
	forward := g.head().IsZero() || g.contains(theirs, g.head())
	switch {
	case rebase && !forward && (policy != "ff-only" || g.has("rebase") && !g.has("ff-only")):
		// What the upstream had before it was rewritten is not ours to replay.
		upstream := choose(!forkedFrom.IsZero() && len(g.args()) < 2 && g.contains(g.head(), forkedFrom) &&
			!g.contains(theirs, forkedFrom), forkedFrom, theirs)
		return g.call("rebase", append(g.passOn("quiet", "autostash", "strategy-option"), "--onto", theirs.String(), upstream.String())...)
	case !forward && !g.contains(g.head(), theirs) && policy == "" && !configured && !g.has("rebase", "no-rebase"):
		g.hint("You have divergent branches and need to specify how to reconcile them.\n" +
			"Pass --rebase, --no-rebase or --ff-only, or set pull.rebase or pull.ff.")
		g.die("Need to specify how to reconcile divergent branches.")
	}
	args := g.passOn("quiet", "squash", "no-commit", "edit", "strategy", "strategy-option", "allow-unrelated-histories", "autostash", "signoff",
		"no-verify", "no-stat")
	if rebase && g.config().Bool("rebase.autostash", false) {
		args = append(args, "--autostash")
	}
	return g.call("merge", append(args, "--"+cmp.Or(policy, "ff"), "-m", "Merge "+strings.TrimSuffix(what, " of .")+g.intoBranch(), theirs.String())...)
}
