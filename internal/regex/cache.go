package regex

import "sync"

const (
	cacheEntries  = 256       // in each generation
	cachedSize    = 256 << 10 // a larger pattern is not kept
	cachedPattern = 16 << 10
	cacheBytes    = 4 << 20 // in each generation
)

type cacheKey struct {
	pattern string
	syntax  Syntax
	flags   Flags
}

// generations keeps recently used patterns. When the young map fills it becomes
// the old one, so a pattern survives if it is used once in each generation.
type generations struct {
	mu         sync.RWMutex
	young, old map[cacheKey]*Regexp
	bytes      int
}

var cache generations

func (c *generations) get(key cacheKey) *Regexp {
	if len(key.pattern) > cachedPattern {
		return nil
	}
	c.mu.RLock()
	re, young := c.young[key]
	if !young {
		re = c.old[key]
	}
	c.mu.RUnlock()
	if re != nil && !young {
		c.put(key, re)
	}
	return re
}

func (c *generations) put(key cacheKey, re *Regexp) {
	if len(key.pattern) > cachedPattern || re.Size() > cachedSize {
		return
	}
	key.pattern = string([]byte(key.pattern)) // it may be a slice of a large script
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || len(c.young) >= cacheEntries || c.bytes > cacheBytes {
		c.old, c.young, c.bytes = c.young, map[cacheKey]*Regexp{}, 0
	}
	c.young[key] = re
	c.bytes += re.Size() + len(key.pattern)
}
