package encode

import (
	"bytes"
	"io"
	"math"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/vfs"
)

const xxdVersion = "xxd 2022-01-14 by Juergen Weigert et al."

var xxdSpec = &tool.Spec{
	Name: "xxd", Summary: "Make a hex dump, or turn one back into bytes.", Usage: "[OPTION]... [INPUT [OUTPUT]]",
	Options: []tool.Option{
		{Spec: "-a", Help: "put * for a run of lines of zeros"},
		{Spec: "-b", Help: "print bits"},
		{Spec: "-C", Help: "with -i, name the array in upper case"},
		{Spec: "-c COLS", Help: "so many bytes to a line; default 16, or 12 with -i, 30 with -p, 6 with -b"},
		{Spec: "-d", Help: "print offsets in decimal"},
		{Spec: "-e", Help: "print little-endian groups"},
		{Spec: "-g BYTES", Help: "so many bytes to a group; default 2, or 4 with -e"},
		{Spec: "-i", Help: "print a C array"},
		{Spec: "-l LENGTH", Help: "stop after so many bytes"},
		{Spec: "-n NAME", Help: "with -i, the array's name"},
		{Spec: "-o OFFSET", Help: "add OFFSET to the offsets shown"},
		{Spec: "-p", Help: "print plain hex digits"},
		{Spec: "-r", Help: "turn a dump, or with -p plain hex digits, into bytes"},
		{Spec: "-s OFFSET", Help: "start at OFFSET, or so far from the end if it is negative"},
		{Spec: "-u", Help: "use upper-case digits"},
		{Spec: "-E", Help: tool.Unsupported},
		{Spec: "-h, --help", Help: "show this help and exit"},
		{Spec: "-v, --version", Help: "show the version and exit"},
	},
	Version: xxdVersion, InOrder: true,
	Rewrite: rewriteXxd,
	Run:     runXxd,
}

// rewriteXxd cuts each option to its first letter, as xxd reads them: -ps and -plain are -p.
func rewriteXxd(args []string) []string {
	var out []string
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && args[0] != "--"; args = args[1:] {
		name := strings.TrimPrefix(args[0][1:], "-")
		switch {
		case name == "capitalize":
			out = append(out, "-C")
		case !strings.Contains("cglnos", name[:1]):
			out = append(out, "-"+name[:1])
		case len(name) > 1 && !strings.Contains(" cols groupsize len length name offset seek skip", " "+name):
			out = append(out, "-"+name)
		default:
			out = append(out, "-"+name[:1])
			if len(args) > 1 {
				args = args[1:]
				out = append(out, args[0])
			}
		}
	}
	return append(out, args...)
}

func xxdNumber(c *tool.Call, option string, fallback int64) int64 {
	text, ok := c.Lookup(option)
	if !ok {
		return fallback
	}
	n, _, _ := printf.ParseInt(strings.TrimPrefix(text, "+")) // like xxd, take the digits that there are
	return n
}

// hexDump is the shape of xxd's lines.
type hexDump struct {
	c           *tool.Call
	out         *tool.Writer
	style       string // the option that chose it
	digits      string
	cols, group int
}

func newHexDump(c *tool.Call) *hexDump {
	d := &hexDump{c: c, out: c.Out, style: c.Last("b", "e", "i", "p"), digits: lowerHex}
	if c.Has("u") {
		d.digits = strings.ToUpper(lowerHex)
	}
	cols, group := int64(16), int64(2)
	switch d.style {
	case "b":
		cols, group = 6, 1
	case "e":
		group = 4
	case "i":
		cols = 12
	case "p":
		cols = 30
	}
	if n := xxdNumber(c, "c", cols); n != 0 {
		cols = n
	} else if d.style == "p" {
		cols = math.MaxInt32
	}
	if cols < 1 || cols > 256 && d.style != "p" && d.style != "i" {
		c.Fatalf(1, "invalid number of columns (max. 256).")
	}
	group = xxdNumber(c, "g", group)
	if group < 1 || group > cols {
		group = cols
	} else if d.style == "e" && group&(group-1) != 0 {
		c.Fatalf(1, "number of octets per group must be a power of 2 with -e.")
	}
	d.cols, d.group = tool.Clamp(cols), tool.Clamp(group)
	return d
}

func runXxd(c *tool.Call) int {
	c.WantOperands(0, 2)
	d := newHexDump(c)
	input, file := c.Stdin, vfs.File(nil)
	if name := c.Inputs()[0]; name != "-" {
		f := xxdOpen(c, name, vfs.Read, 2)
		defer func() { _ = f.Close() }() // nothing was written
		input = f
	}
	if len(c.Operands) > 1 && c.Operands[1] != "-" {
		file = xxdOpen(c, c.Operands[1], vfs.Write|vfs.Create, 3)
		d.out = c.NewWriter(file)
		defer d.out.Close()
	}
	if c.Has("r") {
		return d.revert(c.NewReader(input), file)
	}
	if file != nil {
		_ = file.Truncate(0) // a device has no size, and any other failure shows in the writes
	}
	in := &joinedInputs{c: c, left: xxdNumber(c, "l", -1)}
	if in.left < 0 {
		in.left = math.MaxInt64
	}
	offset := xxdSeek(c, in, input)
	in.r.Peek()
	if in.r.Err() != nil {
		c.Fatalf(2, "%s", vfs.Reason(in.r.Err()))
	}
	switch d.style {
	case "p":
		d.printPlain(in)
	case "i":
		d.printArray(in)
	default:
		d.printLines(in, offset+xxdNumber(c, "o", 0))
	}
	return in.status
}

func xxdOpen(c *tool.Call, name string, flag vfs.Flag, status int) vfs.File {
	f, err := c.OpenFile(name, flag)
	if err != nil {
		c.Fatalf(status, "%s: %s", name, vfs.Reason(err))
	}
	return f
}

// xxdSeek starts reading input where -s says, and returns that offset.
func xxdSeek(c *tool.Call, in *joinedInputs, input io.Reader) int64 {
	offset, whence := xxdNumber(c, "s", 0), io.SeekStart
	if strings.HasPrefix(c.Value("s", ""), "+") {
		whence = io.SeekCurrent
	} else if offset < 0 {
		whence = io.SeekEnd
	}
	sought := c.Has("s") && tool.Seek(input, offset, whence)
	in.r = c.NewReader(input)
	if sought {
		offset, _ = position(input)
	} else if offset < 0 || in.skip(offset) < offset {
		c.Fatalf(4, "Sorry, cannot seek.")
	}
	return offset
}

func (d *hexDump) printPlain(in *joinedInputs) {
	var block [512]byte
	column := 0
	for n := in.read(block[:]); n > 0; n = in.read(block[:]) {
		for _, b := range block[:n] {
			d.out.Byte(d.digits[b>>4])
			d.out.Byte(d.digits[b&15])
			column++
			if column == d.cols {
				d.out.Byte('\n')
				column = 0
			}
		}
	}
	if column > 0 || d.cols == math.MaxInt32 {
		d.out.Byte('\n')
	}
}

func (d *hexDump) printArray(in *joinedInputs) {
	name, suffix, prefix := d.arrayName(), "_len", "0x"
	if d.c.Has("C") {
		name, suffix = strings.ToUpper(name), "_LEN"
	}
	if d.c.Has("u") {
		prefix = "0X"
	}
	if name != "" {
		d.out.Printf("unsigned char %s[] = {\n", name)
	}
	total := 0
	for b := [1]byte{}; in.read(b[:]) == 1; total++ {
		switch {
		case total == 0:
			d.out.String("  ")
		case total%d.cols == 0:
			d.out.String(",\n  ")
		default:
			d.out.String(", ")
		}
		d.out.String(prefix)
		d.out.Byte(d.digits[b[0]>>4])
		d.out.Byte(d.digits[b[0]&15])
	}
	if total > 0 {
		d.out.Byte('\n')
	}
	if name != "" {
		d.out.Printf("};\nunsigned int %s%s = %d;\n", name, suffix, total)
	}
}

func (d *hexDump) arrayName() string {
	name := []byte(d.c.Value("n", d.c.Inputs()[0]))
	if string(name) == "-" {
		return ""
	}
	for i, b := range name {
		if strings.IndexByte(alphanumeric, b) < 0 {
			name[i] = '_'
		}
	}
	if len(name) > 0 && name[0]-'0' < 10 {
		return "__" + string(name)
	}
	return string(name)
}

func (d *hexDump) printLines(in *joinedInputs, offset int64) {
	block, zeros := make([]byte, d.cols), make([]byte, d.cols)
	line, radix, skips := d.newLinePrinter(), 16, d.c.Has("a")
	if d.c.Has("d") {
		radix = 10
	}
	show := func(offset int64, data []byte) {
		writeNumber(d.out, uint64(offset), radix, 8)
		line(data)
	}
	run := 0 // lines of zeros; the first is printed at once
	endRun := func(hidden int) {
		if hidden == 1 {
			show(offset-int64((run-1)*d.cols), zeros)
		} else if hidden > 1 {
			d.out.String("*\n")
		}
	}
	for n := in.read(block); n > 0; n = in.read(block) {
		if skips && bytes.Equal(block[:n], zeros) {
			run++
		} else {
			endRun(run - 1)
			run = 0
		}
		if run < 2 {
			show(offset, block[:n])
		}
		offset += int64(n)
	}
	if run > 1 { // the last line is always shown
		endRun(run - 2)
		show(offset-int64(d.cols), zeros)
	}
}

// newLinePrinter returns a function that prints what follows a line's offset.
func (d *hexDump) newLinePrinter() func(data []byte) {
	each := 2
	if d.style == "b" {
		each = 8
	}
	width := each*d.group + 1
	places, textAt := make([]int, d.cols), 2+(width*d.cols-1)/d.group+2
	for i := range places {
		at := i
		if d.style == "e" {
			at ^= d.group - 1
		}
		places[i] = 2 + width*at/d.group
	}
	blank := []byte(":" + strings.Repeat(" ", textAt+d.cols+width))
	line := budget.Grow(d.c.Meter, []byte(nil), len(blank), 1)[:len(blank)]
	return func(data []byte) {
		copy(line, blank)
		for i, b := range data {
			if at := places[i]; each == 2 {
				line[at], line[at+1] = d.digits[b>>4], d.digits[b&15]
			} else {
				for bit := range 8 {
					line[at+bit] = '0' + b>>(7-bit)&1
				}
			}
			line[textAt+i] = visible(b)
		}
		line[textAt+len(data)] = '\n'
		d.out.Bytes(line[:textAt+len(data)+1])
	}
}
