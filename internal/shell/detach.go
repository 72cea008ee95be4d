package shell

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// A variable is charged for the length of its text. A Go substring keeps the whole of
// its original alive, so text that is cut from something larger is copied first.

// shortText is a length that the fixed charge for a variable nearly covers.
const shortText = 256

// Detach returns piece, which was cut from whole, in a form that a variable may keep.
func Detach(piece, whole string) string {
	if len(whole) <= shortText {
		return piece
	}
	return budget.Detach(piece, whole)
}

// asElement returns text in a form that an array may keep. An element's fixed charge
// is too small to cover the short original that Detach lets a piece keep.
func asElement(text string) string {
	if len(text) < shortText/2 {
		return strings.Clone(text)
	}
	return text
}

// textOf turns a buffer that will not change again into a string without much spare room.
func textOf(buf []byte) string {
	if cap(buf) > max(len(buf)+len(buf)/4, shortText) {
		return string(buf)
	}
	return view.String(buf)
}
