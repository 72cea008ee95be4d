package git

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/vfs"
)

// workCache is what this run has read of the working tree and the index.
type workCache struct {
	staged      *store.Index
	indexFile   string                // where the index is, if not in its usual place
	listings    map[string][]vfs.Info // by directory, as "" or "dir/"
	listedAhead map[string][]vfs.Info // the same, not yet known to lie in the tree
	rules       map[string][]*rule    // by the path of a .gitignore or .gitattributes
	unstored    map[objectID]string   // the paths of files that were hashed but not stored
	loaded      map[objectID][]byte   // the files that diff --no-index compares
	refreshed   int                   // how many files were read only to find them unchanged
}

func (g *git) index() *store.Index {
	if g.staged == nil {
		g.staged = g.repo.ReadIndex(g.resolve(cmp.Or(g.indexFile, g.Getenv("GIT_INDEX_FILE"), g.repo.Dir+"/index")))
	}
	return g.staged
}

// saveIndex writes the index. A newer index would vouch for files that were edited in the instant of the last, so those are checked.
func (g *git) saveIndex() {
	for i := range g.index().Entries {
		if e := &g.index().Entries[i]; e.Racy && g.top != "" && !g.workFile(e).Same(e.File) {
			e.Stat, e.Racy = store.Stat{}, false
		}
	}
	g.repo.WriteIndex(g.index())
}

// updateIndex changes some paths of the index and writes it.
func (g *git) updateIndex(updates ...store.Entry) {
	g.index().Update(updates...)
	g.saveIndex()
}

func (g *git) abs(name string) string { return strings.TrimSuffix(g.top, "/") + "/" + name }

// modeOf returns the mode that git would store for a file, given the one that it has stored.
func (g *git) modeOf(info vfs.Info, stored store.Mode) store.Mode {
	mode := choose(info.Mode&0o100 != 0, store.Executable, store.Regular)
	switch {
	case info.IsSymlink():
		return store.Symlink
	case info.IsDir() && stored == store.Submodule:
		return stored
	case !info.IsRegular():
		return 0
	case mode != stored && !g.config().Bool("core.filemode", true):
		return choose(stored.IsRegular(), stored, store.Regular)
	}
	return mode
}

// workFile returns what the working tree has in the place of an entry, without storing it.
func (g *git) workFile(e *store.Entry) file {
	if e.AssumeUnchanged || e.SkipWorktree {
		return e.File
	}
	info, exists := g.lstat(e.Path)
	found := file{Path: e.Path}
	if exists {
		found.Mode = g.modeOf(info, e.Mode)
	}
	switch {
	case found.Mode == 0:
	case found.Mode == store.Submodule, found.Mode == e.Mode && !e.Racy && !e.IntentToAdd && e.Stat.Matches(info):
		found.ID = e.ID
	default:
		defer g.Meter.FreeTo(g.Meter.Held())
		found.ID = store.Hash(store.BlobKind, g.readWork(e.Path))
		if found.Same(e.File) {
			e.Stat, e.Racy = store.StatOf(info), false
			g.refreshed++
			break
		}
		if g.unstored == nil {
			g.unstored = map[objectID]string{}
		}
		g.unstored[found.ID] = e.Path
	}
	return found
}

// workFileAt is workFile for a path that the index need not have.
func (g *git) workFileAt(name string) file {
	if stages := g.index().Stages(name); len(stages) == 1 && stages[0].Stage == 0 {
		return g.workFile(&stages[0])
	}
	return g.workFile(&store.Entry{File: file{Path: name}})
}

// readWork returns a file of the working tree as git would store it.
func (g *git) readWork(name string) []byte {
	if info, _ := g.lstat(name); info.IsSymlink() {
		target, err := vfs.Readlink(g.Ctx, g.FS, g.abs(name))
		if err != nil {
			g.die("readlink '%s': %s", name, vfs.Reason(err))
		}
		return []byte(target)
	}
	data, _ := g.disk.Load(g.abs(name))
	g.refuseFilter(name)
	if bytes.Contains(data, []byte("\r\n")) && g.convertsLineEnds(name, data) {
		g.Meter.Alloc(len(data))
		return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data
}

// refuseFilter ends the command at a file that git would pass through a program, as for LFS.
func (g *git) refuseFilter(name string) {
	if filter := g.attribute(name, "filter"); filter == "lfs" || filter != "" && g.config().Get("filter."+filter+".clean") != "" {
		g.die("%s: the filter '%s' is not supported", name, filter)
	}
}

// convertsLineEnds reports whether a file is text whose line ends git looks after.
func (g *git) convertsLineEnds(name string, data []byte) bool {
	text, eol := g.attribute(name, "text"), g.attribute(name, "eol")
	if text == "set" || text == "unset" || text == "" && eol != "" {
		return text != "unset"
	}
	if text != "auto" && !g.config().Bool("core.autocrlf", false) || isBinary(data) {
		return false
	}
	if g.repo == nil || g.has("renormalize") {
		return true
	}
	// A file that was committed with CRLF stays so.
	staged := g.index().At(name, 0)
	return !staged.Mode.IsRegular() || !bytes.Contains(g.repo.ReadAs(store.BlobKind, staged.ID), []byte("\r\n"))
}

func isBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 }

// content returns a file's bytes, which stay charged.
func (g *git) content(f file) []byte {
	switch name, unstored := g.unstored[f.ID]; {
	case !f.Exists():
		return nil
	case f.Mode == store.Submodule:
		return []byte("Subproject commit " + f.ID.String() + "\n")
	case g.loaded != nil:
		return g.loaded[f.ID]
	case unstored && !g.repo.Has(f.ID):
		return g.readWork(name)
	}
	return g.repo.ReadAs(store.BlobKind, f.ID)
}

// stage stores a file of the working tree, and returns its entry, which does not exist if the file is gone.
func (g *git) stage(name string) store.Entry {
	defer g.Meter.FreeTo(g.Meter.Held())
	info, exists := g.lstat(name)
	old := cmp.Or(g.index().At(name, 0).Mode, g.index().At(name, 2).Mode)
	e := store.Entry{File: file{Path: name, Mode: choose(exists, g.modeOf(info, old), 0)}, Stat: store.StatOf(info)}
	if !store.ValidPath(name) {
		g.die("invalid path '%s'", name)
	}
	if e.Mode == store.Submodule {
		return g.index().At(name, 0)
	}
	if e.Exists() {
		e.ID = g.repo.Write(store.BlobKind, g.readWork(name))
	}
	return e
}

// writeWork puts a stored file in the working tree, in place of whatever is there.
func (g *git) writeWork(f file) store.Entry {
	defer g.Meter.FreeTo(g.Meter.Held())
	return store.Entry{File: f, Stat: g.writeContent(f, g.content(f))}
}

func (g *git) writeContent(f file, data []byte) store.Stat {
	if !store.ValidPath(f.Path) {
		g.die("invalid path '%s'", f.Path)
	}
	g.refuseFilter(f.Path)
	g.forgetListings()
	g.makeParents(f.Path)
	name := g.abs(f.Path)
	if f.Mode == store.Submodule {
		g.disk.MakeDir(name)
		return store.Stat{}
	}
	g.disk.RemoveAll(name)
	if f.Mode == store.Symlink {
		g.disk.Must(f.Path, vfs.Symlink(g.Ctx, g.FS, string(data), name))
	} else {
		perm := choose[fs.FileMode](f.Mode == store.Executable, 0o777, 0o666)
		g.disk.Must(f.Path, vfs.WriteFile(g.Ctx, g.FS, name, g.withLineEnds(f.Path, data), perm&^g.Umask))
	}
	if base := path.Base(f.Path); base == ".gitattributes" || base == ".gitignore" {
		g.rules = nil
	}
	info, _ := g.Lstat(name) // A zero Stat only makes the next command read the file.
	return store.StatOf(info)
}

func (g *git) withLineEnds(name string, data []byte) []byte {
	autocrlf := g.config().Bool("core.autocrlf", false) && g.config().Get("core.autocrlf") != "input"
	wanted := cmp.Or(g.attribute(name, "eol"), choose(autocrlf, "crlf", g.config().Get("core.eol")))
	if wanted != "crlf" || bytes.Contains(data, []byte("\r\n")) || !g.convertsLineEnds(name, data) {
		return data
	}
	g.Meter.Alloc(2 * len(data))
	return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
}

// makeParents makes real directories above a path, so that no write can go through a symbolic link.
func (g *git) makeParents(name string) {
	for end := range len(name) {
		if name[end] != '/' {
			continue
		}
		if info, err := g.Lstat(g.abs(name[:end])); err != nil || !info.IsDir() {
			g.disk.RemoveAll(g.abs(name[:end]))
			g.disk.MakeDir(g.abs(name[:end]))
		}
	}
}

// removeWork removes files from the working tree, and the directories that this leaves empty.
func (g *git) removeWork(names ...string) {
	present := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		info, exists := g.lstat(name)
		return exists && info.IsDir() || parentOf(name) != "" && !g.isDir(path.Dir(name))
	})
	for _, name := range present {
		g.disk.RemoveAll(g.abs(name))
		g.disk.RemoveEmpty(path.Dir(g.abs(name)), g.top)
	}
	g.forgetListings()
}

// indexTree returns the tree that a commit of the index would have.
func (g *git) indexTree() objectID { return g.repo.BuildTree(g.index().Staged()) }

// workTree returns a tree of the tracked files as they are now. Those outside spec are as in the index.
func (g *git) workTree(spec pathspec) objectID {
	g.listAhead(spec)
	entries := g.index().Entries
	files := make([]file, 0, len(entries))
	for i := range entries {
		e := &entries[i]
		f := e.File
		if i > 0 && entries[i-1].Path == e.Path {
			continue
		}
		if spec.matches(e.Path) {
			f = g.workFile(e)
		}
		if f.Exists() {
			files = append(files, f)
		}
	}
	return g.repo.BuildTree(files)
}

// unstaged returns the differences between the index and the working tree, leaving out conflicts.
func (g *git) unstaged(spec pathspec) (changes []change) {
	g.listAhead(spec)
	for i := range g.index().Entries {
		e := &g.index().Entries[i]
		if e.Stage > 0 || !spec.matches(e.Path) {
			continue
		}
		before, after := e.File, g.workFile(e)
		if e.IntentToAdd && after.Exists() {
			before = file{Path: e.Path}
		}
		if !before.Same(after) {
			changes = append(changes, newChange(before, after))
		}
	}
	return changes
}

// uncommitted returns the differences between a tree and the index, leaving out conflicts.
func (g *git) uncommitted(tree objectID, spec pathspec) []change {
	return slices.DeleteFunc(g.changes(tree, g.indexTree(), spec), func(c change) bool { return g.inConflict(c.path()) })
}

func (g *git) inConflict(name string) bool {
	stages := g.index().Stages(name)
	return len(stages) > 0 && stages[0].Stage > 0
}
