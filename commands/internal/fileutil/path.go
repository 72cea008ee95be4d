package fileutil

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// Join puts a slash between dir and name unless one is there. It cleans nothing,
// since messages show paths as they were typed.
func Join(dir, name string) string {
	if dir == "" || dir[len(dir)-1] == '/' {
		return dir + name
	}
	return dir + "/" + name
}

// TrimSlashes drops a path's trailing slashes, but keeps the root.
func TrimSlashes(name string) string {
	if trimmed := strings.TrimRight(name, "/"); trimmed != "" || name == "" {
		return trimmed
	}
	return "/"
}

// Base is basename(1).
func Base(name string) string {
	name = TrimSlashes(name)
	if name == "/" {
		return name
	}
	return name[strings.LastIndexByte(name, '/')+1:]
}

// Dir is dirname(1).
func Dir(name string) string {
	name = TrimSlashes(name)
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return TrimSlashes(name[:i+1])
	}
	return "."
}

// Existence says how much of a path must exist for Canonical.
type Existence uint8

// The choices are those of readlink -f, -e and -m.
const (
	AllButLast Existence = iota
	AllExist
	NoneNeed
)

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// Canonical returns the absolute path of name with no ".", ".." or symbolic link in it.
func Canonical(c *tool.Call, name string, need Existence) (string, error) {
	if name == "" {
		return "", fs.ErrNotExist
	}
	done, links := []byte(c.Dir), 0
	for {
		if name[0] == '/' || string(done) == "/" {
			done = done[:0]
		}
		var target string
		for target == "" && name != "" {
			part, rest, slash := strings.Cut(name, "/")
			name = rest
			switch part {
			case "", ".":
				continue
			case "..":
				done = dropLast(done)
				continue
			}
			done = append(append(done, '/'), part...)
			info, err := c.Lstat(string(done))
			switch {
			case err == nil && info.IsSymlink() && links < maxLinks:
				target, done, links = Readlink(c, string(done)), dropLast(done), links+1
				if slash {
					target += "/"
				}
			case need == NoneNeed:
			case err == nil && info.IsSymlink():
				return "", vfs.ErrLoop
			case err == nil && slash && !info.IsDir():
				return "", vfs.ErrNotDir
			case err != nil && (need == AllExist || strings.Trim(rest, "/") != "" || !errors.Is(err, fs.ErrNotExist)):
				return "", err
			}
		}
		if target == "" {
			return "/" + strings.TrimPrefix(string(done), "/"), nil
		}
		name = target + name
	}
}

func dropLast(path []byte) []byte {
	for len(path) > 0 && path[len(path)-1] != '/' {
		path = path[:len(path)-1]
	}
	return path[:max(len(path)-1, 0)]
}

// Relative returns the way from the directory base to target. Both are canonical.
func Relative(base, target string) string {
	up := 0
	for ; !Within(base, target); up++ {
		base = path.Dir(base)
	}
	return path.Clean(strings.Repeat("../", up) + strings.TrimPrefix(target[len(base):], "/"))
}

// Within reports whether the canonical path name is dir or lies below it.
func Within(dir, name string) bool { return name == dir || strings.HasPrefix(name, Join(dir, "")) }

// Same reports whether two names lead to one file. It goes by their paths on a
// back end that has no inode numbers.
func Same(c *tool.Call, aName string, a vfs.Info, bName string, b vfs.Info) bool {
	if a.Inode != 0 || b.Inode != 0 {
		return vfs.SameFile(a, b)
	}
	aPath, aErr := Canonical(c, aName, AllExist)
	bPath, bErr := Canonical(c, bName, AllExist)
	return aErr == nil && bErr == nil && aPath == bPath && a.Mode.Type() == b.Mode.Type()
}
