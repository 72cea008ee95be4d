package text

import (
	"errors"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var nlSpec = &tool.Spec{
	Name: "nl", Summary: "Number the lines of files.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-b, --body-numbering=STYLE", Help: "which lines of a body get numbers; default t"},
		{Spec: "-d, --section-delimiter=CC", Help: `CC, once, twice or thrice, starts a footer, body or header; default \:`},
		{Spec: "-f, --footer-numbering=STYLE", Help: "which lines of a footer get numbers; default n"},
		{Spec: "-h, --header-numbering=STYLE", Help: "which lines of a header get numbers; default n"},
		{Spec: "-i, --line-increment=N", Help: "count in steps of N"},
		{Spec: "-l, --join-blank-lines=N", Help: "with style a, count N empty lines as one"},
		{Spec: "-n, --number-format=FORMAT", Help: "ln (left), rn (right, the default) or rz (right, with zeros)"},
		{Spec: "-p, --no-renumber", Help: "do not start again in each section"},
		{Spec: "-s, --number-separator=STRING", Help: "put STRING after the number, not tab"},
		{Spec: "-v, --starting-line-number=N", Help: "start at N"},
		{Spec: "-w, --number-width=N", Help: "numbers take N columns; default 6"},
	},
	Notes: "STYLE is a (all lines), t (those with text), n (none) or pREGEX (those that match).",
	Run:   runNl,
}

// lineFilter reports whether a line, without its newline, gets a number.
type lineFilter func(line []byte) bool

type numberer struct {
	c                 *tool.Call
	format, separator string
	width             int
	first, step, next int64
	overflowed        bool
}

func runNl(c *tool.Call) int {
	n := newNumberer(c)
	styles := [3]lineFilter{nlStyle(c, "f", "n", "footer"), nlStyle(c, "b", "t", "body"), nlStyle(c, "h", "n", "header")}
	mark := c.Value("d", `\:`)
	if len(mark) == 1 {
		mark += ":"
	}
	marks, numbered, restart := strings.Repeat(mark, 3), styles[1], !c.Has("p")
	return c.EachInput(func(r *tool.Reader, _ string) {
		for line := r.Line('\n'); line != nil; line = r.Line('\n') {
			line = tool.Chomp(line, '\n')
			switch {
			case len(line) > 0 && len(line) <= len(marks) && len(line)%len(mark) == 0 && string(line) == marks[:len(line)]:
				numbered, line = styles[len(line)/len(mark)-1], nil
				if restart {
					n.next, n.overflowed = n.first, false
				}
			case numbered(line):
				n.print()
			default:
				c.Out.Repeat(' ', n.width+len(n.separator))
			}
			c.Out.Bytes(line)
			c.Out.Byte('\n')
		}
	})
}

func newNumberer(c *tool.Call) *numberer {
	n := &numberer{
		c: c, format: c.Value("n", "rn"), separator: c.Value("s", "\t"),
		width: tool.Clamp(signedCount(c, c.Value("w", "6"), 1, "invalid line number field width")),
		first: signedCount(c, c.Value("v", "1"), -1<<63, "invalid starting line number"),
		step:  signedCount(c, c.Value("i", "1"), -1<<63, "invalid line number increment"),
	}
	if n.format != "ln" && n.format != "rn" && n.format != "rz" {
		c.Exit(c.UsageError("invalid line numbering format: %s", tool.QuoteText(n.format)))
	}
	n.next = n.first
	return n
}

// signedCount is count for options whose numbers may be negative.
func signedCount(c *tool.Call, text string, least int64, problem string) int64 {
	n, err := strconv.ParseInt(strings.TrimLeft(text, " "), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		c.Fatalf(1, "%s: %s%s", problem, tool.QuoteText(text), tool.TooLarge)
	case err != nil:
		c.Fatalf(1, "%s: %s", problem, tool.QuoteText(text))
	case n < least:
		c.Fatalf(1, "%s: %s%s", problem, tool.QuoteText(text), tool.OutOfRange)
	}
	return n
}

func nlStyle(c *tool.Call, option, fallback, section string) lineFilter {
	group := signedCount(c, c.Value("l", "1"), 1, "invalid line number of blank lines")
	style := c.Value(option, fallback)
	switch style[:min(1, len(style))] {
	case "a":
		var empties int64
		return func(line []byte) bool {
			empties++
			if len(line) > 0 || empties == group {
				empties = 0
			}
			return empties == 0
		}
	case "t":
		return func(line []byte) bool { return len(line) > 0 }
	case "n":
		return func([]byte) bool { return false }
	case "p":
		return basicMatcher(c, style[1:], "")
	}
	c.Exit(c.UsageError("invalid %s numbering style: %s", section, tool.QuoteText(style)))
	return nil
}

func (n *numberer) print() {
	if n.overflowed {
		n.c.Fatalf(1, "line number overflow")
	}
	var buf [20]byte
	out, digits := n.c.Out, strconv.AppendInt(buf[:0], n.next, 10)
	padding := n.width - len(digits)
	switch n.format {
	case "rn":
		out.Repeat(' ', padding)
	case "rz":
		if n.next < 0 {
			out.Byte('-')
			digits = digits[1:]
		}
		out.Repeat('0', padding)
	}
	for _, digit := range digits {
		out.Byte(digit)
	}
	if n.format == "ln" {
		out.Repeat(' ', padding)
	}
	out.String(n.separator)
	following := n.next + n.step
	n.next, n.overflowed = following, following < n.next != (n.step < 0)
}
