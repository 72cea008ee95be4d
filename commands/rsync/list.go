package rsync

import (
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/vfs"
)

// entry is a file or directory to be copied.
type entry struct {
	name   string // its path within the destination, which is itself "."
	source string
	key    string // sorts the entries
	info   vfs.Info
	whole  bool // it is a directory, and all that is in it was listed
	filled bool // a file lies somewhere below it

	old    vfs.Info // what the destination had before anything changed
	exists bool
	failed bool // it is a directory that the destination does not get
}

// entryCost is the memory that an entry takes beyond its names.
const entryCost = 512

// list finds all that is to be copied, in rsync's order.
func (t *transfer) list(sources []string) {
	if file, ok := t.Lookup("files-from"); ok {
		for _, name := range t.readList(file) {
			t.addRelative(sources[0], name)
		}
		sources = nil
	}
	for _, source := range sources {
		base := path.Base(source)
		root, rest, marked := strings.Cut(source, "/./")
		switch {
		case t.Has("R") && marked:
			t.addRelative(root+"/", rest)
		case t.Has("R") && strings.HasPrefix(source, "/"):
			t.addRelative("/", source)
		case t.Has("R"):
			t.addRelative(".", source)
		case strings.HasSuffix(source, "/") || base == "." || base == "..":
			t.add(source, ".", 0)
		default:
			t.add(source, base, 0)
		}
	}
	if t.Has("m") {
		t.prune()
	}
	slices.SortFunc(t.entries, func(a, b *entry) int { return strings.Compare(a.key, b.key) })
}

// addRelative lists a path within root, with the directories that lead to it.
func (t *transfer) addRelative(root, name string) {
	if slices.Contains(strings.Split(name, "/"), "..") {
		t.Fatalf(usageError, "found \"..\" in the relative path %s", name)
	}
	if info, err := t.Stat(root); err == nil && strings.HasPrefix(name, "./") {
		t.record(root, ".", info)
	}
	name = path.Clean(strings.TrimLeft(name, "/"))
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := t.Stat(fileutil.Join(root, dir)); err == nil {
			t.record(fileutil.Join(root, dir), dir, info)
		}
	}
	t.add(fileutil.Join(root, name), name, 0)
}

func (t *transfer) add(source, name string, depth int) {
	info, err := fileutil.Stat(t.Call, source, t.Has("L"))
	if !t.check("[sender] link_stat", source, err) || name != "." && t.excluded(name, info) {
		return
	}
	if info.IsDir() && !t.recursive && !t.Has("d") && !t.Has("files-from") {
		t.notice("skipping directory " + name)
		return
	}
	e := t.record(source, name, info)
	if !info.IsDir() || !t.recursive && name != "." {
		return
	}
	t.readDirectoryRules(source, name)
	e.whole = t.check("[sender] opendir", source, fileutil.Each(t.Call, source, depth, func(child string, info vfs.Info) {
		t.add(child, path.Join(name, info.Name), depth+1)
	}))
}

// record adds an entry. Of two sources with one name, the first counts.
func (t *transfer) record(source, name string, info vfs.Info) *entry {
	t.Meter.Check()
	if t.listed[name] == nil {
		t.Meter.Alloc(len(source) + 3*len(name) + entryCost)
		info.Mode = t.changedMode(info.Mode)
		t.listed[name] = &entry{name: name, source: source, info: info, key: sortKey(name, info)}
		t.entries = append(t.entries, t.listed[name])
	}
	return t.listed[name]
}

// sortKey orders a directory first, then its files, and then its subdirectories.
func sortKey(name string, info vfs.Info) string {
	if name == "." {
		return ""
	}
	dir, file := path.Split(shown(name, info))
	key := strings.ReplaceAll("/"+dir, "/", "/\x02")
	return key[:len(key)-1] + "\x01" + file
}

// prune drops the directories that have no file below them.
func (t *transfer) prune() {
	for _, e := range t.entries {
		for dir := path.Dir(e.name); !e.info.IsDir() && dir != "." && !t.listed[dir].filled; dir = path.Dir(dir) {
			t.listed[dir].filled = true
		}
	}
	t.entries = slices.DeleteFunc(t.entries, func(e *entry) bool {
		empty := e.info.IsDir() && !e.filled && e.name != "."
		if empty {
			delete(t.listed, e.name)
		}
		return empty
	})
}
