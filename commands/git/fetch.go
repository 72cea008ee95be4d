package git

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const fetchingOptions = `
--all  fetch from every remote
-p, --prune  remove the remote branches that are gone
-t, --tags  fetch all tags
-f, --force  allow updates that are no fast-forward`

const fetchOptions = fetchingOptions + `
-q, --quiet  print nothing`

// transfer is a ref of one repository that is to be one of another.
type transfer struct {
	refspec
	id       objectID
	forMerge bool
}

func (g *git) fetch() (status int) {
	if !g.has("all") && (len(g.args()) > 0 || len(g.remotes()) > 0) {
		return g.fetchFrom(g.arg(0, g.usualRemote()), g.args()[min(len(g.args()), 1):])
	}
	for _, remote := range g.remotes() {
		if len(g.remotes()) > 1 {
			g.say("Fetching %s", remote)
		}
		status = max(status, g.fetchFrom(remote, nil))
	}
	return status
}

// planFetch returns the refs to fetch. Those that are to be merged come first.
func (g *git) planFetch(remote string, source *git, args []string) (plan []transfer) {
	specs := choose(len(args) > 0, mapSlice(args, parseRefspec), g.fetchSpecs(remote))
	if len(specs) == 0 {
		specs, args = []refspec{{from: "HEAD"}}, []string{"HEAD"}
	}
	if g.has("tags") {
		specs = append(specs, refspec{from: tagsPrefix + "*", to: tagsPrefix + "*"})
	}
	merged := choose(len(args) == 0 && remote == g.usualRemote(), g.config().Get("branch."+g.branchName()+".merge"), "")
	for _, spec := range specs {
		if strings.Contains(spec.from, "*") {
			for _, ref := range source.repo.Refs("refs/") {
				if to, ok := spec.apply(ref.Name); ok {
					plan = append(plan, transfer{refspec{ref.Name, to, spec.force}, ref.ID, ref.Name == merged})
				}
			}
			continue
		}
		from := source.fullRef(spec.from)
		if from == "" {
			g.warn("fatal: couldn't find remote ref %s\n", spec.from)
			g.Exit(choose(g.sub.name == "pull", 1, 128))
		}
		to := choose(spec.to == "" || strings.HasPrefix(spec.to, "refs/"), spec.to, headsPrefix+spec.to)
		plan = append(plan, transfer{refspec{from, to, spec.force}, source.repo.Ref(from), len(args) > 0 || from == merged})
		if mirror := g.trackingRef(remote, from); mirror != "" && mirror != to && remote != "." {
			plan = append(plan, transfer{refspec{from, mirror, true}, source.repo.Ref(from), false})
		}
	}
	slices.SortStableFunc(plan, func(a, b transfer) int { return choose(b.forMerge, 1, 0) - choose(a.forMerge, 1, 0) })
	return plan
}

// staleRefs returns the mirrors of refs that a remote no longer has.
func (g *git) staleRefs(remote string, source *git) (stale []string) {
	for _, ref := range g.repo.Refs(remotesPrefix) {
		owner, name := g.sourceOf(ref.Name)
		if owner == remote && !source.repo.HasRef(name) && g.repo.Follow(ref.Name).Name == ref.Name {
			stale = append(stale, ref.Name)
		}
	}
	return stale
}

// sourceName returns a URL as messages have it.
func sourceName(url string) string { return strings.TrimSuffix(strings.TrimRight(url, "/"), ".git") }

func refKind(name string) string {
	return cmp.Or(choose(strings.HasPrefix(name, tagsPrefix), "tag", ""), choose(strings.HasPrefix(name, headsPrefix), "branch", "ref"))
}

func (g *git) fetchFrom(remote string, args []string) (status int) {
	url := g.urlOf(remote, false)
	source := g.connect(url)
	defer source.leave()
	plan := g.planFetch(remote, source, args)
	var report, heads string
	for _, ref := range choose(g.enabled("prune", "fetch.prune", false), g.staleRefs(remote, source), nil) {
		g.repo.DeleteRef(ref)
		report += fmt.Sprintf(" - %-17s %-10s -> %s\n", "[deleted]", "(none)", shortRef(ref))
	}
	for _, t := range plan {
		g.copyFrom(source, t.id)
	}
	if !g.has("no-tags", "tags") && (len(args) == 0 || strings.Contains(args[0], ":")) {
		for _, tag := range source.repo.Refs(tagsPrefix) {
			if target, _ := source.repo.Peel(tag.ID); !g.repo.HasRef(tag.Name) && g.repo.Has(target) {
				g.copyFrom(source, tag.ID)
				plan = append(plan, transfer{refspec: refspec{from: tag.Name, to: tag.Name}, id: tag.ID})
			}
		}
	}
	for _, t := range plan {
		what := choose(t.from == "HEAD", "", refKind(t.from)+" '"+shortRef(t.from)+"' of ")
		heads += fmt.Sprintf("%s\t%s\t%s%s\n", t.id, choose(t.forMerge, "", "not-for-merge"), what, sourceName(url))
		if summary, remark := g.storeFetched(t); summary != "" {
			report += fmt.Sprintf(" %-19s %-10s -> %s%s\n", summary, shortRef(t.from), cmp.Or(shortRef(t.to), "FETCH_HEAD"), remark)
			status = choose(summary[0] == '!', 1, status)
		}
	}
	g.repo.SetState("FETCH_HEAD", heads)
	if head := g.trackingRef(remote, source.repo.Follow("HEAD").Name); len(args) == 0 && remote != "." && g.repo.HasRef(head) && !g.repo.HasRef(remotesPrefix+remote+"/HEAD") {
		g.repo.SetSymbolic(remotesPrefix+remote+"/HEAD", head, "fetch")
	}
	if report != "" && (!g.has("quiet") || status != 0) {
		g.warn("From %s\n%s", sourceName(url), report)
	}
	return status
}

// typedLine returns the subcommand with its arguments, for a reflog.
func (g *git) typedLine() string { return strings.Join(g.global.Operands, " ") }

// storeFetched updates a ref, and returns the two ends of the line that reports it.
func (g *git) storeFetched(t transfer) (summary, remark string) {
	old, action := g.repo.Ref(t.to), cmp.Or(g.action, g.typedLine())
	switch top := g.worktreeOn(strings.TrimPrefix(t.to, headsPrefix)); {
	case t.to == "":
		return "* " + choose(refKind(t.from) == "tag", "tag", "branch"), ""
	case top != "":
		g.die("refusing to fetch into branch '%s' checked out at '%s'", t.to, top)
	case old == t.id:
		return "", ""
	case old.IsZero():
		summary, action = "* [new "+refKind(t.from)+"]", action+": storing head"
	case refKind(t.to) != "tag" && g.contains(t.id, old):
		summary, action = "  "+g.short(old)+".."+g.short(t.id), action+": fast-forward"
	case t.force || g.has("force"):
		summary, remark, action = "+ "+g.short(old)+"..."+g.short(t.id), "  (forced update)", action+": forced-update"
	default:
		return "! [rejected]", choose(refKind(t.to) == "tag", "  (would clobber existing tag)", "  (non-fast-forward)")
	}
	g.repo.SetRef(t.to, t.id, action)
	return summary, remark
}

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
		upstream := choose(!forkedFrom.IsZero() && len(g.args()) < 2 && g.contains(g.head(), forkedFrom) && !g.contains(theirs, forkedFrom), forkedFrom, theirs)
		return g.call("rebase", append(g.passOn("quiet", "autostash", "strategy-option"), "--onto", theirs.String(), upstream.String())...)
	case !forward && !g.contains(g.head(), theirs) && policy == "" && !configured && !g.has("rebase", "no-rebase"):
		g.hint("You have divergent branches and need to specify how to reconcile them.\nPass --rebase, --no-rebase or --ff-only, or set pull.rebase or pull.ff.")
		g.die("Need to specify how to reconcile divergent branches.")
	}
	args := g.passOn("quiet", "squash", "no-commit", "edit", "strategy", "strategy-option", "allow-unrelated-histories", "autostash", "signoff", "no-verify", "no-stat")
	if rebase && g.config().Bool("rebase.autostash", false) {
		args = append(args, "--autostash")
	}
	return g.call("merge", append(args, "--"+cmp.Or(policy, "ff"), "-m", "Merge "+strings.TrimSuffix(what, " of .")+g.intoBranch(), theirs.String())...)
}
