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
	timer  *time.Timer
	wg     sync.WaitGroup

	held, jobs, helpers *atomic.Int64 // shared with the runs that this one follows
	own                 [3]atomic.Int64
	peak, steps         atomic.Int64
	running             atomic.Int64 // this run's own jobs
	heap                heapWatch
}

func newBudget(limits Limits) *Budget {
	b := &Budget{Limits: Resolve(limits)}
	b.held, b.jobs, b.helpers = &b.own[0], &b.own[1], &b.own[2]
	return b
}

// Follow makes the memory and jobs that an earlier run of the same shell still
// holds count against this one. Call it before anything is charged.
func (b *Budget) Follow(earlier *Budget) {
	b.held, b.jobs, b.helpers = earlier.held, earlier.jobs, earlier.helpers
}

// Jobs returns the number of live jobs.
func (b *Budget) Jobs() int64 { return b.jobs.Load() }

// Running reports whether a goroutine that Go started is still going.
func (b *Budget) Running() bool { return b.running.Load() > 0 }

// LiftDeadline lets the jobs that a finished run leaves behind go on.
func (b *Budget) LiftDeadline() {
	if b.timer != nil {
		b.timer.Stop()
	}
}

// ContextKey is the key of the Budget in a context.
type ContextKey struct{}

// Start begins a run. The returned context carries the budget, and ends, with a
// *LimitError as its cause, when a limit is reached. Call End afterwards.
func Start(parent context.Context, limits Limits) (context.Context, *Budget) {
	b := newBudget(limits)
	ctx, cancel := context.WithCancelCause(context.WithValue(parent, ContextKey{}, b))
	b.cancel = cancel
	if t := b.Limits.Timeout; t != None {
		b.timer = time.AfterFunc(t, func() { b.Stop(&LimitError{Timeout, int64(t)}) })
	}
	return ctx, b
}

// From returns the budget of the run that ctx belongs to, or nil outside a run.
func From(ctx context.Context) *Budget {
	b, _ := ctx.Value(ContextKey{}).(*Budget)
	return b
}

// Stop ends the whole run. The first cause wins.
func (b *Budget) Stop(cause error) { b.cancel(cause) }

// Wait returns when every goroutine started by Go has ended.
func (b *Budget) Wait() { b.wg.Wait() }

// End releases the run's timer and context.
func (b *Budget) End() {
	b.LiftDeadline()
	b.cancel(context.Canceled)
	b.unwatch()
}

// Usage is what a run has spent.
type Usage struct {
	PeakMemory int64
	Steps      int64
}

// Usage reports what the run has spent so far.
func (b *Budget) Usage() Usage { return Usage{b.peak.Load(), b.steps.Load()} }

// Go runs f in a goroutine that counts as a live job and that Wait joins. At the
// job limit it stops the run and returns false. A panic that f lets through stops
// the run, not the host.
func (b *Budget) Go(f func()) bool { return b.start(b.jobs, 1, f) }

// helpersPerJob lets each of the jobs that the limit allows be a pipeline.
const helpersPerJob = 4

// Help is Go for a part of a job, such as a stage of its pipeline.
func (b *Budget) Help(f func()) bool { return b.start(b.helpers, helpersPerJob, f) }

func (b *Budget) start(live *atomic.Int64, perJob int64, f func()) bool {
	if (live.Add(1)-1)/perJob >= b.Limits.Jobs {
		live.Add(-1)
		b.Stop(&LimitError{Jobs, b.Limits.Jobs})
		return false
	}
	b.wg.Add(1)
	b.running.Add(1)
	go func() {
		defer b.wg.Done()
		defer live.Add(-1)
		defer b.running.Add(-1)
		defer func() {
			if r := recover(); r != nil {
				if _, ok := r.(Abort); !ok {
					b.Stop(fmt.Errorf("internal error: %v", r))
				}
			}
		}()
		f()
	}()
	return true
}

// reserve takes n bytes, or reports false and takes none.
func (b *Budget) reserve(n int64) bool {
	if n > b.Limits.Memory || n > maxAllocation {
		return false
	}
	now := b.held.Add(n)
	if now > b.Limits.Memory {
		b.held.Add(-n)
		return false
	}
	if now > b.peak.Load() {
		b.peak.Store(now)
		b.watch(now)
	}
	if !b.audit(n) {
		b.held.Add(-n)
		return false
	}
	return true
}

// maxAllocation refuses sizes that no machine has, even with the limit turned off.
const maxAllocation = 1 << 40
