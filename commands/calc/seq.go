package calc

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

var seqSpec = &tool.Spec{
	Name:    "seq",
	Summary: "Print the numbers from FIRST to LAST, in steps of INCREMENT.",
	Usage:   "[OPTION]... [FIRST [INCREMENT]] LAST",
	Options: []tool.Option{
		{Spec: "-f, --format=FORMAT", Help: "print each number with a printf FORMAT for a float"},
		{Spec: "-s, --separator=STRING", Help: "put STRING between numbers, not a newline"},
		{Spec: "-w, --equal-width", Help: "pad with leading zeros to one width"},
	},
	InOrder: true,
	Rewrite: endOptionsAtNegative,
	Run:     runSeq,
}

// endOptionsAtNegative keeps a negative first operand from being read as an option.
func endOptionsAtNegative(args []string) []string {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case len(arg) < 2 || arg[0] != '-' || arg == "--":
			return args
		case chars.IsDigit(arg[1]) || arg[1] == '.':
			return slices.Concat(args[:i], []string{"--"}, args[i:])
		case arg[1] == '-':
			if strings.HasPrefix("--format", arg) || strings.HasPrefix("--separator", arg) {
				i++
			}
		case strings.IndexAny(arg, "fs") == len(arg)-1:
			i++
		}
	}
	return args
}

// seqOperand is a number, and the way in which it was written.
type seqOperand struct {
	text     string
	value    *big.Float
	whole    int // characters before the point
	decimals int // digits after it; negative for a hexadecimal fraction
}

func parseSeqOperand(c *tool.Call, text string) seqOperand {
	x, used, outOfRange := printf.ParseLong(text)
	switch {
	case used == 0 || used < len(text) || outOfRange && x.IsInf():
		c.Exit(c.UsageError("invalid floating point argument: %s", tool.QuoteText(text)))
	case x.IsNaN():
		c.Exit(c.UsageError("invalid ‘not-a-number’ argument: %s", tool.QuoteText(text)))
	}
	op := seqOperand{text: text, value: x.Big()}
	text = strings.ToLower(strings.TrimLeft(text, " \t\n\v\f\r+"))
	if x.IsInf() || strings.Contains(text, "x") {
		if strings.ContainsAny(text, ".p") {
			op.decimals = -1
		}
		return op
	}
	mantissa, exponent, _ := strings.Cut(text, "e")
	shift, _ := strconv.Atoi(exponent)
	shift = min(max(shift, -1<<20), 1<<20)
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	op.whole = len(mantissa) - len(unsigned) + max(len(whole), 1) + max(shift, 0)
	op.decimals = max(len(fraction)-shift, 0)
	return op
}

// scaled returns a plain decimal operand times 10^decimals, if that is small
// enough for a long double to be exact about it.
func (op seqOperand) scaled(decimals int) (int64, bool) {
	whole, fraction, _ := strings.Cut(op.text, ".")
	if len(fraction) > decimals || len(whole)+decimals > 17 {
		return 0, false
	}
	n, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	return n, err == nil && (n != 0 || !op.value.Signbit())
}

type sequence struct {
	*tool.Call
	first, step, last seqOperand
	separator         string
	prefix, suffix    string
	spec              printf.Spec

	index, product, sum big.Float // reused for each term
}

func runSeq(c *tool.Call) int {
	args := c.Operands
	switch len(args) {
	case 0:
		return c.UsageError("missing operand")
	case 1:
		args = []string{"1", "1", args[0]}
	case 2:
		args = []string{args[0], "1", args[1]}
	case 3:
	default:
		return c.UsageError("extra operand %s", tool.QuoteText(args[3]))
	}
	s := sequence{Call: c, separator: c.Value("s", "\n")}
	format, custom := c.Lookup("f")
	if custom {
		s.parseFormat(format)
		if c.Has("w") {
			return c.UsageError("format string may not be specified when printing equal width strings")
		}
	} else if !c.Has("w") && s.printIntegers(args) {
		return 0
	}
	s.first, s.step = parseSeqOperand(c, args[0]), parseSeqOperand(c, args[1])
	if s.step.value.Sign() == 0 {
		return c.UsageError("invalid Zero increment value: %s", tool.QuoteText(args[1]))
	}
	s.last = parseSeqOperand(c, args[2])
	if !custom {
		s.chooseFormat()
	}
	if custom || s.spec.Verb != 'f' || !s.printDecimals() {
		s.printFloats()
	}
	return 0
}

func (s *sequence) parseFormat(format string) {
	fail := func(problem string) { s.Fatalf(1, "format %s %s", tool.QuoteText(format), problem) }
	prefix, rest, found := cutDirective(format)
	if !found {
		fail("has no % directive")
	}
	tail := strings.TrimPrefix(strings.TrimLeft(rest, "-+#0 '123456789."), "L")
	if tail == "" {
		fail("ends in %")
	} else if !strings.Contains("efgaEFGA", tail[:1]) {
		fail("has unknown %" + tail[:1] + " directive")
	}
	s.spec, rest = printf.Parse(rest)
	if s.spec.Verb != tail[0] {
		fail("has unknown %" + string(s.spec.Verb) + " directive")
	}
	s.prefix = prefix
	s.suffix, _, found = cutDirective(rest)
	if found {
		fail("has too many % directives")
	}
}

func (s *sequence) chooseFormat() {
	if min(s.first.decimals, s.step.decimals, s.last.decimals) < 0 {
		s.spec = printf.Spec{Verb: 'g', Prec: -1}
		return
	}
	s.spec = printf.Spec{Verb: 'f', Prec: max(s.first.decimals, s.step.decimals)}
	if s.Has("w") {
		s.spec.Zero, s.spec.Width = true, max(s.first.whole, s.last.whole)
		if s.spec.Prec > 0 {
			s.spec.Width += 1 + s.spec.Prec
		}
	}
}

// printIntegers counts upwards in decimal text, which is fast and has no largest
// number. It reports false if the operands are not of that kind.
func (s *sequence) printIntegers(args []string) bool {
	step, err := strconv.Atoi(args[1])
	endless := args[2] == "inf"
	if err != nil || step < 1 || step > 1e9 || !allDigits(args[0]) || !allDigits(args[2]) && !endless {
		return false
	}
	trim := func(digits string) string {
		end := len(digits) - 1
		return strings.TrimLeft(digits[:end], "0") + digits[end:]
	}
	number, last := []byte(trim(args[0])), trim(args[2])
	inRange := func() bool {
		return endless || len(number) < len(last) || len(number) == len(last) && string(number) <= last
	}
	if !inRange() {
		return true
	}
	var decade []byte
	for {
		// Ten numbers in a row differ only in their last digit, and are quicker to write together.
		for step == 1 && len(s.separator) == 1 && number[len(number)-1] == '0' && (endless || tensBelow(number, last)) {
			decade = appendDecade(decade[:0], number, s.separator[0])
			s.Out.Bytes(decade)
			number = addToDigits(number, 10)
		}
		s.Out.Bytes(number) // each flush checks the meter
		number = addToDigits(number, step)
		if !inRange() {
			s.Out.Byte('\n')
			return true
		}
		if len(s.separator) == 1 {
			s.Out.Byte(s.separator[0])
		} else {
			s.Out.String(s.separator)
		}
	}
}

// tensBelow reports whether a number is less than another without the last digit of either.
func tensBelow(number []byte, other string) bool {
	a, b := number[:len(number)-1], other[:len(other)-1]
	return len(a) < len(b) || len(a) == len(b) && string(a) < b
}

// appendDecade appends a number that ends in 0 and the nine after it, each with a separator.
func appendDecade(dst, number []byte, separator byte) []byte {
	for digit := byte('0'); digit <= '9'; digit++ {
		dst = append(dst, number[:len(number)-1]...)
		dst = append(dst, digit, separator)
	}
	return dst
}

func addToDigits(number []byte, carry int) []byte {
	if end := len(number) - 1; int(number[end])+carry <= '9' {
		number[end] += byte(carry)
		return number
	}
	for i := len(number) - 1; carry > 0; i-- {
		if i < 0 {
			number, i = slices.Insert(number, 0, '0'), 0
		}
		carry += int(number[i] - '0')
		number[i], carry = '0'+byte(carry%10), carry/10
	}
	return number
}

// printDecimals prints short decimals by integer arithmetic, or reports false.
func (s *sequence) printDecimals() bool {
	decimals := s.spec.Prec
	first, ok1 := s.first.scaled(decimals)
	step, ok2 := s.step.scaled(decimals)
	last, ok3 := s.last.scaled(decimals)
	if !ok1 || !ok2 || !ok3 {
		return false
	}
	if step > 0 && first > last || step < 0 && first < last {
		return true
	}
	spec := printf.Spec{Verb: 'd', Prec: -1, Zero: true, Width: s.spec.Width}
	var digits, text []byte
	for i := range (last-first)/step + 1 {
		if i > 0 {
			s.Out.String(s.separator)
		}
		n := first + i*step
		digits = strconv.AppendInt(digits[:0], max(n, -n), 10)
		if decimals > 0 {
			for len(digits) <= decimals {
				digits = slices.Insert(digits, 0, '0')
			}
			digits = slices.Insert(digits, len(digits)-decimals, '.')
		}
		// Rounding can leave a long double just below zero, and that shows.
		text = spec.AppendDigits(s.Meter, text[:0], n < 0 || n == 0 && s.term(i).Signbit(), digits)
		s.Out.Bytes(text)
	}
	s.Out.Byte('\n')
	return true
}

// term returns a number of the sequence, which lasts until the next call.
func (s *sequence) term(i int64) *big.Float {
	if i == 0 || s.first.value.IsInf() {
		return s.first.value
	}
	s.product.Mul(s.index.SetInt64(i), s.step.value)
	return s.sum.Add(&s.product, s.first.value)
}

func (s *sequence) appendTerm(dst []byte, x *big.Float) []byte {
	// A small whole number is printed much more quickly as a double, and alike but for %a.
	n, accuracy := x.Int64()
	if accuracy == big.Exact && n != 0 && n > -1<<53 && n < 1<<53 && s.spec.Verb|0x20 != 'a' {
		return s.spec.AppendFloat(s.Meter, dst, float64(n))
	}
	return s.spec.AppendLong(s.Meter, dst, printf.LongOfBig(x))
}

func (s *sequence) printFloats() {
	beyond := func(x *big.Float) bool { return x.Cmp(s.last.value) == s.step.value.Sign() }
	if beyond(s.first.value) {
		return
	}
	var text, previous []byte
	for i, done := int64(0), false; !done; i++ {
		s.Meter.Check()
		x := s.term(i)
		text, previous = s.appendTerm(previous[:0], x), text
		done = beyond(x)
		if done {
			// A term that only rounding took past the end still counts.
			shown, _, _ := printf.ParseLong(string(text))
			if shown.Big().Cmp(s.last.value) != 0 || slices.Equal(text, previous) {
				break
			}
		}
		if i > 0 {
			s.Out.String(s.separator)
		}
		s.Out.String(s.prefix)
		s.Out.Bytes(text)
		s.Out.String(s.suffix)
	}
	s.Out.Byte('\n')
}
