package encode

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

var odSpec = &tool.Spec{
	Name: "od", Summary: "Dump files in octal and other formats.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-A, --address-radix=RADIX", Help: "print offsets in d, o or x, or with n not at all"},
		{Spec: "--endian=ORDER", Help: "big or little"},
		{Spec: "-j, --skip-bytes=BYTES", Help: "skip so many bytes first"},
		{Spec: "-N, --read-bytes=BYTES", Help: "dump at most so many bytes"},
		{Spec: "-S|--strings[=LENGTH]", Help: "print the strings, ended by NUL, of at least LENGTH (3) characters"},
		{Spec: "-t, --format=TYPE", Help: "add formats"},
		{Spec: "-v, --output-duplicates", Help: "do not put * for repeated lines"},
		{Spec: "-w, --width[=BYTES]", Help: "so many bytes to a line, not 16; 32 if BYTES is left out"},
		{Spec: "-a", Help: "-t a"}, {Spec: "-b", Help: "-t o1"}, {Spec: "-c", Help: "-t c"}, {Spec: "-d", Help: "-t u2"},
		{Spec: "-f", Help: "-t f4"}, {Spec: "-i", Help: "-t d4"}, {Spec: "-l, -I, -L", Help: "-t d8"}, {Spec: "-o, -B", Help: "-t o2"},
		{Spec: "-s", Help: "-t d2"}, {Spec: "-x, -h", Help: "-t x2"}, {Spec: "-D", Help: "-t u4"}, {Spec: "-F, -e", Help: "-t f8"},
		{Spec: "-O", Help: "-t o4"}, {Spec: "-X, -H", Help: "-t x4"},
		{Spec: "--traditional", Help: tool.Unsupported},
	},
	Notes: "TYPE is a (named characters), c (characters), or d, u, o, x or f with a size in bytes. A z after it adds the text.\n" +
		"Not supported: long doubles (fL), and an offset as an operand.",
	Run: runOd,
}

// odFormat is one line of each block.
type odFormat struct {
	kind        byte
	size, width int // in bytes and in columns, without the space before
	text        bool
}

type octalDump struct {
	c             *tool.Call
	formats       []odFormat
	radix, digits int // of the offsets; 0 for none
	bigEndian     bool
	columns       int // of the widest line
	field         []byte
}

func runOd(c *tool.Call) int {
	d := &octalDump{c: c, formats: odFormats(c), bigEndian: c.Choose("--endian", c.Value("endian", "little"), "big", "little") == "big"}
	radix := c.Value("A", "o") + "\x00"
	i := strings.IndexByte("doxn", radix[0])
	if i < 0 {
		return c.Errorf("invalid output address radix '%c'; it must be one character from [doxn]", radix[0])
	}
	d.radix, d.digits = [...]int{10, 8, 16, 0}[i], [...]int{7, 7, 6, 0}[i]
	in := &joinedInputs{c: c, names: c.Inputs(), left: odNumber(c, "N", math.MaxInt64)}
	offset := odNumber(c, "j", 0)
	if !in.openNext() {
		return 1
	}
	if in.skip(offset) < offset {
		return c.Errorf("cannot skip past end of combined input")
	}
	if c.Has("S") {
		d.printStrings(in, offset)
		return in.status
	}
	offset = in.eachBlock(offset, d.chooseWidth(), !c.Has("v"), d.print)
	if d.radix != 0 {
		d.printOffset(offset)
		c.Out.Byte('\n')
	}
	return in.status
}

func odNumber(c *tool.Call, option string, fallback int64) int64 {
	text := c.Value(option, "")
	if text == "" {
		return fallback
	}
	n, err := parseOffset(text, tool.CountSuffixes)
	switch {
	case errors.Is(err, tool.ErrCountRange):
		c.Fatalf(1, "-%s argument '%s' too large", option, text)
	case errors.Is(err, tool.ErrCountSuffix):
		c.Fatalf(1, "invalid suffix in -%s argument '%s'", option, text)
	case err != nil:
		c.Fatalf(1, "invalid -%s argument '%s'", option, text)
	}
	return n
}

func odFormats(c *tool.Call) []odFormat {
	var formats []odFormat
	for _, f := range c.Flags {
		types := f.Value
		if i := strings.Index("abcdfilosxDFOX", f.Name); i >= 0 {
			types = [...]string{"a", "o1", "c", "u2", "f4", "d4", "d8", "o2", "d2", "x2", "u4", "f8", "o4", "x4"}[i]
		} else if f.Name != "t" {
			continue
		}
		for rest := types; rest != ""; {
			var format odFormat
			format, rest = parseOdFormat(c, rest, types)
			formats = append(formats, format)
		}
	}
	if len(formats) > 0 && c.Has("S") {
		c.Fatalf(1, "no type may be specified when dumping strings")
	}
	if len(formats) == 0 {
		return []odFormat{{kind: 'o', size: 2, width: 6}}
	}
	return formats
}

func parseOdFormat(c *tool.Call, text, whole string) (odFormat, string) {
	f, rest := odFormat{kind: text[0], size: 1, width: 3}, text[1:]
	switch f.kind {
	case 'a', 'c':
	case 'd', 'o', 'u', 'x':
		f.size, rest = odSize(rest, 4, " CS I   L")
		if !slices.Contains([]int{1, 2, 4, 8}, f.size) {
			c.Fatalf(1, "invalid type string %s;\nthis system doesn't provide a %d-byte integral type", tool.QuoteText(whole), f.size)
		}
		f.width = len(f.appendValue(nil, math.MaxUint64>>(64-8*f.size)))
		if f.kind == 'd' {
			f.width = len(f.appendValue(nil, 1<<(8*f.size-1)))
		}
	case 'f':
		f.size, rest = odSize(rest, 8, "    F   D       L")
		switch f.size {
		case 4:
			f.width = 15
		case 8:
			f.width = 24
		case 16:
			c.Fatalf(1, "long doubles are not supported")
		default:
			c.Fatalf(1, "invalid type string %s;\nthis system doesn't provide a %d-byte floating point type", tool.QuoteText(whole), f.size)
		}
	default:
		c.Fatalf(1, "invalid character '%c' in type string %s", f.kind, tool.QuoteText(whole))
	}
	rest, f.text = strings.CutPrefix(rest, "z")
	return f, rest
}

// odSize reads a size: digits, or a letter, which stands for its index in letters.
func odSize(text string, fallback int, letters string) (int, string) {
	rest := strings.TrimLeft(text, decimal)
	if n, err := strconv.Atoi(text[:len(text)-len(rest)]); err == nil {
		return n, rest
	}
	if text != "" && strings.IndexByte(letters, text[0]) > 0 {
		return strings.IndexByte(letters, text[0]), text[1:]
	}
	return fallback, text
}

func (d *octalDump) chooseWidth() int {
	unit, width := 1, 16
	for _, f := range d.formats {
		unit = max(unit, f.size)
	}
	if d.c.Has("w") {
		width = tool.Clamp(odNumber(d.c, "w", 32))
		if width == 0 || width%unit != 0 {
			d.c.Errorf("warning: invalid width %d; using %d instead", width, unit)
			width = unit
		}
	}
	d.c.Meter.Room(width)
	for _, f := range d.formats {
		d.columns = max(d.columns, width/f.size*(f.width+1))
	}
	return width
}

func (d *octalDump) printOffset(offset int64) {
	if d.radix != 0 {
		writeNumber(d.c.Out, uint64(offset), d.radix, d.digits)
	}
}

func (d *octalDump) print(offset int64, block []byte, n int) {
	out := d.c.Out
	for line, f := range d.formats {
		if line == 0 {
			d.printOffset(offset)
		} else {
			out.Repeat(' ', d.digits)
		}
		// The spare columns are spread over the fields, to line up the formats.
		fields := len(block) / f.size
		spare := d.columns - fields*f.width
		shown, left := (n+f.size-1)/f.size, spare
		for i := range shown {
			after := fields - i - 1
			if spare != fields {
				after = spare * after / fields
			}
			d.field = f.appendValue(d.field[:0], d.value(block[i*f.size:][:f.size]))
			out.Repeat(' ', left-after+f.width-len(d.field))
			out.Bytes(d.field)
			left = after
		}
		if f.text {
			out.Repeat(' ', (fields-shown)*f.width+spare*(fields-shown)/fields)
			out.String("  >")
			for _, b := range block[:n] {
				out.Byte(visible(b))
			}
			out.Byte('<')
		}
		out.Byte('\n')
	}
}

func (d *octalDump) value(data []byte) uint64 {
	if !d.bigEndian {
		return littleEndian(data)
	}
	var n uint64
	for _, b := range data {
		n = n<<8 | uint64(b)
	}
	return n
}

func (f odFormat) appendValue(dst []byte, n uint64) []byte {
	switch f.kind {
	case 'a':
		return appendNamed(dst, byte(n)&127)
	case 'c':
		return appendEscaped(dst, byte(n))
	case 'd':
		return strconv.AppendInt(dst, signExtend(n, f.size), 10)
	case 'u':
		return strconv.AppendUint(dst, n, 10)
	case 'f':
		if f.size == 4 {
			return appendShortest(dst, float64(math.Float32frombits(uint32(n))), 32, 6)
		}
		return appendShortest(dst, math.Float64frombits(n), 64, 15)
	}
	step := 4
	if f.kind == 'o' {
		step = 3
	}
	for shift := (f.size*8 - 1) / step * step; shift >= 0; shift -= step {
		dst = append(dst, lowerHex[n>>shift&(1<<step-1)])
	}
	return dst
}

const lowerHex = "0123456789abcdef"

func appendNamed(dst []byte, b byte) []byte {
	switch {
	case b == '\n':
		return append(dst, "nl"...)
	case b == ' ':
		return append(dst, "sp"...)
	case b == 127:
		return append(dst, "del"...)
	case b < ' ':
		return append(dst, controlName(b)...)
	}
	return append(dst, b)
}

// appendShortest appends x as %g with the least precision, from the given one up, that reads back.
func appendShortest(dst []byte, x float64, bits, precision int) []byte {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		if math.Signbit(x) {
			dst = append(dst, '-')
		}
		return append(dst, strings.ToLower(strings.Trim(strconv.FormatFloat(x, 'g', -1, 64), "+-"))...)
	}
	if bits == 32 && math.Abs(x) < 0x1p-126 || math.Abs(x) < 0x1p-1022 {
		precision = 1
	}
	for ; ; precision++ {
		text := printf.Spec{Verb: 'g', Prec: precision}.AppendFloat(nil, nil, x)
		if back, _ := strconv.ParseFloat(string(text), bits); back == x || precision >= 17 {
			return append(dst, text...)
		}
	}
}

func (d *octalDump) printStrings(in *joinedInputs, offset int64) {
	least := tool.Clamp(odNumber(d.c, "S", 3))
	var text []byte
	for b := [1]byte{}; in.read(b[:]) == 1; offset++ {
		if isPrint(b[0]) {
			text = budget.Append(d.c.Meter, text, b[:])
			continue
		}
		if b[0] == 0 && len(text) >= least {
			d.printOffset(offset - int64(len(text)))
			if d.radix != 0 {
				d.c.Out.Byte(' ')
			}
			d.c.Out.Bytes(text)
			d.c.Out.Byte('\n')
		}
		text = text[:0]
	}
}
