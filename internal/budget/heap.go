package budget

import (
	"runtime"
	"runtime/metrics"
	"sync"
)

// heapWatch bounds the live part of what a run charged through Churn. Two
// figures bound it from above: the sum of the charges, and how much the Go heap
// has grown. A run is stopped only when both are over the limit, so a neighbour's
// memory cannot stop a run that allocated little.
type heapWatch struct {
	mu       sync.Mutex
	live     int64 // an upper bound on the run's live churned bytes
	baseline int64 // the heap that is not the run's
	measured bool
}

// baselineAt spares small runs the cost of reading the heap's size.
const baselineAt = 1 << 20

// admit records past bytes, which are allocated already, and reports whether
// next more fit beside the held ones.
func (h *heapWatch) admit(past, next, limit, held int64) bool {
	if limit == None {
		return true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.live += past
	if !h.measured && h.live+next >= min(baselineAt, limit/4) {
		h.baseline, h.measured = max(heapBytes("/gc/heap/live:bytes")-held, 0), true
	}
	room := limit - held - next
	if h.live > room {
		h.remeasure(held)
	}
	// Collect before the verdict, and also when nearly full, or each of the
	// following charges would measure again.
	if h.live > room && room >= 0 {
		runtime.GC()
		h.remeasure(held)
		room -= limit / 16
	}
	fits := h.live <= room
	h.live += next
	return fits
}

func (h *heapWatch) remeasure(held int64) {
	now := heapBytes("/memory/classes/heap/objects:bytes")
	h.baseline = min(h.baseline, now)
	h.live = min(h.live, max(now-h.baseline-held, 0))
}

func heapBytes(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
