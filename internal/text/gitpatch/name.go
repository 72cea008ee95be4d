// Package gitpatch writes and reads the parts of git's patches that a unified diff
// lacks: binary hunks, and file names in C's quotes.
package gitpatch

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/quote"
)

// Quote returns name as git prints it: unchanged if it is plain, and otherwise in
// double quotes with C's escapes. With escapeHigh, which is git's core.quotePath,
// bytes above ASCII are escaped too.
func Quote(name string, escapeHigh bool) string {
	var out strings.Builder
	for i := range len(name) {
		switch c := name[i]; {
		case c == '"' || c == '\\':
			out.Write([]byte{'\\', c})
		case c < ' ' || c == 0x7f || c > 0x7f && escapeHigh:
			out.WriteString(quote.Escape(name[i : i+1]))
		default:
			out.WriteByte(c)
		}
	}
	if out.Len() == len(name) {
		return name
	}
	return `"` + out.String() + `"`
}

// Unquote reads the quoted name at the start of text, and returns what follows its
// closing quote. It reports false if text does not start with a whole quoted name.
func Unquote(text string) (name, rest string, ok bool) {
	rest, ok = strings.CutPrefix(text, `"`)
	if !ok {
		return "", text, false
	}
	var out []byte
	for rest != "" {
		switch rest[0] {
		case '"':
			return string(out), rest[1:], true
		case '\\':
			value, _, tail, err := strconv.UnquoteChar(rest, '"')
			// Go's \x, \u and \U are not among git's escapes.
			if err != nil || strings.IndexByte("xuU", rest[1]) >= 0 {
				return "", text, false
			}
			out, rest = append(out, byte(value)), tail
		default:
			out, rest = append(out, rest[0]), rest[1:]
		}
	}
	return "", text, false
}
