// Package pipe is a bounded in-memory pipe with Linux's rules: a reader sees the
// end when the last writer closes, and a writer fails when the last reader has.
package pipe

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
)

// Capacity is how many bytes a pipe holds before a writer waits.
const Capacity = 64 << 10

// ErrBroken is what a write returns when no reader is left.
var ErrBroken = errors.New("broken pipe")

// Pipe is the buffer between any number of readers and writers. The zero value
// has no open ends.
type Pipe struct {
	// OnFull, if set before the pipe is used, is called the first time that a writer must wait.
	OnFull func()

	mu               sync.Mutex
	buf              []byte
	start            int // buf[start:] is unread
	readers, writers int
	changed          chan struct{} // closed on the next change; nil if nobody waits
}

// Attach adds to, or with negative counts takes from, the open ends.
func (p *Pipe) Attach(readers, writers int) {
	p.mu.Lock()
	p.readers += readers
	p.writers += writers
	if p.readers == 0 && p.writers == 0 {
		if cap(p.buf) == Capacity {
			buffers.Put((*[Capacity]byte)(p.buf[:Capacity]))
		}
		p.buf, p.start = nil, 0
	}
	p.wake()
	p.mu.Unlock()
}

// Ready reports whether a read would return at once.
func (p *Pipe) Ready() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.start < len(p.buf) || p.writers == 0
}

// Read waits for data, the last writer's close or the end of ctx.
func (p *Pipe) Read(ctx context.Context, out []byte) (int, error) {
	return p.read(ctx, out, -1)
}

// ReadUntil is Read, but takes nothing past the first delim, which leaves the
// rest for the next process.
func (p *Pipe) ReadUntil(ctx context.Context, out []byte, delim byte) (int, error) {
	return p.read(ctx, out, int(delim))
}

func (p *Pipe) read(ctx context.Context, out []byte, delim int) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.start == len(p.buf) && len(out) > 0 {
		if p.writers == 0 {
			return 0, io.EOF
		}
		if err := p.wait(ctx); err != nil {
			return 0, err
		}
	}
	data := p.buf[p.start:]
	data = data[:min(len(data), len(out))]
	if delim >= 0 {
		if i := bytes.IndexByte(data, byte(delim)); i >= 0 {
			data = data[:i+1]
		}
	}
	n := copy(out, data)
	p.start += n
	if p.start == len(p.buf) {
		p.buf, p.start = p.buf[:0], 0
	}
	// Waking a writer for a few free bytes would switch goroutines on every line.
	if len(p.buf)-p.start <= Capacity/2 {
		p.wake()
	}
	return n, nil
}

// A pipe that outgrows smallBuffer takes a whole buffer from the pool.
const smallBuffer = 1 << 10

var buffers = sync.Pool{New: func() any { return new([Capacity]byte) }}

// atomicWrite is PIPE_BUF: a write of up to this size is never interleaved.
const atomicWrite = 4096

// Write waits until all of data is in the pipe, no reader is left or ctx ends.
func (p *Pipe) Write(ctx context.Context, data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	written := 0
	for written < len(data) {
		if p.readers == 0 {
			return written, ErrBroken
		}
		rest := data[written:]
		free := Capacity - (len(p.buf) - p.start)
		if free < min(len(rest), atomicWrite) && p.OnFull != nil {
			p.reportFull()
			continue
		}
		if free < min(len(rest), atomicWrite) {
			if err := p.wait(ctx); err != nil {
				return written, err
			}
			continue
		}
		n := min(free, len(rest))
		if p.start > 0 && len(p.buf)+n > Capacity {
			p.buf, p.start = p.buf[:copy(p.buf, p.buf[p.start:])], 0
		}
		if len(p.buf)+n > max(cap(p.buf), smallBuffer) {
			p.buf = append(buffers.Get().(*[Capacity]byte)[:0], p.buf...)
		}
		p.buf = append(p.buf, rest[:n]...)
		written += n
		p.wake()
	}
	return written, nil
}

func (p *Pipe) reportFull() {
	onFull := p.OnFull
	p.OnFull = nil
	p.mu.Unlock()
	defer p.mu.Lock()
	onFull()
}

func (p *Pipe) wake() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// wait gives up the lock until the pipe changes.
func (p *Pipe) wait(ctx context.Context) error {
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	changed := p.changed
	p.mu.Unlock()
	defer p.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
