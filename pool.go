package vbash

import (
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
)

// PoolConfig bounds the sum of the runs in a [Pool]. A zero field means no bound.
type PoolConfig struct {
	// Memory is the most that the runs' Limits.Memory may add up to. An idle [Shell]
	// keeps what its variables take, or its whole limit if it left jobs running, until
	// its next call or Close.
	Memory int64
	// Runs is how many calls may run at once.
	Runs int64
	// Wait is how long a call waits for a place before it is refused, with a
	// [*LimitError] and status 126. A negative Wait refuses at once.
	Wait time.Duration
}

// Pool is memory and places to run that many sandboxes share, through Config.Pool.
// A run takes its whole memory limit before it starts, so no neighbour can make it
// fail afterwards. The wait does not count towards Limits.Timeout.
//
// A command or a hook that calls a sandbox of the same pool needs a second place.
type Pool struct{ shared *budget.Pool }

// NewPool returns a pool with nothing running.
func NewPool(cfg PoolConfig) *Pool { return &Pool{budget.NewPool(budget.PoolConfig(cfg))} }
