package linesearch

import (
	"bytes"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// NextBlock returns the whole lines among the next size bytes, at least one, or nil
// at the end. If watching, it reports a NUL in those bytes, even past the last line.
func NextBlock(r *tool.Reader, delim byte, size int, watching bool) (block []byte, hasNUL bool) {
	ahead := r.Peek()
	ahead = ahead[:min(len(ahead), size)]
	if i := bytes.LastIndexByte(ahead, delim); i >= 0 {
		r.Skip(i + 1)
		return ahead[:i+1], watching && bytes.IndexByte(ahead, 0) >= 0
	}
	if i := bytes.LastIndexByte(ahead, 0); watching && i >= 0 { // or a sparse file would be one line
		r.Skip(i + 1)
		return ahead[:i+1], true
	}
	block = r.Line(delim)
	return block, watching && bytes.IndexByte(block, 0) >= 0
}

// ZapNULs copies a block of a binary file into buf, with newlines for its NULs.
func ZapNULs(m *budget.Meter, buf, block []byte) []byte {
	buf = budget.Append(m, buf[:0], block)
	for i, c := range buf {
		if c == 0 {
			buf[i] = '\n'
		}
	}
	return buf
}
