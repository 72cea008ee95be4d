// Package treediff prints what changed between two file systems as a unified diff,
// with git's headers, so that patch also makes empty files, links and modes.
package treediff

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/vfs"
)

// Print returns the diff of those changes that lie in dir, which is clean, with names
// relative to it. Like m's methods, it aborts at a limit.
func Print(m *budget.Meter, before, after vfs.FS, changes []vfs.Change, dir string) (string, error) {
	p := printer{m: m}
	// Deletions come first, since a new file may need the name of an old folder.
	for _, deletions := range []bool{true, false} {
		for _, change := range changes {
			name, inside := strings.CutPrefix(change.Path, strings.TrimSuffix(dir, "/")+"/")
			a := side{before, change.Path, gitMode(change.Before), change.Before.Size}
			b := side{after, change.Path, gitMode(change.After), change.After.Size}
			switch replaced := a.mode&typeBits != b.mode&typeBits; {
			case !inside || deletions && !replaced:
				continue
			case deletions:
				b.mode = 0
			case replaced:
				a.mode = 0
			}
			if err := p.file(name, a, b, change.Kind != vfs.Touched); err != nil {
				return "", err
			}
		}
	}
	return string(p.out), nil
}

// Git's types of file.
const (
	typeBits = 0o170000
	regular  = 0o100000
	symlink  = 0o120000
)

// gitMode is zero for what a diff cannot hold: nothing, a folder or a pipe.
func gitMode(info vfs.Info) fs.FileMode {
	switch {
	case info.Name == "":
	case info.IsSymlink():
		return symlink
	case info.IsRegular():
		return regular | info.Mode.Perm()
	}
	return 0
}

// side is a file before or after.
type side struct {
	fsys vfs.FS
	path string
	mode fs.FileMode
	size int64
}

func (s side) label(name string) string {
	if s.mode == 0 {
		return "/dev/null"
	}
	return name
}

type printer struct {
	m   *budget.Meter
	out []byte
}

func (p *printer) file(name string, a, b side, contentDiffers bool) (err error) {
	if a.mode == b.mode && (a.mode == 0 || !contentDiffers) {
		return nil
	}
	mark := p.m.Held()
	var old, now []byte
	if contentDiffers {
		if old, err = p.read(a); err != nil {
			return err
		}
		if now, err = p.read(b); err != nil {
			return err
		}
	}
	oldName, newName := quote("a/"+name), quote("b/"+name)
	head := "diff --git " + oldName + " " + newName + "\n" + modeLines(a.mode, b.mode)
	// patch learns from this line that a file is empty, or a link.
	switch {
	case a.mode == symlink && b.mode == symlink:
		head += fmt.Sprintf("index %s..%s %o\n", blob(a, old), blob(b, now), symlink)
	case contentDiffers && len(old)+len(now) == 0:
		head += fmt.Sprintf("index %s..%s\n", blob(a, old), blob(b, now))
	}
	body := linediff.Unified(p.m, a.label(oldName), b.label(newName), old, now)
	p.m.FreeTo(mark)
	p.out = append(append(budget.Grow(p.m, p.out, len(head)+len(body), 1), head...), body...)
	return nil
}

func modeLines(a, b fs.FileMode) string {
	switch {
	case a == b:
		return ""
	case a == 0:
		return fmt.Sprintf("new file mode %o\n", uint32(b))
	case b == 0:
		return fmt.Sprintf("deleted file mode %o\n", uint32(a))
	}
	return fmt.Sprintf("old mode %o\nnew mode %o\n", uint32(a), uint32(b))
}

// blob returns git's short name for content.
func blob(s side, data []byte) string {
	if s.mode == 0 {
		return "0000000"
	}
	sum := sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data))
	return fmt.Sprintf("%x", sum[:4])[:7]
}

func (p *printer) read(s side) ([]byte, error) {
	ctx := p.m.Context()
	switch s.mode {
	case 0:
		return nil, nil
	case symlink:
		target, err := vfs.Readlink(ctx, s.fsys, s.path)
		return []byte(target), err
	}
	f, err := s.fsys.Open(ctx, s.path, vfs.Read, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	return budget.ReadAll(p.m, f, s.size)
}

// quote puts a name in C's quotes if patch could misread it.
func quote(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' || r == 0x7f }) {
		return name
	}
	out := []byte{'"'}
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ' || c == 0x7f:
			out = fmt.Appendf(out, `\%03o`, c)
		default:
			out = append(out, c)
		}
	}
	return string(out) + `"`
}
