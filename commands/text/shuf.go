package text

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

var shufSpec = &tool.Spec{
	Name: "shuf", Summary: "Print lines in random order.", Usage: "[OPTION]... [FILE]",
	Options: []tool.Option{
		{Spec: "-e, --echo", Help: "the operands are the lines"},
		{Spec: "-i, --input-range=LO-HI", Help: "the numbers from LO to HI are the lines"},
		{Spec: "-n, --head-count=COUNT", Help: "print at most COUNT lines"},
		{Spec: "-o, --output=FILE", Help: "write to FILE, which may be the input"},
		{Spec: "--random-source=FILE", Help: "take random bytes from FILE"},
		{Spec: "-r, --repeat", Help: "draw each line afresh, without end unless -n is given"},
		zeroTerminated,
	},
	Run: runShuf,
}

// deck is what shuf draws from: lines, or if there are none, numbers from low on.
type deck struct {
	lines     [][]byte
	low, size uint64
}

func runShuf(c *tool.Call) int {
	wanted, eol := uint64(math.MaxUint64), tool.LineEnd(c.Has("z"))
	for _, text := range c.Values("n") {
		n, err := tool.ParseCount(text, "")
		if err != nil && n == 0 {
			return c.Errorf("invalid line count: %s", tool.QuoteText(text))
		}
		wanted = min(wanted, uint64(n))
	}
	d := newDeck(c, eol, wanted > 0)
	draw, out := randomSource(c), c.Out
	if name, ok := c.Lookup("o"); ok {
		var err error
		if out, err = c.Create(name, false); err != nil {
			return c.FileError(name, err)
		}
		defer out.Close()
	}
	if !c.Has("r") {
		wanted = min(wanted, d.size)
		draw = d.dealer(c, draw, wanted)
	} else if d.size == 0 && wanted > 0 {
		return c.Errorf("no lines to repeat")
	}
	var digits [20]byte
	for range wanted {
		c.Meter.Check()
		if i := draw(d.size); d.lines != nil {
			out.Bytes(d.lines[i])
		} else {
			out.Bytes(strconv.AppendUint(digits[:0], d.low+i, 10))
		}
		out.Byte(eol)
	}
	return 0
}

func newDeck(c *tool.Call, eol byte, needed bool) deck {
	var d deck
	switch ranges := c.Values("i"); {
	case len(ranges) > 1:
		c.Fatalf(1, "multiple -i options specified")
	case len(ranges) == 1 && c.Has("e"):
		c.Exit(c.UsageError("cannot combine -e and -i options"))
	case len(ranges) == 1:
		d = parseRange(c, ranges[0])
		c.WantOperands(0, 0)
		return d
	case c.Has("e"):
		for _, operand := range c.Operands {
			d.lines = append(d.lines, []byte(operand))
		}
	default:
		c.WantOperands(0, 1)
		if needed {
			d.lines = readLines(c, c.Inputs()[0], eol)
		}
	}
	d.size = uint64(len(d.lines))
	return d
}

func readLines(c *tool.Call, name string, eol byte) [][]byte {
	r := c.MustOpen(name)
	data := r.All()
	if r.Err() != nil {
		c.Fatalf(1, "read error: %s", vfs.Reason(r.Err()))
	}
	lines := budget.Grow(c.Meter, [][]byte(nil), bytes.Count(data, []byte{eol})+1, 24)
	for len(data) > 0 {
		c.Meter.Check()
		var line []byte
		line, data = cutLine(data, eol)
		lines = append(lines, line)
	}
	return lines
}

func parseRange(c *tool.Call, text string) deck {
	from, to, found := strings.Cut(text, "-")
	low, lowErr := strconv.ParseUint(from, 10, 64)
	high, highErr := strconv.ParseUint(to, 10, 64)
	switch {
	case found && lowErr != nil:
		text = from
	case found && highErr != nil:
		text = to
	case found && (low > high) == (high-low+1 == 0):
		return deck{low: low, size: high - low + 1}
	}
	c.Fatalf(1, "invalid input range: %s", tool.QuoteText(text))
	return deck{}
}

// dealer turns draws with replacement into count draws without.
func (d deck) dealer(c *tool.Call, draw func(uint64) uint64, count uint64) func(uint64) uint64 {
	var dealt uint64
	if count < d.size/8 { // few of many: keep only the cards that moved
		moved := map[uint64]uint64{} // holds the distance, so that absent means in place
		return func(size uint64) uint64 {
			c.Meter.Alloc(48)
			i := dealt + draw(size-dealt)
			card := i + moved[i]
			moved[i] = dealt + moved[dealt] - i
			dealt++
			return card
		}
	}
	c.Meter.Alloc(budget.Mul(int(min(d.size, math.MaxInt)), 8))
	moved := make([]uint64, d.size)
	return func(size uint64) uint64 {
		i := dealt + draw(size-dealt)
		card := i + moved[i]
		moved[i] = dealt + moved[dealt] - i
		dealt++
		return card
	}
}

// randomSource returns a function that draws a number below its argument.
func randomSource(c *tool.Call) func(n uint64) uint64 {
	name, ok := c.Lookup("random-source")
	if !ok {
		var seed [32]byte
		c.System.Random(seed[:])
		return rand.New(rand.NewChaCha8(seed)).Uint64N
	}
	r := c.MustOpen(name)
	var value, most uint64 // value is uniform from 0 to most: entropy that is left over
	return func(n uint64) uint64 {
		for {
			for most < n-1 {
				b := r.Peek()
				if b == nil {
					c.Fatalf(1, "%s: end of file", tool.QuoteText(name))
				}
				value, most = value<<8|uint64(b[0]), most<<8|0xff
				r.Skip(1)
			}
			c.Meter.Check()
			excess := most - (n - 1)
			uneven := excess % n
			if drawn := value % n; value <= most-uneven {
				value, most = value/n, excess/n
				return drawn
			}
			value, most = value%n, uneven-1
		}
	}
}
