// Package posix is the operating system that a WebAssembly guest sees: descriptors,
// files, pipes, children and clocks, all of them the sandbox's. [WASI] offers it as
// WASI preview 1, and an adapter can offer it under other names.
package posix

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// Process is a guest's view of the sandbox. It belongs to one goroutine.
type Process struct {
	*wasm.Guest // set by the adapter, once it has started one

	Args, Env []string
	Dir       string
	Umask     fs.FileMode
	System    system.System
	Meter     *budget.Meter
	// Private, if set, returns the file system for a name that only this guest has, or nil.
	Private func(name string) vfs.FS
	// IgnoresSigPipe makes a write to a closed pipe an error, and not the guest's end.
	IgnoresSigPipe bool

	ctx         context.Context
	fs          vfs.FS
	started     time.Time
	waited      time.Duration
	stderr      io.Writer
	descriptors []*File
	listed      int           // how many entries of directories are charged
	buffer      []byte        // stands between the guest's memory and a file, which could keep a slice
	changed     chan struct{} // has a value when a pipe or a child may have become ready
	children    []*Child
	spawned     int

	pipes        atomic.Int32 // how many are open for reading; a child may close one
	pipesCharged int
	lostWrite    atomic.Pointer[error]
}

// New returns a process with a command's streams. The caller closes it.
func New(meter *budget.Meter, command *commands.Process) *Process {
	p := &Process{
		Args: command.Args, Env: command.Environ(), Dir: command.Dir, Umask: command.Umask, System: command.System, Meter: meter,
		stderr: command.Stderr, ctx: meter.Context(), fs: command.FS, started: time.Now(), changed: make(chan struct{}, 1),
	}
	for fd, stream := range []any{command.Stdin, command.Stdout, command.Stderr} {
		flag := vfs.Write
		if fd == 0 {
			flag = vfs.Read
		}
		p.descriptors = append(p.descriptors, newFile(stream, flag, nil))
	}
	return p
}

// Close closes the descriptors and the guest.
func (p *Process) Close() {
	p.closeFiles()
	if p.Guest != nil {
		p.Guest.Close()
	}
}

// closeFiles closes every descriptor.
func (p *Process) closeFiles() {
	for _, f := range p.descriptors {
		p.discard(f)
	}
	p.descriptors = nil
}

// Elapsed is the monotonic clock. Like sleep, it is real whatever the sandbox's clock says.
func (p *Process) Elapsed() time.Duration { return time.Since(p.started) }

// Errno is an error number of WASI, which Emscripten shares.
type Errno int64

func (e Errno) Error() string { return "errno " + strconv.Itoa(int(e)) }

// The error numbers that are given here.
const (
	E2BIG        Errno = 1
	EACCES       Errno = 2
	EAGAIN       Errno = 6
	EBADF        Errno = 8
	EBUSY        Errno = 10
	ECHILD       Errno = 12
	EEXIST       Errno = 20
	EFBIG        Errno = 22
	EINTR        Errno = 27
	EINVAL       Errno = 28
	EIO          Errno = 29
	EISDIR       Errno = 31
	ELOOP        Errno = 32
	EMFILE       Errno = 33
	ENAMETOOLONG Errno = 37
	ENOENT       Errno = 44
	ENOMEM       Errno = 48
	ENOSPC       Errno = 51
	ENOSYS       Errno = 52
	ENOTDIR      Errno = 54
	ENOTEMPTY    Errno = 55
	ENOTSOCK     Errno = 57
	ENOTSUP      Errno = 138 // as Emscripten numbers it
	ENOTTY       Errno = 59
	EPERM        Errno = 63
	EPIPE        Errno = 64
	ERANGE       Errno = 68
	EROFS        Errno = 69
	ESPIPE       Errno = 70
	ESRCH        Errno = 71
	EXDEV        Errno = 75
)

// errnos pairs the sandbox's errors with their numbers, the more particular first.
var errnos = []struct {
	err    error
	number Errno
}{
	{fs.ErrNotExist, ENOENT}, {vfs.ErrNotDir, ENOTDIR}, {vfs.ErrIsDir, EISDIR}, {vfs.ErrNotEmpty, ENOTEMPTY},
	{vfs.ErrLoop, ELOOP}, {vfs.ErrNameTooLong, ENAMETOOLONG}, {vfs.ErrCrossDevice, EXDEV}, {vfs.ErrReadOnly, EROFS},
	{vfs.ErrNotPermitted, EPERM}, {vfs.ErrBusy, EBUSY}, {vfs.ErrNoSpace, ENOSPC}, {vfs.ErrTooLarge, EFBIG},
	{vfs.ErrBadFile, EBADF}, {vfs.ErrIllegalSeek, ESPIPE}, {vfs.ErrBrokenPipe, EPIPE}, {fs.ErrExist, EEXIST},
	{fs.ErrPermission, EACCES}, {fs.ErrInvalid, EINVAL}, {errors.ErrUnsupported, ENOSYS},
}

// Errno returns the number for err, and 0 for nil. An error that is a limit or a stop
// ends the command instead.
func (p *Process) Errno(err error) Errno {
	if err == nil {
		return 0
	}
	if limit, ok := errors.AsType[*budget.LimitError](err); ok {
		p.Meter.Exceed(limit.Limit, limit.Value)
	}
	p.Meter.Check()
	if number, ok := errors.AsType[Errno](err); ok {
		return number
	}
	for _, known := range errnos {
		if errors.Is(err, known.err) {
			return known.number
		}
	}
	return EIO
}

// Finish runs a guest's main function, and returns what its command should. A trap is
// reported, with the status of a process that aborted.
func (p *Process) Finish(main func() int) error {
	const aborted = 128 + 6
	name := p.Args[0]
	status, err := wasm.Run(main)
	if err != nil {
		fmt.Fprintf(p.stderr, "%s: fatal: %v\n", name, err)
		return commands.ExitStatus(aborted)
	}
	p.awaitChildren()
	if lost := p.lostWrite.Load(); lost != nil {
		return errors.New("write error: " + vfs.Reason(*lost))
	}
	if status != 0 {
		return commands.ExitStatus(status)
	}
	return nil
}
