// Package text has the commands that print, select, count, combine and lay out lines:
// echo, printf, cat, head, tail, wc, cut, tr, uniq, join, split, column and their kin.
package text

import (
	"bytes"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// Commands returns the package's commands.
func Commands() []commands.Command {
	return tool.Commands(
		echoSpec, printfSpec, catSpec, tacSpec, revSpec, yesSpec, teeSpec, headSpec, tailSpec, wcSpec,
		uniqSpec, cutSpec, trSpec, pasteSpec, commSpec, joinSpec, nlSpec,
		columnSpec, foldSpec, fmtSpec, expandSpec, unexpandSpec, splitSpec, csplitSpec,
		shufSpec, tsortSpec, spongeSpec, envsubstSpec, lookSpec, prSpec, lessSpec, moreSpec,
	)
}

const filesUsage = "[OPTION]... [FILE]..."

var zeroTerminated = tool.Option{Spec: "-z, --zero-terminated", Help: "lines end with NUL, not newline"}

// cutLine splits the first line, without its end, off a block of lines.
func cutLine(block []byte, eol byte) (line, rest []byte) {
	if i := bytes.IndexByte(block, eol); i >= 0 {
		return block[:i], block[i+1:]
	}
	return block, nil
}

// padNumber writes n right-aligned in width columns.
func padNumber(w *tool.Writer, n int64, width int) {
	for rest := n; rest >= 10; rest /= 10 {
		width--
	}
	w.Repeat(' ', width-1)
	w.Int(n)
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

// isSeparator reports whether b separates fields. A newline can, under -z.
func isSeparator(b byte) bool { return b == ' ' || b == '\t' || b == '\n' }

// compareFolded orders two strings of bytes, ignoring the case of ASCII letters.
func compareFolded(a, b []byte) int {
	for i := range min(len(a), len(b)) {
		if d := int(chars.Upper(a[i])) - int(chars.Upper(b[i])); d != 0 {
			return d
		}
	}
	return len(a) - len(b)
}
