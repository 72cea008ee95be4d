package tool

import (
	"bytes"
	"errors"
	"io"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system/hint"
	"github.com/vbash-dev/vbash/vfs"
)

// Reader reads a command's input in chunks or lines, under the budget. The slices
// that it returns must not be changed, and last only until the next call.
type Reader struct {
	call   *Call
	from   io.Reader
	file   vfs.File // nil unless the Reader opened it
	lender vfs.Lender
	pooled *[bufferSize]byte
	rest   []byte // read and not yet returned
	long   []byte // joins a line that spans chunks
	err    error

	regular bool // whether it is known to read a regular file
	place   int  // in the call's list of open readers; -1 once it is closed
}

// NewReader reads from r.
func (c *Call) NewReader(r io.Reader) *Reader {
	reader := &Reader{call: c, from: r, place: len(c.open)}
	reader.lender, _ = r.(vfs.Lender)
	c.open = append(c.open, reader)
	return reader
}

// forget takes a reader off the list of those that are open.
func (c *Call) forget(r *Reader) {
	last := c.open[len(c.open)-1]
	last.place = r.place
	c.open[r.place] = last
	c.open = c.open[:len(c.open)-1]
}

// Open opens a file for reading, or for "-" standard input. As on Linux, a
// directory opens, and reading it then sets Err.
func (c *Call) Open(name string) (*Reader, error) {
	if name == "-" {
		return c.NewReader(c.Stdin), nil
	}
	return c.readerOf(c.OpenFile(name, vfs.Read))
}

// OpenListed is Open for a name that a listing has just shown to be a regular file.
func (c *Call) OpenListed(name string) (*Reader, error) {
	c.Meter.Check()
	r, err := c.readerOf(c.FS.Open(hint.With(c.Ctx, hint.Listed), c.Path(name), vfs.Read, 0))
	if err == nil {
		r.regular = true
	}
	return r, err
}

func (c *Call) readerOf(f vfs.File, err error) (*Reader, error) {
	if err != nil {
		return nil, err
	}
	r := c.NewReader(f)
	r.file = f
	return r, nil
}

// Info describes the file being read.
func (r *Reader) Info() vfs.Info { return StreamInfo(r.from) }

// Err returns the error that ended the input early, if any.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// Close frees the Reader; the end of the command does so too. Input that was read
// and not used goes back to a seekable standard input, for the next command.
func (r *Reader) Close() {
	if r.place < 0 {
		return
	}
	if r.file != nil {
		_ = r.file.Close() // nothing was written
	} else if len(r.rest) > 0 {
		Seek(r.from, -int64(len(r.rest)), io.SeekCurrent)
	}
	if r.pooled != nil {
		buffers.Put(r.pooled)
		r.call.Meter.Free(bufferSize)
	}
	r.call.Meter.Free(cap(r.long))
	r.call.forget(r)
	*r = Reader{call: r.call, err: r.err, place: -1}
	if r.err == nil {
		r.err = io.EOF
	}
}

// Peek returns the next bytes without using them up, or nil at the end.
func (r *Reader) Peek() []byte {
	for len(r.rest) == 0 && r.err == nil {
		r.call.Meter.Check()
		r.fill()
		if r.err != nil && !errors.Is(r.err, io.EOF) {
			r.call.abortOn(r.err)
		}
	}
	if len(r.rest) == 0 {
		return nil
	}
	return r.rest
}

func (r *Reader) fill() {
	if r.lender != nil {
		r.rest, r.err = r.lender.Lend()
		return
	}
	if !r.regular {
		r.call.Out.Flush() // the read may wait, and the next stage should not
	}
	if r.pooled == nil {
		r.call.Meter.Alloc(bufferSize)
		r.pooled = buffers.Get().(*[bufferSize]byte)
	}
	n, err := r.from.Read(r.pooled[:])
	r.rest, r.err = r.pooled[:n], err
}

// Buffered returns how many bytes are at hand. While there are any, Peek leaves
// the last result as it is.
func (r *Reader) Buffered() int { return len(r.rest) }

// Skip uses up n of the bytes that Peek returned.
func (r *Reader) Skip(n int) { r.rest = r.rest[n:] }

// maxChunk keeps a stop prompt when a large file is lent in one piece.
const maxChunk = 256 << 10

// Chunk returns the next bytes, or nil at the end.
func (r *Reader) Chunk() []byte {
	r.call.Meter.Check()
	chunk := r.Peek()
	chunk = chunk[:min(len(chunk), maxChunk)]
	r.Skip(len(chunk))
	return chunk
}

// Read makes a Reader an io.Reader.
func (r *Reader) Read(p []byte) (int, error) {
	r.call.Meter.Check()
	if r.Peek() == nil {
		return 0, r.err
	}
	n := copy(p, r.rest)
	r.Skip(n)
	return n, nil
}

// Line returns the next line with its delimiter, which only the last line can
// lack, or nil at the end.
func (r *Reader) Line(delim byte) []byte {
	data := r.rest
	i := bytes.IndexByte(data, delim)
	if i < 0 || i > shortLine {
		return r.longLine(delim)
	}
	r.call.Meter.Poll()
	r.rest = data[i+1:]
	return data[: i+1 : i+1]
}

// shortLine is the length up to which a command is surely quick with a line.
const shortLine = 4 << 10

// longLine is Line for one that is long, or not all at hand.
func (r *Reader) longLine(delim byte) []byte {
	r.call.Meter.Check()
	data := r.Peek()
	if i := bytes.IndexByte(data, delim); i >= 0 {
		r.Skip(i + 1)
		return data[: i+1 : i+1]
	}
	if data == nil {
		return nil
	}
	r.long = r.long[:0]
	for done := false; !done && data != nil; {
		if i := bytes.IndexByte(data, delim); i >= 0 {
			data, done = data[:i+1], true
		}
		r.long = budget.Append(r.call.Meter, r.long, data)
		r.Skip(len(data))
		if !done {
			data = r.Peek()
		}
	}
	return r.long
}

// Lines returns as many whole lines as are at hand, at least one, or nil at the end.
func (r *Reader) Lines(delim byte) []byte {
	r.call.Meter.Check()
	data := r.Peek()
	if i := bytes.LastIndexByte(data[:min(len(data), maxChunk)], delim); i >= 0 {
		r.Skip(i + 1)
		return data[: i+1 : i+1]
	}
	return r.Line(delim)
}

// All returns the rest of the input. Unlike the other results it stays valid, and
// charged, until the command ends.
func (r *Reader) All() []byte {
	var all []byte
	if r.lender != nil {
		first := r.Peek()
		r.Skip(len(first))
		if r.Peek() == nil {
			r.call.Meter.Alloc(len(first))
			return first[:len(first):len(first)]
		}
		size := max(len(first), int(min(r.Info().Size, 1<<31-1)))
		all = append(budget.Grow(r.call.Meter, all, size, 1), first...)
	}
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		all = budget.Append(r.call.Meter, all, chunk)
	}
	return all
}

// LineEnd returns the byte that ends a line: NUL for an option such as --zero.
func LineEnd(zero bool) byte {
	if zero {
		return 0
	}
	return '\n'
}

// Chomp returns line without its delimiter.
func Chomp(line []byte, delim byte) []byte {
	if n := len(line); n > 0 && line[n-1] == delim {
		return line[:n-1]
	}
	return line
}
