package chars

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// RuneWidth is how many columns of a terminal a printable character takes.
func RuneWidth(r rune) int {
	switch {
	case r < 0x300:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf), r >= 0x1160 && r <= 0x11ff:
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Width is how many columns of a terminal text takes. Control characters take none.
func Width(text string) int {
	n := 0
	for _, r := range text {
		n += shownWidth(r)
	}
	return n
}

// TextWidth is Width for text whose colour codes take no columns either.
func TextWidth(text string) int {
	width := 0
	for text != "" {
		plain, rest, _ := strings.Cut(text, "\x1b")
		width += Width(plain)
		if end := strings.TrimLeft(rest, "[0123456789;"); strings.HasPrefix(rest, "[") && strings.HasPrefix(end, "m") {
			rest = end[1:]
		}
		text = rest
	}
	return width
}

// CutWidth splits text after as many characters as fit in width columns, and at least one.
func CutWidth(text string, width int) (fits, rest string) {
	for i, r := range text {
		width -= shownWidth(r)
		if width < 0 && i > 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func shownWidth(r rune) int {
	if r < ' ' || r >= 0x7f && r < 0xa0 {
		return 0
	}
	return RuneWidth(r)
}
