package knock

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/vfs"
)

// folder is a folder of a sandbox, for the length of one call. A script may have
// put anything there, so it reads only regular files of a bounded size.
type folder struct {
	ctx  context.Context
	fsys vfs.FS
	dir  string
}

const (
	maxBundleBytes  = 4 << 20
	maxBundleFiles  = 2000
	maxCatalogBytes = 16 << 20
)

func (f folder) path(name string) string { return path.Join(f.dir, name) }

func (f folder) sub(name string) folder { return folder{f.ctx, f.fsys, f.path(name)} }

func (f folder) has(name string) bool {
	_, err := vfs.Lstat(f.ctx, f.fsys, f.path(name))
	return err == nil
}

// read returns a file of at most limit bytes that, links followed, is in the folder.
func (f folder) read(name string, limit int) ([]byte, error) {
	root, err := vfs.Realpath(f.ctx, f.fsys, f.dir)
	if err != nil {
		return nil, err
	}
	target, err := vfs.Realpath(f.ctx, f.fsys, f.path(name))
	if err != nil {
		return nil, err
	}
	info, err := f.fsys.Stat(f.ctx, target)
	switch {
	case err != nil:
		return nil, err
	case !info.IsRegular():
		return nil, errors.New("is not a regular file")
	case !strings.HasPrefix(target, strings.TrimSuffix(root, "/")+"/"):
		return nil, errors.New("is a link that leads outside the bundle")
	}
	file, err := f.fsys.Open(f.ctx, target, vfs.Read, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	charge(f.ctx, int(min(info.Size, int64(limit))))
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("is too large: a bundle holds at most %d MiB", maxBundleBytes>>20)
	}
	return data, err
}

// list returns the paths of all that is in the folder and is not a folder.
func (f folder) list() ([]string, error) {
	var files []string
	for dirs, seen := []string{"."}, 0; len(dirs) > 0; dirs = dirs[1:] {
		entries, err := f.fsys.ReadDir(f.ctx, f.path(dirs[0]))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		seen += len(entries)
		if seen > maxBundleFiles {
			return nil, fmt.Errorf("%s holds more than %d files", f.dir, maxBundleFiles)
		}
		for _, entry := range entries {
			if name := path.Join(dirs[0], entry.Name); entry.IsDir() {
				dirs = append(dirs, name)
			} else {
				files = append(files, name)
			}
		}
	}
	return files, nil
}

// write replaces the files that differ. All are written in full before any is
// renamed into place, so a full disk leaves the old ones as they were.
func (f folder) write(files map[string][]byte) error { return f.writeAs(files, 0o644) }

func (f folder) writeAs(files map[string][]byte, mode fs.FileMode) error {
	temporary := func(name string) string { return f.path(name) + ".knock-new" }
	var changed []string
	defer func() {
		for _, name := range changed {
			_ = f.fsys.Remove(context.WithoutCancel(f.ctx), temporary(name)) // it is gone unless something failed
		}
	}()
	for name, data := range files {
		if old, err := f.read(name, len(data)); err == nil && bytes.Equal(old, data) {
			continue
		}
		changed = append(changed, name)
		if err := vfs.MkdirAll(f.ctx, f.fsys, path.Dir(f.path(name)), 0o755); err != nil {
			return err
		}
		if err := vfs.WriteFile(f.ctx, f.fsys, temporary(name), data, mode); err != nil {
			return err
		}
	}
	for _, name := range changed {
		if err := f.fsys.Rename(f.ctx, temporary(name), f.path(name)); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes a file, and the folders that this leaves empty.
func (f folder) remove(name string) error {
	if err := f.fsys.Remove(f.ctx, f.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := vfs.Lstat(f.ctx, f.fsys, f.path(dir)); err != nil || !info.IsDir() || f.fsys.Remove(f.ctx, f.path(dir)) != nil {
			break
		}
	}
	return nil
}
