// Package cache is the bounded cache of compiled programs and patterns that all
// sandboxes share. It must never hold a result.
package cache

import "sync"

// Cache keeps recently used values in two generations. When the young one fills
// it becomes the old one, so a value survives if it is used once in each
// generation. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	Entries, Bytes int // the most in each generation

	mu         sync.RWMutex
	young, old map[K]*entry[K, V]
	youngBytes int
}

// entry holds its key, since the one that Get is given may be a slice of a large script.
type entry[K comparable, V any] struct {
	key   K
	value *V
	size  int
}

// Get returns the value for key, or nil.
func (c *Cache[K, V]) Get(key K) *V {
	c.mu.RLock()
	e, young := c.young[key]
	if !young {
		e = c.old[key]
	}
	c.mu.RUnlock()
	if e == nil {
		return nil
	}
	if !young {
		c.add(e)
	}
	return e.value
}

// Put keeps a value that, with its key, takes up size bytes.
func (c *Cache[K, V]) Put(key K, value *V, size int) { c.add(&entry[K, V]{key, value, size}) }

func (c *Cache[K, V]) add(e *entry[K, V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || len(c.young) >= c.Entries || c.youngBytes+e.size > c.Bytes {
		c.old, c.young, c.youngBytes = c.young, map[K]*entry[K, V]{}, 0
	}
	c.young[e.key] = e
	c.youngBytes += e.size
}
