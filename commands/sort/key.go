package sort

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// order is the ordering that the options ask for.
type order struct {
	keys      []key // the last is the whole line, unless stable
	separator int   // a byte, or -1 for runs of blanks
	eol       byte
	seed      uint64

	stable, unique, parallel bool
}

// position is one end of a key. Both counts are from 0; at the key's end, char
// is how many characters of the field belong to the key, and 0 means all.
type position struct {
	field, char int
	skipBlanks  bool
}

type key struct {
	from, to position
	letters  string // the ordering options, as given

	kind          byte // the letter of the option, or 0 for text
	keep          byte // 'd' or 'i' if only some bytes count
	fold, reverse bool
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\n' }

func skipBlanks(line []byte, i int) int {
	for i < len(line) && isBlank(line[i]) {
		i++
	}
	return i
}

// fieldEnd returns where the field that starts at i ends.
func (o *order) fieldEnd(line []byte, i int) int {
	if o.separator >= 0 {
		if n := bytes.IndexByte(line[i:], byte(o.separator)); n >= 0 {
			return i + n
		}
		return len(line)
	}
	for i = skipBlanks(line, i); i < len(line) && (line[i] > ' ' || !isBlank(line[i])); {
		i++
	}
	return i
}

// skipFields returns where the n-th field after the one at i starts.
func (o *order) skipFields(line []byte, i, n int) int {
	for ; n > 0 && i < len(line); n-- {
		i = o.fieldEnd(line, i)
		if o.separator >= 0 && i < len(line) {
			i++
		}
	}
	return i
}

func (p position) within(line []byte, fieldStart int) int {
	if p.skipBlanks {
		fieldStart = skipBlanks(line, fieldStart)
	}
	return min(fieldStart+p.char, len(line))
}

// locate returns the bounds of a key in a line.
func (o *order) locate(k *key, line []byte) (from, to int) {
	start := o.skipFields(line, 0, k.from.field)
	from = k.from.within(line, start)
	switch {
	case k.to.field > len(line):
		return from, len(line)
	case k.to.field >= k.from.field:
		start = o.skipFields(line, start, k.to.field-k.from.field)
	default:
		start = o.skipFields(line, 0, k.to.field)
	}
	if k.to.char == 0 {
		return from, max(from, o.fieldEnd(line, start))
	}
	return from, max(from, k.to.within(line, start))
}

// compare orders two lines. The sorter reaches the same order by digests.
func (o *order) compare(m *budget.Meter, a, b []byte) int {
	for i := range o.keys {
		m.Check()
		k := &o.keys[i]
		aFrom, aTo := o.locate(k, a)
		bFrom, bTo := o.locate(k, b)
		if d := o.compareKeys(k, a[aFrom:aTo], b[bFrom:bTo]); d != 0 {
			return d
		}
	}
	return 0
}

func (o *order) compareKeys(k *key, a, b []byte) int {
	if k.reverse {
		a, b = b, a
	}
	switch k.kind {
	case 'n', 'h':
		return parseDecimal(k, a).compare(parseDecimal(k, b))
	case 'g':
		return compareFloats(a, b)
	case 'M':
		return cmp.Compare(month(a), month(b))
	case 'V':
		return fileutil.CompareVersions(k.filtered(a), k.filtered(b))
	case 'R':
		if d := cmp.Compare(o.hash(k, a), o.hash(k, b)); d != 0 {
			return d
		}
	}
	return k.compareText(a, b)
}

func (k *key) ignores(b byte) bool {
	switch k.keep {
	case 'd':
		return !chars.IsLetter(b) && !chars.IsDigit(b) && !isBlank(b)
	case 'i':
		return b < ' ' || b > '~'
	}
	return false
}

// next returns the first byte of text that counts, or -1, and what follows it.
func (k *key) next(text []byte) (int, []byte) {
	for i, b := range text {
		if k.ignores(b) {
			continue
		}
		if k.fold {
			b = chars.Upper(b)
		}
		return int(b), text[i+1:]
	}
	return -1, nil
}

func (k *key) plain() bool { return k.keep == 0 && !k.fold }

func (k *key) filtered(text []byte) []byte {
	if k.plain() {
		return text
	}
	out := make([]byte, 0, len(text))
	for b, rest := k.next(text); b >= 0; b, rest = k.next(rest) {
		out = append(out, byte(b))
	}
	return out
}

func (k *key) compareText(a, b []byte) int {
	if k.plain() {
		return bytes.Compare(a, b)
	}
	for {
		var x, y int
		x, a = k.next(a)
		y, b = k.next(b)
		if x != y || x < 0 {
			return x - y
		}
	}
}

func (o *order) hash(k *key, text []byte) uint64 {
	h := o.seed
	for b, rest := k.next(text); b >= 0; b, rest = k.next(rest) {
		h = mix(h + uint64(b) + 1)
	}
	return mix(h)
}

func mix(x uint64) uint64 {
	x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	x = (x ^ x>>29) * 0xbf58476d1ce4e5b9
	return x ^ x>>32
}

// inexact is the low bit of a digest that does not hold all of its key. Keys
// whose digests differ are in the order of their digests.
const inexact = 1

// textStep is how many bytes of text a digest holds. Its last byte is their number.
const textStep = 7

// digest sums a key up in a number. For text it also returns how many bytes it used.
func (o *order) digest(k *key, text []byte) (digest uint64, used int) {
	switch k.kind {
	case 0:
		digest, used = k.textDigest(text)
	case 'n', 'h':
		digest = parseDecimal(k, text).digest()
	case 'g':
		digest = floatDigest(text)
	case 'M':
		digest = uint64(month(text)) << 1
	case 'R':
		digest = o.hash(k, text)>>1 | inexact
	default:
		digest = inexact
	}
	if k.reverse {
		digest = math.MaxUint64 - 1 - digest // which keeps the low bit
	}
	return digest, used
}

func (k *key) textDigest(text []byte) (uint64, int) {
	if k.plain() && len(text) > textStep {
		return binary.BigEndian.Uint64(text)&^0xff | textStep<<1 | inexact, textStep
	}
	if k.plain() {
		var padded [8]byte
		copy(padded[:], text)
		return binary.BigEndian.Uint64(padded[:]) | uint64(len(text))<<1, len(text)
	}
	var digest uint64
	rest := text
	for n := range textStep {
		var b int
		b, rest = k.next(rest)
		if b < 0 {
			return digest | uint64(n)<<1, len(text)
		}
		digest |= uint64(b) << (56 - 8*n)
	}
	digest |= textStep << 1
	if b, _ := k.next(rest); b >= 0 {
		digest |= inexact
	}
	return digest, len(text) - len(rest)
}

// enqueue inserts s into a queue that is in the order of its sources' lines.
func (o *order) enqueue(m *budget.Meter, queue []*source, s *source) []*source {
	i, _ := slices.BinarySearchFunc(queue, s, func(a, b *source) int {
		return cmp.Or(o.compare(m, a.line, b.line), a.rank-b.rank)
	})
	return slices.Insert(queue, i, s)
}
