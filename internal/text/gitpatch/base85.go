package gitpatch

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// A line of a hunk is a letter that gives its number of bytes, and then five digits
// of base 85 for each four of them. The digits are those of RFC 1924, which
// encoding/ascii85 does not offer.
const (
	lengths       = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	digits        = "0123456789" + lengths + "!#$%&()*+-;<=>?@^_`{|}~"
	bytesPerLine  = len(lengths)
	maxLineLength = 1 + bytesPerLine/4*5 + 1
)

func appendLine(dst, data []byte) []byte {
	dst = append(dst, lengths[len(data)-1])
	for group := range slices.Chunk(data, 4) {
		var padded [4]byte
		copy(padded[:], group)
		value := binary.BigEndian.Uint32(padded[:])
		var text [5]byte
		for i := range slices.Backward(text[:]) {
			text[i] = digits[value%85]
			value /= 85
		}
		dst = append(dst, text[:]...)
	}
	return append(dst, '\n')
}

// decodeLine appends the bytes of a line, which is not empty and has no newline.
func decodeLine(dst, line []byte) (_ []byte, ok bool) {
	count := strings.IndexByte(lengths, line[0]) + 1
	if count == 0 || len(line)-1 != (count+3)/4*5 {
		return dst, false
	}
	end := len(dst) + count
	for group := range slices.Chunk(line[1:], 5) {
		var value uint64
		for _, c := range group {
			digit := strings.IndexByte(digits, c)
			if digit < 0 {
				return dst, false
			}
			value = value*85 + uint64(digit)
		}
		if value > math.MaxUint32 {
			return dst, false
		}
		dst = binary.BigEndian.AppendUint32(dst, uint32(value))
	}
	return dst[:end], true
}
