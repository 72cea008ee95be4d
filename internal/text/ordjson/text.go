package ordjson

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Repair returns s with U+FFFD for each sequence that is not UTF-8, dividing the
// bad bytes into sequences as jq does.
func Repair(m *budget.Meter, s string) string {
	if utf8.ValidString(s) {
		return s
	}
	buf := Grow(m, []byte(nil), len(s)+8)
	for s != "" {
		check(m)
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			size = badSequence(s)
		}
		buf, s = utf8.AppendRune(Grow(m, buf, utf8.UTFMax), r), s[size:]
	}
	return OwnString(buf).Str()
}

// badSequence returns the length of the ill-formed sequence that starts s.
func badSequence(s string) int {
	if s[0] < 0xC2 || s[0] > 0xF4 {
		return 1
	}
	want := bits.LeadingZeros8(^s[0])
	if want > len(s) {
		return len(s)
	}
	n := 1
	for n < want && !utf8.RuneStart(s[n]) {
		n++
	}
	return n
}

// plainPrefix returns how many bytes at the start of s stand for themselves in a
// JSON string: ASCII other than controls, the quote and the backslash.
func plainPrefix(s string) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(s); i += 8 {
		t := s[i : i+8]
		w := uint64(t[0]) | uint64(t[1])<<8 | uint64(t[2])<<16 | uint64(t[3])<<24 |
			uint64(t[4])<<32 | uint64(t[5])<<40 | uint64(t[6])<<48 | uint64(t[7])<<56
		// A carry or a borrow can only mark bytes after one that is rightly marked.
		special := (w | (w + ones) | (w - ' '*ones) | (w ^ '"'*ones - ones) | (w ^ '\\'*ones - ones)) & highs
		if special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] < 0x7F && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// unquote decodes the inside of a JSON string, or returns what is wrong with it.
func unquote(m *budget.Meter, s string) (decoded, problem string) {
	var buf []byte
	for {
		check(m)
		i := 0
		for i < len(s) && s[i] >= ' ' && s[i] != '\\' {
			i++
		}
		switch {
		case i == len(s) && buf == nil:
			return Repair(m, s), ""
		case i == len(s):
			return Repair(m, OwnString(append(buf, s...)).Str()), ""
		case s[i] < ' ':
			return "", "Invalid string: control characters from U+0000 through U+001F must be escaped"
		case buf == nil:
			buf = Grow(m, buf, len(s))
		}
		r, size, problem := unescape(s[i:])
		if problem != "" {
			return "", problem
		}
		buf, s = utf8.AppendRune(append(buf, s[:i]...), r), s[i+size:]
	}
}

// unescape decodes the escape that starts s.
func unescape(s string) (r rune, size int, problem string) {
	if i := strings.IndexByte(`"\/bfnrt`, s[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2, ""
	}
	if s[1] != 'u' {
		return 0, 0, "Invalid escape"
	}
	if len(s) < 6 {
		return 0, 0, `Invalid \uXXXX escape`
	}
	first, err := strconv.ParseUint(s[2:6], 16, 16)
	if err != nil {
		return 0, 0, `Invalid characters in \uXXXX escape`
	}
	if first < 0xD800 || first > 0xDBFF {
		return rune(first), 6, ""
	}
	if len(s) >= 12 && s[6:8] == `\u` {
		if second, _ := strconv.ParseUint(s[8:12], 16, 16); second >= 0xDC00 && second <= 0xDFFF {
			return utf16.DecodeRune(rune(first), rune(second)), 12, ""
		}
	}
	return 0, 0, `Invalid \uXXXX\uXXXX surrogate pair escape`
}
