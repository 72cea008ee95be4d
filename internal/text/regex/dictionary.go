package regex

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/view"
)

const (
	// A List of fewer plain strings is better served by a DFA.
	minWords = 200
	maxWords = 1 << 20
	// WordCost is the memory that each pattern of a long List takes, beyond its text.
	WordCost = 64
)

// dictionary matches a long List of plain strings, as in grep -Ff, by hashing.
type dictionary struct {
	words   map[string]int32 // their places in the list
	lengths []int            // those that occur, longest first
	// filter is indexed by a hash of a word's first bytes, and has a bit for each length modulo 32.
	filter []uint32
	mask   uint64 // selects those first bytes
	prefix needle // starts every word, as in a list of ids; empty if it is too short to search for
	fold   bool
	size   int
}

const filterBits = 16

// newDictionary returns nil for a pattern that is not such a list.
func newDictionary(pattern string, syntax Syntax, flags Flags) *dictionary {
	const unsuited = SmartCase | FreeSpacing | Multiline
	if flags&List == 0 || flags&unsuited != 0 || syntax == Perl || syntax == Onig {
		return nil
	}
	count := strings.Count(pattern, "\n") + 1
	if count < minWords || count > maxWords || !isPlainList(pattern, syntax, flags) {
		return nil
	}
	d := &dictionary{words: make(map[string]int32, count), fold: flags&IgnoreCase != 0, size: len(pattern) + count*WordCost}
	if d.fold {
		pattern = strings.ToLower(pattern)
	}
	lengths := map[int]bool{}
	for word := range strings.SplitSeq(strings.Clone(pattern), "\n") {
		if _, seen := d.words[word]; !seen {
			d.words[word], lengths[len(word)] = int32(len(d.words)), true
		}
	}
	d.lengths = slices.Sorted(maps.Keys(lengths))
	if flags&WholeLine == 0 {
		d.buildFilter()
	}
	if prefix := commonPrefix(pattern); len(prefix) >= 3 {
		d.prefix = newNeedle(strings.Clone(prefix), d.fold)
	}
	slices.Reverse(d.lengths)
	return d
}

func isPlainList(pattern string, syntax Syntax, flags Flags) bool {
	if flags&IgnoreCase != 0 && strings.ContainsFunc(pattern, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return false
	}
	switch {
	case syntax == Fixed, flags&Verbatim != 0:
		return true
	case syntax == Basic:
		return !strings.ContainsAny(pattern, `\.*[^$`)
	}
	return !strings.ContainsAny(pattern, `\.*[^$+?(){|`)
}

func (d *dictionary) buildFilter() {
	d.mask = 1<<(8*min(d.lengths[0], 8)) - 1
	if d.fold {
		d.mask &^= everyByte * caseBit
	}
	d.filter = make([]uint32, 1<<filterBits)
	d.size += 4 << filterBits
	for word := range d.words {
		d.filter[slot(firstBytes(view.Bytes(word))&d.mask)] |= 1 << (len(word) % 32)
	}
}

// commonPrefix returns what all the lines of a text start with.
func commonPrefix(lines string) string {
	prefix, _, _ := strings.Cut(lines, "\n")
	for line := range strings.SplitSeq(lines, "\n") {
		for !strings.HasPrefix(line, prefix) {
			prefix = prefix[:min(len(prefix)-1, len(line), maxLiteral)]
		}
	}
	return prefix
}

func slot(key uint64) uint64 { return key * 0x9e3779b97f4a7c15 >> (64 - filterBits) }

// firstBytes returns up to eight bytes as a number.
func firstBytes(b []byte) uint64 {
	if len(b) >= 8 {
		return binary.LittleEndian.Uint64(b)
	}
	var padded [8]byte
	copy(padded[:], b)
	return binary.LittleEndian.Uint64(padded[:])
}

// lookUp returns a word's place in the list.
func (x *machine) lookUp(word []byte) (int32, bool) {
	d := x.re.dictionary
	if d.fold {
		x.lower = append(x.lower[:0], word...)
		for i, c := range word {
			if chars.IsLetter(c) {
				x.lower[i] = c | caseBit
			}
		}
		word = x.lower
	}
	place, ok := d.words[string(word)]
	return place, ok
}

// findWord is find for a dictionary.
func (x *machine) findWord(b []byte, from int) []int {
	d := x.re.dictionary
	if d.filter == nil {
		if from > 0 || len(b) > d.lengths[0] {
			return nil
		}
		if _, ok := x.lookUp(b); !ok {
			return nil
		}
		x.span = [2]int{0, len(b)}
		return x.span[:]
	}
	for pos, last := from, len(b)-d.lengths[len(d.lengths)-1]; pos <= last; pos++ {
		pos += d.skip(x.m, b[pos:])
		if pos > last {
			break
		}
		if lengths := d.filter[slot(firstBytes(b[pos:])&d.mask)]; lengths != 0 {
			if end := x.wordAt(b, pos, lengths); end >= 0 {
				x.span = [2]int{pos, end}
				return x.span[:]
			}
		} else if len(b) > shortText {
			x.m.Check()
		}
	}
	return nil
}

// skip returns a number of bytes at the start of b at which no word starts.
func (d *dictionary) skip(m *budget.Meter, b []byte) int {
	if d.prefix.text != "" {
		at := d.prefix.index(m, b)
		if at < 0 {
			return len(b)
		}
		return at
	}
	b = b[:min(len(b), window)]
	filter, mask, rest := (*[1 << filterBits]uint32)(d.filter), d.mask, b
	for len(rest) >= 8 && filter[slot(binary.LittleEndian.Uint64(rest)&mask)] == 0 {
		rest = rest[1:]
	}
	return len(b) - len(rest)
}

// wordAt returns the end of the best word that starts at pos, or -1.
func (x *machine) wordAt(b []byte, pos int, lengths uint32) int {
	x.m.Check()
	whole := x.re.flags&WholeWord != 0
	if whole && x.sideBefore(b, pos) == sideWord {
		return -1
	}
	best, bestPlace := -1, int32(maxWords)
	for _, n := range x.re.dictionary.lengths {
		end := pos + n
		if lengths>>(n%32)&1 == 0 || end > len(b) || whole && x.sideAfter(b, end) == sideWord {
			continue
		}
		if place, ok := x.lookUp(b[pos:end]); ok && x.re.syntax.posix() {
			return end
		} else if ok && place < bestPlace {
			best, bestPlace = end, place
		}
	}
	return best
}
