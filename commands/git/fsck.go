package git

import (
	"slices"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const fsckOptions = `
--full  check packs too, as always
--strict  be strict, as always
--dangling  list the objects that nothing leads to, as by default
--unreachable  list all that cannot be reached
--lost-found  write dangling objects into .git/lost-found, taking no notice of reflogs
--no-reflogs  take no notice of reflogs
--no-progress  show no progress, as always`

// fsck checks that every object that can be reached is there and whole, and lists those that cannot.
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
			g.kept.Alloc(128)
			reached[id] = true
			links, whole := g.linksOf(id)
			todo = append(todo, links...)
			if !whole {
				status = g.fail(2, "object %s is missing or corrupt", id)
			}
		}
	}
	lost := slices.DeleteFunc(g.repo.AllIDs(), func(id objectID) bool { return reached[id] })
	linked := map[objectID]bool{}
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
		if g.has("lost-found") && !linked[id] {
			g.saveLost(id)
		}
	}
	return status
}

// saveLost writes a lost file's content, or another object's id, into .git/lost-found.
func (g *git) saveLost(id objectID) {
	defer g.Meter.FreeTo(g.Meter.Held())
	kind, data := g.repo.Read(id)
	name := "lost-found/" + choose(kind == commitKind, "commit/", "other/") + id.String()
	g.repo.SetState(name, choose(kind == store.BlobKind, string(data), id.String()+"\n"))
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
