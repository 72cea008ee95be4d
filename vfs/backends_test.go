package vfs_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/vbash-dev/vbash/vfs"
	"github.com/vbash-dev/vbash/vfs/vfstest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

func write(t testing.TB, fsys vfs.FS, name, text string) {
	t.Helper()
	must(t, vfs.MkdirAll(t.Context(), fsys, path.Dir(name), 0o755))
	must(t, vfs.WriteFile(t.Context(), fsys, name, []byte(text), 0o644))
}

func holds(t *testing.T, fsys vfs.FS, name, want string) {
	t.Helper()
	if got, err := vfs.ReadFile(t.Context(), fsys, name); string(got) != want || err != nil {
		t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func mount(t *testing.T, root vfs.FS, mounts ...vfs.Mount) vfs.FS {
	t.Helper()
	fsys, err := vfs.NewMounts(root, mounts...)
	must(t, err)
	return fsys
}

func openHost(t *testing.T, dir string, writable bool) *vfs.Host {
	t.Helper()
	host, err := vfs.OpenHost(dir, writable)
	must(t, err)
	t.Cleanup(func() { must(t, host.Close()) })
	return host
}

func lazy(t *testing.T, entries map[string]vfs.Lazy) vfs.FS {
	t.Helper()
	fsys, err := vfs.NewLazy(entries)
	must(t, err)
	return fsys
}

func TestWritableBackEnds(t *testing.T) {
	for name, fsys := range map[string]vfs.FS{
		"memory":           vfs.NewMemory(),
		"overlay":          vfs.NewOverlay(vfs.FromFS(fstest.MapFS{})),
		"overlay on host":  vfs.NewOverlay(openHost(t, t.TempDir(), false)),
		"host":             openHost(t, t.TempDir(), true),
		"store":            vfs.FromStore(&mapStore{}, "some/folder"),
		"overlay on store": vfs.NewOverlay(vfs.FromStore(&mapStore{}, "")),
		"mounts":           mount(t, vfs.NewMemory(), vfs.Mount{Path: "/other/deep", FS: vfs.NewMemory()}),
	} {
		t.Run(name, func(t *testing.T) {
			must(t, vfstest.TestFS(t.Context(), fsys))
			write(t, fsys, "/dir/file", "text")
			write(t, fsys, "/empty", "")
			must(t, vfstest.TestReadOnly(t.Context(), fsys, "/dir/file", "/empty"))
		})
	}
}

func TestReadOnlyBackEnds(t *testing.T) {
	files := fstest.MapFS{"dir/file": {Data: []byte("some text")}}
	dir, memory := t.TempDir(), vfs.NewMemory()
	must(t, os.CopyFS(dir, files))
	write(t, memory, "/dir/file", "some text")
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	must(t, errors.Join(w.AddFS(files), w.Close()))
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	must(t, err)
	load := func(context.Context) ([]byte, error) { return []byte("some text"), nil }

	for name, fsys := range map[string]vfs.FS{
		"map":    vfs.FromFS(files),
		"zip":    vfs.FromFS(archive), // its files cannot seek
		"host":   openHost(t, dir, false),
		"memory": vfs.ReadOnly(memory),
		"lazy":   lazy(t, map[string]vfs.Lazy{"dir/file": {Size: 9, Load: load}}),
	} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			must(t, vfstest.TestReadOnly(ctx, fsys, "/dir/file"))
			for _, err := range []error{
				vfs.WriteFile(ctx, fsys, "/dir/file", nil, 0o644), fsys.Remove(ctx, "/dir/file"), fsys.Mkdir(ctx, "/new", 0o755),
				fsys.Rename(ctx, "/dir", "/new"), vfs.Symlink(ctx, fsys, "x", "/new"), vfs.Link(ctx, fsys, "/dir/file", "/new"),
				vfs.SetAttrs(ctx, fsys, "/dir", vfs.Attrs{Mode: new(fs.ModePerm)}),
			} {
				wantError(t, err, vfs.ErrReadOnly)
			}
			overlay := vfs.NewOverlay(fsys)
			f, err := overlay.Open(ctx, "/dir/file", vfs.Write, 0)
			must(t, err)
			_, err = f.Write([]byte("more"))
			must(t, errors.Join(err, f.Close()))
			holds(t, overlay, "/dir/file", "more text")
			holds(t, fsys, "/dir/file", "some text")
		})
	}
}

// hostFolder returns a folder, and beside it a file that must stay out of reach.
func hostFolder(t *testing.T) (dir, outside string) {
	if runtime.GOOS == "windows" {
		t.Skip("links need privileges")
	}
	parent := t.TempDir()
	dir, outside = filepath.Join(parent, "project"), filepath.Join(parent, "outside")
	must(t, errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(outside, []byte("kept"), 0o600)))
	t.Cleanup(func() {
		data, err := os.ReadFile(outside)
		must(t, err)
		info, err := os.Stat(outside)
		must(t, err)
		if string(data) != "kept" || info.Mode() != 0o600 {
			t.Errorf("the file outside now holds %q with mode %v", data, info.Mode())
		}
	})
	return dir, outside
}

func TestHostNamesStayInside(t *testing.T) {
	dir, outside := hostFolder(t)
	must(t, errors.Join(os.Symlink(outside, dir+"/absolute"), os.Symlink("../outside", dir+"/relative"), os.Symlink("..", dir+"/up")))
	host := openHost(t, dir, true)
	for _, name := range []string{"/absolute", "/relative", "/up/outside", "/../outside"} {
		_, err := vfs.ReadFile(t.Context(), host, name)
		wantError(t, err, fs.ErrNotExist)
		if err != nil && strings.Contains(err.Error(), filepath.Dir(dir)) {
			t.Errorf("a host path shows: %v", err)
		}
	}
	write(t, host, "/relative", "inside")
	holds(t, host, "/outside", "inside")

	// Mounted, the same link leads to the sandbox's own file.
	root := vfs.NewMemory()
	write(t, root, "/outside", "sandbox")
	holds(t, mount(t, root, vfs.Mount{Path: "/project", FS: host}), "/project/relative", "sandbox")
}

func TestHostHardLinksAreNotWrittenThrough(t *testing.T) {
	ctx := t.Context()
	dir, outside := hostFolder(t)
	for _, name := range []string{"replaced", "appended", "chmodded", "linked"} {
		must(t, os.Link(outside, filepath.Join(dir, name)))
	}
	host := openHost(t, dir, true)
	write(t, host, "/replaced", "new")
	f, err := host.Open(ctx, "/appended", vfs.Write|vfs.Append, 0)
	must(t, err)
	_, err = f.Write([]byte("+"))
	must(t, errors.Join(err, f.Close()))
	must(t, host.SetAttrs(ctx, "/chmodded", vfs.Attrs{Mode: new(fs.ModePerm)}))
	must(t, host.Link(ctx, "/linked", "/second"))
	write(t, host, "/second", "both")
	for name, want := range map[string]string{"/replaced": "new", "/appended": "kept+", "/chmodded": "kept", "/linked": "both"} {
		holds(t, host, name, want)
	}
	if infos, err := host.ReadDir(ctx, "/"); err != nil || len(infos) != 5 {
		t.Errorf("a temporary file is left: %v, %v", infos, err)
	}
}

func TestOverlayFollowsTheLowerLayer(t *testing.T) {
	lower := vfs.NewMemory()
	write(t, lower, "/d/a", "1")
	overlay := vfs.NewOverlay(lower)
	holds(t, overlay, "/d/a", "1")
	before, err := overlay.Stat(t.Context(), "/d")
	must(t, err)
	write(t, overlay, "/d/own", "x")
	write(t, lower, "/d/a", "22")
	write(t, lower, "/d/b", "3")
	holds(t, overlay, "/d/a", "22")
	holds(t, overlay, "/d/b", "3")
	if after, err := overlay.Stat(t.Context(), "/d"); err != nil || !vfs.SameFile(before, after) {
		t.Errorf("a change in the directory gave it another identity: %v", err)
	}
}

func TestMounts(t *testing.T) {
	ctx := t.Context()
	root, outer, inner := vfs.NewMemory(), vfs.NewMemory(), vfs.NewMemory()
	write(t, root, "/mnt/a/hidden", "")
	write(t, inner, "/f", "inner")
	fsys := mount(t, root, vfs.Mount{Path: "/mnt/a", FS: outer}, vfs.Mount{Path: "/mnt/a/x/b", FS: inner})
	must(t, vfs.Symlink(ctx, fsys, "../../../../top", "/mnt/a/x/b/link"))
	write(t, fsys, "/mnt/a/x/b/link", "root")
	write(t, fsys, "/mnt/a/x/b/../beside", "outer")
	holds(t, root, "/top", "root")
	holds(t, outer, "/x/beside", "outer")
	holds(t, fsys, "/mnt/a/x/b/f", "inner")

	_, err := fsys.Stat(ctx, "/mnt/a/hidden")
	wantError(t, err, fs.ErrNotExist)
	wantError(t, fsys.Rename(ctx, "/top", "/mnt/a/top"), vfs.ErrCrossDevice)
	wantError(t, vfs.Link(ctx, fsys, "/top", "/mnt/a/top"), vfs.ErrCrossDevice)
	wantError(t, fsys.Remove(ctx, "/mnt/a"), vfs.ErrBusy)
	wantError(t, fsys.Rename(ctx, "/mnt", "/moved"), vfs.ErrBusy)
	for _, bad := range []string{"", "/", "a", "/a/", "/a/../b", "/twice"} {
		if _, err := vfs.NewMounts(root, vfs.Mount{Path: "/twice", FS: inner}, vfs.Mount{Path: bad, FS: inner}); err == nil {
			t.Errorf("mounted at %q", bad)
		}
	}
}

func TestWritableHostDoesNotFork(t *testing.T) {
	root := vfs.NewMemory()
	write(t, root, "/f", "kept")
	fsys := mount(t, root, vfs.Mount{Path: "/project", FS: openHost(t, t.TempDir(), true)})
	_, err := vfs.Fork(t.Context(), fsys)
	const want = "/project: the file system cannot fork or roll back: a host folder is writable; put an overlay on it"
	if !errors.Is(err, vfs.ErrNoFork) || err.Error() != want {
		t.Errorf("got %v", err)
	}
	wantError(t, vfs.Rollback(t.Context(), fsys, nil), vfs.ErrNoFork)
	holds(t, root, "/f", "kept")
}

func TestLazyFetchesLateAndOnce(t *testing.T) {
	ctx := t.Context()
	var loads, lists atomic.Int32
	file := vfs.Lazy{Size: 100, Load: func(context.Context) ([]byte, error) {
		if loads.Add(1) == 1 {
			return nil, fs.ErrNotExist
		}
		return []byte("text"), nil
	}}
	fsys := vfs.NewOverlay(lazy(t, map[string]vfs.Lazy{"dir": {List: func(context.Context) (map[string]vfs.Lazy, error) {
		lists.Add(1)
		return map[string]vfs.Lazy{"file": file}, nil
	}}}))
	if _, err := fsys.ReadDir(ctx, "/"); err != nil || lists.Load() != 0 {
		t.Fatalf("%d listings, %v", lists.Load(), err)
	}
	before, err := vfs.Fork(ctx, fsys)
	must(t, err)
	must(t, fsys.SetAttrs(ctx, "/dir/file", vfs.Attrs{Mode: new(fs.ModePerm)}))
	_, err = vfs.Changes(ctx, before, fsys)
	must(t, errors.Join(err, fsys.Rename(ctx, "/dir/file", "/dir/moved")))
	if infos, err := fsys.ReadDir(ctx, "/dir"); err != nil || infos[0].Size != 100 || loads.Load() != 0 {
		t.Fatalf("%v, %v after %d loads", infos, err, loads.Load())
	}

	_, err = vfs.ReadFile(ctx, fsys, "/dir/moved")
	if !errors.Is(err, vfs.ErrIO) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a failed load: %v", err)
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { holds(t, fsys, "/dir/moved", "text") })
	}
	wg.Wait()
	if loads.Load() != 2 || lists.Load() != 1 {
		t.Errorf("%d loads and %d listings", loads.Load(), lists.Load())
	}
}

func TestSlowLoadBlocksNobodyElse(t *testing.T) {
	started, release := make(chan struct{}), make(chan struct{})
	fsys := vfs.NewOverlay(lazy(t, map[string]vfs.Lazy{"slow": {Load: func(context.Context) ([]byte, error) {
		close(started)
		<-release
		return []byte("late"), nil
	}}}))
	var wg sync.WaitGroup
	wg.Go(func() { holds(t, fsys, "/slow", "late") })
	<-started
	write(t, fsys, "/other", "x")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := vfs.ReadFile(ctx, fsys, "/slow")
	wantError(t, err, context.Canceled)
	close(release)
	wg.Wait()
}

func TestLazyRefusesBadNames(t *testing.T) {
	for _, entries := range []map[string]vfs.Lazy{{"": {}}, {"a/../b": {}}, {"a//b": {}}, {"a": {}, "a/b": {}}, {"a": {}, "/a": {}}} {
		_, err := vfs.NewLazy(entries)
		wantError(t, err, fs.ErrInvalid)
	}
}
