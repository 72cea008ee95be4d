package shell

import (
	"context"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

// Machine is what the shells of one sandbox share.
type Machine struct {
	FS vfs.FS
	// Installed says which command a file in /usr/bin is.
	Installed func(info vfs.Info) (name string, ok bool)
	// Standard holds the commands that run in the shell's goroutine. Those in Host
	// get one of their own, so that they can be abandoned, and take precedence.
	Standard, Host map[string]commands.Command
	Now            func() time.Time
	Random         func(p []byte)
	// Intercept, if set, wraps each command that a shell is about to run.
	Intercept func(ctx context.Context, call Call, next func() int) error

	mu        sync.Mutex
	processes map[int]*Process
	lastPid   int
	locks     []fileLock
}

// Call describes a command to Machine.Intercept.
type Call struct {
	Args []string
	Kind string // "builtin", "function" or "program"
	Dir  string
	Line int
}

// Hashed is a remembered place of a command.
type Hashed struct {
	Path string
	Hits int
}

// Hashed returns the remembered places. The caller must not change the map.
func (sh *State) Hashed() map[string]Hashed { return sh.hashed.entries }

// Remember records where a command is, or with an empty path forgets it.
func (sh *State) Remember(name string, h Hashed) {
	hashed := sh.hashed.edit(sh)
	if old, ok := hashed[name]; ok {
		sh.Hold(-entryCost - len(name) - len(old.Path))
		delete(hashed, name)
	}
	if h.Path != "" {
		sh.Hold(entryCost + len(name) + len(h.Path))
		hashed[name] = h
	}
}

// ForgetPaths empties the table of remembered places.
func (sh *State) ForgetPaths() {
	if sh.hashed.owner == sh.owner {
		for name := range sh.hashed.entries {
			sh.Remember(name, Hashed{})
		}
	}
	sh.hashed = table[Hashed]{}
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

// Candidates calls yield for each file of this name in a search path, until it returns false.
func (sh *State) Candidates(name, search string, yield func(path string, info vfs.Info) bool) {
	if name == "" {
		return
	}
	for dir := range strings.SplitSeq(search, ":") {
		sh.Meter.Check()
		if dir == "" {
			dir = "."
		}
		path := strings.TrimSuffix(dir, "/") + "/" + name
		if info, err := sh.Stat(path); err == nil && !info.IsDir() && !yield(path, info) {
			return
		}
	}
}

// Search returns the first executable of this name in a search path, or failing
// that the first file, or "".
func (sh *State) Search(name, search string) (found string) {
	sh.Candidates(name, search, func(path string, info vfs.Info) bool {
		if found == "" || Executable(info) {
			found = path
		}
		return !Executable(info)
	})
	return found
}

// Find returns the file that a command's name stands for, or "".
func (sh *State) Find(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	if h, ok := sh.hashed.entries[name]; ok && !sh.Options.Has(CheckHash) {
		return h.Path
	}
	return sh.Search(name, sh.Get("PATH"))
}
