package files

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/vfs"
)

type lister struct {
	lsOptions
	c       *tool.Call
	status  int
	utf8    bool
	started bool // something was listed, so the next heading needs a blank line
	aligned bool // some name of this listing is quoted, so the others are indented
	active  []vfs.Info
	colors  *palette

	now                     time.Time
	oldFormat, recentFormat string
	scratch                 []byte
}

// entry is one line of a listing.
type entry struct {
	*vfs.Info
	name    string
	link    *link // set for a symbolic link, if the listing looks through it
	unknown bool  // it could not be described
}

type link struct {
	target string
	mode   fs.FileMode
	broken bool
}

const lsEntryCost = 64

func ls(c *tool.Call) int {
	l := &lister{c: c, utf8: c.UTF8()}
	l.parse(c)
	if l.format == "long" {
		l.now = fileutil.Now(c)
		l.oldFormat, l.recentFormat = timeFormats(c, cmp.Or(l.timeStyle, c.Getenv("TIME_STYLE")))
	}
	if l.color {
		l.colors = loadPalette(c)
		if l.colors != nil {
			l.tabSize = 0
		}
	}
	names := c.Operands
	if len(names) == 0 {
		names = []string{"."}
	}
	all := l.operands(names)
	l.order(all)
	var plain, dirs []entry
	for _, e := range all {
		if e.IsDir() && !l.directory {
			dirs = append(dirs, e)
		} else {
			plain = append(plain, e)
		}
	}
	if len(plain) > 0 {
		l.print(plain, all)
		l.started = true
	}
	for _, dir := range dirs {
		l.listDir(dir.name, *dir.Info, len(names) > 1 || l.recursive)
	}
	return l.status
}

func (l *lister) operands(names []string) []entry {
	l.c.Meter.Alloc(len(names) * 4 * lsEntryCost)
	entries := make([]entry, 0, len(names))
	for _, name := range names {
		info, err := fileutil.Stat(l.c, name, l.follow == "H" || l.follow == "L")
		if err == nil && l.follow == "dir" && info.IsSymlink() {
			if target, err := l.c.Stat(name); err == nil && target.IsDir() {
				info = target
			}
		}
		if err != nil {
			l.fail(true, "cannot access", name, err)
			continue
		}
		entries = append(entries, l.newEntry(name, name, &info))
	}
	return entries
}

func (l *lister) fail(serious bool, what, name string, err error) {
	l.status = max(l.status, fileutil.Fail(l.c, what, name, err))
	if serious {
		l.status = 2
	}
}

func (l *lister) newEntry(name, path string, info *vfs.Info) entry {
	e := entry{Info: info, name: name}
	if info.IsSymlink() && (l.format == "long" || l.dirsFirst || l.colors != nil) {
		target, err := l.c.Stat(path)
		e.link = &link{fileutil.Readlink(l.c, path), target.Mode, err != nil}
	}
	return e
}

func (l *lister) listDir(dir string, info vfs.Info, heading bool) {
	c := l.c
	infos, cost, err := fileutil.List(c, dir, len(l.active))
	c.Meter.Alloc(len(infos) * lsEntryCost)
	defer c.Meter.Free(cost + len(infos)*lsEntryCost)
	if err != nil {
		l.fail(len(l.active) == 0, "cannot open directory", dir, err)
		return
	}
	if l.follow == "L" && slices.ContainsFunc(l.active, func(above vfs.Info) bool { return vfs.SameFile(above, info) }) {
		c.Errorf("%s: not listing already-listed directory", tool.QuoteIfNeeded(dir))
		l.status = 2
		return
	}
	if heading {
		if l.started {
			c.Out.Byte('\n')
		}
		c.Out.String(l.quote(dir, ":") + ":\n")
	}
	l.started = true
	entries := l.visible(dir, infos)
	l.order(entries)
	l.printTotal(entries)
	l.print(entries, entries)
	if !l.recursive {
		return
	}
	l.active = append(l.active, info)
	for _, e := range entries {
		if e.IsDir() && e.name != "." && e.name != ".." {
			l.listDir(fileutil.Join(dir, e.name), *e.Info, true)
		}
	}
	l.active = l.active[:len(l.active)-1]
}

func (l *lister) visible(dir string, infos []vfs.Info) []entry {
	entries := make([]entry, 0, len(infos)+2)
	for _, name := range []string{".", ".."} {
		if l.dots == "a" && l.shows(name) {
			info, _ := l.c.Stat(fileutil.Join(dir, name))
			entries = append(entries, entry{Info: &info, name: name})
		}
	}
	for i := range infos {
		switch info := &infos[i]; {
		case !l.shows(info.Name):
		case info.IsSymlink():
			entries = append(entries, l.linkEntry(strings.TrimPrefix(fileutil.Join(dir, info.Name), "./"), info))
		default:
			entries = append(entries, entry{Info: info, name: info.Name})
		}
	}
	return entries
}

func (l *lister) linkEntry(path string, info *vfs.Info) entry {
	described := l.format == "long" || l.blocks || l.inode || l.recursive || l.dirsFirst || l.colors != nil ||
		l.indicator != "" || l.sort == "time" || l.sort == "size"
	if l.follow != "L" || !described {
		return l.newEntry(info.Name, path, info)
	}
	target, err := l.c.Stat(path)
	if err != nil {
		l.fail(false, "cannot access", path, err)
		target = vfs.Info{Mode: fs.ModeSymlink}
	}
	return entry{Info: &target, name: info.Name, unknown: err != nil}
}

func (l *lister) shows(name string) bool {
	matches := func(p *glob.Pattern) bool { return p.Match(l.c.Meter, name) }
	if l.dots == "" && (name[0] == '.' || slices.ContainsFunc(l.hide, matches)) {
		return false
	}
	return !slices.ContainsFunc(l.ignore, matches)
}

func (l *lister) order(entries []entry) {
	if l.sort == "none" {
		return
	}
	slices.SortFunc(entries, func(a, b entry) int {
		l.c.Meter.Check()
		if l.dirsFirst && a.leadsToDir() != b.leadsToDir() {
			if a.leadsToDir() {
				return -1
			}
			return 1
		}
		if l.reverse {
			a, b = b, a
		}
		return cmp.Or(l.compare(a, b), strings.Compare(a.name, b.name))
	})
}

func (e entry) leadsToDir() bool { return e.IsDir() || e.link != nil && e.link.mode.IsDir() }

func (l *lister) compare(a, b entry) int {
	switch l.sort {
	case "size":
		return cmp.Compare(b.Size, a.Size)
	case "time":
		return pickTime(b.Info, l.time).Compare(pickTime(a.Info, l.time))
	case "version":
		return cmp.Or(fileutil.CompareVersions(a.name, b.name), strings.Compare(a.name, b.name))
	case "extension":
		return strings.Compare(extension(a.name), extension(b.name))
	case "width":
		return cmp.Compare(chars.Width(l.quote(a.name, "")), chars.Width(l.quote(b.name, "")))
	}
	return 0
}

func extension(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return name[dot:]
	}
	return ""
}

// pickTime returns the time that an argument of --time names. No time of birth
// is kept, so the last status change stands in for it.
func pickTime(info *vfs.Info, which string) time.Time {
	switch which {
	case "use":
		return info.AccessTime
	case "status", "creation":
		return info.ChangeTime
	}
	return info.ModTime
}
