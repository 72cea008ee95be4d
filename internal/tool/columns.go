package tool

import "strings"

// TextWidth is how many columns of a terminal text takes. Control characters and colour codes take none.
func TextWidth(text string) int {
	width := 0
	for text != "" {
		plain, rest, _ := strings.Cut(text, "\x1b")
		for _, r := range plain {
			width += shownWidth(r)
		}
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
		if width -= shownWidth(r); width < 0 && i > 0 {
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
