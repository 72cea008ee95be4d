package git

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const catFileOptions = `
-p  show the content
-t  show the type
-s  show the size
-e  only say by the status whether it exists
--batch[=FORMAT]  show the objects that standard input names
--batch-check[=FORMAT]  the same, without their content
--batch-all-objects  show all objects, and read no input`

func (g *git) kindNamed(name string) store.Kind {
	for _, kind := range []store.Kind{commitKind, store.TreeKind, store.BlobKind, store.TagKind} {
		if kind.String() == name {
			return kind
		}
	}
	g.die(`invalid object type "%s"`, name)
	return 0
}

func (g *git) catFile() int {
	if g.has("batch", "batch-check") {
		for _, line := range g.batchNames() {
			g.catOne(line)
		}
		return 0
	}
	if !g.has("p", "t", "s", "e") {
		kind := g.kindNamed(g.needArgs(2, 2)[0])
		g.Out.Bytes(g.repo.ReadAs(kind, g.need(kind, g.arg(1, ""), "git cat-file %s: bad file")))
		return 0
	}
	id := g.needObject(g.needArgs(1, 1)[0])
	if g.has("e") {
		return choose(g.repo.Has(id), 0, 1)
	}
	switch kind, data := g.repo.Read(id); {
	case g.has("t"):
		g.Out.Line(kind.String())
	case g.has("s"):
		g.Out.Printf("%d\n", len(data))
	case kind == store.TreeKind:
		for _, f := range g.repo.Tree(id) {
			g.printTreeEntry(f, g.quote(f.Path))
		}
	default:
		g.Out.Bytes(data)
	}
	return 0
}

func (g *git) batchNames() []string {
	if g.has("batch-all-objects") {
		return mapSlice(g.repo.AllIDs(), objectID.String)
	}
	return g.split(string(g.input("-")), "\n")
}

func (g *git) catOne(line string) {
	defer g.Meter.FreeTo(g.Meter.Held())
	layout, rest := cmp.Or(g.value("batch"), g.value("batch-check"), "%(objectname) %(objecttype) %(objectsize)"), ""
	if strings.Contains(layout, "%(rest)") {
		line, rest, _ = strings.Cut(line, " ")
	}
	id := g.lookup(line)
	if !g.repo.Has(id) {
		g.Out.Line(line + " missing")
		return
	}
	kind, data := g.repo.Read(id)
	fields := []string{"%(objectname)", id.String(), "%(objecttype)", kind.String(), "%(objectsize)", strconv.Itoa(len(data))}
	if known := strings.NewReplacer(append(fields, "%(rest)", "")...); strings.Contains(known.Replace(layout), "%(") {
		g.die("unknown or unsupported format element in '%s'", layout)
	}
	g.Out.Line(strings.NewReplacer(append(fields, "%(rest)", rest)...).Replace(layout))
	if g.has("batch") {
		g.Out.Bytes(data)
		g.Out.Byte('\n')
	}
}
