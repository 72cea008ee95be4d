package text

import (
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var spongeSpec = &tool.Spec{
	Name: "sponge", Summary: "Read all of standard input, and only then write it to FILE or standard output.", Usage: "[-a] [FILE]",
	Options: []tool.Option{
		{Spec: "-a", Help: "add to the file instead of replacing it"},
		{Spec: "-h, --help", Help: "show this help and exit"},
	},
	Version: "sponge (moreutils) 0.67",
	Run:     runSponge,
}

func runSponge(c *tool.Call) int {
	c.WantOperands(0, 1)
	data, err := c.ReadFile("-")
	if err != nil {
		c.Eprintf("failed to read from stdin: %s\n", vfs.Reason(err))
		return 1
	}
	switch {
	case len(c.Operands) == 0:
		c.Out.Bytes(data)
	case c.Has("a"):
		var w *tool.Writer
		if w, err = c.Create(c.Operands[0], true); err == nil {
			defer w.Close()
			w.Bytes(data)
		}
	default:
		err = c.Overwrite(c.Operands[0], data)
	}
	if err != nil {
		c.Eprintf("error opening output file: %s\n", vfs.Reason(err))
		return 1
	}
	return 0
}
