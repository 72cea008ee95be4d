package awk

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

// format compiles the arguments of printf or sprintf.
func (c *compiler) format(name string, args []*node) putFunc {
	if len(args) == 0 {
		return fatal("%s: no arguments", name).asPut()
	}
	values := make([]valueFunc, len(args))
	for i, arg := range args {
		values[i] = c.value(arg)
	}
	pieces, isFixed := c.fixedFormat(args[0], len(args)-1)
	if isFixed {
		values = values[1:]
	}
	return func(m *machine) {
		mark := len(m.values)
		for _, f := range values {
			v := f(m)
			m.values = append(extend(m.meter, m.values, 1, valueSize), v)
		}
		if isFixed {
			m.putPieces(pieces, m.values[mark:])
		} else {
			m.putFormat(m.string(m.values[mark]), m.values[mark+1:], false)
		}
		m.values = m.values[:mark]
	}
}

// formatPiece is some plain text of a format, and the directive after it, if there is one.
type formatPiece struct {
	text string
	spec printf.Spec
}

// fixedFormat reads a format once, if it is a short constant whose directives each take
// one of the given number of arguments, in turn.
func (c *compiler) fixedFormat(n *node, given int) (pieces []formatPiece, ok bool) {
	const longest = 1 << 10
	if n.op != opString || len(n.text) > longest || strings.ContainsAny(n.text, "*$") {
		return nil, false
	}
	f := formatter{format: n.text}
	for f.i < len(f.format) {
		c.meter.Alloc(64)
		piece := formatPiece{text: f.plainText()}
		if f.i < len(f.format) {
			piece.spec, _ = f.directive(nil) // Only * and $ need a machine.
			if !takesArgument(piece.spec.Verb) || len(pieces) == given {
				return nil, false
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces, true
}

func (m *machine) putPieces(pieces []formatPiece, args []value) {
	for i := range pieces {
		piece := &pieces[i]
		if piece.text != "" {
			m.putSeparator(piece.text)
		}
		if piece.spec.Verb != 0 {
			m.putDirective(&piece.spec, args[i])
		}
	}
}

// putNumber appends an integer in full, and any other number as format says.
func (m *machine) putNumber(x float64, format string) {
	m.reserve(32)
	switch n := integer(x); {
	case float64(n) == x:
		m.buf = strconv.AppendInt(m.buf, n, 10)
	case math.IsNaN(x) || math.IsInf(x, 0):
		m.put(nonFinite(x))
	case x == math.Trunc(x):
		m.put(strconv.FormatFloat(x, 'f', 0, 64))
	case format == defaultFormat:
		m.buf = printf.Spec{Verb: 'g', Prec: 6}.AppendFloat(m.meter, m.buf, x)
	default:
		m.putFormat(format, []value{number(x)}, true)
	}
}

func nonFinite(x float64) string {
	sign := "+"
	if math.Signbit(x) {
		sign = "-"
	}
	if math.IsNaN(x) {
		return sign + "nan"
	}
	return sign + "inf"
}

// formatter is one pass over a format.
type formatter struct {
	format     string
	i          int
	args       []value
	used       int
	positional bool
}

// putFormat is sprintf. With converting, the format is that of CONVFMT or OFMT.
func (m *machine) putFormat(format string, args []value, converting bool) {
	f := formatter{format: format, args: args}
	for {
		m.put(f.plainText())
		if f.i == len(format) {
			return
		}
		m.work(len(format))
		start := f.i
		spec, position := f.directive(m)
		switch {
		case spec.Verb == '%':
			m.put("%")
		case spec.Verb == 's' && converting: // The usual conversion would use this format again.
			m.putDirective(&spec, text(strconv.FormatFloat(f.argument(m, position).n, 'g', 6, 64)))
		case takesArgument(spec.Verb):
			m.putDirective(&spec, f.argument(m, position))
		default:
			m.put(format[start:f.i])
		}
	}
}

func takesArgument(verb byte) bool { return strings.IndexByte("scdiouxXeEfFgGaA", verb) >= 0 }

func (m *machine) putDirective(spec *printf.Spec, v value) {
	switch spec.Verb {
	case 's':
		m.putString(*spec, m.string(v))
	case 'c':
		m.putCharacter(*spec, v)
	default:
		m.putNumeric(*spec, m.number(v))
	}
	if cap(m.buf) > m.bufHeld {
		m.holdBuffer(cap(m.buf))
	}
}

// plainText reads up to the next percent sign.
func (f *formatter) plainText() string {
	start := f.i
	for f.i < len(f.format) && f.format[f.i] != '%' {
		f.i++
	}
	return f.format[start:f.i]
}

// argument returns the next argument, or that at a position counted from 1.
func (f *formatter) argument(m *machine, position int) value {
	if position > 0 && f.used > 0 || position == 0 && f.positional {
		m.fatalf("must use `count$' on all formats or none")
	}
	f.positional = position > 0
	if f.positional {
		if position > len(f.args) {
			m.fatalf("argument index %d greater than total number of supplied arguments", position)
		}
		return f.args[position-1]
	}
	f.used++
	if f.used > len(f.args) {
		m.meter.Room(4 * len(f.format))
		m.fatalf("not enough arguments to satisfy format string\n\t`%s'\n\t%s^ ran out for this one", f.format, strings.Repeat(" ", max(f.i-1, 0)))
	}
	return f.args[f.used-1]
}

func (f *formatter) digits() (n int) {
	n, rest := printf.Digits(f.format[f.i:])
	f.i = len(f.format) - len(rest)
	return n
}

func (f *formatter) accept(c byte) bool {
	if f.i == len(f.format) || f.format[f.i] != c {
		return false
	}
	f.i++
	return true
}

// count reads a width or a precision.
func (f *formatter) count(m *machine) int {
	if !f.accept('*') {
		return f.digits()
	}
	position := f.digits()
	if position > 0 && !f.accept('$') {
		m.fatalf("no `$' supplied for positional field width or precision")
	}
	return min(clamp(m.number(f.argument(m, position))), math.MaxInt32)
}

// directive reads from a percent sign to a verb, which is 0 if it is malformed.
// Like gawk it takes the parts in any order.
func (f *formatter) directive(m *machine) (spec printf.Spec, position int) {
	spec.Prec = -1
	hasPoint, modifier := false, byte(0)
	for f.i++; f.i < len(f.format); {
		switch c := f.format[f.i]; c {
		case '-', '+', ' ', '#', '0', '\'':
			f.i = len(f.format) - len(spec.ParseFlags(f.format[f.i:]))
		case '*', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			if n := f.count(m); c != '*' && f.accept('$') {
				position = n
			} else {
				spec.SetWidth(n)
			}
		case '.':
			f.i++
			if hasPoint {
				return spec, 0
			}
			negative := f.accept('-')
			spec.Prec, hasPoint = f.count(m), true
			if negative {
				spec.Prec = -1
			}
		case 'h', 'j', 'l', 'L', 't', 'z':
			f.i++
			if c == modifier {
				return spec, 0
			}
			modifier = c
		default:
			f.i++
			spec.Verb = c
			return spec, position
		}
	}
	return spec, 0
}

func (m *machine) putString(spec printf.Spec, s string) {
	if spec.Prec >= 0 {
		s = s[:m.skipChars(s, spec.Prec)]
	}
	if spec.Width == 0 {
		m.put(s)
		return
	}
	length := len(s)
	m.work(length)
	if m.prog.utf8 && chars.ASCIILength(s) < length {
		length = utf8.RuneCountInString(s)
	}
	m.reserve(len(s) + max(spec.Width-length, 0))
	m.buf = spec.AppendPadded(m.meter, m.buf, s, length)
}

func (m *machine) putCharacter(spec printf.Spec, v value) {
	char := "\x00"
	if x, ok := m.numeric(v); !ok {
		if v.s != "" {
			char = v.s[:m.charSize(v.s)]
		}
	} else if code := integer(x); m.prog.utf8 && code < utf8.MaxRune && code >= 0 && utf8.ValidRune(rune(code)) {
		char = string(rune(code))
	} else {
		char = string([]byte{byte(code)})
	}
	m.reserve(spec.Width + len(char))
	m.buf = spec.AppendPadded(m.meter, m.buf, char, 1)
}

func (m *machine) putNumeric(spec printf.Spec, x float64) {
	m.reserve(spec.Width + 32)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		name := nonFinite(x)
		if spec.Verb < 'a' {
			name = strings.ToUpper(name)
		}
		m.put(name)
		return
	}
	switch whole := math.Trunc(x); spec.Verb {
	case 'd', 'i':
		if whole == 0 && spec.Prec == 0 { // no digits, and in gawk no sign either
			spec.Plus, spec.Space = false, false
		}
		if math.Abs(whole) < 1<<63 {
			m.buf = spec.AppendInt(m.meter, m.buf, int64(whole))
		} else {
			m.buf = spec.AppendDigits(m.meter, m.buf, x < 0, strconv.AppendFloat(nil, math.Abs(x), 'f', 0, 64))
		}
	case 'o', 'u', 'x', 'X':
		if whole >= 0 && whole < 1<<64 {
			m.buf = spec.AppendUint(m.meter, m.buf, uint64(whole))
		} else if whole < 0 && whole >= -(1<<63) {
			m.buf = spec.AppendInt(m.meter, m.buf, int64(whole))
		} else {
			spec.Verb = 'g'
			m.buf = spec.AppendFloat(m.meter, m.buf, x)
		}
	default:
		m.buf = spec.AppendFloat(m.meter, m.buf, x)
	}
}
