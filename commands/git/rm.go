package git

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const rmOptions = `
-r  remove directories
-f, --force  remove files that have changes
--cached  remove from the index only
-n, --dry-run  only say what would be done
--ignore-unmatch  do not fail if nothing matches
-q, --quiet  print nothing`

func (g *git) rm() int {
	spec := g.pathspec(g.args())
	if len(spec) == 0 {
		g.die("No pathspec was given. Which files should I remove?")
	}
	names := g.trackedPaths(spec)
	for _, p := range spec {
		switch {
		case p.excludes:
		case !p.matched && !g.has("ignore-unmatch"):
			g.die("pathspec '%s' did not match any files", p.typed)
		case p.matched && p.wild == nil && !g.has("r") && !g.index().Tracks(p.text):
			g.die("not removing '%s' recursively without -r", p.typed)
		}
	}
	if !g.has("force") && !g.mayRemove(names) {
		return 1
	}
	g.repo.CheckUnlocked(g.index())
	for _, name := range names {
		g.say("rm '%s'", name)
	}
	if g.has("dry-run") {
		return 0
	}
	if !g.has("cached") {
		g.removeWork(names...)
	}
	g.updateIndex(mapSlice(names, func(name string) store.Entry { return store.Entry{File: file{Path: name}} })...)
	return 0
}

// mayRemove reports whether all that the files hold is kept elsewhere, and otherwise says what is not.
func (g *git) mayRemove(names []string) bool {
	var both, staged, edited []string
	differs := map[string]bool{}
	for _, c := range g.uncommitted(g.headTree(), nil) {
		differs[c.path()] = true
	}
	for _, name := range names {
		e := g.index().At(name, 0)
		if !e.Exists() || !g.workFileAt(name).Exists() || e.IntentToAdd && g.has("cached") {
			continue
		}
		switch isEdited := g.hasEdits(e); {
		case isEdited && (differs[name] || e.IntentToAdd):
			both = append(both, name)
		case g.has("cached"):
		case differs[name] || e.IntentToAdd:
			staged = append(staged, name)
		case isEdited:
			edited = append(edited, name)
		}
	}
	report := func(names []string, problem, advice string) {
		if len(names) > 0 {
			g.errorf("the following %s %s:\n    %s\n(use %s-f to force removal)",
				choose(len(names) == 1, "file has", "files have"), problem, strings.Join(names, "\n    "), advice)
		}
	}
	report(both, "staged content different from both the\nfile and the HEAD", "")
	report(staged, "changes staged in the index", "--cached to keep the file, or ")
	report(edited, "local modifications", "--cached to keep the file, or ")
	return len(slices.Concat(both, staged, edited)) == 0
}
