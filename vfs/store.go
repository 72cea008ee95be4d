package vfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
)

// Store is a flat store of objects, such as an S3 bucket. A key is a path with no
// leading slash, and an empty object whose key ends in a slash stands for a folder.
// A Store must be safe for concurrent use, and return when its context ends.
type Store interface {
	// Get returns an object's content, or an error that wraps [fs.ErrNotExist].
	Get(ctx context.Context, key string) ([]byte, error)
	// Put creates or replaces an object, whole or not at all.
	Put(ctx context.Context, key string, data []byte) error
	// Delete removes an object. That there is none is no error.
	Delete(ctx context.Context, key string) error
	// List describes every object whose key starts with prefix, in any order.
	List(ctx context.Context, prefix string) ([]Object, error)
}

// Object describes an object of a [Store].
type Object struct {
	Key     string
	Size    int64
	ModTime time.Time
	Version string // anything that changes with the content, such as an ETag; may be empty
}

// listingAge is how long a listing of a store is trusted.
const listingAge = 10 * time.Second

// FromStore returns a file system of the objects in the folder dir of a store, or of all
// of them if dir is empty. It has no links, modes or times of its own.
//
// One listing of the whole folder answers every question about names for ten seconds.
// An open file is held in memory, and stored when it is closed. Put an [Overlay] on the
// result for checkpoints, and to store each file only once, with [Overlay.Apply].
func FromStore(store Store, dir string) FS {
	layer := &storeLayer{store: store, device: newDevice(), scratch: NewMemory(), open: map[string]*openObject{}}
	dir = strings.Trim(dir, "/")
	if dir != "" {
		layer.prefix = dir + "/"
	}
	layer.turn = make(chan struct{}, 1)
	return &resolver{layer: layer}
}

// storeLayer is the layer of FromStore. Its calls take turns.
type storeLayer struct {
	store   Store
	prefix  string
	device  uint64
	scratch *Memory // holds the open files

	turn    chan struct{} // held by the call that uses the fields below
	folders map[string]*storeFolder
	open    map[string]*openObject
	opened  int // how many objects have ever been opened
	listed  time.Time
}

type storeFolder struct {
	entries map[string]Info
	marked  bool // whether an object stands for it
}

func (s *storeLayer) key(path string) string { return s.prefix + path[1:] }

// storeError keeps the store's words, and lets only permission pass as a sentinel.
func storeError(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, fs.ErrPermission):
		return fs.ErrPermission
	}
	return fmt.Errorf("%w: %v", ErrIO, err) //nolint:errorlint
}

// refresh lists a store again. Other back ends remember nothing.
func refresh(ctx context.Context, fsys FS) error {
	s, ok := direct(fsys).(*storeLayer)
	if !ok {
		return nil
	}
	asked := time.Now()
	return s.with(ctx, func() error {
		if s.listed.After(asked) {
			return nil
		}
		return s.relist(ctx)
	})
}

// with calls do in its turn, with a listing that is fresh enough.
func (s *storeLayer) with(ctx context.Context, do func() error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if time.Since(s.listed) > listingAge {
		if err := s.relist(ctx); err != nil {
			return err
		}
	}
	return do()
}

func (s *storeLayer) relist(ctx context.Context) error {
	objects, err := s.store.List(ctx, s.prefix)
	if err != nil {
		return storeError(ctx, err)
	}
	s.folders = map[string]*storeFolder{"/": {entries: map[string]Info{}}}
	for _, object := range objects {
		name, inside := strings.CutPrefix(object.Key, s.prefix)
		name, isMarker := strings.CutSuffix(name, "/")
		switch {
		case !inside || name == "." || !fs.ValidPath(strings.ToValidUTF8(name, "?")):
			// No path leads to a key such as "a//b".
		case isMarker:
			s.folder("/" + name).marked = true
		default:
			s.note("/"+name, object)
		}
	}
	for path := range s.open {
		if _, err := s.describe(path); err != nil {
			s.note(path, Object{})
		}
	}
	s.listed = time.Now()
	return nil
}

// folder returns a folder of the listing, which it adds if need be.
func (s *storeLayer) folder(path string) *storeFolder {
	if s.folders[path] == nil {
		s.folders[path] = &storeFolder{entries: map[string]Info{}}
		s.folder(parentOf(path)).entries[baseName(path)] = s.folderInfo(path)
	}
	return s.folders[path]
}

func (s *storeLayer) folderInfo(path string) Info {
	return syntheticInfo(s.device, path, fs.ModeDir|0o755, 0, time.Time{})
}

// note adds a file to the listing, unless a folder has its name. Its inode follows its
// version, so that an overlay can tell two of one size and time apart.
func (s *storeLayer) note(path string, object Object) {
	if s.folders[path] == nil {
		info := syntheticInfo(s.device, path, 0o644, object.Size, object.ModTime)
		info.Inode = pathInode(path + "\x00" + object.Version)
		s.folder(parentOf(path)).entries[info.Name] = info
	}
}

func (s *storeLayer) describe(path string) (Info, error) {
	if path == "/" {
		return s.folderInfo(path), nil
	}
	var info Info
	if parent := s.folders[parentOf(path)]; parent != nil {
		info = parent.entries[baseName(path)]
	}
	if !info.exists() {
		return info, fs.ErrNotExist
	}
	if object := s.open[path]; object != nil {
		info.Size = object.size()
	}
	return info, nil
}

func (s *storeLayer) Stat(ctx context.Context, path string) (info Info, err error) {
	err = s.with(ctx, func() error {
		info, err = s.describe(path)
		return err
	})
	return info, err
}

func (s *storeLayer) ReadDir(ctx context.Context, dir string) (infos []Info, err error) {
	err = s.with(ctx, func() error {
		if s.folders[dir] == nil {
			return fs.ErrNotExist
		}
		for _, name := range slices.Sorted(maps.Keys(s.folders[dir].entries)) {
			info, _ := s.describe(join(dir, name)) // It is listed.
			infos = append(infos, info)
		}
		return nil
	})
	return infos, err
}

func (s *storeLayer) Mkdir(ctx context.Context, path string, _ fs.FileMode) error {
	return s.with(ctx, func() error { return s.mark(ctx, path) })
}

// mark stores the object that keeps a folder there when it is empty.
func (s *storeLayer) mark(ctx context.Context, path string) error {
	if err := s.store.Put(ctx, s.key(path)+"/", nil); err != nil {
		return storeError(ctx, err)
	}
	s.folder(path).marked = true
	return nil
}

func (s *storeLayer) put(ctx context.Context, path string, from io.Reader) error {
	data, err := io.ReadAll(from)
	if err != nil {
		return err
	}
	if err := s.store.Put(ctx, s.key(path), data); err != nil {
		return storeError(ctx, err)
	}
	s.note(path, Object{Size: int64(len(data)), ModTime: time.Now()})
	return nil
}

func (s *storeLayer) Remove(ctx context.Context, path string) error {
	return s.with(ctx, func() error { return s.remove(ctx, path) })
}

// remove is delete, and keeps the parent folder there if this was its last entry.
func (s *storeLayer) remove(ctx context.Context, path string) error {
	folder, parent := s.folders[path], s.folders[parentOf(path)]
	switch {
	case parent == nil:
		return fs.ErrNotExist
	case folder != nil && len(folder.entries) > 0:
		return ErrNotEmpty
	case len(parent.entries) == 1 && !parent.marked && parentOf(path) != "/":
		if err := s.mark(ctx, parentOf(path)); err != nil {
			return err
		}
	}
	return s.delete(ctx, path)
}

// delete removes a file or an empty folder.
func (s *storeLayer) delete(ctx context.Context, path string) error {
	key, folder := s.key(path), s.folders[path]
	if folder != nil {
		key += "/"
	}
	if folder == nil || folder.marked {
		if err := s.store.Delete(ctx, key); err != nil {
			return storeError(ctx, err)
		}
	}
	if parent := s.folders[parentOf(path)]; parent != nil {
		delete(parent.entries, baseName(path))
	}
	delete(s.folders, path)
	delete(s.open, path)
	return nil
}

func (s *storeLayer) Rename(ctx context.Context, oldpath, newpath string) error {
	return s.with(ctx, func() error {
		from, to := s.folders[oldpath], s.folders[newpath]
		_, errTo := s.describe(newpath)
		switch {
		case oldpath == newpath:
			return nil
		case within(newpath, oldpath):
			return fs.ErrInvalid
		case within(oldpath, newpath):
			return ErrNotEmpty
		case from == nil && to != nil:
			return ErrIsDir
		case from != nil && to == nil && errTo == nil:
			return ErrNotDir
		case to != nil && len(to.entries) > 0:
			return ErrNotEmpty
		}
		return s.move(ctx, oldpath, newpath)
	})
}

// move copies each object before it deletes it, so a failure loses nothing.
func (s *storeLayer) move(ctx context.Context, oldpath, newpath string) error {
	folder := s.folders[oldpath]
	if folder == nil {
		return s.moveFile(ctx, oldpath, newpath)
	}
	if err := s.mark(ctx, newpath); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(folder.entries)) {
		if err := s.move(ctx, join(oldpath, name), join(newpath, name)); err != nil {
			return err
		}
	}
	return s.remove(ctx, oldpath)
}
