package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

const (
	unixTimeField = "UT"
	zipBzip2      = 12
	zipEncrypted  = 1
)

// readZip reads an archive's directory, and returns the archive's size too.
func readZip(c *tool.Call, name string) (*zip.Reader, int, error) {
	data, err := c.ReadFile(c.Path(name))
	if err != nil {
		return nil, 0, err
	}
	c.Meter.Alloc(budget.Mul(bytes.Count(data, []byte("PK\x01\x02")), 2*entryCost))
	// The library copies each name, and makes room for as many members as could fit.
	c.Meter.Room(len(data))
	r, err := zip.NewReader(checkedReaderAt{c.Meter, bytes.NewReader(data)}, int64(len(data)))
	if errors.Is(err, zip.ErrInsecurePath) {
		err = nil // unzip makes such names safe
	}
	return r, len(data), err
}

type checkedReaderAt struct {
	meter *budget.Meter
	from  io.ReaderAt
}

func (r checkedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	r.meter.Check()
	return r.from.ReadAt(p, offset)
}

// openMember returns a member's content, whose last read fails with a badCRC if it is damaged.
func openMember(c *tool.Call, f *zip.File) (io.Reader, error) {
	content, err := f.OpenRaw()
	if err != nil {
		return nil, err
	}
	switch f.Method {
	case zip.Store:
	case zip.Deflate:
		c.Meter.Room(inflaterCost)
		content = flate.NewReader(bufio.NewReader(content))
	case zipBzip2:
		c.Meter.Room(4 << 20)
		content = bzip2.NewReader(content)
	default:
		return nil, zip.ErrAlgorithm
	}
	return &summingReader{from: checkedReader{meter: c.Meter, from: content}, want: f.CRC32}, nil
}

type badCRC struct{ got, want uint32 }

func (e badCRC) Error() string { return fmt.Sprintf("bad CRC %08x  (should be %08x)", e.got, e.want) }

type summingReader struct {
	from      checkedReader
	got, want uint32
}

func (r *summingReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.got = crc32.Update(r.got, crc32.IEEETable, p[:n])
	if errors.Is(err, io.EOF) && r.got != r.want {
		err = badCRC{r.got, r.want}
	}
	return n, err
}

// zipTime returns when a member was modified, in the sandbox's zone.
func zipTime(c *tool.Call, f *zip.File) time.Time {
	zone := fileutil.Now(c).Location()
	if f.Modified.Location() != time.UTC { // the library's sign of a Unix time
		return f.Modified.In(zone)
	}
	t := f.Modified
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// saving returns the share of a size that compression saved, in parts of whole.
func saving(plain, packed uint64, whole float64) int {
	if plain == 0 {
		return 0
	}
	return int(math.Round((float64(plain) - float64(packed)) * whole / float64(plain)))
}

type meteredBuffer struct {
	meter *budget.Meter
	data  []byte
}

func (b *meteredBuffer) Write(p []byte) (int, error) {
	b.data = budget.Append(b.meter, b.data, p)
	return len(p), nil
}
