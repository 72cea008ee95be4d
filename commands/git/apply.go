package git

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/merge3"
	"github.com/vbash-dev/vbash/vfs"
)

const applyOptions = `
--check  only check that the patch applies
--stat  only show how much it changes
--numstat  the same, in numbers
--summary  only show creations, deletions and renames
--apply  apply it even so
--index  change the index too
--cached  change only the index
-3, --3way  merge, using the versions that the patch names
-R, --reverse  undo the patch
--reject  apply what can be, and leave the rest in .rej files
-p N  drop N directories from the start of names, not 1
-C N  require only N lines of context
--directory=DIR  put DIR before names
--include=PATTERN  apply only to the files that match
--exclude=PATTERN  pass over those that match
--recount  count the lines of hunks, not trusting their headers
--unidiff-zero  allow hunks with no context
--ignore-whitespace, --ignore-space-change  ignore the amount of white space in context
--whitespace=ACTION  for trailing white space: nowarn, warn, fix or error
--allow-empty  allow input with no patch
--binary  allow binary patches, as always
-v, --verbose  say what is done
-q, --quiet  say less`

// patched is a file as the patches so far leave it.
type patched struct {
	mode     store.Mode // zero if it is deleted
	data     []byte
	stages   []store.Entry // if it was merged with conflicts
	rejected string
}

// applier applies patches in memory, so that none is written unless all apply.
type applier struct {
	git      *git
	useIndex bool
	results  map[string]patched
	leaving  map[string]bool // the files that some patch deletes or renames
}

func (g *git) apply() int {
	a := &applier{git: g, useIndex: g.has("index", "cached", "3way"), results: map[string]patched{}, leaving: map[string]bool{}}
	g.require(choose(a.useIndex, inRepository, anywhere))
	if g.top == "" {
		g.top = g.Dir
	}
	var patches []*filePatch
	for _, name := range choose(len(g.args()) > 0, g.args(), []string{"-"}) {
		patches = append(patches, a.readPatches(name)...)
	}
	if g.has("stat", "numstat", "summary") {
		a.describe(patches)
		if !g.has("apply", "check") {
			return 0
		}
	}
	ok := true
	for _, p := range patches {
		a.progress("Checking patch %s...", p.name())
		if err := a.try(p); err != nil {
			ok = g.refuse("%s", err)
		}
	}
	if !ok && !g.has("reject") || g.has("check") {
		return choose(ok, 0, 1)
	}
	return choose(a.write() && ok, 0, 1)
}

func (a *applier) progress(format string, args ...any) {
	if a.git.has("verbose", "reject") {
		a.git.note(format, args...)
	}
}

func (a *applier) readPatches(name string) []*filePatch {
	data, err := a.git.ReadFile(name)
	if err != nil {
		a.git.Exit(a.git.fail(128, "can't open patch '%s': %s", name, vfs.Reason(err)))
	}
	r := patchReader{meter: a.git.Meter, rest: data, strip: a.git.number("p", 1), recount: a.git.has("recount")}
	patches, err := r.readAll()
	if err == nil && len(patches) == 0 && !a.git.has("allow-empty") {
		err = errors.New(`No valid patches in input (allow with "--allow-empty")`)
	}
	if err != nil {
		a.git.Exit(a.git.fail(128, "%s", err))
	}
	if a.git.has("reverse") {
		slices.Reverse(patches)
	}
	isGit := strings.Contains(string(data), "diff --git ")
	return slices.DeleteFunc(patches, func(p *filePatch) bool {
		for _, side := range []*string{&p.oldName, &p.newName} {
			if *side != "" {
				*side = choose(isGit, "", a.git.prefix) + choose(a.git.has("directory"), path.Clean(a.git.value("directory"))+"/", "") + strings.TrimPrefix(*side, "./")
			}
		}
		if a.git.has("reverse") {
			p.flip()
		}
		if !a.wants(p.name()) {
			a.progress("Skipped patch '%s'.", p.name())
			return true
		}
		a.checkSpaces(p, choose(name == "-", "<stdin>", name))
		a.leaving[p.oldName] = p.oldName != p.newName && !p.isCopy
		return false
	})
}

func (a *applier) wants(name string) bool {
	for _, flag := range a.git.Flags {
		if (flag.Name == "include" || flag.Name == "exclude") && a.git.wildcard(flag.Value)(name) {
			return flag.Name == "include"
		}
	}
	return !a.git.has("include") && strings.HasPrefix(name, a.git.prefix)
}

func (a *applier) checkSpaces(p *filePatch, source string) {
	action := cmp.Or(a.git.value("whitespace"), choose(a.git.has("check", "stat", "numstat", "summary"), "nowarn", "warn"))
	for _, h := range p.hunks {
		for i, line := range h.lines {
			problem := spaceErrors(strings.Replace(line.text, "\r\n", "\n", 1))
			if line.sign != '+' || problem == "" || action == "nowarn" {
				continue
			}
			a.git.warn("%s:%d: %s.\n%s", source, line.number, problem, endedLines([]byte(line.text)))
			if strings.HasPrefix(action, "error") {
				a.git.Exit(a.git.fail(128, "1 line adds whitespace errors."))
			}
			if action == "fix" || action == "strip" {
				h.lines[i].text = strings.TrimRight(line.text, " \t\n") + choose(strings.HasSuffix(line.text, "\n"), "\n", "")
			}
		}
	}
}

// current returns a file as the next patch finds it.
func (a *applier) current(name string) (patched, error) {
	if result, ok := a.results[name]; ok {
		return result, nil
	}
	if a.useIndex {
		e := a.git.index().At(name, 0)
		if e.Exists() && !a.git.has("cached") && a.git.hasEdits(e) {
			return patched{}, fmt.Errorf("%s: does not match index", name)
		}
		return patched{mode: e.Mode, data: a.git.content(e.File)}, nil
	}
	if info, exists := a.git.lstat(name); exists && !info.IsDir() {
		return patched{mode: a.git.modeOf(info, 0), data: a.git.readWork(name)}, nil
	}
	return patched{}, nil
}

// checkTarget makes sure that a file can be created without harm.
func (a *applier) checkTarget(name string) error {
	result, touched := a.results[name]
	_, exists := a.git.lstat(name)
	switch {
	case touched && result.mode == 0 || a.leaving[name]:
	case a.useIndex && (touched || a.git.index().Tracks(name)):
		return fmt.Errorf("%s: already exists in index", name)
	case touched || exists && !a.git.has("cached") && !(a.git.isDir(name) && a.allLeave(name)):
		return fmt.Errorf("%s: already exists in working directory", name)
	}
	for dir := path.Dir(name); dir != "." && !a.git.has("cached"); dir = path.Dir(dir) {
		if info, exists := a.git.lstat(dir); exists && !info.IsDir() && !a.leaving[dir] || a.results[dir].mode != 0 {
			return fmt.Errorf("affected file '%s' is beyond a symbolic link or a file", name)
		}
	}
	return nil
}

func (a *applier) allLeave(dir string) bool {
	return !slices.ContainsFunc(a.git.list(dir+"/"), func(info vfs.Info) bool {
		name := dir + "/" + info.Name
		return !a.leaving[name] && !(info.IsDir() && a.allLeave(name))
	})
}

func (a *applier) try(p *filePatch) (err error) {
	for _, name := range []string{p.oldName, p.newName} {
		if name != "" && !store.ValidPath(name) {
			a.git.Exit(a.git.fail(128, "invalid path '%s'", name))
		}
	}
	var old patched
	if p.oldName != "" {
		old, err = a.current(p.oldName)
		if err == nil && old.mode == 0 && len(p.hunks) == 1 && p.hunks[0].oldStart == 0 && p.oldID == "" {
			p.oldName = "" // diff -N writes a new file so.
		} else if err == nil && old.mode == 0 {
			err = fmt.Errorf("%s: %s", p.oldName, choose(a.useIndex, "does not exist in index", "No such file or directory"))
		}
	}
	if err == nil && p.newName != p.oldName && p.newName != "" {
		err = a.checkTarget(p.newName)
	}
	if err != nil {
		return err
	}
	result, ok := a.mergeWith(p, old)
	if !ok {
		result, ok = a.transform(p, old.data)
	}
	if !ok || p.newName == "" && len(result.data) > 0 {
		return fmt.Errorf("%s: patch does not apply", cmp.Or(p.oldName, p.newName))
	}
	if p.oldName != "" && !p.isCopy {
		a.results[p.oldName] = patched{}
	}
	if p.newName != "" {
		result.mode = cmp.Or(p.newMode, old.mode, store.Regular)
		a.results[p.newName] = result
	}
	return nil
}

// mergeWith is --3way: it patches the version that the patch was made for, and merges the outcome.
func (a *applier) mergeWith(p *filePatch, old patched) (result patched, ok bool) {
	if !a.git.has("3way") || p.oldName == "" || p.newName == "" || p.binary || len(p.hunks) == 0 {
		return result, false
	}
	id := a.git.peelTo(a.git.lookupName(p.oldID), store.BlobKind)
	if id.IsZero() {
		a.git.errorf("repository lacks the necessary blob to perform 3-way merge.\nFalling back to direct application...")
		return result, false
	}
	base := a.git.repo.ReadAs(store.BlobKind, id)
	theirs, ok := a.transform(p, base)
	if !ok {
		return result, false
	}
	conflicts := 0
	result.data, conflicts = merge3.Merge(a.git.Meter, base, old.data, theirs.data,
		merge3.Options{OurLabel: "ours", BaseLabel: "base", TheirLabel: "theirs", Style: a.git.conflictStyle()})
	for i, data := range choose(conflicts > 0, [][]byte{base, old.data, theirs.data}, nil) {
		result.stages = append(result.stages, store.Entry{File: file{Path: p.newName, Mode: old.mode, ID: a.git.repo.Write(store.BlobKind, data)}, Stage: i + 1})
	}
	a.git.note("Applied patch to '%s' %s.", p.newName, choose(conflicts > 0, "with conflicts", "cleanly"))
	return result, true
}

// write stores the results, and reports whether they are free of conflicts and rejects.
func (a *applier) write() (clean bool) {
	names := slices.Sorted(maps.Keys(a.results))
	if a.useIndex {
		a.git.repo.CheckUnlocked(a.git.index())
	}
	if !a.git.has("cached") {
		a.git.removeWork(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return a.results[name].mode != 0 })...)
	}
	clean = true
	var updates []store.Entry
	for _, name := range names {
		result := a.results[name]
		e := store.Entry{File: file{Path: name, Mode: result.mode}}
		if e.Exists() && !a.git.has("cached") {
			e.Stat = a.git.writeContent(e.File, result.data)
		}
		if e.Exists() && a.useIndex {
			e.ID = a.git.repo.Write(store.BlobKind, result.data)
		}
		updates = append(updates, choose(result.stages != nil, result.stages, []store.Entry{e})...)
		switch {
		case result.rejected != "":
			a.git.note("Applying patch %s with %s...", name, count(strings.Count(result.rejected, "\n@@ -"), "reject"))
			a.git.writeContent(file{Path: name + ".rej", Mode: store.Regular}, []byte(result.rejected))
		case result.stages != nil:
			a.git.warn("U %s\n", name)
		default:
			a.progress("Applied patch %s cleanly.", name)
		}
		clean = clean && result.rejected == "" && result.stages == nil
	}
	if a.useIndex {
		a.git.updateIndex(updates...)
	}
	return clean
}

// describe prints --stat, --numstat and --summary.
func (a *applier) describe(patches []*filePatch) {
	tallies := mapSlice(patches, func(p *filePatch) tally {
		before := file{Path: cmp.Or(p.oldName, p.newName), Mode: choose(p.oldName == "", 0, cmp.Or(p.oldMode, store.Regular))}
		t := tally{change: newChange(before, file{Path: p.name(), Mode: choose(p.newName == "", 0, cmp.Or(p.newMode, before.Mode, store.Regular))}),
			binary: p.binary}
		if before.Path != p.name() {
			t.status, t.similarity = choose[byte](p.isCopy, 'C', 'R'), p.similarity*fullScore/100
		}
		for _, h := range p.hunks {
			for _, line := range h.lines {
				t.added, t.removed = t.added+choose(line.sign == '+', 1, 0), t.removed+choose(line.sign == '-', 1, 0)
			}
		}
		return t
	})
	if a.git.has("stat") {
		a.printPatchBars(tallies)
		a.git.plainDiffer(asShortstat).printCounts(tallies)
	}
	for _, t := range choose(a.git.has("numstat"), tallies, nil) {
		a.git.Out.Line(choose(t.binary, "-\t-\t", fmt.Sprintf("%d\t%d\t", t.added, t.removed)) + a.git.quote(t.path()))
	}
	if a.git.has("summary") {
		a.git.Out.String(a.git.plainDiffer(asSummary).summary(mapSlice(tallies, func(t tally) change { return t.change })))
	}
}

// printPatchBars prints apply's --stat, which is laid out differently from diff's.
func (a *applier) printPatchBars(tallies []tally) {
	width, most := 0, 1
	for _, t := range tallies {
		width, most = min(max(width, len(t.before.Path), len(t.path())), 50), max(most, t.added+t.removed)
	}
	scale := func(n int) int { return (n*min(most, 70-width) + most/2) / most }
	for _, t := range tallies {
		bar := strings.Repeat("+", scale(t.added)) + strings.Repeat("-", scale(t.added+t.removed)-scale(t.added))
		a.git.Out.Printf(" %s |%s\n", shorten(a.git.quote(t.path()), width), choose(t.binary, "  Bin", fmt.Sprintf("%5d %s", t.added+t.removed, bar)))
	}
}
