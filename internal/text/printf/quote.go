package printf

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// NeedsDollarQuote reports whether s holds a character that bash shows only inside $'...'.
func NeedsDollarQuote(s string, utf8 bool) bool {
	for s != "" {
		ok, size := chars.Printable(s, utf8)
		if !ok {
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
		b := s[0]
		ok, size := chars.Printable(s, utf8)
		if i := strings.IndexByte("\a\b\t\n\v\f\r\x1b\\'", b); i >= 0 {
			out = append(out, '\\', `abtnvfrE\'`[i])
		} else if !ok {
			out, size = append(out, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7), 1
		} else {
			out = append(out, s[:size]...)
		}
		s = s[size:]
	}
	return string(append(out, '\''))
}

// backslashQuote quotes s as %q does: with backslashes, or else as DollarQuote
// where they would not do. The empty string becomes a pair of quotes.
func backslashQuote(s string, utf8 bool) string {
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
