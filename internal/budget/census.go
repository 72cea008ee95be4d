package budget

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/text/view"
)

// Census adds up the bytes that an engine's values keep alive.
type Census struct {
	meter  *Meter
	bytes  int64
	visits int

	// Many variables may share one string, which must then be copied and counted once.
	copies         map[textID]string
	last, lastCopy string
}

// textID tells a string from an equal one elsewhere in memory.
type textID struct {
	address uintptr
	length  int
}

// Add counts n bytes. It aborts as soon as the count is over the run's limit.
func (c *Census) Add(n int) {
	c.bytes += int64(n)
	if limit := c.meter.b.Limits.Memory; c.bytes > limit {
		c.meter.Exceed(Memory, limit)
	}
	c.visits++
	if c.visits%4096 == 0 {
		c.meter.Check()
	}
}

// sharedText is the length from which a string costs more than remembering it does.
const sharedText = 128

// Own counts a variable's string, and replaces it with a copy. The original may be a
// small piece of a large string, which it would keep alive without being counted.
func (c *Census) Own(s *string) {
	switch {
	case *s == "":
		*s = "" // Even an empty piece points into its original.
	case len(*s) >= sharedText:
		*s = c.ownLong(*s)
	case view.Same(*s, c.last):
		*s = c.lastCopy
	default:
		c.Add(len(*s))
		c.last, c.lastCopy = *s, strings.Clone(*s)
		*s = c.lastCopy
	}
}

func (c *Census) ownLong(s string) string {
	id := textID{view.Address(s), len(s)}
	if known, ok := c.copies[id]; ok {
		return known
	}
	c.Add(len(s))
	if c.copies == nil {
		c.copies = map[textID]string{}
	}
	own := strings.Clone(s)
	c.copies[id] = own
	// The copy may have the address of an original that has been freed since.
	c.copies[textID{view.Address(own), len(own)}] = own
	return own
}
