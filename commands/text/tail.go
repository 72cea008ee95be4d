package text

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var tailSpec = &tool.Spec{
	Name: "tail", Summary: "Print the last 10 lines of each file.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-c, --bytes=[+]NUM", Help: "print the last NUM bytes; with +, from byte NUM on"},
		{Spec: "-f+--follow[=HOW]", Help: "then print what is added; HOW is descriptor (default) or name"},
		{Spec: "-F", Help: "the same as --follow=name --retry"},
		{Spec: "-n, --lines=[+]NUM", Help: "print the last NUM lines; with +, from line NUM on"},
		{Spec: "--max-unchanged-stats=N", Help: "has no effect: names are always looked up again"},
		{Spec: "--pid=PID", Help: "with -f, end when process PID has"},
		{Spec: "-q, --quiet, --silent", Help: "never print file names"},
		{Spec: "--retry", Help: "with -f, keep trying a file that cannot be opened"},
		{Spec: "-s, --sleep-interval=N", Help: "has no effect: changes are seen at once"},
		{Spec: "-v, --verbose", Help: "always print file names"},
		zeroTerminated,
		{Spec: "-NUM", Help: "before at most one file, the same as -n NUM; +NUM is -n +NUM"},
	},
	Notes:   suffixNote,
	Rewrite: rewriteTail,
	Run:     runTail,
}

// rewriteTail turns [+-]NUM[bcl][f], when at most one file follows, into today's options.
func rewriteTail(args []string) []string {
	oneFile := len(args) == 1 || len(args) == 2 && (len(args[1]) < 2 || args[1][0] != '-') ||
		(len(args) == 2 || len(args) == 3) && args[1] == "--"
	if !oneFile || args[0] == "" || args[0] == "-" || args[0] == "-c" || args[0][0] != '-' && args[0][0] != '+' {
		return args
	}
	letters := strings.TrimLeft(args[0][1:], "0123456789")
	number := args[0][:1] + cmp.Or(args[0][1:len(args[0])-len(letters)], "10")
	letters, follow := strings.CutSuffix(letters, "f")
	var options []string
	switch letters {
	case "", "l":
		options = []string{"-n", number}
	case "c":
		options = []string{"-c", number}
	case "b":
		options = []string{"-c", number + "b"}
	default:
		return args
	}
	if follow {
		options = append(options, "-f")
	}
	return slices.Concat(options, args[1:])
}

// tailed is one of tail's inputs.
type tailed struct {
	name string
	from io.Reader // nil while it is not open
	file vfs.File  // from, unless that is standard input
}

func (t *tailed) open(c *tool.Call) error {
	if t.name == "-" {
		t.from = c.Stdin
		return nil
	}
	f, err := c.OpenFile(t.name, vfs.Read)
	if err == nil {
		t.from, t.file = f, f
	}
	return err
}

func (t *tailed) close() {
	if t.file != nil {
		_ = t.file.Close() // nothing was written
	}
	t.from, t.file = nil, nil
}

func runTail(c *tool.Call) int {
	if digits := c.Values("NUM"); digits != nil {
		return c.Errorf("option used in invalid context -- %c", digits[0][0])
	}
	e, titles, status := parseExtent(c), newBanners(c), 0
	f := newFollower(c, &titles)
	if f == nil && e.n == 0 && e.sign != '+' {
		return 0
	}
	inputs := make([]tailed, len(c.Inputs()))
	defer func() {
		for i := range inputs {
			inputs[i].close()
		}
	}()
	for i, name := range c.Inputs() {
		t := &inputs[i]
		t.name = name
		if err := t.open(c); err != nil {
			status = cannotOpen(c, name, err)
			continue
		}
		titles.announce(name)
		err := printTail(c, e, t.from)
		if err != nil {
			status = errorReading(c, name, err)
		}
		if f == nil || err != nil {
			t.close()
		}
	}
	if f != nil {
		status |= f.follow(inputs)
	}
	return status
}

func printTail(c *tool.Call, e extent, from io.Reader) error {
	r := c.NewReader(from)
	defer r.Close()
	switch {
	case e.sign == '+':
		e.n--
		e.pass(r, discard)
	case !seekToTail(c, e, from):
		e.holdBack(c, r, discard, c.Out.Bytes)
	}
	c.Out.Copy(r)
	return r.Err()
}

// seekToTail moves a regular file to its last n units, reading it from the end.
func seekToTail(c *tool.Call, e extent, from io.Reader) bool {
	f, ok := from.(io.ReadSeeker)
	info := tool.StreamInfo(from)
	if !ok || !info.IsRegular() {
		return false
	}
	first, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return false
	}
	start := max(info.Size-e.n, first)
	if !e.bytes && e.n > 0 {
		start, ok = findLastLines(c, e, f, first, info.Size-1)
	}
	return tool.Seek(f, start, io.SeekStart) && ok
}

// findLastLines returns the offset after the n-th line end before end, or first.
func findLastLines(c *tool.Call, e extent, f io.ReadSeeker, first, end int64) (int64, bool) {
	buf := make([]byte, min(max(end-first, 0), 8<<10))
	for n := e.n; end > first; {
		c.Meter.Check()
		block := buf[:min(int64(len(buf)), end-first)]
		end -= int64(len(block))
		if !tool.Seek(f, end, io.SeekStart) {
			return first, false
		}
		if _, err := io.ReadFull(f, block); err != nil {
			return first, false
		}
		found := int64(bytes.Count(block, []byte{e.eol}))
		if found >= n {
			before, _ := firstLines(block, found-n+1, e.eol)
			return end + int64(len(before)), true
		}
		n -= found
	}
	return first, true
}
