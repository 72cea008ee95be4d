package text

import (
	"bytes"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

var foldSpec = &tool.Spec{
	Name: "fold", Summary: "Break long lines.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-b, --bytes", Help: "count tabs, backspaces and carriage returns as one column"},
		{Spec: "-s, --spaces", Help: "break after a blank where there is one"},
		{Spec: "-w, --width=WIDTH", Help: "break at WIDTH columns, not 80"},
	},
	Rewrite: func(args []string) []string { return rewriteNumber(args, "w", "-w") },
	Run:     runFold,
}

type folder struct {
	width           int
	byBytes, spaces bool
}

func runFold(c *tool.Call) int {
	f := folder{tool.Clamp(c.Count(c.Value("w", "80"), "", 1, "invalid number of columns")), c.Has("b"), c.Has("s")}
	return c.EachInput(func(r *tool.Reader, _ string) {
		var held []byte // the part of a line that the next chunk goes on with
		for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
			if len(held) > 0 {
				held = budget.Append(c.Meter, held, chunk)
				chunk = held
			}
			for n := f.breakAt(chunk); n >= 0; n = f.breakAt(chunk) {
				c.Meter.Check()
				c.Out.Bytes(chunk[:n])
				c.Out.Byte('\n')
				chunk = chunk[n:]
				if chunk[0] == '\n' {
					chunk = chunk[1:]
				}
			}
			held = budget.Append(c.Meter, held[:0], chunk)
		}
		c.Out.Bytes(held)
		c.Meter.Free(cap(held))
	})
}

// breakAt returns the length of the first line of output, or -1 if text does not finish one.
func (f folder) breakAt(text []byte) int {
	column := 0
	for i, b := range text {
		switch {
		case b == '\n':
			return i
		case b > '\r' || f.byBytes:
			column++
		case b == '\b':
			column = max(column-1, 0)
		case b == '\r':
			column = 0
		case b == '\t':
			column += 8 - column%8
		default:
			column++
		}
		if column <= f.width || i == 0 {
			continue
		}
		if f.spaces {
			if blank := bytes.LastIndexAny(text[:i], " \t"); blank >= 0 {
				return blank + 1
			}
		}
		return i
	}
	return -1
}
