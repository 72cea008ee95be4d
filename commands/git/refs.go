package git

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// This file has the small subcommands that read and write single refs.

const symbolicRefOptions = `
--short  shorten the name
-q, --quiet  say nothing if the ref is not symbolic
-m REASON  the reason, for the reflog`

func (g *git) symbolicRef() int {
	args := g.needArgs(1, 2)
	switch target := g.repo.Follow(args[0]).Name; {
	case len(args) == 2 && !strings.HasPrefix(args[1], "refs/"):
		g.die("Refusing to point %s outside of refs/", args[0])
	case len(args) == 2:
		g.repo.SetSymbolic(args[0], args[1], g.value("m"))
	case target != args[0]:
		g.Out.Line(choose(g.has("short"), shortRef(target), target))
	case g.has("quiet"):
		return 1
	default:
		g.die("ref %s is not a symbolic ref", args[0])
	}
	return 0
}

const updateRefOptions = `
-d  delete the ref
-m REASON  the reason, for the reflog`

func (g *git) updateRef() int {
	values := choose(g.has("d"), 0, 1)
	args := g.needArgs(1+values, 2+values)
	ref := g.repo.Follow(args[0])
	if len(args) == 2+values && g.lookup(args[1+values]) != ref.ID {
		g.die("update_ref failed for ref '%s': cannot lock ref '%[1]s': is at %s but expected %s", args[0], ref.ID, g.lookup(args[1+values]))
	}
	if g.has("d") {
		g.repo.DeleteRef(ref.Name)
		return 0
	}
	id := g.lookup(args[1])
	if !g.repo.Has(id) || strings.HasPrefix(ref.Name, headsPrefix) && g.repo.KindOf(id) != commitKind {
		g.die("%s: not a valid SHA1", args[1])
	}
	g.repo.SetRef(args[0], id, g.value("m"))
	return 0
}

const showRefOptions = `
--heads, --branches  show branches
--tags  show tags
--head  show HEAD too
-d, --dereference  also show what a tag names
-s, --hash  show only ids
--abbrev[=N]  shorten them to N digits
--verify  take the full names of refs
-q, --quiet  print nothing`

// selectRefs returns the refs that --heads and --tags allow, and that end in one of the patterns.
func (g *git) selectRefs(refs []store.Ref, patterns []string) []store.Ref {
	return slices.DeleteFunc(refs, func(ref store.Ref) bool {
		wanted := g.has("heads") && strings.HasPrefix(ref.Name, headsPrefix) || g.has("tags") && strings.HasPrefix(ref.Name, tagsPrefix)
		return !wanted && g.has("heads", "tags") || !g.matchesAny(mapSlice(patterns, func(p string) string { return "*/" + p }), "/"+ref.Name)
	})
}

func (g *git) showRef() int {
	refs := g.selectRefs(g.repo.Refs("refs/"), g.args())
	if g.has("head") {
		refs = slices.Insert(refs, 0, store.Ref{Name: "HEAD", ID: g.head()})
	}
	if g.has("verify") {
		refs = mapSlice(g.args(), func(name string) store.Ref { return store.Ref{Name: name, ID: g.repo.Ref(name)} })
	}
	for _, ref := range refs {
		if ref.ID.IsZero() && g.has("quiet") {
			return 1
		}
		if ref.ID.IsZero() {
			g.die("'%s' - not a valid ref", ref.Name)
		}
		g.say("%s", g.listedID(ref.ID)+choose(g.has("hash"), "", " "+ref.Name))
		if peeled, _ := g.repo.Peel(ref.ID); peeled != ref.ID && g.has("dereference") {
			g.say("%s %s^{}", g.listedID(peeled), ref.Name)
		}
	}
	return choose(len(refs) > 0, 0, 1)
}

const checkRefFormatOptions = `
--branch  check the name of a branch
--allow-onelevel  allow a name with no slash`

func (g *git) checkRefFormat() int {
	name := g.needArgs(1, 1)[0]
	if !g.has("branch") {
		return choose(store.ValidRef(name) && (strings.Contains(name, "/") || g.has("allow-onelevel")), 0, 1)
	}
	if !store.ValidRef(name) || name[0] == '-' {
		g.die("'%s' is not a valid branch name", name)
	}
	g.Out.Line(name)
	return 0
}
