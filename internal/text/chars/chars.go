// Package chars classifies characters, as <ctype.h> and <wctype.h> do, and measures
// them for a terminal.
package chars

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// IsDigit reports whether b is a decimal digit.
func IsDigit(b byte) bool { return b-'0' < 10 }

// IsLetter reports whether b is an ASCII letter.
func IsLetter(b byte) bool { return (b|0x20)-'a' < 26 }

// IsNameStart reports whether a variable's name can start with b.
func IsNameStart(b byte) bool { return b == '_' || IsLetter(b) }

// ASCIILength returns how many ASCII characters text starts with.
func ASCIILength(text string) int {
	const highBits = 0x8080808080808080
	n := 0
	for n+8 <= len(text) && binary.LittleEndian.Uint64([]byte(text[n:n+8]))&highBits == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}

// IsASCII reports whether all of text is ASCII.
func IsASCII(text string) bool { return ASCIILength(text) == len(text) }

// Upper turns an ASCII letter to upper case.
func Upper(b byte) byte {
	if b-'a' < 26 {
		return b - 'a' + 'A'
	}
	return b
}

// Lower turns an ASCII letter to lower case.
func Lower(b byte) byte {
	if b-'A' < 26 {
		return b - 'A' + 'a'
	}
	return b
}

// CutDigits splits text after the decimal digits that it starts with.
func CutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && IsDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// IsPrintable is iswprint(3).
func IsPrintable(r rune) bool {
	return unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co)
}

// Printable reports whether the character that starts s can be shown, and its size.
func Printable(s string, utf8Locale bool) (ok bool, size int) {
	if s[0] < utf8.RuneSelf || !utf8Locale {
		return s[0] >= ' ' && s[0] <= '~', 1
	}
	r, size := utf8.DecodeRuneInString(s)
	return size > 1 && IsPrintable(r), size
}
