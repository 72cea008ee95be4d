// Package quote writes text as a word that a shell reads back unchanged and that
// shows no control character to a terminal.
package quote

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Always quotes name as coreutils does in its messages, whether or not it needs it.
func Always(name string) string {
	if strings.Contains(name, "'") && !strings.ContainsAny(name, "!\"$&()*;<=>?[\\^`|{}#~") && Printable(name) {
		return `"` + name + `"`
	}
	var b strings.Builder
	b.WriteByte('\'')
	escaping := false
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case !Printable(name[:size]):
			if !escaping {
				b.WriteString(`'$'`)
			}
			b.WriteString(Escape(name[:size]))
			escaping = true
		case r == '\'':
			b.WriteString(`'\''`)
			escaping = false
		default:
			if escaping {
				b.WriteString(`''`)
			}
			b.WriteString(name[:size])
			escaping = false
		}
		name = name[size:]
	}
	b.WriteByte('\'')
	return b.String()
}

// Printable reports whether s is valid UTF-8 with no control character.
func Printable(s string) bool {
	return utf8.ValidString(s) && strings.IndexFunc(s, unicode.IsControl) < 0
}

// Escape writes the bytes of one character as C escapes.
func Escape(raw string) string {
	if i := strings.Index("\a\b\t\n\v\f\r", raw); i >= 0 {
		return `\` + "abtnvfr"[i:i+1]
	}
	var b strings.Builder
	for i := range len(raw) {
		fmt.Fprintf(&b, `\%03o`, raw[i])
	}
	return b.String()
}
