package printf

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// printableSize returns the size of the first character of s, or 0 if it cannot be printed.
func printableSize(s string, multibyte bool) int {
	if b := s[0]; b < utf8.RuneSelf || !multibyte {
		if b >= ' ' && b <= '~' {
			return 1
		}
		return 0
	}
	r, size := utf8.DecodeRuneInString(s)
	if size == 1 || !unicode.IsGraphic(r) && !unicode.In(r, unicode.Cf, unicode.Co) {
		return 0
	}
	return size
}

// NeedsDollarQuote reports whether s holds a character that bash shows only inside $'...'.
func NeedsDollarQuote(s string, utf8 bool) bool {
	for s != "" {
		size := printableSize(s, utf8)
		if size == 0 {
			return true
		}
		s = s[size:]
	}
	return false
}

// DollarQuote quotes s in the form $'...'.
func DollarQuote(s string, utf8 bool) string {
	out := append(make([]byte, 0, len(s)+8), "$'"...)
	for s != "" {
		b, size := s[0], printableSize(s, utf8)
		if i := strings.IndexByte("\a\b\t\n\v\f\r\x1b\\'", b); i >= 0 {
			out = append(out, '\\', `abtnvfrE\'`[i])
		} else if size == 0 {
			out = append(out, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		} else {
			out = append(out, s[:size]...)
		}
		s = s[max(size, 1):]
	}
	return string(append(out, '\''))
}

// BackslashQuote quotes s as %q does: with backslashes, or else as DollarQuote
// where they would not do. The empty string becomes a pair of quotes.
func BackslashQuote(s string, utf8 bool) string {
	switch {
	case s == "":
		return "''"
	case NeedsDollarQuote(s, utf8):
		return DollarQuote(s, utf8)
	}
	out := make([]byte, 0, len(s)+8)
	for i := range len(s) {
		b := s[i]
		if strings.IndexByte(" !\"$&'()*,;<>?[\\]^`{|}", b) >= 0 || b == '#' && i == 0 ||
			b == '~' && (i == 0 || s[i-1] == ':' || s[i-1] == '=') {
			out = append(out, '\\')
		}
		out = append(out, b)
	}
	return string(out)
}
