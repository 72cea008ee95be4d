package linesearch

import (
	"bytes"
	"encoding/binary"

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
	zap(buf)
	return buf
}

// zap turns NULs into newlines, and reports whether there were any. Binary files are full
// of them, so it takes eight bytes a step.
func zap(text []byte) bool {
	first := bytes.IndexByte(text, 0)
	if first < 0 {
		return false
	}
	const low7 = 0x7f7f7f7f7f7f7f7f
	for text = text[first:]; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		zeros := ^(word&low7 + low7 | word | low7) >> 7 // 1 in each byte that is NUL
		binary.LittleEndian.PutUint64(text, word|zeros*'\n')
	}
	for i, c := range text {
		if c == 0 {
			text[i] = '\n'
		}
	}
	return true
}
