package gitpatch

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// A delta is the sizes of the old and the new content, and then instructions. One
// with the top bit set copies from the old content, and its other bits say which
// bytes of a four-byte offset and a three-byte length follow. Any other inserts
// that many of the bytes after it.
const (
	copyBit   = 0x80
	maxInsert = 0x7f
	maxCopy   = 0x10000 // also what a length of zero stands for
)

// makeDelta copies the start and the end that the two contents share, and inserts
// what lies between.
func makeDelta(m *budget.Meter, from, to []byte) []byte {
	shared := min(len(from), len(to))
	if uint64(len(from)) > math.MaxUint32 {
		shared = 0 // An offset would not fit in an instruction.
	}
	head, tail := 0, 0
	for head < shared && from[head] == to[head] {
		head++
	}
	for head+tail < shared && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	delta := budget.Grow(m, []byte(nil), 2*binary.MaxVarintLen64, 1)
	delta = binary.AppendUvarint(delta, uint64(len(from)))
	delta = binary.AppendUvarint(delta, uint64(len(to)))
	delta = appendCopies(m, delta, 0, head)
	for piece := range slices.Chunk(to[head:len(to)-tail], maxInsert) {
		m.Check()
		delta = budget.Append(m, delta, []byte{byte(len(piece))})
		delta = budget.Append(m, delta, piece)
	}
	return appendCopies(m, delta, len(from)-tail, len(from))
}

func appendCopies(m *budget.Meter, delta []byte, start, end int) []byte {
	for ; start < end; start += maxCopy {
		// The low six bits announce all of the offset and two bytes of the length.
		instruction := []byte{copyBit | 0b0011_1111}
		instruction = binary.LittleEndian.AppendUint32(instruction, uint32(start))
		instruction = binary.LittleEndian.AppendUint16(instruction, uint16(min(end-start, maxCopy)))
		delta = budget.Append(m, delta, instruction)
	}
	return delta
}

func applyDelta(m *budget.Meter, old, delta []byte) ([]byte, error) {
	var sizes [2]uint64
	for i := range sizes {
		size, n := binary.Uvarint(delta)
		if n <= 0 {
			return nil, ErrCorrupt
		}
		sizes[i], delta = size, delta[n:]
	}
	if sizes[0] != uint64(len(old)) {
		return nil, ErrMismatch
	}
	var out []byte
	for len(delta) > 0 {
		m.Check()
		piece, rest, ok := nextPiece(old, delta)
		if !ok || uint64(len(out)+len(piece)) > sizes[1] {
			return nil, ErrCorrupt
		}
		out, delta = budget.Append(m, out, piece), rest
	}
	if uint64(len(out)) != sizes[1] {
		return nil, ErrCorrupt
	}
	return out, nil
}

// nextPiece returns the bytes that the first instruction of delta stands for.
func nextPiece(old, delta []byte) (piece, rest []byte, ok bool) {
	instruction, rest := delta[0], delta[1:]
	if instruction&copyBit == 0 {
		if instruction == 0 || int(instruction) > len(rest) {
			return nil, nil, false
		}
		return rest[:instruction], rest[instruction:], true
	}
	var fields [8]byte
	for i := range 7 {
		if instruction&(1<<i) == 0 {
			continue
		}
		if len(rest) == 0 {
			return nil, nil, false
		}
		fields[i], rest = rest[0], rest[1:]
	}
	offset := uint64(binary.LittleEndian.Uint32(fields[:4]))
	length := uint64(binary.LittleEndian.Uint32(fields[4:]))
	if length == 0 {
		length = maxCopy
	}
	if offset+length > uint64(len(old)) {
		return nil, nil, false
	}
	return old[offset : offset+length], rest, true
}
