package printf

import (
	"fmt"
	"strings"
)

// SimpleEscape returns the byte that a backslash and a letter stand for in C, or 0.
func SimpleEscape(letter byte) byte {
	switch letter {
	case 'a':
		return '\a'
	case 'b':
		return '\b'
	case 'f':
		return '\f'
	case 'n':
		return '\n'
	case 'r':
		return '\r'
	case 't':
		return '\t'
	case 'v':
		return '\v'
	case '\\':
		return '\\'
	}
	return 0
}

// Number reads at most limit digits in the given base from the start of text.
func Number(text string, base, limit int) (value uint32, used int) {
	for ; used < min(limit, len(text)) && digitValue(text[used]) < base; used++ {
		value = value*uint32(base) + uint32(digitValue(text[used]))
	}
	return value, used
}

// AppendCodePoint appends the character of a \u escape. Like bash it encodes any
// 31-bit value, and outside UTF-8 writes the escape back.
func AppendCodePoint(dst []byte, c uint32, utf8 bool) []byte {
	switch {
	case c < 0x80:
		return append(dst, byte(c))
	case c >= 1<<31:
		return dst
	case !utf8 && c < 0x10000:
		return fmt.Appendf(dst, `\u%04X`, c)
	case !utf8:
		return fmt.Appendf(dst, `\U%08X`, c)
	}
	trailing := 1
	for c>>(5*trailing+6) != 0 {
		trailing++
	}
	dst = append(dst, byte(0xff)<<(7-trailing)|byte(c>>(6*trailing)))
	for trailing--; trailing >= 0; trailing-- {
		dst = append(dst, 0x80|byte(c>>(6*trailing))&0x3f)
	}
	return dst
}

// appendCommon expands the escapes that all of bash's dialects share. text starts
// after the backslash. If it is none of them, the backslash stands for itself and
// no text is used.
func appendCommon(dst []byte, text string, utf8 bool) (_ []byte, used int) {
	if text == "" {
		return append(dst, '\\'), 0
	}
	switch letter := text[0]; letter {
	case 'e', 'E':
		return append(dst, 0x1b), 1
	case 'x':
		if value, n := Number(text[1:], 16, 2); n > 0 {
			return append(dst, byte(value)), 1 + n
		}
	case 'u', 'U':
		limit := 4
		if letter == 'U' {
			limit = 8
		}
		if value, n := Number(text[1:], 16, limit); n > 0 {
			return AppendCodePoint(dst, value, utf8), 1 + n
		}
	default:
		if b := SimpleEscape(letter); b != 0 {
			return append(dst, b), 1
		}
	}
	return append(dst, '\\'), 0
}

func appendOctal(dst []byte, text string, limit int) (_ []byte, used int) {
	value, used := Number(text, 8, limit)
	return append(dst, byte(value)), used
}

func startsWithAny(text, set string) bool { return text != "" && strings.IndexByte(set, text[0]) >= 0 }

const (
	octalDigits = "01234567"
	quoteMarks  = `'"?`
)

// AppendEcho appends s as bash's echo -e prints it. stop reports a \c, which ends all output.
func AppendEcho(dst []byte, s string, utf8 bool) (out []byte, stop bool) {
	for {
		plain, rest, found := strings.Cut(s, `\`)
		dst = append(dst, plain...)
		var used int
		switch {
		case !found:
			return dst, false
		case startsWithAny(rest, "c"):
			return dst, true
		case startsWithAny(rest, "0"):
			dst, used = appendOctal(dst, rest, 4)
		default:
			dst, used = appendCommon(dst, rest, utf8)
		}
		s = rest[used:]
	}
}

// ANSIC returns the value of $'s'. As in bash, a NUL ends it.
func ANSIC(s string, utf8 bool) string {
	dst := make([]byte, 0, len(s))
	for {
		plain, rest, found := strings.Cut(s, `\`)
		dst = append(dst, plain...)
		var used int
		switch {
		case !found:
			value, _, _ := strings.Cut(string(dst), "\x00")
			return value
		case startsWithAny(rest, octalDigits):
			dst, used = appendOctal(dst, rest, 3)
		case startsWithAny(rest, quoteMarks):
			dst, used = append(dst, rest[0]), 1
		case strings.HasPrefix(rest, "x{"):
			value, n := Number(rest[2:], 16, len(rest))
			dst, used = append(dst, byte(value)), 2+n
			if startsWithAny(rest[used:], "}") {
				used++
			}
		case strings.HasPrefix(rest, "c?"):
			dst, used = append(dst, 0x7f), 2
		case strings.HasPrefix(rest, `c\\`):
			dst, used = append(dst, '\\'&0x1f), 3
		case len(rest) > 1 && rest[0] == 'c':
			dst, used = append(dst, rest[1]&0x1f), 2
		default:
			dst, used = appendCommon(dst, rest, utf8)
		}
		s = rest[used:]
	}
}
