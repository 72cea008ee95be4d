package git

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const lsTreeOptions = `
-r  go into directories
-d  list only directories
-t  list directories even when going into them
-l, --long  show sizes
--name-only, --name-status  show only names
--object-only  show only ids
--abbrev[=N]  shorten ids to N digits
--full-name  show paths from the top
--full-tree  and list from the top
-z  end lines with NUL`

func (g *git) lsTree() int {
	args := g.needArgs(1, anyNumber)
	if g.has("full-tree") {
		g.prefix = ""
	}
	// A name that ends in a slash asks for what is in the directory.
	wanted := mapSlice(choose(len(args) > 1, args[1:], []string{"."}), func(arg string) string {
		name := g.inRepo(arg)
		return name + choose(name != "" && (strings.HasSuffix(arg, "/") || strings.HasSuffix(arg, ".")), "/", "")
	})
	g.listTree(g.need(store.TreeKind, args[0], notAnObject), "", wanted)
	return 0
}

func (g *git) listTree(tree objectID, dir string, wanted []string) {
	g.Meter.Nest(strings.Count(dir, "/"), store.MaxDepth)
	defer g.Meter.FreeTo(g.Meter.Held())
	for _, f := range g.repo.Tree(tree) {
		f.Path = dir + f.Path
		selected, onTheWay := false, false
		for _, name := range wanted {
			selected = selected || within(f.Path, strings.TrimSuffix(name, "/"))
			onTheWay = onTheWay || strings.HasPrefix(name, f.Path+"/")
		}
		isDir := f.Mode == store.Directory
		enters := isDir && (onTheWay || selected && g.has("r"))
		if choose(enters, g.has("t") || g.has("d") && g.has("r"), selected && (isDir || !g.has("d"))) {
			g.printTreeEntry(f, g.shown(f.Path))
		}
		if enters {
			g.listTree(f.ID, f.Path+"/", wanted)
		}
	}
}

func (g *git) printTreeEntry(f file, name string) {
	line := fmt.Sprintf("%s %s %s", f.Mode, f.Mode.Kind(), g.listedID(f.ID))
	if g.has("long") {
		defer g.Meter.FreeTo(g.Meter.Held())
		size := "-"
		if f.Mode.Kind() == store.BlobKind {
			size = fmt.Sprint(len(g.content(f)))
		}
		line += fmt.Sprintf(" %7s", size)
	}
	g.Out.String(choose(g.has("name-only"), name, choose(g.has("object-only"), g.listedID(f.ID), line+"\t"+name)) + g.lineEnd())
}
