package text

import (
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// byteRun is n copies of a byte, which keeps [c*999999999] small.
type byteRun struct {
	n          int64
	b          byte
	startsCase bool // it is the first of [:upper:] or [:lower:]
}

// byteSet is one of tr's operands, expanded.
type byteSet struct {
	c      *tool.Call
	runs   []byteRun
	length int64
	fills  int // how many runs are a [c*], whose n is 0 until fillTo

	hasClass, hasOtherClass, hasEquivalence, endsInClass bool
}

func (s *byteSet) add(b byte, n int64) {
	if n > math.MaxInt64-s.length {
		s.c.Fatalf(1, "too many characters in set")
	}
	s.runs = append(budget.Grow(s.c.Meter, s.runs, 1, 16), byteRun{n: n, b: b})
	s.length += n
	s.endsInClass = false
}

func (s *byteSet) members() (in [256]uint8) {
	for _, run := range s.runs {
		if run.n > 0 {
			in[run.b] = 1
		}
	}
	return in
}

func (s *byteSet) complement() {
	in := s.members()
	s.runs, s.length = s.runs[:0], 0
	for b, member := range in {
		if member == 0 {
			s.add(byte(b), 1)
		}
	}
}

// fillTo stretches the set's [c*] until the set has the given length.
func (s *byteSet) fillTo(length int64) {
	for i := range s.runs {
		if s.runs[i].n == 0 && length > s.length {
			s.runs[i].n, s.length = length-s.length, length
		}
	}
}

// caseStarts returns the places at which an [:upper:] or [:lower:] starts.
func (s *byteSet) caseStarts() map[int64]bool {
	starts := map[int64]bool{}
	var at int64
	for _, run := range s.runs {
		if run.startsCase {
			starts[at] = true
		}
		at += run.n
	}
	return starts
}

// setText is an operand with its escapes resolved. In plain, the escaped bytes
// are masked, so that they are never taken for syntax.
type setText struct{ bytes, plain string }

func unescapeSet(c *tool.Call, operand string) setText {
	var bytes, plain []byte
	for i := 0; i < len(operand); i++ {
		b, mask := operand[i], operand[i]
		if b == '\\' && i+1 == len(operand) {
			c.Errorf("warning: an unescaped backslash at end of string is not portable")
		} else if b == '\\' {
			var size int
			b, size = unescapeByte(c, operand[i+1:])
			i, mask = i+size, '_'
		}
		bytes, plain = append(bytes, b), append(plain, mask)
	}
	return setText{string(bytes), string(plain)}
}

// unescapeByte reads what follows a backslash, and returns the byte and the length read.
func unescapeByte(c *tool.Call, text string) (byte, int) {
	value, size := 0, 0
	for ; size < min(3, len(text)) && text[size]-'0' < 8; size++ {
		if value >= 32 {
			c.Errorf("warning: the ambiguous octal escape \\%s is being\n\tinterpreted as the 2-byte sequence \\0%s, %c", text[:3], text[:2], text[2])
			break
		}
		value = value*8 + int(text[size]-'0')
	}
	if size > 0 {
		return byte(value), size
	}
	if i := strings.IndexByte("abfnrtv", text[0]); i >= 0 {
		return "\a\b\f\n\r\t\v"[i], 1
	}
	return text[0], 1
}

func parseByteSet(c *tool.Call, operand string) *byteSet {
	s := &byteSet{c: c}
	for t := unescapeSet(c, operand); t.bytes != ""; {
		c.Meter.Check()
		size := s.addBracketed(t)
		switch {
		case size > 0:
		case len(t.plain) > 2 && t.plain[1] == '-':
			s.addRange(t.bytes[0], t.bytes[2])
			size = 3
		default:
			s.add(t.bytes[0], 1)
			size = 1
		}
		t = setText{t.bytes[size:], t.plain[size:]}
	}
	return s
}

func (s *byteSet) addRange(first, last byte) {
	if last < first {
		s.c.Fatalf(1, "range-endpoints of '%s-%s' are in reverse collating sequence order", showByte(first), showByte(last))
	}
	for b := int(first); b <= int(last); b++ {
		s.add(byte(b), 1)
	}
}

func showByte(b byte) string {
	if b >= ' ' && b < 127 {
		return string(rune(b))
	}
	return `\` + strconv.FormatInt(int64(b)+0o1000, 8)[1:]
}

// addBracketed adds a leading [:class:], [=c=] or [c*n], and returns its length or 0.
func (s *byteSet) addBracketed(t setText) int {
	if len(t.plain) < 3 || t.plain[0] != '[' {
		return 0
	}
	kind := t.plain[1]
	if kind != ':' && kind != '=' {
		return s.addRepeat(t)
	}
	size := strings.Index(t.plain[2:], string(kind)+"]")
	if size < 0 {
		return s.addRepeat(t)
	}
	name := t.bytes[2 : 2+size]
	switch {
	case kind == ':' && s.addClass(name):
	case kind == '=' && size == 1:
		s.add(name[0], 1)
		s.hasEquivalence = true
	case t.plain[2] == '*' && strings.HasPrefix(strings.TrimLeft(t.plain[3:], "0123456789"), "]"):
		return s.addRepeat(t)
	case kind == ':' && size == 0:
		s.c.Fatalf(1, "missing character class name '[::]'")
	case size == 0:
		s.c.Fatalf(1, "missing equivalence class character '[==]'")
	case kind == ':':
		s.c.Fatalf(1, "invalid character class %s", tool.QuoteText(name))
	default:
		s.c.Fatalf(1, "%s: equivalence class operand must be a single character", name)
	}
	return size + 4
}

func (s *byteSet) addRepeat(t setText) int {
	if t.plain[2] != '*' {
		return 0
	}
	size := strings.IndexByte(t.plain[3:], ']')
	if size < 0 || t.plain[3:3+size] != t.bytes[3:3+size] {
		return 0
	}
	var n uint64
	if digits := t.bytes[3 : 3+size]; digits != "" {
		base := 10
		if digits[0] == '0' {
			base = 8
		}
		var err error
		if n, err = strconv.ParseUint(digits, base, 63); err != nil {
			s.c.Fatalf(1, "invalid repeat count %s in [c*n] construct", tool.QuoteText(digits))
		}
	}
	if n == 0 {
		s.fills++
	}
	s.add(t.bytes[1], int64(n))
	return size + 4
}

// classRanges lists each class as pairs of a first and a last byte.
var classRanges = [...]struct{ name, ranges string }{
	{"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"blank", "\t\t  "}, {"cntrl", "\x00\x1f\x7f\x7f"},
	{"digit", "09"}, {"graph", "!~"}, {"lower", "az"}, {"print", " ~"},
	{"punct", "!/:@[`{~"}, {"space", "\t\r  "}, {"upper", "AZ"}, {"xdigit", "09AFaf"},
}

func (s *byteSet) addClass(name string) bool {
	for _, class := range classRanges {
		if class.name != name {
			continue
		}
		start, isCase := len(s.runs), name == "upper" || name == "lower"
		for i := 0; i < len(class.ranges); i += 2 {
			s.addRange(class.ranges[i], class.ranges[i+1])
		}
		s.runs[start].startsCase = isCase
		s.hasClass, s.endsInClass = true, true
		s.hasOtherClass = s.hasOtherClass || !isCase
		return true
	}
	return false
}
