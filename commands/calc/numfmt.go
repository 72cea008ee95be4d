package calc

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

var numfmtSpec = &tool.Spec{
	Name:    "numfmt",
	Summary: "Convert each NUMBER, or those on standard input, to or from forms such as 1.5K.",
	Usage:   "[OPTION]... [NUMBER]...",
	Options: []tool.Option{
		{Spec: "--from=UNIT", Help: "read suffixes as none, auto, si, iec or iec-i"},
		{Spec: "--to=UNIT", Help: "write suffixes as none, si, iec or iec-i"},
		{Spec: "--from-unit=N", Help: "the input counts units of N"},
		{Spec: "--to-unit=N", Help: "the output counts units of N"},
		{Spec: "--round=METHOD", Help: "up, down, from-zero (the default), towards-zero or nearest"},
		{Spec: "--format=FORMAT", Help: "write as a printf FORMAT with one %f says"},
		{Spec: "--padding=N", Help: "pad to N columns; a negative N aligns left"},
		{Spec: "--suffix=SUFFIX", Help: "allow SUFFIX in the input, and add it to the output"},
		{Spec: "--grouping", Help: "group digits as the locale does, which here is not at all"},
		{Spec: "--field=FIELDS", Help: "convert these fields, such as 2,4-6, and not the first"},
		{Spec: "-d, --delimiter=X", Help: "fields end at X, not at blanks"},
		{Spec: "--header[=N]", Help: "leave the first N lines, or one, as they are"},
		{Spec: "--invalid=MODE", Help: "on a bad number: abort (the default), fail, warn or ignore"},
		{Spec: "-z, --zero-terminated", Help: "lines end with NUL, not newline"},
		{Spec: "--debug", Help: tool.Unsupported},
	},
	Run: runNumfmt,
}

type numberFormat struct {
	*tool.Call
	from, to, round, invalid string
	fromUnit, toUnit         int64
	suffix                   string
	before, after            string // the text around the format's directive
	padding, zeroPadding     int
	precision                int // negative unless the format gives one
	fields                   [][2]int
	status                   int
}

func runNumfmt(c *tool.Call) int {
	f := numberFormat{
		Call: c, suffix: c.Value("suffix", ""), precision: -1,
		from:    c.Choose("--from", c.Value("from", "none"), "none", "auto", "si", "iec", "iec-i"),
		to:      c.Choose("--to", c.Value("to", "none"), "none", "si", "iec", "iec-i"),
		round:   c.Choose("--round", c.Value("round", "from-zero"), "up", "down", "from-zero", "towards-zero", "nearest"),
		invalid: c.Choose("--invalid", c.Value("invalid", "abort"), "abort", "fail", "warn", "ignore"),
	}
	f.fromUnit, f.toUnit = f.unit("from-unit"), f.unit("to-unit")
	f.parseFields(c.Value("field", "1"))
	f.parseLayout()
	end, header := "\n", f.headerLines()
	if c.Has("z") {
		end = "\x00"
	}
	for _, arg := range c.Operands {
		f.convertLine(arg)
		c.Out.String(end)
	}
	if len(c.Operands) > 0 {
		return f.status
	}
	r := c.NewReader(c.Stdin)
	for line := r.Line(end[0]); line != nil; line = r.Line(end[0]) {
		header--
		if header >= 0 {
			c.Out.Bytes(line)
			continue
		}
		c.Meter.Room(len(line))
		text := tool.Chomp(line, end[0])
		f.convertLine(string(text))
		c.Out.Bytes(line[len(text):])
	}
	return f.status
}

func (f *numberFormat) headerLines() (lines int) {
	for _, flag := range f.Flags {
		if flag.Name != "header" {
			continue
		}
		lines = 1
		if flag.HasValue {
			lines, _ = strconv.Atoi(flag.Value)
			if lines < 1 {
				f.Fatalf(1, "invalid header value %s", tool.QuoteText(flag.Value))
			}
		}
	}
	return lines
}

func (f *numberFormat) unit(option string) int64 {
	text := f.Value(option, "1")
	count := text
	if text != "" && !chars.IsDigit(text[len(text)-1]) {
		count += "B" // which makes K 1000 and Ki 1024
	}
	if text != "" && !chars.IsDigit(text[0]) {
		count = "1" + count
	}
	n, err := tool.ParseCount(count, unitLetters)
	if err != nil || n == 0 {
		f.Fatalf(1, "invalid unit size: %s", tool.QuoteText(text))
	}
	return n
}

func (f *numberFormat) parseFields(list string) {
	for item := range strings.SplitSeq(strings.ReplaceAll(list, " ", ","), ",") {
		number := func(text string, fallback int) int {
			if text == "" && item != "" {
				return fallback
			}
			if text != "" && !allDigits(text) {
				f.Exit(f.UsageError("invalid field value %s", tool.QuoteText(text[leadingDigits(text):])))
			}
			n, _ := strconv.Atoi(text)
			if n == 0 {
				f.Exit(f.UsageError("fields are numbered from 1"))
			}
			return n
		}
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		bounds := [2]int{number(first, 1), number(last, math.MaxInt)}
		if bounds[0] > bounds[1] {
			f.Exit(f.UsageError("invalid decreasing range"))
		}
		f.fields = append(f.fields, bounds)
	}
}

func (f *numberFormat) parseLayout() {
	if len(f.Value("d", "")) > 1 {
		f.Fatalf(1, "the delimiter must be a single character")
	}
	if text, ok := f.Lookup("padding"); ok {
		n, err := strconv.ParseInt(text, 10, 32)
		f.padding = int(n)
		if err != nil || n == 0 {
			f.Fatalf(1, "invalid padding value %s", tool.QuoteText(text))
		}
	}
	grouping := f.Has("grouping")
	if format, ok := f.Lookup("format"); ok {
		if grouping {
			f.Fatalf(1, "--grouping cannot be combined with --format")
		}
		grouping = f.parseFormat(format)
	}
	if grouping && f.to != "none" {
		f.Fatalf(1, "grouping cannot be combined with --to")
	}
}

func (f *numberFormat) parseFormat(format string) (grouping bool) {
	quoted := tool.QuoteText(format)
	before, directive, found := cutDirective(format)
	if !found {
		f.Fatalf(1, "format %s has no %% directive", quoted)
	}
	spec, after := printf.Parse(directive)
	directive = directive[:len(directive)-len(after)]
	if spec.Verb == 0 {
		f.Fatalf(1, "format %s ends in %%", quoted)
	} else if strings.TrimLeft(directive, " 0123456789'-+.") != "f" {
		f.Fatalf(1, "invalid format %s, directive must be %%[0]['][-][N][.][N]f", quoted)
	}
	_, _, found = cutDirective(after)
	if found {
		f.Fatalf(1, "format %s has too many %% directives", quoted)
	}
	f.before, f.after, f.precision = before, after, spec.Prec
	switch {
	case spec.Width == 0:
	case spec.Minus:
		f.padding = -spec.Width
	case spec.Zero:
		f.zeroPadding = spec.Width
	default:
		f.padding = spec.Width
	}
	return strings.Contains(directive, "'")
}

func (f *numberFormat) convertLine(line string) {
	const blanks = " \t\n"
	delimiter, delimited := f.Lookup("d")
	delimiter = (delimiter + "\x00")[:1]
	for number := 1; ; number++ {
		f.Meter.Check()
		start, stops := 0, delimiter
		if !delimited {
			start, stops = len(line)-len(strings.TrimLeft(line, blanks)), blanks
		}
		size := strings.IndexAny(line[start:], stops)
		if size < 0 {
			f.convertField(line, number)
			return
		}
		f.convertField(line[:start+size], number)
		f.Out.Byte(stops[0])
		line = line[start+size+1:]
	}
}

func (f *numberFormat) convertField(field string, number int) {
	selected := false
	for _, bounds := range f.fields {
		selected = selected || number >= bounds[0] && number <= bounds[1]
	}
	if !selected {
		f.Out.String(field)
		return
	}
	if len(field) > len(f.suffix) {
		field = strings.TrimSuffix(field, f.suffix)
	}
	text, padding := strings.TrimLeft(field, " \t"), f.padding
	if padding == 0 && !f.Has("d") && (number > 1 || len(text) < len(field)) {
		padding = len(field)
	}
	text, err := f.convert(text)
	if err != nil {
		f.reject(err)
		f.Out.String(field)
		return
	}
	text += f.suffix
	spec := printf.Spec{Prec: -1}
	spec.SetWidth(padding)
	f.Out.String(f.before)
	f.Out.Bytes(spec.AppendPadded(f.Meter, nil, text, utf8.RuneCountInString(text)))
	f.Out.String(f.after)
}

func (f *numberFormat) reject(err error) {
	if f.invalid != "ignore" {
		f.Errorf("%s", err)
	}
	switch f.invalid {
	case "abort":
		f.Exit(2)
	case "fail":
		f.status = 2
	}
}
