package knock

import (
	"context"
	"sync"
)

// locks are mutexes by name, which a context can give up waiting for.
type locks struct {
	held sync.Map // a name to a channel that closes when it is let go
}

func (l *locks) with(ctx context.Context, name string, f func() error) error {
	released := make(chan struct{})
	for {
		other, taken := l.held.LoadOrStore(name, released)
		if !taken {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	defer close(released)
	defer l.held.Delete(name)
	return f()
}
