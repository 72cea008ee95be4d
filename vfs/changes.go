package vfs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// Change is how one path differs between two file systems.
type Change struct {
	Path          string
	Kind          ChangeKind
	Before, After Info // zero on the side where the path does not exist
}

// ChangeKind says what happened to a path.
type ChangeKind string

// The kinds of change.
const (
	Created  ChangeKind = "created"
	Modified ChangeKind = "modified" // its type, bytes or link target
	Deleted  ChangeKind = "deleted"
	Touched  ChangeKind = "touched" // only its mode, times or hard links
)

// Changes lists the paths that differ between two file systems, sorted by path. A
// rename is a deletion and a creation, and a directory comes with all that is in it.
//
// Between forks of this package's file systems the cost follows the change, not the
// tree, and every name of a changed file is listed. Any others are walked in full.
func Changes(ctx context.Context, before, after FS) ([]Change, error) {
	before, after = still(ctx, before), still(ctx, after)
	c := comparison{before: newSide(before), after: newSide(after), seen: map[string]bool{}, linked: map[fileID]bool{}}
	if err := c.findLeads(before, after, "/"); err != nil {
		return nil, err
	}
	for len(c.leads) > 0 {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		next := c.leads[len(c.leads)-1]
		c.leads = c.leads[:len(c.leads)-1]
		if err := c.compare(ctx, next); err != nil {
			return nil, pathError("compare", next.path, cause(err))
		}
	}
	slices.SortFunc(c.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(c.changes, func(a, b Change) bool { return a.Path == b.Path }), nil
}

type comparison struct {
	before, after side
	leads         []lead
	seen          map[string]bool // the paths that were compared, and whether deeply
	linked        map[fileID]bool // the files whose other names were noted
	changes       []Change
}

// lead is a path that may have changed.
type lead struct {
	path string
	deep bool // whether all that is below it must be compared too
}

// side is one of the file systems of a comparison.
type side struct {
	layer FS
	dirs  map[string]bool // whether each path is a directory, with no link on the way
}

func newSide(fsys FS) side { return side{direct(fsys), map[string]bool{"/": true}} }

// still returns a fork of fsys if that is cheap, so that running scripts cannot change it
// during a comparison. Otherwise it returns fsys itself.
func still(ctx context.Context, fsys FS) FS {
	if _, foreign := fsys.(ForkFS); !foreign {
		if fork, err := Fork(ctx, fsys); err == nil {
			return fork
		}
	}
	return fsys
}

// lstat describes the file whose real path is path, if there is one.
func (s side) lstat(ctx context.Context, path string) (info Info, ok bool, err error) {
	parent := parentOf(path)
	if _, known := s.dirs[parent]; !known {
		info, _, err := s.lstat(ctx, parent)
		if err != nil {
			return info, false, err
		}
		s.dirs[parent] = info.IsDir()
	}
	if !s.dirs[parent] {
		return info, false, nil
	}
	info, err = Lstat(ctx, s.layer, path)
	if errors.Is(err, fs.ErrNotExist) {
		return Info{}, false, nil
	}
	return info, err == nil, err
}

func (c *comparison) compare(ctx context.Context, l lead) error {
	if deep, seen := c.seen[l.path]; deep || seen && !l.deep {
		return nil
	}
	c.seen[l.path] = l.deep
	if len(l.path) >= maxPath {
		return ErrNameTooLong
	}
	before, was, err := c.before.lstat(ctx, l.path)
	if err != nil {
		return err
	}
	after, is, err := c.after.lstat(ctx, l.path)
	if err != nil {
		return err
	}
	change := Change{Path: l.path, Before: before, After: after}
	switch {
	case was && is:
		change.Kind, err = c.kind(ctx, &change)
		if err != nil {
			return err
		}
	case was:
		change.Kind = Deleted
	case is:
		change.Kind = Created
	}
	if change.Kind != "" {
		c.changes = append(c.changes, change)
	}
	if change.Kind != "" && is && hardLinked(after) {
		if err := c.addOtherNames(l.path, after); err != nil {
			return err
		}
	}
	if !l.deep && before.IsDir() == after.IsDir() && before.Inode == after.Inode {
		return nil // the same directory, whose changed entries have leads of their own
	}
	return errors.Join(c.addEntries(ctx, c.before, l, before), c.addEntries(ctx, c.after, l, after))
}

func (c *comparison) addEntries(ctx context.Context, s side, dir lead, info Info) error {
	if !info.IsDir() {
		return nil
	}
	infos, err := s.layer.ReadDir(ctx, dir.path)
	for _, info := range infos {
		c.leads = append(c.leads, lead{join(dir.path, info.Name), dir.deep})
	}
	return err
}

func hardLinked(info Info) bool { return !info.IsDir() && info.Links > 1 }

// kind compares a path that exists on both sides. It returns "" for no change.
func (c *comparison) kind(ctx context.Context, change *Change) (ChangeKind, error) {
	a, b := &change.Before, &change.After
	if a.Mode.Type() != b.Mode.Type() {
		return Modified, nil
	}
	if equal, err := sameContent(ctx, c.before.layer, c.after.layer, change); !equal {
		return Modified, err
	}
	if a.Mode != b.Mode || !a.ModTime.Equal(b.ModTime) || !a.AccessTime.Equal(b.AccessTime) ||
		(hardLinked(*a) || hardLinked(*b)) && !c.seen[change.Path] {
		return Touched, nil
	}
	return "", nil
}

// sameContent compares the bytes or link targets of a path that has one type in two layers.
func sameContent(ctx context.Context, before, after FS, change *Change) (bool, error) {
	path := change.Path
	switch {
	case change.Before.IsSymlink():
		a, errA := Readlink(ctx, before, path)
		b, errB := Readlink(ctx, after, path)
		return a == b, errors.Join(errA, errB)
	case !change.Before.IsRegular() || sameSource(before, after, path):
		return true, nil
	case change.Before.Size != change.After.Size:
		return false, nil
	}
	a, err := before.Open(ctx, path, Read, 0)
	if err != nil {
		return false, err
	}
	defer func() { _ = a.Close() }() // it was only read
	b, err := after.Open(ctx, path, Read, 0)
	if err != nil {
		return false, err
	}
	defer func() { _ = b.Close() }()
	return sameBytes(ctx, a, b)
}

// sameBytes compares two files. Bytes that both lend from one place are not read.
func sameBytes(ctx context.Context, a, b File) (bool, error) {
	left, right := pieceReader{file: a}, pieceReader{file: b}
	for ctx.Err() == nil {
		if err := errors.Join(left.fill(), right.fill()); err != nil {
			return false, err
		}
		n := min(len(left.rest), len(right.rest))
		if n == 0 {
			return len(left.rest) == len(right.rest), nil
		}
		if &left.rest[0] != &right.rest[0] && !bytes.Equal(left.rest[:n], right.rest[:n]) {
			return false, nil
		}
		left.rest, right.rest = left.rest[n:], right.rest[n:]
	}
	return false, context.Cause(ctx)
}

type pieceReader struct {
	file      File
	buf, rest []byte
}

// fill leaves rest empty only at the end of the file.
func (r *pieceReader) fill() (err error) {
	for len(r.rest) == 0 && err == nil {
		if lender, ok := r.file.(Lender); ok {
			r.rest, err = lender.Lend()
			continue
		}
		if r.buf == nil {
			r.buf = make([]byte, 32<<10)
		}
		var n int
		n, err = r.file.Read(r.buf)
		r.rest = r.buf[:n]
	}
	if err == io.EOF {
		return nil
	}
	return err
}
