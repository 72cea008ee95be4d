package linesearch

import (
	"compress/gzip"
	"errors"
	"io"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// IsGzip reports whether r starts as a gzip file does.
func IsGzip(r *tool.Reader) bool {
	start := r.Peek()
	return len(start) >= 2 && start[0] == 0x1f && start[1] == 0x8b
}

// Gunzip decompresses r. The errors of the result are in gzip's words.
func Gunzip(c *tool.Call, r *tool.Reader) *tool.Reader { return c.NewReader(&gunzipper{from: r}) }

type gunzipper struct {
	from *tool.Reader
	z    *gzip.Reader
}

func (g *gunzipper) Read(p []byte) (n int, err error) {
	if g.z == nil {
		g.z, err = gzip.NewReader(g.from)
	}
	if err == nil {
		n, err = g.z.Read(p)
	}
	switch {
	case err == nil, errors.Is(err, io.EOF):
		return n, err
	case errors.Is(err, gzip.ErrHeader) && g.z != nil: // gzip ignores what trails the last member
		return n, io.EOF
	case errors.Is(err, io.ErrUnexpectedEOF):
		return n, errors.New("unexpected end of file")
	case errors.Is(err, gzip.ErrChecksum):
		return n, errors.New("invalid compressed data--crc error")
	}
	return n, errors.New("invalid compressed data--format violated")
}
