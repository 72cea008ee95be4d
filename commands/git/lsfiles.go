package git

import (
	"bytes"
	"cmp"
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
--eol  show the line endings in the index and in the working tree
--deduplicate  list a path once
--error-unmatch  fail if a path is not listed
--full-name  show paths from the top
-z  end lines with NUL`

func (g *git) lsFiles() int {
	spec := g.pathspecHere(g.args())
	s := search{spec: spec, collapse: g.has("directory"), keepEmpty: !g.has("no-empty-directory"), wantIgnored: g.has("ignored"),
		noIgnores: !g.has("exclude-standard")}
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
	if g.has("eol") {
		g.printLineEnds(e)
	}
	g.Out.String(g.shown(e.Path) + g.lineEnd())
}

func (g *git) printLineEnds(e *store.Entry) {
	defer g.Meter.FreeTo(g.Meter.Held())
	staged, working := choose(e.Mode.IsRegular(), lineEnds(g.content(e.File)), ""), ""
	if info, exists := g.lstat(e.Path); exists && info.IsRegular() {
		working = lineEnds(g.input(g.abs(e.Path)))
	}
	text, eol := g.attribute(e.Path, "text"), g.attribute(e.Path, "eol")
	attribute := map[string]string{"set": "text", "unset": "-text", "auto": "text=auto"}[text]
	if eol != "" && text != "unset" {
		attribute = cmp.Or(attribute, "text") + " eol=" + eol
	}
	g.Out.Printf("i/%-5s w/%-5s attr/%-17s\t", staged, working, attribute)
}

func lineEnds(data []byte) string {
	all, crlf := bytes.Count(data, []byte("\n")), bytes.Count(data, []byte("\r\n"))
	switch {
	case isBinary(data):
		return "-text"
	case all == 0:
		return "none"
	case crlf == 0:
		return "lf"
	}
	return choose(crlf == all, "crlf", "mixed")
}
