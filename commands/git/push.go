package git

import (
	"cmp"
	"fmt"
	"strings"
)

const pushOptions = `
-u, --set-upstream  let each branch track where it went
-f, --force  allow updates that are no fast-forward
--force-with-lease[=REF:OLD]  the same, if the remote is as it was last fetched
-d, --delete  delete the refs
--all, --branches  push all branches
--tags  push all tags
--follow-tags  also push the annotated tags of what is pushed
-n, --dry-run  only say what would be done
--no-verify  skip the pre-push hook
-q, --quiet  print only errors`

func (g *git) push() int {
	remote := g.arg(0, cmp.Or(g.config().Get("remote.pushdefault"), g.usualRemote()))
	url := g.urlOf(remote, true)
	if len(g.args()) == 0 && url == remote && remote != "." {
		g.die("No configured push destination.\nEither specify the URL from the command-line or configure a remote repository using\n\n" +
			"    git remote add <name> <url>\n\nand then push using the remote name\n\n    git push <name>\n")
	}
	specs := g.pushSpecs(remote)
	target := g.connect(url)
	defer target.leave()
	fail := func() int { return g.errorf("failed to push some refs to '%s'", url) }
	plan, ok := g.planPush(specs, target)
	updates := ""
	for _, t := range plan {
		updates += choose(t.id == target.repo.Ref(t.to), "", fmt.Sprintln(cmp.Or(t.from, "(delete)"), t.id, t.to, target.repo.Ref(t.to)))
	}
	if !ok || !g.has("no-verify") && !g.hookWithInput("pre-push", updates, remote, url) {
		return fail()
	}
	report := ""
	for _, t := range plan {
		line, accepted := g.pushRef(remote, target, t)
		report, ok = report+line, ok && accepted
		tracks := g.has("set-upstream") || len(g.args()) < 2 && g.upstreamOf(g.branchName()) == "" && g.config().Bool("push.autosetupremote", false)
		if accepted && tracks && refKind(t.from) == "branch" && !g.has("dry-run") {
			g.setUpstream(shortRef(t.from), remote, t.to)
		}
	}
	if !ok {
		g.warn("To %s\n%s", url, report)
		fail()
		if strings.Contains(report, "(fetch first)") || strings.Contains(report, "(non-fast-forward)") {
			g.hint("The remote has work that you lack. Use 'git pull' before pushing again.")
		}
		return 1
	}
	g.note("%s", choose(report == "", "Everything up-to-date", "To "+url+"\n"+strings.TrimSuffix(report, "\n")))
	return 0
}

// pushSpecs returns what the arguments ask to push, or else the current branch.
func (g *git) pushSpecs(remote string) (specs []refspec) {
	for _, arg := range g.args()[min(len(g.args()), 1):] {
		specs = append(specs, parseRefspec(choose(g.has("delete"), ":", "")+arg))
	}
	for option, prefix := range map[string]string{"all": headsPrefix, "tags": tagsPrefix} {
		for _, ref := range choose(g.has(option), g.repo.Refs(prefix), nil) {
			specs = append(specs, refspec{from: ref.Name})
		}
	}
	if len(specs) > 0 || g.has("all", "tags") {
		return specs
	}
	branch, mode := g.branchName(), g.config().Get("push.default")
	merge := g.config().Get("branch." + branch + ".merge")
	switch {
	case branch == "":
		g.die("You are not currently on a branch.\nTo push the history leading to the current (detached HEAD)\nstate now, use\n\n"+
			"    git push %s HEAD:<name-of-remote-branch>\n", remote)
	case mode == "current" || remote != g.usualRemote() || merge == "" && g.config().Bool("push.autosetupremote", false):
		merge = ""
	case merge == "":
		g.die("The current branch %s has no upstream branch.\nTo push the current branch and set the remote as upstream, use\n\n"+
			"    git push --set-upstream %s %[1]s\n", branch, remote)
	case merge != headsPrefix+branch && mode != "upstream":
		g.die("The upstream branch of your current branch does not match\nthe name of your current branch.  To push to the upstream branch\n"+
			"on the remote, use\n\n    git push %s HEAD:%s\n", remote, shortRef(merge))
	}
	return []refspec{{from: headsPrefix + branch, to: merge}}
}

func (g *git) planPush(specs []refspec, target *git) (plan []transfer, ok bool) {
	for _, spec := range specs {
		t := transfer{refspec: spec, id: g.lookup(spec.from), isHead: spec.from == "HEAD" || spec.from == "@"}
		t.from = cmp.Or(g.repo.Follow(g.fullRef(spec.from)).Name, spec.from)
		t.to = cmp.Or(choose(spec.to == "", t.from, target.fullRef(spec.to)), spec.to)
		switch {
		case spec.from == "" && !target.repo.HasRef(t.to):
			return nil, g.refuse("unable to delete '%s': remote ref does not exist", spec.to)
		case spec.from != "" && t.id.IsZero():
			return nil, g.refuse("src refspec %s does not match any", spec.from)
		case strings.HasPrefix(t.to, "refs/"):
		case refKind(t.from) == "ref":
			return nil, g.refuse(`The destination you provided is not a full refname (i.e., starting with "refs/").`)
		default:
			t.to = choose(refKind(t.from) == "tag", tagsPrefix, headsPrefix) + t.to
		}
		plan = append(plan, t)
	}
	if g.enabled("follow-tags", "push.followtags", false) && len(plan) > 0 {
		for _, tag := range g.repo.Refs(tagsPrefix) {
			id := g.peelTo(tag.ID, commitKind)
			if id != tag.ID && !id.IsZero() && !target.repo.HasRef(tag.Name) && g.contains(g.peelTo(plan[0].id, commitKind), id) {
				plan = append(plan, transfer{refspec: refspec{from: tag.Name, to: tag.Name}, id: tag.ID})
			}
		}
	}
	return plan, true
}

// pushProblem returns why a ref of the target may not be replaced, or "".
func (g *git) pushProblem(remote string, t transfer, old objectID) string {
	if g.has("force-with-lease") && !g.has("force") {
		_, expected, _ := strings.Cut(g.value("force-with-lease"), ":")
		return choose(g.lookup(cmp.Or(expected, g.trackingRef(remote, t.to))) == old, "", "stale info")
	}
	switch {
	case old.IsZero() || t.id.IsZero() || t.force || g.has("force"):
		return ""
	case refKind(t.to) == "tag":
		return "already exists"
	case !g.repo.Has(old):
		return "fetch first"
	}
	return choose(g.contains(g.peelTo(t.id, commitKind), old), "", "non-fast-forward")
}

// pushRef updates one ref of the target, and returns the line that reports it.
func (g *git) pushRef(remote string, target *git, t transfer) (line string, accepted bool) {
	old := target.repo.Ref(t.to)
	report := func(summary, remark string) string {
		return fmt.Sprintf(" %-19s %s%s%s\n", summary, choose(t.from == "", "", choose(t.isHead, "HEAD", shortRef(t.from))+" -> "), shortRef(t.to),
			choose(remark == "", "", " ("+remark+")"))
	}
	if old != t.id {
		if problem := g.pushProblem(remote, t, old); problem != "" {
			return report("! [rejected]", problem), false
		}
		if !g.has("dry-run") {
			if problem := target.receive(g, t, old); problem != "" {
				return report("! [remote rejected]", problem), false
			}
		}
	}
	if mirror := g.trackingRef(remote, t.to); mirror != "" && !g.has("dry-run") && t.id.IsZero() {
		g.repo.DeleteRef(mirror)
	} else if mirror != "" && !g.has("dry-run") {
		g.repo.SetRef(mirror, t.id, "update by push")
	}
	switch {
	case old == t.id:
		return "", true
	case t.id.IsZero():
		return report("- [deleted]", ""), true
	case old.IsZero():
		return report("* [new "+refKind(t.to)+"]", ""), true
	case g.repo.Has(old) && g.contains(g.peelTo(t.id, commitKind), g.peelTo(old, commitKind)):
		return report("  "+g.short(old)+".."+g.short(t.id), ""), true
	}
	return report("+ "+g.short(old)+"..."+g.short(t.id), "forced update"), true
}

// receive is the other repository's side of a push. It returns why it refuses, or "".
func (g *git) receive(source *git, t transfer, old objectID) string {
	isCurrent := t.to == g.repo.Follow("HEAD").Name
	if !t.id.IsZero() {
		g.copyFrom(source, t.id)
	}
	update := fmt.Sprintln(old, t.id, t.to)
	switch policy := strings.ToLower(g.config().Get("receive.denycurrentbranch")); {
	case !g.hookWithInput("pre-receive", update):
		return "pre-receive hook declined"
	case isCurrent && t.id.IsZero():
		return "deletion of the current branch prohibited"
	case !g.hook("update", t.to, old.String(), t.id.String()):
		return "hook declined"
	case !isCurrent || g.top == "" || policy == "ignore" || policy == "warn" || policy == "false":
	case policy != "updateinstead":
		return "branch is currently checked out"
	case g.hasLocalChanges() || !g.moveTree(g.headTree(), g.treeOf(t.id), "merge"):
		return "Working directory has unstaged changes"
	}
	if t.id.IsZero() {
		g.repo.DeleteRef(t.to)
	} else {
		g.repo.SetRef(t.to, t.id, "push")
	}
	g.hookWithInput("post-receive", update)
	return ""
}
