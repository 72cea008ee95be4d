package tool

import (
	"hash"

	"github.com/vbash-dev/vbash/internal/budget"
)

// StoppableHash lets a stop into the loop of a library function that only calls a hash,
// such as a key derivation of many rounds.
type StoppableHash struct {
	hash.Hash
	Meter *budget.Meter
}

// Sum checks the meter before it appends the hash to b.
func (h StoppableHash) Sum(b []byte) []byte {
	h.Meter.Check()
	return h.Hash.Sum(b)
}
