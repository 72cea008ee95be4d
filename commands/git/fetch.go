package git

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const fetchingOptions = `
--all  fetch from every remote
-p, --prune  remove the remote branches that are gone
-t, --tags  fetch all tags
-f, --force  allow updates that are no fast-forward`

const fetchOptions = fetchingOptions + `
--unshallow  fetch the history that a shallow clone lacks
-q, --quiet  print nothing`

// transfer is a ref of one repository that is to be one of another.
type transfer struct {
	refspec
	id       objectID
	forMerge bool
	isHead   bool // the user named the source as HEAD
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
					plan = append(plan, transfer{refspec: refspec{ref.Name, to, spec.force}, id: ref.ID, forMerge: ref.Name == merged})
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
		plan = append(plan, transfer{refspec: refspec{from, to, spec.force}, id: source.repo.Ref(from), forMerge: len(args) > 0 || from == merged})
		if mirror := g.trackingRef(remote, from); mirror != "" && mirror != to && remote != "." {
			plan = append(plan, transfer{refspec: refspec{from, mirror, true}, id: source.repo.Ref(from)})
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
	if g.has("unshallow") {
		g.deepen(source)
	}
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
	if head := g.trackingRef(remote, source.repo.Follow("HEAD").Name); len(args) == 0 && remote != "." && g.repo.HasRef(head) &&
		!g.repo.HasRef(remotesPrefix+remote+"/HEAD") {
		g.repo.SetSymbolic(remotesPrefix+remote+"/HEAD", head, "fetch")
	}
	if report != "" && (!g.has("quiet") || status != 0) {
		g.warn("From %s\n%s", sourceName(url), report)
	}
	return status
}

// deepen copies the history below the commits at which a shallow clone ends.
func (g *git) deepen(source *git) {
	name := g.repo.Common + "/shallow"
	if !g.disk.Present(name) {
		g.die("--unshallow on a complete repository does not make sense")
	}
	if g.disk.Present(source.repo.Common + "/shallow") {
		g.die("--unshallow from another shallow repository is not supported")
	}
	for _, end := range strings.Fields(g.disk.Text(name)) {
		for _, parent := range source.repo.Commit(source.need(commitKind, end, notAnObject)).Parents {
			g.copyFrom(source, parent)
		}
	}
	g.disk.Must(name, g.FS.Remove(g.Ctx, name))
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
