package posix

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/internal/system/pipe"
	"github.com/vbash-dev/vbash/vfs"
)

// atomicWrite is how much a pipe that polls as writable takes without waiting.
const atomicWrite = 4096

// ownPipe is a pipe that the guest made. Unlike the shell's, it can be polled.
type ownPipe struct {
	pipe    pipe.Pipe
	process *Process
	held    atomic.Int64
	broken  atomic.Bool
}

// Pipe returns the descriptors of a new pipe.
func (p *Process) Pipe() (read, write int, err error) {
	if int(p.pipes.Add(1)) > p.pipesCharged {
		p.Meter.Alloc(pipe.Capacity)
		p.pipesCharged++
	}
	own := &ownPipe{process: p}
	own.pipe.Attach(1, 1)
	reader := newFile(own, vfs.Read, func() error {
		own.broken.Store(true)
		own.pipe.Attach(-1, 0)
		p.pipes.Add(-1)
		p.notify()
		return nil
	})
	writer := newFile(own, vfs.Write, func() error {
		own.pipe.Attach(0, -1)
		p.notify()
		return nil
	})
	if read, err = p.install(reader, 0); err != nil {
		return 0, 0, err
	}
	if write, err = p.install(writer, 0); err != nil {
		p.set(read, nil)
	}
	return read, write, err
}

func (o *ownPipe) Read(data []byte) (int, error)  { return o.ReadContext(o.process.ctx, data) }
func (o *ownPipe) Write(data []byte) (int, error) { return o.WriteContext(o.process.ctx, data) }

func (o *ownPipe) ReadContext(ctx context.Context, data []byte) (int, error) {
	n, err := o.pipe.Read(ctx, data)
	o.held.Add(-int64(n))
	o.process.notify()
	return n, err
}

// WriteContext writes in parts, so that a guest which polls hears of the first before
// the pipe is full.
func (o *ownPipe) WriteContext(ctx context.Context, data []byte) (total int, err error) {
	for part := range slices.Chunk(data, atomicWrite) {
		n, err := o.pipe.Write(ctx, part)
		total += n
		o.held.Add(int64(n))
		o.process.notify()
		if errors.Is(err, pipe.ErrBroken) {
			return total, vfs.ErrBrokenPipe
		} else if err != nil {
			return total, err
		}
	}
	return total, nil
}

func (p *Process) notify() {
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// ready reports whether a read, or a write, would return at once. The shell's streams
// cannot be asked, and count as ready.
func (f *File) ready(write bool) bool {
	switch stream := f.stream.(type) {
	case *ownPipe:
		if write {
			return f.Flag&vfs.Write != 0 && (stream.broken.Load() || stream.held.Load() <= pipe.Capacity-atomicWrite)
		}
		return f.Flag&vfs.Read != 0 && stream.pipe.Ready()
	case *Child:
		return !write && stream.done.Load()
	}
	return true
}

// Ready returns what poll(2) would say of a file now.
func (f *File) Ready() (readable, writable, broken bool) {
	own, ok := f.stream.(*ownPipe)
	return f.ready(false), f.ready(true), ok && own.broken.Load()
}

// Forever is the timeout of a wait that has none.
const Forever = time.Duration(1<<63 - 1)

// Await waits until done returns true or the timeout passes, and reports which. It asks
// again whenever a pipe or a child of the guest changes.
func (p *Process) Await(timeout time.Duration, done func() bool) bool {
	if done() {
		return true
	}
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	defer func(since time.Time) { p.waited += time.Since(since) }(time.Now())
	for {
		select {
		case <-timer.C:
			return done()
		case <-p.changed:
		case <-p.ctx.Done():
		}
		p.Meter.Check()
		if done() {
			return true
		}
	}
}
