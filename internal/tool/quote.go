package tool

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote quotes a file name for a message as coreutils does: always, and so that
// a shell reads it back.
func Quote(name string) string {
	name = abridge(name)
	if strings.Contains(name, "'") && !strings.ContainsAny(name, "!\"$&()*;<=>?[\\^`|{}#~") && printable(name) {
		return `"` + name + `"`
	}
	var b strings.Builder
	b.WriteByte('\'')
	escaping := false
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case !printable(name[:size]):
			if !escaping {
				b.WriteString(`'$'`)
			}
			b.WriteString(escape(name[:size]))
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

// QuoteIfNeeded is Quote, but leaves a plain name bare, as in "cat: a.txt: ...".
func QuoteIfNeeded(name string) string {
	name = abridge(name)
	plain := name != "" && name != "{" && name != "}" && name[0] != '#' && name[0] != '~' &&
		!strings.ContainsAny(name, " !\"$&'()*:;<=>?[\\^`|") && printable(name)
	if plain {
		return name
	}
	return Quote(name)
}

// QuoteWord is QuoteIfNeeded for a word of the shell, in which a colon is plain.
func QuoteWord(word string) string {
	if plain := strings.ReplaceAll(word, ":", "_"); QuoteIfNeeded(plain) == plain {
		return word
	}
	return Quote(word)
}

// QuoteText quotes an argument that is no file name, in the curly quotes that
// coreutils uses in a UTF-8 locale.
func QuoteText(text string) string {
	text = abridge(text)
	var b strings.Builder
	b.WriteString("‘")
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\\':
			b.WriteString(`\\`)
		case printable(text[:size]):
			b.WriteString(text[:size])
		default:
			b.WriteString(escape(text[:size]))
		}
		text = text[size:]
	}
	return b.String() + "’"
}

func printable(s string) bool {
	return utf8.ValidString(s) && strings.IndexFunc(s, unicode.IsControl) < 0
}

func escape(raw string) string {
	if i := strings.Index("\a\b\t\n\v\f\r", raw); i >= 0 {
		return `\` + "abtnvfr"[i:i+1]
	}
	var b strings.Builder
	for i := range len(raw) {
		fmt.Fprintf(&b, `\%03o`, raw[i])
	}
	return b.String()
}

// maxQuoted is the longest argument that Linux passes to a program.
const maxQuoted = 128 << 10

// abridge keeps a message about a huge text from taking seconds, outside the budget.
func abridge(text string) string {
	if len(text) > maxQuoted {
		return text[:maxQuoted-3] + "..."
	}
	return text
}
