package budget

import (
	"sync"
	"time"
)

// clock measures a run's time, less its pauses, and stops the run at its time limit.
type clock struct {
	mu      sync.Mutex
	timer   *time.Timer // nil if there is no deadline
	allowed time.Duration
	spent   time.Duration // before since
	since   time.Time     // when the clock last started
	pauses  int
}

// setDeadline starts the clock afresh, and stops the run for the named limit once allowed has passed.
func (b *Budget) setDeadline(limit string, allowed time.Duration) {
	c := &b.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		c.timer.Stop()
	}
	c.timer, c.allowed, c.spent, c.since = nil, allowed, 0, time.Now()
	if allowed != None {
		c.timer = time.AfterFunc(allowed, func() { b.Stop(&LimitError{limit, int64(allowed)}) })
	}
}

// Background puts the jobs that a finished run leaves behind under JobTimeout, in place of Timeout.
func (b *Budget) Background() { b.setDeadline(JobTimeout, b.Limits.JobTimeout) }

// Pause stops the run's clock until resume is called, which must happen once. Pauses
// may overlap. The run's other processes go on meanwhile.
func (b *Budget) Pause() (resume func()) {
	c := &b.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses++
	if c.pauses == 1 {
		c.spent += time.Since(c.since)
	}
	if c.timer != nil {
		c.timer.Stop()
	}
	return c.resume
}

func (c *clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses--
	if c.pauses > 0 {
		return
	}
	c.since = time.Now()
	if c.timer != nil {
		c.timer.Reset(c.allowed - c.spent)
	}
}

func (c *clock) elapsed() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses > 0 {
		return c.spent
	}
	return c.spent + time.Since(c.since)
}
