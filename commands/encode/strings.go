package encode

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/vfs"
)

var stringsSpec = &tool.Spec{
	Name: "strings", Summary: "Print the runs of printable characters in files.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-a, --all", Help: "scan the whole file; the default"},
		{Spec: "-f, --print-file-name", Help: "put the file's name before each string"},
		{Spec: "-n, --bytes=LENGTH", Help: "a string has at least LENGTH characters, not 4"},
		{Spec: "-NUM", Help: "the same as -n NUM"},
		{Spec: "-t, --radix=RADIX", Help: "put the offset before each string, in o, d or x"},
		{Spec: "-o", Help: "the same as -t o"},
		{Spec: "-w, --include-all-whitespace", Help: "newlines and other white space are part of a string"},
		{Spec: "-e, --encoding=KIND", Help: "s (7 bits), S (8), b or l (16, big or little end first), B or L (32)"},
		{Spec: "-s, --output-separator=STRING", Help: "end each string with STRING, not newline"},
		{Spec: "-d, --data", Help: tool.Unsupported},
		{Spec: "-T, --target=FORMAT", Help: tool.Unsupported},
		{Spec: "-U, --unicode=HOW", Help: tool.Unsupported},
		{Spec: "-h, --help", Help: "show this help and exit"},
		{Spec: "-v, -V, --version", Help: "show the version and exit"},
	},
	Version: "GNU strings (GNU Binutils for Debian) 2.40",
	Run:     runStrings,
}

type stringFinder struct {
	c           *tool.Call
	printable   [256]bool
	least       int
	size, low   int // the bytes in a character, and which of them holds its value
	radix       int
	label, ends string
}

func runStrings(c *tool.Call) int {
	f, status := newStringFinder(c), 0
	for _, name := range c.Inputs() {
		switch r, err := c.Open(name); {
		case errors.Is(err, fs.ErrNotExist):
			status = c.Errorf("'%s': No such file", name)
		case err != nil:
			status = c.Errorf("%s: %s", name, vfs.Reason(err))
		case r.Info().IsDir():
			status = c.Errorf("Warning: '%s' is a directory", name)
			r.Close()
		default:
			if name == "-" {
				name = "{standard input}"
			}
			if c.Has("f") {
				f.label = name + ": "
			}
			f.scan(r)
			r.Close()
		}
	}
	return status
}

func newStringFinder(c *tool.Call) *stringFinder {
	f := &stringFinder{c: c, ends: c.Value("s", "\n")}
	text := c.Value("NUM", c.Value("n", "4"))
	least, used, _ := printf.ParseInt(text)
	f.least = tool.Clamp(least)
	if used < len(text) {
		c.Fatalf(1, "invalid integer argument %s", text)
	} else if least < 1 {
		c.Fatalf(1, "invalid minimum string length %d", least)
	}
	encoding, radix := c.Value("e", "s"), c.Value("t", "o")
	kind := strings.Index("sSblBL", encoding)
	if len(encoding) != 1 || kind < 0 || len(radix) != 1 || !strings.Contains("odx", radix) {
		c.Exit(c.UsageError("invalid argument for -e or -t"))
	}
	f.size, f.low = [...]int{1, 1, 2, 2, 4, 4}[kind], [...]int{0, 0, 1, 0, 3, 0}[kind]
	if c.Last("t", "o") != "" {
		f.radix = [...]int{8, 10, 16}[strings.Index("odx", radix)]
	}
	for b := range f.printable {
		f.printable[b] = isPrint(byte(b)) || b == '\t' || b > 127 && encoding == "S" || b >= '\n' && b <= '\r' && c.Has("w")
	}
	return f
}

func (f *stringFinder) scan(r *tool.Reader) {
	var text, held []byte // the string so far, until it is long enough; the bytes of a split character
	var offset int64
	printing := false
	take := func(run []byte, ended bool) {
		if !printing && len(text)+len(run) >= f.least {
			f.start(offset - int64(len(text)*f.size))
			f.c.Out.Bytes(text)
			printing = true
		}
		offset += int64(len(run) * f.size)
		if printing {
			f.c.Out.Bytes(run)
		} else if !ended {
			text = budget.Append(f.c.Meter, text, run)
		}
		if ended {
			if printing {
				f.c.Out.String(f.ends)
			}
			text, printing, offset = text[:0], false, offset+1
		}
	}
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		if f.size == 1 {
			f.scanBytes(chunk, take)
		} else {
			held = append(held[:0], f.scanWide(append(held, chunk...), take)...)
		}
	}
	take(nil, true)
	f.c.Meter.Free(cap(text))
}

func (f *stringFinder) scanBytes(data []byte, take func(run []byte, ended bool)) {
	start := 0
	for i, b := range data {
		if !f.printable[b] {
			take(data[start:i], true)
			start = i + 1
		}
	}
	take(data[start:], false)
}

// scanWide returns the bytes that make no whole character. A string may start at any offset.
func (f *stringFinder) scanWide(data []byte, take func(run []byte, ended bool)) []byte {
	for len(data) >= f.size {
		if b := data[f.low]; f.printable[b] && littleEndian(data[:f.size]) == uint64(b)<<(8*f.low) {
			take(data[f.low:f.low+1], false)
			data = data[f.size:]
		} else {
			take(nil, true)
			data = data[1:]
		}
	}
	return data
}

func (f *stringFinder) start(offset int64) {
	f.c.Out.String(f.label)
	if f.radix != 0 {
		f.c.Out.Printf("%7s ", strconv.FormatInt(offset, f.radix))
	}
}
