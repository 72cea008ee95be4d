package budget

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Budget is what one run may still spend. It is safe for concurrent use.
type Budget struct {
	Limits Limits // resolved

	cancel context.CancelCauseFunc
	clock  clock

	account    *account // points to ownAccount, unless this run follows another
	ownAccount account

	peak, steps atomic.Int64
	cached      atomic.Int64
	running     atomic.Int64 // the goroutines that this run started and that are still going
	wg          sync.WaitGroup
}

// account is what the runs of one shell hold together, since its variables and jobs
// outlast each of them.
type account struct {
	held          atomic.Int64 // bytes that are charged
	loose         atomic.Int64 // bytes that engines have let go of, and not yet counted
	jobs, helpers atomic.Int64
}

func newBudget(limits Limits) *Budget {
	b := &Budget{Limits: Resolve(limits)}
	b.account = &b.ownAccount
	return b
}

// ContextKey is the key of the Budget in a context.
type ContextKey struct{}

// Start begins a run. The returned context carries the budget, and ends, with a
// *LimitError as its cause, when a limit is reached. Call End afterwards.
func Start(parent context.Context, limits Limits) (context.Context, *Budget) {
	b := newBudget(limits)
	ctx, cancel := context.WithCancelCause(context.WithValue(parent, ContextKey{}, b))
	b.cancel = cancel
	b.setDeadline(Timeout, b.Limits.Timeout)
	return ctx, b
}

// From returns the budget of the run that ctx belongs to, or nil outside a run.
func From(ctx context.Context) *Budget {
	b, _ := ctx.Value(ContextKey{}).(*Budget)
	return b
}

// Follow makes the memory and jobs that an earlier run of the same shell still
// holds count against this one. Call it before anything is charged.
func (b *Budget) Follow(earlier *Budget) { b.account = earlier.account }

// Held returns the bytes that are charged now, to this run or to those that it follows.
func (b *Budget) Held() int64 { return b.account.held.Load() }

// Cache notes that the run has added n bytes to a cache that all runs share, or with a
// negative n removed them, and reports whether its caches should now stay small. They
// are not charged, since how much a run must add depends on the runs before it.
func (b *Budget) Cache(n int) (isFull bool) { return b.cached.Add(int64(n)) > b.Limits.Memory/8 }

// Jobs returns the number of live jobs.
func (b *Budget) Jobs() int64 { return b.account.jobs.Load() }

// Running reports whether a goroutine that Go started is still going.
func (b *Budget) Running() bool { return b.running.Load() > 0 }

// Stop ends the whole run. The first cause wins.
func (b *Budget) Stop(cause error) { b.cancel(cause) }

// Wait returns when every goroutine started by Go has ended.
func (b *Budget) Wait() { b.wg.Wait() }

// End releases the run's timer and context.
func (b *Budget) End() {
	b.setDeadline(Timeout, None)
	b.cancel(context.Canceled)
}

// Usage is what a run has spent.
type Usage struct {
	PeakMemory int64
	Steps      int64
	Time       time.Duration
	Output     int64
}

// Usage reports what the run has spent so far. Output is left to whoever counts it.
func (b *Budget) Usage() Usage {
	return Usage{PeakMemory: b.peak.Load(), Steps: b.steps.Load(), Time: b.clock.elapsed()}
}

// Go runs f in a goroutine that counts as a live job and that Wait joins. At the
// job limit it stops the run and returns false. A panic that f lets through stops
// the run, not the host.
func (b *Budget) Go(f func()) bool { return b.start(&b.account.jobs, 1, f) }

// helpersPerJob lets each of the jobs that the limit allows be a pipeline.
const helpersPerJob = 4

// Help is Go for a part of a job, such as a stage of its pipeline.
func (b *Budget) Help(f func()) bool { return b.start(&b.account.helpers, helpersPerJob, f) }

func (b *Budget) start(live *atomic.Int64, perJob int64, f func()) bool {
	others := live.Add(1) - 1
	if others/perJob >= b.Limits.Jobs {
		live.Add(-1)
		b.Stop(&LimitError{Jobs, b.Limits.Jobs})
		return false
	}
	b.running.Add(1)
	b.wg.Go(func() {
		defer live.Add(-1)
		defer b.running.Add(-1)
		defer b.stopOnPanic()
		f()
	})
	return true
}

// stopOnPanic, when deferred, turns a panic other than an Abort into the end of the run.
func (b *Budget) stopOnPanic() {
	r := recover()
	if _, isAbort := r.(Abort); r != nil && !isAbort {
		b.Stop(fmt.Errorf("internal error: %v", r))
	}
}

// maxAllocation refuses sizes that no machine has, even with the limit turned off.
const maxAllocation = 1 << 40

// reserve takes n bytes, or reports false and takes none.
func (b *Budget) reserve(n int64) bool {
	if n > b.Limits.Memory || n > maxAllocation {
		return false
	}
	now := b.account.held.Add(n)
	if now > b.Limits.Memory {
		b.account.held.Add(-n)
		return false
	}
	b.notePeak(now)
	return true
}

func (b *Budget) notePeak(bytes int64) {
	if bytes > b.peak.Load() {
		b.peak.Store(bytes)
	}
}
