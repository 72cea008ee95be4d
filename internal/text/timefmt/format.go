// Package timefmt formats and parses dates as GNU date does in the C locale, and
// finds time zones without asking the host.
package timefmt

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// Format is GNU strftime, with the flags _ - 0 + ^ #, widths, %N, %q and %:z. It
// checks that the result fits the budget, and leaves nothing charged.
func Format(m *budget.Meter, format string, t time.Time) string {
	var space [64]byte
	return string(Append(m, space[:0], format, t))
}

// Append is Format into a buffer.
func Append(m *budget.Meter, buf []byte, format string, t time.Time) []byte {
	f := formatter{m: m, t: t, buf: buf}
	f.year, f.month, f.day = t.Date()
	f.hour, f.minute, f.second = t.Clock()
	f.format(format)
	return f.buf
}

type formatter struct {
	m                               *budget.Meter
	t                               time.Time
	buf                             []byte
	month                           time.Month
	year, day, hour, minute, second int
}

// directive is what stands between % and a conversion letter.
type directive struct {
	pad             byte // one of "_-0+", or 0 for the conversion's own
	upper, swapCase bool
	width           int // negative if none
	modifier        byte
	colons          int
}

func (f *formatter) format(format string) {
	for {
		i := strings.IndexByte(format, '%')
		if i < 0 {
			f.buf = append(f.buf, format...)
			return
		}
		f.buf, format = append(f.buf, format[:i]...), format[i:]
		if len(f.buf) > 4096 {
			f.m.Check()
			f.m.Room(2 * len(f.buf))
		}
		d, n := parseDirective(format)
		end := min(n+1, len(format))
		if n == len(format) || !d.allows(format[n]) || !f.convert(d, format[n]) {
			if n < len(format) && format[n] == '%' {
				end = n // it starts the next directive
			}
			d.swapCase = false
			f.text(d, format[:end])
		}
		format = format[end:]
	}
}

// parseDirective returns the directive that starts s and the index of its letter.
func parseDirective(s string) (directive, int) {
	d, i := directive{width: -1}, 1
	for ; i < len(s) && strings.IndexByte("_-0+^#", s[i]) >= 0; i++ {
		switch s[i] {
		case '^':
			d.upper = true
		case '#':
			d.swapCase = true
		default:
			d.pad = s[i]
		}
	}
	for ; i < len(s) && chars.IsDigit(s[i]); i++ {
		d.width = int(min(int64(max(d.width, 0))*10+int64(s[i]-'0'), math.MaxInt32))
	}
	if i < len(s) && (s[i] == 'E' || s[i] == 'O') {
		d.modifier = s[i]
		i++
	}
	if rest := strings.TrimLeft(s[i:min(i+4, len(s))], ":"); strings.HasPrefix(rest, "z") {
		d.colons = strings.IndexByte(s[i:], 'z')
	}
	return d, i + d.colons
}

func (d directive) allows(letter byte) bool {
	switch {
	case letter == '%':
		return d == directive{width: -1}
	case d.modifier == 'E':
		return strings.IndexByte("cCnpPqrRstTuxXyYzZ", letter) >= 0
	case d.modifier == 'O':
		return strings.IndexByte("aAcDFqxXY", letter) < 0
	}
	return true
}

func (f *formatter) convert(d directive, letter byte) bool {
	if n, digits, pad := f.field(letter); digits > 0 {
		d.pad = cmp.Or(d.pad, pad)
		f.number(d, n, digits)
		return true
	}
	if layout := composite(letter); layout != "" {
		if letter == 'D' && d.pad != 0 {
			layout = "%m/%d/%" + string(d.pad) + "y"
		}
		d.swapCase = false
		f.text(d, Format(f.m, layout, f.t))
		return true
	}
	switch letter {
	case 'Y', 'G', 'y', 'g', 'C':
		f.yearField(d, letter)
	case 'F':
		f.isoDate(d)
	case 'N':
		f.nanoseconds(d)
	case 'z':
		f.offset(d)
	default:
		return f.word(d, letter)
	}
	return true
}

// field returns a plain numeric conversion with its usual width and padding.
func (f *formatter) field(letter byte) (n int64, digits int, pad byte) {
	value, digits, pad := 0, 2, byte('0')
	switch letter {
	case 'd', 'e':
		value = f.day
	case 'H', 'k':
		value = f.hour
	case 'I', 'l':
		value = (f.hour+11)%12 + 1
	case 'M':
		value = f.minute
	case 'S':
		value = f.second
	case 'm':
		value = int(f.month)
	case 'j':
		value, digits = f.t.YearDay(), 3
	case 'q':
		value, digits = (int(f.month)+2)/3, 1
	case 'u':
		value, digits = (int(f.t.Weekday())+6)%7+1, 1
	case 'w':
		value, digits = int(f.t.Weekday()), 1
	case 'U':
		value = (f.t.YearDay() + 6 - int(f.t.Weekday())) / 7
	case 'W':
		value = (f.t.YearDay() + 6 - (int(f.t.Weekday())+6)%7) / 7
	case 'V':
		_, value = f.t.ISOWeek()
	case 's':
		return f.t.Unix(), 1, pad
	default:
		return 0, 0, 0
	}
	if letter == 'e' || letter == 'k' || letter == 'l' {
		pad = '_'
	}
	return int64(value), digits, pad
}

func composite(letter byte) string {
	switch letter {
	case 'c':
		return "%a %b %e %H:%M:%S %-Y"
	case 'D', 'x':
		return "%m/%d/%y"
	case 'r':
		return "%I:%M:%S %p"
	case 'R':
		return "%H:%M"
	case 'T', 'X':
		return "%H:%M:%S"
	}
	return ""
}

func (f *formatter) word(d directive, letter byte) bool {
	var s string
	switch letter {
	case 'a':
		s = f.t.Weekday().String()[:3]
	case 'A':
		s = f.t.Weekday().String()
	case 'b', 'h':
		s = f.month.String()[:3]
	case 'B':
		s = f.month.String()
	case 'p', 'P':
		s = "AMPM"[f.hour/12*2:][:2]
	case 'Z':
		s, _ = f.t.Zone()
	case 'n':
		s = "\n"
	case 't':
		s = "\t"
	case '%':
		s = "%"
	default:
		return false
	}
	if letter == 'P' || d.swapCase && (letter == 'p' || letter == 'Z') {
		s, d.upper, d.swapCase = strings.ToLower(s), false, false
	}
	f.text(d, s)
	return true
}

func (f *formatter) text(d directive, s string) {
	f.fill(cmp.Or(d.pad, '_'), d.width-len(s))
	start := len(f.buf)
	f.buf = append(f.buf, s...)
	for i := start; (d.upper || d.swapCase) && i < len(f.buf); i++ {
		if chars.IsLetter(f.buf[i]) {
			f.buf[i] &^= 0x20
		}
	}
}

func (f *formatter) fill(pad byte, n int) {
	if pad == '-' || n <= 0 {
		return
	}
	if n > 64 {
		f.m.Room(budget.Mul(len(f.buf)+n, 2))
	}
	filler := "0"
	if pad == '_' {
		filler = " "
	}
	f.buf = append(f.buf, strings.Repeat(filler, n)...)
}

func (f *formatter) number(d directive, n int64, digits int) {
	if n < 0 {
		f.signed(d, "-", strconv.FormatInt(n, 10)[1:], digits)
		return
	}
	f.signed(d, "", strconv.FormatInt(n, 10), digits)
}

// signed pads to the directive's width, or else to usual; both count the sign.
func (f *formatter) signed(d directive, sign, digits string, usual int) {
	if d.width >= 0 {
		usual = d.width
	}
	if d.pad == '_' {
		f.fill(d.pad, usual-len(sign)-len(digits))
		f.buf = append(f.buf, sign...)
	} else {
		f.buf = append(f.buf, sign...)
		f.fill(d.pad, usual-len(sign)-len(digits))
	}
	f.buf = append(f.buf, digits...)
}

func (f *formatter) yearField(d directive, letter byte) {
	year := f.year
	if letter == 'G' || letter == 'g' {
		year, _ = f.t.ISOWeek()
	}
	sign, digits := "", 4
	if year < 0 {
		sign, year = "-", -year
	}
	switch letter {
	case 'C':
		year, digits = year/100, 2
	case 'y', 'g':
		sign, year, digits = "", year%100, 2
	}
	text := strconv.Itoa(year)
	if d.pad == '+' && sign == "" && max(len(text), d.width) > digits {
		sign = "+"
	}
	f.signed(d, sign, text, digits)
}

// isoDate writes %F, whose flags and width apply to the year.
func (f *formatter) isoDate(d directive) {
	if d.pad == 0 && d.width < 0 {
		d.pad, d.width = '+', 4
	} else {
		d.width = max(d.width-6, 0)
	}
	f.yearField(d, 'Y')
	f.format("-%m-%d")
}

// nanoseconds writes %N, a fraction: its width cuts or pads on the right.
func (f *formatter) nanoseconds(d directive) {
	if d.width <= 0 {
		d.width = 9
	}
	digits := strconv.Itoa(1e9 + f.t.Nanosecond())[1:][:min(d.width, 9)]
	digits = cmp.Or(strings.TrimRight(digits, "0"), "0")
	f.buf = append(f.buf, digits...)
	f.fill(d.pad, d.width-len(digits))
}

func (f *formatter) offset(d directive) {
	name, seconds := f.t.Zone()
	sign := "+"
	if seconds < 0 || seconds == 0 && strings.HasPrefix(name, "-") {
		sign, seconds = "-", -seconds
	}
	h, m, s := seconds/3600, seconds/60%60, seconds%60
	two := func(n int) string { return ":" + strconv.Itoa(100 + n)[1:] }
	switch {
	case d.colons == 0:
		f.signed(d, sign, strconv.Itoa(h*100+m), 5)
	case d.colons == 2 || d.colons == 3 && s != 0:
		f.signed(d, sign, strconv.Itoa(h)+two(m)+two(s), 9)
	case d.colons == 1 || m != 0:
		f.signed(d, sign, strconv.Itoa(h)+two(m), 6)
	default:
		f.signed(d, sign, strconv.Itoa(h), 3)
	}
}
