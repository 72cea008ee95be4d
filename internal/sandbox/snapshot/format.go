// Package snapshot is the stored form of a sandbox's files and a shell's state.
// docs/filesystems.md describes the format.
package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/vbash-dev/vbash/internal/system/basis"
)

const (
	magic      = "VBASHSNP"
	version    = 2
	headerSize = len(magic) + 4 + 8
)

// ErrInvalid is wrapped by every error about a snapshot's bytes.
var ErrInvalid = errors.New("invalid snapshot")

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// ID names a snapshot: it is its checksum.
type ID [sha256.Size]byte

// Snapshot is the steps that lead to some files from those of Base, or from none.
type Snapshot struct {
	Base    ID     // zero for a whole snapshot
	Shell   string // a script that restores a shell's state
	Records []Record
	Bases   []basis.Base // what the changes in overlays were based on

	baseless bool // read from version 1, which has none
}

// Op is what a record does. The values are stored.
type Op byte

const (
	opDelete  Op = 'x' // with all that is below it
	opDir     Op = 'd'
	opFile    Op = 'f'
	opAppend  Op = 'a' // Data follows the first Keep bytes
	opSymlink Op = 's' // Data is the target
	opFifo    Op = 'p'
	opLink    Op = 'h' // Data is the path of an earlier record
	opAttrs   Op = 't'
)

// Record is the new state of one path.
type Record struct {
	Op           Op
	Path         string
	Mode         fs.FileMode // without its type
	Mtime, Atime time.Time
	Keep         int64
	Data         [][]byte // in pieces, since a file system lends them so
}

// specialBits pairs Unix's mode bits, which are stored, with Go's.
var specialBits = [...]struct {
	unix uint64
	mode fs.FileMode
}{{0o4000, fs.ModeSetuid}, {0o2000, fs.ModeSetgid}, {0o1000, fs.ModeSticky}}

func unixMode(mode fs.FileMode) uint64 {
	unix := uint64(mode.Perm())
	for _, bit := range specialBits {
		if mode&bit.mode != 0 {
			unix |= bit.unix
		}
	}
	return unix
}

func goMode(unix uint64) fs.FileMode {
	mode := fs.FileMode(unix).Perm()
	for _, bit := range specialBits {
		if unix&bit.unix != 0 {
			mode |= bit.mode
		}
	}
	return mode
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func appendTime(b []byte, t time.Time) []byte {
	return binary.AppendUvarint(binary.AppendVarint(b, t.Unix()), uint64(t.Nanosecond()))
}

// appendHead appends all of the record but its data.
func (r *Record) appendHead(b []byte) []byte {
	b = appendString(append(b, byte(r.Op)), r.Path)
	if r.Op == opDelete {
		return b
	}
	b = appendTime(appendTime(binary.AppendUvarint(b, unixMode(r.Mode)), r.Mtime), r.Atime)
	return binary.AppendUvarint(binary.AppendUvarint(b, uint64(r.Keep)), uint64(size(r.Data)))
}

func size(pieces [][]byte) (n int) {
	for _, piece := range pieces {
		n += len(piece)
	}
	return n
}

// Write writes the snapshot, and returns its ID.
func (s *Snapshot) Write(w io.Writer) (id ID, err error) {
	const copyBelow = 32 << 10 // few writes for many small files, and no copy of a big one
	var body [][]byte
	buf := appendString(bytes.Clone(s.Base[:]), s.Shell)
	addData := func(pieces ...[]byte) {
		for _, piece := range pieces {
			if len(piece) < copyBelow {
				buf = append(buf, piece...)
			} else {
				body, buf = append(body, buf, piece), nil
			}
		}
	}
	for i := range s.Records {
		buf = s.Records[i].appendHead(buf)
		addData(s.Records[i].Data...)
	}
	for i := range s.Bases {
		buf = appendBaseHead(buf, &s.Bases[i])
		addData(s.Bases[i].Content)
	}
	body = append(body, buf)
	header := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32([]byte(magic), version), uint64(size(body)))
	sum := sha256.New()
	out := io.MultiWriter(sum, w)
	for _, piece := range append([][]byte{header}, body...) {
		if _, err := out.Write(piece); err != nil {
			return id, err
		}
	}
	id = ID(sum.Sum(nil))
	_, err = w.Write(id[:])
	return id, err
}

// Read reads one snapshot, and no more of r. At the end of r it returns io.EOF.
func Read(r io.Reader) (s *Snapshot, id ID, err error) {
	header := make([]byte, headerSize)
	n, err := io.ReadFull(r, header)
	switch start := string(header[:min(n, len(magic))]); {
	case start != magic[:len(start)]:
		return nil, id, invalid("it does not start with %q", magic)
	case err == io.ErrUnexpectedEOF:
		return nil, id, invalid("it is truncated")
	case err != nil:
		return nil, id, err
	}
	v := binary.BigEndian.Uint32(header[len(magic):])
	if v > version {
		return nil, id, invalid("its version, %d, is newer than this vbash, which reads up to %d", v, version)
	} else if v == 0 {
		return nil, id, invalid("it is corrupt: there is no version 0")
	}
	// The length is not trusted with an allocation before the checksum is seen.
	length := min(binary.BigEndian.Uint64(header[len(magic)+4:]), 1<<62)
	body, err := io.ReadAll(io.LimitReader(r, int64(length)+sha256.Size))
	if err != nil {
		return nil, id, err
	}
	if uint64(len(body)) < length+sha256.Size {
		return nil, id, invalid("it is truncated")
	}
	sum := sha256.New()
	sum.Write(header)
	sum.Write(body[:length])
	id = ID(sum.Sum(nil))
	if id != ID(body[length:]) {
		return nil, id, invalid("it is corrupt: its checksum does not match")
	}
	s, err = parse(body[:length])
	if err == nil {
		s.baseless = v == 1
	}
	return s, id, err
}

// decoder reads a body. After a fault it returns zeros.
type decoder struct {
	rest []byte
	bad  bool
}

func (d *decoder) take(n uint64) []byte {
	d.bad = d.bad || n > uint64(len(d.rest))
	if d.bad {
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) number(most uint64) uint64 {
	v, n := binary.Uvarint(d.rest)
	d.bad = d.bad || n <= 0 || v > most
	if d.bad {
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

func (d *decoder) bytes() []byte { return d.take(d.number(uint64(len(d.rest)))) }

func (d *decoder) time() time.Time {
	seconds, n := binary.Varint(d.rest)
	d.bad = d.bad || n <= 0
	d.take(uint64(max(n, 0)))
	return time.Unix(seconds, int64(d.number(999_999_999))).UTC()
}

func parse(body []byte) (*Snapshot, error) {
	d, s := decoder{rest: body}, new(Snapshot)
	copy(s.Base[:], d.take(sha256.Size))
	s.Shell = string(d.bytes())
	for len(d.rest) > 0 && !d.bad {
		if Op(d.rest[0]) == opBase {
			s.Bases = append(s.Bases, d.base())
		} else {
			s.Records = append(s.Records, d.record())
		}
	}
	if d.bad {
		return nil, invalid("it is corrupt: record %d is malformed", len(s.Records)+len(s.Bases))
	}
	return s, nil
}

func (d *decoder) path() string {
	name := string(d.bytes())
	d.bad = d.bad || !path.IsAbs(name) || path.Clean(name) != name
	return name
}

func (d *decoder) record() Record {
	r := Record{Op: Op(d.take(1)[0]), Path: d.path()}
	switch r.Op {
	case opDelete:
		return r
	case opDir, opFile, opAppend, opSymlink, opFifo, opLink, opAttrs:
	default:
		d.bad = true
	}
	r.Mode = goMode(d.number(0o7777))
	r.Mtime, r.Atime = d.time(), d.time()
	r.Keep = int64(d.number(1 << 62))
	r.Data = [][]byte{d.bytes()}
	return r
}
