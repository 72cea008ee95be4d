package posix

import (
	"encoding/binary"
	"io"
	"io/fs"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/vfs"
)

// onFile makes a call whose first argument is a descriptor.
func onFile(f func(p *Process, file *File, a *wasm.Args) error) call {
	return func(p *Process, a *wasm.Args) error {
		file, err := p.File(a.Int(0))
		if err != nil {
			return err
		}
		return f(p, file, a)
	}
}

func descriptorCalls() map[string]call {
	nothingToDo := onFile(func(*Process, *File, *wasm.Args) error { return nil }) // no write is deferred
	return map[string]call{
		"fd_advise":             nothingToDo,
		"fd_datasync":           nothingToDo,
		"fd_sync":               nothingToDo,
		"fd_allocate":           onFile(func(_ *Process, f *File, a *wasm.Args) error { return f.Allocate(a.Long(1) + a.Long(2)) }),
		"fd_close":              func(p *Process, a *wasm.Args) error { return p.CloseFD(a.Int(0)) },
		"fd_fdstat_get":         onFile(describe),
		"fd_fdstat_set_flags":   onFile(setFlags),
		"fd_fdstat_set_rights":  func(*Process, *wasm.Args) error { return ENOSYS },
		"fd_filestat_get":       onFile(func(p *Process, f *File, a *wasm.Args) error { p.putStat(a.Uint(1), f.Stat()); return nil }),
		"fd_filestat_set_size":  onFile(func(_ *Process, f *File, a *wasm.Args) error { return f.Truncate(a.Long(1)) }),
		"fd_filestat_set_times": onFile(func(p *Process, f *File, a *wasm.Args) error { return p.SetAttrs(f.Path, p.times(a, 1)) }),
		"fd_read":               transfer((*Process).Read),
		"fd_write":              transfer((*Process).Write),
		"fd_pread":              transferAt((*Process).Read),
		"fd_pwrite":             transferAt((*Process).Write),
		"fd_prestat_get":        onFile(preopenSize),
		"fd_prestat_dir_name":   onFile(preopenName),
		"fd_readdir":            onFile(readDir),
		"fd_renumber":           onFile(renumber),
		"fd_seek":               onFile(func(p *Process, f *File, a *wasm.Args) error { return p.seek(f, a.Long(1), a.Int(2), a.Uint(3)) }),
		"fd_tell":               onFile(func(p *Process, f *File, a *wasm.Args) error { return p.seek(f, 0, io.SeekCurrent, a.Uint(1)) }),
	}
}

// mover is Read or Write.
type mover func(p *Process, f *File, views ...[]byte) (int, error)

func transfer(move mover) call {
	return onFile(func(p *Process, f *File, a *wasm.Args) error { return p.moveVectors(move, f, a, a.Uint(3)) })
}

func transferAt(move mover) call {
	return onFile(func(p *Process, f *File, a *wasm.Args) error {
		return f.At(a.Long(3), func() error { return p.moveVectors(move, f, a, a.Uint(4)) })
	})
}

// maxVectors is Linux's limit.
const maxVectors = 1024

func (p *Process) moveVectors(move mover, f *File, a *wasm.Args, result uint32) error {
	if a.Uint(2) > maxVectors {
		return EINVAL
	}
	views := make([][]byte, a.Uint(2))
	for i := range views {
		vector := a.Uint(1) + 8*uint32(i)
		views[i] = p.Bytes(p.Uint32(vector), p.Uint32(vector+4))
	}
	n, err := move(p, f, views...)
	p.PutUint32(result, uint32(n))
	return err
}

func (p *Process) seek(f *File, offset int64, whence int, result uint32) error {
	position, err := f.Seek(offset, whence)
	p.PutUint64(result, uint64(position))
	return err
}

func renumber(p *Process, f *File, a *wasm.Args) error {
	if _, err := p.File(a.Int(1)); err != nil || a.Int(0) == a.Int(1) {
		return err
	}
	p.set(a.Int(1), f.retain())
	return p.CloseFD(a.Int(0))
}

// The flags and rights of a descriptor.
const (
	appendFlag      = 1
	nonBlockingFlag = 4
	readRight       = 1 << 1
	writeRight      = 1 << 6
	allRights       = 1<<30 - 1
)

// fileType is WASI's number for a kind of file. It has none for a pipe.
func fileType(mode fs.FileMode) uint64 {
	switch {
	case mode.IsDir():
		return 3
	case mode.IsRegular():
		return 4
	case mode&fs.ModeSymlink != 0:
		return 7
	}
	return 0 // a character device would be taken for a terminal
}

func describe(p *Process, f *File, a *wasm.Args) error {
	var flags, rights uint64 = 0, allRights
	if f.Flag&vfs.Append != 0 {
		flags |= appendFlag
	}
	if f.NonBlocking {
		flags |= nonBlockingFlag
	}
	if f.Flag&vfs.Read == 0 {
		rights &^= readRight
	}
	if f.Flag&vfs.Write == 0 {
		rights &^= writeRight
	}
	p.PutUint64(a.Uint(1), fileType(f.Stat().Mode)|flags<<16, rights, allRights)
	return nil
}

func setFlags(_ *Process, f *File, a *wasm.Args) error {
	if appends := a.Int(1)&appendFlag != 0; appends != (f.Flag&vfs.Append != 0) {
		return ENOSYS
	}
	f.NonBlocking = a.Int(1)&nonBlockingFlag != 0
	return nil
}

func (p *Process) putStat(address uint32, info vfs.Info) {
	nanoseconds := func(t time.Time) uint64 {
		if t.Unix() < 0 {
			return 0
		}
		return uint64(t.UnixNano())
	}
	p.PutUint64(address, info.Device, info.Inode, fileType(info.Mode), uint64(info.Links), uint64(info.Size),
		nanoseconds(info.AccessTime), nanoseconds(info.ModTime), nanoseconds(info.ChangeTime))
}

// times reads three arguments: the times of access and of change, and which to set.
func (p *Process) times(a *wasm.Args, first int) vfs.Attrs {
	const given, now = 1, 2
	pick := func(argument, flags int) *time.Time {
		switch {
		case flags&now != 0:
			return new(p.System.Now())
		case flags&given != 0:
			return new(time.Unix(0, a.Long(argument)))
		}
		return nil
	}
	flags := a.Int(first + 2)
	return vfs.Attrs{AccessTime: pick(first, flags), ModTime: pick(first+1, flags>>2)}
}

// Preopen opens a directory that a WASI guest will know by name.
func (p *Process) Preopen(name, dir string) error {
	fd, err := p.Open(dir, vfs.Read, 0, OpenOptions{Directory: true})
	if err == nil {
		p.descriptors[fd].preopen = name
	}
	return err
}

func preopenSize(p *Process, f *File, a *wasm.Args) error {
	if f.preopen == "" {
		return EBADF
	}
	p.PutUint32(a.Uint(1), 0, uint32(len(f.preopen)))
	return nil
}

func preopenName(p *Process, f *File, a *wasm.Args) error {
	if f.preopen == "" {
		return EBADF
	}
	if copy(p.Bytes(a.Uint(1), a.Uint(2)), f.preopen) < len(f.preopen) {
		return ENAMETOOLONG
	}
	return nil
}

// readDir fills the buffer to its end, with a part of an entry if need be, since a
// buffer that is not full means that the directory has no more.
func readDir(p *Process, f *File, a *wasm.Args) error {
	buffer, used := p.Bytes(a.Uint(1), a.Uint(2)), 0
	f.next = int(min(uint64(a.Long(3)), uint64(len(f.entries))))
	err := p.ReadDir(f, func(entry vfs.Info, next int) bool {
		record := binary.LittleEndian.AppendUint64(nil, uint64(next))
		record = binary.LittleEndian.AppendUint64(record, max(entry.Inode, 1)) // zero would mean a deleted entry
		record = binary.LittleEndian.AppendUint64(record, uint64(len(entry.Name))|fileType(entry.Mode)<<32)
		used += copy(buffer[used:], append(record, entry.Name...))
		return used < len(buffer)
	})
	p.PutUint32(a.Uint(4), uint32(used))
	return err
}
