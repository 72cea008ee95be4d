package awk

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// charSize returns the size of the first character of s, and 1 if there is none.
func (m *machine) charSize(s string) int {
	if s == "" || s[0] < utf8.RuneSelf || !m.prog.utf8 {
		return 1
	}
	_, size := utf8.DecodeRuneInString(s)
	return size
}

// skipChars returns the size of the first n characters of s.
func (m *machine) skipChars(s string, n int) int {
	n = min(n, len(s))
	if !m.prog.utf8 {
		return n
	}
	m.work(n)
	i := chars.ASCIILength(s[:n])
	for n -= i; n > 0 && i < len(s); n-- {
		i += m.charSize(s[i:])
	}
	return i
}

func (m *machine) countChars(s string) int {
	if !m.prog.utf8 {
		return len(s)
	}
	m.work(len(s))
	plain := chars.ASCIILength(s)
	if plain == len(s) {
		return plain
	}
	m.checkEncoding(s[plain:])
	return plain + utf8.RuneCountInString(s[plain:])
}

func (m *machine) checkEncoding(s string) {
	if !utf8.ValidString(s) {
		m.warnOnce("Invalid multibyte data detected. There may be a mismatch between your data and your locale")
	}
}

// measure remembers a long string's length, and a place in it, so that a loop
// over its characters takes linear time.
type measure struct {
	s            string
	length       int
	char, offset int
}

const worthMeasuring = 16

// farIn is how many characters substring would rather pass than measure a new string for.
const farIn = 128

func (m *machine) length(s string) int {
	if len(s) < worthMeasuring {
		return m.countChars(s)
	}
	switch known := &m.measured; {
	case view.Address(s) != view.Address(known.s) || len(s) < len(known.s) || len(s) > len(known.s) && !utf8.RuneStart(s[len(known.s)]):
		*known = measure{s: s, length: m.countChars(s)}
	case len(s) > len(known.s):
		known.s, known.length = s, known.length+m.countChars(s[len(known.s):])
	}
	return m.measured.length
}

// substring returns at most n characters of s, after the first skip.
func (m *machine) substring(s string, skip, n int) string {
	known := &m.measured
	// A string that is eaten from the front is new each time, and not worth measuring.
	measured := len(s) == len(known.s) && view.Address(s) == view.Address(known.s)
	if (measured || skip >= farIn) && skip < len(s) {
		if m.length(s) == len(s) {
			return s[skip:min(len(s), skip+n)]
		}
		if skip < known.char/2 {
			known.char, known.offset = 0, 0
		}
		for known.char > skip {
			_, size := utf8.DecodeLastRuneInString(s[:known.offset])
			known.char, known.offset = known.char-1, known.offset-size
		}
		known.offset += m.skipChars(s[known.offset:], skip-known.char)
		known.char, s = min(skip, known.length), s[known.offset:]
	} else {
		s = s[m.skipChars(s, skip):]
	}
	if n >= len(s) {
		return s
	}
	return s[:m.skipChars(s, n)]
}

func (m *machine) changeCase(s string, upper bool) string {
	m.work(len(s))
	first, convert := byte('A'), unicode.ToLower
	if upper {
		first, convert = 'a', unicode.ToUpper
	}
	i := 0
	for i < len(s) && s[i]-first >= 26 && s[i] < utf8.RuneSelf {
		i++
	}
	if i == len(s) {
		return s
	}
	if m.prog.utf8 && chars.ASCIILength(s[i:]) < len(s)-i {
		m.checkEncoding(s)
		m.meter.Alloc(3 * len(s))
		return strings.Map(func(r rune) rune {
			m.work(len(s))
			return convert(r)
		}, s)
	}
	m.meter.Alloc(len(s))
	out := []byte(s)
	for ; i < len(out); i++ {
		if out[i]-first < 26 {
			out[i] ^= 0x20
		}
	}
	return view.String(out)
}
