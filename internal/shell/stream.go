package shell

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync/atomic"

	"github.com/vbash-dev/vbash/vfs"
)

// Stream is an open file, shared by descriptors and subshells and closed with the
// last of them. A nil Stream is a closed descriptor.
type Stream struct {
	File    vfs.File
	blocker vfs.Blocker
	lender  vfs.Lender
	refs    atomic.Int32

	unread atomic.Pointer[[]byte] // what was given back to a file that cannot seek; nil if nothing

	// These are set for a file that was opened for writing: its name as given, and absolute.
	written, path string
}

// NewStream returns a stream with one reference.
func NewStream(f vfs.File) *Stream {
	s := &Stream{File: f}
	s.blocker, _ = f.(vfs.Blocker)
	s.lender, _ = f.(vfs.Lender)
	s.refs.Store(1)
	return s
}

// Retain adds a reference.
func (s *Stream) Retain() *Stream {
	if s != nil {
		s.refs.Add(1)
	}
	return s
}

func (s *Stream) tryRetain() bool {
	for {
		if n := s.refs.Load(); n == 0 || s.refs.CompareAndSwap(n, n+1) {
			return n > 0
		}
	}
}

// Release drops a reference, for a caller to whom a failure to close means nothing.
func (s *Stream) Release() { _ = s.Close() }

// Close drops a reference. The last closes the file, which is when some file systems
// store what was written, so the error must be reported. It is a [*CloseError].
func (s *Stream) Close() error {
	if s == nil || s.refs.Add(-1) > 0 {
		return nil
	}
	if err := s.File.Close(); err != nil && s.written != "" {
		return &CloseError{s.written, err}
	}
	return nil
}

// CloseError says that what was written to a file may be lost.
type CloseError struct {
	Name string
	Err  error
}

func (e *CloseError) Error() string { return e.Name + ": write error: " + vfs.Reason(e.Err) }
func (e *CloseError) Unwrap() error { return e.Err }

// Read reads, and gives up when ctx ends.
func (s *Stream) Read(ctx context.Context, p []byte) (int, error) {
	if s == nil {
		return 0, vfs.ErrBadFile
	}
	if n, ok := s.reread(p, nil); ok {
		return n, nil
	}
	if s.blocker != nil {
		return s.blocker.ReadContext(ctx, p)
	}
	return s.File.Read(p)
}

// Unread gives back the last bytes that were read, for the next reader.
func (s *Stream) Unread(data []byte) {
	if s == nil || len(data) == 0 {
		return
	}
	if s.blocker == nil {
		_, _ = s.File.Seek(-int64(len(data)), io.SeekCurrent) // A device that cannot seek has no position to keep.
		return
	}
	if later := s.unread.Swap(nil); later != nil {
		data = slices.Concat(data, *later)
	}
	s.unread.Store(&data)
}

// reread takes bytes that were given back, if there are any, and stops after a delim.
func (s *Stream) reread(p, delim []byte) (n int, ok bool) {
	for {
		held := s.unread.Load()
		if held == nil {
			return 0, false
		}
		n = copy(p, *held)
		if i := bytes.Index(p[:n], delim); delim != nil && i >= 0 {
			n = i + 1
		}
		var rest *[]byte
		if n < len(*held) {
			rest = new((*held)[n:])
		}
		if s.unread.CompareAndSwap(held, rest) {
			return n, true
		}
	}
}

// Write writes, and gives up when ctx ends.
func (s *Stream) Write(ctx context.Context, p []byte) (int, error) {
	switch {
	case s == nil:
		return 0, vfs.ErrBadFile
	case s.blocker != nil:
		return s.blocker.WriteContext(ctx, p)
	}
	return s.File.Write(p)
}

// untilReader can stop a read at a delimiter, and say whether one would wait.
type untilReader interface {
	ReadUntil(ctx context.Context, p []byte, delim byte) (int, error)
	Ready() bool
}

// ReadUntil is Read, but leaves all that follows delim for the next reader.
func (s *Stream) ReadUntil(ctx context.Context, p []byte, delim byte) (int, error) {
	if s == nil {
		return 0, vfs.ErrBadFile
	}
	if n, ok := s.reread(p, []byte{delim}); ok {
		return n, nil
	}
	if r, ok := s.File.(untilReader); ok {
		return r.ReadUntil(ctx, p, delim)
	}
	if s.blocker != nil {
		return s.Read(ctx, p[:1])
	}
	n, err := s.File.Read(p)
	if i := bytes.IndexByte(p[:n], delim); i >= 0 && i+1 < n {
		_, _ = s.File.Seek(int64(i+1-n), io.SeekCurrent) // A device that cannot seek has no position to keep.
		return i + 1, nil
	}
	return n, err
}

// Ready reports whether a read would return at once.
func (s *Stream) Ready() bool {
	r, ok := s.File.(untilReader)
	return !ok || s.unread.Load() != nil || r.Ready()
}

// Port is a stream as one command sees it: its waits end with that command.
type Port struct {
	ctx    context.Context
	stream *Stream
	owns   atomic.Bool
}

type lendingPort struct{ Port }

func newPort(ctx context.Context, s *Stream, owns bool) vfs.File {
	p := &lendingPort{Port{ctx: ctx, stream: s}}
	p.owns.Store(owns)
	if s != nil && s.lender != nil {
		return p
	}
	return &p.Port
}

// StreamBehind returns a new reference to the stream of a Port, and false for any other value.
func StreamBehind(v any) (*Stream, bool) {
	switch p := v.(type) {
	case *Port:
		return p.stream.Retain(), true
	case *lendingPort:
		return p.stream.Retain(), true
	}
	return nil, false
}

func (p *lendingPort) Lend() ([]byte, error) { return p.stream.lender.Lend() }

func (p *Port) Read(b []byte) (int, error) { return p.stream.Read(p.ctx, b) }

func (p *Port) Write(b []byte) (int, error) { return p.stream.Write(p.ctx, b) }

// ReadContext implements vfs.Blocker.
func (p *Port) ReadContext(ctx context.Context, b []byte) (int, error) { return p.stream.Read(ctx, b) }

// WriteContext implements vfs.Blocker.
func (p *Port) WriteContext(ctx context.Context, b []byte) (int, error) {
	return p.stream.Write(ctx, b)
}

// Seek implements vfs.File.
func (p *Port) Seek(offset int64, whence int) (int64, error) {
	if p.stream == nil {
		return 0, vfs.ErrBadFile
	}
	return p.stream.File.Seek(offset, whence)
}

// Stat implements vfs.File.
func (p *Port) Stat() (vfs.Info, error) {
	if p.stream == nil {
		return vfs.Info{}, vfs.ErrBadFile
	}
	return p.stream.File.Stat()
}

// Truncate implements vfs.File.
func (p *Port) Truncate(size int64) error {
	if p.stream == nil {
		return vfs.ErrBadFile
	}
	return p.stream.File.Truncate(size)
}

// Close implements vfs.File. It leaves the shell's own descriptor open.
func (p *Port) Close() error {
	if p.owns.Swap(false) {
		p.stream.Release()
	}
	return nil
}

// Name returns the absolute name of the file, if it was opened by one for writing.
func (p *Port) Name() string {
	if p.stream == nil {
		return ""
	}
	return p.stream.path
}

// Closed reports whether the last reference is gone.
func (s *Stream) Closed() bool { return s.refs.Load() == 0 }
