// Package world lays the parts of a Linux system that scripts count on over any
// file system: /dev, a little of /proc, and the commands in /usr/bin and /bin. None of it is stored
// in that file system.
package world

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// FS is a file system with the world laid over it.
type FS struct {
	*vfs.Mounts
	dev devices
	bin binaries

	// Renames has the latest renames, so that a working directory can follow its own.
	Renames RenameLog
}

// New lays the world over base. random feeds /dev/random and /dev/urandom.
func New(base vfs.FS, programs *Programs, random func([]byte)) *FS {
	w := &FS{dev: devices{random: random}, bin: binaries{programs: programs, base: base}}
	mounts, err := vfs.NewMounts(base,
		vfs.Mount{Path: "/usr/bin", FS: &w.bin},
		vfs.Mount{Path: "/bin", FS: binLink{}},
		vfs.Mount{Path: "/dev", FS: &w.dev})
	if err != nil {
		panic(err) // base is nil
	}
	w.Mounts = mounts
	return w
}

// Open spares the commonest device the walk through the mounts.
func (w *FS) Open(ctx context.Context, name string, flag vfs.Flag, perm fs.FileMode) (vfs.File, error) {
	if name == "/dev/null" && flag&vfs.Exclusive == 0 {
		return &deviceFile{kind: devNull, flag: flag}, nil
	}
	f, err := w.Mounts.Open(ctx, name, flag, perm)
	if isMissingFromProc(name, err) {
		return w.openProc(ctx, name, flag, err)
	}
	return f, err
}

// Stat spares the search for a command the walk through the mounts.
func (w *FS) Stat(ctx context.Context, name string) (vfs.Info, error) {
	if rest, ok := strings.CutPrefix(strings.TrimPrefix(name, "/usr"), "/bin/"); ok {
		if info, ok := w.bin.programs.describe(rest); ok {
			return info, nil
		}
	}
	info, err := w.Mounts.Stat(ctx, name)
	if isMissingFromProc(name, err) {
		return w.statProc(ctx, name, err)
	}
	return info, err
}

// Program returns the command that a file in /usr/bin stands for.
func (w *FS) Program(info vfs.Info) (name string, ok bool) {
	names := w.bin.programs.names
	if i := info.Inode - firstProgram; info.Device == binDevice && i < uint64(len(names)) {
		return names[i], true
	}
	return "", false
}

// Default returns a new file system with the folders and files that a sandbox
// starts with. Their times are the first reading of its clock.
func Default() *vfs.Memory { return defaultTree().Fork() }

// NameFiles returns the files of /etc that hold the names of the user and the machine.
func NameFiles(names system.Names) map[string]string {
	return map[string]string{
		"/etc/passwd":   names.User + ":x:1000:1000::/home/user:/bin/bash\n",
		"/etc/group":    names.User + ":x:1000:\n",
		"/etc/hostname": names.Host + "\n",
	}
}

const osRelease = `PRETTY_NAME="vbash (a sandbox with the bash and GNU tools of Debian 12)"
NAME="vbash"
ID=vbash
ID_LIKE=debian
`

var defaultTree = sync.OnceValue(func() *vfs.Memory {
	ctx, m := context.Background(), vfs.NewMemory()
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	m.SetClock(func() time.Time { return time.Time{} }) // a Memory shows this time as its start
	for _, dir := range []string{"/etc", "/home/user", "/usr/local/bin"} {
		must(vfs.MkdirAll(ctx, m, dir, 0o755))
	}
	must(m.Mkdir(ctx, "/tmp", fs.ModeSticky|0o777))
	files := NameFiles(system.DefaultNames)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(vfs.WriteFile(ctx, m, name, []byte(files[name]), 0o644))
	}
	must(vfs.WriteFile(ctx, m, "/etc/os-release", []byte(osRelease), 0o644))
	m.SetClock(time.Now)
	return m
})
