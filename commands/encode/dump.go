package encode

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// joinedInputs reads the operands as one stream.
type joinedInputs struct {
	c              *tool.Call
	names          []string
	r              *tool.Reader
	name           string
	left           int64 // how much more may be read
	opened, status int
}

// peek returns the next bytes, or nil at the end.
func (in *joinedInputs) peek() []byte {
	for {
		if in.r != nil {
			if data := in.r.Peek(); data != nil {
				return data
			}
			if in.r.Err() != nil {
				in.status = in.c.FileError(in.name, in.r.Err())
			}
			in.r.Close()
		}
		if !in.openNext() {
			return nil
		}
	}
}

func (in *joinedInputs) openNext() bool {
	for in.r = nil; in.r == nil && len(in.names) > 0; in.names = in.names[1:] {
		var err error
		in.name = in.names[0]
		if in.r, err = in.c.Open(in.name); err != nil {
			in.status = in.c.FileError(in.name, err)
		} else {
			in.opened++
		}
	}
	return in.r != nil
}

// skip drops up to n bytes, and returns how many there were.
func (in *joinedInputs) skip(n int64) int64 {
	var skipped int64
	for skipped < n && in.peek() != nil {
		step := min(int64(len(in.peek())), n-skipped)
		in.r.Skip(int(step))
		skipped += step
	}
	return skipped
}

// read fills block as far as the input goes, and returns how far that is.
func (in *joinedInputs) read(block []byte) int {
	in.c.Meter.Check()
	block = block[:min(int64(len(block)), in.left)]
	n := 0
	for n < len(block) && in.peek() != nil {
		copied := copy(block[n:], in.peek())
		in.r.Skip(copied)
		n += copied
	}
	in.left -= int64(n)
	return n
}

// eachBlock calls show on each block, padded with zeros, and the size of its
// data. With squeeze, a star stands for a run of repeats. It returns the last offset.
func (in *joinedInputs) eachBlock(offset int64, size int, squeeze bool, show func(offset int64, block []byte, n int)) int64 {
	block, previous := buffer(in.c, size), buffer(in.c, size)
	for first, starred := true, false; ; first = false {
		n := in.read(block)
		if n == 0 {
			return offset
		}
		clear(block[n:])
		repeated := squeeze && !first && n == size && bytes.Equal(block, previous)
		if !repeated {
			show(offset, block, n)
		} else if !starred {
			in.c.Out.String("*\n")
		}
		block, previous, starred, offset = previous, block, repeated, offset+int64(n)
	}
}

// writeNumber prints n in the given base, with at least so many digits.
func writeNumber(out *tool.Writer, n uint64, base, digits int) {
	var buf [64]byte
	text := strconv.AppendUint(buf[:0], n, base)
	out.Repeat('0', digits-len(text))
	space := out.Space()
	out.Advance(copy(space, text))
}

// littleEndian reads an unsigned number of up to 8 bytes.
func littleEndian(data []byte) uint64 {
	var n uint64
	for i, b := range data {
		n |= uint64(b) << (8 * i)
	}
	return n
}

func signExtend(n uint64, size int) int64 { return int64(n<<(64-8*size)) >> (64 - 8*size) }

// appendEscaped appends b as itself, a C escape or three octal digits.
func appendEscaped(dst []byte, b byte) []byte {
	if isPrint(b) {
		return append(dst, b)
	}
	if i := strings.IndexByte("\x00\a\b\t\n\v\f\r", b); i >= 0 {
		return append(dst, '\\', "0abtnvfr"[i])
	}
	return append(dst, '0'+b>>6, '0'+b>>3&7, '0'+b&7)
}

// controlName returns the ASCII name of a byte below the space.
func controlName(b byte) string {
	const names = "nulsohstxetxeotenqackbel bs ht lf vt ff cr so sidledc1dc2dc3dc4naksynetbcan emsubesc fs gs rs us"
	return strings.TrimSpace(names[3*b:][:3])
}

// parseOffset is tool.ParseCount for a number that may be octal or hexadecimal.
func parseOffset(text, suffixes string) (int64, error) {
	digits, start := "01234567", 1
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X") {
		digits, start = decimal+"abcdefABCDEF", 2
	}
	if strings.HasPrefix(text, "0") {
		suffix := strings.TrimLeft(text[start:], digits)
		n, err := strconv.ParseUint(text[:len(text)-len(suffix)], 0, 64)
		if err != nil || suffix != "" && suffix[0]-'0' < 10 {
			return 0, tool.ErrCountSuffix
		}
		text = strconv.FormatUint(n, 10) + suffix
	}
	return tool.ParseCount(text, suffixes)
}

// position returns a stream's offset, and whether it has one.
func position(stream any) (int64, bool) {
	s, ok := stream.(io.Seeker)
	if !ok {
		return 0, false
	}
	offset, err := s.Seek(0, io.SeekCurrent)
	return offset, err == nil
}
