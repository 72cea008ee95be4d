package encode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var ddSpec = &tool.Spec{
	Name: "dd", Summary: "Copy blocks of bytes, converting them on the way.", Usage: "[OPERAND]...",
	Notes: `Operands:
  if=FILE, of=FILE     read or write FILE, not the standard streams
  bs=N, ibs=N, obs=N   the size of both blocks, or of those read or written; default 512
  count=N              copy only N blocks
  skip=N, seek=N       pass over N blocks of the input or of the output
  cbs=N                the size of a record, for block and unblock
  conv=LIST            block, unblock, lcase, ucase, swab, sync, notrunc, nocreat, excl
  iflag=LIST           fullblock, count_bytes, skip_bytes
  oflag=LIST           append, seek_bytes
  status=LEVEL         none, noxfer or progress
N may end in c, w, b, K, KB, M and so on, and may be a product, as in 2x512. A count that ends in B is of bytes.
A block is always filled, as with iflag=fullblock. What concerns only disks and caches (sparse, fsync, direct and so on) has no effect.
Not supported: conv=ascii, ebcdic and ibm; the flags directory and nofollow.`,
	Run: runDd,
}

// copier is one run of dd.
type copier struct {
	c *tool.Call
	ddOperands

	in          io.Reader
	out         *tool.Writer
	read, wrote [2]int64 // whole and partial blocks
	total       int64
	pending     int64 // written since the last whole block

	column, spaces, truncated int64 // for block and unblock
	odd                       []byte
}

func runDd(c *tool.Call) int {
	d := &copier{c: c, ddOperands: parseDdOperands(c), in: c.Stdin, out: c.Out}
	started := c.Now()
	if name, ok := d.text["if"]; ok {
		f := d.open(name, vfs.Read)
		defer func() { _ = f.Close() }() // nothing was written
		d.in = f
	}
	output := c.Stdout
	if name, ok := d.text["of"]; ok {
		f := d.openOutput(name)
		output, d.out = f, c.NewWriter(f)
		defer d.out.Close()
	}
	r := d.skipInput()
	if d.seek > 0 && !tool.Seek(output, d.seek, io.SeekCurrent) {
		c.Errorf("%s: cannot seek: Illegal seek", tool.QuoteIfNeeded(d.name("of", "standard output")))
		d.report(0)
		return 1
	}
	status := 0
	d.copy(r)
	if r.Err() != nil {
		status = c.Errorf("error reading %s: %s", tool.Quote(d.name("if", "standard input")), vfs.Reason(r.Err()))
	}
	d.out.Flush()
	d.report(c.Now().Sub(started))
	return status
}

func (d *copier) name(operand, fallback string) string {
	if name, ok := d.text[operand]; ok {
		return name
	}
	return fallback
}

func (d *copier) open(name string, flag vfs.Flag) vfs.File {
	f, err := d.c.OpenFile(name, flag)
	if err != nil {
		d.c.Fatalf(1, "failed to open %s: %s", tool.Quote(name), vfs.Reason(err))
	}
	return f
}

func (d *copier) openOutput(name string) vfs.File {
	flag := vfs.Write
	for word, bit := range map[string]vfs.Flag{"conv=excl": vfs.Exclusive, "oflag=append": vfs.Append} {
		if d.set[word] {
			flag |= bit
		}
	}
	if !d.set["conv=nocreat"] {
		flag |= vfs.Create
	}
	f := d.open(name, flag)
	if !d.set["conv=notrunc"] && tool.StreamInfo(f).IsRegular() {
		if err := f.Truncate(d.seek); err != nil {
			_ = f.Close() // nothing was written
			d.c.Fatalf(1, "failed to truncate to %d bytes in output file %s: %s", d.seek, tool.Quote(name), vfs.Reason(err))
		}
	}
	return f
}

// skipInput returns a reader that takes from a pipe no more than count asks for.
func (d *copier) skipInput() *tool.Reader {
	short := false
	if info := tool.StreamInfo(d.in); d.skip > 0 && info.IsRegular() && tool.Seek(d.in, d.skip, io.SeekCurrent) {
		at, _ := position(d.in)
		short = at > info.Size
	} else if d.skip > 0 {
		r := d.c.NewReader(io.LimitReader(d.in, d.skip))
		_, err := io.CopyN(io.Discard, r, d.skip)
		short = errors.Is(err, io.EOF)
	}
	if short && d.text["status"] != "none" {
		d.c.Errorf("%s: cannot skip to specified offset", tool.QuoteIfNeeded(d.name("if", "standard input")))
	}
	if d.limit == math.MaxInt64 {
		return d.c.NewReader(d.in)
	}
	return d.c.NewReader(io.LimitReader(d.in, d.limit))
}

// copy always fills a block, as iflag=fullblock does, so that no result hangs on timing.
func (d *copier) copy(r *tool.Reader) {
	var got int64 // of the block being read
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		got += int64(len(chunk))
		d.read[0], got = d.read[0]+got/d.ibs, got%d.ibs
		d.convert(chunk)
	}
	if got > 0 {
		d.read[1]++
		filler := []byte{0}
		if d.cbs > 0 {
			filler[0] = ' '
		}
		for filler = bytes.Repeat(filler, 512); d.set["conv=sync"] && got < d.ibs; got += 512 {
			d.convert(filler[:min(d.ibs-got, 512)])
		}
	}
	d.reshape(d.odd)
	if d.column > 0 && d.set["conv=block"] {
		d.reshape([]byte{'\n'})
	} else if d.column > 0 {
		d.write([]byte{'\n'})
	}
	if d.pending > 0 {
		d.wrote[1]++
	}
}

func (d *copier) convert(data []byte) {
	d.c.Meter.Check()
	lower, upper, swap := d.set["conv=lcase"], d.set["conv=ucase"], d.set["conv=swab"]
	if lower || upper || swap {
		data, d.odd = append(d.odd, data...), nil
		for i, b := range data {
			if lower && b-'A' < 26 || upper && b-'a' < 26 {
				data[i] ^= 0x20
			}
			if swap && i%2 == 1 {
				data[i-1], data[i] = data[i], data[i-1]
			}
		}
		if n := len(data); swap && n%2 == 1 {
			data, d.odd = data[:n-1], []byte{data[n-1]}
		}
	}
	d.reshape(data)
}

// reshape turns lines into records of cbs bytes, or those into lines.
func (d *copier) reshape(data []byte) {
	if d.cbs == 0 {
		d.write(data)
		return
	}
	blocks := d.set["conv=block"]
	for i, b := range data {
		switch {
		case blocks && b == '\n':
			d.pad(d.cbs - d.column)
			d.column = -1
		case blocks && d.column < d.cbs:
			d.write(data[i : i+1])
		case blocks && d.column == d.cbs:
			d.truncated++
		case blocks:
		case b == ' ':
			d.spaces++
		default:
			d.pad(d.spaces)
			d.write(data[i : i+1])
			d.spaces = 0
		}
		d.column++
		if !blocks && d.column == d.cbs {
			d.write([]byte{'\n'})
			d.column, d.spaces = 0, 0
		}
	}
}

func (d *copier) pad(n int64) {
	for ; n > 0; n-- {
		d.write([]byte{' '})
	}
}

func (d *copier) write(data []byte) {
	d.out.Bytes(data)
	d.total, d.pending = d.total+int64(len(data)), d.pending+int64(len(data))
	d.wrote[0], d.pending = d.wrote[0]+d.pending/d.obs, d.pending%d.obs
}

func (d *copier) report(elapsed time.Duration) {
	level := d.text["status"]
	if level == "none" {
		return
	}
	d.c.Eprintf("%d+%d records in\n%d+%d records out\n", d.read[0], d.read[1], d.wrote[0], d.wrote[1])
	if d.truncated > 0 {
		d.c.Eprintf("%s\n", plural(d.truncated, "truncated record"))
	}
	if level == "noxfer" {
		return
	}
	size, seconds := plural(d.total, "byte"), max(elapsed, time.Microsecond).Seconds()
	if n := float64(d.total); n >= 1024 {
		size += fmt.Sprintf(" (%sB, %siB)", scaled(n, 1000), strings.Replace(scaled(n, 1024), "k", "K", 1))
	} else if n >= 1000 {
		size += fmt.Sprintf(" (%sB)", scaled(n, 1000))
	}
	d.c.Eprintf("%s copied, %.6g s, %sB/s\n", size, seconds, scaled(float64(d.total)/seconds, 1000))
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// scaled writes n with the prefix of a unit, as in "3.1 k".
func scaled(n, base float64) string {
	prefixes := "kMGTPEZY"
	for n /= base; n >= base-0.5; n /= base {
		prefixes = prefixes[1:]
	}
	if n < 9.95 {
		return fmt.Sprintf("%.1f %c", n, prefixes[0])
	}
	return fmt.Sprintf("%.0f %c", n, prefixes[0])
}
