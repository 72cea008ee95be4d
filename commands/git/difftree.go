package git

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const diffPlumbingOptions = diffOptions + `
--cached  compare with the index, not the working tree
--quiet  print nothing, and end with status 1 if there are changes
-r  go into directories
--root  show a first commit as one that adds everything
--no-commit-id  do not print the commit's id`

// plumbingDiffer returns a differ with the defaults of the commands for scripts.
func (g *git) plumbingDiffer() *differ {
	d := g.newDiffer(asRaw)
	d.least = choose(g.has("find-renames", "find-copies"), d.least, 0)
	return d
}

func (g *git) diffFiles() int { return g.plumbingDiffer().diffWork(g.pathspec(g.args())) }

func (g *git) diffIndex() int {
	args, paths := g.splitRevisions(g.Operands)
	if len(args) != 1 {
		g.usage("")
	}
	return g.plumbingDiffer().diffWithIndex(g.need(store.TreeKind, args[0], badRevision), g.pathspec(paths))
}

func (g *git) diffTree() int {
	args, paths := g.splitRevisions(g.Operands)
	d, spec, sides := g.plumbingDiffer(), g.pathspec(paths), g.diffSides(args)
	title := ""
	if len(sides) == 1 {
		c := g.repo.Commit(g.need(commitKind, args[0], badRevision))
		if len(c.Parents) > 1 || len(c.Parents) == 0 && !g.has("root") {
			return 0
		}
		title, sides = c.ID.String()+"\n", []revision{{id: g.treeOf(firstParent(c))}, {id: c.Tree}}
	}
	if len(sides) != 2 {
		g.usage("")
	}
	before, after := g.treeSide(sides[0]), g.treeSide(sides[1])
	changes := d.between(before, after, spec)
	if !g.has("r") && d.format&^(asRaw|asNames|asNameStatus) == 0 {
		for i, c := range changes {
			top, _, _ := strings.Cut(c.path(), "/")
			changes[i] = newChange(g.repo.Lookup(before, top), g.repo.Lookup(after, top))
		}
		changes = slices.Compact(changes)
	}
	if len(changes) > 0 && !g.has("no-commit-id", "quiet") {
		g.Out.String(title)
	}
	return d.finish(changes)
}
