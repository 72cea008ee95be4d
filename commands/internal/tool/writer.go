package tool

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"sync"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

const bufferSize = 32 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Writer buffers a command's output. Its methods return no errors: a failed
// write ends the command, with 141 for a closed pipe and else with a message.
type Writer struct {
	call *Call
	to   io.Writer
	buf  []byte
}

// NewWriter buffers writes to w. The caller flushes it with Flush or Close.
func (c *Call) NewWriter(w io.Writer) *Writer { return &Writer{call: c, to: w} }

// Create opens a file for output: emptied, or with appending at its end.
func (c *Call) Create(name string, appending bool) (*Writer, error) {
	flag := vfs.Write | vfs.Create | vfs.Truncate
	if appending {
		flag = vfs.Write | vfs.Create | vfs.Append
	}
	f, err := c.OpenFile(name, flag)
	if err != nil {
		return nil, err
	}
	return c.NewWriter(f), nil
}

// Bytes writes p.
func (w *Writer) Bytes(p []byte) {
	if len(p) > cap(w.buf)-len(w.buf) {
		if len(p) >= bufferSize {
			w.Flush()
			w.send(p)
			return
		}
		w.makeRoom()
	}
	w.buf = append(w.buf, p...)
}

// String writes s.
func (w *Writer) String(s string) {
	for len(s) > cap(w.buf)-len(w.buf) {
		n := cap(w.buf) - len(w.buf)
		w.buf, s = append(w.buf, s[:n]...), s[n:]
		w.makeRoom()
	}
	w.buf = append(w.buf, s...)
}

// Byte writes b.
func (w *Writer) Byte(b byte) {
	if len(w.buf) == cap(w.buf) {
		w.makeRoom()
	}
	w.buf = append(w.buf, b)
}

// Line writes s and a newline.
func (w *Writer) Line(s string) {
	w.String(s)
	w.Byte('\n')
}

// Int writes n in decimal.
func (w *Writer) Int(n int64) {
	if cap(w.buf)-len(w.buf) < 20 {
		w.makeRoom()
	}
	w.buf = strconv.AppendInt(w.buf, n, 10)
}

// Repeat writes b n times, without allocating for a large n.
func (w *Writer) Repeat(b byte, n int) {
	for n > 0 {
		space := w.Space()
		space = space[:min(n, len(space))]
		for i := range space {
			space[i] = b
		}
		w.Advance(len(space))
		n -= len(space)
	}
}

// Printf writes formatted text.
func (w *Writer) Printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

// Write makes a Writer an io.Writer. It never returns an error.
func (w *Writer) Write(p []byte) (int, error) {
	w.Bytes(p)
	return len(p), nil
}

func (w *Writer) makeRoom() {
	if w.buf == nil {
		w.call.Meter.Alloc(bufferSize)
		w.buf = buffers.Get().(*[bufferSize]byte)[:0]
	}
	w.Flush()
}

// Flush sends what is buffered.
func (w *Writer) Flush() {
	if pending := w.buf; len(pending) > 0 {
		w.buf = w.buf[:0]
		w.send(pending)
	}
}

func (w *Writer) send(p []byte) {
	if _, err := w.to.Write(p); err != nil {
		w.fail(err)
	}
	w.call.Meter.Check()
}

func (w *Writer) fail(err error) {
	w.call.abortOn(err)
	w.call.Fatalf(max(w.call.spec.WriteStatus, 1), "write error: %s", vfs.Reason(err))
}

// salvage keeps the output that a command made before a limit stopped it.
func (w *Writer) salvage(abort budget.Abort) {
	if _, limit := errors.AsType[*budget.LimitError](abort.Cause); limit && len(w.buf) > 0 {
		_, _ = w.to.Write(w.buf) // the run is over, whatever happens
	}
}

// Close flushes a Writer that Create or NewWriter made, and closes its file.
func (w *Writer) Close() {
	f, isFile := w.to.(vfs.File)
	if !isFile {
		w.Flush()
		w.release()
		return
	}
	open := true
	defer func() {
		if open {
			_ = f.Close() // The flush has failed, and said so.
		}
	}()
	w.Flush()
	w.release()
	open = false
	// A back end may store a file only when it is closed.
	if err := f.Close(); err != nil && !errors.Is(err, fs.ErrClosed) {
		w.fail(err)
	}
}

func (w *Writer) release() {
	if w.buf != nil {
		buffers.Put((*[bufferSize]byte)(w.buf[:bufferSize]))
		w.call.Meter.Free(bufferSize)
		w.buf = nil
	}
}

// Space returns the free part of the buffer, at least 1 KiB, for a command that
// makes its output in place. Advance then says how much of it was filled.
func (w *Writer) Space() []byte {
	if cap(w.buf)-len(w.buf) < 1<<10 {
		w.makeRoom()
	}
	return w.buf[len(w.buf):cap(w.buf)]
}

// Advance adds the first n bytes of what Space returned to the output.
func (w *Writer) Advance(n int) { w.buf = w.buf[:len(w.buf)+n] }

// Copy writes the rest of r.
func (w *Writer) Copy(r *Reader) {
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		w.Bytes(chunk)
	}
}
