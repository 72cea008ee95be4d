package git

import (
	"cmp"
	"slices"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// This file has the small subcommands that read and write single objects.

const hashObjectOptions = `
-w  store the object
-t TYPE  its type, if not blob
--stdin  read it from standard input
--no-filters  take the bytes as they are, as always`

func (g *git) hashObject() int {
	kind := g.kindNamed(cmp.Or(g.value("t"), "blob"))
	for _, name := range slices.Concat(choose(g.has("stdin"), []string{"-"}, nil), g.args()) {
		data := g.input(name)
		if g.has("w") {
			g.require(inRepository)
			g.repo.Write(kind, data)
		}
		g.Out.Line(store.Hash(kind, data).String())
	}
	return 0
}

func (g *git) writeTree() int {
	if len(g.index().Conflicts()) > 0 {
		g.die("git-write-tree: error building trees")
	}
	g.repo.WriteTree(g.indexTree())
	g.Out.Line(g.indexTree().String())
	return 0
}

const readTreeOptions = `--empty  empty the index`

func (g *git) readTree() int {
	tree := objectID{}
	if !g.has("empty") {
		tree = g.need(store.TreeKind, g.needArgs(1, 1)[0], notAnObject)
	}
	g.resetIndex(tree, nil)
	return 0
}

const commitTreeOptions = `
-p PARENT  a parent
-m, --message=TEXT  the message, if it is not on standard input
-F, --file=FILE  read it from FILE`

func (g *git) commitTree() int {
	message, given := g.givenMessage()
	if !given {
		message = string(g.input("-"))
	}
	g.Out.Line(g.repo.WriteCommit(commit{
		Tree:    g.need(store.TreeKind, g.needArgs(1, 1)[0], "not a valid object name %s"),
		Parents: mapSlice(g.values("p"), func(rev string) objectID { return g.need(commitKind, rev, "not a valid object name %s") }),
		Message: message, Author: g.author(), Committer: g.committer(),
	}).String())
	return 0
}
