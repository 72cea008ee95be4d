package text

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var pasteSpec = &tool.Spec{
	Name: "paste", Summary: "Put the lines of files side by side, separated by tabs.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-d, --delimiters=LIST", Help: `separate with the bytes of LIST in turn; \0 is nothing`},
		{Spec: "-s, --serial", Help: "put all the lines of each file on one line"},
		zeroTerminated,
	},
	Run: runPaste,
}

func runPaste(c *tool.Call) int {
	delimiters, eol := pasteDelimiters(c), tool.LineEnd(c.Has("z"))
	if !c.Has("s") {
		return pasteColumns(c, delimiters, eol)
	}
	return c.EachInput(func(r *tool.Reader, _ string) {
		for i, line := 0, r.Line(eol); line != nil; i, line = i+1, r.Line(eol) {
			if i > 0 {
				c.Out.String(delimiters[(i-1)%len(delimiters)])
			}
			c.Out.Bytes(tool.Chomp(line, eol))
		}
		c.Out.Byte(eol)
	})
}

func pasteDelimiters(c *tool.Call) []string {
	list := c.Value("d", "\t")
	if list == "" {
		return []string{""}
	}
	c.Meter.Alloc(16 * len(list))
	delimiters := make([]string, 0, len(list))
	for i := 0; i < len(list); i++ {
		d := list[i : i+1]
		if d == `\` {
			i++
			if i == len(list) {
				c.Fatalf(1, "delimiter list ends with an unescaped backslash: %s", list)
			}
			d = list[i : i+1]
			if known := strings.Index("bfnrtv", d); known >= 0 {
				d = "\b\f\n\r\t\v"[known : known+1]
			} else if d == "0" {
				d = ""
			}
		}
		delimiters = append(delimiters, d)
	}
	return delimiters
}

func pasteColumns(c *tool.Call, delimiters []string, eol byte) int {
	names, stdin := c.Inputs(), c.NewReader(c.Stdin)
	readers := make([]*tool.Reader, len(names))
	for i, name := range names {
		readers[i] = stdin
		if name != "-" {
			readers[i] = c.MustOpen(name)
		}
	}
	status := 0
	for {
		// Delimiters wait until it is known that the row has a line at all.
		column, started := 0, false
		advance := func(to int) {
			for ; column < to; column++ {
				c.Out.String(delimiters[column%len(delimiters)])
			}
		}
		for i, r := range readers {
			if r == nil {
				continue
			}
			if line := r.Line(eol); line != nil {
				advance(i)
				c.Out.Bytes(tool.Chomp(line, eol))
				started = true
			} else if readers[i] = nil; r.Err() != nil {
				status = c.FileError(names[i], r.Err())
			}
		}
		if !started {
			return status
		}
		advance(len(readers) - 1)
		c.Out.Byte(eol)
	}
}
