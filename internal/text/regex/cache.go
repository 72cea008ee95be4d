package regex

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/cache"
)

// A pattern that is larger, as text or compiled, is not kept.
const (
	cachedPattern = 16 << 10
	cachedSize    = 256 << 10
)

type cacheKey struct {
	pattern string
	syntax  Syntax
	flags   Flags
}

var patterns = cache.Cache[cacheKey, Regexp]{Entries: 256, Bytes: 4 << 20}

func recall(key cacheKey) *Regexp {
	if len(key.pattern) > cachedPattern {
		return nil
	}
	return patterns.Get(key)
}

func remember(key cacheKey, re *Regexp) {
	if len(key.pattern) <= cachedPattern && re.Size() <= cachedSize {
		key.pattern = strings.Clone(key.pattern) // it may be a slice of a large script
		patterns.Put(key, re, re.Size()+len(key.pattern))
	}
}
