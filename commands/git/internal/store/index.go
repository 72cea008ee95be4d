package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/vfs"
)

// Entry is a line of the index.
type Entry struct {
	File
	Stage int // 0, or in a conflict 1 for the base, 2 for ours and 3 for theirs
	Stat  Stat

	AssumeUnchanged, SkipWorktree, IntentToAdd bool
	// Racy says that the file was as new as the index, so that an edit may have left its Stat as it was.
	Racy bool
}

// Stat is what the index remembers of a file, to tell without reading it that it has not changed.
type Stat struct {
	changed, modified             stamp
	device, inode, uid, gid, size uint32
}

type stamp struct{ seconds, nanoseconds uint32 }

func stampOf(t time.Time) stamp { return stamp{uint32(t.Unix()), uint32(t.Nanosecond())} }

func (s stamp) before(t stamp) bool {
	return s.seconds < t.seconds || s.seconds == t.seconds && s.nanoseconds < t.nanoseconds
}

// StatOf returns what to remember of a file.
func StatOf(info vfs.Info) Stat {
	return Stat{
		stampOf(info.ChangeTime), stampOf(info.ModTime),
		uint32(info.Device), uint32(info.Inode), uint32(info.UID), uint32(info.GID), uint32(info.Size),
	}
}

// Matches reports whether a file looks untouched. A mounted folder has inodes and owners of its
// own, and no time of change, so those cannot be compared with what git on the host recorded.
func (s Stat) Matches(info vfs.Info) bool {
	sameChange := s.changed == stampOf(info.ChangeTime) || info.ChangeTime.Equal(info.ModTime)
	// A size of zero is also how git marks an entry that cannot be trusted.
	return s.modified == stampOf(info.ModTime) && s.size == uint32(info.Size) && s.size != 0 && sameChange
}

// Index is the staging area.
type Index struct {
	Entries []Entry // in order of path, then of stage
	name    string
	loaded  vfs.Info
}

// The flags of an entry on disk.
const (
	flagAssumeValid  = 0x8000
	flagExtended     = 0x4000
	flagSkipWorktree = 0x4000
	flagIntentToAdd  = 0x2000
	nameMask         = 0xfff
	entryHeader      = 62
)

var errIndexCorrupt = errors.New("index file corrupt")

// ReadIndex reads an index file. A missing one is empty.
func (r *Repo) ReadIndex(name string) *Index {
	defer r.call.Meter.FreeTo(r.call.Meter.Held())
	index := &Index{name: name}
	index.loaded, _ = r.call.Stat(name) // Load tells whether it is missing.
	data, ok := r.Load(name)
	if !ok {
		return index
	}
	var err error
	index.Entries, err = decodeIndex(data, r.kept.Alloc)
	if err != nil {
		r.Die("%s", err)
	}
	written := stampOf(index.loaded.ModTime)
	for i := range index.Entries {
		index.Entries[i].Racy = !index.Entries[i].Stat.modified.before(written)
	}
	return index
}

// decodeIndex reads versions 2 to 4. go-git's decoder takes longer than all of git's status, and drops the assume-unchanged flag.
func decodeIndex(data []byte, charge func(int)) ([]Entry, error) {
	if len(data) < 12+idSize || string(data[:4]) != "DIRC" {
		return nil, errIndexCorrupt
	}
	body, sum := data[:len(data)-idSize], ID(data[len(data)-idSize:])
	version, count := binary.BigEndian.Uint32(body[4:]), int64(binary.BigEndian.Uint32(body[8:]))
	if version < 2 || version > 4 || count > int64(len(body)/entryHeader) || !sum.IsZero() && sum != sha1.Sum(body) {
		return nil, errIndexCorrupt
	}
	charge(int(count) * fileCost)
	entries := make([]Entry, count)
	rest, previous := body[12:], ""
	for i := range entries {
		e := &entries[i]
		size := e.decode(rest, version, previous)
		if size == 0 || size > len(rest) || e.Path < previous {
			return nil, errIndexCorrupt
		}
		if e.Mode == Directory {
			return nil, errors.New("a sparse index is not supported")
		}
		if !ValidPath(e.Path) {
			return nil, fmt.Errorf("invalid path '%s' in the index", e.Path)
		}
		charge(len(e.Path))
		rest, previous = rest[size:], e.Path
	}
	// The extensions whose names start with a capital are caches, and may be dropped.
	for len(rest) >= 8 {
		if rest[0] < 'A' || rest[0] > 'Z' {
			return nil, fmt.Errorf("the index extension %q is not supported", rest[:4])
		}
		rest = rest[min(8+int64(binary.BigEndian.Uint32(rest[4:])), int64(len(rest))):]
	}
	return entries, nil
}

// decode reads one entry, and returns its size, or 0 if it is damaged.
func (e *Entry) decode(data []byte, version uint32, previous string) int {
	if len(data) < entryHeader+2 {
		return 0
	}
	word := func(i int) uint32 { return binary.BigEndian.Uint32(data[4*i:]) }
	e.Stat = Stat{stamp{word(0), word(1)}, stamp{word(2), word(3)}, word(4), word(5), word(7), word(8), word(9)}
	e.Mode, e.ID = Mode(word(6)), ID(data[40:])
	flags, at := binary.BigEndian.Uint16(data[60:]), entryHeader
	e.Stage, e.AssumeUnchanged = int(flags>>12&3), flags&flagAssumeValid != 0
	if flags&flagExtended != 0 {
		more := binary.BigEndian.Uint16(data[at:])
		e.SkipWorktree, e.IntentToAdd = more&flagSkipWorktree != 0, more&flagIntentToAdd != 0
		at += 2
	}
	shared := ""
	if version == 4 { // A path is written as how much of the last one to drop, and what to add.
		drop := -1
		for more := true; more; at++ {
			if at == len(data) || drop > len(previous) {
				return 0
			}
			drop, more = (drop+1)<<7|int(data[at]&0x7f), data[at] >= 0x80
		}
		if drop > len(previous) {
			return 0
		}
		shared = previous[:len(previous)-drop]
	}
	length := bytes.IndexByte(data[at:], 0)
	if length < 0 {
		return 0
	}
	e.Path = shared + string(data[at:at+length])
	if version == 4 {
		return at + length + 1
	}
	return (at + length + 8) &^ 7
}

func encodeIndex(entries []Entry) []byte {
	data := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(len(entries)))
	data = slices.Grow(data, 100*len(entries))
	bit := func(set bool, flag uint16) uint16 {
		if set {
			return flag
		}
		return 0
	}
	for _, e := range entries {
		start, s := len(data), e.Stat
		for _, word := range [...]uint32{
			s.changed.seconds, s.changed.nanoseconds, s.modified.seconds, s.modified.nanoseconds,
			s.device, s.inode, uint32(e.Mode), s.uid, s.gid, s.size,
		} {
			data = binary.BigEndian.AppendUint32(data, word)
		}
		more := bit(e.SkipWorktree, flagSkipWorktree) | bit(e.IntentToAdd, flagIntentToAdd)
		flags := bit(e.AssumeUnchanged, flagAssumeValid) | bit(more != 0, flagExtended) | uint16(e.Stage<<12|min(len(e.Path), nameMask))
		data = binary.BigEndian.AppendUint16(append(data, e.ID[:]...), flags)
		if more != 0 {
			data[7] = 3
			data = binary.BigEndian.AppendUint16(data, more)
		}
		data = append(data, e.Path...)
		data = append(data, make([]byte, 8-(len(data)-start)%8)...)
	}
	sum := sha1.Sum(data)
	return append(data, sum[:]...)
}

func (r *Repo) replacedSinceRead(index *Index) bool {
	now, _ := r.call.Stat(index.name) // A missing file has the zero Info, as it had when it was read.
	return now.Inode != index.loaded.Inode || !now.ModTime.Equal(index.loaded.ModTime)
}

// CanWriteIndex reports whether WriteIndex is likely to succeed, for a write that may as well be left out.
func (r *Repo) CanWriteIndex(index *Index) bool {
	lock, err := r.call.OpenFile(index.name+".lock", vfs.Write|vfs.Create|vfs.Exclusive)
	if err != nil {
		return false
	}
	err = errors.Join(lock.Close(), r.call.FS.Remove(context.WithoutCancel(r.call.Ctx), index.name+".lock"))
	return err == nil && !r.replacedSinceRead(index)
}

// CheckUnlocked ends the command if another process holds the index, before any file is changed on its account.
func (r *Repo) CheckUnlocked(index *Index) {
	if r.Present(index.name + ".lock") {
		r.Die(lockedMessage, index.name+".lock")
	}
}

// WriteIndex stores the index, unless another process has done so since it was read.
func (r *Repo) WriteIndex(index *Index) {
	if r.replacedSinceRead(index) {
		r.Die("Unable to write '%s': another git process has changed it", index.name)
	}
	r.call.Meter.Room(len(index.Entries) * fileCost)
	r.Replace(index.name, encodeIndex(index.Entries))
	index.loaded, _ = r.call.Stat(index.name)
}

// from returns the entries whose paths sort at or after name.
func (x *Index) from(name string) []Entry {
	return x.Entries[sort.Search(len(x.Entries), func(i int) bool { return x.Entries[i].Path >= name }):]
}

// Stages returns the entries of a path: none, one, or those of a conflict.
func (x *Index) Stages(name string) []Entry {
	rest, n := x.from(name), 0
	for n < len(rest) && rest[n].Path == name {
		n++
	}
	return rest[:n]
}

// At returns a path's entry at one stage, which may not exist.
func (x *Index) At(name string, stage int) Entry {
	for _, e := range x.Stages(name) {
		if e.Stage == stage {
			return e
		}
	}
	return Entry{File: File{Path: name}}
}

// Tracks reports whether a path is in the index, at any stage.
func (x *Index) Tracks(name string) bool { return len(x.Stages(name)) > 0 }

// Below returns the entries in and below a directory.
func (x *Index) Below(dir string) []Entry {
	dir += "/"
	rest := x.from(dir)
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].Path, dir) })]
}

// Conflicts returns the paths that are not merged.
func (x *Index) Conflicts() []string {
	var names []string
	for i := range x.Entries {
		if x.Entries[i].Stage > 0 {
			names = append(names, x.Entries[i].Path)
		}
	}
	return slices.Compact(names)
}

// Update replaces all entries of each given path. An entry that does not exist removes its
// path. A new file takes the place of a directory of its name, and of a file where it needs one.
func (x *Index) Update(updates ...Entry) {
	type key struct {
		path  string
		stage int
	}
	replaced, latest := map[string]bool{}, map[key]Entry{}
	for _, e := range updates {
		replaced[e.Path] = true
		if !e.Exists() {
			continue
		}
		latest[key{e.Path, e.Stage}] = e
		for _, inside := range x.Below(e.Path) {
			replaced[inside.Path] = true
		}
		for dir := path.Dir(e.Path); dir != "."; dir = path.Dir(dir) {
			replaced[dir] = true
		}
	}
	kept := slices.DeleteFunc(slices.Clone(x.Entries), func(e Entry) bool { return replaced[e.Path] })
	x.Entries = slices.AppendSeq(kept, maps.Values(latest))
	slices.SortFunc(x.Entries, func(a, b Entry) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Stage-b.Stage) })
}

// Staged returns the files that a commit would have, leaving out conflicts.
func (x *Index) Staged() []File {
	files := make([]File, 0, len(x.Entries))
	for i := range x.Entries {
		if e := &x.Entries[i]; e.Stage == 0 && !e.IntentToAdd {
			files = append(files, e.File)
		}
	}
	return files
}
