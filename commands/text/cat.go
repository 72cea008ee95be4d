package text

import (
	"bytes"
	"io"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var catSpec = &tool.Spec{
	Name: "cat", Summary: "Copy files to standard output.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-A, --show-all", Help: "the same as -vET"},
		{Spec: "-b, --number-nonblank", Help: "number the lines that are not empty; wins over -n"},
		{Spec: "-e", Help: "the same as -vE"},
		{Spec: "-E, --show-ends", Help: "mark the end of each line with $"},
		{Spec: "-n, --number", Help: "number all lines"},
		{Spec: "-s, --squeeze-blank", Help: "print one empty line for a run of them"},
		{Spec: "-t", Help: "the same as -vT"},
		{Spec: "-T, --show-tabs", Help: "show tabs as ^I"},
		{Spec: "-u", Help: "has no effect"},
		{Spec: "-v, --show-nonprinting", Help: "show other control and high bytes with ^ and M-"},
	},
	Run: runCat,
}

func runCat(c *tool.Call) int {
	copyInput := c.Out.Copy
	if len(c.Flags) > 0 {
		d := &decorator{
			out:    c.Out,
			number: c.Last("n", "b") != "", skipEmpty: c.Has("b"), squeeze: c.Has("s"),
			ends: c.Last("A", "e", "E") != "", tabs: c.Last("A", "t", "T") != "", all: c.Last("A", "e", "t", "v") != "",
		}
		defer d.finish()
		copyInput = d.copy
	}
	output, refused := tool.StreamInfo(c.Stdout), 0
	status := c.EachInput(func(r *tool.Reader, name string) {
		if output.IsRegular() && vfs.SameFile(output, r.Info()) && hasUnread(c, r, name) {
			refused = c.Errorf("%s: input file is output file", tool.QuoteIfNeeded(name))
			return
		}
		copyInput(r)
	})
	return status | refused
}

// hasUnread reports whether reading the file that is also the output would yield anything.
func hasUnread(c *tool.Call, r *tool.Reader, name string) bool {
	c.Out.Flush()
	var offset int64
	if s, ok := c.Stdin.(io.Seeker); ok && name == "-" {
		offset, _ = s.Seek(0, io.SeekCurrent) // zero on failure, which is the safe side
	}
	return offset < r.Info().Size
}

// decorator is cat with options. Its state runs on from one file to the next.
type decorator struct {
	out                        *tool.Writer
	number, skipEmpty, squeeze bool
	ends, tabs, all            bool

	lines              int64
	midLine, lastEmpty bool
	heldCR             bool // -E shows a CR as ^M only if a newline follows
}

func (d *decorator) copy(r *tool.Reader) {
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		for len(chunk) > 0 {
			var text []byte
			var ended bool
			text, chunk, ended = bytes.Cut(chunk, []byte{'\n'})
			if d.midLine || d.startLine(len(text) == 0) {
				d.write(text, ended)
			}
		}
	}
}

// startLine numbers a line, and reports whether it is to be printed.
func (d *decorator) startLine(empty bool) bool {
	if empty && d.lastEmpty && d.squeeze {
		return false
	}
	d.lastEmpty = empty
	if d.number && (!empty || !d.skipEmpty) {
		d.lines++
		padNumber(d.out, d.lines, 6)
		d.out.Byte('\t')
	}
	return true
}

func (d *decorator) write(text []byte, ended bool) {
	if len(text) > 0 {
		d.finish()
		if d.ends && !d.all {
			text, d.heldCR = bytes.CutSuffix(text, []byte{'\r'})
		}
	}
	if d.all || d.tabs {
		plain := 0
		for i, b := range text {
			if b-' ' >= 95 {
				d.out.Bytes(text[plain:i])
				d.show(b)
				plain = i + 1
			}
		}
		text = text[plain:]
	}
	d.out.Bytes(text)
	d.midLine = !ended
	if !ended {
		return
	}
	if d.heldCR {
		d.out.String("^M")
		d.heldCR = false
	}
	if d.ends {
		d.out.Byte('$')
	}
	d.out.Byte('\n')
}

func (d *decorator) finish() {
	if d.heldCR {
		d.heldCR = false
		d.out.Byte('\r')
	}
}

func (d *decorator) show(b byte) {
	if b == '\t' && !d.tabs || b != '\t' && !d.all {
		d.out.Byte(b)
		return
	}
	if b >= 128 {
		d.out.String("M-")
		b -= 128
	}
	if b < ' ' || b == 127 {
		d.out.Byte('^')
		b ^= 64
	}
	d.out.Byte(b)
}
