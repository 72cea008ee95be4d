// Package archive holds tar, zip and unzip, and the compressors gzip, bzip2, xz and zstd.
package archive

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns the package's commands.
func Commands() []commands.Command {
	return tool.Commands(slices.Concat([]*tool.Spec{tarSpec, zipSpec, unzipSpec, zipinfoSpec}, compressorSpecs())...)
}

// entryCost is about what it takes to remember one member of an archive, besides its name.
const entryCost = 256

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// pump writes all of from to out. A decoder can make any amount from little input,
// so each turn checks the budget.
func pump(c *tool.Call, out *tool.Writer, from io.Reader) (total int64, err error) {
	buf := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buf)
	for err == nil {
		c.Meter.Check()
		var n int
		n, err = from.Read(buf[:])
		out.Bytes(buf[:n])
		total += int64(n)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return total, err
}

// feed writes all of from to an encoder, in pieces small enough for a prompt stop.
func feed(c *tool.Call, to io.Writer, from *tool.Reader) (total int64) {
	for data := from.Peek(); data != nil; data = from.Peek() {
		c.Meter.Check()
		n := min(len(data), 32<<10)
		if _, err := to.Write(data[:n]); err != nil {
			c.Fatalf(2, "%s", err)
		}
		from.Skip(n)
		total += int64(n)
	}
	return total
}

// checkedReader is a reader that stops with the budget, and counts its bytes.
type checkedReader struct {
	meter *budget.Meter
	from  io.Reader
	count int64
	err   error // the first failure
}

func (r *checkedReader) Read(p []byte) (int, error) {
	r.meter.Check()
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.from.Read(p)
	r.count += int64(n)
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

type countingWriter struct {
	to    io.Writer
	count int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	w.count += int64(n)
	return n, err
}

// openFile is Call.Open for a name that never means standard input.
func openFile(c *tool.Call, name string) (*tool.Reader, error) { return c.Open(c.Path(name)) }

func createNew(c *tool.Call, name string, mode fs.FileMode) (vfs.File, error) {
	c.Meter.Check()
	return c.FS.Open(c.Ctx, c.Path(name), vfs.Write|vfs.Create|vfs.Exclusive, mode)
}

// fill writes all of from to a file, and closes it.
func fill(c *tool.Call, file vfs.File, from io.Reader) error {
	out := c.NewWriter(file)
	defer out.Close()
	_, err := pump(c, out, from)
	return err
}

// restore gives a file its mode, unless it is a link, and its time, unless that is zero.
func restore(c *tool.Call, name string, mode fs.FileMode, modified time.Time) error {
	c.Meter.Check()
	attrs := vfs.Attrs{NoFollow: true}
	if mode&fs.ModeSymlink == 0 {
		attrs.Mode = new(filemode.Perm(mode))
	}
	if !modified.IsZero() {
		attrs.ModTime = &modified
	}
	if err := vfs.SetAttrs(c.Ctx, c.FS, c.Path(name), attrs); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func remove(c *tool.Call, name string) error {
	c.Meter.Check()
	return c.FS.Remove(c.Ctx, c.Path(name))
}
