package store

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"sort"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/vbash-dev/vbash/vfs"
)

const (
	maxDeltaChain = 4095     // the longest that git writes
	maxBaseBytes  = 16 << 20 // the size of the cache of delta bases
	idxHeader     = 8 + 256*4
	idSize        = len(ID{})
)

// pack is a pack and its index. The index is read a bucket at a time, because
// that of a large repository would not fit the budget.
type pack struct {
	name      string
	idx, file vfs.File
	scanner   *packfile.Scanner
	fanout    [256]uint32
	buckets   [256]bucket
}

type packPlace struct {
	pack   *pack
	offset int64
}

// bucket is the sorted ids that start with one byte.
type bucket []byte

func (b bucket) count() int  { return len(b) / idSize }
func (b bucket) at(i int) ID { return ID(b[i*idSize:]) }

func (b bucket) search(id ID) int {
	return sort.Search(b.count(), func(i int) bool { return bytes.Compare(b[i*idSize:][:idSize], id[:]) >= 0 })
}

func (p *pack) close() {
	_ = p.idx.Close() // Both were only read.
	_ = p.file.Close()
}

func (r *Repo) openPack(name string) {
	file, err := r.call.OpenFile(name+".pack", vfs.Read)
	if err != nil {
		return // git too passes over an index that has no pack.
	}
	idx, err := r.call.OpenFile(name+".idx", vfs.Read)
	if err != nil {
		_ = file.Close()
		r.Die("unable to read '%s.idx': %s", name, vfs.Reason(err))
	}
	p := &pack{name: name, idx: idx, file: file, scanner: packfile.NewScanner(file)}
	r.packs = append(r.packs, p)
	r.kept.Alloc(16 << 10)
	header := r.readIdx(p, 0, idxHeader)
	for i := range p.fanout {
		p.fanout[i] = binary.BigEndian.Uint32(header[8+4*i:])
	}
	info, err := idx.Stat()
	whole := err == nil && info.Size >= idxHeader+28*int64(p.fanout[255])
	if string(header[:8]) != "\xfftOc\x00\x00\x00\x02" || !slices.IsSorted(p.fanout[:]) || !whole {
		r.Die("index file %s.idx is corrupt, or not of version 2", name)
	}
}

func (r *Repo) readIdx(p *pack, offset int64, size int) []byte {
	data := make([]byte, size)
	_, err := p.idx.Seek(offset, io.SeekStart)
	if err == nil {
		_, err = io.ReadFull(p.idx, data)
	}
	if err != nil {
		r.Die("index file %s.idx is too small", p.name)
	}
	return data
}

// before returns the number of ids that start with a lower byte.
func (p *pack) before(first byte) int64 {
	if first == 0 {
		return 0
	}
	return int64(p.fanout[first-1])
}

func (r *Repo) bucket(p *pack, first byte) bucket {
	if p.buckets[first] == nil {
		size := int(min((int64(p.fanout[first])-p.before(first))*int64(idSize), math.MaxInt32))
		r.kept.Alloc(size)
		p.buckets[first] = r.readIdx(p, idxHeader+p.before(first)*int64(idSize), size)
	}
	return p.buckets[first]
}

func (r *Repo) findPacked(id ID) (packPlace, bool) {
	for _, p := range r.packs {
		ids := r.bucket(p, id[0])
		at := ids.search(id)
		if at == ids.count() || ids.at(at) != id {
			continue
		}
		// The ids are followed by checksums, by offsets, and by the offsets that need more than 31 bits.
		count := int64(p.fanout[255])
		offset := int64(binary.BigEndian.Uint32(r.readIdx(p, idxHeader+24*count+4*(p.before(id[0])+int64(at)), 4)))
		if offset >= 1<<31 {
			offset = int64(binary.BigEndian.Uint64(r.readIdx(p, idxHeader+28*count+8*(offset-1<<31), 8)))
		}
		return packPlace{p, offset}, true
	}
	return packPlace{}, false
}

func (r *Repo) damaged(at packPlace, problem any) {
	r.Die("packed object at offset %d of %s.pack is corrupt: %v", at.offset, at.pack.name, problem)
}

func (r *Repo) readEntry(at packPlace) (*packfile.ObjectHeader, []byte) {
	header, err := at.pack.scanner.SeekObjectHeader(at.offset)
	if err != nil {
		r.damaged(at, err)
	}
	stream, err := at.pack.scanner.ReadObject()
	if err != nil {
		r.damaged(at, err)
	}
	defer func() { _ = stream.Close() }() // inflate has seen any fault.
	data, err := r.inflate(stream, header.Length)
	if err != nil {
		r.damaged(at, err)
	}
	return header, data
}

// readPacked follows an object's deltas down to a whole object, and applies them on the way back.
func (r *Repo) readPacked(at packPlace) object {
	type link struct {
		place packPlace
		delta []byte
	}
	var chain []link
	m := r.call.Meter
	mark := m.Held()
	o, whole := r.bases[at]
	for !whole {
		header, data := r.readEntry(at)
		if !header.Type.IsDelta() {
			o = object{header.Type, data}
			break
		}
		chain = append(chain, link{at, data})
		if len(chain) > maxDeltaChain {
			r.damaged(at, "its chain of deltas is too long")
		}
		at = r.baseOf(at, header)
		o, whole = r.bases[at]
	}
	if o.kind < CommitKind || o.kind > TagKind {
		r.damaged(at, "unknown type")
	}
	deltasHeld := m.Held()
	for _, next := range slices.Backward(chain) {
		r.rememberBase(at, o)
		m.FreeTo(deltasHeld)
		m.Alloc(len(o.data))
		at = next.place
		o.data = r.applyDelta(at, o.data, next.delta)
	}
	m.FreeTo(mark)
	m.Alloc(len(o.data))
	return o
}

func (r *Repo) baseOf(at packPlace, header *packfile.ObjectHeader) packPlace {
	if header.Type == plumbing.OFSDeltaObject {
		return packPlace{at.pack, header.OffsetReference}
	}
	base, ok := r.findPacked(header.Reference)
	if !ok {
		r.damaged(at, "its base is missing")
	}
	return base
}

func (r *Repo) applyDelta(at packPlace, base, delta []byte) []byte {
	r.call.Meter.Check()
	_, skip := binary.Uvarint(delta)
	size, _ := binary.Uvarint(delta[max(skip, 0):])
	r.call.Meter.Alloc(int(min(size, math.MaxInt)))
	data, err := packfile.PatchDelta(base, delta)
	if err != nil {
		r.damaged(at, err)
	}
	return data
}

func (r *Repo) rememberBase(at packPlace, o object) {
	most := int(min(maxBaseBytes, r.kept.Budget().Limits.Memory/16))
	size := len(o.data) + 100
	if _, known := r.bases[at]; known || size > most/4 {
		return
	}
	if r.bases == nil || r.baseBytes+size > most {
		r.kept.Free(r.baseBytes)
		r.bases, r.baseBytes = map[packPlace]object{}, 0
	}
	r.kept.Alloc(size)
	r.bases[at] = o
	r.baseBytes += size
}
