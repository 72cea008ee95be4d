//go:build (linux || darwin || freebsd || windows) && (amd64 || arm64)

package engine

import (
	"maps"
	"slices"
	"sync"

	"modernc.org/memory"

	"github.com/vbash-dev/vbash/internal/budget"
)

// heap is the memory of one vm: mapped pages that nothing else shares. The engine
// asks it for arenas and large blocks, not for each value.
type heap struct {
	meter *budget.Meter
	size  int

	mu        sync.Mutex // between the vm and revoke
	allocator memory.Allocator
	live      map[uintptr]int // each block's size
	revoked   [][]byte
}

// lock begins a change to the heap. Once the run is stopped, it aborts instead.
func (h *heap) lock() *sync.Mutex {
	h.mu.Lock()
	if h.meter.Context().Err() != nil {
		h.mu.Unlock()
		h.meter.Check()
	}
	return &h.mu
}

func (h *heap) allocate(size int) uintptr {
	h.meter.Room(size)
	defer h.lock().Unlock()
	block, err := h.allocator.UintptrMalloc(max(size, 1))
	if err != nil {
		h.meter.Exceed(budget.Memory, h.meter.Budget().Limits.Memory)
	}
	size = memory.UintptrUsableSize(block)
	h.live[block], h.size = size, h.size+size
	h.meter.Alloc(size)
	return block
}

func (h *heap) free(block uintptr) {
	defer h.lock().Unlock()
	size, ok := h.live[block]
	if !ok {
		return
	}
	delete(h.live, block)
	h.size -= size
	h.meter.Free(size)
	_ = h.allocator.UintptrFree(block) // at worst the pages stay until close
}

func (h *heap) resize(block uintptr, size int) uintptr {
	old := h.live[block]
	if size == 0 {
		h.free(block)
		return 0
	}
	if size <= old && size >= old/2 {
		return block
	}
	moved := h.allocate(size)
	if old > 0 {
		copy(bytesAt(moved, size), bytesAt(block, old))
	}
	h.free(block)
	return moved
}

// cString copies text into a new block, with a NUL after it.
func (h *heap) cString(text string) uintptr {
	block := h.allocate(len(text) + 1)
	to := bytesAt(block, len(text)+1)
	to[copy(to, text)] = 0
	return block
}

// revoke takes away access to every block, from another goroutine. Built-ins such as
// indexOf can loop for hours without polling, but not without reading the heap, and
// the fault becomes a panic on the vm's goroutine.
func (h *heap) revoke() {
	h.mu.Lock()
	defer h.mu.Unlock()
	page := uintptr(pageSize())
	var start, end uintptr
	flush := func() {
		if end > start {
			pages := bytesAt(start, int(end-start))
			h.revoked = append(h.revoked, pages)
			setAccess(pages, false)
		}
	}
	for _, block := range slices.Sorted(maps.Keys(h.live)) {
		if first := block &^ (page - 1); first > end {
			flush()
			start = first
		}
		end = (block + uintptr(h.live[block]) + page - 1) &^ (page - 1)
	}
	flush()
}

func (h *heap) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, pages := range h.revoked {
		setAccess(pages, true)
	}
	_ = h.allocator.Close() // there is nothing to do about pages that stay mapped
	h.meter.Free(h.size)
	h.live = nil
}
