package text

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/vfs"
)

var headSpec = &tool.Spec{
	Name: "head", Summary: "Print the first 10 lines of each file.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-c, --bytes=[-]NUM", Help: "print the first NUM bytes; with -, all but the last NUM"},
		{Spec: "-n, --lines=[-]NUM", Help: "print the first NUM lines; with -, all but the last NUM"},
		{Spec: "-q, --quiet, --silent", Help: "never print file names"},
		{Spec: "-v, --verbose", Help: "always print file names"},
		zeroTerminated,
		{Spec: "-NUM", Help: "as the first argument, the same as -n NUM"},
	},
	Notes:   suffixNote,
	Rewrite: rewriteHead,
	Run:     runHead,
}

const suffixNote = "NUM may end in b (512), kB (1000), K (1024), MB, M, GB, G and so on."

// rewriteHead turns a first argument such as -5 or -2cv into today's options.
func rewriteHead(args []string) []string {
	if len(args) == 0 || len(args[0]) < 2 || args[0][0] != '-' || !chars.IsDigit(args[0][1]) {
		return args
	}
	letters := strings.TrimLeft(args[0][1:], "0123456789")
	number, option, suffix := args[0][1:len(args[0])-len(letters)], "-n", ""
	var flags []string
	for _, letter := range letters {
		switch letter {
		case 'c':
			option, suffix = "-c", ""
		case 'b', 'k', 'm':
			option, suffix = "-c", string(letter)
		case 'l':
			option = "-n"
		default:
			flags = append(flags, "-"+string(letter))
		}
	}
	return slices.Concat([]string{option, number + suffix}, flags, args[1:])
}

// extent is how much of a file head or tail is to count off.
type extent struct {
	n     int64
	bytes bool // n counts bytes, not lines
	sign  byte // the + or - that n was written with
	eol   byte
}

func parseExtent(c *tool.Call) extent {
	e := extent{n: 10, eol: tool.LineEnd(c.Has("z"))}
	for _, f := range c.Flags {
		if f.Name != "c" && f.Name != "n" {
			continue
		}
		problem := "invalid number of lines"
		e.bytes = f.Name == "c"
		if e.bytes {
			problem = "invalid number of bytes"
		}
		e.n = c.Count(strings.TrimPrefix(f.Value, "-"), tool.CountSuffixes, 0, problem)
		e.sign = f.Value[0]
	}
	return e
}

// pass reads the first n units of r, and no more, handing them to emit.
func (e extent) pass(r *tool.Reader, emit func([]byte)) {
	for n := e.n; n > 0; {
		data := r.Peek()
		if data == nil {
			return
		}
		// Small pieces, since counting looks at all of a piece.
		data = data[:min(len(data), 32<<10)]
		if e.bytes {
			data = data[:min(int64(len(data)), n)]
			n -= int64(len(data))
		} else {
			data, n = firstLines(data, n, e.eol)
		}
		r.Skip(len(data))
		emit(data)
	}
}

// firstLines returns up to n lines of data, and how many are still wanted.
func firstLines(data []byte, n int64, eol byte) ([]byte, int64) {
	if n > 64 {
		if found := int64(bytes.Count(data, []byte{eol})); found < n {
			return data, n - found
		}
	}
	end := 0
	for ; n > 0; n-- {
		i := bytes.IndexByte(data[end:], eol)
		if i < 0 {
			return data, n
		}
		end += i + 1
	}
	return data[:end], 0
}

// lastStart returns where the last n units of data start.
func (e extent) lastStart(data []byte) int {
	if e.bytes || e.n == 0 {
		return int(max(int64(len(data))-e.n, 0))
	}
	end := len(data) - 1
	for n := e.n; n > 0 && end >= 0; n-- {
		end = regex.LineStart(data[:end], e.eol) - 1
	}
	return max(end+1, 0)
}

// holdBack reads all of r. It hands all but the last n units to early, and those to last.
func (e extent) holdBack(c *tool.Call, r *tool.Reader, early, last func([]byte)) {
	var held []byte
	for trimAt := 0; ; {
		chunk := r.Chunk()
		held = budget.Append(c.Meter, held, chunk)
		if chunk == nil || len(held) >= trimAt {
			start := e.lastStart(held)
			early(held[:start])
			held = held[:copy(held, held[start:])]
			trimAt = len(held) + len(held)/2
		}
		if chunk == nil {
			last(held)
			c.Meter.Free(cap(held))
			return
		}
	}
}

func discard([]byte) {}

// banners prints the "==> name <==" lines between files.
type banners struct {
	out           *tool.Writer
	show, started bool
}

func newBanners(c *tool.Call) banners {
	last := c.Last("q", "v")
	return banners{out: c.Out, show: last == "v" || last == "" && len(c.Operands) > 1}
}

func (b *banners) announce(name string) {
	if !b.show {
		return
	}
	if b.started {
		b.out.Byte('\n')
	}
	b.started = true
	b.out.Line("==> " + displayName(name) + " <==")
}

func displayName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}

func cannotOpen(c *tool.Call, name string, err error) int {
	return c.Errorf("cannot open %s for reading: %s", tool.Quote(name), vfs.Reason(err))
}

func errorReading(c *tool.Call, name string, err error) int {
	return c.Errorf("error reading %s: %s", tool.Quote(displayName(name)), vfs.Reason(err))
}

func runHead(c *tool.Call) int {
	if digits := c.Values("NUM"); digits != nil {
		return c.UsageError("invalid trailing option -- %c", digits[0][0])
	}
	e, titles, status := parseExtent(c), newBanners(c), 0
	for _, name := range c.Inputs() {
		r, err := c.Open(name)
		if err != nil {
			status = cannotOpen(c, name, err)
			continue
		}
		titles.announce(name)
		if e.sign == '-' {
			e.holdBack(c, r, c.Out.Bytes, discard)
		} else {
			e.pass(r, c.Out.Bytes)
		}
		if r.Err() != nil {
			status = errorReading(c, name, r.Err())
		}
		r.Close()
	}
	return status
}
