package shell

import (
	"cmp"
	"io"
	"path"
	"slices"
	"time"

	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// Image is the program that a process runs. Its subshells share it.
type Image struct {
	Path string
	Args []string
}

// Exec records that the process now runs a program. The image must not change afterwards.
func (p *Process) Exec(image *Image) { p.image.Store(image) }

// Kernel returns the sandbox's tables for a command that runs in the shell's
// process. own says that the process ends with the command.
func (sh *State) Kernel(own bool) system.Kernel { return kernel{sh.Machine, sh.Proc.Pid, own} }

type kernel struct {
	m   *Machine
	pid int
	own bool
}

func (k kernel) Self() (int, bool) { return k.pid, k.own }

func (k kernel) Processes() []system.Process {
	now := k.m.Now()
	k.m.mu.Lock()
	defer k.m.mu.Unlock()
	list := make([]system.Process, 0, len(k.m.processes))
	for _, p := range k.m.processes {
		if p.ctx.Err() != nil {
			continue // The process was killed, and has yet to notice.
		}
		image := cmp.Or(p.image.Load(), &Image{Path: "bash", Args: []string{"bash"}})
		list = append(list, system.Process{
			Pid: p.Pid, Parent: p.parent, Name: path.Base(image.Path), Args: image.Args, Started: now.Add(p.started - time.Since(epoch)),
		})
	}
	slices.SortFunc(list, func(a, b system.Process) int { return a.Pid - b.Pid })
	return list
}

// epoch makes a process's age cost one reading of the monotonic clock, and none
// of the sandbox's, which a host may advance with each reading.
var epoch = time.Now()

func (k kernel) Kill(pid, signal int) bool {
	p := k.m.Process(pid)
	if p != nil && signal != 0 {
		p.Signal(signal)
	}
	return p != nil
}

// fileLock is one open file's lock on an inode.
type fileLock struct {
	device, inode uint64
	kind          system.LockKind
	holder        io.Closer
	stream        *Stream // if the holder is behind a descriptor
}

func (k kernel) Lock(file io.Closer, kind system.LockKind) bool {
	lock := fileLock{kind: kind, holder: file}
	if s, ok := StreamBehind(file); ok && s != nil {
		defer s.Release()
		lock.holder, lock.stream = s.File, s
	}
	if info, err := lock.holder.(vfs.File).Stat(); err == nil {
		lock.device, lock.inode = info.Device, info.Inode
	}
	k.m.mu.Lock()
	defer k.m.mu.Unlock()
	// As on Linux, changing a lock's kind first gives it up.
	k.m.locks = slices.DeleteFunc(k.m.locks, func(l fileLock) bool {
		return l.holder == lock.holder || l.stream != nil && l.stream.refs.Load() == 0
	})
	if kind == system.Unlock {
		return true
	}
	for _, l := range k.m.locks {
		if l.device == lock.device && l.inode == lock.inode && max(l.kind, kind) == system.Exclusive {
			return false
		}
	}
	k.m.locks = append(k.m.locks, lock)
	return true
}
