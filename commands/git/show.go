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
	for depth := 0; l.repo.KindOf(id) == store.TagKind; depth++ {
		l.Meter.Nest(depth, store.MaxDepth)
		t := l.repo.Tag(id)
		l.Out.Printf("%stag %s\n", choose(l.started, "\n", ""), t.Name)
		tagger, date := t.Tagger.Address(), l.formatDate(t.Tagger.When, l.style.date)
		layouts := map[string]string{"oneline": "", "medium": "Tagger: " + tagger + "\nDate:   " + date + "\n",
			"fuller": "Tagger:     " + tagger + "\nTaggerDate: " + date + "\n"}
		header, special := layouts[l.style.name]
		l.Out.String(choose(special, header, "Tagger: "+tagger+"\n") + "\n" + t.Message)
		id, l.started = t.Target, true
	}
	switch l.repo.KindOf(id) {
	case store.BlobKind:
		l.Out.Bytes(l.repo.ReadAs(store.BlobKind, id))
	case store.TreeKind:
		l.Out.Printf("%stree %s\n\n", choose(l.started, "\n", ""), name)
		for _, f := range l.repo.Tree(id) {
			l.Out.Line(f.Path + choose(f.Mode == store.Directory, "/", ""))
		}
		l.started = true
	default:
		c := l.repo.Commit(id)
		if len(l.spec) == 0 && !l.has("diff-filter") || len(l.changesOf(c, firstParent(c))) > 0 {
			l.printCommit(entry{commit: c, parents: c.Parents})
		}
	}
}
