package snapshot

import (
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"math"

	"github.com/vbash-dev/vbash/internal/system/basis"
	"github.com/vbash-dev/vbash/vfs"
)

// opBase starts the record of a base, which version 1 lacks.
const opBase Op = 'b'

// fileTypes pairs Unix's types of file, which are stored, with Go's. No type at all
// marks a base that is unknown.
var fileTypes = map[uint64]fs.FileMode{
	0o010000: fs.ModeNamedPipe, 0o020000: fs.ModeDevice | fs.ModeCharDevice, 0o040000: fs.ModeDir, 0o060000: fs.ModeDevice,
	0o100000: 0, 0o120000: fs.ModeSymlink, 0o140000: fs.ModeSocket,
}

// appendBaseHead appends all of a base's record but its content.
func appendBaseHead(b []byte, base *basis.Base) []byte {
	mode := unixMode(base.Mode)
	for unix, ours := range fileTypes {
		if ours == base.Mode.Type() && !base.Unknown {
			mode |= unix
		}
	}
	b = appendString(append(b, byte(opBase)), base.Path)
	b = appendTime(binary.AppendUvarint(b, mode), base.ModTime)
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(base.Size)), base.Inode)
	return binary.AppendUvarint(append(b, base.Digest[:]...), uint64(len(base.Content)))
}

func (d *decoder) base() basis.Base {
	d.take(1)
	base := basis.Base{Path: d.path()}
	mode := d.number(0o177777)
	fileType, known := fileTypes[mode&^0o7777]
	base.Mode, base.Unknown = fileType|goMode(mode), !known
	base.ModTime = d.time()
	base.Size = int64(d.number(1 << 62))
	base.Inode = d.number(math.MaxUint64)
	copy(base.Digest[:], d.take(sha256.Size))
	// A copy, so that one base does not keep the whole snapshot in memory.
	base.Content = append([]byte(nil), d.bytes()...)
	return base
}

// newBases returns the bases that after has and before lacks. It reports false if a
// delta cannot lead from one to the other: it can add bases, and not take them away.
func newBases(before, after basis.Basis) (added []basis.Base, ok bool) {
	old := make(map[string]*basis.Base, len(before.Bases))
	for i := range before.Bases {
		old[before.Bases[i].Path] = &before.Bases[i]
	}
	for _, base := range after.Bases {
		was := old[base.Path]
		if was == nil || string(appendBaseHead(nil, was)) != string(appendBaseHead(nil, &base)) {
			added = append(added, base)
		}
		delete(old, base.Path)
	}
	return added, len(old) == 0 && before.Applies == after.Applies
}

// basesOf returns the bases of a snapshot that has just been applied to fsys. In
// version 1 nothing is known of any path that it changed.
func basesOf(s *Snapshot, fsys vfs.FS) []basis.Base {
	if !s.baseless {
		return s.Bases
	}
	var unknown []basis.Base
	for _, base := range basis.Of(fsys).Bases {
		unknown = append(unknown, basis.Base{Path: base.Path, Unknown: true})
	}
	for _, r := range s.Records {
		unknown = append(unknown, basis.Base{Path: r.Path, Unknown: true})
	}
	return unknown
}
