package agent

import (
	"sync"
	"time"
)

// maxKept bounds the sandboxes that wait in memory for their next step.
const maxKept = 256

// sandboxes keeps each conversation's sandbox between steps, which saves restoring
// it, and lets its background jobs run on. A step takes it out while it uses it.
type sandboxes struct {
	idle time.Duration

	mu   sync.Mutex
	kept map[string]*kept
}

type kept struct {
	sandbox *sandbox
	since   time.Time
	timer   *time.Timer
}

// take returns the conversation's sandbox, or nil.
func (c *sandboxes) take(id string) *sandbox {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.remove(id)
}

func (c *sandboxes) remove(id string) *sandbox {
	k := c.kept[id]
	if k == nil {
		return nil
	}
	k.timer.Stop()
	delete(c.kept, id)
	return k.sandbox
}

func (c *sandboxes) keep(id string, s *sandbox) {
	c.mu.Lock()
	if c.kept == nil {
		c.kept = map[string]*kept{}
	}
	dropped := c.remove(id)
	if len(c.kept) == maxKept {
		dropped = c.remove(c.oldest())
	}
	c.kept[id] = &kept{s, time.Now(), time.AfterFunc(c.idle, func() { c.take(id).close() })}
	c.mu.Unlock()
	dropped.close()
}

func (c *sandboxes) oldest() (oldest string) {
	for id, k := range c.kept {
		if oldest == "" || k.since.Before(c.kept[oldest].since) {
			oldest = id
		}
	}
	return oldest
}

func (c *sandboxes) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.kept {
		c.remove(id).close()
	}
}
