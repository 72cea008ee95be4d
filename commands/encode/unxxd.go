package encode

import (
	"io"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

func hexValue(b byte) int {
	switch {
	case b-'0' < 10:
		return int(b - '0')
	case b|0x20-'a' < 6:
		return int(b|0x20-'a') + 10
	}
	return -1
}

// revert is xxd -r. With a file as output, it patches that in place.
func (d *hexDump) revert(r *tool.Reader, file vfs.File) int {
	if d.style != "" && d.style != "p" {
		d.c.Fatalf(255, "Sorry, cannot revert this type of hexdump")
	}
	var output io.Writer = file
	if file == nil {
		output = d.c.Stdout
	}
	base, have := xxdNumber(d.c, "s", 0), int64(0)
	want, high := base, -1 // high is a digit that waits for its partner, even across lines
	for line := r.Line('\n'); line != nil; line = r.Line('\n') {
		most := len(line)
		if d.style == "" {
			var offset int64
			offset, line = cutOffset(line)
			want, most, high = base+offset, d.cols, -1
		}
		for garbage := 0; len(line) > 0 && most > 0; line = line[1:] {
			b := line[0]
			digit := hexValue(b)
			switch {
			case b == '\r' || d.style == "p" && (b == ' ' || b == '\t' || b == '\n'):
			case digit < 0:
				high, garbage = -1, garbage+1
				if garbage > 2 || garbage == 2 && d.style == "" {
					most = 0
				}
			case high < 0:
				high, garbage = digit, 0
			default:
				d.moveTo(output, have, want)
				d.out.Byte(byte(high<<4 | digit))
				have, want, high, most = want+1, want+1, -1, most-1
			}
		}
	}
	if r.Err() != nil {
		d.c.Fatalf(2, "%s", vfs.Reason(r.Err()))
	}
	return 0
}

// cutOffset reads the first hexadecimal number of a line.
func cutOffset(line []byte) (offset int64, rest []byte) {
	for len(line) > 0 && hexValue(line[0]) < 0 {
		line = line[1:]
	}
	for ; len(line) > 0 && hexValue(line[0]) >= 0; line = line[1:] {
		offset = offset<<4 | int64(hexValue(line[0]))
	}
	return offset, line[min(1, len(line)):]
}

func (d *hexDump) moveTo(output io.Writer, have, want int64) {
	if want == have {
		return
	}
	d.out.Flush()
	if tool.Seek(output, want-have, io.SeekCurrent) {
		return
	}
	if want < have {
		d.c.Fatalf(5, "Sorry, cannot seek backwards.")
	}
	d.out.Repeat(0, tool.Clamp(want-have))
}
