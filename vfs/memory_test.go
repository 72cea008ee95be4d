package vfs_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

func open(t testing.TB, fsys vfs.FS, name string, flag vfs.Flag) vfs.File {
	t.Helper()
	f, err := fsys.Open(t.Context(), name, flag, 0o644)
	must(t, err)
	return f
}

func put(t testing.TB, f vfs.File, text string) {
	t.Helper()
	_, err := f.Write([]byte(text))
	must(t, err)
}

// Writes, holes and truncations of every size, against a plain slice. What was
// lent or forked on the way must not change.
func TestContent(t *testing.T) {
	for seed := range 6 {
		c, m := newChooser(seed), vfs.NewMemory()
		f := open(t, m, "/f", vfs.Read|vfs.Write|vfs.Create)
		var want []byte
		var checks []func() bool
		size := func() int { return c.IntN(1 << c.IntN(23)) }
		resize := func(n int) { want = append(want, make([]byte, max(n-len(want), 0))...) }
		for step := range 80 {
			offset := []int{len(want), len(want), c.IntN(len(want) + 1), size()}[c.IntN(4)]
			_, err := f.Seek(int64(offset), io.SeekStart)
			must(t, err)
			switch c.IntN(10) {
			case 0:
				must(t, f.Truncate(int64(offset)))
				resize(offset)
				want = want[:offset]
			case 1:
				fork, then := m.Fork(), slices.Clone(want)
				checks = append(checks, func() bool {
					put(t, open(t, fork, "/f", vfs.Write|vfs.Append), "!")
					got, err := vfs.ReadFile(t.Context(), fork, "/f")
					return err == nil && bytes.Equal(got, append(then, '!'))
				})
			case 2, 3:
				if lent, err := f.(vfs.Lender).Lend(); err == nil {
					then := slices.Clone(want[offset : offset+len(lent)])
					checks = append(checks, func() bool { return bytes.Equal(lent, then) })
				}
			default:
				data := bytes.Repeat([]byte{byte(step + 1)}, 1+size()/2)
				put(t, f, string(data))
				resize(offset + len(data))
				copy(want[offset:], data)
			}
		}
		if slices.ContainsFunc(checks, func(check func() bool) bool { return !check() }) {
			t.Fatalf("seed %d: lent or forked bytes changed", seed)
		}
		if got, err := vfs.ReadFile(t.Context(), m, "/f"); err != nil || !bytes.Equal(got, want) || m.Usage().Bytes != int64(len(want)) {
			t.Fatalf("seed %d: the content differs, %v", seed, err)
		}
	}
}

func TestBigDirectory(t *testing.T) {
	ctx, c, m := t.Context(), newChooser(1), vfs.NewMemory()
	var kept []string
	for _, i := range c.Perm(3000) {
		write(t, m, fmt.Sprintf("/%04d", i), "")
	}
	full := m.Fork()
	for i := range 3000 {
		if name := fmt.Sprintf("%04d", i); i > 1000 && c.IntN(3) == 0 {
			kept = append(kept, name)
		} else {
			must(t, m.Remove(ctx, "/"+name))
		}
	}
	infos, err := m.ReadDir(ctx, "/")
	must(t, err)
	if !slices.EqualFunc(infos, kept, func(info vfs.Info, name string) bool { return info.Name == name }) {
		t.Errorf("%d entries, want %d in order", len(infos), len(kept))
	}
	changes, err := vfs.Changes(ctx, full, m)
	must(t, err)
	if len(dump(t, full)) != 3000 || len(changes) != 1+3000-len(kept) { // the root's time too
		t.Errorf("%d changes", len(changes))
	}
}

func TestRemovedFileStaysOpen(t *testing.T) {
	m := vfs.NewMemory()
	w, r := open(t, m, "/f", vfs.Write|vfs.Create), open(t, m, "/f", vfs.Read)
	must(t, m.Remove(t.Context(), "/f"))
	fork := m.Fork()
	put(t, w, "text")
	if got, err := io.ReadAll(r); string(got) != "text" || err != nil || m.Usage() != (vfs.Usage{Bytes: 4}) {
		t.Errorf("read %q, %v with %+v", got, err, m.Usage())
	}
	must(t, errors.Join(w.Close(), r.Close()))
	if m.Usage() != (vfs.Usage{}) || fork.Usage() != (vfs.Usage{}) {
		t.Errorf("%+v is still held", m.Usage())
	}
	wantError(t, w.Close(), fs.ErrClosed)
}

func TestRollbackWithOpenFiles(t *testing.T) {
	m := vfs.NewMemory()
	old := open(t, m, "/old", vfs.Write|vfs.Create|vfs.Append)
	put(t, old, "1")
	fork := m.Fork()
	put(t, old, "2")
	young := open(t, m, "/young", vfs.Write|vfs.Create)
	must(t, vfs.Rollback(t.Context(), m, fork))
	write(t, m, "/next", "") // it takes the young file's inode number
	put(t, old, "3")
	put(t, young, "lost")
	holds(t, m, "/old", "13")
	holds(t, m, "/next", "")
	holds(t, fork, "/old", "1")
}

func TestRememberedWayEndsWithItsDirectory(t *testing.T) {
	const name = "/outer/inner/a-file-with-a-long-name"
	ctx := t.Context()
	for want, change := range map[error]func(m *vfs.Memory) error{
		fs.ErrNotExist:   func(m *vfs.Memory) error { return m.Rename(ctx, "/outer", "/moved") },
		fs.ErrPermission: func(m *vfs.Memory) error { return m.SetAttrs(ctx, "/outer", vfs.Attrs{Mode: new(fs.FileMode(0))}) },
		vfs.ErrNotDir: func(m *vfs.Memory) error {
			other := vfs.NewMemory()
			write(t, other, "/outer", "")
			return vfs.Rollback(ctx, m, other)
		},
	} {
		m := vfs.NewMemory()
		write(t, m, name, "")
		must(t, change(m))
		_, err := m.Stat(ctx, name)
		wantError(t, err, want)
	}
}

func TestLimits(t *testing.T) {
	lower := vfs.NewMemory()
	write(t, lower, "/big", strings.Repeat("x", 11))
	for name, test := range map[string]struct {
		limit string
		do    func(ctx context.Context, fsys vfs.FS) error
	}{
		"write": {budget.FileBytes, func(ctx context.Context, fsys vfs.FS) error {
			return vfs.WriteFile(ctx, fsys, "/f", make([]byte, 11), 0o644)
		}},
		"truncate": {budget.FileBytes, func(ctx context.Context, fsys vfs.FS) error {
			f, err := fsys.Open(ctx, "/f", vfs.Write|vfs.Create, 0o644)
			must(t, err)
			return f.Truncate(1 << 40)
		}},
		"link target": {budget.FileBytes, func(ctx context.Context, fsys vfs.FS) error {
			return vfs.Symlink(ctx, fsys, "a long target", "/l")
		}},
		"copy from the lower layer": {budget.FileBytes, func(ctx context.Context, fsys vfs.FS) error {
			_, err := fsys.Open(ctx, "/big", vfs.Write|vfs.Append, 0)
			return err
		}},
		"entries": {budget.Files, func(ctx context.Context, fsys vfs.FS) error { return vfs.MkdirAll(ctx, fsys, "/a/b/c", 0o755) }},
		"hard links": {budget.Files, func(ctx context.Context, fsys vfs.FS) error {
			must(t, vfs.Link(ctx, fsys, "/big", "/b"))
			return vfs.Link(ctx, fsys, "/big", "/c")
		}},
	} {
		ctx, b := budget.Start(t.Context(), budget.Limits{FileBytes: 10, Files: 2})
		err := test.do(ctx, vfs.NewOverlay(lower))
		if limit, ok := errors.AsType[*budget.LimitError](err); !ok || limit.Limit != test.limit || context.Cause(ctx) != error(limit) {
			t.Errorf("%s: %v, and the run's end is %v", name, err, context.Cause(ctx))
		}
		b.End()
	}
	wantError(t, open(t, lower, "/big", vfs.Write).Truncate(1<<40), vfs.ErrTooLarge)
}

func TestLongNames(t *testing.T) {
	ctx, m := t.Context(), vfs.NewMemory()
	must(t, m.Mkdir(ctx, "/"+strings.Repeat("x", 255), 0o755))
	wantError(t, m.Mkdir(ctx, "/"+strings.Repeat("x", 256), 0o755), vfs.ErrNameTooLong)
	must(t, m.Mkdir(ctx, strings.Repeat("/", 4094)+"a", 0o755))
	wantError(t, m.Mkdir(ctx, strings.Repeat("/", 4095)+"b", 0o755), vfs.ErrNameTooLong)
	wantError(t, m.Mkdir(ctx, "/a\x00b", 0o755), fs.ErrInvalid)
}

func TestTimesAndLinkCounts(t *testing.T) {
	ctx, m, now := t.Context(), vfs.NewMemory(), int64(1)
	m.SetClock(func() time.Time { return time.Unix(now, 0) })
	write(t, m, "/a/sub/f", "")
	write(t, m, "/b/g", "")
	now = 2
	must(t, m.Rename(ctx, "/a/sub", "/b/sub"))
	now = 3
	write(t, m, "/b/g", "")
	for name, want := range map[string]string{"/": "1 1 4", "/a": "2 2 2", "/b": "2 2 3", "/b/sub": "1 2 2", "/b/g": "3 3 1"} {
		info, err := m.Stat(ctx, name)
		if got := fmt.Sprint(info.ModTime.Unix(), info.ChangeTime.Unix(), info.Links); got != want || err != nil {
			t.Errorf("%s has times and links %s, %v; want %s", name, got, err, want)
		}
	}
}

// Meant for the race detector: forks share nodes, and each has its own lock.
func TestForksUnderConcurrentUse(t *testing.T) {
	m := vfs.NewMemory()
	scramble(t, newChooser(0), 200, m)
	frozen := m.Fork()
	want := dump(t, frozen)
	var wg sync.WaitGroup
	for seed := range 4 {
		wg.Go(func() {
			for c, i := newChooser(seed), 0; i < 30; i++ {
				fork := m.Fork()
				scramble(t, c, 20, m)
				scramble(t, c, 20, fork)
				scramble(t, c, 20, frozen.Fork())
				if _, err := vfs.Changes(t.Context(), fork, m); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	sameFiles(t, dump(t, frozen), want)
}

func bySize(b *testing.B, run func(b *testing.B, m *vfs.Memory)) {
	for _, files := range []int{10, 100_000} {
		m := vfs.NewMemory()
		for i := range files {
			write(b, m, fmt.Sprintf("/src/%d/%d.txt", i/100, i), "text")
		}
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) { run(b, m) })
	}
}

func BenchmarkFork(b *testing.B) {
	bySize(b, func(b *testing.B, m *vfs.Memory) {
		for b.Loop() {
			m.Fork()
		}
	})
}

func BenchmarkForkWriteChanges(b *testing.B) {
	bySize(b, func(b *testing.B, m *vfs.Memory) {
		for b.Loop() {
			fork := m.Fork()
			_ = vfs.WriteFile(b.Context(), fork, "/src/0/1.txt", []byte("changed"), 0o644)
			if changes, err := vfs.Changes(b.Context(), m, fork); len(changes) != 1 {
				b.Fatal(changes, err)
			}
		}
	})
}

func BenchmarkOpenLendClose(b *testing.B) {
	bySize(b, func(b *testing.B, m *vfs.Memory) {
		for b.Loop() {
			f, _ := m.Open(b.Context(), "/src/0/1.txt", vfs.Read, 0)
			_, _ = f.(vfs.Lender).Lend()
			_ = f.Close()
		}
	})
}

func BenchmarkReadDir(b *testing.B) {
	bySize(b, func(b *testing.B, m *vfs.Memory) {
		for b.Loop() {
			_, _ = m.ReadDir(b.Context(), "/src/0")
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	f, line := open(b, vfs.NewMemory(), "/log", vfs.Write|vfs.Create|vfs.Append), []byte("a line of a log\n")
	for b.Loop() {
		_, _ = f.Write(line)
	}
}

// BenchmarkTree lists a tree and opens each file, as grep -r does.
func BenchmarkTree(b *testing.B) {
	ctx, m := b.Context(), vfs.NewMemory()
	for i := range 500 {
		write(b, m, fmt.Sprintf("/home/user/project/p%d/src/main/file.txt", i), "text")
		write(b, m, fmt.Sprintf("/home/user/project/p%d/readme.txt", i), "text")
	}
	var visit func(dir string)
	visit = func(dir string) {
		infos, _ := m.ReadDir(ctx, dir)
		for i := range infos {
			if name := dir + "/" + infos[i].Name; infos[i].IsDir() {
				visit(name)
			} else if f, err := m.Open(ctx, name, vfs.Read, 0); err == nil {
				_ = f.Close()
			}
		}
	}
	for b.Loop() {
		visit("/home/user/project")
	}
}
