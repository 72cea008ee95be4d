package diff

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/vfs"
)

// entry is one of two things being compared.
type entry struct {
	name   string
	info   vfs.Info
	absent bool   // it does not exist, and is taken as empty
	parent *entry // the directory in which it was found
	depth  int
}

const maxTreeDepth = 2048

func fileTrouble(c *tool.Call, name string, err error) int {
	c.Errorf("%s: %s", name, vfs.Reason(err))
	return trouble
}

func (d *differ) stat(e *entry) (err error) {
	switch {
	case e.absent:
	case e.name == "-":
		e.info = tool.StreamInfo(d.Stdin)
		e.info.ModTime = d.Now()
	case d.Has("no-dereference"):
		e.info, err = d.Lstat(e.name)
	default:
		e.info, err = d.Stat(e.name)
	}
	return err
}

// mayBeAbsent reports whether a missing first (0) or second (1) file is taken as empty.
func (d *differ) mayBeAbsent(side int) bool { return d.Has("N") || side == 0 && d.Has("P") }

func (d *differ) compareOperands(first, second string) int {
	pair := [2]*entry{{name: first}, {name: second}}
	errs := [2]error{d.stat(pair[0]), d.stat(pair[1])}
	status := same
	for i, err := range errs {
		if errors.Is(err, fs.ErrNotExist) && errs[1-i] == nil && d.mayBeAbsent(i) {
			pair[i].absent = true
		} else if err != nil {
			status = fileTrouble(d.Call, pair[i].name, err)
		}
	}
	if status != same {
		return status
	}
	for i, dir := range pair {
		file := pair[1-i]
		if !dir.info.IsDir() || file.info.IsDir() || file.absent {
			continue
		}
		if file.name == "-" {
			d.Fatalf(trouble, "cannot compare '-' to a directory")
		}
		dir.name = join(dir.name, path.Base(file.name))
		if err := d.stat(dir); err != nil {
			return fileTrouble(d.Call, dir.name, err)
		}
		break
	}
	return d.compareEntries(pair[0], pair[1])
}

func join(dir, name string) string { return strings.TrimRight(dir, "/") + "/" + name }

func (d *differ) compareEntries(a, b *entry) int {
	if a.absent {
		a.info = vfs.Info{Mode: b.info.Mode, ModTime: time.Unix(0, 0)}
	} else if b.absent {
		b.info = vfs.Info{Mode: a.info.Mode, ModTime: time.Unix(0, 0)}
	}
	nested := a.parent != nil
	var status int
	switch x, y := a.info, b.info; {
	case x.IsDir() && y.IsDir() && nested && !d.Has("r"):
		d.Out.Printf("Common subdirectories: %s and %s\n", a.name, b.name)
		return same
	case x.IsDir() && y.IsDir():
		return d.compareDirectories(a, b)
	case x.IsSymlink() && y.IsSymlink() && !a.absent && !b.absent:
		status = d.compareLinks(a, b)
	case x.IsDir() || y.IsDir() || x.IsSymlink() || y.IsSymlink() || nested && (!x.IsRegular() || !y.IsRegular()):
		d.Out.Printf("File %s is a %s while file %s is a %s\n", d.label(0, a), kind(x), d.label(1, b), kind(y))
		return different
	default:
		status = d.compareFiles(a, b)
	}
	if status == same && d.Has("s") {
		d.Out.Printf("Files %s and %s are identical\n", d.label(0, a), d.label(1, b))
	}
	return status
}

func (d *differ) label(side int, e *entry) string {
	if side < len(d.labels) {
		return d.labels[side]
	}
	return e.name
}

func kind(info vfs.Info) string {
	switch {
	case info.IsDir():
		return "directory"
	case info.IsSymlink():
		return "symbolic link"
	case info.Mode&fs.ModeNamedPipe != 0:
		return "fifo"
	case !info.IsRegular():
		return "character special file"
	case info.Size == 0:
		return "regular empty file"
	}
	return "regular file"
}

func (d *differ) compareLinks(a, b *entry) int {
	var targets [2]string
	for i, e := range [2]*entry{a, b} {
		var err error
		if targets[i], err = vfs.Readlink(d.Ctx, d.FS, d.Path(e.name)); err != nil {
			return fileTrouble(d.Call, e.name, err)
		}
	}
	if targets[0] == targets[1] {
		return same
	}
	d.Out.Printf("Symbolic links %s and %s differ\n", a.name, b.name)
	return different
}

// loops reports whether a directory is inside itself, through a link.
func (e *entry) loops() bool {
	for above := e.parent; above != nil; above = above.parent {
		if vfs.SameFile(e.info, above.info) {
			return true
		}
	}
	return false
}

func (d *differ) compareDirectories(a, b *entry) int {
	d.Meter.Nest(a.depth, maxTreeDepth)
	switch {
	case d.style == "D" && d.Has("D"):
		d.Fatalf(trouble, "-D option not supported with directories")
	case a.loops() && (b.absent || b.loops()):
		d.Errorf("%s: recursive directory loop", a.name)
		return trouble
	case a.absent && b.loops():
		d.Errorf("%s: recursive directory loop", b.name)
		return trouble
	}
	left, leftStatus := d.list(a)
	right, rightStatus := d.list(b)
	status := max(leftStatus, rightStatus)
	if status != same {
		return status
	}
	size := 64 * (len(left) + len(right))
	d.Meter.Alloc(size)
	defer d.Meter.Free(size)
	for len(left)+len(right) > 0 {
		order := cmp.Compare(len(right), len(left))
		if len(left) > 0 && len(right) > 0 {
			order = d.orderNames(left[0], right[0])
		}
		var names [2]string
		if order <= 0 {
			names[0], left = left[0], left[1:]
		}
		if order >= 0 {
			names[1], right = right[0], right[1:]
		}
		status = max(status, d.compareChildren([2]*entry{a, b}, names))
	}
	return status
}

func (d *differ) orderNames(a, b string) int {
	if d.foldsNames() {
		a, b = strings.ToLower(a), strings.ToLower(b)
	}
	return strings.Compare(a, b)
}

// list returns the names in a directory that are to be compared.
func (d *differ) list(dir *entry) ([]string, int) {
	if dir.absent {
		return nil, same
	}
	infos, err := d.ReadDir(dir.name)
	if err != nil {
		return nil, fileTrouble(d.Call, dir.name, err)
	}
	var names []string
	for _, info := range infos {
		excluded := slices.ContainsFunc(d.excluded, func(p *glob.Pattern) bool { return p.Match(d.Meter, info.Name) })
		if !excluded && (dir.parent != nil || d.orderNames(info.Name, d.Value("S", "")) >= 0) {
			names = append(names, info.Name)
		}
	}
	slices.SortStableFunc(names, d.orderNames)
	return names, same
}

// compareChildren compares an entry of each directory; a missing one's name is empty.
func (d *differ) compareChildren(dirs [2]*entry, names [2]string) int {
	var pair [2]*entry
	for i, dir := range dirs {
		if names[i] == "" && !d.mayBeAbsent(i) {
			d.Out.Printf("Only in %s: %s\n", dirs[1-i].name, names[1-i])
			return different
		}
		pair[i] = &entry{name: join(dir.name, cmp.Or(names[i], names[1-i])), absent: names[i] == "", parent: dir, depth: dir.depth + 1}
	}
	status := same
	for _, e := range pair {
		if err := d.stat(e); err != nil {
			status = fileTrouble(d.Call, e.name, err)
		}
	}
	if status != same {
		return status
	}
	return d.compareEntries(pair[0], pair[1])
}
