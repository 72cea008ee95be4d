// Package markup converts between Markdown and HTML.
package markup

import (
	"bytes"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// Commands returns the package's commands.
func Commands() []commands.Command { return tool.Commands(markdownSpec, htmlSpec) }

const inputUsage = "[OPTION]... [FILE]"

// readInput returns the one input, without a byte order mark.
func readInput(c *tool.Call) []byte {
	c.WantOperands(0, 1)
	name := c.Inputs()[0]
	data, err := c.ReadFile(name)
	if err != nil {
		c.Exit(c.FileError(name, err))
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		c.Fatalf(1, "%s: the file is UTF-16; convert it with iconv -f UTF-16 -t UTF-8", tool.QuoteIfNeeded(name))
	}
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}
