package sed

import (
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// transliteration is a y command.
type transliteration struct {
	from, to string
	bytes    [256]byte         // if every character is one byte
	chars    map[string]string // otherwise
}

func (p *parser) transliteration() *transliteration {
	const complaint = "unterminated `y' command"
	delim := p.next()
	from := p.delimited(delim, false, complaint)
	to := p.delimited(delim, false, complaint)
	p.meter.Alloc(512 + 64*len(from) + 16*len(to))
	t := &transliteration{from: p.unescape(from, false), to: p.unescape(to, false)}
	sources, targets := p.characters(t.from), p.characters(t.to)
	if len(sources) != len(targets) {
		p.fail("strings for `y' command are different lengths")
	}
	if p.utf8 && !chars.IsASCII(t.from+t.to) {
		t.chars = map[string]string{}
	}
	for i := range t.bytes {
		t.bytes[i] = byte(i)
	}
	for i := range sources {
		if p.utf8 { // of two mappings the first counts in UTF-8, and the last otherwise
			i = len(sources) - 1 - i
		}
		if t.chars != nil {
			t.chars[sources[i]] = targets[i]
		} else {
			t.bytes[sources[i][0]] = targets[i][0]
		}
	}
	return t
}

func (p *parser) characters(text string) []string {
	var all []string
	for text != "" {
		size := 1
		if p.utf8 {
			_, size = utf8.DecodeRuneInString(text)
		}
		all, text = append(all, text[:size]), text[size:]
	}
	return all
}

func (e *editor) transliterate(t *transliteration) {
	text := e.pattern.text
	out := e.room(e.spare[:0], len(text))
	if t.chars == nil {
		out = out[:len(text)]
		for i, c := range text {
			out[i] = t.bytes[c]
		}
	}
	for t.chars != nil && len(text) > 0 {
		e.meter.Check()
		size := e.charSize(text)
		out = e.room(out, utf8.UTFMax)
		if target, ok := t.chars[string(text[:size])]; ok {
			out = append(out, target...)
		} else {
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	e.replacePattern(out)
}
