package archive

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"

	"github.com/ulikunitz/xz/lzma"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

const xzMagic = "\xfd7zXZ\x00"

// xzReader reads the .xz container and leaves its blocks to package lzma. The
// library's own reader allocates whatever dictionary a block asks for, up to 4 GiB.
type xzReader struct {
	c          *tool.Call
	in         *bufio.Reader
	packed     checkedReader // the current block's input
	block      io.Reader     // nil between blocks
	check      hash.Hash     // nil if the stream has none
	flags      [2]byte
	blocks     uint64
	dictionary int // bytes charged
}

func newXZReader(c *tool.Call, in *bufio.Reader) (*xzReader, error) {
	r := &xzReader{c: c, in: in}
	return r, r.startStream()
}

// sealed reports whether data ends in the CRC-32 of the rest.
func sealed(data []byte) bool {
	n := len(data) - 4
	return crc32.ChecksumIEEE(data[:n]) == little.Uint32(data[n:])
}

func (r *xzReader) startStream() error {
	var header [12]byte
	if err := readFull(r.in, header[:]); err != nil {
		return err
	}
	if string(header[:6]) != xzMagic || !sealed(header[6:]) {
		return errCorrupt
	}
	r.flags, r.blocks = [2]byte(header[6:]), 0
	switch binary.BigEndian.Uint16(header[6:]) {
	case 0:
		r.check = nil
	case 1:
		r.check = crc32.NewIEEE()
	case 4:
		r.check = crc64.New(crc64.MakeTable(crc64.ECMA))
	case 10:
		r.check = sha256.New()
	default:
		return fmt.Errorf("this kind of integrity check: %w", errors.ErrUnsupported)
	}
	return nil
}

func (r *xzReader) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		r.c.Meter.Check()
		if r.block == nil {
			err = r.next()
			continue
		}
		if n, err = r.block.Read(p); r.check != nil {
			r.check.Write(p[:n])
		}
		if errors.Is(err, io.EOF) {
			err = r.endBlock()
		}
	}
	return n, err
}

// next starts a block, or ends a stream.
func (r *xzReader) next() error {
	first, err := r.in.Peek(1)
	if err != nil {
		return noEOF(err)
	}
	if first[0] == 0 {
		return r.endStream()
	}
	header := make([]byte, 4*(int(first[0])+1))
	if err := readFull(r.in, header); err != nil {
		return err
	}
	flags, fields := header[1], header[2:len(header)-4]
	for _, hasSize := range []byte{0x40, 0x80} {
		if _, n := binary.Uvarint(fields); flags&hasSize != 0 {
			fields = fields[max(n, 0):]
		}
	}
	const lzma2 = 0x21
	switch {
	case !sealed(header) || len(fields) < 3:
		return errCorrupt
	case flags&0x3f != 0 || fields[0] != lzma2:
		return fmt.Errorf("a filter other than LZMA2: %w", errors.ErrUnsupported)
	}
	size, err := lzma.DecodeDictCap(fields[2])
	if err != nil {
		return err
	}
	r.c.Meter.Free(r.dictionary)
	r.dictionary = int(min(size, 1<<31-1))
	r.c.Meter.Alloc(r.dictionary)
	r.packed = checkedReader{meter: r.c.Meter, from: r.in}
	r.block, err = lzma.Reader2Config{DictCap: r.dictionary}.NewReader2(&r.packed)
	return noEOF(err)
}

func (r *xzReader) endBlock() error {
	want := make([]byte, -r.packed.count&3)
	if r.check != nil {
		sum := r.check.Sum(nil)
		if len(sum) <= 8 { // a CRC is stored with its low byte first
			slices.Reverse(sum)
		}
		want = append(want, sum...)
		r.check.Reset()
	}
	got := make([]byte, len(want))
	if err := readFull(r.in, got); err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return errCorrupt
	}
	r.block = nil
	r.blocks++
	return nil
}

// endStream reads the index and the footer, and returns io.EOF unless another stream follows.
func (r *xzReader) endStream() error {
	sum, size := crc32.NewIEEE(), 0
	for i := uint64(0); i < 2+2*r.blocks; i++ { // the mark, the count, and two sizes for each block
		field, _ := r.in.Peek(binary.MaxVarintLen64)
		value, n := binary.Uvarint(field)
		if n == 0 {
			return io.ErrUnexpectedEOF
		} else if n < 0 || i == 1 && value != r.blocks {
			return errCorrupt
		}
		_, _ = io.CopyN(sum, r.in, int64(n)) // the bytes were just seen
		size += n
	}
	padding := -size & 3
	tail := make([]byte, padding+4+12)
	if err := readFull(r.in, tail); err != nil {
		return err
	}
	_, _ = sum.Write(tail[:padding])
	if little.Uint32(tail[padding:]) != sum.Sum32() || string(tail[len(tail)-4:]) != string(r.flags[:])+"YZ" {
		return errCorrupt
	}
	if err := skipZeros(r.in); !errors.Is(err, errGarbage) {
		return err
	}
	return errors.Join(r.in.UnreadByte(), r.startStream())
}
