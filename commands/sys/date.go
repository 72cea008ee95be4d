package sys

import (
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

var dateSpec = &tool.Spec{
	Name: "date", Summary: "Print a date and time.", Usage: "[OPTION]... [+FORMAT]", Run: date,
	Options: []tool.Option{
		{Spec: "-d, --date=STRING", Help: "print this time, such as @0, 2024-01-31 or '3 days ago'"},
		{Spec: "--debug", Help: tool.Unsupported},
		{Spec: "-f, --file=FILE", Help: "as -d, for each line of FILE"},
		{Spec: "-I, --iso-8601[=FMT]", Help: "use ISO 8601, down to the date, hours, minutes, seconds or ns"},
		{Spec: "--resolution", Help: "print the clock's resolution"},
		{Spec: "-R, --rfc-email, --rfc-2822, --rfc-822", Help: "use the format of e-mail"},
		{Spec: "--rfc-3339=FMT", Help: "use RFC 3339, down to the date, seconds or ns"},
		{Spec: "-r, --reference=FILE", Help: "print when FILE was modified"},
		{Spec: "-s, --set=STRING", Help: "set the clock, which is not permitted"},
		{Spec: "-u, --utc, --universal", Help: "use UTC, whatever TZ is"},
	},
	Notes: "FORMAT is that of strftime, with the flags - _ 0 + ^ #, widths, %N, %q, %s and %:z.",
}

func date(c *tool.Call) int {
	atMost(c, 1)
	source := ""
	for _, option := range []string{"d", "f", "r", "resolution"} {
		if c.Has(option) && source != "" {
			return c.UsageError("the options to specify dates for printing are mutually exclusive")
		} else if c.Has(option) {
			source = option
		}
	}
	if c.Has("s") && source != "" {
		return c.UsageError("the options to print and set the time may not be used together")
	}
	now := fileutil.Now(c)
	if c.Has("u") {
		now = now.UTC()
	}
	d := dater{c: c, now: now, format: dateFormat(c)}
	switch stamp := len(c.Operands) == 1 && !strings.HasPrefix(c.Operands[0], "+"); {
	case stamp && (source != "" || c.Has("s")):
		return c.UsageError("the argument %s lacks a leading '+';\nwhen using an option to specify date(s), any non-option\n"+
			"argument must be a format string beginning with '+'", tool.QuoteText(c.Operands[0]))
	case stamp:
		return d.set(c.Operands[0], parseSetting)
	case c.Has("s"):
		return d.set(c.Value("s", ""), func(text string, now time.Time) (time.Time, bool) { return timefmt.Parse(c.Meter, text, now) })
	}
	return d.show(source)
}

func dateFormat(c *tool.Call) string {
	var formats []string
	for _, f := range c.Flags {
		switch {
		case f.Name == "R":
			formats = append(formats, "%a, %d %b %Y %H:%M:%S %z")
		case f.Name == "I" && !f.HasValue:
			formats = append(formats, "%Y-%m-%d")
		case f.Name == "I":
			formats = append(formats, isoFormat("T", ",", c.Choose("--iso-8601", f.Value, "hours", "minutes", "date", "seconds", "ns")))
		case f.Name == "rfc-3339":
			formats = append(formats, isoFormat(" ", ".", c.Choose("--rfc-3339", f.Value, "date", "seconds", "ns")))
		}
	}
	if len(c.Operands) == 1 && strings.HasPrefix(c.Operands[0], "+") {
		formats = append(formats, strings.NewReplacer("%%", "%%", "%-N", "%N").Replace(c.Operands[0][1:]))
	}
	switch {
	case len(formats) > 1:
		c.Fatalf(1, "multiple output formats specified")
	case len(formats) == 1:
		return formats[0]
	case c.Has("resolution"):
		return "%s.%N"
	}
	return "%a %b %e %H:%M:%S %Z %Y"
}

func isoFormat(separator, point, precision string) string {
	clock := "%H:%M:%S"
	switch precision {
	case "date":
		return "%Y-%m-%d"
	case "hours":
		clock = "%H"
	case "minutes":
		clock = "%H:%M"
	case "ns":
		clock += point + "%N"
	}
	return "%Y-%m-%d" + separator + clock + "%:z"
}

type dater struct {
	c      *tool.Call
	now    time.Time
	format string
}

func (d dater) print(t time.Time) {
	d.c.Out.Line(timefmt.Format(d.c.Meter, d.format, t.In(d.now.Location())))
}

func (d dater) printParsed(text string) int {
	t, ok := timefmt.Parse(d.c.Meter, text, d.now)
	if !ok {
		return d.c.Errorf("invalid date %s", tool.QuoteText(text))
	}
	d.print(t)
	return 0
}

func (d dater) show(source string) int {
	c := d.c
	switch source {
	case "d":
		return d.printParsed(c.Value("d", ""))
	case "f":
		return d.printLines(c.Value("f", ""))
	case "r":
		info, err := c.Stat(c.Value("r", ""))
		if err != nil {
			return c.FileError(c.Value("r", ""), err)
		}
		d.print(info.ModTime)
	case "resolution":
		d.print(time.Unix(0, 1))
	default:
		d.print(d.now)
	}
	return 0
}

func (d dater) printLines(name string) (status int) {
	r, err := d.c.Open(name)
	if err != nil {
		return d.c.FileError(name, err)
	}
	for line := r.Line('\n'); line != nil; line = r.Line('\n') {
		status = max(status, d.printParsed(string(tool.Chomp(line, '\n'))))
	}
	if r.Err() != nil {
		return d.c.FileError(name, r.Err())
	}
	return status
}

func (d dater) set(text string, parse func(string, time.Time) (time.Time, bool)) int {
	t, ok := parse(text, d.now)
	if !ok {
		return d.c.Errorf("invalid date %s", tool.QuoteText(text))
	}
	d.c.Errorf("cannot set date: Operation not permitted")
	d.print(t)
	return 1
}

// parseSetting reads MMDDhhmm[[CC]YY][.ss].
func parseSetting(text string, now time.Time) (time.Time, bool) {
	digits, _, _ := strings.Cut(text, ".")
	if len(digits) < 8 {
		return now, false
	}
	return timefmt.ParseStamp(digits[8:]+digits[:8]+text[len(digits):], now)
}
