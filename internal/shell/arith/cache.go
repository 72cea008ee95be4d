package arith

import (
	"hash/maphash"
	"strings"
	"sync/atomic"

	"github.com/vbash-dev/vbash/internal/budget"
)

// maxCached is the length of the longest expression that is kept.
const maxCached = 64

// recent holds the expressions that were parsed last, each in the slot that its text
// hashes to. Unlike package cache it takes no lock, which would cost as much as a short parse.
var (
	recent     [256]atomic.Pointer[Expr]
	recentSeed = maphash.MakeSeed()
)

// ParseCached is Parse for text that a loop may give again, such as a subscript or an argument of let.
func ParseCached(m *budget.Meter, text string) (*Expr, *Error) {
	if len(text) > maxCached {
		return Parse(m, text)
	}
	slot := &recent[maphash.String(recentSeed, text)%uint64(len(recent))]
	if expr := slot.Load(); expr != nil && expr.text == text {
		return expr, nil
	}
	expr, err := Parse(m, strings.Clone(text))
	if err == nil {
		slot.Store(expr)
	}
	return expr, err
}
