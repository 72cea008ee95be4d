package rsync

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/vfs"
)

// place returns where a name is in the destination.
func (t *transfer) place(name string) string { return fileutil.Join(t.dest, cmp.Or(t.single, name)) }

// apply makes the destination match the list. created says that it is new.
func (t *transfer) apply(created bool) {
	for _, e := range t.entries {
		t.Meter.Check()
		old, err := t.Lstat(t.place(e.name))
		parent := t.listed[path.Dir(e.name)]
		// Nothing is looked for through a link that a directory is about to replace.
		reachable := e.name == "." || parent == nil || parent.exists && parent.old.IsDir()
		e.old, e.exists = old, err == nil && !created && reachable
	}
	if t.deleting && t.status != 0 {
		t.notice("IO error encountered -- skipping file deletion")
		t.deleting = false
	}
	for _, e := range t.entries {
		if t.deleting && e.whole && e.exists && e.old.IsDir() {
			t.deleteIn(e.name, 0)
		} else if !t.copyable(e) {
			t.notice(`skipping non-regular file "` + e.name + `"`)
		}
	}
	for _, e := range t.entries {
		t.Meter.Check()
		parent := t.listed[path.Dir(e.name)]
		e.failed = parent != nil && parent.failed || !t.wanted(e) || !t.update(e)
	}
	// Directories get their times and modes last, since filling them changes the first and needs the second.
	for _, e := range slices.Backward(t.entries) {
		if e.info.IsDir() && !e.failed && !t.dry {
			t.setAttributes(e, t.place(e.name))
		}
	}
}

func (t *transfer) copyable(e *entry) bool {
	return e.info.IsDir() || e.info.IsRegular() || e.info.IsSymlink() && t.links
}

func (t *transfer) wanted(e *entry) bool {
	switch {
	case !t.copyable(e), !e.exists && t.Has("existing"):
		return false
	case e.info.IsDir():
		return true
	case e.info.IsRegular() && (e.info.Size < t.smallest || e.info.Size > t.largest):
		return false
	}
	newer := e.old.IsRegular() && e.old.ModTime.Unix() > e.info.ModTime.Unix()
	return !e.exists || !t.Has("ignore-existing") && (!t.Has("u") || !newer)
}

// deleteIn deletes what a directory of the destination has and the list lacks. It reports whether that was everything.
func (t *transfer) deleteIn(dir string, depth int) (emptied bool) {
	children, cost, err := fileutil.List(t.Call, t.place(dir), depth)
	defer t.Meter.Free(cost)
	slices.SortFunc(children, func(a, b vfs.Info) int { return strings.Compare(sortKey(b.Name, b), sortKey(a.Name, a)) })
	emptied = t.check("[generator] opendir", t.place(dir), err)
	for _, child := range children {
		name := path.Join(dir, child.Name)
		spared := t.listed[name] != nil || !t.Has("delete-excluded") && t.excluded(name, child) || t.isBackup(name)
		if spared || child.IsDir() && !t.deleteIn(name, depth+1) {
			emptied = false
			continue
		}
		t.reportDeletion(name, child)
		emptied = t.discard(name, child) && emptied
	}
	return emptied
}

// backupOf returns where the old version of a name is kept, or "".
func (t *transfer) backupOf(name string) string {
	dir, moved := t.Lookup("backup-dir")
	switch {
	case moved && path.IsAbs(dir):
		return fileutil.Join(dir, cmp.Or(t.single, name)) + t.Value("suffix", "")
	case moved:
		return fileutil.Join(t.dest, path.Join(dir, cmp.Or(t.single, name))) + t.Value("suffix", "")
	case t.Has("b"):
		return t.place(name) + t.Value("suffix", "~")
	}
	return ""
}

func (t *transfer) isBackup(name string) bool {
	return t.Has("b") && !t.Has("backup-dir") && strings.HasSuffix(name, t.Value("suffix", "~"))
}

// discard removes something from the destination, or makes it a backup.
func (t *transfer) discard(name string, info vfs.Info) bool {
	if t.dry {
		return true
	}
	backup := t.backupOf(name)
	if backup == "" || info.IsDir() {
		return t.check("delete", t.place(name), t.FS.Remove(t.Ctx, t.Path(t.place(name))))
	}
	return t.check("mkdir", backup, vfs.MkdirAll(t.Ctx, t.FS, t.Path(fileutil.Dir(backup)), fs.ModePerm&^t.Umask)) &&
		t.check("backup", backup, t.FS.Rename(t.Ctx, t.Path(t.place(name)), t.Path(backup)))
}

// update brings one entry up to date, and reports success.
func (t *transfer) update(e *entry) bool {
	if e.exists && e.old.Mode.Type() != e.info.Mode.Type() {
		if e.old.IsDir() && t.deleting {
			t.deleteIn(e.name, 0)
		}
		if !t.discard(e.name, e.old) {
			return false
		}
		e.exists = false
	}
	if t.linkToCopy(e) || !e.exists && t.linkUnchanged(e) {
		return true
	}
	differs := !e.exists || t.differsFrom(e, t.place(e.name), e.old)
	t.report(e, differs)
	place := t.place(e.name)
	switch {
	case t.dry || e.info.IsDir() && (e.exists || e.name == "."):
		return true
	case e.info.IsDir():
		return t.check("mkdir", place, t.FS.Mkdir(t.Ctx, t.Path(place), 0o700))
	case differs && !t.replace(e, place), !differs && !t.setAttributes(e, place):
		return false
	case t.Has("remove-source-files") && (differs || !fileutil.Same(t.Call, e.source, e.info, place, e.old)):
		return t.check("[sender] remove", e.source, t.FS.Remove(t.Ctx, t.Path(e.source)))
	}
	return true
}

// linkToCopy carries out -H, and reports whether e is a further name of a file that has been copied.
func (t *transfer) linkToCopy(e *entry) bool {
	if !t.Has("H") || !e.info.IsRegular() || e.info.Links < 2 {
		return false
	}
	id, place := [2]uint64{e.info.Device, e.info.Inode}, t.place(e.name)
	first, copied := t.copies[id]
	if !copied {
		t.copies[id] = e.name
		return false
	}
	info, err := t.Lstat(t.place(first))
	if err == nil && e.exists && fileutil.Same(t.Call, t.place(first), info, place, e.old) {
		return true
	}
	if t.format != "" {
		t.log("hf+++++++++", e.name, " => "+first, e.info.Size)
	}
	if !t.dry && (!e.exists || t.discard(e.name, e.old)) {
		t.check("link", place, vfs.Link(t.Ctx, t.FS, t.Path(t.place(first)), t.Path(place)))
	}
	return true
}

// linkUnchanged carries out --link-dest, and reports whether it made a link.
func (t *transfer) linkUnchanged(e *entry) bool {
	for _, dir := range t.Values("link-dest") {
		if !path.IsAbs(dir) {
			dir = fileutil.Join(t.dest, dir)
		}
		earlier := fileutil.Join(dir, e.name)
		info, err := t.Lstat(earlier)
		same := err == nil && info.IsRegular() && e.info.IsRegular() && (!t.perms || info.Mode == e.info.Mode)
		if same && !t.differsFrom(e, earlier, info) {
			return t.dry || vfs.Link(t.Ctx, t.FS, t.Path(earlier), t.Path(t.place(e.name))) == nil
		}
	}
	return false
}

func (t *transfer) differsFrom(e *entry, name string, old vfs.Info) bool {
	switch {
	case e.info.IsDir():
		return false
	case e.info.IsSymlink():
		return fileutil.Readlink(t.Call, e.source) != fileutil.Readlink(t.Call, name)
	case e.info.Size != old.Size:
		return true
	case t.Has("c"):
		return !t.sameContent(e.source, name)
	}
	return !t.Has("size-only") && (t.Has("I") || e.info.ModTime.Unix() != old.ModTime.Unix())
}

func (t *transfer) sameContent(first, second string) bool {
	a, err := t.Open(t.Path(first))
	if err != nil {
		return false
	}
	defer a.Close()
	b, err := t.Open(t.Path(second))
	if err != nil {
		return false
	}
	defer b.Close()
	for {
		x, y := a.Peek(), b.Peek()
		n := min(len(x), len(y))
		if n == 0 || !bytes.Equal(x[:n], y[:n]) {
			return len(x)+len(y) == 0
		}
		a.Skip(n)
		b.Skip(n)
	}
}

// replace builds a file or link beside its place, so that the old one stays until the new one is whole.
func (t *transfer) replace(e *entry, place string) bool {
	var random [4]byte
	t.System.Random(random[:])
	temporary := fileutil.Join(fileutil.Dir(place), fmt.Sprintf(".rsync%x", random))
	defer func() { _ = t.FS.Remove(context.WithoutCancel(t.Ctx), t.Path(temporary)) }() // After a success it is gone.
	switch {
	case !t.check("copy to", place, t.duplicate(e, temporary)), !t.setAttributes(e, temporary):
		return false
	case e.exists && t.backupOf(e.name) != "" && !t.discard(e.name, e.old):
		return false
	}
	return t.check("rename", place, t.FS.Rename(t.Ctx, t.Path(temporary), t.Path(place)))
}

func (t *transfer) duplicate(e *entry, name string) error {
	if e.info.IsSymlink() {
		return vfs.Symlink(t.Ctx, t.FS, fileutil.Readlink(t.Call, e.source), t.Path(name))
	}
	in, err := t.Open(t.Path(e.source))
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := t.Create(name, false)
	if err != nil {
		return err
	}
	out.Copy(in)
	out.Close()
	return in.Err()
}

func (t *transfer) keepsTime(e *entry) bool { return t.times && (!e.info.IsDir() || !t.Has("O")) }

func (t *transfer) setAttributes(e *entry, name string) bool {
	mode := e.info.Mode &^ fs.ModeType
	if !t.perms && e.exists {
		mode = e.old.Mode &^ fs.ModeType
	} else if !t.perms {
		mode = mode.Perm() &^ t.Umask
	}
	var attrs vfs.Attrs
	now, err := t.Lstat(name)
	if now.Mode&^fs.ModeType != mode && !e.info.IsSymlink() {
		attrs.Mode = &mode
	}
	if t.keepsTime(e) && !now.ModTime.Equal(e.info.ModTime) {
		attrs.ModTime, attrs.NoFollow = &e.info.ModTime, e.info.IsSymlink()
	}
	if err == nil && attrs != (vfs.Attrs{}) {
		err = vfs.SetAttrs(t.Ctx, t.FS, t.Path(name), attrs)
	}
	return t.check("set attributes of", name, err)
}
