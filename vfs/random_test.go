package vfs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/internal/system/superuser"
	"github.com/vbash-dev/vbash/vfs"
)

// chooser makes random operations over few names, so that they often collide.
type chooser struct {
	*rand.Rand
	modes     bool // take permissions away
	hardLinks bool
	long      bool // names long enough for a Memory to remember their way
}

func newChooser(seed int) chooser { return chooser{Rand: rand.New(rand.NewPCG(uint64(seed), 1))} }

func (c chooser) pick(choices ...string) string { return choices[c.IntN(len(choices))] }

func (c chooser) relative() string {
	name := c.pick("a", "b", "c", "a", "b", "..")
	for c.IntN(2) == 0 {
		name += "/" + c.pick("a", "b", "c", "a", "b", "c", ".", "..", "")
	}
	if c.long {
		return strings.NewReplacer("a", strings.Repeat("a", 20), "b", strings.Repeat("a", 21)).Replace(name)
	}
	return name
}

// operation is one call, which describes its result.
type operation struct {
	text string
	run  func(ctx context.Context, fsys vfs.FS) string
}

func outcome(err error) string {
	if err == nil {
		return "ok"
	}
	if _, ok := err.(*fs.PathError); !ok {
		return "not a PathError: " + err.Error()
	}
	return vfs.Reason(err)
}

func summary(info vfs.Info) string {
	if info.IsDir() {
		return info.Mode.String()
	}
	return fmt.Sprint(info.Mode, " ", info.Size, " ", info.Links)
}

func (c chooser) operation() operation {
	a, b, target := "/"+c.relative(), "/"+c.relative(), c.pick("", "", "/")+c.relative()
	simple := func(text string, do func(ctx context.Context, fsys vfs.FS) error) operation {
		return operation{text, func(ctx context.Context, fsys vfs.FS) string { return outcome(do(ctx, fsys)) }}
	}
	switch n := c.IntN(16); {
	case n < 3:
		return simple("mkdir "+a, func(ctx context.Context, fsys vfs.FS) error { return fsys.Mkdir(ctx, a, 0o755) })
	case n < 5:
		return simple("remove "+a, func(ctx context.Context, fsys vfs.FS) error { return fsys.Remove(ctx, a) })
	case n < 8:
		return operation{"rename " + a + " " + b, func(ctx context.Context, fsys vfs.FS) string {
			err := fsys.Rename(ctx, a, b)
			if err != nil && (strings.HasSuffix(a, "/") || strings.HasSuffix(b, "/")) {
				return "failed" // where a slash is one of two faults, the kernel may name either
			}
			return outcome(err)
		}}
	case n < 9:
		return simple("symlink "+target+" "+a, func(ctx context.Context, fsys vfs.FS) error { return vfs.Symlink(ctx, fsys, target, a) })
	case n < 10 && c.hardLinks:
		return simple("link "+a+" "+b, func(ctx context.Context, fsys vfs.FS) error { return vfs.Link(ctx, fsys, a, b) })
	case n < 11:
		mode := fs.FileMode(0o700 | c.IntN(8))
		if c.modes && c.IntN(2) == 0 {
			mode &= fs.FileMode(c.IntN(8)<<6 | 7)
		}
		return simple(fmt.Sprint("chmod ", mode, " ", a), func(ctx context.Context, fsys vfs.FS) error {
			if info, err := fsys.Stat(ctx, a); err == nil && isRoot(ctx, fsys, info) {
				return nil // or nothing more could happen
			}
			return vfs.SetAttrs(ctx, fsys, a, vfs.Attrs{Mode: &mode})
		})
	case n < 13:
		return operation{"inspect " + a, func(ctx context.Context, fsys vfs.FS) string { return inspect(ctx, fsys, a) }}
	}
	return c.fileOperation(a)
}

func isRoot(ctx context.Context, fsys vfs.FS, info vfs.Info) bool {
	root, err := fsys.Stat(ctx, "/")
	return err == nil && vfs.SameFile(root, info)
}

func inspect(ctx context.Context, fsys vfs.FS, name string) string {
	info, errStat := fsys.Stat(ctx, name)
	link, errLstat := vfs.Lstat(ctx, fsys, name)
	target, errReadlink := vfs.Readlink(ctx, fsys, name)
	path, errPath := vfs.Realpath(ctx, fsys, name)
	infos, errList := fsys.ReadDir(ctx, name)
	parts := []string{summary(info), outcome(errStat), summary(link), outcome(errLstat), target, outcome(errReadlink), path, outcome(errPath), outcome(errList)}
	for _, info := range infos {
		parts = append(parts, info.Name)
	}
	return strings.Join(parts, "|")
}

func (c chooser) fileOperation(name string) operation {
	flag := []vfs.Flag{
		vfs.Read, vfs.Read | vfs.Write, vfs.Write | vfs.Create | vfs.Truncate, vfs.Read | vfs.Write | vfs.Create,
		vfs.Write | vfs.Create | vfs.Append, vfs.Write | vfs.Create | vfs.Exclusive,
	}[c.IntN(6)]
	offset, size, data := c.Int64N(6), c.Int64N(30), c.pick("x", "yy", "some text")
	return operation{fmt.Sprintf("open %s %06b", name, flag), func(ctx context.Context, fsys vfs.FS) string {
		f, err := fsys.Open(ctx, name, flag, 0o644)
		if err != nil {
			return outcome(err)
		}
		_, errSeek := f.Seek(offset, io.SeekStart)
		_, errWrite := f.Write([]byte(data))
		var errTruncate error
		if size < 8 {
			errTruncate = f.Truncate(size)
		}
		rest, errRead := io.ReadAll(f)
		return fmt.Sprintf("%q %s", rest, []string{outcome(errSeek), outcome(errWrite), outcome(errTruncate), outcome(errRead), outcome(f.Close())})
	}}
}

// state is a file as a full walk finds it.
type state struct {
	mode    fs.FileMode
	links   int
	content string
}

func dump(t *testing.T, fsys vfs.FS) map[string]state {
	t.Helper()
	ctx := t.Context()
	if fork, err := vfs.Fork(superuser.With(ctx), fsys); err == nil {
		fsys = fork
	}
	files := map[string]state{}
	must(t, fs.WalkDir(vfs.ToFS(ctx, fsys), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		name = "/" + name
		info, err := vfs.Lstat(ctx, fsys, name)
		s := state{mode: info.Mode, links: info.Links}
		var errRead error
		switch {
		case entry.IsDir():
			s.links = 0 // file systems disagree
		case info.IsSymlink():
			s.content, errRead = vfs.Readlink(ctx, fsys, name)
		default:
			var data []byte
			data, errRead = vfs.ReadFile(ctx, fsys, name)
			s.content = string(data)
		}
		files[name] = s
		return errors.Join(err, errRead)
	}))
	return files
}

// agree runs the same operations on two file systems.
func agree(t *testing.T, c chooser, steps int, got, want vfs.FS) {
	t.Helper()
	var history []string
	for range steps {
		op := c.operation()
		g, w := op.run(t.Context(), got), op.run(t.Context(), want)
		if g != w {
			t.Fatalf("%s\n got %s\nwant %s\nafter:\n%s", op.text, g, w, strings.Join(history, "\n"))
		}
		if w == "ok" || strings.HasPrefix(w, `"`) {
			history = append(history, op.text)
		}
	}
}

func sameFiles(t *testing.T, got, want map[string]state) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Fatalf("the files differ:\n got %v\nwant %v", got, want)
	}
}

func scramble(t *testing.T, c chooser, steps int, fsys vfs.FS) {
	for range steps {
		c.operation().run(t.Context(), fsys)
	}
}

func TestOverlayAgreesWithMemory(t *testing.T) {
	for seed := range 300 {
		c, lower := newChooser(seed), vfs.NewMemory()
		scramble(t, c, 150, lower)
		before := dump(t, lower)
		overlay, want := vfs.FS(vfs.NewOverlay(lower)), lower.Fork()
		if seed%3 == 0 {
			overlay = vfs.NewOverlay(overlay)
		}
		c.hardLinks, c.modes = true, seed%2 == 0
		agree(t, c, 150, overlay, want)
		sameFiles(t, dump(t, overlay), dump(t, want))
		sameFiles(t, dump(t, lower), before)
	}
}

// Names that the mounts hand straight to the root must mean what they would otherwise.
func TestMountsAgreeWithAndWithoutShortcuts(t *testing.T) {
	for seed := range 300 {
		c := newChooser(seed)
		c.hardLinks = true
		point := c.pick("/a", "/b/c", "/a/a/a")
		fast := mount(t, vfs.NewMemory(), vfs.Mount{Path: point, FS: vfs.NewMemory()})
		slow := mount(t, vfs.NewOverlay(vfs.NewMemory()), vfs.Mount{Path: point, FS: vfs.NewMemory()})
		agree(t, c, 200, fast, slow)
		sameFiles(t, dump(t, fast), dump(t, slow))
	}
}

func TestForksAndChanges(t *testing.T) {
	ctx := superuser.With(t.Context())
	for seed := range 600 {
		c := newChooser(seed)
		var fsys vfs.FS = vfs.NewMemory()
		scramble(t, c, 100, fsys)
		if seed%2 == 0 {
			fsys = vfs.NewOverlay(fsys)
		}
		if seed%3 == 0 {
			fsys = mount(t, vfs.NewMemory(), vfs.Mount{Path: c.pick("/a", "/a/b"), FS: fsys})
		}
		c.hardLinks, c.modes = true, seed%5 == 0
		scramble(t, c, c.IntN(60), fsys)
		fork, err := vfs.Fork(t.Context(), fsys)
		must(t, err)
		before := dump(t, fsys)
		scramble(t, c, c.IntN(80), fsys)
		sameFiles(t, dump(t, fork), before)
		if seed%7 == 0 {
			scramble(t, c, 40, fork)
			before = dump(t, fork)
		}

		changes, err := vfs.Changes(ctx, fork, fsys)
		must(t, err)
		checkChanges(t, seed, changes, before, dump(t, fsys))

		must(t, vfs.Rollback(ctx, fsys, fork))
		sameFiles(t, dump(t, fsys), before)
		scramble(t, c, 40, fsys)
		sameFiles(t, dump(t, fork), before)
	}
}

func checkChanges(t *testing.T, seed int, changes []vfs.Change, before, after map[string]state) {
	t.Helper()
	got := map[string]vfs.ChangeKind{}
	for _, change := range changes {
		got[change.Path] = change.Kind
	}
	for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		a, was := before[path]
		b, is := after[path]
		var want vfs.ChangeKind
		switch {
		case !was:
			want = vfs.Created
		case !is:
			want = vfs.Deleted
		case a.content != b.content || a.mode.Type() != b.mode.Type():
			want = vfs.Modified
		case a != b || got[path] == vfs.Touched: // the dump has no times
			want = vfs.Touched
		}
		if got[path] != want {
			t.Fatalf("seed %d: %s is %q, want %q\nbefore %v\nafter  %v", seed, path, got[path], want, before, after)
		}
	}
	for path := range got {
		if before[path] == (state{}) && after[path] == (state{}) && path != "/" {
			t.Fatalf("seed %d: %s is listed but never existed", seed, path)
		}
	}
}
