package files

import (
	"context"
	"errors"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var mvSpec = &tool.Spec{
	Name: "mv", Summary: "Rename files, or move them into a directory.", Usage: targetUsage, Run: mv,
	Options: withTargetOptions([]tool.Option{
		{Spec: "-f, --force", Help: "overwrite without asking"},
		{Spec: "-i, --interactive", Help: "ask before overwriting"},
		{Spec: "-n, --no-clobber", Help: "overwrite nothing"},
		{Spec: "--strip-trailing-slashes", Help: "drop the slashes that end a source"},
		{Spec: "-u, --update", Help: "overwrite only older files"},
		contextOption,
	}...),
}

func mv(c *tool.Call) int {
	policy := c.Last("f", "i", "n")
	k := &copier{c: c, moving: true, backups: backupOptions(c), ask: policy == "i", noClobber: policy == "n", update: c.Has("u"), verbose: c.Has("v")}
	k.checkBackups()
	sources, target, into := targets(c)
	status := 0
	for _, source := range sources {
		if c.Has("strip-trailing-slashes") {
			source = fileutil.TrimSlashes(source)
		}
		dest := target
		if into {
			dest = inside(target, source)
		}
		if !k.move(source, dest) {
			status = 1
		}
	}
	return status
}

func (k *copier) move(source, dest string) bool {
	c := k.c
	info, err := c.Lstat(source)
	if err != nil {
		return k.fail("cannot stat", source, err)
	}
	v, backup := k.prepare(source, info, dest)
	if v >= destSkipped {
		return v == destSkipped
	}
	ok := false
	switch err := rename(c, source, dest); {
	case err == nil:
		if ok = true; k.verbose {
			c.Out.String("renamed ")
			k.announce(source, dest, backup)
		}
	case info.IsDir() && holds(c, source, dest):
		k.refuse("cannot move %s to a subdirectory of itself, %s", source, dest)
	case !errors.Is(err, vfs.ErrCrossDevice):
		k.fail("cannot move "+tool.Quote(source)+" to", dest, err)
	case k.copyAcross(source, info, dest):
		if k.verbose {
			c.Out.String("copied ")
			k.announce(source, dest, backup)
		}
		k.remember(dest)
		r := remover{c: c, recursive: true, verbose: k.verbose}
		return r.remove(source, info, 0)
	}
	if !ok {
		k.restore(backup, dest)
		return false
	}
	k.remember(dest)
	return true
}

// holds reports whether name would lie inside dir.
func holds(c *tool.Call, dir, name string) bool {
	if base := fileutil.Base(dir); base == "." || base == ".." {
		return false
	}
	outer, outerErr := fileutil.Canonical(c, dir, fileutil.AllExist)
	inner, innerErr := fileutil.Canonical(c, fileutil.Dir(name), fileutil.AllExist)
	return outerErr == nil && innerErr == nil && fileutil.Within(outer, inner)
}

// copyAcross copies source to another file system. The copy takes dest's place only
// when it is whole, so a failure or a limit leaves both files as they were.
func (k *copier) copyAcross(source string, info vfs.Info, dest string) (done bool) {
	c := k.c
	across := &copier{c: c, recursive: true, keepMode: true, keepOwner: true, keepTimes: true, keepLinks: true}
	staged := dest
	if old, err := c.Lstat(dest); err == nil && !old.IsRegular() && !old.IsDir() && !old.IsSymlink() {
		return k.refuse("inter-device move failed: %s to %s; unable to remove target: Permission denied", source, dest)
	} else if err == nil {
		staged = fileutil.Join(fileutil.Dir(dest), ".mv"+randomName(c, 12))
	}
	defer func() {
		if !done {
			discard(context.WithoutCancel(c.Ctx), c.FS, c.Path(staged))
		}
	}()
	across.topSource, across.topDest = source, staged
	if !across.copy(source, info, staged) {
		return false
	}
	if staged != dest {
		if err := rename(c, staged, dest); err != nil {
			return k.fail("cannot move "+tool.Quote(source)+" to", dest, err)
		}
	}
	return true
}

// discard removes a partial copy, whose depth the copy has bounded.
func discard(ctx context.Context, fsys vfs.FS, name string) {
	if info, err := vfs.Lstat(ctx, fsys, name); err == nil && info.IsDir() {
		entries, _ := fsys.ReadDir(ctx, name)
		for _, entry := range entries {
			discard(ctx, fsys, name+"/"+entry.Name)
		}
	}
	_ = fsys.Remove(ctx, name) // the failure that led here has been reported
}
