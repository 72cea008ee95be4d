package archive

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// The framing of RFC 1952 is done here because compress/gzip takes names for
// Latin-1, and cannot tell the faults apart that gzip(1) reports.

const (
	gzipHasCRC     = 2
	gzipHasExtra   = 4
	gzipHasName    = 8
	gzipHasComment = 16

	gzipTrailerSize = 8
	inflaterCost    = 128 << 10
	deflaterCost    = 1200 << 10
)

var little = binary.LittleEndian

type gzipHeader struct {
	name     string
	modified uint32 // 0 if unknown
	size     int64  // of the header itself
}

// gzipMismatch lists what disagrees with a member's trailer: "crc", "length" or both.
type gzipMismatch []string

func (m gzipMismatch) Error() string { return strings.Join(m, " and ") + " error" }

func readFull(in io.Reader, p []byte) error {
	_, err := io.ReadFull(in, p)
	return noEOF(err)
}

func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func readGzipHeader(in *bufio.Reader) (h gzipHeader, err error) {
	var fixed [10]byte
	if err := readFull(in, fixed[:]); err != nil {
		return h, err
	}
	flags := fixed[3]
	if fixed[2] != 8 || flags >= 32 {
		return h, errCorrupt
	}
	h.modified, h.size = little.Uint32(fixed[4:]), int64(len(fixed))
	skip := func(n int) {
		_, err = in.Discard(n)
		h.size += int64(n)
	}
	if flags&gzipHasExtra != 0 {
		if err = readFull(in, fixed[:2]); err == nil {
			h.size += 2
			skip(int(little.Uint16(fixed[:])))
		}
	}
	for _, field := range []byte{gzipHasName, gzipHasComment} {
		for more := flags&field != 0 && err == nil; more; more = errors.Is(err, bufio.ErrBufferFull) {
			var text []byte
			text, err = in.ReadSlice(0)
			h.size += int64(len(text))
			if field == gzipHasName {
				h.name = strings.TrimSuffix(string(text), "\x00")
			}
		}
	}
	if flags&gzipHasCRC != 0 && err == nil {
		skip(2)
	}
	return h, noEOF(err)
}

// gzipReader decodes one or more members.
type gzipReader struct {
	gzipHeader // of the first member
	in         *bufio.Reader
	inflater   io.Reader
	crc, count uint32
	err        error
}

func newGzipReader(c *tool.Call, in *bufio.Reader) (*gzipReader, error) {
	header, err := readGzipHeader(in)
	if err != nil {
		return nil, err
	}
	c.Meter.Alloc(inflaterCost)
	return &gzipReader{gzipHeader: header, in: in, inflater: flate.NewReader(in)}, nil
}

func (r *gzipReader) Read(p []byte) (n int, err error) {
	for n == 0 && r.err == nil && len(p) > 0 {
		n, r.err = r.inflater.Read(p)
		r.crc, r.count = crc32.Update(r.crc, crc32.IEEETable, p[:n]), r.count+uint32(n)
		if errors.Is(r.err, io.EOF) {
			r.err = r.nextMember()
		}
	}
	return n, r.err
}

func (r *gzipReader) nextMember() error {
	var trailer [gzipTrailerSize]byte
	if err := readFull(r.in, trailer[:]); err != nil {
		return err
	}
	var mismatch gzipMismatch
	if little.Uint32(trailer[:]) != r.crc {
		mismatch = append(mismatch, "crc")
	}
	if little.Uint32(trailer[4:]) != r.count {
		mismatch = append(mismatch, "length")
	}
	if mismatch != nil {
		return mismatch
	}
	if head, _ := r.in.Peek(2); string(head) != "\x1f\x8b" {
		return skipZeros(r.in)
	}
	if _, err := readGzipHeader(r.in); err != nil {
		return err
	}
	r.crc, r.count = 0, 0
	return r.inflater.(flate.Resetter).Reset(r.in, nil)
}

// skipZeros reads the padding that may end a file, and returns io.EOF if that is all.
func skipZeros(in *bufio.Reader) error {
	for {
		if b, err := in.ReadByte(); err != nil {
			return err
		} else if b != 0 {
			return errGarbage
		}
	}
}

// deflaters holds idle compressors by level: a new one takes longer to set up than
// a small file takes to compress.
var deflaters [10]sync.Pool

// deflater compresses one stream, and sums its input.
type deflater struct {
	flate *flate.Writer
	level int
	crc   uint32
	count int64
}

func newDeflater(c *tool.Call, out io.Writer, level int) (d *deflater, err error) {
	c.Meter.Alloc(deflaterCost)
	w, ok := deflaters[level].Get().(*flate.Writer)
	if ok {
		w.Reset(out)
	} else {
		// The library's levels under 7 give up much on short and on repetitive text, where gzip's do not.
		w, err = flate.NewWriter(out, [...]int{0, 1, 3, 5, 6, 7, 7, 8, 8, 9}[level])
	}
	return &deflater{flate: w, level: level}, err
}

func (d *deflater) Write(p []byte) (int, error) {
	d.crc, d.count = crc32.Update(d.crc, crc32.IEEETable, p), d.count+int64(len(p))
	return d.flate.Write(p)
}

func (d *deflater) Close() error {
	err := d.flate.Close()
	d.flate.Reset(nil)
	deflaters[d.level].Put(d.flate)
	d.flate = nil
	return err
}

type gzipWriter struct {
	*deflater
	out io.Writer
}

func (h gzipHeader) encode(level int) []byte {
	const unix = 3
	header := []byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, unix}
	little.PutUint32(header[4:], h.modified)
	switch level {
	case 1:
		header[8] = 4
	case 9:
		header[8] = 2
	}
	if h.name != "" {
		header[3] = gzipHasName
		header = append(append(header, h.name...), 0)
	}
	return header
}

func newGzipWriter(c *tool.Call, out io.Writer, level int, h gzipHeader) (io.WriteCloser, error) {
	if _, err := out.Write(h.encode(level)); err != nil {
		return nil, err
	}
	d, err := newDeflater(c, out, level)
	return gzipWriter{d, out}, err
}

func (w gzipWriter) Close() error {
	if err := w.deflater.Close(); err != nil {
		return err
	}
	_, err := w.out.Write(little.AppendUint32(little.AppendUint32(nil, w.crc), uint32(w.count)))
	return err
}
