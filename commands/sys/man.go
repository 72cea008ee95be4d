package sys

import (
	"io"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system"
)

var manSpec = &tool.Spec{
	Name: "man", Summary: "Print the help of a command or a builtin.", Usage: "[SECTION] NAME...", Version: "man 2.11.2", Run: man,
	Options: []tool.Option{
		{Spec: "-P, --pager=PAGER", Help: "no effect, since output is never paged"},
		{Spec: "-k, --apropos", Help: tool.Unsupported},
		{Spec: "-f, --whatis", Help: tool.Unsupported},
		{Spec: "-w, --where", Help: tool.Unsupported},
	},
	Notes: "There are no manual pages. It prints what /usr/bin/NAME --help does, or else what help NAME does.",
}

func man(c *tool.Call) (status int) {
	const notFound = 16
	names := c.Operands
	if len(names) > 0 && strings.Trim(names[0], "0123456789") == "" {
		names = names[1:]
	}
	if len(names) == 0 {
		c.Eprintf("What manual page do you want?\nFor example, try 'man man'.\n")
		return 1
	}
	for _, name := range names {
		// PATH is not searched, since a user's script might do its work whatever its arguments.
		if strings.Contains(name, "/") || !printHelp(c, "/usr/bin/"+name, "--help") && !printHelp(c, "/bin/bash", "-c", `help -- "$0"`, name) {
			c.Eprintf("No manual entry for %s\n", name)
			status = notFound
		}
	}
	return status
}

// printHelp runs a program with no input, and reports whether it printed anything.
func printHelp(c *tool.Call, args ...string) bool {
	output := c.NewCapture()
	defer output.Release()
	_, err := c.Spawn(system.Child{Args: args, Stdin: strings.NewReader(""), Stdout: output, Stderr: io.Discard})
	c.Out.Bytes(output.Bytes())
	return err == nil && len(output.Bytes()) > 0
}
