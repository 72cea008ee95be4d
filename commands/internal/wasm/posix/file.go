package posix

import (
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// File is an open file, which several descriptors and children may share.
type File struct {
	Path        string // empty for a stream that was not opened by name
	Flag        vfs.Flag
	NonBlocking bool     // only a pipe of the guest's own heeds it
	LockedAt    []uint64 // where the ranges start that the guest has locked for writing

	stream  any
	close   func() error
	refs    atomic.Int32
	locked  bool
	preopen string     // the name by which WASI offers this directory
	entries []vfs.Info // of a directory that is being read
	next    int        // the first of them that has not been read
}

func newFile(stream any, flag vfs.Flag, close func() error) *File {
	f := &File{stream: stream, Flag: flag, close: close}
	f.refs.Store(1)
	return f
}

func (f *File) retain() *File {
	f.refs.Add(1)
	return f
}

func (f *File) release() error {
	if f != nil && f.refs.Add(-1) == 0 && f.close != nil {
		return f.close()
	}
	return nil
}

// discard releases a file where the guest cannot be told of a failure. The command reports it at its end.
func (p *Process) discard(f *File) {
	if err := f.release(); err != nil {
		p.lostWrite.Store(&err)
	}
}

// Stat describes the file.
func (f *File) Stat() vfs.Info { return tool.StreamInfo(f.stream) }

// Seek moves the file's offset. For a directory, it can only go back to the start.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	seeker, ok := f.stream.(io.Seeker)
	switch {
	case !ok:
		return 0, ESPIPE
	case whence < io.SeekStart || whence > io.SeekEnd:
		return 0, EINVAL
	case f.next > 0 && whence == io.SeekStart:
		f.next = 0
		return 0, nil
	}
	return seeker.Seek(offset, whence)
}

// Truncate sets the file's size.
func (f *File) Truncate(size int64) error {
	file, ok := f.stream.(vfs.File)
	if !ok || f.Flag&vfs.Write == 0 {
		return EINVAL
	}
	return file.Truncate(size)
}

// Allocate makes the file at least size bytes long.
func (f *File) Allocate(size int64) error {
	if f.Stat().Size >= size {
		return nil
	}
	return f.Truncate(size)
}

// At calls transfer with the file's offset moved, and then moves it back.
func (f *File) At(offset int64, transfer func() error) error {
	was, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	if _, err := f.Seek(offset, io.SeekStart); err != nil {
		return err
	}
	defer tool.Seek(f, was, io.SeekStart)
	return transfer()
}

// maxDescriptors is the usual limit of a Linux process.
const maxDescriptors = 1024

// File returns what a descriptor is open on.
func (p *Process) File(fd int) (*File, error) {
	if fd < 0 || fd >= len(p.descriptors) || p.descriptors[fd] == nil {
		return nil, EBADF
	}
	return p.descriptors[fd], nil
}

// install gives f the first free descriptor from lowest on, and takes over its reference.
func (p *Process) install(f *File, lowest int) (int, error) {
	for fd := max(lowest, 0); fd < maxDescriptors; fd++ {
		if fd >= len(p.descriptors) || p.descriptors[fd] == nil {
			p.set(fd, f)
			return fd, nil
		}
	}
	p.discard(f)
	return 0, EMFILE
}

func (p *Process) set(fd int, f *File) {
	for fd >= len(p.descriptors) {
		p.descriptors = append(p.descriptors, nil)
	}
	p.discard(p.descriptors[fd])
	p.descriptors[fd] = f
}

// Dup gives f another descriptor, from lowest on.
func (p *Process) Dup(f *File, lowest int) (int, error) { return p.install(f.retain(), lowest) }

// DupTo makes fd a descriptor of f, and closes what it was open on.
func (p *Process) DupTo(f *File, fd int) error {
	if fd < 0 || fd >= maxDescriptors {
		return EBADF
	}
	p.set(fd, f.retain())
	return nil
}

// CloseFD closes a descriptor.
func (p *Process) CloseFD(fd int) error {
	f, err := p.File(fd)
	if err != nil {
		return err
	}
	p.descriptors[fd] = nil
	return f.release()
}

// Lock is flock(2), and reports false where that would wait.
func (p *Process) Lock(f *File, kind system.LockKind) (bool, error) {
	file, ok := f.stream.(vfs.File)
	if !ok {
		return false, EINVAL
	}
	if !f.locked && f.close != nil {
		closeFile := f.close
		f.locked = true
		f.close = func() error {
			p.System.Kernel().Lock(file, system.Unlock)
			return closeFile()
		}
	}
	return p.System.Kernel().Lock(file, kind), nil
}

const bufferSize = 64 << 10

func (p *Process) transferBuffer() []byte {
	if p.buffer == nil {
		p.Meter.Alloc(bufferSize)
		p.buffer = make([]byte, bufferSize)
	}
	return p.buffer
}

// Read fills the views of the guest's memory in turn. It stops early where going on
// might wait. At the end of the file it returns 0 and no error.
func (p *Process) Read(f *File, views ...[]byte) (total int, err error) {
	reader, ok := f.stream.(io.Reader)
	if !ok || f.Flag&vfs.Read == 0 {
		return 0, EBADF
	}
	if f.NonBlocking && !f.ready(false) {
		return 0, EAGAIN
	}
	buffer := p.transferBuffer()
	for _, view := range views {
		for part := range slices.Chunk(view, len(buffer)) {
			p.Meter.Check()
			if total > 0 && !f.Stat().IsRegular() {
				return total, nil
			}
			n, err := reader.Read(buffer[:len(part)])
			total += copy(part, buffer[:n])
			if err != nil && !errors.Is(err, io.EOF) && total == 0 {
				return 0, err
			}
			if n < len(part) {
				return total, nil
			}
		}
	}
	return total, nil
}

// Write writes the views of the guest's memory. Small ones go together, so that a line
// is not torn apart by another writer's.
func (p *Process) Write(f *File, views ...[]byte) (total int, err error) {
	writer, ok := f.stream.(io.Writer)
	if !ok || f.Flag&vfs.Write == 0 {
		return 0, EBADF
	}
	size := bufferSize
	if f.NonBlocking {
		size = atomicWrite
	}
	for len(views) > 0 && err == nil {
		p.Meter.Check()
		if f.NonBlocking && !f.ready(true) {
			err = EAGAIN
			break
		}
		var part []byte
		part, views = gather(p.transferBuffer()[:0:size], views)
		var n int
		n, err = writer.Write(part)
		total += n
	}
	switch {
	case errors.Is(err, vfs.ErrBrokenPipe) && !p.IgnoresSigPipe:
		panic(budget.Abort{Cause: system.SigPipe})
	case p.Errno(err) != 0 && total == 0:
		return 0, err
	}
	return total, nil
}

// gather fills the capacity of buffer from views, and returns what is left of them.
func gather(buffer []byte, views [][]byte) (filled []byte, rest [][]byte) {
	for len(views) > 0 && len(buffer) < cap(buffer) {
		n := min(len(views[0]), cap(buffer)-len(buffer))
		buffer = append(buffer, views[0][:n]...)
		views[0] = views[0][n:]
		if len(views[0]) == 0 {
			views = views[1:]
		}
	}
	return buffer, views
}
