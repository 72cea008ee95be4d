package text

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/vfs"
)

var tacSpec = &tool.Spec{
	Name: "tac", Summary: "Print each file's lines, last first.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-b, --before", Help: "the separator starts a record instead of ending it"},
		{Spec: "-r, --regex", Help: "the separator is a regular expression"},
		{Spec: "-s, --separator=STRING", Help: "separate records with STRING, not newline"},
	},
	Run: runTac,
}

func runTac(c *tool.Call) int {
	findLast, before, status := lastSeparator(c), c.Has("b"), 0
	for _, name := range c.Inputs() {
		mark := c.Meter.Held()
		r, err := c.Open(name)
		if err != nil {
			status = c.Errorf("failed to open %s for reading: %s", tool.Quote(name), vfs.Reason(err))
			continue
		}
		data := r.All()
		if r.Err() != nil {
			status = c.Errorf("%s: read error: %s", tool.QuoteIfNeeded(name), vfs.Reason(r.Err()))
		}
		r.Close()
		for start, end := findLast(data); start >= 0; start, end = findLast(data[:start]) {
			c.Meter.Check()
			if before {
				end = start
			}
			c.Out.Bytes(data[end:])
			data = data[:end]
		}
		c.Out.Bytes(data)
		c.Meter.FreeTo(mark)
	}
	return status
}

// lastSeparator returns a function that finds the last separator in its argument, or -1.
func lastSeparator(c *tool.Call) func(data []byte) (start, end int) {
	separator := []byte(c.Value("s", "\n"))
	switch {
	case c.Has("r") && len(separator) == 0:
		c.Fatalf(1, "separator cannot be empty")
	case c.Has("r"):
		return lastMatch(c, string(separator))
	case len(separator) == 0:
		separator = []byte{0}
	}
	return func(data []byte) (int, int) {
		i := lastIndex(data, separator)
		return i, i + len(separator)
	}
}

var revSpec = &tool.Spec{
	Name: "rev", Summary: "Reverse the characters of each line.", Usage: filesUsage,
	Options: shortHelpOptions(), Version: "rev from util-linux 2.38.1",
	Run: runRev,
}

// shortHelpOptions adds the short names that util-linux and gettext give to --help and --version.
func shortHelpOptions(options ...tool.Option) []tool.Option {
	return append(options,
		tool.Option{Spec: "-h, --help", Help: "show this help and exit"},
		tool.Option{Spec: "-V, --version", Help: "show the version and exit"})
}

func runRev(c *tool.Call) int {
	status := 0
	for _, name := range c.Inputs() {
		r, err := c.Open(name)
		if err != nil {
			status = c.Errorf("cannot open %s: %s", name, vfs.Reason(err))
			continue
		}
		if name == "-" {
			name = "stdin"
		}
		if lines, problem := reverseLines(c, r); problem != "" {
			status = c.Errorf("%s: %d: %s", name, lines, problem)
		}
		r.Close()
	}
	return status
}

// reverseLines returns how many lines it printed, and why it stopped early.
func reverseLines(c *tool.Call, r *tool.Reader) (lines int, problem string) {
	var buf []byte
	defer func() { c.Meter.Free(cap(buf)) }()
	for line := r.Line('\n'); line != nil; line = r.Line('\n') {
		text := tool.Chomp(line, '\n')
		buf = budget.Append(c.Meter, buf[:0], line)
		for i := 0; i < len(text); {
			size := 1
			if text[i] >= utf8.RuneSelf {
				_, size = utf8.DecodeRune(text[i:])
				if size == 1 {
					return lines, "Invalid or incomplete multibyte or wide character"
				}
				slices.Reverse(buf[i : i+size])
			}
			i += size
		}
		slices.Reverse(buf[:len(text)])
		c.Out.Bytes(buf)
		lines++
	}
	if r.Err() != nil {
		return lines, vfs.Reason(r.Err())
	}
	return lines, ""
}

// lastIndex is bytes.LastIndex, but faster for the usual separator of one byte.
func lastIndex(data, separator []byte) int {
	if len(separator) == 1 {
		return regex.LineStart(data, separator[0]) - 1
	}
	return bytes.LastIndex(data, separator)
}
