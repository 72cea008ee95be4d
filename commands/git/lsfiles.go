package git

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const lsFilesOptions = `
-c, --cached  list tracked files, as by default
-m, --modified  list changed ones
-d, --deleted  list missing ones
-u, --unmerged  list conflicts
-o, --others  list untracked files
-i, --ignored  list only ignored files
-s, --stage  show modes, ids and stages
-t  show a letter for the kind of each
-v  the same, in lower case if it is assumed unchanged
--abbrev[=N]  shorten ids to N digits
--directory  list an untracked directory as one
--no-empty-directory  leave out those that are empty
--exclude-standard  mind .gitignore
-x, --exclude=PATTERN  also ignore these
--deduplicate  list a path once
--error-unmatch  fail if a path is not listed
--full-name  show paths from the top
-z  end lines with NUL`

func (g *git) lsFiles() int {
	spec := g.pathspecHere(g.args())
	s := search{spec: spec, collapse: g.has("directory"), keepEmpty: !g.has("no-empty-directory"), wantIgnored: g.has("ignored"), noIgnores: !g.has("exclude-standard")}
	for _, pattern := range g.values("exclude") {
		s.extra = append(s.extra, g.newRule(pattern, ""))
	}
	if g.has("ignored") && !g.has("others", "cached") {
		g.die("ls-files -i must be used with either -o or -c")
	}
	if g.has("ignored") && !g.has("exclude-standard", "exclude") {
		g.die("ls-files --ignored needs some exclude pattern")
	}
	if g.has("others") {
		plain, ignored := g.untracked(s)
		for _, name := range choose(g.has("ignored"), ignored, plain) {
			g.Out.String(choose(g.has("t", "v"), "? ", "") + g.shown(name) + g.lineEnd())
		}
	}
	previous := ""
	for i := range g.index().Entries {
		e := &g.index().Entries[i]
		if !spec.matches(e.Path) || g.has("ignored") && !g.ignoredAnywhere(s, e.Path) {
			continue
		}
		for _, tag := range g.reasonsToList(e) {
			if e.Path != previous || !g.has("deduplicate") {
				g.printEntry(e, tag)
			}
			previous = e.Path
		}
	}
	if g.has("error-unmatch") && g.reportUnused(spec) {
		g.warn("Did you forget to 'git add'?\n")
		return 1
	}
	return 0
}

func (g *git) ignoredAnywhere(s search, name string) bool {
	return g.ignoredBy(s, name, false) || !s.noIgnores && g.isIgnored(name)
}

// reasonsToList returns a letter of -t for each time that an entry is listed.
func (g *git) reasonsToList(e *store.Entry) (tags string) {
	if (g.has("cached", "stage", "unmerged") || !g.has("modified", "deleted", "others")) && (e.Stage > 0 || !g.has("unmerged")) {
		tags = choose(e.Stage > 0, "M", choose(e.SkipWorktree, "S", "H"))
	}
	if g.has("deleted") && !g.workFile(e).Exists() {
		tags += "R"
	}
	if g.has("modified") && !g.workFile(e).Same(e.File) {
		tags += "C"
	}
	return choose(g.has("v") && e.AssumeUnchanged, strings.ToLower(tags), tags)
}

// listedID returns an id in full, unless --abbrev was given.
func (g *git) listedID(id objectID) string {
	return choose(g.has("abbrev"), g.short, objectID.String)(id)
}

func (g *git) printEntry(e *store.Entry, tag rune) {
	if g.has("t", "v") {
		g.Out.Printf("%c ", tag)
	}
	if g.has("stage", "unmerged") {
		g.Out.Printf("%s %s %d\t", e.Mode, g.listedID(e.ID), e.Stage)
	}
	g.Out.String(g.shown(e.Path) + g.lineEnd())
}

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
