package quote

import (
	"fmt"
	"strings"
)

// JSON returns text as a string of JSON. It escapes only what it must, and passes
// other bytes through even if they are not UTF-8.
func JSON(text string) string {
	var b strings.Builder
	WriteJSON(func(piece string) { b.WriteString(piece) }, text)
	return b.String()
}

// WriteJSON is JSON for a text that may be long: it gives the result to write in pieces.
func WriteJSON(write func(string), text string) {
	write(`"`)
	done := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		write(text[done:i])
		if at := strings.IndexByte("\"\\\b\f\n\r\t", c); at >= 0 {
			write(`\"\\\b\f\n\r\t`[2*at:][:2])
		} else {
			write(fmt.Sprintf(`\u%04x`, c))
		}
		done = i + 1
	}
	write(text[done:])
	write(`"`)
}
