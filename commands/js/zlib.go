package js

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"slices"

	"github.com/vbash-dev/vbash/commands/js/internal/engine"
	"github.com/vbash-dev/vbash/internal/budget"
)

// compress takes a format, which is gzip, zlib or raw, the data and a level.
func (h *host) compress(a engine.Args) (any, error) {
	const unix, part = 3, 16 << 10
	var out bytes.Buffer
	var w io.WriteCloser
	var err error
	switch a.String(0) {
	case "gzip":
		var z *gzip.Writer
		if z, err = gzip.NewWriterLevel(&out, a.Int(2)); err == nil {
			z.OS, w = unix, z
		}
	case "zlib":
		w, err = zlib.NewWriterLevel(&out, a.Int(2))
	default:
		w, err = flate.NewWriter(&out, a.Int(2))
	}
	if err != nil {
		return nil, err
	}
	h.Meter.Room(2 * len(a.Bytes(1)))
	for chunk := range slices.Chunk(a.Bytes(1), part) {
		h.Meter.Check()
		if _, err := w.Write(chunk); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return out.Bytes(), err
}

// expand takes a format and the compressed data.
func (h *host) expand(a engine.Args) (any, error) {
	var r io.Reader
	var err error
	switch from := bytes.NewReader(a.Bytes(1)); a.String(0) {
	case "gzip":
		r, err = gzip.NewReader(from)
	case "zlib":
		r, err = zlib.NewReader(from)
	default:
		r = flate.NewReader(from)
	}
	if err != nil {
		return nil, err
	}
	data, err := budget.ReadAll(h.Meter, r, 0)
	h.Meter.Free(cap(data)) // the engine charges its copy
	return data, err
}
