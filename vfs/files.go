package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
)

// boundFile gives up when its context ends, on a named pipe too.
type boundFile struct {
	ctx  context.Context
	file File
}

func (f boundFile) Read(p []byte) (int, error) {
	if blocker, ok := f.file.(Blocker); ok {
		return blocker.ReadContext(f.ctx, p)
	}
	if f.ctx.Err() != nil {
		return 0, context.Cause(f.ctx)
	}
	return f.file.Read(p)
}

func (f boundFile) Write(p []byte) (int, error) {
	if blocker, ok := f.file.(Blocker); ok {
		return blocker.WriteContext(f.ctx, p)
	}
	return f.file.Write(p)
}

// ReadFile returns a file's content.
func ReadFile(ctx context.Context, fsys FS, name string) ([]byte, error) {
	f, err := fsys.Open(ctx, name, Read, 0)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(boundFile{ctx, f})
	return data, errors.Join(err, f.Close())
}

// WriteFile replaces a file's content, creating it with perm if it is missing.
func WriteFile(ctx context.Context, fsys FS, name string, data []byte, perm fs.FileMode) error {
	f, err := fsys.Open(ctx, name, Write|Create|Truncate, perm)
	if err != nil {
		return err
	}
	if _, err := (boundFile{ctx, f}).Write(data); err != nil {
		_ = f.Close() // the write's error says more
		return err
	}
	return f.Close()
}

// MkdirAll creates a directory and its missing parents.
func MkdirAll(ctx context.Context, fsys FS, name string, perm fs.FileMode) error {
	if info, err := fsys.Stat(ctx, name); err == nil && info.IsDir() {
		return nil
	}
	name = strings.TrimRight(name, "/")
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' {
			continue
		}
		if err := fsys.Mkdir(ctx, name[:end], perm); err != nil {
			if info, statErr := fsys.Stat(ctx, name[:end]); statErr != nil || !info.IsDir() {
				return err
			}
		}
	}
	return nil
}
