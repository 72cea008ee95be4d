package ordjson

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Marshal returns v as compact JSON. Only what JSON requires is escaped, and DEL.
func Marshal(v Value) []byte { return new(Printer).Append(nil, v) }

// MarshalIndent returns v with a line for each element, and no final newline.
func MarshalIndent(v Value, indent string) []byte {
	return (&Printer{Pretty: true, Indent: indent}).Append(nil, v)
}

// Palette holds the terminal attributes, such as "1;34", of each Kind and then of keys.
type Palette [8]string

const keyColor = 7

// DefaultPalette returns jq's colours.
func DefaultPalette() *Palette {
	return &Palette{"0;90", "0;39", "0;39", "0;39", "0;32", "1;39", "1;39", "1;34"}
}

// Printer writes values as JSON. The zero Printer is compact.
type Printer struct {
	Meter    *budget.Meter // may be nil
	Pretty   bool
	Indent   string // one level, if Pretty
	SortKeys bool
	ASCII    bool     // escape all that is not ASCII
	Colors   *Palette // nil for none

	buf   []byte
	write func([]byte) // takes buf when it is full; nil lets it grow
	most  int          // if not 0, stop soon after so many bytes
}

const (
	piece       = 16 << 10 // how much is escaped between checks of the budget
	printBuffer = 512      // small, since the caller buffers too
)

// Append adds v to buf.
func (p *Printer) Append(buf []byte, v Value) []byte {
	p.buf = buf
	p.value(v, 0)
	buf, p.buf = p.buf, nil
	return buf
}

// Print passes v to write in pieces, which last only for the call.
func (p *Printer) Print(write func([]byte), v Value) {
	p.write, p.buf = write, p.buf[:0]
	p.value(v, 0)
	write(p.buf)
	p.write = nil
}

// Abbreviate returns v as compact JSON, cut as jq cuts it for a message.
func Abbreviate(m *budget.Meter, v Value) string {
	const most = 29
	s := string((&Printer{Meter: m, most: most}).Append(nil, v))
	if len(s) <= most {
		return s
	}
	tail := "..."
	if i := strings.IndexByte(`"[{`, s[0]); i >= 0 {
		tail += `"]}`[i : i+1]
	}
	keep := most - len(tail)
	for !utf8.RuneStart(s[keep]) {
		keep--
	}
	return s[:keep] + tail
}

// room makes sure that n more bytes fit, and a little punctuation.
func (p *Printer) room(n int) {
	n += 48
	if n > cap(p.buf)-len(p.buf) {
		p.makeRoom(n)
	}
}

func (p *Printer) makeRoom(n int) {
	if p.write != nil && cap(p.buf) >= printBuffer {
		p.write(p.buf)
		p.buf = p.buf[:0]
	} else if p.write != nil {
		n = max(n, printBuffer)
	}
	p.buf = Grow(p.Meter, p.buf, n)
}

func (p *Printer) raw(s string) {
	p.room(len(s))
	p.buf = append(p.buf, s...)
}

func (p *Printer) full() bool { return p.most != 0 && len(p.buf) > p.most }

func (p *Printer) color(index Kind) {
	if p.Colors != nil {
		p.raw("\x1b[" + p.Colors[index] + "m")
	}
}

func (p *Printer) plain() {
	if p.Colors != nil {
		p.raw("\x1b[0m")
	}
}

// mark writes the punctuation of a container.
func (p *Printer) mark(kind Kind, c byte) {
	if p.Colors == nil && cap(p.buf)-len(p.buf) > 2 {
		p.buf = append(p.buf, c)
		return
	}
	p.color(kind)
	p.room(1)
	p.buf = append(p.buf, c)
	p.plain()
}

func (p *Printer) newline(depth int) {
	if p.Pretty {
		p.room(depth * len(p.Indent))
		p.buf = append(p.buf, '\n')
		for range depth {
			p.buf = append(p.buf, p.Indent...)
		}
	}
}

func (p *Printer) value(v Value, depth int) {
	kind := v.Kind()
	switch {
	case kind == KindString && p.Colors == nil && depth <= MaxDepth:
		p.quote(v.text())
	case depth > MaxDepth:
		p.raw("<skipped: too deep>")
	case kind == KindArray && v.Array().Len() > 0:
		p.array(v.Array().Items(p.Meter), depth)
	case kind == KindObject && v.Object().Len() > 0:
		p.object(v.Object(), depth)
	case v.IsFloat() && v.Float() != v.Float():
		p.value(Value{}, depth)
	default:
		p.color(kind)
		p.leaf(v)
		p.plain()
	}
}

func (p *Printer) leaf(v Value) {
	switch kind := v.Kind(); {
	case kind == KindString:
		p.quote(v.text())
	case v.IsFloat():
		p.room(0)
		p.buf = appendFloat(p.buf, v.Float())
	case kind == KindNumber:
		p.raw(v.text())
	default:
		p.raw([...]string{KindNull: "null", KindFalse: "false", KindTrue: "true", KindArray: "[]", KindObject: "{}"}[kind])
	}
}

func (p *Printer) array(items []Value, depth int) {
	p.mark(KindArray, '[')
	for i, item := range items {
		check(p.Meter)
		if p.full() {
			return
		}
		if i > 0 {
			p.mark(KindArray, ',')
		}
		p.newline(depth + 1)
		p.value(item, depth+1)
	}
	p.newline(depth)
	p.mark(KindArray, ']')
}

func (p *Printer) object(o *Object, depth int) {
	members := o.Members(p.Meter)
	if p.SortKeys {
		members = o.Sorted(p.Meter)
	}
	p.mark(KindObject, '{')
	for i, member := range members {
		check(p.Meter)
		if p.full() {
			return
		}
		if i > 0 {
			p.mark(KindObject, ',')
		}
		p.newline(depth + 1)
		p.color(keyColor)
		p.quote(member.Key)
		p.plain()
		p.mark(KindObject, ':')
		if p.Pretty {
			p.buf = append(p.buf, ' ')
		}
		p.value(member.Value, depth+1)
	}
	p.newline(depth)
	p.mark(KindObject, '}')
}

func (p *Printer) quote(s string) {
	if len(s) < piece && plainPrefix(s) == len(s) {
		p.room(len(s))
		p.buf = append(append(append(p.buf, '"'), s...), '"')
		return
	}
	p.room(0)
	p.buf = append(p.buf, '"')
	for turns := 1; s != "" && !p.full(); turns++ {
		n := plainPrefix(s[:min(len(s), piece)])
		p.raw(s[:n])
		s = s[n:]
		if s != "" {
			s = s[p.character(s):]
		}
		if n == piece || turns%piece == 0 {
			check(p.Meter)
		}
	}
	p.buf = append(p.buf, '"')
}

// character writes the first character of s, and returns its length.
func (p *Printer) character(s string) int {
	r, size := utf8.DecodeRuneInString(s)
	switch i := strings.IndexByte("\"\\\b\f\n\r\t", s[0]); {
	case i >= 0:
		p.buf = append(p.buf, '\\', `"\bfnrt`[i])
	case r > 0xFFFF && p.ASCII:
		high, low := utf16.EncodeRune(r)
		p.buf = appendEscape(appendEscape(p.buf, high), low)
	case r < ' ' || r == 0x7F || r > 0x7F && p.ASCII:
		p.buf = appendEscape(p.buf, r)
	default:
		p.buf = utf8.AppendRune(p.buf, r)
	}
	return size
}

func appendEscape(buf []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	return append(buf, '\\', 'u', hex[r>>12&15], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}
