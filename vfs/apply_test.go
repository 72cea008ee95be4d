package vfs_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash/internal/system/basis"
	"github.com/vbash-dev/vbash/vfs"
)

// picture describes what an apply carries over: types, modes, content and link targets.
func picture(t *testing.T, fsys vfs.FS) map[string]string {
	t.Helper()
	ctx, files := t.Context(), map[string]string{}
	must(t, fs.WalkDir(vfs.ToFS(ctx, fsys), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		info, err := vfs.Lstat(ctx, fsys, "/"+name)
		content, _ := vfs.Readlink(ctx, fsys, "/"+name)
		if info.IsRegular() {
			data, _ := vfs.ReadFile(ctx, fsys, "/"+name)
			content = string(data)
		}
		files[name] = fmt.Sprintf("%v %q", info.Mode, content)
		return err
	}))
	return files
}

func looksLike(t *testing.T, fsys vfs.FS, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, picture(t, fsys)); diff != "" {
		t.Fatalf("the files differ (-want +got):\n%s", diff)
	}
}

func apply(t *testing.T, o *vfs.Overlay, to vfs.FS, opts vfs.ApplyOptions) {
	t.Helper()
	_, err := o.Apply(t.Context(), to, opts)
	must(t, err)
}

func pending(t *testing.T, o *vfs.Overlay) (paths []string) {
	t.Helper()
	changes, err := o.Pending(t.Context())
	must(t, err)
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths
}

func TestRandomChangesApply(t *testing.T) {
	for seed := range 200 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := newChooser(seed)
			var lower vfs.FS = vfs.NewMemory()
			to := lower
			if dir := t.TempDir(); seed%10 == 0 {
				lower, to = openHost(t, dir, false), openHost(t, dir, true)
			}
			scramble(t, c, 80, to)
			o := vfs.NewOverlay(lower)
			for range 3 {
				scramble(t, c, 60, o)
				want := picture(t, o)
				if paths := pending(t, o); len(paths) > 0 && c.IntN(2) == 0 {
					apply(t, o, to, vfs.ApplyOptions{Unsafe: true, Paths: []string{c.pick(paths...)}})
					looksLike(t, o, want)
					continue
				}
				apply(t, o, to, vfs.ApplyOptions{Unsafe: true})
				looksLike(t, lower, want)
				looksLike(t, o, want)
				if paths := pending(t, o); len(paths) > 0 || o.Usage() != (vfs.Usage{}) {
					t.Fatalf("%v is pending, and the overlay holds %v", paths, o.Usage())
				}
			}
		})
	}
}

func TestForceWinsOverRandomHostChanges(t *testing.T) {
	for seed := range 300 {
		c, lower := newChooser(seed), vfs.NewMemory()
		scramble(t, c, 80, lower)
		o := vfs.NewOverlay(lower)
		scramble(t, c, 60, o)
		want, paths, other := picture(t, o), pending(t, o), lower.Fork()
		scramble(t, c, 40, other)
		untouched := picture(t, other)
		if _, err := o.Apply(t.Context(), other, vfs.ApplyOptions{Unsafe: true}); err != nil {
			if _, ok := errors.AsType[*vfs.ApplyError](err); !ok {
				t.Fatalf("seed %d: %v", seed, err)
			}
			looksLike(t, other, untouched)
			apply(t, o, other, vfs.ApplyOptions{Unsafe: true, Force: true})
		}
		got := picture(t, other)
		for _, path := range paths {
			if got[path[1:]] != want[path[1:]] {
				t.Fatalf("seed %d: %s is %s, want %s", seed, path, got[path[1:]], want[path[1:]])
			}
		}
		if len(pending(t, o)) != len(paths) {
			t.Fatalf("seed %d: changes were forgotten that the lower layer lacks", seed)
		}
	}
}

// project returns an overlay with every kind of change, over a folder of the host.
func project(t *testing.T) (o *vfs.Overlay, host vfs.FS, dir string) {
	ctx, dir := t.Context(), t.TempDir()
	host = openHost(t, dir, true)
	for _, name := range strings.Fields("edited emptied gone script becomes-dir becomes-file/f old/a old/b kept/same") {
		write(t, host, "/"+name, name)
	}
	o = vfs.NewOverlay(openHost(t, dir, false))
	f := open(t, o, "/edited", vfs.Write|vfs.Append)
	put(t, f, " more")
	must(t, errors.Join(f.Close(), o.Remove(ctx, "/gone"), o.Remove(ctx, "/becomes-dir"), o.Remove(ctx, "/becomes-file/f"),
		o.Remove(ctx, "/becomes-file"), o.Rename(ctx, "/old", "/new"), o.Symlink(ctx, "../edited", "/kept/link"),
		o.SetAttrs(ctx, "/script", vfs.Attrs{Mode: new(fs.FileMode(0o755))})))
	for _, name := range strings.Fields("emptied made becomes-dir/f becomes-file deep/er/f kept/made") {
		write(t, o, "/"+name, "by the script")
	}
	return o, host, dir
}

func TestConflicts(t *testing.T) {
	rewrite := func(name string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte("host"), 0o644) }
	}
	remove := func(name string) func(string) error {
		return func(dir string) error { return os.RemoveAll(filepath.Join(dir, name)) }
	}
	sameSizeAndTime := func(dir string) error {
		name := filepath.Join(dir, "gone")
		info, _ := os.Stat(name)
		return errors.Join(rewrite("gone")(dir), os.Chtimes(name, info.ModTime(), info.ModTime()))
	}
	for _, c := range []struct {
		meanwhile func(dir string) error
		want      string
	}{
		{rewrite("edited"), "/edited"}, {rewrite("emptied"), "/emptied"}, {sameSizeAndTime, "/gone"}, {rewrite("script"), "/script"},
		{rewrite("made"), "/made"}, {rewrite("deep"), "/deep"}, {rewrite("old/a"), "/old/a"}, {rewrite("old/c"), "/old/c"},
		{remove("edited"), "/edited"}, {remove("kept"), "/kept/link /kept/made"},
		{func(dir string) error { return os.Chmod(filepath.Join(dir, "edited"), 0o600) }, "/edited"},
		{remove("gone"), ""}, {rewrite("kept/same"), ""}, {rewrite("other"), ""},
		{func(dir string) error { return os.WriteFile(filepath.Join(dir, "edited"), []byte("edited"), 0) }, ""},
	} {
		o, host, dir := project(t)
		must(t, c.meanwhile(dir))
		before := picture(t, host)
		_, err := o.Apply(t.Context(), host, vfs.ApplyOptions{})
		var paths []string
		if e, ok := errors.AsType[*vfs.ApplyError](err); ok {
			for _, conflict := range e.Conflicts {
				paths = append(paths, conflict.Path)
			}
			looksLike(t, host, before)
			_, err = o.Apply(t.Context(), host, vfs.ApplyOptions{Force: true})
		}
		if got := strings.Join(paths, " "); got != c.want || err != nil {
			t.Errorf("conflicts at %q, then %v; want %q", got, err, c.want)
		}
		holds(t, host, "/edited", "edited more")
		looksLike(t, host, picture(t, o))
	}
}

func TestBaselineHidesTheHostsEdits(t *testing.T) {
	o, host, _ := project(t)
	blank, err := vfs.Fork(t.Context(), o)
	must(t, errors.Join(err, vfs.Rollback(t.Context(), blank, nil)))
	want := picture(t, host)
	for _, name := range []string{"/edited", "/emptied", "/gone", "/made", "/old/a", "/old/c"} {
		write(t, host, name, "by the host")
	}
	looksLike(t, basis.Baseline(blank, o).(vfs.FS), want)
}

// failing is a back end whose nth change fails. If it dies, all later ones fail too,
// which leaves what kill -9 would.
type failing struct {
	*vfs.Host
	left *int
	dies bool
}

func (f failing) try(do func() error) error {
	*f.left--
	if *f.left == 0 || f.dies && *f.left < 0 {
		return vfs.ErrIO
	}
	return do()
}

func (f failing) Open(ctx context.Context, name string, flag vfs.Flag, perm fs.FileMode) (file vfs.File, err error) {
	if flag&vfs.Write == 0 {
		return f.Host.Open(ctx, name, flag, perm)
	}
	err = f.try(func() error { file, err = f.Host.Open(ctx, name, flag, perm); return err })
	return failingFile{file, f}, err
}

func (f failing) Mkdir(ctx context.Context, name string, perm fs.FileMode) error {
	return f.try(func() error { return f.Host.Mkdir(ctx, name, perm) })
}

func (f failing) Remove(ctx context.Context, name string) error {
	return f.try(func() error { return f.Host.Remove(ctx, name) })
}

func (f failing) Rename(ctx context.Context, from, to string) error {
	return f.try(func() error { return f.Host.Rename(ctx, from, to) })
}

func (f failing) Symlink(ctx context.Context, target, name string) error {
	return f.try(func() error { return f.Host.Symlink(ctx, target, name) })
}

func (f failing) SetAttrs(ctx context.Context, name string, attrs vfs.Attrs) error {
	return f.try(func() error { return f.Host.SetAttrs(ctx, name, attrs) })
}

type failingFile struct {
	vfs.File
	fsys failing
}

func (f failingFile) Write(p []byte) (int, error) {
	half, _ := f.File.Write(p[:len(p)/2])
	return len(p), f.fsys.try(func() error { _, err := f.File.Write(p[half:]); return err })
}

func (f failingFile) Close() error {
	err := f.File.Close()
	return f.fsys.try(func() error { return err })
}

func TestApplyFailsWellAtEveryStep(t *testing.T) {
	for _, dies := range []bool{false, true} {
		for step := 1; ; step++ {
			o, host, _ := project(t)
			before, after, left := picture(t, host), picture(t, o), step
			_, err := o.Apply(t.Context(), failing{host.(*vfs.Host), &left, dies}, vfs.ApplyOptions{})
			if left > 0 {
				must(t, err)
				break
			}
			wantError(t, err, vfs.ErrIO)
			for name, got := range picture(t, host) {
				if got != before[name] && got != after[name] && (!dies || !strings.Contains(name, ".vbash-apply-")) {
					t.Fatalf("after a fault at step %d, %s is %s", step, name, got)
				}
			}
			apply(t, o, host, vfs.ApplyOptions{})
			looksLike(t, host, after)
		}
	}
}

func TestADeniedFolderStopsApplyBeforeItStarts(t *testing.T) {
	for _, dir := range []string{"/removes", "/writes", "/makes"} {
		ctx, lower := t.Context(), vfs.NewMemory()
		for _, name := range []string{"/removes/f", "/writes/f", "/makes/f", "/z"} {
			write(t, lower, name, "old")
		}
		o := vfs.NewOverlay(lower)
		write(t, o, "/writes/f", "new")
		must(t, errors.Join(o.Remove(ctx, "/removes/f"), o.Remove(ctx, "/z"), o.Mkdir(ctx, "/makes/d", 0o755)))
		must(t, lower.SetAttrs(ctx, dir, vfs.Attrs{Mode: new(fs.FileMode(0o555))}))
		before := picture(t, lower)
		_, err := o.Apply(ctx, lower, vfs.ApplyOptions{})
		wantError(t, err, fs.ErrPermission)
		looksLike(t, lower, before)
	}
}

func TestUnsafeChangesAreRefused(t *testing.T) {
	for change, refused := range map[string]bool{
		".git/hooks/pre-commit": true, ".git/config": true, "sub/.GIT/Config": true, ".git/modules/m/hooks/h": true,
		"sub/.git": true, ".git/commondir": true, ".git/HEAD": false, ".git/refs/heads/config": false, "hooks/config": false,
		"l>/etc": true, "l>..": true, "d/l>../..": true, "l>outward/x": true, "l>d/..": true, "sub/.git>../d": true,
		"l>d": false, "d/l>../missing": false, "l>l": false, "d/l>./..": false,
	} {
		ctx, lower := t.Context(), vfs.NewMemory()
		write(t, lower, "/d/f", "")
		must(t, errors.Join(lower.Mkdir(ctx, "/sub", 0o755), lower.Symlink(ctx, "../elsewhere", "/outward")))
		o, before := vfs.NewOverlay(lower), picture(t, lower)
		name, target, isLink := strings.Cut(change, ">")
		if isLink {
			must(t, o.Symlink(ctx, target, "/"+name))
		} else {
			write(t, o, "/"+name, "x")
		}
		_, err := o.Apply(ctx, lower, vfs.ApplyOptions{Force: true})
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "'"+name+"'") {
			t.Errorf("%s: %v", change, err)
		}
		if refused && !maps.Equal(before, picture(t, lower)) {
			t.Errorf("%s: something was written", change)
		}
		apply(t, o, lower, vfs.ApplyOptions{Unsafe: true})
	}
}

func TestApplyDoesNotFollowALinkThatTheHostPutInTheWay(t *testing.T) {
	o, host, dir := project(t)
	outside := t.TempDir()
	must(t, errors.Join(os.RemoveAll(filepath.Join(dir, "kept")), os.Symlink(outside, filepath.Join(dir, "kept"))))
	apply(t, o, host, vfs.ApplyOptions{Force: true})
	holds(t, host, "/kept/made", "by the script")
	looksLike(t, openHost(t, outside, false), map[string]string{})
}

func TestAnOpenFileGoesOnAfterApply(t *testing.T) {
	lower := vfs.NewMemory()
	o := vfs.NewOverlay(lower)
	must(t, o.Mkdir(t.Context(), "/d", 0o755))
	log := open(t, o, "/d/log", vfs.Write|vfs.Create)
	for _, want := range []string{"x", "xx"} {
		put(t, log, "x")
		apply(t, o, lower, vfs.ApplyOptions{})
		holds(t, lower, "/d/log", want)
	}
	must(t, errors.Join(log.Close(), o.Remove(t.Context(), "/d/log")))
	apply(t, o, lower, vfs.ApplyOptions{})
	looksLike(t, lower, map[string]string{"d": `drwxr-xr-x ""`})
}

func TestChosenPaths(t *testing.T) {
	o, host, _ := project(t)
	_, err := o.Apply(t.Context(), host, vfs.ApplyOptions{Paths: []string{"edited", "kept/same"}})
	wantError(t, err, fs.ErrNotExist)
	apply(t, o, host, vfs.ApplyOptions{Paths: []string{"/old", "deep/er/f"}})
	holds(t, host, "/deep/er/f", "by the script")
	holds(t, host, "/edited", "edited")
	holds(t, o, "/new/a", "old/a")
}
