package world_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/internal/system/world"
	"github.com/vbash-dev/vbash/vfs"
)

func newWorld(base vfs.FS) *world.FS {
	return world.New(base, world.NewPrograms([]string{"ls", "cat"}), func(p []byte) { copy(p, "random") })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func names(ctx context.Context, t *testing.T, fsys vfs.FS, dir string) string {
	t.Helper()
	infos, err := fsys.ReadDir(ctx, dir)
	must(t, err)
	var list []string
	for _, info := range infos {
		list = append(list, info.Name)
	}
	return strings.Join(list, " ")
}

func TestListings(t *testing.T) {
	ctx, base := t.Context(), vfs.NewMemory()
	must(t, base.Symlink(ctx, "/", "/root"))
	w := newWorld(base)
	for dir, want := range map[string]string{
		"/":                 "bin dev root usr",
		"/root":             "bin dev root usr",
		"/dev/..":           "bin dev root usr",
		"/usr":              "bin",
		"/bin/..":           "bin",
		"/bin":              "cat ls",
		"//./root/usr/bin/": "cat ls",
		"/dev":              "fd full null random stderr stdin stdout tty urandom zero",
	} {
		if got := names(ctx, t, w, dir); got != want {
			t.Errorf("%s lists %q, want %q", dir, got, want)
		}
	}
	if got := names(ctx, t, base, "/"); got != "root" {
		t.Errorf("the base now lists %q", got)
	}
}

func TestPrograms(t *testing.T) {
	ctx, base := t.Context(), world.Default()
	must(t, base.Symlink(ctx, "../bin/ls", "/tmp/list"))
	must(t, base.Mkdir(ctx, "/bin", 0o755))
	must(t, vfs.WriteFile(ctx, base, "/bin/own", []byte("echo"), 0o755))
	w := newWorld(base)
	for name, want := range map[string]string{
		"/usr/bin/ls": "ls", "/bin/cat": "cat", "/tmp/list": "ls", "/tmp/../bin/cat": "cat",
		"/usr/bin": "", "/etc/passwd": "", "/bin/own": "", "/usr/bin/own": "",
	} {
		info, err := w.Stat(ctx, name)
		must(t, err)
		if got, _ := w.Program(info); got != want {
			t.Errorf("%s is program %q, want %q", name, got, want)
		}
		if info.IsDir() {
			continue
		}
		data, err := vfs.ReadFile(ctx, w, name)
		must(t, err)
		if got, _ := world.ParseStub(data); got != want || int64(len(data)) != info.Size {
			t.Errorf("%s holds %q with size %d", name, data, info.Size)
		}
	}
	for _, err := range []error{w.Remove(ctx, "/bin/ls"), vfs.WriteFile(ctx, w, "/usr/bin/new", nil, 0o644)} {
		if !errors.Is(err, vfs.ErrReadOnly) {
			t.Errorf("a change in /usr/bin: %v", err)
		}
	}
}

func TestDevices(t *testing.T) {
	ctx, w := t.Context(), newWorld(world.Default())
	must(t, w.Symlink(ctx, "/dev/null", "/tmp/void"))
	for name, want := range map[string]string{"/dev/null": "", "/tmp/void": "", "/dev/zero": "\x00\x00\x00", "/dev/urandom": "ran"} {
		must(t, vfs.WriteFile(ctx, w, name, []byte("lost"), 0o644))
		f, err := w.Open(ctx, name, vfs.Read, 0)
		must(t, err)
		if got, err := io.ReadAll(io.LimitReader(f, 3)); string(got) != want || err != nil {
			t.Errorf("%s gives %q, %v", name, got, err)
		}
	}
	for name, want := range map[string]string{
		"/dev/full": "No space left on device", "/dev/tty": "No such device or address", "/dev/new": "Permission denied",
		"/dev/null/x": "Not a directory", "/dev/fd/9": "No such file or directory", "/dev": "Is a directory",
	} {
		if err := vfs.WriteFile(ctx, w, name, []byte("x"), 0o644); err == nil || vfs.Reason(err) != want {
			t.Errorf("writing %s: %v, want %s", name, err, want)
		}
	}
}

// oneFile has descriptor 1 open, and counts the handles on it.
type oneFile struct {
	vfs.File
	handles int
}

func (f *oneFile) Close() error { f.handles--; return nil }
func (f *oneFile) List() []int  { return []int{1} }

func (f *oneFile) Dup(fd int) (vfs.File, bool) {
	if fd == 1 {
		f.handles++
	}
	return f, fd == 1
}

func TestDescriptors(t *testing.T) {
	w := newWorld(world.Default())
	f, err := w.Open(t.Context(), "/tmp/out", vfs.Write|vfs.Create, 0o644)
	must(t, err)
	table := &oneFile{File: f}
	ctx := context.WithValue(t.Context(), world.DescriptorsKey{}, table)
	must(t, vfs.WriteFile(ctx, w, "/dev/stdout", []byte("a"), 0o644))
	must(t, vfs.WriteFile(ctx, w, "/dev/fd/1", []byte("b"), 0o644))
	if info, err := w.Stat(ctx, "/dev/stdout"); err != nil || !info.IsRegular() || info.Size != 2 {
		t.Errorf("/dev/stdout is %+v, %v", info, err)
	}
	if _, err := w.Stat(ctx, "/dev/stdin"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a closed /dev/stdin: %v", err)
	}
	if got := names(ctx, t, w, "/dev/fd"); got != "1" || table.handles != 0 {
		t.Errorf("/dev/fd lists %q, with %d handles left", got, table.handles)
	}
}

func TestDefaultIsPrivateAndFollowsTheClock(t *testing.T) {
	ctx, start := t.Context(), time.Unix(1e9, 0)
	must(t, world.Default().Remove(ctx, "/etc/passwd"))
	m := world.Default()
	m.SetClock(func() time.Time { return start })
	if info, err := m.Stat(ctx, "/etc/passwd"); err != nil || !info.ModTime.Equal(start) {
		t.Errorf("got %v, %v", info.ModTime, err)
	}
}

func BenchmarkNew(b *testing.B) {
	programs := world.NewPrograms([]string{"ls"})
	for b.Loop() {
		world.New(world.Default(), programs, nil)
	}
}

func BenchmarkStat(b *testing.B) {
	w := newWorld(world.Default())
	for _, name := range []string{"/etc/passwd", "/usr/local/bin/ls", "/usr/bin/ls", "/dev/zero", "/tmp/../etc/passwd"} {
		b.Run(name[1:], func(b *testing.B) {
			for b.Loop() {
				_, _ = w.Stat(b.Context(), name)
			}
		})
	}
}

// BenchmarkHostFile reads a file as a script does under vbash --root.
func BenchmarkHostFile(b *testing.B) {
	const name = "/home/user/project/knock/internal/local/sample.json"
	host, err := vfs.OpenHost("../../..", false)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = host.Close() }()
	base, err := vfs.NewMounts(world.Default(), vfs.Mount{Path: "/home/user/project", FS: vfs.NewOverlay(host)})
	if err != nil {
		b.Fatal(err)
	}
	w := newWorld(base)
	for b.Loop() {
		f, err := w.Open(b.Context(), name, vfs.Read, 0)
		if err != nil {
			b.Fatal(err)
		}
		_ = f.Close()
	}
}
