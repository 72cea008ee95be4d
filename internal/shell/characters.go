package shell

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/view"
)

// Characters counts in text as a shell's locale does. It remembers its place in the
// last long text, so that a loop over ${s:i:1} does not start from the beginning each time.
type Characters struct {
	sh *State

	text         string
	length       int // in characters
	char, offset int // the place: so many characters take so many bytes
}

// Length returns the number of characters in text.
func (c *Characters) Length(text string) int {
	switch {
	case !c.sh.UTF8:
		return len(text)
	case c.remember(text):
		return c.length
	}
	return countRunes(text)
}

// Size returns the size in bytes of the first n characters of text.
func (c *Characters) Size(text string, n int64) int {
	count := int(min(n, int64(len(text))))
	switch {
	case !c.sh.UTF8:
		return count
	case count < shortText || !c.remember(text):
		return skipRunes(text, count)
	case c.length == len(text):
		return count
	}
	for ; c.char > count; c.char-- {
		_, size := utf8.DecodeLastRuneInString(text[:c.offset])
		c.offset -= size
	}
	c.offset += skipRunes(text[c.offset:], count-c.char)
	c.char = min(count, c.length)
	return c.offset
}

// remember makes text the remembered one, and reports false if it is not worth that.
// It is charged, since it may outlive its variable, so a huge text is not remembered.
func (c *Characters) remember(text string) bool {
	if len(text) < shortText || int64(len(text)) > c.sh.Meter.Budget().Limits.Memory/16 {
		return false
	}
	if !view.Same(text, c.text) {
		c.sh.hold(len(text) - len(c.text))
		*c = Characters{sh: c.sh, text: text, length: countRunes(text)}
	}
	return true
}

func countRunes(text string) int {
	n := asciiRun(text)
	return n + utf8.RuneCountInString(text[n:])
}

// skipRunes returns the size in bytes of the first n characters of text.
func skipRunes(text string, n int) int {
	i := asciiRun(text[:min(n, len(text))])
	for n -= i; n > 0 && i < len(text); n-- {
		_, size := utf8.DecodeRuneInString(text[i:])
		i += size
	}
	return i
}

// asciiRun returns how much of the start of text is ASCII, rounded down to whole blocks of 32 bytes.
func asciiRun(text string) (n int) {
	word := func(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }
	for s := text; len(s) >= 32 && (word(s)|word(s[8:])|word(s[16:])|word(s[24:]))&0x8080808080808080 == 0; s = s[32:] {
		n += 32
	}
	return n
}
