package wasm

import (
	"bytes"
	"encoding/binary"

	"github.com/vbash-dev/vbash/commands/internal/wasm/rewrite"
)

// memory is a guest's linear memory. It is wazero's experimental.LinearMemory.
type memory struct {
	guest *Guest
	data  []byte // its capacity is address space, which costs nothing until it is used
}

// reserve takes address space for all that the budget could allow, and charges size.
func (m *memory) reserve(size int) {
	const most = maxPages*rewrite.PageSize - 1
	m.guest.charge(size)
	const hugePage = 2 << 20 // Linux aligns a mapping for these if its size is a multiple
	space, err := mapMemory(int(min(m.guest.meter.Budget().Limits.Memory, most)/hugePage+1) * hugePage)
	if err != nil {
		panic(Trap("cannot allocate memory: " + err.Error()))
	}
	m.data = resize(space, size)
}

// Reallocate stops the run if the budget has no room, so a guest cannot catch the limit.
func (m *memory) Reallocate(size uint64) []byte {
	defer m.guest.carryPanic()
	m.guest.charge(int(size) - len(m.data))
	m.data = resize(m.data, int(size))
	return m.data
}

func (m *memory) Free() {
	if m.data != nil {
		unmapMemory(m.data)
	}
	m.data = nil
}

// Size returns the size of the guest's memory.
func (g *Guest) Size() uint32 { return uint32(len(g.memory.data)) }

// Grow makes the memory at least size bytes long, and reports false if no guest can
// have that much.
func (g *Guest) Grow(size int64) bool {
	missing := size - int64(g.Size())
	if missing <= 0 {
		return true
	}
	g.meter.Room(int(min(missing, 1<<31-1)))
	_, ok := g.module.Memory().Grow(uint32((missing + rewrite.PageSize - 1) / rewrite.PageSize))
	return ok
}

// Bytes returns a view of the guest's memory. It is good only until the next call into
// the guest, and must not reach code that could keep it: the memory is unmapped at Close.
func (g *Guest) Bytes(address, size uint32) []byte {
	end := uint64(address) + uint64(size)
	if end > uint64(len(g.memory.data)) {
		panic(Trap("out of bounds memory access"))
	}
	return g.memory.data[address:end:end]
}

// Write copies data into the guest's memory.
func (g *Guest) Write(address uint32, data []byte) { copy(g.Bytes(address, uint32(len(data))), data) }

// CString reads text that ends in a zero byte.
func (g *Guest) CString(address uint32) string {
	text, _, _ := bytes.Cut(g.Bytes(address, g.Size()-address), []byte{0})
	g.meter.Room(len(text))
	return string(text)
}

// Uint32 reads a number or an address.
func (g *Guest) Uint32(address uint32) uint32 { return binary.LittleEndian.Uint32(g.Bytes(address, 4)) }

// Uint64 reads a 64-bit number.
func (g *Guest) Uint64(address uint32) uint64 { return binary.LittleEndian.Uint64(g.Bytes(address, 8)) }

// PutUint32 writes numbers or addresses, one after another.
func (g *Guest) PutUint32(address uint32, values ...uint32) {
	for i, value := range values {
		binary.LittleEndian.PutUint32(g.Bytes(address+4*uint32(i), 4), value)
	}
}

// PutUint64 writes 64-bit numbers, one after another.
func (g *Guest) PutUint64(address uint32, values ...uint64) {
	for i, value := range values {
		binary.LittleEndian.PutUint64(g.Bytes(address+8*uint32(i), 8), value)
	}
}

// Malloc takes memory from the guest's C library.
func (g *Guest) Malloc(size int) uint32 {
	address := g.Call32("malloc", uint32(size))
	if address == 0 {
		panic(Trap("out of memory"))
	}
	return address
}

// NewCString copies text and a zero byte into memory from Malloc.
func (g *Guest) NewCString(text string) uint32 {
	address := g.Malloc(len(text) + 1)
	to := g.Bytes(address, uint32(len(text)+1))
	to[copy(to, text)] = 0
	return address
}

// Image is the state of a guest between calls, from which others can start.
type Image struct {
	Size      uint32
	Segments  []rewrite.Segment
	Variables []uint64
}

// Save returns the guest's state. Pages of zeros are left out, so they cost a restored
// guest nothing until it uses them.
func (g *Guest) Save() *Image {
	const page = 4 << 10
	image := &Image{Size: g.Size()}
	zeros := make([]byte, page)
	for address := uint32(0); address < g.Size(); address += page {
		if data := g.Bytes(address, page); !bytes.Equal(data, zeros) {
			image.Segments = append(image.Segments, rewrite.Segment{Address: address, Bytes: bytes.Clone(data)})
		}
	}
	for _, v := range g.variables {
		image.Variables = append(image.Variables, v.Get())
	}
	return image
}

func (g *Guest) restore(image *Image) {
	g.Grow(int64(image.Size))
	for _, segment := range image.Segments {
		g.Write(segment.Address, segment.Bytes)
	}
	for i, value := range image.Variables {
		g.variables[i].Set(value)
	}
}
