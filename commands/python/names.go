package python

import (
	"errors"
	"io/fs"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

// The flags of the calls that end in "at".
const (
	atNoFollow  = 0x100
	atRemoveDir = 0x200
)

// nameCall is a system call on a file's name. Its arguments start with the one after the name.
type nameCall func(p *process, name string, a *wasm.Args) (int, error)

// nameCalls are the system calls that name a file.
func nameCalls() map[string]syscall {
	return map[string]syscall{
		"__syscall_openat":  fromDir(open),
		"__syscall_stat64":  fromHere(func(p *process, name string, a *wasm.Args) (int, error) { return p.stat(name, true, a.Uint(0)) }),
		"__syscall_lstat64": fromHere(func(p *process, name string, a *wasm.Args) (int, error) { return p.stat(name, false, a.Uint(0)) }),
		"__syscall_newfstatat": fromDir(func(p *process, name string, a *wasm.Args) (int, error) {
			return p.stat(name, follows(a, 1), a.Uint(0))
		}),
		"__syscall_statfs64":   fromHere(statFileSystem),
		"__syscall_fstatfs64":  ofFile(statFileSystem),
		"__syscall_faccessat":  fromDir(func(p *process, name string, a *wasm.Args) (int, error) { return 0, p.Access(name, mode(a, 0)) }),
		"__syscall_chdir":      fromHere(chdir),
		"__syscall_fchdir":     ofFile(chdir),
		"__syscall_getcwd":     getcwd,
		"__syscall_chmod":      fromHere(chmod),
		"__syscall_fchmod":     ofFile(chmod),
		"__syscall_fchmodat2":  fromDir(chmodAt),
		"__syscall_fchown32":   ofFile(func(p *process, name string, a *wasm.Args) (int, error) { return p.chown(name, true, a) }),
		"__syscall_fchownat":   fromDir(func(p *process, name string, a *wasm.Args) (int, error) { return p.chown(name, follows(a, 2), a) }),
		"__syscall_utimensat":  setTimes,
		"__syscall_truncate64": fromHere(truncate),
		"__syscall_mkdirat":    fromDir(func(p *process, name string, a *wasm.Args) (int, error) { return 0, p.Mkdir(name, mode(a, 0)) }),
		"__syscall_rmdir":      fromHere(func(p *process, name string, _ *wasm.Args) (int, error) { return 0, p.Remove(name, true) }),
		"__syscall_unlinkat": fromDir(func(p *process, name string, a *wasm.Args) (int, error) {
			return 0, p.Remove(name, a.Int(0) == atRemoveDir)
		}),
		"__syscall_renameat":   fromDir(rename),
		"__syscall_symlinkat":  symlink,
		"__syscall_readlinkat": fromDir(readlink),
	}
}

// after returns the arguments that follow the first n.
func after(a *wasm.Args, n int) *wasm.Args {
	var rest wasm.Args
	copy(rest[:], a[n:])
	return &rest
}

// fromDir makes a call that starts with a directory's descriptor and a name.
func fromDir(call nameCall) syscall {
	return func(p *process, a *wasm.Args) (int, error) {
		name, err := p.Resolve(a.Int(0), p.CString(a.Uint(1)))
		if err != nil {
			return 0, err
		}
		return call(p, name, after(a, 2))
	}
}

// fromHere makes a call that starts with a name.
func fromHere(call nameCall) syscall {
	return func(p *process, a *wasm.Args) (int, error) {
		name, err := p.Resolve(posix.WorkingDir, p.CString(a.Uint(0)))
		if err != nil {
			return 0, err
		}
		return call(p, name, after(a, 1))
	}
}

// ofFile makes a call that starts with a descriptor, and acts on the name that was opened.
func ofFile(call nameCall) syscall {
	return onFile(func(p *process, f *posix.File, a *wasm.Args) (int, error) {
		if f.Path == "" {
			return 0, posix.EINVAL
		}
		return call(p, f.Path, after(a, 1))
	})
}

func follows(a *wasm.Args, i int) bool { return a.Int(i)&atNoFollow == 0 }

func mode(a *wasm.Args, i int) fs.FileMode { return filemode.FromBits(a.Uint(i) & filemode.All) }

func (p *process) swapUmask(a *wasm.Args) int64 {
	old := p.Umask
	p.Umask = mode(a, 0).Perm()
	return int64(old)
}

// The flags of open(2).
const (
	openWriteOnly   = 0o1
	openReadWrite   = 0o2
	openCreate      = 0o100
	openExclusive   = 0o200
	openTruncate    = 0o1000
	openAppend      = 0o2000
	openNonBlocking = 0o4000
	openDirectory   = 0o200000
	openNoFollow    = 0o400000
)

func open(p *process, name string, a *wasm.Args) (int, error) {
	bits := a.Int(0)
	flag := [...]vfs.Flag{0: vfs.Read, openWriteOnly: vfs.Write, openReadWrite: vfs.Read | vfs.Write, 3: vfs.Read}[bits&3]
	for _, option := range [...]struct {
		bit  int
		flag vfs.Flag
	}{{openCreate, vfs.Create}, {openExclusive, vfs.Exclusive}, {openTruncate, vfs.Truncate}, {openAppend, vfs.Append}} {
		if bits&option.bit != 0 {
			flag |= option.flag
		}
	}
	var perm fs.FileMode
	if flag&vfs.Create != 0 {
		perm = filemode.FromBits(p.Uint32(a.Uint(1)) & filemode.All)
	}
	return p.Open(name, flag, perm, posix.OpenOptions{Directory: bits&openDirectory != 0, NoFollow: bits&openNoFollow != 0})
}

func (p *process) stat(name string, follow bool, address uint32) (int, error) {
	info, err := p.Stat(name, follow)
	if err == nil {
		p.putStat(address, info)
	}
	return 0, err
}

const blockSize = 4096

func (p *process) putStat(address uint32, info vfs.Info) {
	p.PutUint32(address, uint32(info.Device), filemode.Raw(info.Mode), uint32(info.Links), uint32(info.UID), uint32(info.GID), 0)
	p.PutUint64(address+24, uint64(info.Size))
	p.PutUint32(address+32, blockSize, uint32((info.Size+blockSize-1)/blockSize*(blockSize/512)))
	for i, t := range []time.Time{info.AccessTime, info.ModTime, info.ChangeTime} {
		p.PutUint64(address+40+16*uint32(i), uint64(max(t.Unix(), -1<<33)), uint64(t.Nanosecond()))
	}
	p.PutUint64(address+88, info.Inode)
}

// statFileSystem reports the limits on files as the size of the disk. How much of that is
// in use cannot be asked of every back end, so all of it shows as free.
func statFileSystem(p *process, name string, a *wasm.Args) (int, error) {
	const longestName = 255
	limits, address := p.Meter.Budget().Limits, a.Uint(1)
	blocks := uint64(limits.FileBytes / blockSize)
	p.PutUint32(address, 0, blockSize)
	p.PutUint64(address+8, blocks, blocks, blocks, uint64(limits.Files), uint64(limits.Files), 0)
	p.PutUint32(address+56, longestName, blockSize, 0)
	_, err := p.Stat(name, true)
	return 0, err
}

func chdir(p *process, name string, _ *wasm.Args) (int, error) { return 0, p.Chdir(name) }

func getcwd(p *process, a *wasm.Args) (int, error) {
	if len(p.Dir) >= int(a.Uint(1)) {
		return 0, posix.ERANGE
	}
	p.Guest.Write(a.Uint(0), append([]byte(p.Dir), 0))
	return len(p.Dir) + 1, nil
}

func chmod(p *process, name string, a *wasm.Args) (int, error) {
	return 0, p.SetAttrs(name, vfs.Attrs{Mode: new(mode(a, 0))})
}

func chmodAt(p *process, name string, a *wasm.Args) (int, error) {
	if info, err := p.Stat(name, follows(a, 1)); err == nil && info.IsSymlink() {
		return 0, posix.ENOTSUP
	}
	return chmod(p, name, a)
}

func (p *process) chown(name string, follow bool, a *wasm.Args) (int, error) {
	attrs := vfs.Attrs{NoFollow: !follow}
	if a.Int(0) != -1 {
		attrs.UID = new(a.Int(0))
	}
	if a.Int(1) != -1 {
		attrs.GID = new(a.Int(1))
	}
	return 0, p.SetAttrs(name, attrs)
}

// setTimes is utimensat, which acts on the descriptor itself if it is given no name.
func setTimes(p *process, a *wasm.Args) (int, error) {
	const now, omit = 1<<30 - 1, 1<<30 - 2
	read := func(i uint32) *time.Time {
		address := a.Uint(2) + 16*i
		switch {
		case a.Uint(2) == 0 || p.Uint32(address+8) == now:
			return new(p.System.Now())
		case p.Uint32(address+8) == omit:
			return nil
		}
		return new(time.Unix(int64(p.Uint64(address)), int64(p.Uint32(address+8))))
	}
	set := func(p *process, name string, _ *wasm.Args) (int, error) {
		return 0, p.SetAttrs(name, vfs.Attrs{AccessTime: read(0), ModTime: read(1), NoFollow: !follows(a, 3)})
	}
	if a.Uint(1) == 0 {
		return ofFile(set)(p, a)
	}
	return fromDir(set)(p, a)
}

func truncate(p *process, name string, a *wasm.Args) (int, error) {
	fd, err := p.Open(name, vfs.Write, 0, posix.OpenOptions{})
	if err != nil {
		return 0, err
	}
	f, _ := p.File(fd) // it was just opened
	return 0, errors.Join(f.Truncate(a.Long(0)), p.CloseFD(fd))
}

func rename(p *process, from string, a *wasm.Args) (int, error) {
	return fromDir(func(p *process, to string, _ *wasm.Args) (int, error) { return 0, p.Rename(from, to) })(p, a)
}

func symlink(p *process, a *wasm.Args) (int, error) {
	target := p.CString(a.Uint(0))
	return fromDir(func(p *process, name string, _ *wasm.Args) (int, error) { return 0, p.Symlink(target, name) })(p, after(a, 1))
}

func readlink(p *process, name string, a *wasm.Args) (int, error) {
	target, err := p.Readlink(name)
	return copy(p.Bytes(a.Uint(0), a.Uint(1)), target), err
}
