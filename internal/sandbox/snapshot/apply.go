package snapshot

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"

	"github.com/vbash-dev/vbash/internal/system/basis"
	"github.com/vbash-dev/vbash/vfs"
)

// Apply carries out records on a file system that Blank returned. It makes each
// path what its record says, whatever an overlay's lower layer has there by now.
func Apply(ctx context.Context, fsys vfs.FS, records []Record) error {
	a := applier{fsys: fsys, dirs: map[string]vfs.Attrs{}}
	for i := range records {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := a.apply(ctx, &records[i]); err != nil {
			return err
		}
	}
	for dir, attrs := range a.dirs {
		if err := setAttrs(ctx, fsys, dir, attrs); err != nil {
			return err
		}
	}
	return nil
}

type applier struct {
	fsys vfs.FS
	// dirs holds what to set last, since work in a directory changes its time.
	dirs    map[string]vfs.Attrs
	lastDir string // held the last record, and is known to be a directory
}

func (a *applier) apply(ctx context.Context, r *Record) error {
	attrs := vfs.Attrs{Mode: &r.Mode, ModTime: &r.Mtime, AccessTime: &r.Atime, NoFollow: true}
	if !a.isDir(ctx, path.Dir(r.Path)) {
		if r.Op == opDelete || r.Op == opAttrs {
			return nil
		}
		if err := a.makeDir(ctx, path.Dir(r.Path)); err != nil {
			return err
		}
	}
	info, err := vfs.Lstat(ctx, a.fsys, r.Path)
	exists := err == nil
	switch {
	case !exists && !errors.Is(err, fs.ErrNotExist):
		return err
	case !exists && (r.Op == opDelete || r.Op == opAttrs):
		return nil
	case r.Op == opAppend:
		if !exists || !info.IsRegular() || info.Size < r.Keep {
			return invalid("it is corrupt: %s is shorter than what is appended to", r.Path)
		}
		err = a.write(ctx, r, vfs.Write)
	case r.Op == opAttrs || r.Op == opDir && info.IsDir():
	default:
		err = a.replace(ctx, r, info, exists)
	}
	switch {
	case err != nil || r.Op == opDelete || r.Op == opLink:
		return err
	case r.Op == opDir:
		a.dirs[r.Path] = attrs
		return nil
	case r.Op == opSymlink || r.Op == opAttrs && info.IsSymlink():
		attrs.Mode = nil
	}
	return setAttrs(ctx, a.fsys, r.Path, attrs)
}

// isDir reports whether dir is a directory with no symbolic link on its way.
func (a *applier) isDir(ctx context.Context, dir string) bool {
	if dir == a.lastDir {
		return true
	}
	real, err := vfs.Realpath(ctx, a.fsys, dir+"/")
	a.lastDir = ""
	if err == nil && real == dir {
		a.lastDir = dir
	}
	return a.lastDir != ""
}

// makeDir restores a directory that the host has removed, or replaced with something else.
func (a *applier) makeDir(ctx context.Context, dir string) error {
	if parent := path.Dir(dir); parent != dir && !a.isDir(ctx, parent) {
		if err := a.makeDir(ctx, parent); err != nil {
			return err
		}
	}
	a.lastDir = ""
	if info, err := vfs.Lstat(ctx, a.fsys, dir); err == nil && !info.IsDir() {
		if err := a.fsys.Remove(ctx, dir); err != nil {
			return err
		}
	}
	return a.fsys.Mkdir(ctx, dir, 0o755)
}

// setAttrs is content with a back end that keeps none.
func setAttrs(ctx context.Context, fsys vfs.FS, name string, attrs vfs.Attrs) error {
	if err := vfs.SetAttrs(ctx, fsys, name, attrs); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// replace removes what is at a record's path, and makes what it describes.
func (a *applier) replace(ctx context.Context, r *Record, info vfs.Info, exists bool) error {
	if err := a.enter(ctx, path.Dir(r.Path)); err != nil {
		return err
	}
	if exists {
		if err := a.removeAll(ctx, r.Path, info); err != nil {
			return err
		}
	}
	switch r.Op {
	case opDir:
		return a.fsys.Mkdir(ctx, r.Path, 0o700)
	case opFile:
		return a.write(ctx, r, vfs.Write|vfs.Create|vfs.Exclusive)
	case opSymlink:
		return vfs.Symlink(ctx, a.fsys, string(bytes.Join(r.Data, nil)), r.Path)
	case opLink:
		return vfs.Link(ctx, a.fsys, string(bytes.Join(r.Data, nil)), r.Path)
	case opFifo:
		return vfs.Mkfifo(ctx, a.fsys, r.Path, 0o600)
	}
	return nil
}

// enter notes the time that a directory must end with.
func (a *applier) enter(ctx context.Context, dir string) error {
	if _, ok := a.dirs[dir]; ok {
		return nil
	}
	info, err := a.fsys.Stat(ctx, dir)
	a.dirs[dir] = vfs.Attrs{ModTime: &info.ModTime, AccessTime: &info.AccessTime}
	return err
}

// removeAll recurses no deeper than a path is long.
func (a *applier) removeAll(ctx context.Context, name string, info vfs.Info) error {
	if info.IsDir() {
		entries, err := a.fsys.ReadDir(ctx, name)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := a.removeAll(ctx, path.Join(name, entry.Name), entry); err != nil {
				return err
			}
		}
	}
	return a.fsys.Remove(ctx, name)
}

func (a *applier) write(ctx context.Context, r *Record, flag vfs.Flag) error {
	f, err := a.fsys.Open(ctx, r.Path, flag, 0o600)
	if err != nil {
		return err
	}
	if r.Op == opAppend {
		_, err = f.Seek(r.Keep, io.SeekStart)
	}
	for _, piece := range r.Data {
		if err == nil {
			_, err = f.Write(piece)
		}
	}
	return errors.Join(err, f.Close())
}

// Restore reads a whole snapshot and the deltas that follow it, to the end of r. It
// returns a fork of fsys with their files, and the last one's ID and shell state.
func Restore(ctx context.Context, fsys vfs.FS, r io.Reader) (restored vfs.FS, last ID, shell string, err error) {
	var bases []basis.Base
	for count := 0; ; count++ {
		s, id, err := Read(r)
		switch {
		case err == io.EOF && count == 0:
			err = invalid("it is empty")
		case err == io.EOF:
			// Loading has noted bases of its own, from the lower layers as they are now.
			basis.Set(restored, bases)
			return restored, last, shell, nil
		case err != nil:
		case s.Base == ID{}:
			bases = nil
			restored, err = Blank(ctx, fsys)
		case count == 0:
			err = invalid("it is a delta, and must follow the snapshot that it builds on")
		case s.Base != last:
			err = invalid("delta %d does not build on the snapshot before it", count)
		}
		if err == nil {
			err = Apply(ctx, restored, s.Records)
		}
		if err != nil {
			return nil, ID{}, "", err
		}
		last, shell = id, s.Shell
		bases = append(bases, basesOf(s, restored)...)
	}
}
