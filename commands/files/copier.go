package files

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

// copier copies files and trees for cp and install, and for mv between file systems.
type copier struct {
	fileutil.Prompter
	c       *tool.Call
	backups backups

	followOperands, followAll                 bool
	keepMode, keepOwner, keepTimes, keepLinks bool
	plainMode                                 bool // new files get the default mode, not the source's
	recursive, oneFileSystem, attributesOnly  bool
	hardLink, symlink, moving                 bool
	force, removeFirst, ask, noClobber        bool
	update, verbose                           bool

	topSource, topDest string
	topCopy            vfs.Info   // the directory that the current operand is copied to
	above              []vfs.Info // the source directories being copied
	created            map[string]bool
	linked             map[fileutil.ID]string // where files with several names went
}

func (k *copier) refuse(format string, names ...string) bool {
	quoted := make([]any, len(names))
	for i, name := range names {
		quoted[i] = tool.Quote(name)
	}
	k.c.Errorf(format, quoted...)
	return false
}

func (k *copier) fail(what, name string, err error) bool {
	fileutil.Fail(k.c, what, name, err)
	return false
}

// operand copies a file named on the command line, and reports success.
func (k *copier) operand(source, dest string) bool {
	k.topSource, k.topDest, k.topCopy = source, dest, vfs.Info{}
	info, err := fileutil.Stat(k.c, source, k.followOperands || k.followAll)
	if err != nil {
		return k.fail("cannot stat", source, err)
	}
	if info.IsDir() && !k.recursive {
		return k.refuse("-r not specified; omitting directory %s", source)
	}
	return k.copy(source, info, dest)
}

// verdict is what is to be done about a destination.
type verdict uint8

const (
	destNew verdict = iota
	destExists
	destSkipped
	destRefused
)

func (k *copier) copy(source string, info vfs.Info, dest string) bool {
	v, backup := k.prepare(source, info, dest)
	if v >= destSkipped {
		return v == destSkipped
	}
	if info.IsDir() {
		return k.copyDir(source, info, dest, v == destExists)
	}
	k.announce(source, dest, backup)
	if !k.copyLeaf(source, info, dest, v == destExists) {
		k.restore(backup, dest)
		return false
	}
	k.remember(dest)
	return true
}

func (k *copier) remember(dest string) {
	if len(k.above) == 0 && len(k.c.Operands) > 1 {
		if k.created == nil {
			k.created = map[string]bool{}
		}
		k.created[dest] = true
	}
}

func (k *copier) restore(backup, dest string) {
	if backup != "" {
		if err := rename(k.c, backup, dest); err != nil {
			k.fail("cannot un-backup", dest, err)
		}
	}
}

func (k *copier) announce(source, dest, backup string) {
	if !k.verbose {
		return
	}
	k.c.Out.String(tool.Quote(source) + " -> " + tool.Quote(dest))
	if backup != "" {
		k.c.Out.String(" (backup: " + tool.Quote(backup) + ")")
	}
	k.c.Out.Byte('\n')
}

// prepare decides whether dest may be written, and moves it aside for a backup.
func (k *copier) prepare(source string, info vfs.Info, dest string) (v verdict, backup string) {
	c := k.c
	replacing := k.moving || k.hardLink || k.symlink || k.removeFirst || k.backups.kind != "" || k.recreates(info)
	old, err := fileutil.Stat(c, dest, !replacing && !info.IsDir())
	switch {
	case errors.Is(err, fs.ErrNotExist), k.moving && errors.Is(err, vfs.ErrNotDir) && info.IsDir():
		return destNew, ""
	case err != nil:
		k.fail("cannot stat", dest, err)
		return destRefused, ""
	case k.noClobber && (k.moving || !info.IsDir()):
		return destSkipped, ""
	case k.hardLink && vfs.SameFile(info, old) && !info.IsDir():
		return destSkipped, ""
	case k.clashes(source, info, dest, old, replacing):
		k.refuse("%s and %s are the same file", source, dest)
		return destRefused, ""
	case k.update && !info.IsDir() && !info.ModTime.After(old.ModTime):
		return destSkipped, ""
	case k.ask && (k.moving || !info.IsDir()) && !k.Ask(c, "%s: overwrite %s? ", c.Name, tool.Quote(dest)):
		return destSkipped, ""
	case !k.compatible(source, info, dest, old):
		return destRefused, ""
	case k.backups.kind != "" && (k.moving || !old.IsDir()):
		return k.backUp(source, dest)
	case k.removeFirst && !old.IsDir():
		if err := remove(c, dest); err != nil {
			k.fail("cannot remove", dest, err)
			return destRefused, ""
		}
		if k.verbose {
			c.Out.Line("removed " + tool.Quote(dest))
		}
		return destNew, ""
	}
	return destExists, ""
}

// recreates reports whether a file is made anew, and not read and written.
func (k *copier) recreates(info vfs.Info) bool {
	return info.IsSymlink() || k.recursive && !info.IsRegular() && !info.IsDir()
}

// clashes reports whether writing dest would destroy the source.
func (k *copier) clashes(source string, info vfs.Info, dest string, old vfs.Info, replacing bool) bool {
	c := k.c
	if fileutil.Same(c, source, info, dest, old) {
		separable := k.backups.kind != "" || k.removeFirst || info.IsSymlink()
		return !separable || info.IsDir() || sameEntry(c, source, dest) || linksTo(c, source, dest)
	}
	if !replacing || k.backups.kind != "" || info.IsSymlink() == old.IsSymlink() {
		return false
	}
	return linksTo(c, source, dest) || !k.moving && !k.removeFirst && !k.symlink && !k.hardLink && linksTo(c, dest, source)
}

// linksTo reports whether following link ends at the entry called name.
func linksTo(c *tool.Call, link, name string) bool {
	end, err := fileutil.Canonical(c, link, fileutil.AllExist)
	return err == nil && sameEntry(c, end, name)
}

func (k *copier) compatible(source string, info vfs.Info, dest string, old vfs.Info) bool {
	movedAside := k.moving && k.backups.kind != ""
	switch {
	case info.IsDir() && !old.IsDir() && !movedAside:
		return k.refuse("cannot overwrite non-directory %s with directory %s", dest, source)
	case !old.IsDir() && k.created[dest] && k.backups.kind != "t":
		return k.refuse("will not overwrite just-created %s with %s", dest, source)
	case !info.IsDir() && old.IsDir() && !movedAside:
		return k.refuse("cannot overwrite directory %s with non-directory", dest)
	}
	return true
}

func (k *copier) backUp(source, dest string) (verdict, string) {
	backup := k.backups.name(k.c, dest)
	if sameEntry(k.c, backup, source) {
		verb := "copied"
		if k.moving {
			verb = "moved"
		}
		k.refuse("backing up %s might destroy source;  %s not "+verb, dest, source)
		return destRefused, ""
	}
	if err := rename(k.c, dest, backup); err != nil {
		k.fail("cannot backup", dest, err)
		return destRefused, ""
	}
	return destNew, backup
}

func (k *copier) newMode(info vfs.Info) fs.FileMode {
	switch {
	case !k.plainMode:
		return info.Mode.Perm() &^ k.c.Umask
	case info.IsDir():
		return 0o777 &^ k.c.Umask
	}
	return 0o666 &^ k.c.Umask
}

func (k *copier) copyDir(source string, info vfs.Info, dest string, exists bool) bool {
	c := k.c
	if k.followAll && slices.ContainsFunc(k.above, func(dir vfs.Info) bool { return vfs.SameFile(dir, info) }) {
		return k.refuse("cannot copy cyclic symbolic link %s", source)
	}
	mode := k.newMode(info)
	if !exists {
		if err := c.FS.Mkdir(c.Ctx, c.Path(dest), mode|0o700); err != nil {
			return k.fail("cannot create directory", dest, err)
		}
		k.announce(source, dest, "")
	}
	if len(k.above) == 0 {
		k.topCopy, _ = c.Stat(dest)
	}
	ok := true
	if !k.oneFileSystem || len(k.above) == 0 || info.Device == k.above[0].Device {
		k.above = append(k.above, info)
		err := fileutil.Each(c, source, len(k.above), func(path string, entry vfs.Info) {
			ok = k.copyEntry(path, entry, fileutil.Join(dest, entry.Name)) && ok
		})
		k.above = k.above[:len(k.above)-1]
		if err != nil {
			ok = k.fail("cannot access", source, err)
		}
	}
	if !exists && mode&0o700 != 0o700 {
		if err := bestEffort(setMode(c, dest, mode)); err != nil {
			ok = k.fail("preserving permissions for", dest, err)
		}
	}
	return k.preserve(info, dest) && ok
}

func (k *copier) copyEntry(source string, info vfs.Info, dest string) bool {
	if info.IsSymlink() && k.followAll {
		var err error
		if info, err = k.c.Stat(source); err != nil {
			return k.fail("cannot stat", source, err)
		}
	}
	if info.IsDir() && fileutil.Same(k.c, source, info, k.topDest, k.topCopy) {
		return k.refuse("cannot copy a directory, %s, into itself, %s", k.topSource, k.topDest)
	}
	return k.copy(source, info, dest)
}

// copyLeaf copies anything but a directory.
func (k *copier) copyLeaf(source string, info vfs.Info, dest string, exists bool) bool {
	c := k.c
	earlier := k.linked[fileutil.IDOf(info)]
	if exists && (earlier != "" || k.force && (k.hardLink || k.symlink) || k.recreates(info) && !k.hardLink && !k.symlink) {
		if err := remove(c, dest); err != nil {
			return k.fail("cannot remove", dest, err)
		}
	}
	switch {
	case earlier != "":
		return k.makeHardLink(earlier, dest)
	case k.hardLink:
		if resolved, err := fileutil.Canonical(c, source, fileutil.AllExist); err == nil && !info.IsSymlink() && !sameEntry(c, source, resolved) {
			source = resolved
		}
		return k.makeHardLink(source, dest)
	case k.symlink:
		return k.makeSymlink(source, dest)
	case !k.recreates(info):
		if !k.copyContent(source, info, dest, exists) {
			return false
		}
	default:
		if !k.recreate(source, info, dest) {
			return false
		}
	}
	if k.keepLinks && info.Inode != 0 && (info.Links > 1 || k.followAll) {
		if k.linked == nil {
			k.linked = map[fileutil.ID]string{}
		}
		c.Meter.Alloc(len(dest) + 64)
		k.linked[fileutil.IDOf(info)] = dest
	}
	return k.preserve(info, dest)
}

func (k *copier) recreate(source string, info vfs.Info, dest string) bool {
	c := k.c
	what, err := "cannot create special file", vfs.ErrNotPermitted
	if info.IsSymlink() {
		what, err = "cannot create symbolic link", vfs.Symlink(c.Ctx, c.FS, fileutil.Readlink(c, source), c.Path(dest))
	} else if info.Mode&fs.ModeNamedPipe != 0 {
		what, err = "cannot create fifo", vfs.Mkfifo(c.Ctx, c.FS, c.Path(dest), k.newMode(info))
	}
	return err == nil || k.fail(what, dest, err)
}

func (k *copier) makeHardLink(source, dest string) bool {
	err := vfs.Link(k.c.Ctx, k.c.FS, k.c.Path(source), k.c.Path(dest))
	return err == nil || k.fail("cannot create hard link "+tool.Quote(dest)+" to", source, err)
}

func (k *copier) makeSymlink(source, dest string) bool {
	if source[0] != '/' && !sameEntry(k.c, dest, fileutil.Base(dest)) {
		k.c.Errorf("%s: can make relative symbolic links only in current directory", tool.QuoteIfNeeded(dest))
		return false
	}
	err := vfs.Symlink(k.c.Ctx, k.c.FS, source, k.c.Path(dest))
	return err == nil || k.fail("cannot create symbolic link "+tool.Quote(dest)+" to", source, err)
}

func (k *copier) copyContent(source string, info vfs.Info, dest string, exists bool) bool {
	c := k.c
	file, err := c.OpenFile(source, vfs.Read)
	if err != nil {
		c.Errorf("cannot open %s for reading: %s", tool.Quote(source), vfs.Reason(err))
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	in := c.NewReader(file)
	defer in.Close()
	// A lazy file can fail to load, so its first read comes before dest is emptied.
	if info.IsRegular() && !k.attributesOnly && in.Peek() == nil && in.Err() != nil {
		return k.fail("error reading", source, in.Err())
	}
	out := k.openDest(info, dest, exists)
	if out == nil {
		return false
	}
	defer func() { _ = out.Close() }() // for an early end; a second Close is harmless
	copied := k.attributesOnly || cloneInto(out, file)
	for !copied && in.Peek() != nil {
		if _, err := out.Write(in.Chunk()); err != nil {
			return k.fail("error writing", dest, err)
		}
	}
	if err := out.Close(); err != nil {
		return k.fail("failed to close", dest, err)
	}
	return in.Err() == nil || k.fail("error reading", source, in.Err())
}

// cloneInto gives an empty file the content of another without copying it, if both are in memory.
func cloneInto(dest, source vfs.File) bool {
	cloner, ok := dest.(interface{ Clone(source vfs.File) bool })
	return ok && cloner.Clone(source)
}

// openDest returns nil after reporting a failure.
func (k *copier) openDest(info vfs.Info, dest string, exists bool) vfs.File {
	c := k.c
	flag := vfs.Write | vfs.Create | vfs.Truncate
	if k.attributesOnly {
		flag &^= vfs.Truncate
	}
	if !exists {
		flag |= vfs.Exclusive
	}
	c.Out.Flush() // dest may be standard output
	out, err := c.FS.Open(c.Ctx, c.Path(dest), flag, k.newMode(info))
	if err != nil && exists && k.force && remove(c, dest) == nil {
		if k.verbose {
			c.Out.Line("removed " + tool.Quote(dest))
		}
		return k.openDest(info, dest, false)
	}
	switch {
	case err == nil:
		return out
	case errors.Is(err, fs.ErrExist) && fileutil.Readlink(c, dest) != "":
		k.refuse("not writing through dangling symlink %s", dest)
	case errors.Is(err, fs.ErrExist) && !exists: // another job has just made it
		return k.openDest(info, dest, true)
	case errors.Is(err, vfs.ErrIsDir) && !exists:
		k.fail("cannot create regular file", dest, vfs.ErrNotDir)
	default:
		k.fail("cannot create regular file", dest, err)
	}
	return nil
}

func (k *copier) preserve(info vfs.Info, dest string) bool {
	c := k.c
	attrs := vfs.Attrs{NoFollow: info.IsSymlink()}
	if k.keepOwner && (info.UID != fileutil.UID || info.GID != fileutil.UID) {
		// As for any user but root, this is tried and may fail.
		_ = vfs.SetAttrs(c.Ctx, c.FS, c.Path(dest), vfs.Attrs{UID: &info.UID, GID: &info.GID, NoFollow: attrs.NoFollow})
	}
	if k.keepTimes {
		attrs.ModTime, attrs.AccessTime = &info.ModTime, &info.AccessTime
	}
	if k.keepMode && !info.IsSymlink() {
		attrs.Mode = new(filemode.Perm(info.Mode))
	}
	if attrs.Mode == nil && attrs.ModTime == nil {
		return true
	}
	err := bestEffort(vfs.SetAttrs(c.Ctx, c.FS, c.Path(dest), attrs))
	return err == nil || k.fail("preserving times for", dest, err)
}
