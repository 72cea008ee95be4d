package sys

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var tputSpec = &tool.Spec{
	Name: "tput", Summary: "Print a terminal's control codes, or its size.", Usage: "[-T TERM] CAPABILITY [NUMBER]...",
	Version: "ncurses 6.4", UsageStatus: 2, InOrder: true, Run: tput,
	Options: []tool.Option{
		{Spec: "-T TERM", Help: "use this in place of $TERM; all but dumb are taken for xterm"},
		{Spec: "-S", Help: tool.Unsupported},
	},
	Notes: "Not supported: capabilities other than those for size, colour, style, clearing and the cursor",
}

// xtermCodes holds the capabilities that take no numbers.
var xtermCodes = map[string]string{
	"bold": "\x1b[1m", "dim": "\x1b[2m", "sitm": "\x1b[3m", "ritm": "\x1b[23m", "smul": "\x1b[4m", "rmul": "\x1b[24m", "blink": "\x1b[5m",
	"rev": "\x1b[7m", "smso": "\x1b[7m", "rmso": "\x1b[27m", "sgr0": "\x1b(B\x1b[m", "op": "\x1b[39;49m",
	"el": "\x1b[K", "ed": "\x1b[J", "clear": "\x1b[H\x1b[2J\x1b[3J", "home": "\x1b[H", "cuu1": "\x1b[A",
	"civis": "\x1b[?25l", "cnorm": "\x1b[?12l\x1b[?25h", "sc": "\x1b7", "rc": "\x1b8", "cr": "\r", "bel": "\a",
}

func tput(c *tool.Call) int {
	term := c.Value("T", c.Getenv("TERM"))
	if term == "" {
		c.Fatalf(2, "No value for $TERM and no -T specified")
	}
	c.WantOperands(1, len(c.Operands))
	for rest := c.Operands; len(rest) > 0; {
		name := rest[0]
		var numbers []int
		for rest = rest[1:]; len(rest) > 0 && len(numbers) < 2; rest = rest[1:] {
			n, err := strconv.Atoi(rest[0])
			if err != nil {
				break
			}
			numbers = append(numbers, n)
		}
		text := capability(c, term, name, append(numbers, 0, 0))
		if term == "dumb" && text[0] == '\x1b' {
			return 1
		}
		c.Out.String(text)
	}
	return 0
}

func capability(c *tool.Call, term, name string, n []int) string {
	size := func(variable string, fallback int) string {
		if n, _ := strconv.ParseUint(c.Getenv(variable), 10, 15); !c.Has("T") {
			fallback = cmp.Or(int(n), fallback)
		}
		return strconv.Itoa(fallback) + "\n"
	}
	colors := 8
	if strings.Contains(term, "256") {
		colors = 256
	} else if term == "dumb" {
		colors = -1
	}
	switch name {
	case "cols":
		return size("COLUMNS", 80)
	case "lines":
		return size("LINES", 24)
	case "colors":
		return strconv.Itoa(colors) + "\n"
	case "setaf":
		return colorCode(3, n[0], colors)
	case "setab":
		return colorCode(4, n[0], colors)
	case "cup":
		return fmt.Sprintf("\x1b[%d;%dH", n[0]+1, n[1]+1)
	case "cuu", "cud", "cuf", "cub":
		return fmt.Sprintf("\x1b[%d%c", n[0], 'A'+strings.IndexByte("udfb", name[2]))
	}
	code, ok := xtermCodes[name]
	if !ok {
		c.Fatalf(4, "unknown terminfo capability '%s'", name)
	}
	return code
}

// colorCode sets the foreground if layer is 3, and the background if it is 4.
func colorCode(layer, color, colors int) string {
	switch {
	case color < 8 || colors < 256:
		return fmt.Sprintf("\x1b[%d%dm", layer, color)
	case color < 16:
		return fmt.Sprintf("\x1b[%d%dm", layer+6, color-8)
	}
	return fmt.Sprintf("\x1b[%d8;5;%dm", layer, color)
}
