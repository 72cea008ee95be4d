package git

import (
	"slices"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

func (g *git) show() int {
	l := g.newLogPrinter("", asPatch, "dense-combined")
	args, paths := g.splitRevisions(g.Operands)
	if len(args) == 0 || g.has("max-count", "NUM", "all") || slices.ContainsFunc(args, func(arg string) bool { return len(g.parseRevisions(arg)) > 1 }) {
		w := g.newWalk(g.Operands)
		if len(args) > 0 || g.has("max-count", "NUM", "all") {
			l.printWalk(w)
			return 0
		}
		args = []string{"HEAD"}
	}
	l.spec = g.pathspec(paths)
	for _, arg := range args {
		l.showObject(arg, g.needObject(arg))
	}
	return choose(l.differ.problems, 2, 0)
}

func (l *logPrinter) showObject(name string, id objectID) {
	for depth := 0; l.git.repo.KindOf(id) == store.TagKind; depth++ {
		l.git.Meter.Nest(depth, store.MaxDepth)
		t := l.git.repo.Tag(id)
		l.git.Out.Printf("%stag %s\n", choose(l.started, "\n", ""), t.Name)
		tagger, date := t.Tagger.Address(), l.git.formatDate(t.Tagger.When, l.style.date)
		layouts := map[string]string{"oneline": "", "medium": "Tagger: " + tagger + "\nDate:   " + date + "\n",
			"fuller": "Tagger:     " + tagger + "\nTaggerDate: " + date + "\n"}
		header, special := layouts[l.style.name]
		l.git.Out.String(choose(special, header, "Tagger: "+tagger+"\n") + "\n" + t.Message)
		id, l.started = t.Target, true
	}
	switch l.git.repo.KindOf(id) {
	case store.BlobKind:
		l.git.Out.Bytes(l.git.repo.ReadAs(store.BlobKind, id))
	case store.TreeKind:
		l.git.Out.Printf("%stree %s\n\n", choose(l.started, "\n", ""), name)
		for _, f := range l.git.repo.Tree(id) {
			l.git.Out.Line(f.Path + choose(f.Mode == store.Directory, "/", ""))
		}
		l.started = true
	default:
		c := l.git.repo.Commit(id)
		if len(l.spec) == 0 && !l.git.has("diff-filter") || len(l.changesOf(c, firstParent(c))) > 0 {
			l.printCommit(entry{commit: c, parents: c.Parents})
		}
	}
}
