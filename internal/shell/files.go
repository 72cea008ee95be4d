package shell

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system/pipe"
	"github.com/vbash-dev/vbash/vfs"
)

// PipeLike is a vfs.File that looks like a pipe and can do nothing. The files that
// are not in the file system embed it, and add reading or writing.
type PipeLike struct{}

func (PipeLike) Read([]byte) (int, error)  { return 0, vfs.ErrBadFile }
func (PipeLike) Write([]byte) (int, error) { return 0, vfs.ErrBadFile }

// Seek implements vfs.File.
func (PipeLike) Seek(int64, int) (int64, error) { return 0, vfs.ErrIllegalSeek }

// Truncate implements vfs.File.
func (PipeLike) Truncate(int64) error { return fs.ErrInvalid }

// Close implements vfs.File.
func (PipeLike) Close() error { return nil }

// Stat implements vfs.File.
func (PipeLike) Stat() (vfs.Info, error) {
	return vfs.Info{Mode: fs.ModeNamedPipe | 0o600, Links: 1, UID: 1000, GID: 1000}, nil
}

type pipeEnd struct {
	PipeLike
	*pipe.Pipe
	reads, writes bool
}

// NewPipe returns the two ends of a pipe. onFull, which may be nil, is called
// the first time that a writer must wait.
func NewPipe(onFull func()) (r, w *Stream) {
	p := &pipe.Pipe{OnFull: onFull}
	p.Attach(1, 1)
	return NewStream(&pipeEnd{Pipe: p, reads: true}), NewStream(&pipeEnd{Pipe: p, writes: true})
}

func (e *pipeEnd) Read(p []byte) (int, error)  { return e.ReadContext(context.Background(), p) }
func (e *pipeEnd) Write(p []byte) (int, error) { return e.WriteContext(context.Background(), p) }

func (e *pipeEnd) ReadContext(ctx context.Context, p []byte) (int, error) {
	if !e.reads {
		return 0, vfs.ErrBadFile
	}
	return e.Pipe.Read(ctx, p)
}

func (e *pipeEnd) WriteContext(ctx context.Context, p []byte) (int, error) {
	if !e.writes {
		return 0, vfs.ErrBadFile
	}
	n, err := e.Pipe.Write(ctx, p)
	if errors.Is(err, pipe.ErrBroken) {
		err = vfs.ErrBrokenPipe
	}
	return n, err
}

func (e *pipeEnd) Close() error {
	if e.reads {
		e.Attach(-1, 0)
	}
	if e.writes {
		e.Attach(0, -1)
	}
	return nil
}

// bothEnds opens the pipe again for reading and writing, as Linux does for /dev/fd/N.
func (e *pipeEnd) bothEnds() *Stream {
	e.Attach(1, 1)
	return NewStream(&pipeEnd{Pipe: e.Pipe, reads: true, writes: true})
}

// Text is a string being read, such as a here-document.
type Text struct {
	PipeLike
	mu    sync.Mutex
	rest  string
	meter budget.Meter
}

// NewText returns a file that reads text, which is charged until it is closed.
func NewText(ctx context.Context, text string) *Text {
	t := &Text{rest: text}
	t.meter.Bind(ctx)
	if len(text) > 1024 {
		t.meter.Alloc(len(text))
	}
	return t
}

// Swap replaces the text that is left, and returns it.
func (t *Text) Swap(rest string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	old := t.rest
	t.rest = rest
	return old
}

func (t *Text) take(p []byte, delim string) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rest == "" {
		return 0, io.EOF
	}
	next := t.rest[:min(len(p), len(t.rest))]
	if i := strings.Index(next, delim); delim != "" && i >= 0 {
		next = next[:i+1]
	}
	t.rest = t.rest[len(next):]
	return copy(p, next), nil
}

func (t *Text) Read(p []byte) (int, error) { return t.take(p, "") }

// ReadUntil reads no further than delim.
func (t *Text) ReadUntil(_ context.Context, p []byte, delim byte) (int, error) {
	return t.take(p, string([]byte{delim}))
}

// Ready reports that a read never waits.
func (t *Text) Ready() bool { return true }

// Close implements vfs.File.
func (t *Text) Close() error {
	t.meter.Release()
	return nil
}

// Capture collects the output of a command substitution.
type Capture struct {
	PipeLike
	Closed chan struct{} // closed with the last writer

	mu    sync.Mutex
	meter budget.Meter
	buf   []byte
	taken bool
}

// NewCapture returns an empty Capture that charges the run of ctx.
func NewCapture(ctx context.Context) *Capture {
	c := &Capture{Closed: make(chan struct{})}
	c.meter.Bind(ctx)
	return c
}

func (c *Capture) Write(p []byte) (n int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.taken {
		return 0, vfs.ErrBrokenPipe
	}
	if len(p) > cap(c.buf)-len(c.buf) {
		// The writer may be a host's command, which expects an error and not a panic.
		defer func() {
			if abort, ok := recover().(budget.Abort); ok {
				err = abort.Cause
			}
		}()
		c.buf = budget.Grow(&c.meter, c.buf, len(p), 1)
	}
	c.buf = append(c.buf, p...)
	return len(p), nil
}

// Close implements vfs.File.
func (c *Capture) Close() error {
	close(c.Closed)
	return nil
}

// Take returns what was written, which the caller must charge. Later writes fail.
func (c *Capture) Take() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	buf := c.buf
	c.buf, c.taken = nil, true
	c.meter.Release()
	return textOf(buf)
}
