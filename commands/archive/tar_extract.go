package archive

import (
	"archive/tar"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// extractor unpacks members.
type extractor struct {
	*tarRun
	entered  string
	existing string // the option that says what becomes of a file that exists
	dirs     []member
	links    []member
}

func (t *tarRun) extract() {
	x := &extractor{tarRun: t, existing: t.c.Last("k", "skip-old-files", "keep-newer-files", "overwrite", "U")}
	t.read(x.unpack)
	// A link that leads out of the tree is made last, so that no member is written through it.
	for _, m := range x.links {
		x.create(m)
	}
	for _, m := range slices.Backward(x.dirs) {
		x.restore(m)
	}
}

func hasDotDot(name string) bool { return strings.Contains("/"+name+"/", "/../") }

// keep returns what is needed of a member after the archive has been read.
func (x *extractor) keep(m member) member {
	x.c.Meter.Alloc(len(m.Name) + len(m.Linkname) + entryCost)
	return member{dir: m.dir, Header: &tar.Header{
		Typeflag: m.Typeflag, Name: strings.Clone(m.Name), Linkname: strings.Clone(m.Linkname), Mode: m.Mode, ModTime: m.ModTime,
	}}
}

func (x *extractor) unpack(m member) {
	c := x.c
	if m.dir != x.entered {
		x.enter(m.dir)
		x.entered = m.dir
	}
	if hasDotDot(m.stored) && !c.Has("P") {
		x.errorf("%s: Member name contains '..'", x.quoteColon(m.stored))
		return
	}
	x.show(m.Header, m.stored)
	if strings.HasSuffix(m.Name, "/") && m.Typeflag == tar.TypeReg {
		m.Typeflag = tar.TypeDir
	}
	m.Name = fileutil.TrimSlashes(m.Name)
	leadsOut := func(link member) bool { return link.Name == m.Linkname && link.dir == m.dir }
	switch {
	case c.Has("O"):
		_, _ = pump(c, c.Out, m.content) // a failure comes again with the next header
	case m.Typeflag == tar.TypeSymlink && !c.Has("P") && (strings.HasPrefix(m.Linkname, "/") || hasDotDot(m.Linkname)),
		m.Typeflag == tar.TypeLink && slices.ContainsFunc(x.links, leadsOut):
		x.links = append(x.links, x.keep(m))
	default:
		x.create(m)
	}
}

func (x *extractor) mode(m member) fs.FileMode {
	mode := modeOf(m.Header)
	if x.c.Last("p", "no-same-permissions") != "p" {
		mode &^= x.c.Umask | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
	}
	return mode
}

func (x *extractor) restore(m member) {
	modified := m.ModTime
	if x.c.Has("m") {
		modified = time.Time{}
	}
	if err := restore(x.c, under(m.dir, m.Name), x.mode(m), modified); err != nil && !fileutil.Missing(err) {
		x.fail(m.Name, "Cannot utime", err)
	}
}

func (x *extractor) create(m member) {
	c, path := x.c, under(m.dir, m.Name)
	what, err := x.make(m, path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := vfs.MkdirAll(c.Ctx, c.FS, c.Path(fileutil.Dir(path)), 0o777&^c.Umask); err != nil {
			x.fail(fileutil.Dir(m.Name), "Cannot mkdir", err)
		}
		what, err = x.make(m, path)
	}
	if errors.Is(err, fs.ErrExist) {
		switch old, _ := c.Lstat(path); {
		case old.IsDir() && m.Typeflag == tar.TypeDir:
			if err = nil; c.Has("no-overwrite-dir") || x.existing == "k" || x.existing == "skip-old-files" {
				return
			}
		case x.spares(m, old):
			return
		case x.existing != "k" && remove(c, path) == nil:
			what, err = x.make(m, path)
		}
	}
	switch {
	case err != nil:
		x.fail(m.Name, what, err)
	case m.Typeflag == tar.TypeDir:
		x.dirs = append(x.dirs, x.keep(m))
	case m.Typeflag != tar.TypeLink:
		x.restore(m)
	}
}

// spares reports whether a file that is in a member's way is to stay, with no error.
func (x *extractor) spares(m member, old vfs.Info) bool {
	switch {
	case x.existing == "skip-old-files":
		if x.verbosity > 0 {
			x.warn("existing-file", "%s: skipping existing file", m.Name)
		}
		return true
	case x.existing == "keep-newer-files" && !old.IsDir() && old.ModTime.Unix() >= m.ModTime.Unix():
		x.warn("ignore-newer", "Current %s is newer or same age", tool.QuoteText(m.Name))
		return true
	case m.Typeflag == tar.TypeLink:
		target, err := x.c.Lstat(under(m.dir, m.Linkname))
		return err == nil && vfs.SameFile(target, old)
	}
	return false
}

// make tries once to create a member's file. what says how to word a failure.
func (x *extractor) make(m member, path string) (what string, err error) {
	c, mode := x.c, x.mode(m).Perm()
	path = c.Path(path)
	switch m.Typeflag {
	case tar.TypeDir:
		return "Cannot mkdir", c.FS.Mkdir(c.Ctx, path, mode|0o700)
	case tar.TypeSymlink:
		return "Cannot create symlink to " + tool.QuoteText(m.Linkname), vfs.Symlink(c.Ctx, c.FS, m.Linkname, path)
	case tar.TypeLink:
		return "Cannot hard link to " + tool.QuoteText(m.Linkname), vfs.Link(c.Ctx, c.FS, c.Path(under(m.dir, m.Linkname)), path)
	case tar.TypeFifo:
		return "Cannot mkfifo", vfs.Mkfifo(c.Ctx, c.FS, path, mode)
	case tar.TypeChar, tar.TypeBlock:
		return "Cannot mknod", vfs.ErrNotPermitted
	}
	flag := vfs.Exclusive
	if x.existing == "overwrite" {
		if old, err := c.Lstat(path); err == nil && old.IsRegular() {
			flag = vfs.Truncate
		}
	}
	file, err := c.FS.Open(c.Ctx, path, vfs.Write|vfs.Create|flag, mode)
	if err == nil {
		_ = fill(c, file, m.content) // a failure comes again with the next header
	}
	return "Cannot open", err
}
