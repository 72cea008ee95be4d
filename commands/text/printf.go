package text

import (
	"math"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

var printfSpec = &tool.Spec{
	Name:    "printf",
	Summary: "Print the arguments as FORMAT says, reusing it until they run out.",
	Usage:   "FORMAT [ARGUMENT]...",
	Notes: `FORMAT has C's escapes and directives, and also \c (stop here), \uHHHH,
\UHHHHHHHH, %b (a string with escapes) and %q (a string quoted for the shell).`,
	Raw: true,
	Run: runPrintf,
}

// printer is one run of the printf program.
type printer struct {
	*tool.Call
	args   []string // not yet used
	status int
	buf    []byte
}

func runPrintf(c *tool.Call) int {
	args := c.RawOperands()
	p := printer{Call: c, args: args[1:]}
	for {
		before := len(p.args)
		p.pass(args[0])
		if len(p.args) == 0 {
			return p.status
		}
		if len(p.args) == before {
			c.Errorf("warning: ignoring excess arguments, starting with %s", tool.QuoteText(p.args[0]))
			return p.status
		}
	}
}

func (p *printer) pass(format string) {
	for {
		p.Meter.Check()
		i := strings.IndexAny(format, `%\`)
		if i < 0 {
			p.Out.String(format)
			return
		}
		p.Out.String(format[:i])
		if rest := format[i+1:]; format[i] == '%' {
			format = p.directive(rest)
		} else {
			format = rest[p.escape(rest, false):]
		}
	}
}

func (p *printer) escape(text string, zeroPrefix bool) (used int) {
	const missing = "missing hexadecimal number in escape"
	switch {
	case text == "":
	case text[0] == '"':
		p.Out.Byte('"')
		return 1
	case text[0] == 'u', text[0] == 'U':
		digits := 4
		if text[0] == 'U' {
			digits = 8
		}
		code, n := printf.Number(text[1:], 16, digits)
		if n < digits {
			p.Fatalf(1, missing)
		}
		if code < 0xa0 && code != '$' && code != '@' && code != '`' || code >= 0xd800 && code < 0xe000 {
			p.Fatalf(1, `invalid universal character name \%c%0*x`, text[0], digits, code)
		}
		p.Out.Bytes(printf.AppendCodePoint(nil, code, p.UTF8() && code <= 0x10ffff))
		return n + 1
	}
	if strings.HasPrefix(text, "x") {
		if _, n := printf.Number(text[1:], 16, 2); n == 0 {
			p.Fatalf(1, missing)
		}
	}
	used = writeEscape(p.Call, text, zeroPrefix)
	if used == 0 && text != "" {
		p.Out.Byte(text[0])
		return 1
	}
	return used
}

func (p *printer) next() string {
	if len(p.args) == 0 {
		return ""
	}
	arg := p.args[0]
	p.args = p.args[1:]
	return arg
}

// directive prints the directive that text is the inside of.
func (p *printer) directive(text string) (rest string) {
	switch {
	case strings.HasPrefix(text, "%"):
		p.Out.Byte('%')
	case strings.HasPrefix(text, "b"):
		writeEscaped(p.Call, p.next(), func(text string) int { return p.escape(text, true) })
	case strings.HasPrefix(text, "q"):
		if len(p.args) > 0 {
			p.Out.String(tool.QuoteWord(p.next()))
		}
	default:
		spec, rest := p.parseSpec(text)
		p.buf = p.format(spec, p.buf[:0], p.next())
		p.Out.Bytes(p.buf)
		return rest
	}
	return text[1:]
}

func (p *printer) parseSpec(text string) (s printf.Spec, rest string) {
	s.Prec = -1
	rest = s.ParseFlags(text)
	grouped := strings.Contains(text[:len(text)-len(rest)], "'")
	if strings.HasPrefix(rest, "*") {
		s.SetWidth(p.star("field width"))
		rest = rest[1:]
	} else {
		s.Width, rest = printf.Digits(rest)
	}
	precise := strings.HasPrefix(rest, ".")
	if strings.HasPrefix(rest, ".*") {
		s.Prec, rest = p.star("precision"), rest[2:]
	} else if precise {
		s.Prec, rest = printf.Digits(rest[1:])
	}
	rest = printf.SkipModifiers(rest)
	if rest != "" {
		s.Verb, rest = rest[0], rest[1:]
	}
	among := func(verbs string) bool { return strings.IndexByte(verbs, s.Verb) >= 0 }
	if !among("aAcdeEfFgGiosuxX") || grouped && among("aAceEosxX") || s.Alt && among("cdisu") ||
		s.Zero && among("cs") || precise && among("c") {
		p.Fatalf(1, "%%%s: invalid conversion specification", text[:len(text)-len(rest)])
	}
	return s, rest
}

func (p *printer) star(what string) int {
	arg := p.next()
	n := number(p, arg, printf.ParseInt, func(code int) int64 { return int64(code) })
	if n > math.MaxInt32 || n < math.MinInt32 && what != "precision" {
		p.Fatalf(1, "invalid %s: %s", what, tool.QuoteText(arg))
	}
	return int(max(n, math.MinInt32))
}

func (p *printer) format(s printf.Spec, dst []byte, arg string) []byte {
	switch s.Verb {
	case 's':
		return s.AppendString(p.Meter, dst, arg)
	case 'c':
		return s.AppendPadded(p.Meter, dst, (arg + "\x00")[:1], 1)
	case 'd', 'i':
		return s.AppendInt(p.Meter, dst, number(p, arg, printf.ParseInt, func(code int) int64 { return int64(code) }))
	case 'o', 'u', 'x', 'X':
		return s.AppendUint(p.Meter, dst, number(p, arg, printf.ParseUint, func(code int) uint64 { return uint64(code) }))
	}
	return s.AppendLong(p.Meter, dst, number(p, arg, printf.ParseLong, func(code int) printf.Long { return printf.LongOf(float64(code)) }))
}

// number reads a numeric argument, which may be a quote and a character.
func number[T any](p *printer, arg string, parse func(string) (T, int, bool), fromCode func(int) T) T {
	if code, size, ok := printf.CharCode(arg, p.UTF8()); ok && size > 0 {
		if extra := arg[1+size:]; extra != "" {
			p.Errorf("warning: %s: character(s) following character constant have been ignored", extra)
		}
		return fromCode(code)
	}
	value, used, outOfRange := parse(arg)
	switch {
	case outOfRange:
		p.status = p.Errorf("%s: Numerical result out of range", tool.QuoteText(arg))
	case used == len(arg):
	case used == 0:
		p.status = p.Errorf("%s: expected a numeric value", tool.QuoteText(arg))
	default:
		p.status = p.Errorf("%s: value not completely converted", tool.QuoteText(arg))
	}
	return value
}
