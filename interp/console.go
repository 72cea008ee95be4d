package interp

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/text/view"
	"github.com/vbash-dev/vbash/vfs"
)

// console is the host's end of a shell's three standard streams.
type console struct {
	in             source
	mu             sync.Mutex // one lock for both, so that a shared writer sees the true order
	stdout, stderr sink
	written        int64
}

// connect gives a shell the console's streams.
func (c *console) connect(sh *shell.State) {
	c.stdout.console, c.stderr.console = c, c
	sh.Files.Set(2, shell.NewStream(&c.stderr))
	sh.Files.Set(1, shell.NewStream(&c.stdout))
	sh.Files.Set(0, shell.NewStream(&c.in))
}

// open points the streams at a run's reader and writers. What jobs wrote since the
// last run comes first.
func (c *console) open(caller context.Context, req *shell.Request) {
	c.in.reset(caller, req.Stdin)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.written = 0
	c.stdout.open(req.Stdout)
	c.stderr.open(req.Stderr)
}

// take ends a run's use of the console, and returns what it captured and how much was written.
func (c *console) take() (stdout, stderr string, written int64) {
	c.in.reset(context.Background(), nil)
	c.mu.Lock()
	defer c.mu.Unlock()
	written, c.written = c.written, 0
	return c.stdout.take(), c.stderr.take(), written
}

// announce writes a message to standard error, whatever the output limit.
func (c *console) announce(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stderr.midLine {
		message = "\n" + message
	}
	_ = c.stderr.put([]byte(message)) // If this fails, the host still gets the message as an error.
}

// sink is standard output or error.
type sink struct {
	shell.PipeLike
	console *console
	to      io.Writer // nil captures
	buf     []byte
	midLine bool
}

func (s *sink) open(to io.Writer) {
	s.to = to
	if to != nil && len(s.buf) > 0 {
		_ = s.put(s.buf) // If this fails, so will the script's next write.
		s.buf = nil
	}
}

func (s *sink) take() string {
	text := view.String(s.buf)
	s.to, s.buf, s.midLine = nil, nil, false
	return text
}

func (s *sink) put(p []byte) error {
	if len(p) == 0 {
		return nil
	}
	s.midLine = p[len(p)-1] != '\n'
	if s.to == nil {
		s.buf = append(s.buf, p...)
	} else if _, err := s.to.Write(p); err != nil {
		return vfs.ErrBrokenPipe
	}
	return nil
}

func (s *sink) ReadContext(context.Context, []byte) (int, error) { return 0, vfs.ErrBadFile }

func (s *sink) WriteContext(ctx context.Context, p []byte) (int, error) {
	c, b := s.console, budget.From(ctx)
	if b == nil {
		return 0, vfs.ErrBadFile
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	n := int(max(min(int64(len(p)), b.Limits.Output-c.written), 0))
	c.written += int64(n)
	if err := s.put(p[:n]); err != nil || n == len(p) {
		return n, err
	}
	err := &budget.LimitError{Limit: budget.Output, Value: b.Limits.Output}
	b.Stop(err)
	return n, err
}

// source is standard input. A reader that may block is read in a goroutine, so
// that the run can stop meanwhile.
type source struct {
	shell.PipeLike
	mu      sync.Mutex
	caller  context.Context
	from    io.Reader
	buf     []byte
	err     error
	reading chan struct{} // closed when the read in progress ends
}

func (s *source) reset(caller context.Context, from io.Reader) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.caller, s.from, s.buf, s.err, s.reading = caller, from, nil, nil, nil
}

// Stat shows a device where the host gave no input, or gave a terminal or its own
// null device. rg searches the directory then, and not its input.
func (s *source) Stat() (vfs.Info, error) {
	s.mu.Lock()
	from := s.from
	s.mu.Unlock()
	device := from == nil
	if file, ok := from.(fs.File); ok {
		host, err := file.Stat()
		device = err == nil && host.Mode()&fs.ModeCharDevice != 0
	}
	info, err := s.PipeLike.Stat()
	if device {
		info.Mode = fs.ModeDevice | fs.ModeCharDevice | 0o666
	}
	return info, err
}

func (s *source) WriteContext(context.Context, []byte) (int, error) { return 0, vfs.ErrBadFile }

func (s *source) ReadContext(ctx context.Context, p []byte) (int, error) { return s.read(ctx, p, nil) }

// ReadUntil reads no further than delim.
func (s *source) ReadUntil(ctx context.Context, p []byte, delim byte) (int, error) {
	return s.read(ctx, p, []byte{delim})
}

// Ready reports whether a read would return at once.
func (s *source) Ready() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fill() == nil
}

func (s *source) read(ctx context.Context, p, delim []byte) (int, error) {
	s.mu.Lock()
	for wait := s.fill(); wait != nil; wait = s.fill() {
		s.mu.Unlock()
		select {
		case <-wait:
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
		s.mu.Lock()
	}
	defer s.mu.Unlock()
	if len(s.buf) == 0 {
		// A reader that watches the caller's context can see its end before the run does.
		if b := budget.From(ctx); b != nil && s.caller != nil && s.caller.Err() != nil {
			b.Stop(context.Cause(s.caller))
		}
		return 0, s.err
	}
	next := s.buf[:min(len(p), len(s.buf))]
	if i := bytes.Index(next, delim); delim != nil && i >= 0 {
		next = next[:i+1]
	}
	s.buf = s.buf[len(next):]
	return copy(p, next), nil
}

// fill makes sure that there are bytes or an error to hand out. If it has to wait for the
// host's reader, it returns a channel that is closed when that is done.
func (s *source) fill() chan struct{} {
	if len(s.buf) > 0 || s.err != nil || s.reading != nil {
		return s.reading
	}
	switch from := s.from.(type) {
	case nil:
		s.err = io.EOF
	case *strings.Reader, *bytes.Reader, *bytes.Buffer:
		s.buf, s.err = readSome(from, min(from.(interface{ Len() int }).Len()+1, sourceChunk))
	default:
		done := make(chan struct{})
		s.reading = done
		go func() {
			defer close(done)
			buf, err := readSome(from, sourceChunk)
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.reading == done {
				s.buf, s.err, s.reading = buf, err, nil
			}
		}()
	}
	return s.reading
}

const sourceChunk = 64 << 10

func readSome(from io.Reader, size int) (data []byte, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = internalError{r}
		}
	}()
	buf := make([]byte, size)
	n, err := io.ReadAtLeast(from, buf, 1)
	return buf[:n], err
}
