package tool

import (
	"sync"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Capture collects a child's output under the budget. Unlike a Writer, any of the
// child's goroutines may write to it.
type Capture struct {
	mu    sync.Mutex
	meter budget.Meter
	data  []byte
	done  bool
}

// NewCapture returns an empty Capture. The caller releases it.
func (c *Call) NewCapture() *Capture {
	capture := new(Capture)
	capture.meter.Bind(c.Ctx)
	return capture
}

// Write fails with the limit when p does not fit.
func (c *Capture) Write(p []byte) (n int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer budget.Catch(&err)
	if !c.done { // a job that the child left behind may still write
		c.data = budget.Append(&c.meter, c.data, p)
	}
	return len(p), nil
}

// Bytes returns what has been written.
func (c *Capture) Bytes() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.data
}

// Release frees the bytes.
func (c *Capture) Release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.data, c.done = nil, true
	c.meter.Release()
}
