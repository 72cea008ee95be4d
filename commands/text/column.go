package text

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/vfs"
)

var columnSpec = &tool.Spec{
	Name: "column", Summary: "Lay lines out in columns, or their fields out as a table.", Usage: filesUsage,
	Options: shortHelpOptions([]tool.Option{
		{Spec: "-t, --table", Help: "make a table of the fields"},
		{Spec: "-s, --separator=CHARS", Help: "each of CHARS separates fields, and not runs of blanks"},
		{Spec: "-o, --output-separator=STRING", Help: "put STRING between the columns, not two spaces"},
		{Spec: "-N, --table-columns=NAMES", Help: "name the columns, in a heading"},
		{Spec: "-d, --table-noheadings", Help: "print no heading"},
		{Spec: "-l, --table-columns-limit=NUM", Help: "column NUM takes the rest of the line"},
		{Spec: "-O, --table-order=COLUMNS", Help: "print these columns first"},
		{Spec: "-H, --table-hide=COLUMNS", Help: "leave these columns out; - means those with no name"},
		{Spec: "-R, --table-right=COLUMNS", Help: "align these columns to the right; 0 means all"},
		{Spec: "-T, --table-truncate=COLUMNS", Help: "cut these columns to fit the width"},
		{Spec: "-W, --table-wrap=COLUMNS", Help: "wrap these columns to fit the width"},
		{Spec: "-J, --json", Help: "print the table as JSON; needs -N"},
		{Spec: "-n, --table-name=NAME", Help: "the table's name in JSON"},
		{Spec: "-L, --keep-empty-lines, --table-empty-lines", Help: "keep empty lines"},
		{Spec: "-c, --output-width, --columns=WIDTH", Help: "the width of the output; default $COLUMNS or 80"},
		{Spec: "-x, --fillrows", Help: "fill rows before columns"},
		{Spec: "-E, --table-noextreme=COLUMNS", Help: tool.Unsupported},
		{Spec: "-e, --table-header-repeat", Help: tool.Unsupported},
		{Spec: "-r, --tree=COLUMN", Help: tool.Unsupported},
		{Spec: "-i, --tree-id=COLUMN", Help: tool.Unsupported},
		{Spec: "-p, --tree-parent=COLUMN", Help: tool.Unsupported},
	}...),
	Version: "column from util-linux 2.38.1",
	Run:     runColumn,
}

func runColumn(c *tool.Call) int {
	asTable := c.Has("t") || c.Has("J")
	switch {
	case asTable && c.Has("x"):
		return c.Errorf("mutually exclusive arguments: --table --fillrows")
	case !asTable && c.Last("N", "n", "O", "H", "R", "T", "W") != "":
		return c.Errorf("option --table required for all --table-*")
	case c.Has("J") && !c.Has("N"):
		return c.Errorf("option --table-columns required for --json")
	}
	width := 80
	if n, err := strconv.Atoi(c.Getenv("COLUMNS")); err == nil && n > 0 {
		width = n
	}
	width = columnNumber(c, "c", width, "invalid columns argument")
	var lines []string
	status, keepEmpty := 0, c.Has("L")
	for _, name := range c.Inputs() {
		data, err := c.ReadFile(name)
		if err != nil {
			status = c.Errorf("%s: %s", name, vfs.Reason(err))
		}
		for line := range strings.Lines(validText(c, data)) {
			c.Meter.Check()
			line = strings.TrimSuffix(line, "\n")
			if strings.Trim(line, " \t\r\v\f") != "" {
				lines = append(budget.Grow(c.Meter, lines, 1, 16), line)
			} else if keepEmpty {
				lines = append(budget.Grow(c.Meter, lines, 1, 16), "")
			}
		}
	}
	if asTable && len(lines) == 0 {
		return status
	} else if asTable {
		return printTable(c, lines, width)
	}
	fillColumns(c, lines, width)
	return status
}

func columnNumber(c *tool.Call, option string, fallback int, problem string) int {
	text, ok := c.Lookup(option)
	if !ok {
		return fallback
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		c.Fatalf(1, "%s: '%s'", problem, text)
	}
	return int(n)
}

// validText shows each byte that is no character as \xNN.
func validText(c *tool.Call, data []byte) string {
	c.Meter.Alloc(len(data))
	if utf8.Valid(data) {
		return string(data)
	}
	c.Meter.Alloc(len(data) * 4)
	var text bytes.Buffer
	for len(data) > 0 {
		c.Meter.Check()
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&text, `\x%02x`, data[0])
		} else {
			text.Write(data[:size])
		}
		data = data[size:]
	}
	return text.String()
}

func fillColumns(c *tool.Call, lines []string, width int) {
	cell := 0
	for _, line := range lines {
		cell = max(cell, chars.TextWidth(line))
	}
	cell = (cell + 8) &^ 7
	across := max(width/cell, 1)
	down := (len(lines) + across - 1) / across
	for row := range down {
		c.Meter.Check()
		first, step, end := row, down, len(lines)
		if c.Has("x") {
			first, step, end = row*across, 1, min((row+1)*across, end)
		}
		for i := first; i < end; i += step {
			c.Out.String(lines[i])
			if i+step < end {
				c.Out.Repeat('\t', cell/8-chars.TextWidth(lines[i])/8)
			}
		}
		c.Out.Byte('\n')
	}
}
