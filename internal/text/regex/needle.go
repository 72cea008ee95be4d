package regex

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// needle is a string to search for.
type needle struct {
	text        string
	rare, other int  // the offsets of the two bytes that a text is least likely to have
	fold        bool // text is in lower case, and matches either
	paired      bool // the rare byte is known to be common
}

// commonBytes lists bytes from the most to the least frequent in logs, code and prose.
const commonBytes = " et0ao1ins\"r2lc.d,-/:hum3p_54f96=87g()b'wyvk\tETSAIRCNOx;{}DPL<>M*F#jBGUH[]zqWV&\\+$@!|?%KYXJZQ"

const (
	caseBit   = 0x20
	everyByte = 0x0101010101010101
	// window is how many bytes an engine passes between looks at the meter.
	window = 256 << 10
	// hopCost is about how many bytes the search by pairs passes while a hop starts and stops.
	hopCost = 128
)

func newNeedle(text string, fold bool) needle {
	n := needle{text: text, fold: fold, paired: fold}
	n.choose(64, func(c byte) int {
		rank := strings.IndexByte(commonBytes, c)
		switch {
		case c >= 0xc0:
			return 0 // a script's characters share their first byte
		case rank < 0:
			return -len(commonBytes)
		}
		return -rank
	})
	return n
}

// choose picks the two least frequent of the first bytes, and returns the lesser frequency.
func (n *needle) choose(among int, frequency func(byte) int) int {
	const none = 1 << 30
	least, second := none, none
	n.rare, n.other = 0, 0
	for i := range min(len(n.text), among) {
		if f := frequency(n.text[i]); f < least {
			n.rare, n.other, least, second = i, n.rare, f, least
		} else if f < second {
			n.other, second = i, f
		}
	}
	return least
}

// tuned returns the needle with the bytes that are rarest in a sample of b.
func (n needle) tuned(b []byte) needle {
	const sample = 2048
	if len(b) < 8*sample {
		return n
	}
	least := n.choose(16, func(c byte) int {
		count := bytes.Count(b[:sample], []byte{c})
		if n.fold && chars.IsLetter(c) {
			count += bytes.Count(b[:sample], []byte{c &^ caseBit})
		}
		return count
	})
	n.paired = n.fold || least > sample/hopCost && len(n.text) > 1
	if n.paired && !n.fold {
		n.other = n.rarestPartner(b[:sample])
	}
	return n
}

// rarestPartner returns the offset of the byte that least often stands where the needle has it,
// beside the rare byte. Two bytes that are each rare may still come together, as in a date.
func (n *needle) rarestPartner(sample []byte) int {
	var together [16]int
	text := n.text[:min(len(n.text), len(together))]
	for start := 0; start+len(text) <= len(sample); start++ {
		skipped := bytes.IndexByte(sample[start+n.rare:len(sample)-len(text)+n.rare+1], text[n.rare])
		if skipped < 0 {
			break
		}
		start += skipped
		for i, c := range sample[start : start+len(text)] {
			together[i] += count(c == text[i])
		}
	}
	best := n.other
	for i := range len(text) {
		if together[i] < together[best] {
			best = i
		}
	}
	return best
}

func (n *needle) begins(b []byte) bool { return len(b) >= len(n.text) && n.startsAt(b) }

func (n *needle) startsAt(b []byte) bool {
	if !n.fold {
		return string(b[:len(n.text)]) == n.text
	}
	for i, c := range b[:len(n.text)] {
		if c != n.text[i] && (c|caseBit != n.text[i] || !chars.IsLetter(c)) {
			return false
		}
	}
	return true
}

// index returns where the needle first is in b, or -1. It hops between copies of
// the rare byte, unless that proves common.
func (n *needle) index(m *budget.Meter, b []byte) int {
	last, pos := len(b)-len(n.text), 0
	for misses := 0; !n.paired && misses <= 2+pos/hopCost; {
		if pos > last {
			return -1
		}
		end := min(last+1, pos+window)
		if i := bytes.IndexByte(b[pos+n.rare:end+n.rare], n.text[n.rare]); i >= 0 {
			pos += i
			if string(b[pos:pos+len(n.text)]) == n.text {
				return pos
			}
			end = pos + 1
			misses++
		}
		pos = end
		if pos <= last && len(b) > shortText {
			m.Poll()
		}
	}
	for ; pos <= last; pos++ {
		end := min(last+1, pos+window)
		pos += n.nextPair(b[pos+n.rare:end+n.rare], b[pos+n.other:end+n.other])
		if pos <= last && n.startsAt(b[pos:]) {
			return pos
		}
		if len(b) > shortText {
			m.Poll()
		}
	}
	return -1
}

// nextPair returns the first place where a has the rare byte and b the other, or
// may have, or else len(a). It tests sixteen places at a time.
func (n *needle) nextPair(a, b []byte) int {
	var ignored uint64
	if n.fold {
		ignored = everyByte * caseBit
	}
	x, y, size := everyByte*uint64(n.text[n.rare]), everyByte*uint64(n.text[n.other]), len(a)
	for len(a) >= 16 && len(b) >= 16 {
		low := zeroBytes((binary.LittleEndian.Uint64(a) ^ x | (binary.LittleEndian.Uint64(b) ^ y)) &^ ignored)
		high := zeroBytes((binary.LittleEndian.Uint64(a[8:]) ^ x | (binary.LittleEndian.Uint64(b[8:]) ^ y)) &^ ignored)
		if low|high != 0 {
			if low == 0 {
				return size - len(a) + 8 + bits.TrailingZeros64(high)/8
			}
			return size - len(a) + bits.TrailingZeros64(low)/8
		}
		a, b = a[16:], b[16:]
	}
	if len(a) >= 8 && len(b) >= 8 {
		if found := zeroBytes((binary.LittleEndian.Uint64(a) ^ x | (binary.LittleEndian.Uint64(b) ^ y)) &^ ignored); found != 0 {
			return size - len(a) + bits.TrailingZeros64(found)/8
		}
		a, b = a[8:], b[8:]
	}
	for i, c := range a {
		if (c^byte(x)|(b[i]^byte(y)))&^byte(ignored) == 0 {
			return size - len(a) + i
		}
	}
	return size
}

// zeroBytes sets the top bit of the lowest byte of v that is zero, and perhaps of higher ones.
func zeroBytes(v uint64) uint64 { return (v - everyByte) &^ v & (everyByte * 0x80) }

// LineStart returns the offset after the last delim in b, or 0. It is several times
// as fast as bytes.LastIndexByte.
func LineStart(b []byte, delim byte) int {
	if bytes.IndexByte(b, delim) < 0 { // only the search forwards is vectorised
		return 0
	}
	end := len(b)
	for ; end >= 8; end -= 8 {
		if found := zeroBytes(binary.BigEndian.Uint64(b[end-8:]) ^ everyByte*uint64(delim)); found != 0 {
			return end - bits.TrailingZeros64(found)/8
		}
	}
	return bytes.LastIndexByte(b[:end], delim) + 1
}
