package awk

import (
	"encoding/binary"
	"math/bits"
)

// The usual separators are single bytes. Fields are short and of uneven length, so a loop that
// stops at the end of each one is mostly mispredicted branches. Here a stretch of the text
// becomes a mask, with a bit for each separator, and the fields are read off that.

// stretch is how many bytes a mask describes.
const stretch = 64

func (m *machine) splitAtBlanks(s string, spans []span, want int) (_ []span, done bool) {
	pos := 0
	if len(spans) > 0 {
		pos = spans[len(spans)-1].end
	}
	start, inField := 0, uint64(0)
	for ; pos < len(s); pos += stretch {
		if len(spans) >= want {
			return spans, false
		}
		part := s[pos:min(len(s), pos+stretch)]
		filled := ^blankMask(part) & (1<<len(part) - 1)
		for edges := filled ^ (filled<<1 | inField); edges != 0; edges &= edges - 1 {
			at := pos + bits.TrailingZeros64(edges)
			if inField != 0 {
				spans = m.addSpan(spans, start, at)
			}
			start, inField = at, inField^1
		}
	}
	if inField != 0 {
		spans = m.addSpan(spans, start, len(s))
	}
	return spans, true
}

func (m *machine) splitAtByte(s string, separator byte, spans []span, want int) (_ []span, done bool) {
	start := 0
	if len(spans) > 0 {
		start = spans[len(spans)-1].end + 1
	}
	for pos := start; pos < len(s); pos += stretch {
		if len(spans) >= want {
			return spans, false
		}
		for found := byteMask(s[pos:min(len(s), pos+stretch)], separator); found != 0; found &= found - 1 {
			end := pos + bits.TrailingZeros64(found)
			spans, start = m.addSpan(spans, start, end), end+1
		}
	}
	return m.addSpan(spans, start, len(s)), true
}

const (
	everyByte = 0x0101010101010101
	topBits   = 0x80 * everyByte
)

// byteMask returns a mask of the places of c in a stretch.
func byteMask(part string, c byte) (mask uint64) {
	if len(part) < 8 {
		return pack(equalBytes(shortWord(part), c)) & (1<<len(part) - 1)
	}
	last := len(part) - 8
	for i := 0; i < last; i += 8 {
		mask |= pack(equalBytes(word(part[i:]), c)) << (i & 63)
	}
	return mask | pack(equalBytes(word(part[last:]), c))<<(last&63)
}

// blankMask returns a mask of the spaces, tabs and newlines in a stretch.
func blankMask(part string) uint64 {
	if len(part) < 8 {
		return byteMask(part, ' ') | byteMask(part, '\t') | byteMask(part, '\n')
	}
	var mask, controls uint64
	for i, last := 0, len(part)-8; i < len(part); i += 8 {
		at := min(i, last)
		w := word(part[at:])
		mask |= pack(equalBytes(w, ' ')) << (at & 63)
		controls |= (w - ' '*everyByte) &^ w
	}
	if controls&topBits != 0 {
		mask |= byteMask(part, '\t') | byteMask(part, '\n')
	}
	return mask
}

// word loads the first eight bytes of s.
func word(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// shortWord is word for fewer bytes.
func shortWord(s string) (w uint64) {
	for i := range len(s) {
		w |= uint64(s[i]) << (8 * i)
	}
	return w
}

// equalBytes sets the top bit of each byte of w that is c, and no other bit.
func equalBytes(w uint64, c byte) uint64 {
	w ^= uint64(c) * everyByte
	return ^(w&^topBits + ^uint64(topBits) | w) & topBits
}

// pack gathers the top bits of eight bytes into one byte.
func pack(tops uint64) uint64 { return tops >> 7 * 0x0102040810204080 >> 56 }
