package git

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const diffCommandOptions = diffOptions + `
--cached, --staged  compare with the index, not the working tree
--merge-base  start from the common ancestor
--no-index  compare two paths outside any repository
-1, --base  in a conflict, compare with the common ancestor
-2, --ours  with our side
-3, --theirs  with their side
--quiet  print nothing, and end with status 1 if there are changes`

func (g *git) diff() int {
	d := g.newDiffer(asPatch)
	outside := func(name string) bool {
		_, inside := below(g.top, g.resolve(name))
		return !inside
	}
	if g.has("no-index") || g.repo == nil || len(g.args()) == 2 && g.top != "" && slices.ContainsFunc(g.args(), outside) {
		return d.diffPaths()
	}
	args, paths := g.splitRevisions(g.Operands)
	spec, sides := g.pathspec(paths), g.diffSides(args)
	switch {
	case len(sides) > 2:
		g.usage("a combined diff of several commits is not supported")
	case len(sides) == 2 && g.repo.KindOf(sides[0].id) == store.BlobKind:
		return d.finish(slices.DeleteFunc([]change{newChange(g.blobSide(sides[0]), g.blobSide(sides[1]))},
			func(c change) bool { return c.before.Same(c.after) }))
	case len(sides) == 2:
		return d.finish(d.between(g.treeSide(sides[0]), g.treeSide(sides[1]), spec))
	case len(sides) == 1:
		return d.diffWithIndex(g.treeSide(sides[0]), spec)
	case g.has("cached"):
		return d.diffWithIndex(g.headTree(), spec)
	}
	return d.diffWork(spec)
}

// diffSides returns what the revisions of git diff compare, the old side first.
func (g *git) diffSides(args []string) (sides []revision) {
	for _, arg := range args {
		revs := g.parseRevisions(arg)
		switch {
		case strings.Contains(arg, "...") && len(revs) == 2:
			g.die("%s: no merge base", arg)
		case strings.Contains(arg, "...") && len(revs) > 2:
			revs = []revision{revs[2], revs[1]}
		case len(revs) == 2 && revs[1].excluded:
			slices.Reverse(revs)
		}
		sides = append(sides, revs...)
	}
	if g.has("merge-base") && len(sides) > 0 {
		other := choose(len(sides) > 1, sides[len(sides)-1].id, g.head())
		sides[0].id = cmp.Or(g.mergeBases(g.peelTo(sides[0].id, commitKind), g.peelTo(other, commitKind))...)
	}
	return sides
}

func (g *git) treeSide(r revision) objectID {
	tree := g.peelTo(r.id, store.TreeKind)
	if tree.IsZero() {
		g.usage("'%s' is not a commit or a tree", r.typed)
	}
	return tree
}

func (g *git) blobSide(r revision) file {
	if rev, name, ok := strings.Cut(r.typed, ":"); ok {
		return g.lookupPath(rev, name)
	}
	return file{Path: r.typed, Mode: store.Regular, ID: r.id}
}

// finish prints changes, and returns the status that the options ask for.
func (d *differ) finish(changes []change) int {
	if !d.git.has("quiet") {
		d.printChanges(changes)
	}
	differs := len(changes) > 0 && (d.lines.Key == nil && d.ignoreLine == nil && !d.git.has("ignore-blank-lines") || len(d.tally(changes)) > 0)
	return choose(differs && d.git.has("quiet", "exit-code"), 1, 0) + choose(d.problems, 2, 0)
}

func conflictAt(name string) change {
	return change{before: file{Path: name}, after: file{Path: name}, status: 'U'}
}

// diffWithIndex compares a tree with the working tree, or for --cached with the index.
func (d *differ) diffWithIndex(tree objectID, spec pathspec) int {
	if !d.git.has("cached") {
		d.git.require(inWorkTree)
		return d.finish(d.between(tree, d.git.workTree(spec), spec))
	}
	changes := d.git.uncommitted(tree, spec)
	for _, name := range d.git.index().Conflicts() {
		if spec.matches(name) {
			changes = append(changes, conflictAt(name))
		}
	}
	sortChanges(changes)
	return d.finish(d.refine(d.withCopySources(changes, tree, spec)))
}

// diffWork compares the index with the working tree.
func (d *differ) diffWork(spec pathspec) int {
	d.git.require(inWorkTree)
	changes := d.git.unstaged(spec)
	stage := slices.Index([]string{"", "base", "ours", "theirs"}, d.git.last("base", "ours", "theirs"))
	combined := stage == 0 && d.format&asPatch != 0 && !d.git.has("quiet", "exit-code")
	for _, name := range d.git.index().Conflicts() {
		if !spec.matches(name) {
			continue
		}
		ours, theirs, now := d.git.index().At(name, 2).File, d.git.index().At(name, 3).File, d.git.workFileAt(name)
		if combined && ours.Exists() && theirs.Exists() {
			d.printCombined([]file{ours, theirs}, now, true, true)
			continue
		}
		changes = append(changes, conflictAt(name))
		if side := d.git.index().At(name, cmp.Or(stage, 2)).File; side.Exists() && !side.Same(now) {
			changes = append(changes, newChange(side, now))
		}
	}
	sortChanges(changes)
	return d.finish(d.refine(changes))
}
