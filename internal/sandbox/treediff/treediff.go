// Package treediff prints what changed between two file systems as a unified diff,
// with git's headers, so that patch also makes empty files, links and modes.
package treediff

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/gitpatch"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/vfs"
)

// Form says how a binary file is printed.
type Form int

// The forms.
const (
	Short Form = iota // by its name alone
	Whole             // as git's binary patch; this form is for git apply, so it only names git's own records
)

// Print returns the diff of those changes that lie in dir, which is clean, with names
// relative to it. Like m's methods, it aborts at a limit.
func Print(m *budget.Meter, before, after vfs.FS, changes []vfs.Change, dir string, form Form) (string, error) {
	p := printer{m: m, form: form}
	if form == Whole {
		changes, p.out = withoutHistory(m, changes, dir)
	}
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
	m    *budget.Meter
	form Form
	out  []byte
}

func (p *printer) file(name string, a, b side, contentDiffers bool) (err error) {
	if a.mode == b.mode && (a.mode == 0 || !contentDiffers) {
		return nil
	}
	mark := p.m.Held()
	var old, now []byte
	if contentDiffers {
		old, err = p.read(a)
		if err != nil {
			return err
		}
		now, err = p.read(b)
		if err != nil {
			return err
		}
	}
	oldName, newName := quote("a/"+name), quote("b/"+name)
	head := "diff --git " + oldName + " " + newName + "\n" + modeLines(a.mode, b.mode)
	binary := p.form == Whole && (bytes.IndexByte(old, 0) >= 0 || bytes.IndexByte(now, 0) >= 0)
	// From this line git checks binary content, and patch learns that a file is empty, or a link.
	switch {
	case binary:
		head += fmt.Sprintf("index %s..%s\n", blob(a, old), blob(b, now))
	case a.mode == symlink && b.mode == symlink:
		head += fmt.Sprintf("index %.7s..%.7s %o\n", blob(a, old), blob(b, now), symlink)
	case contentDiffers && len(old)+len(now) == 0:
		head += fmt.Sprintf("index %.7s..%.7s\n", blob(a, old), blob(b, now))
	}
	var body []byte
	if binary {
		body = gitpatch.AppendBinary(p.m, nil, old, now)
	} else {
		body = linediff.Unified(p.m, a.label(oldName), b.label(newName), old, now)
	}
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

// blob returns git's name for content.
func blob(s side, data []byte) string {
	if s.mode == 0 {
		return strings.Repeat("0", 2*sha1.Size)
	}
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", len(data))
	sum.Write(data)
	return fmt.Sprintf("%x", sum.Sum(nil))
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

// quote is git's quoting, and also quotes a name with a space, which patch could misread.
func quote(name string) string {
	quoted := gitpatch.Quote(name, false)
	if quoted == name && strings.Contains(name, " ") {
		return `"` + name + `"`
	}
	return quoted
}
