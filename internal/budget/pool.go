package budget

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
)

// PoolConfig bounds the runs that share a pool. A zero field means no bound.
type PoolConfig struct {
	Memory int64         // the sum of the runs' memory limits
	Runs   int64         // runs at once
	Wait   time.Duration // how long a run waits for a place; negative refuses it at once
}

// Pool admits runs in the order of their arrival. A run takes its whole memory limit
// before it starts, so that once it has started no neighbour can make it fail.
type Pool struct {
	wait         time.Duration
	runs, memory stock
}

// stock is one thing that a pool has a fixed amount of.
type stock struct {
	name string
	size int64
	free *semaphore.Weighted // nil if there is no bound
}

// NewPool returns an empty pool.
func NewPool(cfg PoolConfig) *Pool {
	return &Pool{wait: cfg.Wait, runs: newStock(PoolRuns, cfg.Runs), memory: newStock(PoolMemory, cfg.Memory)}
}

func newStock(name string, size int64) stock {
	if size <= 0 {
		return stock{}
	}
	return stock{name, size, semaphore.NewWeighted(size)}
}

// take waits for n more, beside the owned that the caller has, for as long as patience lasts.
func (s stock) take(patience context.Context, n, owned int64) error {
	if s.free == nil || n == 0 {
		return nil
	}
	if n > s.size-owned || !s.free.TryAcquire(n) && s.free.Acquire(patience, n) != nil {
		return &LimitError{s.name, s.size}
	}
	return nil
}

func (s stock) give(n int64) {
	if s.free != nil && n > 0 {
		s.free.Release(n)
	}
}

// Place is one shell's share of a pool. With a nil Pool its methods do nothing.
type Place struct {
	Pool   *Pool
	memory int64
}

// Enter waits until the pool has room for a run with the given limits. The error is
// a *LimitError, or the cause of ctx's end. After a nil error, call Leave.
func (p *Place) Enter(ctx context.Context, limits Limits) error {
	if p.Pool == nil {
		return nil
	}
	patience := ctx
	if p.Pool.wait != 0 {
		var cancel context.CancelFunc
		patience, cancel = context.WithTimeout(ctx, p.Pool.wait)
		defer cancel()
	}
	err := p.take(patience, Resolve(limits).Memory)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (p *Place) take(patience context.Context, memory int64) error {
	more := max(memory-p.memory, 0)
	// Memory comes first. A run that waited for it while it held a place among the runs
	// could keep out the very shell that is about to give memory back.
	if err := p.Pool.memory.take(patience, more, p.memory); err != nil {
		return err
	}
	if err := p.Pool.runs.take(patience, 1, 0); err != nil {
		p.Pool.memory.give(more)
		return err
	}
	p.memory += more
	return nil
}

// Leave ends a run, whose shell goes on holding at most kept bytes.
func (p *Place) Leave(kept int64) {
	if p.Pool != nil {
		p.Pool.runs.give(1)
		p.Shrink(kept)
	}
}

// Shrink gives back all the memory beyond kept.
func (p *Place) Shrink(kept int64) {
	if p.Pool != nil && kept < p.memory {
		p.Pool.memory.give(p.memory - kept)
		p.memory = kept
	}
}
