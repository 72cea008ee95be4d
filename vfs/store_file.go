package vfs

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
)

// uploadTime bounds the upload in Close, which has no context of its own.
const uploadTime = 5 * time.Minute

// openObject is what the open files of one object share.
type openObject struct {
	layer *storeLayer
	path  string // in the store
	name  string // in the layer's scratch
	files int
	dirty atomic.Bool // whether it has changed since it was last stored
}

func (o *openObject) size() int64 {
	info, _ := o.layer.scratch.Stat(context.Background(), o.name) // It is there while it is open.
	return info.Size
}

// get returns a file's content, with what was written to it and is not stored yet.
func (s *storeLayer) get(ctx context.Context, path string) ([]byte, error) {
	if object := s.open[path]; object != nil {
		return ReadFile(ctx, s.scratch, object.name)
	}
	data, err := s.store.Get(ctx, s.key(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fs.ErrNotExist
	}
	return data, storeError(ctx, err)
}

func (s *storeLayer) copyObject(ctx context.Context, from, to string) error {
	data, err := s.get(ctx, from)
	if err != nil {
		return err
	}
	return s.put(ctx, to, bytes.NewReader(data))
}

func (s *storeLayer) moveFile(ctx context.Context, oldpath, newpath string) error {
	object := s.open[oldpath]
	err := s.copyObject(ctx, oldpath, newpath)
	if err == nil {
		err = s.remove(ctx, oldpath)
	}
	if err != nil {
		return err
	}
	delete(s.open, newpath)
	if object != nil {
		object.path, s.open[newpath] = newpath, object
	}
	return nil
}

func (s *storeLayer) Open(ctx context.Context, path string, flag Flag, _ fs.FileMode) (file File, err error) {
	err = s.with(ctx, func() error {
		info, err := s.describe(path)
		switch {
		case err != nil && flag&Create == 0:
			return err
		case info.IsDir():
			file = &readOnlyFile{info}
			return nil
		}
		file, err = s.openFile(ctx, path, info, flag)
		return err
	})
	return file, err
}

// openFile opens a copy in memory of an object, which info describes if it exists.
func (s *storeLayer) openFile(ctx context.Context, path string, info Info, flag Flag) (File, error) {
	object, emptied := s.open[path], !info.exists() || flag&Truncate != 0
	if object == nil {
		s.opened++
		object = &openObject{layer: s, path: path, name: "/" + strconv.Itoa(s.opened)}
		if err := s.download(ctx, object, info.Size, emptied); err != nil {
			_ = s.scratch.Remove(ctx, object.name) // It may not have been made.
			return nil, err
		}
	}
	f, err := s.scratch.Open(ctx, object.name, flag&^Exclusive, 0)
	if err != nil {
		return nil, err
	}
	if !info.exists() {
		s.note(path, Object{ModTime: time.Now()})
		info, _ = s.describe(path)
	}
	if emptied {
		object.dirty.Store(true)
	}
	object.files++
	s.open[path] = object
	return &storeFile{File: f, object: object, info: info, writes: flag&Write != 0 || emptied, ctx: context.WithoutCancel(ctx)}, nil
}

func (s *storeLayer) download(ctx context.Context, object *openObject, size int64, empty bool) (err error) {
	var data []byte
	if !empty {
		if err := s.scratch.fits(budget.From(ctx), size); err != nil {
			return err
		}
		data, err = s.get(ctx, object.path)
		if err != nil {
			return err
		}
	}
	return WriteFile(ctx, s.scratch, object.name, data, 0o644)
}

// storeFile is an open object. Closing it stores what was written.
type storeFile struct {
	File
	object *openObject
	info   Info
	writes bool
	ctx    context.Context // has the values of the one that opened it, and never ends
}

func (f *storeFile) Stat() (Info, error) {
	current, err := f.File.Stat()
	info := f.info
	info.Size = current.Size
	return info, err
}

func (f *storeFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	if n > 0 {
		f.object.dirty.Store(true)
	}
	return n, err
}

func (f *storeFile) Truncate(size int64) error {
	err := f.File.Truncate(size)
	if err == nil {
		f.object.dirty.Store(true)
	}
	return err
}

func (f *storeFile) Close() error {
	if err := f.File.Close(); err != nil {
		return err
	}
	object, s := f.object, f.object.layer
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	ctx, cancel := context.WithTimeout(f.ctx, uploadTime)
	defer cancel()
	var err error
	named := s.open[object.path] == object
	if named && f.writes && object.dirty.Swap(false) {
		err = s.copyObject(ctx, object.path, object.path)
	}
	if err != nil {
		s.listed = time.Time{} // The listing may show a file that was never stored.
	}
	object.files--
	if object.files == 0 {
		_ = s.scratch.Remove(ctx, object.name) // It is there, and ours.
		if named {
			delete(s.open, object.path)
		}
	}
	return failed("close", object.path, err)
}
