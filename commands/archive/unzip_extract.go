package archive

import (
	"archive/zip"
	"cmp"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// unpacker writes the members of a zip archive to files.
type unpacker struct {
	*unzipper
	overwrite   string // "o" for always, "n" for never, or "" to ask
	answers     *tool.Reader
	dirs, links []unpacked
}

// unpacked is a directory or a link, which is finished after all other members.
type unpacked struct {
	*zip.File
	path, target string
}

func (u *unzipper) extract() {
	c := u.c
	x := &unpacker{unzipper: u, overwrite: c.Last("o", "n")}
	dir := c.Value("d", "")
	if info, err := c.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
		if err := c.FS.Mkdir(c.Ctx, c.Path(dir), 0o777&^c.Umask); err != nil {
			c.Eprintf("checkdir:  cannot create extraction directory: %s\n           %s\n", dir, vfs.Reason(err))
			c.Exit(2)
		}
	}
	for f := range u.members {
		if name := x.safeName(f.Name); name != "" && !u.skips(f) {
			x.unpack(f, fileutil.Join(dir, name))
		}
	}
	x.makeLinks()
	for _, d := range slices.Backward(x.dirs) {
		x.restore(d.File, d.path, !c.Has("D"))
	}
	u.reportUnused(c.Eprintf)
}

// safeName returns a member's name without the parts that lead out of the directory.
func (x *unpacker) safeName(name string) string {
	if x.c.Has("j") {
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	if strings.HasPrefix(name, "/") {
		x.c.Eprintf("warning:  stripped absolute path spec from %s\n", printable(name, ""))
		x.status = max(x.status, 1)
	}
	if hasDotDot(name) {
		x.status = max(x.status, 1)
		if x.quiet == 0 {
			x.c.Out.Printf("warning:  skipped \"../\" path component(s) in %s\n", printable(name, ""))
		}
	}
	parts := strings.SplitAfter(name, "/")
	parts = slices.DeleteFunc(parts, func(part string) bool { return slices.Contains([]string{"", ".", ".."}, strings.TrimSuffix(part, "/")) })
	return strings.Join(parts, "")
}

func (x *unpacker) unpack(f *zip.File, path string) {
	c := x.c
	old, err := c.Lstat(fileutil.TrimSlashes(path))
	exists, isDir := err == nil, strings.HasSuffix(path, "/")
	switch {
	case !exists && c.Has("f"), exists && isDir && old.IsDir():
		return
	case exists && !isDir:
		if (c.Has("u") || c.Has("f")) && old.ModTime.Unix() >= zipTime(c, f).Unix() || !x.mayReplace(path) {
			return
		}
		if err = vfs.ErrIsDir; !old.IsDir() {
			err = remove(c, path)
		}
		if err != nil {
			x.cannot("delete old", path, err)
			return
		}
	}
	if parent := path[:strings.LastIndexByte(path, '/')+1]; parent != "" {
		if err := vfs.MkdirAll(c.Ctx, c.FS, c.Path(parent), 0o777&^c.Umask); err != nil {
			c.Eprintf("checkdir error:  cannot create %s\n                 %s\n                 unable to process %s.\n",
				fileutil.TrimSlashes(parent), vfs.Reason(err), printable(f.Name, ""))
			x.status = max(x.status, 2)
			return
		}
	}
	switch {
	case isDir:
		x.dirs = append(x.dirs, unpacked{File: f, path: path})
		if x.quiet == 0 {
			c.Out.Line("   creating: " + printable(path, ""))
		}
	case f.Mode()&fs.ModeSymlink != 0:
		x.deferLink(f, path)
	default:
		x.writeFile(f, path)
	}
}

func (x *unpacker) cannot(what, path string, err error) {
	x.c.Eprintf("error:  cannot %s %s\n        %s\n", what, printable(path, ""), vfs.Reason(err))
	x.status = max(x.status, 50)
}

func (x *unpacker) mayReplace(path string) bool {
	for x.overwrite == "" {
		x.c.Eprintf("replace %s? [y]es, [n]o, [A]ll, [N]one, [r]ename: ", printable(path, ""))
		if x.answers == nil {
			x.answers = x.c.NewReader(x.c.Stdin)
		}
		switch line := x.answers.Line('\n'); {
		case line == nil:
			x.c.Eprintf(" NULL\n(EOF or read error, treating as \"[N]one\" ...)\n")
			x.overwrite, x.status = "n", max(x.status, 1)
		case line[0] == 'A':
			x.overwrite = "o"
		case line[0] == 'N':
			x.overwrite = "n"
		case line[0]|0x20 == 'y' || line[0] == 'n':
			return line[0] != 'n'
		case line[0]|0x20 == 'r':
			x.c.Eprintf("error:  renaming is not supported\n")
		default:
			x.c.Eprintf("error:  invalid response [%s]\n", cmp.Or(string(tool.Chomp(line, '\n')), "{ENTER}"))
		}
	}
	return x.overwrite == "o"
}

func (x *unpacker) writeFile(f *zip.File, path string) {
	file, err := createNew(x.c, path, 0o600)
	if err != nil {
		x.cannot("create", path, err)
		return
	}
	out := x.c.NewWriter(file)
	defer out.Close()
	x.begin(f, path)
	if x.copy(out, f) && x.quiet == 0 {
		x.c.Out.Byte('\n')
	}
	out.Flush()
	x.restore(f, path, len(x.c.Values("D")) < 2)
}

func (x *unpacker) restore(f *zip.File, path string, withTime bool) {
	const madeOnUnix, madeOnMac = 3, 19
	mode, modified := f.Mode()&^fs.ModeSymlink, time.Time{}
	if system := f.CreatorVersion >> 8; system != madeOnUnix && system != madeOnMac {
		mode &^= x.c.Umask
	}
	if !x.c.Has("K") {
		mode = mode.Perm()
	}
	if withTime {
		modified = zipTime(x.c, f)
	}
	if err := restore(x.c, path, mode, modified); err != nil {
		x.c.Eprintf("warning:  cannot set times and permissions for %s\n          %s\n", printable(path, ""), vfs.Reason(err))
		x.status = max(x.status, 1)
	}
}

// deferLink keeps a link for the end, so that no member is written through it.
func (x *unpacker) deferLink(f *zip.File, path string) {
	const longestTarget = 4096
	content, err := openMember(x.c, f)
	var target []byte
	if err == nil {
		target, err = io.ReadAll(io.LimitReader(content, longestTarget))
	}
	if err != nil {
		x.damaged(f, err)
		return
	}
	x.c.Meter.Alloc(len(target) + len(path))
	x.links = append(x.links, unpacked{f, path, string(target)})
	if x.quiet == 0 {
		x.c.Out.Printf("    linking: %-22s  -> %s \n", printable(path, ""), printable(string(target), ""))
	}
}

func (x *unpacker) makeLinks() {
	c := x.c
	if len(x.links) > 0 && x.quiet == 0 {
		c.Out.Line("finishing deferred symbolic links:")
	}
	for _, link := range x.links {
		c.Meter.Check()
		if x.quiet == 0 {
			c.Out.Printf("  %-22s -> %s\n", printable(link.path, ""), printable(link.target, ""))
		}
		if err := vfs.Symlink(c.Ctx, c.FS, link.target, c.Path(link.path)); err != nil {
			x.cannot("create", link.path, err)
		}
	}
}
