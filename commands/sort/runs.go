package sort

import (
	"bytes"
	"io"
	"math"

	"github.com/klauspost/compress/s2"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// Sorting takes several times the memory of short lines, and a pipeline often has two
// sorts. So a large input is sorted a batch at a time. Where GNU sort spills each
// batch to a temporary file, this one keeps it compressed, and then merges them.

// batcher gathers lines, and sorts them whenever they would take too much memory.
type batcher struct {
	c     *tool.Call
	order *order
	most  int // what a batch may take, with the items that sort it

	data  []byte
	lines int
	runs  []*source
}

func sortInputs(c *tool.Call, o *order, names []string, emit func([]byte)) {
	const mostOffset = 1 << 30
	b := batcher{c: c, order: o, most: int(min(c.Meter.Budget().Limits.Memory/4, mostOffset))}
	for _, name := range names {
		b.read(name)
	}
	if b.runs == nil {
		b.emitSorted(b.data, emit)
		return
	}
	b.spill()
	c.Meter.Free(cap(b.data))
	b.data = nil
	merge(c, o, b.runs, emit)
}

func (b *batcher) read(name string) {
	r := open(b.c, name, "cannot read")
	b.data = budget.Grow(b.c.Meter, b.data, int(min(r.Info().Size, int64(b.most/4))), 1)
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		b.add(chunk)
	}
	finish(b.c, r, name)
	if len(b.data) > 0 && b.data[len(b.data)-1] != b.order.eol {
		b.add([]byte{b.order.eol})
	}
}

func (b *batcher) add(chunk []byte) {
	if int64(len(b.data)+len(chunk)) >= math.MaxUint32 {
		b.c.Fatalf(trouble, "a line of 4 GiB or more is not supported")
	}
	b.data = budget.Append(b.c.Meter, b.data, chunk)
	b.lines += bytes.Count(chunk, []byte{b.order.eol})
	if b.lines > 0 && len(b.data)+b.lines*itemSize > b.most {
		b.spill()
	}
}

func (b *batcher) emitSorted(data []byte, emit func([]byte)) {
	items := sortLines(b.c.Meter, b.order, data)
	for i, it := range items {
		if i%warmedLines == 0 {
			warm(data, items[i:])
		}
		if !it.dropped() {
			emit(data[it.start : it.end+1])
		}
	}
	b.c.Meter.Free(len(items) * itemSize)
}

// spill turns the complete lines into a sorted run.
func (b *batcher) spill() {
	end := bytes.LastIndexByte(b.data, b.order.eol) + 1
	r := &sortedRun{m: b.c.Meter}
	b.emitSorted(b.data[:end], r.write)
	r.flush()
	b.runs = append(b.runs, &source{r: b.c.NewReader(r)})
	b.data = b.data[:copy(b.data, b.data[end:])]
	b.lines = 0
}

// sortedRun is text in compressed blocks, which is first written and then read once.
type sortedRun struct {
	m      *budget.Meter
	blocks [][]byte
	plain  []byte // the block being written or read
	unread []byte
}

const blockSize = 64 << 10

func (r *sortedRun) write(text []byte) {
	for len(text) > 0 {
		n := min(len(text), blockSize-len(r.plain))
		r.plain = budget.Append(r.m, r.plain, text[:n])
		text = text[n:]
		if len(r.plain) == blockSize {
			r.flush()
		}
	}
}

func (r *sortedRun) flush() {
	if len(r.plain) == 0 {
		return
	}
	r.m.Check()
	block := s2.Encode(nil, r.plain)
	r.m.Alloc(len(block))
	r.blocks = append(r.blocks, bytes.Clone(block)) // Encode leaves room for the worst case.
	r.plain = r.plain[:0]
}

func (r *sortedRun) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		if len(r.blocks) == 0 {
			return 0, io.EOF
		}
		var err error
		r.unread, err = s2.Decode(r.plain, r.blocks[0])
		if err != nil {
			return 0, err
		}
		r.m.Free(len(r.blocks[0]))
		r.blocks[0] = nil
		r.blocks = r.blocks[1:]
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
