package budget

import (
	"io"
	"math"
	"math/bits"
	"strings"
)

// Mul returns a*b for sizes, saturating where it would overflow.
func Mul(a, b int) int {
	if a <= 0 || b <= 0 {
		return 0
	}
	if a > math.MaxInt/b {
		return math.MaxInt
	}
	return a * b
}

// growChunk is how many bytes Grow copies between two checks for a stop.
const growChunk = 4 << 20

// Grow returns buf with room for n more elements of the given size in bytes, and
// charges the added capacity with Alloc before it allocates.
func Grow[T any](m *Meter, buf []T, n, size int) []T {
	if n >= 0 && n <= cap(buf)-len(buf) {
		return buf
	}
	m.Room(Mul(n, size))
	extra := cap(buf)
	if extra*size > 16<<20 {
		extra /= 2
	}
	want := max(len(buf)+n, cap(buf)+extra, 16)
	m.Alloc(Mul(want-cap(buf), size))
	grown := make([]T, len(buf), want)
	// Fresh pages are slow to touch, so one large copy would delay a stop.
	for done := 0; done < len(buf); {
		end := min(done+growChunk/max(size, 1)+1, len(buf))
		done += copy(grown[done:], buf[done:end])
		m.Check()
	}
	return grown
}

// Append appends data to buf, and charges for any growth as Grow does.
func Append(m *Meter, buf, data []byte) []byte { return append(Grow(m, buf, len(data), 1), data...) }

// ReadAll reads r to its end, expecting size bytes. The result stays charged to m.
func ReadAll(m *Meter, r io.Reader, size int64) (data []byte, err error) {
	for room := int(size) + 1; err == nil; room = 1 {
		m.Check()
		var n int
		data = Grow(m, data, room, 1)
		n, err = r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
	}
	if err == io.EOF {
		err = nil
	}
	return data, err
}

// Detach returns piece, which was cut from whole, in a form that may be kept and
// charged by its own length. A Go substring keeps all of its original alive, so
// Detach copies the piece unless the two are nearly the same size.
func Detach(piece, whole string) string {
	if len(whole) <= smallText || sizeClass(len(piece)) == sizeClass(len(whole)) {
		return piece
	}
	return strings.Clone(piece)
}

// smallText is a length that the fixed cost of any variable or element covers.
const smallText = 32

// sizeClass keeps the three highest bits of n. Classes, unlike a ratio, also catch a
// string that a loop shortens a little at a time.
func sizeClass(n int) int {
	shift := max(bits.Len(uint(n))-3, 0)
	return n >> shift << shift
}
