package repl

import (
	"io"
	"sync"
	"time"
)

// clock is a time limit that stands still while anything waits for the user.
type clock struct {
	mu     sync.Mutex
	timer  *time.Timer
	limit  time.Duration
	spent  time.Duration
	since  time.Time
	pauses int
}

func startClock(limit time.Duration, expire func()) *clock {
	return &clock{timer: time.AfterFunc(limit, expire), limit: limit, since: time.Now()}
}

// pause stops the clock, and returns the time that it has run.
func (c *clock) pause() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses++
	if c.pauses == 1 {
		c.timer.Stop()
		c.spent += time.Since(c.since)
	}
	return c.spent
}

func (c *clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses--
	if c.pauses == 0 {
		c.since = time.Now()
		c.timer.Reset(c.limit - c.spent)
	}
}

// read returns the time that the clock has run.
func (c *clock) read() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses > 0 {
		return c.spent
	}
	return c.spent + time.Since(c.since)
}

type pausingReader struct {
	from  io.Reader
	clock *clock
}

func (r pausingReader) Read(p []byte) (int, error) {
	r.clock.pause()
	defer r.clock.resume()
	return r.from.Read(p)
}
