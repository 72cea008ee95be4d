package git

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const addOptions = `
-A, --all  add, update and remove
-u, --update  update and remove, but add no new file
--ignore-removal  add and update, but remove nothing
-f, --force  add ignored files too
-n, --dry-run  only say what would be done
-v, --verbose  say what is done
-N, --intent-to-add  record only that a file will be added
-p, --patch  choose hunks, by answers on standard input
--renormalize  store all tracked files again
--chmod=+x  set or, with -x, clear the executable bit in the index`

func (g *git) add() int {
	spec := g.pathspec(g.args())
	if g.has("patch") {
		return g.stageHunks(spec)
	}
	if len(spec) == 0 && !g.has("all", "update") {
		g.warn("Nothing specified, nothing added.\n")
		g.hint("Maybe you wanted to say 'git add .'?")
		return 0
	}
	names := g.changedPaths(spec)
	if g.has("renormalize") {
		names = g.trackedPaths(spec)
	} else if !g.has("update") {
		fresh, _ := g.untracked(search{spec: spec, noIgnores: g.has("force")})
		names = append(names, fresh...)
	}
	ignored := g.ignoredArguments(spec)
	var updates []store.Entry
	for _, name := range names {
		_, exists := g.lstat(strings.TrimSuffix(name, "/"))
		if !exists && g.has("ignore-removal", "no-all", "intent-to-add") || g.has("intent-to-add") && g.index().Tracks(name) {
			continue
		}
		if g.has("dry-run", "verbose") {
			g.Out.Printf("%s '%s'\n", choose(exists, "add", "remove"), name)
		}
		if !g.has("dry-run") {
			updates = append(updates, g.entryToAdd(name))
		}
	}
	if !g.has("dry-run") {
		g.index().Update(updates...)
		g.applyChmod(spec)
		g.saveIndex()
	}
	if len(ignored) > 0 {
		g.warn("The following paths are ignored by one of your .gitignore files:\n%s\n", strings.Join(ignored, "\n"))
		g.hint("Use -f if you really want to add them.\nDisable this message with \"git config set advice.addIgnoredFile false\"")
	}
	return min(len(ignored), 1)
}

// trackedPaths returns the paths of the index that spec selects.
func (g *git) trackedPaths(spec pathspec) (names []string) {
	for _, e := range g.index().Entries {
		if spec.matches(e.Path) {
			names = append(names, e.Path)
		}
	}
	return slices.Compact(names)
}

// changedPaths returns the tracked paths that spec selects, and that are changed, gone or in conflict.
func (g *git) changedPaths(spec pathspec) []string {
	names := mapSlice(g.unstaged(spec), change.path)
	names = append(names, slices.DeleteFunc(g.index().Conflicts(), func(name string) bool { return !spec.matches(name) })...)
	slices.Sort(names)
	return names
}

// ignoredArguments returns the ignored paths that were asked for by name. It dies at a pattern that matches nothing.
func (g *git) ignoredArguments(spec pathspec) (ignored []string) {
	for _, p := range spec {
		_, exists := g.lstat(p.text)
		if g.has("update") && !p.matched && !p.excludes && p.text != "" {
			g.reportUnused(pathspec{p})
			g.Exit(128)
		}
		if !p.matched && !p.excludes && !exists && p.text != "" {
			g.die("pathspec '%s' did not match any files", p.typed)
		}
		if !exists || g.has("force", "update") || p.excludes {
			continue
		}
		if r, name := g.ignoreRule(p.text, g.isDir(p.text)); r.ignores() && !g.index().Tracks(name) {
			ignored = append(ignored, name)
		}
	}
	slices.Sort(ignored)
	return slices.Compact(ignored)
}

func (g *git) entryToAdd(name string) store.Entry {
	if dir, nested := strings.CutSuffix(name, "/"); nested {
		g.die("'%s' is another repository, and submodules are not supported", dir)
	}
	if !g.has("intent-to-add") {
		return g.stage(name)
	}
	info, _ := g.lstat(name)
	return store.Entry{File: file{Path: name, Mode: g.modeOf(info, 0), ID: g.repo.Write(store.BlobKind, nil)}, IntentToAdd: true}
}

func (g *git) applyChmod(spec pathspec) {
	if !g.has("chmod") {
		return
	}
	mode, ok := map[string]store.Mode{"+x": store.Executable, "-x": store.Regular}[g.value("chmod")]
	if !ok {
		g.die("--chmod param '%s' must be either -x or +x", g.value("chmod"))
	}
	for i, e := range g.index().Entries {
		if e.Mode.IsRegular() && len(spec) > 0 && spec.matches(e.Path) {
			g.index().Entries[i].Mode = mode
		}
	}
}
