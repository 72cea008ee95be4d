package encode

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

// layout is hexdump's formats, each of which goes over the same block of input.
type layout struct {
	c         *tool.Call
	formats   [][]*unit
	last      *unit // printed once, at the end
	blockSize int
	text      []byte
}

// unit is a quoted text, and how often it is applied.
type unit struct {
	repeats int // 0 if not given
	parts   []part
}

// part is some literal text and the conversion after it.
type part struct {
	before string
	spec   printf.Spec
	kind   byte // the verb; for %_a, %_A, %_c, %_p and %_u one of "aACPU"; 0 for none
	size   int
	shown  []string // for a conversion of one byte: the text of each value met so far
}

func (u *unit) size() int {
	size := 0
	for _, p := range u.parts {
		size += p.size
	}
	return size
}

func (u *unit) isLast() bool {
	return slices.ContainsFunc(u.parts, func(p part) bool { return p.kind == 'A' })
}

func parseLayout(c *tool.Call, texts []string) *layout {
	l := &layout{c: c}
	sizes := make([]int, len(texts))
	for i, text := range texts {
		l.formats = append(l.formats, l.parseFormat(text))
		for _, u := range l.formats[i] {
			size := budget.Mul(max(u.repeats, 1), u.size())
			c.Meter.Room(size)
			sizes[i] += size
		}
		l.blockSize = max(l.blockSize, sizes[i])
	}
	for i, units := range l.formats {
		// A last unit with no count of its own repeats to the end of the block.
		if n := len(units); n > 0 && units[n-1].repeats == 0 && units[n-1].size() > 0 {
			units[n-1].repeats = 1 + (l.blockSize-sizes[i])/units[n-1].size()
		}
		if end := slices.IndexFunc(units, (*unit).isLast); end >= 0 {
			l.last, l.formats[i] = units[end], units[:end]
		}
	}
	return l
}

func (l *layout) parseFormat(format string) []*unit {
	var units []*unit
	skipSpace := func(text string) string { return strings.TrimLeft(text, " \t\n") }
	for rest := skipSpace(format); rest != ""; rest = skipSpace(rest) {
		l.c.Meter.Alloc(64)
		u, size := &unit{}, 0
		u.repeats, rest = printf.Digits(rest)
		size, rest = printf.Digits(skipSpace(strings.TrimPrefix(skipSpace(rest), "/")))
		quoted, opened := strings.CutPrefix(skipSpace(rest), `"`)
		text, after, closed := strings.Cut(quoted, `"`)
		if !opened || !closed {
			l.c.Fatalf(1, "bad format {%s}", format)
		}
		u.parts = l.parseParts(unescape(text), size)
		units = append(units, u)
		rest = after
	}
	return units
}

func unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '\\' && i+1 < len(text) {
			i++
			b = text[i]
			if strings.IndexByte("abfnrtv", b) >= 0 {
				b = printf.SimpleEscape(b)
			}
		}
		out = append(out, b)
	}
	return string(out)
}

func (l *layout) parseParts(text string, size int) []part {
	var parts []part
	for readers := 0; text != ""; {
		l.c.Meter.Alloc(128)
		var p part
		var found bool
		p.before, text, found = strings.Cut(text, "%")
		if found {
			text = l.parseConversion(&p, text, size)
		}
		if p.size > 0 {
			readers++
			if readers > 1 && size > 0 {
				l.c.Fatalf(1, "byte count with multiple conversion characters")
			}
		}
		parts = append(parts, p)
	}
	return parts
}

func (l *layout) parseConversion(p *part, text string, size int) string {
	if verb := strings.TrimLeft(text, ".#-+ "+decimal); printf.SkipModifiers(verb) != verb {
		l.c.Fatalf(1, "bad conversion character %%%c", verb[0])
	}
	p.spec, text = printf.Parse(text)
	p.kind = p.spec.Verb
	name, sizes := string(p.kind), []int{1} // the first is the default
	switch {
	case strings.Contains("diouxX", name):
		sizes = []int{4, 1, 2, 8}
	case strings.Contains("eEfgG", name):
		sizes = []int{8, 4}
	case p.kind == 'c':
	case p.kind == 's' && size == 0 && p.spec.Prec < 0:
		l.c.Fatalf(1, "%%s requires a precision or a byte count")
	case p.kind == 's':
		sizes = []int{p.spec.Prec, size}
	case p.kind == '_' && text != "" && strings.Contains("cpu", text[:1]):
		name, p.kind, text = "_"+text[:1], text[0]-'a'+'A', text[1:]
	case p.kind == '_' && len(text) > 1 && strings.Contains("aA", text[:1]) && strings.Contains("dox", text[1:2]):
		p.kind, p.spec.Verb = text[0], text[1]
		return text[2:]
	default:
		l.c.Fatalf(1, "bad conversion character %%%s", strings.Trim(name, "\x00"))
	}
	p.size = size
	if size == 0 {
		p.size = sizes[0]
	} else if !slices.Contains(sizes, size) {
		l.c.Fatalf(1, "bad byte count for conversion character %s", name)
	}
	return text
}

func (l *layout) print(offset int64, block []byte, n int) {
	out := l.c.Out
	for _, units := range l.formats {
		at := 0
		for _, u := range units {
			for turn := max(u.repeats, 1); turn > 0; turn-- {
				l.c.Meter.Check()
				for i := range u.parts {
					p := &u.parts[i]
					text := p.before
					if p.kind == 0 && turn == 1 && u.repeats > 1 && strings.ContainsAny(text[len(text)-1:], " \t\n") {
						text = text[:len(text)-1] // the last turn drops a trailing space
					}
					out.String(text)
					if at >= n && n < len(block) {
						out.Repeat(' ', p.spec.Width)
					} else if p.kind != 0 {
						l.convert(p, offset+int64(at), block[at:at+p.size])
					}
					at += p.size
				}
			}
		}
	}
}

func (l *layout) convert(p *part, offset int64, data []byte) {
	if p.size != 1 {
		l.c.Out.Bytes(l.format(p, offset, data))
		return
	}
	if p.shown == nil {
		l.c.Meter.Alloc(256 * 16)
		p.shown = make([]string, 256)
	}
	if p.shown[data[0]] == "" {
		l.c.Meter.Alloc(len(l.format(p, offset, data)))
		p.shown[data[0]] = string(l.text)
	}
	l.c.Out.String(p.shown[data[0]])
}

func (l *layout) format(p *part, offset int64, data []byte) []byte {
	m, text := l.c.Meter, l.text[:0]
	switch p.kind {
	case 0:
	case 'a', 'A':
		text = p.spec.AppendInt(m, text, offset)
	case 'd', 'i':
		text = p.spec.AppendInt(m, text, signExtend(littleEndian(data), p.size))
	case 'o', 'u', 'x', 'X':
		text = p.spec.AppendUint(m, text, littleEndian(data))
	case 's':
		data, _, _ = bytes.Cut(data, []byte{0})
		text = p.spec.AppendString(m, text, string(data))
	case 'c', 'C', 'P', 'U':
		text = p.spec.AppendString(m, text, character(p.kind, data[0]))
	default:
		x := math.Float64frombits(littleEndian(data))
		if p.size == 4 {
			x = float64(math.Float32frombits(uint32(littleEndian(data))))
		}
		text = p.spec.AppendFloat(m, text, x)
	}
	l.text = text
	return text
}

func character(kind, b byte) string {
	switch {
	case kind == 'c' || isPrint(b):
		return string([]byte{b})
	case kind == 'P':
		return "."
	case kind == 'C':
		return string(appendEscaped(nil, b))
	case b < ' ':
		return controlName(b)
	case b == 127:
		return "del"
	}
	return string([]byte{lowerHex[b>>4], lowerHex[b&15]})
}
