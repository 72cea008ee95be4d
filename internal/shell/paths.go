package shell

import (
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/vfs"
)

// Paths finds the files that commands' names stand for, and remembers them as hash does.
type Paths struct {
	sh    *State
	table table[Hashed]
}

// Hashed is a remembered place of a command.
type Hashed struct {
	Path string
	Hits int
}

// Remembered returns the remembered places. The caller must not change the map.
func (paths *Paths) Remembered() map[string]Hashed { return paths.table.entries }

// Remember records where a command is, or with an empty path forgets it.
func (paths *Paths) Remember(name string, h Hashed) {
	sh := paths.sh
	hashed := paths.table.edit(sh)
	if old, ok := hashed[name]; ok {
		sh.hold(-entryCost - len(name) - len(old.Path))
		delete(hashed, name)
	}
	if h.Path != "" {
		sh.hold(entryCost + len(name) + len(h.Path))
		hashed[name] = h
	}
}

// Forget empties the table of remembered places.
func (paths *Paths) Forget() {
	if paths.table.owner == paths.sh.owner {
		for name := range paths.table.entries {
			paths.Remember(name, Hashed{})
		}
	}
	paths.table = table[Hashed]{}
}

// Candidates calls yield for each file of this name in a search path, until it returns false.
func (paths *Paths) Candidates(name, search string, yield func(path string, info vfs.Info) bool) {
	if name == "" {
		return
	}
	for dir := range strings.SplitSeq(search, ":") {
		paths.sh.Meter.Check()
		if dir == "" {
			dir = "."
		}
		path := strings.TrimSuffix(dir, "/") + "/" + name
		if info, err := paths.sh.Files.Stat(path); err == nil && !info.IsDir() && !yield(path, info) {
			return
		}
	}
}

// Search returns the first executable of this name in a search path, or failing
// that the first file, or "".
func (paths *Paths) Search(name, search string) (found string) {
	paths.Candidates(name, search, func(path string, info vfs.Info) bool {
		if found == "" || Executable(info) {
			found = path
		}
		return !Executable(info)
	})
	return found
}

// Find returns the file that a command's name stands for, or "".
func (paths *Paths) Find(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	if h, ok := paths.table.entries[name]; ok && !paths.sh.Options.Has(CheckHash) {
		return h.Path
	}
	return paths.Search(name, paths.sh.Vars.Get("PATH"))
}

// Allowed reports whether the user has all of the given owner's permissions on a file.
func Allowed(info vfs.Info, want fs.FileMode) bool {
	if info.UID != 1000 {
		want >>= 6
	}
	return info.Mode&want == want
}

// Executable reports whether a file can be run.
func Executable(info vfs.Info) bool { return !info.IsDir() && Allowed(info, 0o100) }
