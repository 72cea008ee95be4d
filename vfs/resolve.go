package vfs

import (
	"context"
	"errors"
	"io/fs"
	"strings"
)

// Realpath returns the name of an existing file with no symbolic links, "." or
// ".." elements or extra slashes, as realpath(3) does.
func Realpath(ctx context.Context, fsys FS, name string) (string, error) {
	var r resolved
	if err := r.find(ctx, direct(fsys), name, followAlways); err != nil {
		return "", pathError("realpath", name, err)
	}
	return r.path, nil
}

// resolved is where a name leads in any file system.
type resolved struct {
	ending
	path string // clean, with no symbolic links before its last element
	info Info   // if it exists
}

// walk resolves name by asking fsys only about clean paths with no symbolic links
// before their last element. It fails only if that element's directory is out of reach.
func (r *resolved) walk(ctx context.Context, fsys FS, name string, how follow) error {
	if err := checkName(name); err != nil {
		return err
	}
	for dir, symlinks, steps := "/", 0, 1; ; steps++ {
		// Every step walks its whole path, so a long name is quadratic.
		if steps%32 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		r.last, name, r.slash = cutElement(name)
		err := r.step(ctx, fsys, dir)
		switch {
		case errors.Is(err, fs.ErrNotExist) && !r.special():
			return missing(r.last, name)
		case err != nil:
			return cause(err)
		case r.info.IsSymlink() && (name != "" || how.applies(r.slash)):
			symlinks++
			if symlinks > maxSymlinks {
				return ErrLoop
			}
			target, err := Readlink(ctx, fsys, r.path)
			if err == nil {
				err = checkTarget(target)
			}
			if err != nil {
				return cause(err)
			}
			name = splice(target, name, r.slash)
			if name[0] == '/' {
				dir = "/"
			}
		case name == "":
			r.exists, r.mode = true, r.info.Mode
			return nil
		case !r.info.IsDir():
			return ErrNotDir
		default:
			dir = r.path
		}
	}
}

// find is walk for a file that must exist.
func (r *resolved) find(ctx context.Context, fsys FS, name string, how follow) error {
	if err := r.walk(ctx, fsys, name, how); err != nil {
		return err
	}
	return r.checkExisting()
}

// step describes the element r.last of dir.
func (r *resolved) step(ctx context.Context, fsys FS, dir string) (err error) {
	switch r.last {
	case "":
		r.last, r.path = "/", "/"
	case ".", "..":
		// No lookup in dir follows that would notice a lack of search permission.
		if info, err := Lstat(ctx, fsys, dir); err == nil && info.UID == userID && info.Mode&maySearch == 0 {
			return fs.ErrPermission
		}
		r.path = dir
		if r.last == ".." {
			r.path = parentOf(dir)
		}
	default:
		r.path = join(dir, r.last)
	}
	r.info, err = Lstat(ctx, fsys, r.path)
	return err
}

// join appends a relative path to a clean one.
func join(dir, rest string) string {
	switch {
	case rest == "":
		return dir
	case dir == "/":
		return "/" + rest
	}
	return dir + "/" + rest
}

// parentOf returns the directory that holds a clean path.
func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 1)] }

// below returns what follows dir in path, without a leading slash, and whether
// path is dir or lies in it. Both are clean.
func below(path, dir string) (rest string, ok bool) {
	switch {
	case dir == "/":
		return path[1:], true
	case !strings.HasPrefix(path, dir):
		return "", false
	case len(path) == len(dir):
		return "", true
	}
	return path[len(dir)+1:], path[len(dir)] == '/'
}
