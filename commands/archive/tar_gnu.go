package archive

import (
	"archive/tar"
	"encoding/binary"
	"io"
	"time"
)

// memberWriter writes an archive: for each member a header, and then all of its content.
type memberWriter interface {
	WriteHeader(h *tar.Header) error
	io.WriteCloser
}

func newMemberWriter(to io.Writer, format tar.Format) memberWriter {
	if format == tar.FormatGNU {
		return &gnuWriter{to: to}
	}
	return tar.NewWriter(to)
}

// gnuWriter writes GNU tar's own format, byte for byte. Package tar fills some unused
// fields otherwise, and takes longer over a header than a small file takes to copy.
type gnuWriter struct {
	to      io.Writer
	written int64
	block   [tarBlock]byte
}

// nameSize is the room that a header has for a name. A longer one is a member of its own.
const nameSize = 100

var zeroBlock [tarBlock]byte

func (w *gnuWriter) WriteHeader(h *tar.Header) error {
	if err := w.writeIfLong(tar.TypeGNULongLink, h.Linkname, h); err != nil {
		return err
	}
	if err := w.writeIfLong(tar.TypeGNULongName, h.Name, h); err != nil {
		return err
	}
	return w.writeBlock(h)
}

// writeIfLong writes a name of member h that does not fit in its header.
func (w *gnuWriter) writeIfLong(kind byte, name string, h *tar.Header) error {
	if len(name) <= nameSize {
		return nil
	}
	carrier := &tar.Header{Typeflag: kind, Name: "././@LongLink", Mode: 0o644, Size: int64(len(name)) + 1, ModTime: time.Unix(0, 0)}
	if h.Uname != "" {
		carrier.Uname, carrier.Gname = "root", "root"
	}
	if err := w.writeBlock(carrier); err != nil {
		return err
	}
	_, err := w.Write([]byte(name + "\x00"))
	return err
}

func (w *gnuWriter) writeBlock(h *tar.Header) error {
	if err := w.pad(); err != nil {
		return err
	}
	b := &w.block
	clear(b[:])
	copy(b[0:100], h.Name)
	putNumber(b[100:108], h.Mode)
	putNumber(b[108:116], int64(h.Uid))
	putNumber(b[116:124], int64(h.Gid))
	putNumber(b[124:136], h.Size)
	putNumber(b[136:148], h.ModTime.Unix())
	copy(b[148:156], "        ") // The checksum counts its own place as blank.
	b[156] = h.Typeflag
	copy(b[157:257], h.Linkname)
	copy(b[257:265], "ustar  ")
	copy(b[265:296], h.Uname)
	copy(b[297:328], h.Gname)
	if h.Typeflag == tar.TypeChar {
		putNumber(b[329:337], h.Devmajor)
		putNumber(b[337:345], h.Devminor)
	}
	putNumber(b[148:155], sumBytes(b))
	_, err := w.Write(b[:])
	return err
}

// putNumber fills a field with octal digits and a NUL. A number that those cannot hold
// goes in as big-endian bytes, marked by the field's first bit.
func putNumber(field []byte, n int64) {
	digits := len(field) - 1
	if n >= 0 && n>>(3*digits) == 0 {
		field[digits] = 0
		for i := digits - 1; i >= 0; i-- {
			field[i] = '0' + byte(n&7)
			n >>= 3
		}
		return
	}
	for i := digits; i >= 0; i-- {
		field[i] = byte(n)
		n >>= 8
	}
	field[0] |= 0x80
}

// sumBytes adds up a block eight bytes at a time, in four sums of 16 bits that cannot overflow.
func sumBytes(block *[tarBlock]byte) int64 {
	const everyOther = 0x00ff00ff00ff00ff
	var sums uint64
	for i := 0; i < tarBlock; i += 8 {
		word := binary.LittleEndian.Uint64(block[i:])
		sums += word&everyOther + word>>8&everyOther
	}
	return int64(sums&0xffff + sums>>16&0xffff + sums>>32&0xffff + sums>>48)
}

func (w *gnuWriter) Write(p []byte) (int, error) {
	w.written += int64(len(p))
	return w.to.Write(p)
}

// pad fills the last block of a member's content.
func (w *gnuWriter) pad() error {
	_, err := w.Write(zeroBlock[:-w.written&(tarBlock-1)])
	return err
}

// Close ends the archive with two empty blocks.
func (w *gnuWriter) Close() error {
	if err := w.pad(); err != nil {
		return err
	}
	_, err := w.Write(make([]byte, 2*tarBlock))
	return err
}
