// Package vfstest checks that a [vfs.FS] behaves as scripts expect.
package vfstest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing/fstest"

	"github.com/vbash-dev/vbash/vfs"
)

// TestFS checks a writable file system, in a folder "/vfstest" that it makes and
// removes. It checks links, attributes, named pipes and forks if fsys has them.
// The error lists every fault that it found.
func TestFS(ctx context.Context, fsys vfs.FS) error {
	const top = "/vfstest"
	if err := fsys.Mkdir(ctx, top, 0o755); err != nil {
		return err
	}
	var faults []error
	for _, check := range []struct {
		name string
		run  func(*tester)
	}{
		{"files", checkFiles}, {"offsets", checkOffsets}, {"lending", checkLending}, {"directories", checkDirs},
		{"names", checkNames}, {"rename", checkRename}, {"concurrency", checkConcurrency}, {"symlinks", checkSymlinks},
		{"links", checkLinks}, {"attributes", checkAttrs}, {"fifos", checkFifos}, {"forks", checkForks},
	} {
		t := &tester{ctx: ctx, fsys: fsys, dir: top + "/" + check.name + "/"}
		t.run(check.run)
		for _, fault := range t.faults {
			faults = append(faults, fmt.Errorf("%s: %w", check.name, fault))
		}
	}
	return errors.Join(append(faults, removeAll(ctx, fsys, top))...)
}

// TestReadOnly checks a file system without changing it. It must hold at least
// the expected files, whose names are absolute.
func TestReadOnly(ctx context.Context, fsys vfs.FS, expected ...string) error {
	names := make([]string, len(expected))
	for i, name := range expected {
		names[i] = strings.TrimPrefix(name, "/")
	}
	t := &tester{ctx: ctx, fsys: fsys}
	t.fails("stat of a missing file", t.statError("/vfstest-missing"), fs.ErrNotExist)
	for _, name := range expected {
		if info, err := fsys.Stat(ctx, name); err == nil && !info.IsDir() {
			t.fails("stat of a file with a slash", t.statError(name+"/"), vfs.ErrNotDir)
			t.equal("stat through //.", t.statError("//."+name), nil)
		}
	}
	return errors.Join(append(t.faults, fstest.TestFS(vfs.ToFS(ctx, fsys), names...))...)
}

func removeAll(ctx context.Context, fsys vfs.FS, dir string) error {
	infos, err := fsys.ReadDir(ctx, dir)
	for _, info := range infos {
		if name := dir + "/" + info.Name; info.IsDir() {
			err = errors.Join(err, removeAll(ctx, fsys, name))
		} else {
			err = errors.Join(err, fsys.Remove(ctx, name))
		}
	}
	return errors.Join(err, fsys.Remove(ctx, dir))
}

// tester runs one check in a folder of its own, to which names are relative.
type tester struct {
	ctx    context.Context
	fsys   vfs.FS
	dir    string
	faults []error
}

// stop is the panic that ends a check that cannot go on.
type stop struct{}

func (t *tester) run(check func(*tester)) {
	defer func() {
		if r := recover(); r != nil && r != (stop{}) {
			t.faults = append(t.faults, fmt.Errorf("panic: %v", r))
		}
	}()
	t.must(t.fsys.Mkdir(t.ctx, strings.TrimSuffix(t.dir, "/"), 0o755))
	check(t)
}

func (t *tester) must(err error) {
	if err != nil {
		t.faults = append(t.faults, err)
		panic(stop{})
	}
}

// optional is must for the first use of a feature that a back end may lack.
func (t *tester) optional(err error) {
	if errors.Is(err, errors.ErrUnsupported) {
		panic(stop{})
	}
	t.must(err)
}

func (t *tester) equal(what string, got, want any) {
	if got != want {
		t.faults = append(t.faults, fmt.Errorf("%s: got %#v, want %#v", what, got, want))
	}
}

func (t *tester) fails(what string, err, want error) {
	if _, ok := errors.AsType[*fs.PathError](err); !ok || !errors.Is(err, want) {
		t.faults = append(t.faults, fmt.Errorf("%s: got %v, want a *fs.PathError for %q", what, err, want))
	}
}

func (t *tester) write(name, text string) {
	t.must(vfs.WriteFile(t.ctx, t.fsys, t.dir+name, []byte(text), 0o644))
}

func (t *tester) holds(name, want string) {
	data, err := vfs.ReadFile(t.ctx, t.fsys, t.dir+name)
	t.must(err)
	t.equal("content of "+name, string(data), want)
}

// open returns a file that the caller closes.
func (t *tester) open(name string, flag vfs.Flag) vfs.File {
	f, err := t.fsys.Open(t.ctx, t.dir+name, flag, 0o644)
	t.must(err)
	return f
}

func (t *tester) put(f vfs.File, text string) {
	n, err := f.Write([]byte(text))
	t.must(err)
	t.equal("bytes written", n, len(text))
}

func (t *tester) openError(name string, flag vfs.Flag) error {
	f, err := t.fsys.Open(t.ctx, t.dir+name, flag, 0o644)
	if err == nil {
		t.must(f.Close())
	}
	return err
}

func (t *tester) stat(name string) vfs.Info {
	info, err := t.fsys.Stat(t.ctx, t.dir+name)
	t.must(err)
	return info
}

func (t *tester) statError(name string) error {
	_, err := t.fsys.Stat(t.ctx, t.dir+name)
	return err
}

func (t *tester) mkdir(name string) error  { return t.fsys.Mkdir(t.ctx, t.dir+name, 0o755) }
func (t *tester) remove(name string) error { return t.fsys.Remove(t.ctx, t.dir+name) }

func (t *tester) rename(oldname, newname string) error {
	return t.fsys.Rename(t.ctx, t.dir+oldname, t.dir+newname)
}

func (t *tester) symlink(target, name string) error {
	return vfs.Symlink(t.ctx, t.fsys, target, t.dir+name)
}

func (t *tester) lists(dir, want string) {
	infos, err := t.fsys.ReadDir(t.ctx, t.dir+dir)
	t.must(err)
	names := make([]string, len(infos))
	for i, info := range infos {
		names[i] = info.Name
		own, err := vfs.Lstat(t.ctx, t.fsys, t.dir+dir+"/"+info.Name)
		t.must(err)
		t.equal("listed mode of "+info.Name, info.Mode, own.Mode)
		t.equal("listed size of "+info.Name, info.Size, own.Size)
	}
	t.equal("entries of "+dir, strings.Join(names, " "), want)
}
