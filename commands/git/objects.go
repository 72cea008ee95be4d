package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// This file has the small subcommands that read and write single objects.

const catFileOptions = `
-p  show the content
-t  show the type
-s  show the size
-e  only say by the status whether it exists
--batch[=FORMAT]  show the objects that standard input names
--batch-check[=FORMAT]  the same, without their content`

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
		for _, line := range g.split(string(g.input("-")), "\n") {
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

const updateIndexOptions = `
--add  allow new files
--remove  allow files that are gone
--force-remove  remove files from the index
--chmod=+x  set or, with -x, clear the executable bit
--assume-unchanged  take no notice of changes to the files
--skip-worktree  the same, and do not write them
--refresh  list the files that have changed
-q  do not fail if there are any`

func (g *git) updateIndexCommand() (status int) {
	for _, name := range mapSlice(g.args(), g.inRepo) {
		e, exists := g.index().At(name, 0), g.workFileAt(name).Exists()
		switch marks := g.has("assume-unchanged", "no-assume-unchanged", "skip-worktree", "no-skip-worktree"); {
		case marks && !e.Exists():
			g.die("Unable to mark file %s", name)
		case marks:
			e.AssumeUnchanged, e.SkipWorktree = g.enabled("assume-unchanged", "", e.AssumeUnchanged), g.enabled("skip-worktree", "", e.SkipWorktree)
		case g.has("force-remove"):
			e.Mode = 0
		case !exists && !g.has("remove") || exists && !g.index().Tracks(name) && !g.has("add"):
			g.errorf("%s: %s", name, choose(exists, "cannot add to the index - missing --add option?", "does not exist and --remove not passed"))
			g.die("Unable to process path %s", name)
		default:
			e = g.stage(name)
		}
		g.index().Update(e)
	}
	g.applyChmod(g.pathspec(g.args()))
	if g.has("refresh") {
		for _, name := range choose(g.has("q"), nil, g.changedPaths(nil)) {
			g.Out.Line(name + choose(g.inConflict(name), ": needs merge", ": needs update"))
			status = 1
		}
	}
	g.saveIndex()
	return status
}

const fsckOptions = `
--full  check packs too, as always
--strict  be strict, as always
--dangling  list the objects that nothing leads to, as by default
--unreachable  list all that cannot be reached
--lost-found  list dangling objects, taking no notice of reflogs
--no-reflogs  take no notice of reflogs
--no-progress  show no progress, as always`

// fsck checks that every object that can be reached is there and whole, and lists the loose ones that cannot.
func (g *git) fsck() (status int) {
	roots := mapSlice(g.index().Entries, func(e store.Entry) objectID { return choose(e.Mode == store.Submodule, objectID{}, e.ID) })
	for _, ref := range append(g.repo.Refs("refs/"), store.Ref{Name: "HEAD", ID: g.head()}) {
		roots = append(roots, ref.ID)
		for _, e := range choose(g.has("lost-found", "no-reflogs"), nil, g.repo.Log(ref.Name)) {
			roots = append(roots, e.New)
		}
	}
	reached := map[objectID]bool{{}: true, store.EmptyTree(): true}
	for todo := roots; len(todo) > 0; todo = todo[1:] {
		if id := todo[0]; !reached[id] {
			g.repo.Keep(128)
			reached[id] = true
			links, whole := g.linksOf(id)
			todo = append(todo, links...)
			if !whole {
				status = 2 * g.errorf("object %s is missing or corrupt", id)
			}
		}
	}
	var lost []objectID
	linked := map[objectID]bool{}
	for first := range 256 {
		lost = append(lost, slices.DeleteFunc(slices.Clone(g.repo.LooseIDs(byte(first))), func(id objectID) bool { return reached[id] })...)
	}
	for _, id := range lost {
		links, _ := g.linksOf(id)
		for _, link := range links {
			linked[link] = true
		}
	}
	for _, id := range lost {
		if g.has("unreachable") || !linked[id] && !g.has("no-dangling") {
			g.Out.Printf("%s %s %s\n", choose(g.has("unreachable"), "unreachable", "dangling"), g.repo.KindOf(id), id)
		}
	}
	return status
}

// linksOf returns the objects that an object names, and whether it is there with the content that its id promises.
func (g *git) linksOf(id objectID) (links []objectID, whole bool) {
	if !g.repo.Has(id) {
		return nil, false
	}
	defer g.Meter.FreeTo(g.Meter.Held())
	kind, data := g.repo.Read(id)
	switch kind {
	case commitKind:
		links = append([]objectID{g.treeOf(id)}, g.repo.Commit(id).Parents...)
	case store.TagKind:
		links = []objectID{g.repo.Tag(id).Target}
	case store.TreeKind:
		for _, f := range g.repo.Tree(id) {
			if f.Mode != store.Submodule {
				links = append(links, f.ID)
			}
		}
	}
	return links, store.Hash(kind, data) == id
}
