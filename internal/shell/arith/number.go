package arith

import (
	"strconv"
	"strings"
)

// Decimal reads a plain decimal number, the common case that needs no parser.
func Decimal(s string) (int64, bool) {
	digits := strings.TrimPrefix(s, "-")
	if len(digits) == 0 || len(digits) > 18 || digits[0] == '0' && len(digits) > 1 {
		return 0, false
	}
	var n int64
	for i := range len(digits) {
		d := digits[i] - '0'
		if d > 9 {
			return 0, false
		}
		n = n*10 + int64(d)
	}
	if len(digits) < len(s) {
		n = -n
	}
	return n, true
}

func (p *parser) number() *node {
	start := p.pos
	for p.pos < len(p.text) && (isNamePart(p.text[p.pos]) || p.text[p.pos] == '#' || p.text[p.pos] == '@') {
		p.pos++
	}
	value, problem := constant(p.text[start:p.pos])
	if problem != "" {
		panic(&Error{p.text[:p.pos], problem, p.text[start:p.pos]})
	}
	return p.build(node{value: value})
}

func constant(text string) (value int64, problem string) {
	base := 10
	prefix, digits, based := strings.Cut(text, "#")
	switch {
	case based && (text[0] == '0' || strings.Contains(digits, "#")):
		return 0, "invalid number"
	case based:
		base, _ = strconv.Atoi(prefix)
		if base < 2 || base > 64 {
			return 0, "invalid arithmetic base"
		}
		if digits == "" {
			return 0, "invalid integer constant"
		}
	case len(text) > 1 && text[0] == '0' && text[1]|0x20 == 'x':
		base, digits = 16, text[2:]
	case text[0] == '0':
		base, digits = 8, text
	default:
		digits = text
	}
	for i := range len(digits) {
		d := strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_", digits[i])
		if base <= 36 && d >= 36 && d < 62 {
			d -= 26
		}
		if d >= base {
			return 0, "value too great for base"
		}
		value = value*int64(base) + int64(d)
	}
	return value, ""
}
