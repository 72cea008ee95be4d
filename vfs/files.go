package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
)

// ReadFile returns a file's content.
func ReadFile(ctx context.Context, fsys FS, name string) ([]byte, error) {
	f, err := fsys.Open(ctx, name, Read, 0)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(f)
	return data, errors.Join(err, f.Close())
}

// WriteFile replaces a file's content, creating it with perm if it is missing.
func WriteFile(ctx context.Context, fsys FS, name string, data []byte, perm fs.FileMode) error {
	f, err := fsys.Open(ctx, name, Write|Create|Truncate, perm)
	if err != nil {
		return err
	}
	if _, err := f.Write(data); err != nil {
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
