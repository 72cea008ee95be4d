package gitpatch

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
)

// BinaryHeader is the line that starts a binary patch. It follows an "index" line,
// which must name both blobs in full or git will not apply the patch.
const BinaryHeader = "GIT binary patch\n"

// The faults of a binary patch.
var (
	ErrCorrupt  = errors.New("corrupt binary patch")
	ErrMismatch = errors.New("binary patch does not apply")
)

const (
	// zlibState is about what one compressor holds.
	zlibState = 1 << 20
	// chunk is how much is compressed between two checks of the meter.
	chunk = 256 << 10
)

// AppendBinary appends BinaryHeader, a hunk that turns before into after, and a hunk
// that turns it back. The growth of dst stays charged to m.
func AppendBinary(m *budget.Meter, dst, before, after []byte) []byte {
	dst = budget.Append(m, dst, []byte(BinaryHeader))
	dst = appendHunk(m, dst, before, after)
	return appendHunk(m, dst, after, before)
}

// appendHunk appends a delta if that is smaller than the whole of to.
func appendHunk(m *budget.Meter, dst, from, to []byte) []byte {
	mark := m.Held()
	kind, size, packed := "literal", len(to), deflate(m, to)
	if len(from) > 0 && len(to) > 0 {
		delta := makeDelta(m, from, to)
		packedDelta := deflate(m, delta)
		if len(packedDelta) < len(packed) {
			kind, size, packed = "delta", len(delta), packedDelta
		}
	}
	working := m.Held() - mark
	dst = budget.Append(m, dst, fmt.Appendf(nil, "%s %d\n", kind, size))
	for piece := range slices.Chunk(packed, bytesPerLine) {
		m.Check()
		dst = appendLine(budget.Grow(m, dst, maxLineLength, 1), piece)
	}
	m.Free(int(working))
	return budget.Append(m, dst, []byte{'\n'})
}

// meteredBuffer is an io.Writer that charges for what it collects, and never fails.
type meteredBuffer struct {
	m    *budget.Meter
	data []byte
}

func (b *meteredBuffer) Write(p []byte) (int, error) {
	b.m.Check()
	b.data = budget.Append(b.m, b.data, p)
	return len(p), nil
}

func deflate(m *budget.Meter, data []byte) []byte {
	m.Alloc(zlibState)
	defer m.Free(zlibState)
	out := meteredBuffer{m: m}
	// The level is valid and the buffer never fails, so none of these calls can.
	w, _ := zlib.NewWriterLevel(&out, zlib.BestSpeed)
	for piece := range slices.Chunk(data, chunk) {
		m.Check()
		_, _ = w.Write(piece)
	}
	_ = w.Close()
	return out.data
}

// Hunk is one direction of a binary patch.
type Hunk struct {
	Delta bool   // whether Data is instructions on the old content, or the new content itself
	Data  []byte // decoded and decompressed
}

// Apply returns the content that the hunk makes of old. What it allocates stays
// charged to m.
func (h Hunk) Apply(m *budget.Meter, old []byte) ([]byte, error) {
	if !h.Delta {
		return h.Data, nil
	}
	return applyDelta(m, old, h.Data)
}

// ParseBinary reads the hunks at the start of text, which follows BinaryHeader, and
// returns what comes after them. A patch may lack the reverse hunk, which is then
// nil. The hunks stay charged to m.
func ParseBinary(m *budget.Meter, text []byte) (forward, reverse *Hunk, rest []byte, err error) {
	forward, rest, _ = parseHunk(m, text)
	if forward == nil {
		return nil, nil, rest, ErrCorrupt
	}
	reverse, rest, err = parseHunk(m, rest)
	return forward, reverse, rest, err
}

// parseHunk returns no hunk and no error if text does not start with one. After an
// error, rest starts at or just after the faulty line.
func parseHunk(m *budget.Meter, text []byte) (hunk *Hunk, rest []byte, err error) {
	head, rest, _ := bytes.Cut(text, []byte{'\n'})
	kind, number, _ := bytes.Cut(head, []byte{' '})
	if string(kind) != "literal" && string(kind) != "delta" {
		return nil, text, nil
	}
	size, err := strconv.ParseInt(string(number), 10, 64)
	if err != nil || size < 0 {
		return nil, text, ErrCorrupt
	}
	mark := m.Held()
	var packed []byte
	for {
		m.Check()
		line, after, _ := bytes.Cut(rest, []byte{'\n'})
		if len(line) == 0 {
			rest = after
			break
		}
		var ok bool
		packed, ok = decodeLine(budget.Grow(m, packed, bytesPerLine, 1), line)
		if !ok {
			m.FreeTo(mark)
			return nil, rest, ErrCorrupt
		}
		rest = after
	}
	defer m.Free(int(m.Held() - mark))
	data, err := inflate(m, packed, size)
	if err != nil {
		return nil, rest, ErrCorrupt
	}
	return &Hunk{Delta: string(kind) == "delta", Data: data}, rest, nil
}

// inflate grows its result as the data comes, since size is only what the patch claims.
func inflate(m *budget.Meter, packed []byte, size int64) ([]byte, error) {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := budget.ReadAll(m, io.LimitReader(r, size+1), min(size, chunk))
	if err == nil && int64(len(data)) != size {
		err = ErrCorrupt
	}
	return data, err
}
