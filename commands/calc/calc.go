// Package calc has the commands that compute and format numbers:
// seq, expr, numfmt, factor and bc.
package calc

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/calc/internal/bc"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/text"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// Commands returns the package's commands. It also returns echo and printf of
// package text, since programs that register this family rely on them.
func Commands() []commands.Command {
	printers := slices.DeleteFunc(text.Commands(), func(c commands.Command) bool {
		return c.Name != "echo" && c.Name != "printf"
	})
	return append(tool.Commands(seqSpec, exprSpec, numfmtSpec, factorSpec, bc.Spec), printers...)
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
