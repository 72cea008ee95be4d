// Package printf formats values as C's printf does, for the shell, awk and the
// commands that take a format. It also holds the engine of bash's printf builtin
// and the backslash escapes and quoting that go with it.
package printf

import (
	"math"
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// Spec is one directive, such as %-08.3f. Its methods append a formatted value.
// They abort the run if a large width or precision would not fit in memory, but
// charge nothing: the buffer is the caller's to account for.
type Spec struct {
	Minus, Plus, Space, Alt, Zero bool

	Verb  byte
	Width int // 0 for none
	Prec  int // negative for none
}

// ParseFlags reads the flags at the start of text, and returns what follows them.
// The grouping flag is accepted, and does nothing in the C locale.
func (s *Spec) ParseFlags(text string) string {
	for ; text != ""; text = text[1:] {
		switch text[0] {
		case '-':
			s.Minus = true
		case '+':
			s.Plus = true
		case ' ':
			s.Space = true
		case '#':
			s.Alt = true
		case '0':
			s.Zero = true
		case '\'':
		default:
			return text
		}
	}
	return text
}

// Digits reads a width or a precision, and returns what follows it. One that is
// too large for a C int becomes the largest that is not.
func Digits(text string) (n int, rest string) {
	var v int64
	for ; text != "" && chars.IsDigit(text[0]); text = text[1:] {
		v = min(v*10+int64(text[0]-'0'), math.MaxInt32)
	}
	return int(v), text
}

// Parse reads a directive that has no * in it, from just after its percent sign.
// Length modifiers are skipped. Verb is 0 if the text ends first.
func Parse(text string) (s Spec, rest string) {
	s.Prec = -1
	s.Width, text = Digits(s.ParseFlags(text))
	if text != "" && text[0] == '.' {
		s.Prec, text = Digits(text[1:])
	}
	text = SkipModifiers(text)
	if text != "" {
		s.Verb, text = text[0], text[1:]
	}
	return s, text
}

// SkipModifiers drops the length modifiers at the start of text.
func SkipModifiers(text string) string {
	for ; text != ""; text = text[1:] {
		switch text[0] {
		case 'h', 'j', 'l', 'L', 't', 'z':
		default:
			return text
		}
	}
	return text
}

// SetWidth sets the width from the argument of a *: a negative one justifies left.
func (s *Spec) SetWidth(n int) {
	if n < 0 {
		s.Minus, n = true, -max(n, -math.MaxInt)
	}
	s.Width = n
}

// AppendString appends text, cut to the precision and padded to the width, both in bytes.
func (s Spec) AppendString(m *budget.Meter, dst []byte, text string) []byte {
	if s.Prec >= 0 && s.Prec < len(text) {
		text = text[:s.Prec]
	}
	return s.AppendPadded(m, dst, text, len(text))
}

// AppendPadded appends text, which takes up the given length, padded to the width.
func (s Spec) AppendPadded(m *budget.Meter, dst []byte, text string, length int) []byte {
	dst = room(m, dst, len(text))
	if s.Minus {
		return fill(m, append(dst, text...), ' ', s.Width-length)
	}
	return append(fill(m, dst, ' ', s.Width-length), text...)
}

// AppendInt appends n for the verbs d and i, and its two's complement for the others.
func (s Spec) AppendInt(m *budget.Meter, dst []byte, n int64) []byte {
	if s.Verb != 'd' && s.Verb != 'i' {
		return s.AppendUint(m, dst, uint64(n))
	}
	if s.Width == 0 && s.Prec < 0 && !s.Plus && !s.Space {
		return strconv.AppendInt(dst, n, 10)
	}
	magnitude := uint64(n)
	if n < 0 {
		magnitude = -magnitude
	}
	var buf [20]byte
	return s.AppendDigits(m, dst, n < 0, strconv.AppendUint(buf[:0], magnitude, 10))
}

// AppendDigits is AppendInt for a decimal integer of any size.
func (s Spec) AppendDigits(m *budget.Meter, dst []byte, negative bool, digits []byte) []byte {
	return s.appendInteger(m, dst, s.sign(negative), digits)
}

// AppendUint appends n for the verbs u, o, x and X.
func (s Spec) AppendUint(m *budget.Meter, dst []byte, n uint64) []byte {
	var buf [22]byte
	switch s.Verb {
	case 'o':
		digits := strconv.AppendUint(buf[:0], n, 8)
		if s.Alt && n == 0 && s.Prec == 0 {
			s.Prec = 1
		} else if s.Alt && n != 0 && s.Prec <= len(digits) {
			return s.appendInteger(m, dst, "0", digits)
		}
		return s.appendInteger(m, dst, "", digits)
	case 'x', 'X':
		digits, prefix := strconv.AppendUint(buf[:0], n, 16), "0x"
		if s.Verb == 'X' {
			upper(digits)
			prefix = "0X"
		}
		if !s.Alt || n == 0 {
			prefix = ""
		}
		return s.appendInteger(m, dst, prefix, digits)
	}
	return s.appendInteger(m, dst, "", strconv.AppendUint(buf[:0], n, 10))
}

func (s Spec) appendInteger(m *budget.Meter, dst []byte, prefix string, digits []byte) []byte {
	if s.Prec == 0 && len(digits) == 1 && digits[0] == '0' {
		digits = nil
	}
	start := len(dst)
	dst = append(fill(m, append(dst, prefix...), '0', s.Prec-len(digits)), digits...)
	s.Zero = s.Zero && s.Prec < 0
	return s.justify(m, dst, start, len(prefix))
}

func (s Spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.Plus:
		return "+"
	case s.Space:
		return " "
	}
	return ""
}

// justify pads the number at dst[start:] to the width. Zeros go after its prefix.
func (s Spec) justify(m *budget.Meter, dst []byte, start, prefix int) []byte {
	n := s.Width - (len(dst) - start)
	switch {
	case n <= 0:
		return dst
	case s.Minus:
		return fill(m, dst, ' ', n)
	case s.Zero:
		return insert(m, dst, start+prefix, '0', n)
	}
	return insert(m, dst, start, ' ', n)
}

// small is the size below which an append is not worth asking the meter about.
const small = 4 << 10

// room makes sure that n more bytes fit in dst, and in the budget.
func room(m *budget.Meter, dst []byte, n int) []byte {
	if n < small || n <= cap(dst)-len(dst) {
		return dst
	}
	mark := m.Held()
	m.Alloc(cap(dst))
	dst = budget.Grow(m, dst, n, 1)
	m.FreeTo(mark)
	return dst
}

func fill(m *budget.Meter, dst []byte, b byte, n int) []byte {
	if n <= 0 {
		return dst
	}
	return insert(m, dst, len(dst), b, n)
}

func insert(m *budget.Meter, dst []byte, at int, b byte, n int) []byte {
	dst = append(room(m, dst, n), make([]byte, n)...)
	copy(dst[at+n:], dst[at:])
	gap := dst[at : at+n]
	gap[0] = b
	for done := 1; done < n; done *= 2 {
		copy(gap[done:], gap[:done])
	}
	return dst
}

func upper(text []byte) {
	for i, b := range text {
		if b >= 'a' && b <= 'z' {
			text[i] = b - 'a' + 'A'
		}
	}
}
