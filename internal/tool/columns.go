package tool

// TextWidth is how many columns of a terminal text takes. Control characters take none.
func TextWidth(text string) int {
	width := 0
	for _, r := range text {
		width += shownWidth(r)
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
