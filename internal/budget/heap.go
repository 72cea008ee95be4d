package budget

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// heapWatch bounds the live part of what a run charged through Churn. Two figures
// bound it from above: the sum of the charges, and how much the Go heap has grown
// beyond what is accounted for otherwise, by this run or by those beside it. A run
// is stopped only when both are over the limit.
type heapWatch struct {
	mu       sync.Mutex
	live     atomic.Int64 // an upper bound on the run's live churned bytes
	excused  int64        // the part of live that was last put down to other runs
	baseline int64        // the heap before the run grew
	crowded  bool         // a measurement found much of the limit in use
	filed    atomic.Int64 // what the run has added to the file system
	turnover atomic.Int64 // all that Alloc ever took, freed or not
	watched  atomic.Bool
	unlisted atomic.Bool // the run has ended, or is none
}

// watchAt spares small runs the cost of reading the heap's size.
const watchAt = 1 << 20

// large is the runs of this process that have passed watchAt.
var large struct {
	sync.Mutex
	runs map[*Budget]struct{}
	// staleUntil is the collection after which the live heap no longer includes
	// what a crowded run left behind.
	staleUntil atomic.Int64
}

const (
	liveMetric    = "/gc/heap/live:bytes"
	objectsMetric = "/memory/classes/heap/objects:bytes"
	cyclesMetric  = "/gc/cycles/total:gc-cycles"
)

// watch takes the run's baseline and lists it, once it holds size bytes of any kind.
func (b *Budget) watch(size int64) {
	h := &b.heap
	if size < min(watchAt, b.Limits.Memory/4) || h.watched.Load() {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watched.Swap(true) {
		return
	}
	// Or each runaway would start from the heap of the one before.
	if metric(cyclesMetric) < large.staleUntil.Swap(0) {
		runtime.GC()
	}
	h.baseline = metric(liveMetric)
	large.Lock()
	defer large.Unlock()
	if b.heap.unlisted.Load() {
		return
	}
	if large.runs == nil {
		large.runs = map[*Budget]struct{}{}
	}
	large.runs[b] = struct{}{}
}

func (b *Budget) unwatch() {
	if b.heap.unlisted.Store(true); !b.heap.watched.Load() {
		return
	}
	b.heap.mu.Lock()
	defer b.heap.mu.Unlock()
	if b.heap.crowded {
		large.staleUntil.Store(metric(cyclesMetric) + 2) // one may be under way
	}
	large.Lock()
	defer large.Unlock()
	delete(large.runs, b)
}

// Filed notes that the run added n bytes to a file system, which now holds total.
// They are in the heap too, but FileBytes bounds them.
func (b *Budget) Filed(n, total int64) {
	filed := min(b.heap.filed.Load()+n, total)
	b.heap.filed.Store(filed)
	b.watch(filed)
}

// admit records past bytes of churn, which are allocated already, and reports
// whether next more fit.
func (b *Budget) admit(past, next int64) bool {
	h, limit := &b.heap, b.Limits.Memory
	b.watch(h.live.Load() + past + next)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.live.Add(past)
	room := limit - b.held.Load() - next
	if h.own() > room {
		b.remeasure()
		// Collect before the verdict, and also when nearly full, or each of the
		// following charges would measure again.
		if room -= limit / 16; h.own() > room && room >= 0 {
			runtime.GC()
			b.remeasure()
			h.crowded = h.crowded || h.own() > limit/4
		}
	}
	if h.own() > room {
		return false
	}
	h.live.Add(next)
	return true
}

// leastStray is how much unaccounted growth a run is allowed whatever its limit,
// since the host's own heap grows too.
const leastStray = 256 << 20

// audit notes n bytes that Alloc took, and reports false if far too much of what the
// run has freed seems to be alive. A small piece of a string can keep all of it so.
func (b *Budget) audit(n int64) bool {
	const every = leastStray / 16
	h, most := &b.heap, max(b.Limits.Memory, leastStray)
	total := h.turnover.Add(n)
	if total <= most || total/every == (total-n)/every {
		return true
	}
	b.watch(total)
	h.mu.Lock()
	defer h.mu.Unlock()
	stray := func() int64 {
		accounted := b.held.Load() - n + h.filed.Load() + min(h.live.Load(), b.Limits.Memory) + b.othersMayHold(None)
		return metric(objectsMetric) - h.baseline - accounted
	}
	if stray() <= most {
		return true
	}
	runtime.GC()
	fits := stray() <= most-every
	h.crowded = h.crowded || !fits
	return fits
}

func (h *heapWatch) own() int64 { return h.live.Load() - h.excused }

func (b *Budget) remeasure() {
	h, now := &b.heap, metric(objectsMetric)
	h.baseline = min(h.baseline, now)
	grown := max(now-h.baseline-b.held.Load()-h.filed.Load(), 0)
	live := min(h.live.Load(), grown)
	h.live.Store(live)
	h.excused = live - min(live, max(grown-b.othersMayHold(live), 0))
}

// othersMayHold returns how much of the heap the other runs could answer for. Each
// counts for no more than its limit, unless it looks larger than this one, whose
// figure is mine, and so is the first to be stopped.
func (b *Budget) othersMayHold(mine int64) (total int64) {
	large.Lock()
	defer large.Unlock()
	for other := range large.runs {
		if other == b {
			continue
		}
		live := min(other.heap.live.Load(), maxAllocation)
		if live <= mine {
			live = min(live, other.Limits.Memory)
		}
		total += live + other.held.Load() + other.heap.filed.Load()
	}
	return total
}

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
