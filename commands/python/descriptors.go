package python

import (
	"io/fs"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

// descriptorCalls are the system calls on open files that WASI does not cover.
func descriptorCalls() map[string]syscall {
	nothingToDo := onFile(func(*process, *posix.File, *wasm.Args) (int, error) { return 0, nil }) // no write is deferred
	return map[string]syscall{
		"__syscall_dup":  onFile(func(p *process, f *posix.File, _ *wasm.Args) (int, error) { return p.Dup(f, 0) }),
		"__syscall_dup3": onFile(func(p *process, f *posix.File, a *wasm.Args) (int, error) { return a.Int(1), p.DupTo(f, a.Int(1)) }),
		"__syscall_fstat64": onFile(func(p *process, f *posix.File, a *wasm.Args) (int, error) {
			p.putStat(a.Uint(1), f.Stat())
			return 0, nil
		}),
		"__syscall_ftruncate64": onFile(func(_ *process, f *posix.File, a *wasm.Args) (int, error) { return 0, f.Truncate(a.Long(1)) }),
		"__syscall_fallocate": onFile(func(_ *process, f *posix.File, a *wasm.Args) (int, error) {
			return 0, f.Allocate(a.Long(2) + a.Long(3))
		}),
		"__syscall_fdatasync":  nothingToDo,
		"__syscall_fadvise64":  nothingToDo,
		"__syscall_fcntl64":    onFile(control),
		"__syscall_ioctl":      onFile(controlDevice),
		"__syscall_getdents64": onFile(readEntries),
		"__syscall_pipe":       makePipe,
		"__syscall_poll":       poll,
		"_mmap_js":             mapFile,
		"_msync_js":            writeMapping,
		"_munmap_js":           writeMapping,
	}
}

func onFile(call func(p *process, f *posix.File, a *wasm.Args) (int, error)) syscall {
	return func(p *process, a *wasm.Args) (int, error) {
		f, err := p.File(a.Int(0))
		if err != nil {
			return 0, err
		}
		return call(p, f, a)
	}
}

// control is fcntl(2).
func control(p *process, f *posix.File, a *wasm.Args) (int, error) {
	const dup, getFD, setFD, getFlags, setFlags, getLock, setLock, awaitLock, dupCloseOnExec = 0, 1, 2, 3, 4, 12, 13, 14, 1030
	switch a.Int(1) {
	case dup, dupCloseOnExec:
		return p.Dup(f, int(p.Uint32(a.Uint(2))))
	case getFD:
		return 1, nil // a child inherits nothing but its three streams
	case setFD:
		return 0, nil
	case getFlags:
		return openFlags(f), nil
	case setFlags:
		f.NonBlocking = p.Uint32(a.Uint(2))&openNonBlocking != 0
		return 0, nil
	case getLock, setLock, awaitLock:
		return 0, p.lockRange(f, a)
	}
	return 0, posix.EINVAL
}

func openFlags(f *posix.File) int {
	flags := map[vfs.Flag]int{vfs.Write: openWriteOnly, vfs.Read | vfs.Write: openReadWrite}[f.Flag&(vfs.Read|vfs.Write)]
	if f.Flag&vfs.Append != 0 {
		flags |= openAppend
	}
	if f.NonBlocking {
		flags |= openNonBlocking
	}
	return flags
}

// controlDevice is ioctl(2). No file of the sandbox is a terminal.
func controlDevice(p *process, f *posix.File, a *wasm.Args) (int, error) {
	const setNonBlocking = 0x5421
	if a.Int(1) != setNonBlocking {
		return 0, posix.ENOTTY
	}
	f.NonBlocking = p.Uint32(p.Uint32(a.Uint(2))) != 0
	return 0, nil
}

func readEntries(p *process, f *posix.File, a *wasm.Args) (used int, err error) {
	const entrySize, nameAt = 280, 19
	err = p.ReadDir(f, func(entry vfs.Info, next int) bool {
		if used+entrySize > a.Int(2) {
			return false
		}
		address := a.Uint(1) + uint32(used)
		clear(p.Bytes(address, entrySize))
		p.PutUint64(address, max(entry.Inode, 1), uint64(next))
		p.PutUint32(address+16, entrySize|filemode.Raw(entry.Mode&fs.ModeType)>>12<<16)
		copy(p.Bytes(address+nameAt, entrySize-nameAt-1), entry.Name)
		used += entrySize
		return true
	})
	return used, err
}

func makePipe(p *process, a *wasm.Args) (int, error) {
	read, write, err := p.Pipe()
	p.PutUint32(a.Uint(0), uint32(read), uint32(write))
	return 0, err
}

func poll(p *process, a *wasm.Args) (ready int, err error) {
	timeout := posix.Forever
	if a.Int(2) >= 0 {
		timeout = milliseconds(float64(a.Int(2)))
	}
	err = p.await(timeout, func() bool {
		ready = 0
		for i := range a.Uint(1) {
			entry := a.Uint(0) + 8*i
			wanted := p.Uint32(entry+4) & 0xffff
			events := p.events(int(int32(p.Uint32(entry))), wanted)
			p.PutUint32(entry+4, wanted|events<<16)
			ready += int(min(events, 1))
		}
		return ready > 0
	})
	return ready, err
}

func (p *process) events(fd int, wanted uint32) (events uint32) {
	const in, out, failed, invalid = 1, 4, 8, 32
	f, err := p.File(fd)
	switch {
	case fd < 0:
		return 0
	case err != nil:
		return invalid
	}
	readable, writable, broken := f.Ready()
	if readable {
		events |= wanted & in
	}
	if writable {
		events |= wanted & out
	}
	if broken {
		events |= failed
	}
	return events
}

// mapFile is mmap(2), as a copy of the file in the guest's heap.
func mapFile(p *process, a *wasm.Args) (int, error) {
	const alignment = 1 << 16
	f, err := p.File(a.Int(3))
	if err != nil {
		return 0, err
	}
	address := p.Call32("emscripten_builtin_memalign", alignment, a.Uint(0))
	if address == 0 {
		return 0, posix.ENOMEM
	}
	p.PutUint32(a.Uint(5), 1) // the C library is to free it
	p.PutUint32(a.Uint(6), address)
	clear(p.Bytes(address, a.Uint(0)))
	return 0, f.At(a.Long(4), func() error {
		_, err := p.Read(f, p.Bytes(address, a.Uint(0)))
		return err
	})
}

// writeMapping writes such a copy back, if it is shared and may have been changed.
func writeMapping(p *process, a *wasm.Args) (int, error) {
	const writable, private = 2, 2
	if a.Int(2)&writable == 0 || a.Int(3)&private != 0 {
		return 0, nil
	}
	f, err := p.File(a.Int(4))
	if err != nil {
		return 0, err
	}
	return 0, f.At(a.Long(5), func() error {
		_, err := p.Write(f, p.Bytes(a.Uint(0), a.Uint(1)))
		return err
	})
}
