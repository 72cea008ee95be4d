package git

import (
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const revListOptions = walkOptions + prettyOptions + `
--count  print only the number of commits
--objects  also list their trees and blobs
--timestamp  print each commit's time
--abbrev[=N]  shorten ids to N digits
--no-commit-header  print no id above a format
--quiet  print nothing`

func (g *git) revList() int {
	if len(g.args()) == 0 && !g.has("all", "branches", "tags", "remotes") {
		g.usage("")
	}
	w, s := g.newWalk(g.Operands), g.newStyle("")
	commits := slices.Collect(w.commits(nil))
	if g.has("count") {
		left := len(slices.DeleteFunc(slices.Clone(commits), func(c *commit) bool { return w.mark(c) != "<" }))
		g.Out.Line(choose(g.has("left-right"), strconv.Itoa(left)+"\t", "") + strconv.Itoa(len(commits)-left))
		return 0
	}
	for _, c := range choose(g.has("quiet"), nil, commits) {
		e := entry{commit: c, parents: w.shownParents(c)}
		if g.has("timestamp") {
			g.Out.Printf("%d ", c.Committer.When.Unix())
		}
		switch {
		case !g.has("pretty", "format", "oneline"):
			g.Out.Line(w.mark(c) + s.title(e))
		case s.name == "" && !g.has("no-commit-header"):
			g.Out.Line("commit " + s.title(e) + choose(s.isEmpty(), "", "\n") + s.describe(e))
		default:
			g.Out.Line(w.mark(c) + s.describe(e))
		}
	}
	if g.has("objects") {
		g.listObjects(commits, w.not)
	}
	return 0
}

func (g *git) listObjects(commits []*commit, not []objectID) {
	seen := map[objectID]bool{}
	for _, id := range not {
		g.eachObject(file{Mode: store.Directory, ID: g.treeOf(id)}, seen, func(file) {})
	}
	for _, ref := range choose(g.has("all", "tags"), g.repo.Refs(tagsPrefix), nil) {
		if g.repo.KindOf(ref.ID) == store.TagKind {
			g.say("%s %s", ref.ID, shortRef(ref.Name))
		}
	}
	for _, c := range commits {
		g.eachObject(file{Mode: store.Directory, ID: c.Tree}, seen, func(f file) { g.say("%s %s", f.ID, f.Path) })
	}
}

// eachObject visits a tree and all below it, but for the objects that were seen before.
func (g *git) eachObject(f file, seen map[objectID]bool, visit func(file)) {
	if seen[f.ID] || f.Mode == store.Submodule {
		return
	}
	g.kept.Alloc(64)
	seen[f.ID] = true
	visit(f)
	if f.Mode != store.Directory {
		return
	}
	g.Meter.Nest(len(f.Path)/2, store.MaxDepth)
	defer g.Meter.FreeTo(g.Meter.Held())
	for _, inside := range g.repo.Tree(f.ID) {
		inside.Path = choose(f.Path == "", "", f.Path+"/") + inside.Path
		g.eachObject(inside, seen, visit)
	}
}
