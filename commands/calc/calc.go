// Package calc has the commands that compute and format numbers and strings:
// seq, expr, printf, echo, numfmt, factor and bc.
package calc

import (
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/calc/internal/bc"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// Commands returns the package's commands.
func Commands() []commands.Command {
	return tool.Commands(seqSpec, exprSpec, printfSpec, echoSpec, numfmtSpec, factorSpec, bc.Spec)
}

// leadingDigits counts the decimal digits that text starts with.
func leadingDigits(text string) int {
	n := 0
	for n < len(text) && chars.IsDigit(text[n]) {
		n++
	}
	return n
}

func allDigits(text string) bool { return text != "" && leadingDigits(text) == len(text) }

func isInteger(text string) bool { return allDigits(strings.TrimPrefix(text, "-")) }

// rawOperands returns the operands of a command that has no options.
func rawOperands(c *tool.Call) []string {
	args := c.Operands
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		c.Exit(c.UsageError("missing operand"))
	}
	return args
}

// cutDirective splits a format at its first directive, which rest then starts
// inside of. The text before it has each %% reduced to %.
func cutDirective(format string) (before, rest string, found bool) {
	for i := 0; i < len(format); i++ {
		if format[i] != '%' {
			continue
		}
		if !strings.HasPrefix(format[i:], "%%") {
			return strings.ReplaceAll(format[:i], "%%", "%"), format[i+1:], true
		}
		i++
	}
	return strings.ReplaceAll(format, "%%", "%"), "", false
}
