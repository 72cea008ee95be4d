package syntaxtree

import (
	"strings"
	"unicode/utf8"
)

// maskBase starts the private-use runes that stand for bytes which the parser
// would drop or refuse: CR, and what is not UTF-8.
const maskBase = 0x10FE00

// maskPrefix starts the encoding of each of those runes.
const maskPrefix = "\xf4\x8f"

func isMask(r rune) bool { return r&^0xff == maskBase }

func mask(text string) string {
	if utf8.ValidString(text) && !strings.Contains(text, "\r") && !strings.Contains(text, maskPrefix) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\r' || isMask(r) || r == utf8.RuneError && size == 1 {
			r, size = maskBase+rune(text[0]), 1
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String()
}

// unmask returns the bytes that a literal of the tree stands for.
func unmask(text string) string {
	if !strings.Contains(text, maskPrefix) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if isMask(r) {
			out.WriteByte(byte(r))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
