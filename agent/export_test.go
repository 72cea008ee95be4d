package agent

import (
	"context"
)

// NewIdle returns an agent that takes messages and shows events, and does no work.
func NewIdle(ctx context.Context, cfg Config) (*Agent, error) { return open(ctx, cfg) }

// NewWithHooks returns an agent that calls before and after around each step's commit.
func NewWithHooks(ctx context.Context, cfg Config, before, after func()) (*Agent, error) {
	a, err := open(ctx, cfg)
	if err != nil {
		return nil, err
	}
	a.beforeCommit = func(s *step) {
		before()
		committed := s.committed
		s.committed = func() {
			if after(); committed != nil {
				committed()
			}
		}
	}
	return a, a.store.Start()
}

// CancelRun stops one run, as an MCP client's cancel does.
func (a *Agent) CancelRun(ctx context.Context, run Run) error { return a.cancelRun(ctx, run) }

// Sandboxes counts those in memory.
func (a *Agent) Sandboxes() int {
	a.sandboxes.mu.Lock()
	defer a.sandboxes.mu.Unlock()
	return len(a.sandboxes.kept)
}
