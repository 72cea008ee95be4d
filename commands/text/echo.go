package text

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

var echoSpec = &tool.Spec{
	Name:    "echo",
	Summary: "Print the arguments, with spaces between them and a newline.",
	Usage:   "[OPTION]... [STRING]...",
	Options: []tool.Option{
		{Spec: "-n", Help: "leave out the newline"},
		{Spec: "-e", Help: "expand backslash escapes"},
		{Spec: "-E", Help: "do not expand them (the default)"},
	},
	Raw: true,
	Run: runEcho,
}

func runEcho(c *tool.Call) int {
	args, newline, escapes := c.Operands, true, false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		for _, letter := range args[0][1:] {
			if letter == 'n' {
				newline = false
			} else {
				escapes = letter == 'e'
			}
		}
	}
	for i, arg := range args {
		if i > 0 {
			c.Out.Byte(' ')
		}
		if escapes {
			writeEscaped(c, arg, func(text string) int { return writeEscape(c, text, true) })
		} else {
			c.Out.String(arg)
		}
	}
	if newline {
		c.Out.Byte('\n')
	}
	return 0
}

// writeEscaped writes text, and leaves what follows each backslash to escape,
// which returns how much of it was used.
func writeEscaped(c *tool.Call, text string, escape func(string) int) {
	for {
		plain, rest, found := strings.Cut(text, `\`)
		c.Out.String(plain)
		if !found {
			return
		}
		text = rest[escape(rest):]
	}
}

// writeEscape writes an escape that echo and printf share, or else the backslash.
// With zeroPrefix, a first 0 is not one of the three octal digits.
func writeEscape(c *tool.Call, text string, zeroPrefix bool) (used int) {
	value := uint32('\\')
	switch {
	case text == "":
	case text[0] == 'c':
		c.Exit(0)
	case text[0] == 'e':
		value, used = 0x1b, 1
	case text[0] == 'x':
		if code, n := printf.Number(text[1:], 16, 2); n > 0 {
			value, used = code, n+1
		}
	case text[0] == '0' && zeroPrefix:
		value, used = printf.Number(text, 8, 4)
	case text[0] >= '0' && text[0] <= '7':
		value, used = printf.Number(text, 8, 3)
	case printf.SimpleEscape(text[0]) != 0:
		value, used = uint32(printf.SimpleEscape(text[0])), 1
	}
	c.Out.Byte(byte(value))
	return used
}
