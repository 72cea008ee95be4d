package snapshot

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system/basis"
	"github.com/vbash-dev/vbash/internal/system/superuser"
	"github.com/vbash-dev/vbash/vfs"
)

// Capture returns the snapshot of after. It is a delta if before, an older fork that
// was saved as the snapshot base, is not nil and can be built on. Like m's methods, it
// aborts at a limit.
func Capture(m *budget.Meter, before vfs.FS, base ID, after vfs.FS) (*Snapshot, error) {
	ctx := superuser.With(m.Context())
	after, err := vfs.Fork(ctx, after)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Base: base}
	remembered := basis.Of(after)
	var isDelta bool
	if before != nil {
		s.Bases, isDelta = newBases(basis.Of(before), remembered)
	}
	if isDelta {
		before, err = vfs.Fork(ctx, before)
	} else {
		s = &Snapshot{Bases: remembered.Bases}
		before, err = Blank(ctx, after)
	}
	if err != nil {
		return nil, err
	}
	s.Records, err = records(ctx, m, Baseline(before, after), after)
	return s, err
}

// records returns the steps that turn before into after.
func records(ctx context.Context, m *budget.Meter, before, after vfs.FS) ([]Record, error) {
	changes, err := vfs.Changes(ctx, before, after)
	if err != nil {
		return nil, err
	}
	c := capture{m: m, before: before, after: after, firstName: map[[2]uint64]string{}, gone: map[string]bool{}}
	var records []Record
	for _, change := range changes {
		m.Check()
		if change.Before.IsDir() && !change.After.IsDir() {
			c.gone[change.Path] = true
		}
		if c.gone[path.Dir(change.Path)] {
			continue
		}
		r, err := c.record(ctx, &change)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

// Blank returns a fork of fsys with nothing written to it, for Apply to fill.
func Blank(ctx context.Context, fsys vfs.FS) (vfs.FS, error) {
	blank, err := vfs.Fork(superuser.With(ctx), fsys)
	if err != nil {
		return nil, err
	}
	return blank, vfs.Rollback(ctx, blank, nil)
}

// Baseline returns before, the older of two forks, without the edits that the host has
// made since to files that after has changed. Compare after with that.
func Baseline(before, after vfs.FS) vfs.FS { return basis.Baseline(before, after).(vfs.FS) }

type capture struct {
	m             *budget.Meter
	before, after vfs.FS
	firstName     map[[2]uint64]string // of each file with hard links
	gone          map[string]bool      // directories, whose entries go with them
}

func hardLinked(info vfs.Info) bool { return !info.IsDir() && info.Links > 1 }

func (c *capture) record(ctx context.Context, change *vfs.Change) (r Record, err error) {
	info := change.After
	r = Record{Path: change.Path, Mode: info.Mode &^ fs.ModeType, Mtime: info.ModTime, Atime: info.AccessTime}
	if id := [2]uint64{info.Device, info.Inode}; hardLinked(info) && info.Inode != 0 {
		if first, ok := c.firstName[id]; ok {
			r.Op, r.Data = opLink, [][]byte{[]byte(first)}
			return r, nil
		}
		c.firstName[id] = r.Path
	}
	// A file with several names is written afresh, since they may now pair up otherwise.
	inPlace := !hardLinked(change.Before) && !hardLinked(info)
	switch {
	case change.Kind == vfs.Deleted:
		r.Op = opDelete
	case info.IsDir():
		r.Op = opDir
	case change.Kind == vfs.Touched && inPlace:
		r.Op = opAttrs
	case info.IsSymlink():
		var target string
		target, err = vfs.Readlink(ctx, c.after, r.Path)
		r.Op, r.Data = opSymlink, [][]byte{[]byte(target)}
	case info.Mode&fs.ModeNamedPipe != 0:
		r.Op = opFifo
	case !info.IsRegular():
		err = &fs.PathError{Op: "save", Path: r.Path, Err: errors.ErrUnsupported}
	default:
		r.Op = opFile
		r.Data, err = c.pieces(ctx, c.after, r.Path, info.Size)
		if err == nil && inPlace && mayHaveGrown(change) {
			err = c.shorten(ctx, &r, change.Before.Size)
		}
	}
	return r, err
}

// mayHaveGrown reports whether it is worth looking if a change only appended.
func mayHaveGrown(change *vfs.Change) bool {
	// A lower layer may be another by the time of a load, so its bytes are not
	// built on. Only those in memory have the small inode numbers.
	const inMemory = 1 << 62
	old := change.Before
	return change.Kind == vfs.Modified && old.IsRegular() && old.Size > 0 && old.Size < change.After.Size && old.Inode < inMemory
}

// shorten turns r into an append if the old content starts the new.
func (c *capture) shorten(ctx context.Context, r *Record, oldSize int64) error {
	old, err := c.pieces(ctx, c.before, r.Path, oldSize)
	if err != nil {
		return err
	}
	rest := append([][]byte(nil), r.Data...)
	for _, piece := range old {
		for len(piece) > 0 {
			if len(rest) == 0 {
				return nil
			}
			n := min(len(piece), len(rest[0]))
			if !bytes.Equal(piece[:n], rest[0][:n]) {
				return nil
			}
			piece, rest[0] = piece[n:], rest[0][n:]
			if len(rest[0]) == 0 {
				rest = rest[1:]
			}
		}
	}
	r.Op, r.Keep, r.Data = opAppend, int64(size(old)), rest
	return nil
}

// pieces returns a file's content, without copying it if it can be lent.
func (c *capture) pieces(ctx context.Context, fsys vfs.FS, name string, size int64) (all [][]byte, err error) {
	f, err := fsys.Open(ctx, name, vfs.Read, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	lender, ok := f.(vfs.Lender)
	if !ok {
		data, err := budget.ReadAll(c.m, f, size)
		return [][]byte{data}, err
	}
	for {
		piece, err := lender.Lend()
		if err == io.EOF {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		all = append(all, piece)
	}
}
