package awk

import (
	"errors"
	"io"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
	"github.com/vbash-dev/vbash/vfs"
)

// reader cuts a stream into records. Bytes that it has handed out never change,
// so records and fields are slices of what was read, and cost no allocation.
type reader struct {
	from   io.Reader
	lender vfs.Lender
	data   string // data[pos:] is not yet used
	pos    int
	block  []byte // holds data, unless that was lent
	lent   string // what comes after data
	ended  bool
	err    error
}

func newReader(from io.Reader) *reader {
	lender, _ := from.(vfs.Lender)
	return &reader{from: from, lender: lender}
}

const (
	firstBlock = 2 << 10
	fullBlock  = 64 << 10
)

// more adds to data, and reports false at the end. It may move pos.
func (r *reader) more(m *machine) bool {
	for r.lent == "" && !r.ended {
		m.meter.Check()
		if r.lender != nil {
			chunk, err := r.lender.Lend()
			r.lent = view.String(chunk)
			r.note(m, err)
			continue
		}
		r.makeRoom(m, 1)
		n, err := r.from.Read(r.block[len(r.block):cap(r.block)])
		r.block = r.block[:len(r.block)+n]
		r.data = view.String(r.block)
		r.note(m, err)
		if n > 0 {
			return true
		}
	}
	size := len(r.lent)
	switch {
	case size == 0:
		return false
	case r.pos == len(r.data) && (m.rsRegex == nil || r.pos == 0):
		r.data, r.pos, r.block, r.lent = r.lent, 0, nil, ""
		return true
	case len(m.rs) == 1: // copy no more than the record that spans the two
		if i := strings.IndexByte(r.lent, m.rs[0]); i >= 0 {
			size = i + 1
		}
	}
	r.makeRoom(m, size)
	r.block, r.lent = append(r.block, r.lent[:size]...), r.lent[size:]
	r.data = view.String(r.block)
	return true
}

func (r *reader) note(m *machine, err error) {
	r.ended = err != nil
	if r.ended && !errors.Is(err, io.EOF) {
		m.stopOn(err)
		r.err = err
	}
}

// stopOn ends the run if err comes from a limit or a cancellation.
func (m *machine) stopOn(err error) {
	if limit, ok := errors.AsType[*budget.LimitError](err); ok {
		m.meter.Exceed(limit.Limit, limit.Value)
	}
	m.meter.Check()
}

// makeRoom moves what is unused to a new block, if n more bytes do not fit. It
// keeps one used byte, so that ^ in RS matches only at the start of the input.
func (r *reader) makeRoom(m *machine, n int) {
	if n <= cap(r.block)-len(r.block) {
		return
	}
	kept := r.data[max(r.pos-1, 0):]
	size := max(len(kept)+len(kept)/2+n, min(4*cap(r.block), fullBlock), firstBlock)
	m.meter.Alloc(size)
	r.block = append(make([]byte, 0, size), kept...)
	r.data, r.pos = view.String(r.block), min(r.pos, 1)
}

// next returns the next record, and sets RT.
func (r *reader) next(m *machine) (record string, ok bool) {
	if rest := r.data[r.pos:]; len(m.rs) == 1 && !m.wantsRT {
		if size := strings.IndexByte(rest, m.rs[0]); size >= 0 {
			r.pos += size + 1
			return rest[:size], true
		}
	}
	var size, end int // of the record without and with its terminator
	switch {
	case len(m.rs) == 1:
		size = r.index(m, m.rs)
		end = size + 1
	case m.csv:
		return r.nextCSV(m)
	case m.rs == "":
		r.pos += r.newlines(m, 0)
		size, end = r.paragraph(m)
	default:
		size, end = r.match(m)
	}
	rest := r.data[r.pos:]
	if rest == "" {
		return "", false
	}
	if size < 0 {
		size, end = len(rest), len(rest)
	}
	r.pos += end
	if m.wantsRT {
		m.globals[slotRT].set(text(rest[size:end]))
	}
	return rest[:size], true
}

// index reads as far as needed to find s. The result counts from pos, or is -1.
func (r *reader) index(m *machine, s string) int {
	for searched := 0; ; {
		rest := r.data[r.pos:]
		if i := strings.Index(rest[searched:], s); i >= 0 {
			return searched + i
		}
		searched = max(len(rest)-len(s)+1, 0)
		if !r.more(m) {
			return -1
		}
	}
}

// newlines returns where a run of newlines that starts at offset i ends.
func (r *reader) newlines(m *machine, i int) int {
	for (r.pos+i < len(r.data) || r.more(m)) && r.data[r.pos+i] == '\n' {
		i++
	}
	return i
}

func (r *reader) paragraph(m *machine) (size, end int) {
	size = r.index(m, "\n\n")
	if size >= 0 {
		return size, r.newlines(m, size)
	}
	rest := r.data[r.pos:]
	return len(strings.TrimSuffix(rest, "\n")), len(rest)
}

// matchMargin is how far from the end of a full buffer a match must end for it to
// be trusted not to be the start of a longer one.
const matchMargin = 256

func (r *reader) match(m *machine) (size, end int) {
	for {
		start, end, ok := m.findSeparator(m.rsRegex, r.data, r.pos)
		unused, after := len(r.data)-r.pos, len(r.data)-end
		start, end = start-r.pos, end-r.pos
		if !ok {
			start = -1
		}
		trusted := ok && (after > matchMargin || after > 0 && len(r.data) < firstBlock)
		if trusted || !r.more(m) {
			return start, end
		}
		// Each search starts over, so a long record must double between them.
		for unused > fullBlock && len(r.data)-r.pos < 2*unused && r.more(m) {
		}
	}
}

// holds reports whether s was cut from what the reader has in hand. r may be nil.
func (r *reader) holds(s string) bool {
	if r == nil {
		return false
	}
	_, inside := view.Offset(r.data, s)
	return inside
}
