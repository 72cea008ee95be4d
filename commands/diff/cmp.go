package diff

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var cmpSpec = &tool.Spec{
	Name: "cmp", Summary: "Compare two files byte by byte.", Usage: "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]",
	Options: []tool.Option{
		{Spec: "-b, -c, --print-bytes", Help: "show the bytes that differ"},
		{Spec: "-i, --ignore-initial=SKIP", Help: "skip SKIP bytes of both files, or with SKIP1:SKIP2 of each"},
		{Spec: "-l, --verbose", Help: "list every difference"},
		{Spec: "-n, --bytes=LIMIT", Help: "compare at most LIMIT bytes"},
		{Spec: "-s, --quiet, --silent", Help: "print nothing"},
		{Spec: "-v, --version", Help: "show the version and exit"},
	},
	Notes:    "The status is 0 if the inputs are the same, 1 if they differ and 2 on trouble.",
	Version:  "cmp (GNU diffutils) 3.8",
	BadUsage: func(c *tool.Call, err error) int { return badUsage(c, "%s", err) },
	Run:      runCmp,
}

// byteComparer is one run of cmp.
type byteComparer struct {
	*tool.Call
	names   [2]string
	readers [2]*tool.Reader
	limit   int64
	width   int // of the offsets that -l prints

	offset, newlines int64
	midLine          bool
}

func runCmp(c *tool.Call) int {
	switch {
	case c.Has("l") && c.Has("s"):
		badUsage(c, "options -l and -s are incompatible")
	case len(c.Operands) == 0:
		badUsage(c, "missing operand after '%s'", lastArgument(c))
	}
	b := byteComparer{Call: c, names: [2]string{"-", "-"}, limit: math.MaxInt64}
	copy(b.names[:], c.Operands)
	for _, text := range c.Values("n") {
		b.limit = min(b.limit, byteCount(c, "--bytes", text))
	}
	skips, longest := cmpSkips(c), b.limit
	for i, name := range b.names {
		var err error
		if b.readers[i], err = c.Open(name); err != nil && c.Has("s") {
			return trouble
		} else if err != nil {
			return fileTrouble(c, name, err)
		}
		if info := b.readers[i].Info(); info.IsRegular() {
			longest = min(longest, max(info.Size-skips[i], 0))
		}
	}
	if skips[0] == skips[1] && (b.names[0] == b.names[1] || vfs.SameFile(b.readers[0].Info(), b.readers[1].Info())) {
		return same
	}
	for i, skip := range skips {
		for skip > 0 && b.peek(i) != nil {
			n := min(skip, int64(len(b.peek(i))))
			b.readers[i].Skip(int(n))
			skip -= n
		}
	}
	b.width = len(strconv.FormatInt(longest, 10))
	return b.run()
}

func cmpSkips(c *tool.Call) (skips [2]int64) {
	for _, text := range c.Values("i") {
		first, second, both := strings.Cut(text, ":")
		if !both {
			second = first
		}
		skips[0] = max(skips[0], byteCount(c, "--ignore-initial", first))
		skips[1] = max(skips[1], byteCount(c, "--ignore-initial", second))
	}
	for i, text := range c.Operands[min(2, len(c.Operands)):] {
		if i == 2 {
			badUsage(c, "extra operand '%s'", text)
		}
		skips[i] = max(skips[i], byteCount(c, "--ignore-initial", text))
	}
	return skips
}

func byteCount(c *tool.Call, option, text string) int64 {
	if n, err := strconv.ParseInt(text, 0, 64); err == nil && n >= 0 {
		return n
	}
	n, err := tool.ParseCount(text, "kKMGTPEZY")
	if err != nil {
		badUsage(c, "invalid %s value '%s'", option, text)
	}
	return n
}

func (b *byteComparer) peek(side int) []byte {
	b.Meter.Check()
	data := b.readers[side].Peek()
	if err := b.readers[side].Err(); data == nil && err != nil {
		b.Exit(fileTrouble(b.Call, b.names[side], err))
	}
	return data
}

func (b *byteComparer) run() int {
	status := same
	for b.offset < b.limit {
		x, y := b.peek(0), b.peek(1)
		n := int(min(int64(min(len(x), len(y), 64<<10)), b.limit-b.offset))
		if n == 0 {
			return max(status, b.reportEnd(len(x), len(y)))
		}
		x, y = x[:n], y[:n]
		if !bytes.Equal(x, y) {
			status = different
			if !b.reportBlock(x, y) {
				break
			}
		}
		b.offset += int64(n)
		b.newlines += int64(bytes.Count(x, []byte{'\n'}))
		b.midLine = x[n-1] != '\n'
		b.readers[0].Skip(n)
		b.readers[1].Skip(n)
	}
	return status
}

// reportBlock prints the differences in two blocks, and reports whether to go on.
func (b *byteComparer) reportBlock(x, y []byte) bool {
	list, show, quiet := b.Has("l"), b.Has("b"), b.Has("s")
	for i := 0; i < len(x) && !quiet; i++ {
		at := b.offset + int64(i) + 1
		switch {
		case x[i] == y[i]:
		case list && show:
			b.Out.Printf("%*d %3o %-4s %3o %s\n", b.width, at, x[i], visible(x[i]), y[i], visible(y[i]))
		case list:
			b.Out.Printf("%*d %3o %3o\n", b.width, at, x[i], y[i])
		default:
			unit, detail := "byte", ""
			if show {
				detail = " is " + describeByte(x[i]) + " " + describeByte(y[i])
			} else if !b.UTF8() {
				unit = "char"
			}
			line := b.newlines + int64(bytes.Count(x[:i], []byte{'\n'})) + 1
			b.Out.Printf("%s %s differ: %s %d, line %d%s\n", b.names[0], b.names[1], unit, at, line, detail)
			return false
		}
	}
	return list
}

func describeByte(b byte) string {
	octal := "  " + strconv.FormatInt(int64(b), 8)
	return octal[len(octal)-3:] + " " + visible(b)
}

// visible shows a byte as cat -v does.
func visible(b byte) string {
	switch {
	case b >= 128:
		return "M-" + visible(b-128)
	case b < ' ' || b == 127:
		return "^" + string(rune(b^64))
	}
	return string(rune(b))
}

// reportEnd deals with the end of an input, given how much each has at hand.
func (b *byteComparer) reportEnd(first, second int) int {
	name := b.names[min(first, 1)]
	switch {
	case first == second:
		return same
	case b.Has("s"):
	case b.offset == 0:
		b.Errorf("EOF on %s which is empty", name)
	case b.Has("l"):
		b.Errorf("EOF on %s after byte %d", name, b.offset)
	case b.midLine:
		b.Errorf("EOF on %s after byte %d, in line %d", name, b.offset, b.newlines+1)
	default:
		b.Errorf("EOF on %s after byte %d, line %d", name, b.offset, b.newlines)
	}
	return different
}
