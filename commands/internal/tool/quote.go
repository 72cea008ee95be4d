package tool

import (
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/quote"
)

// Quote quotes a file name for a message as coreutils does: always, and so that
// a shell reads it back.
func Quote(name string) string { return quote.Always(abridge(name)) }

// QuoteIfNeeded is Quote, but leaves a plain name bare, as in "cat: a.txt: ...".
func QuoteIfNeeded(name string) string {
	name = abridge(name)
	plain := name != "" && name != "{" && name != "}" && name[0] != '#' && name[0] != '~' &&
		!strings.ContainsAny(name, " !\"$&'()*:;<=>?[\\^`|") && quote.Printable(name)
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
		case quote.Printable(text[:size]):
			b.WriteString(text[:size])
		default:
			b.WriteString(quote.Escape(text[:size]))
		}
		text = text[size:]
	}
	return b.String() + "’"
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
