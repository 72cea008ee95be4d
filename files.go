package vbash

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

var errNotRegular = errors.New("Not a regular file")

// ReadFile returns the content of a regular file as a script in this shell would see
// it: name may be relative, and the limits of a run apply.
func (s *Shell) ReadFile(ctx context.Context, name string) (data []byte, err error) {
	err = s.withFile(ctx, name, vfs.Read, func(m *budget.Meter, f vfs.File) error {
		info, err := f.Stat()
		if err == nil {
			data, err = budget.ReadAll(m, f, info.Size)
		}
		return err
	})
	return data, err
}

// WriteFile replaces the content of a regular file, and creates the file and its
// parents if need be. name may be relative, and the limits of a run and
// Config.OnWrite apply. A file that a limit has no room for keeps its old content.
func (s *Shell) WriteFile(ctx context.Context, name string, data []byte) error {
	return s.withFile(ctx, name, vfs.Write|vfs.Create, func(_ *budget.Meter, f vfs.File) error {
		if _, err := f.Write(data); err != nil {
			return err
		}
		return f.Truncate(int64(len(data)))
	})
}

// withFile opens a regular file under the limits of a run, and calls use. Pipes and devices
// are refused, since they could block or never end.
func (s *Shell) withFile(ctx context.Context, name string, flag vfs.Flag, use func(*budget.Meter, vfs.File) error) error {
	if err := s.await(ctx); err != nil {
		return err
	}
	defer s.unlock()
	if name != "" && !path.IsAbs(name) {
		name = s.session.Dir() + "/" + name
	}
	return underBudget(ctx, s.sandbox.limits, func(m *budget.Meter) error {
		ctx, fsys := m.Context(), s.sandbox.machine.FS
		info, err := fsys.Stat(ctx, name)
		switch dir, base := path.Split(name); {
		case errors.Is(err, fs.ErrNotExist) && flag&vfs.Create != 0 && base != "":
			err = vfs.MkdirAll(ctx, fsys, dir, 0o755)
		case err == nil && info.IsDir():
			err = &fs.PathError{Op: "open", Path: name, Err: vfs.ErrIsDir}
		case err == nil && !info.IsRegular():
			err = &fs.PathError{Op: "open", Path: name, Err: errNotRegular}
		}
		if err != nil {
			return err
		}
		f, err := fsys.Open(ctx, name, flag, 0o644)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }() // for an abort; the second Close is harmless
		if err := use(m, f); err != nil {
			return err
		}
		return f.Close()
	})
}
