package vfs

import (
	"context"
	"errors"
	"io/fs"

	"github.com/vbash-dev/vbash/internal/system/pipe"
)

// fifo is a named pipe that is open. The Memory's lock guards its ends.
type fifo struct {
	pipe             pipe.Pipe
	readers, writers fifoEnd
}

type fifoEnd struct {
	open    int
	arrived chan struct{} // closed by the next open; nil if nobody waits
}

func (e *fifoEnd) add(n int) {
	e.open += n
	if n > 0 && e.arrived != nil {
		close(e.arrived)
		e.arrived = nil
	}
}

// await returns a channel that the end's next open closes, or nil if it is open.
func (e *fifoEnd) await() <-chan struct{} {
	if e.open == 0 && e.arrived == nil {
		e.arrived = make(chan struct{})
	}
	return e.arrived
}

type fifoFile struct {
	handle
	opener context.Context // ends the waits of Read and Write, which take no context
}

func openFifo(ctx context.Context, h handle) (File, error) {
	f := &fifoFile{h, ctx}
	if peer := f.attach(1); peer != nil {
		select {
		case <-peer:
		case <-ctx.Done():
			_ = f.Close() // a first close cannot fail
			return nil, pathError("open", f.name, context.Cause(ctx))
		}
	}
	return f, nil
}

// attach adds n to the file's ends. If the other end is not open, it returns a
// channel to wait on.
func (f *fifoFile) attach(n int) <-chan struct{} {
	f.m.mu.Lock()
	defer f.m.mu.Unlock()
	q := f.shared.fifo
	var readers, writers int
	if f.flag&Read != 0 {
		readers = n
	}
	if f.flag&Write != 0 {
		writers = n
	}
	q.pipe.Attach(readers, writers)
	q.readers.add(readers)
	q.writers.add(writers)
	if writers == 0 {
		return q.writers.await()
	}
	return q.readers.await()
}

func (f *fifoFile) Close() error {
	err := f.handle.Close()
	if err == nil {
		f.attach(-1)
	}
	return err
}

func (f *fifoFile) usable(op string, need Flag) error {
	f.m.mu.Lock()
	defer f.m.mu.Unlock()
	return f.check(op, need)
}

func (f *fifoFile) Read(p []byte) (int, error)  { return f.ReadContext(f.opener, p) }
func (f *fifoFile) Write(p []byte) (int, error) { return f.WriteContext(f.opener, p) }

func (f *fifoFile) ReadContext(ctx context.Context, p []byte) (int, error) {
	if err := f.usable("read", Read); err != nil {
		return 0, err
	}
	return f.shared.fifo.pipe.Read(ctx, p)
}

func (f *fifoFile) WriteContext(ctx context.Context, p []byte) (int, error) {
	if err := f.usable("write", Write); err != nil {
		return 0, err
	}
	n, err := f.shared.fifo.pipe.Write(ctx, p)
	if errors.Is(err, pipe.ErrBroken) {
		err = pathError("write", f.name, ErrBrokenPipe)
	}
	return n, err
}

// ReadUntil reads no further than delim.
func (f *fifoFile) ReadUntil(ctx context.Context, p []byte, delim byte) (int, error) {
	if err := f.usable("read", Read); err != nil {
		return 0, err
	}
	return f.shared.fifo.pipe.ReadUntil(ctx, p, delim)
}

// Ready reports whether a read would return at once.
func (f *fifoFile) Ready() bool { return f.shared.fifo.pipe.Ready() }

func (f *fifoFile) Seek(int64, int) (int64, error) {
	return 0, pathError("seek", f.name, ErrIllegalSeek)
}

func (f *fifoFile) Truncate(int64) error { return pathError("truncate", f.name, fs.ErrInvalid) }
