package text

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var yesSpec = &tool.Spec{
	Name: "yes", Summary: "Print a line, by default y, until stopped.", Usage: "[STRING]...",
	Run: runYes,
}

func runYes(c *tool.Call) int {
	line := "y\n"
	if len(c.Operands) > 0 {
		line = strings.Join(c.Operands, " ") + "\n"
	}
	const blockSize = 8 << 10
	c.Meter.Alloc(len(line) + blockSize)
	block := strings.Repeat(line, max(blockSize/len(line), 1))
	for {
		c.Out.String(block)
	}
}
