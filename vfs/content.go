package vfs

import (
	"slices"
	"sort"
)

// content is a regular file's bytes, in a few large pieces. Bytes that were lent
// to a reader or shared with a fork never change: a write copies their piece.
type content struct {
	pieces []piece // none is empty
	size   int64
}

type piece struct {
	start  int64
	data   []byte // no other piece uses its spare capacity, so it may grow in place
	shared bool
}

const (
	// A last piece below smallPiece is copied to grow, which keeps most files contiguous.
	smallPiece = 1 << 20
	largePiece = 8 << 20
	// maxFileSize bounds the list of pieces where no limit does.
	maxFileSize = 1 << 38
)

// zeros is the content that all holes in all files share.
var zeros [smallPiece]byte

// clone returns a copy of frozen content that can be changed.
func (c *content) clone() content {
	pieces := slices.Clone(c.pieces)
	for i := range pieces {
		pieces[i].data, pieces[i].shared = slices.Clip(pieces[i].data), true
	}
	return content{pieces, c.size}
}

// at returns the piece that holds offset, which is below the size.
func (c *content) at(offset int64) *piece { return &c.pieces[c.index(offset)] }

func (c *content) index(offset int64) int {
	if len(c.pieces) == 1 {
		return 0
	}
	return sort.Search(len(c.pieces), func(i int) bool { return c.pieces[i].start > offset }) - 1
}

func (c *content) readAt(out []byte, offset int64) (n int) {
	for n < len(out) && offset < c.size {
		p := c.at(offset)
		copied := copy(out[n:], p.data[offset-p.start:])
		n += copied
		offset += int64(copied)
	}
	return n
}

func (c *content) writeAt(data []byte, offset int64) {
	c.extend(offset)
	for len(data) > 0 && offset < c.size {
		p := c.at(offset)
		if p.shared {
			p.data, p.shared = slices.Clone(p.data), false
		}
		copied := copy(p.data[offset-p.start:], data)
		data = data[copied:]
		offset += int64(copied)
	}
	if len(data) > 0 {
		c.append(data)
	}
}

func (c *content) append(data []byte) {
	start, room := c.size, 0
	c.size += int64(len(data))
	if len(c.pieces) > 0 {
		last := &c.pieces[len(c.pieces)-1]
		have := len(last.data)
		if have+len(data) > cap(last.data) && have < smallPiece {
			grown := make([]byte, have, max(have+len(data), 2*have))
			copy(grown, last.data)
			last.data, last.shared = grown, false
		}
		fits := min(len(data), cap(last.data)-have)
		last.data = append(last.data, data[:fits]...)
		data, start = data[fits:], start+int64(fits)
		if !last.shared {
			room = min(len(last.data), largePiece)
		}
	}
	switch {
	case len(data) == 0:
	case len(data) >= room:
		c.pieces = append(c.pieces, piece{start: start, data: slices.Clone(data)})
	default:
		c.pieces = append(c.pieces, piece{start: start, data: append(make([]byte, 0, room), data...)})
	}
}

// extend adds zeros up to size.
func (c *content) extend(size int64) {
	for size-c.size >= smallPiece {
		if n := len(c.pieces); n > 0 {
			c.pieces[n-1].trim()
		}
		c.pieces = append(c.pieces, piece{start: c.size, data: zeros[:], shared: true})
		c.size += smallPiece
	}
	if size > c.size {
		c.append(zeros[:size-c.size])
	}
}

func (c *content) truncate(size int64) {
	switch {
	case size >= c.size:
		c.extend(size)
	case size == 0:
		clear(c.pieces)
		c.pieces, c.size = c.pieces[:0], 0
	default:
		i := c.index(size - 1)
		c.pieces, c.size = slices.Delete(c.pieces, i+1, len(c.pieces)), size
		last := &c.pieces[i]
		if keep := int(size - last.start); keep < len(last.data) && last.shared {
			last.data, last.shared = slices.Clone(last.data[:keep]), false
		} else {
			last.data = last.data[:keep]
			last.trim()
		}
	}
}

// trim gives up spare capacity that the file's size does not account for.
func (p *piece) trim() {
	if len(p.data) < cap(p.data)/2 {
		p.data, p.shared = slices.Clone(p.data), false
	}
}
