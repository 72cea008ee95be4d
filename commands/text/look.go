package text

import (
	"bytes"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

var lookSpec = &tool.Spec{
	Name: "look", Summary: "Print the lines of a sorted file that start with STRING.", Usage: "[OPTION]... STRING [FILE]",
	Options: shortHelpOptions(
		tool.Option{Spec: "-a, --alternative", Help: "without FILE, read /usr/share/dict/web2 and not /usr/share/dict/words"},
		tool.Option{Spec: "-d, --alphanum", Help: "compare only blanks, letters and digits"},
		tool.Option{Spec: "-f, --ignore-case", Help: "ignore case"},
		tool.Option{Spec: "-t, --terminate=CHAR", Help: "STRING ends with its first CHAR"},
	),
	Version: "look from util-linux 2.38.1",
	Run:     runLook,
}

func runLook(c *tool.Call) int {
	name, alphanumeric, fold := "/usr/share/dict/words", true, true
	switch n := len(c.Operands); {
	case n == 2:
		name, alphanumeric, fold = c.Operands[1], c.Has("d"), c.Has("f")
	case n != 1:
		return c.UsageError("bad usage")
	case c.Has("a"):
		name = "/usr/share/dict/web2"
	}
	data, err := c.ReadFile(name)
	if err != nil {
		return c.FileError(name, err)
	}
	prefix := c.Operands[0]
	if end := c.Value("t", ""); end != "" && strings.Contains(prefix, end[:1]) {
		prefix = prefix[:strings.Index(prefix, end[:1])+1]
	}
	key := func(dst, line []byte, most int) []byte {
		for i := 0; i < len(line) && len(dst) < most && line[i] != '\n'; i++ {
			if b := line[i]; !alphanumeric || isBlank(b) || chars.IsDigit(b) || chars.Upper(b)-'A' < 26 {
				if fold && b-'A' < 26 {
					b += 'a' - 'A'
				}
				dst = append(dst, b)
			}
		}
		return dst
	}
	want := key(nil, []byte(prefix), len(prefix))
	scratch := make([]byte, 0, len(want))
	order := func(line []byte) int { return bytes.Compare(key(scratch, line, len(want)), want) }
	status := 1
	for line := range bytes.Lines(data[bisectLines(data, order):]) {
		c.Meter.Check()
		if d := order(line); d == 0 {
			c.Out.Bytes(line)
			status = 0
		} else if d > 0 || status == 0 {
			break
		}
	}
	return status
}

// bisectLines returns the start of a line shortly before the first whose order is not negative.
func bisectLines(data []byte, order func(line []byte) int) int {
	for low, high := 0, len(data); ; {
		_, rest := cutLine(data[low+(high-low)/2:high], '\n')
		if len(rest) == 0 {
			return low
		}
		if order(rest) < 0 {
			low = high - len(rest)
		} else {
			high -= len(rest)
		}
	}
}
