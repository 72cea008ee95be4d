package rewrite

import (
	"encoding/binary"
	"fmt"
)

// The sections of a module, by id.
const (
	customSection = iota
	typeSection
	importSection
	functionSection
	tableSection
	memorySection
	globalSection
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
	dataCountSection
	tagSection
	sectionCount
)

// The kinds of import and export.
const (
	functionKind = 0
	tableKind    = 1
	memoryKind   = 2
	globalKind   = 3
)

// The value types that the rewrite itself uses.
const (
	i32       = 0x7f
	i64       = 0x7e
	emptyType = 0x40
)

const header = "\x00asm\x01\x00\x00\x00"

// refusal is the panic value with which parsing gives up. Apply recovers it.
type refusal struct{ error }

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

// reader takes the values of the binary format from the front of data.
type reader struct {
	data []byte
	at   int
}

func (r *reader) more() bool { return r.at < len(r.data) }

func (r *reader) take(n int) []byte {
	if n > len(r.data)-r.at {
		refuse("the module is cut short")
	}
	r.at += n
	return r.data[r.at-n : r.at : r.at]
}

func (r *reader) byte() byte { return r.take(1)[0] }

// index reads an unsigned number.
func (r *reader) index() int {
	value, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 || value >= 1<<31 {
		refuse("the module has a malformed number")
	}
	r.at += size
	return int(value)
}

// signed reads a signed number.
func (r *reader) signed() int64 {
	var value int64
	for shift := 0; shift < 70; shift += 7 {
		b := r.byte()
		if b < 0x80 {
			return value | int64(int8(b<<1)>>1)<<shift
		}
		value |= int64(b&0x7f) << shift
	}
	refuse("the module has a malformed number")
	return 0
}

// count reads the length of a list, each of whose items takes at least a byte.
func (r *reader) count() int {
	n := r.index()
	if n > len(r.data)-r.at {
		refuse("the module is cut short")
	}
	return n
}

// sized reads bytes that follow their length.
func (r *reader) sized() []byte { return r.take(r.index()) }

// limits reads the size of a table or memory. most is -1 where none is stated.
func (r *reader) limits() (least, most int) {
	flags := r.byte()
	if flags > 1 {
		refuse("shared and 64-bit memories are not supported")
	}
	least, most = r.index(), -1
	if flags == 1 {
		most = r.index()
	}
	return least, most
}

// code is bytes of the binary format under construction.
type code []byte

func (c code) op(bytes ...byte) code { return append(c, bytes...) }

func (c code) index(n int) code { return binary.AppendUvarint(c, uint64(n)) }

func (c code) sized(data []byte) code { return c.index(len(data)).op(data...) }

func (c code) name(text string) code { return c.sized([]byte(text)) }

// with appends an instruction whose immediate is an index.
func (c code) with(op byte, n int) code { return c.op(op).index(n) }

func (c code) constant(n int32) code {
	c = c.op(opConst)
	for n < -64 || n > 63 {
		c = c.op(byte(n) | 0x80)
		n >>= 7
	}
	return c.op(byte(n) & 0x7f)
}

// list is a section under construction.
type list struct {
	count int
	items code
}

func (l *list) add(item code) {
	l.count++
	l.items = append(l.items, item...)
}

func (l *list) encode() code { return code{}.index(l.count).op(l.items...) }
