package git

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const cloneOptions = `
-b, --branch=NAME  check out this branch or tag
-o, --origin=NAME  call the remote NAME, not origin
--bare  make a repository with no working tree
--mirror  the same, with all refs
--single-branch  take only one branch
--depth=N  from a file:// URL, take only N commits
-n, --no-checkout  write no files
--no-tags  take no tags
-l, --local  copy the objects' files, as always
--no-hardlinks  make no links to them, as always
-q, --quiet  print nothing`

func (g *git) clone() int {
	url, bare := g.needArgs(1, 2)[0], g.has("bare", "mirror")
	sourceDir, sourceTop, ok := g.findRepository(url, g.Dir)
	if !ok {
		g.die("repository '%s' does not exist", url)
	}
	name := g.arg(1, strings.TrimSuffix(path.Base(cmp.Or(sourceTop, sourceDir)), ".git")+choose(bare, ".git", ""))
	dir := g.resolve(name)
	if entries, err := g.ReadDir(dir); len(entries) > 0 || err != nil && g.disk.Present(dir) {
		g.die("destination path '%s' already exists and is not an empty directory.", name)
	}
	source := g.visit(sourceDir, sourceTop)
	defer source.leave()
	start := source.repo.Follow("HEAD")
	if g.has("branch") {
		start = source.repo.Follow(choose(source.repo.HasRef(headsPrefix+g.value("branch")), headsPrefix, tagsPrefix) + g.value("branch"))
		if start.ID.IsZero() {
			g.die("Remote branch %s not found in upstream origin", g.value("branch"))
		}
	}
	g.note("Cloning into %s'%s'...", choose(bare, "bare repository ", ""), name)
	gitDir := choose(bare, dir, dir+"/.git")
	g.createRepository(gitDir, choose(refKind(start.Name) == "branch", shortRef(start.Name), g.defaultBranch()), bare)
	g.copyFiles(source.repo.Common+"/objects", gitDir+"/objects", 0)
	if shallow := g.cloneBoundary(source, url, start.ID); shallow != "" {
		g.disk.Replace(gitDir+"/shallow", []byte(shallow))
	}
	if !strings.HasPrefix(url, "file://") {
		url = choose(path.IsAbs(url), url, g.Dir+"/"+url)
	}
	copied := g.visit(gitDir, choose(bare, "", dir))
	defer copied.leave()
	copied.adopt(source, url, start)
	return 0
}

func (g *git) copyFiles(from, to string, depth int) {
	g.Meter.Nest(depth, store.MaxDepth)
	entries, _ := g.ReadDir(from) // What cannot be listed shows up as a missing object.
	for _, entry := range entries {
		source, target := from+"/"+entry.Name, to+"/"+entry.Name
		if entry.IsDir() {
			g.disk.MakeDir(target)
			g.copyFiles(source, target, depth+1)
			continue
		}
		reader, err := g.Open(source)
		g.disk.Must(target, err)
		writer, err := g.Create(target, false)
		g.disk.Must(target, err)
		writer.Copy(reader)
		writer.Close()
		reader.Close()
	}
}

// cloneBoundary returns the commits, one on each line, at which the clone's history is to end.
func (g *git) cloneBoundary(source *git, url string, tip objectID) string {
	shallow := g.disk.Text(source.repo.Common + "/shallow")
	if g.has("depth") && !strings.HasPrefix(url, "file://") {
		g.warn("warning: --depth is ignored in local clones; use file:// instead.\n")
		return shallow
	}
	level := choose(g.has("depth") && !tip.IsZero(), []objectID{source.peelTo(tip, commitKind)}, nil)
	for depth := g.number("depth", 0); depth > 1 && len(level) > 0; depth-- {
		var next []objectID
		for _, id := range level {
			next = append(next, slices.DeleteFunc(slices.Clone(source.repo.Commit(id).Parents),
				func(id objectID) bool { return slices.Contains(next, id) })...)
		}
		level = next
	}
	return shallow + strings.Join(mapSlice(level, func(id objectID) string { return id.String() + "\n" }), "")
}

// adopt gives a new clone the refs of its source, and checks out where it starts.
func (g *git) adopt(source *git, url string, start store.Ref) {
	origin, why := cmp.Or(g.value("origin"), "origin"), "clone: from "+url
	single := g.enabled("single-branch", "", g.has("depth"))
	spec := choose(g.has("mirror"), "+refs/*:refs/*", usualRefspec(origin, choose(single, shortRef(start.Name), "*")))
	g.addRemote(origin, url, choose(g.has("bare") && !g.has("mirror"), "", spec))
	start.ID = g.peelTo(start.ID, commitKind)
	for _, ref := range source.repo.Refs("refs/") {
		name := g.trackingRef(origin, ref.Name)
		if refKind(ref.Name) == "tag" && !g.has("no-tags") && (!single || g.contains(start.ID, g.peelTo(ref.ID, commitKind))) ||
			refKind(ref.Name) == "branch" && g.has("bare") {
			name = ref.Name
		}
		if name != "" {
			g.repo.SetRef(name, ref.ID, why)
		}
	}
	if start.ID.IsZero() {
		g.warn("warning: %s\n", choose(len(source.repo.Refs("refs/")) == 0, "You appear to have cloned an empty repository.",
			"remote HEAD refers to nonexistent ref, unable to checkout"))
	}
	g.note("done.")
	if g.top == "" {
		return
	}
	if head := g.trackingRef(origin, source.repo.Follow("HEAD").Name); g.repo.HasRef(head) {
		g.repo.SetSymbolic(remotesPrefix+origin+"/HEAD", head, why)
	}
	if refKind(start.Name) == "branch" {
		g.recordUpstream(shortRef(start.Name), origin, start.Name)
	}
	switch {
	case start.ID.IsZero():
		return
	case refKind(start.Name) == "branch":
		g.repo.SetRef("HEAD", start.ID, why)
	default:
		g.repo.Detach(start.ID, why)
	}
	if !g.has("no-checkout") {
		g.forceTree(g.headTree(), nil)
	}
}
