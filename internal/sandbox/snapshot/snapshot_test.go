package snapshot

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system/basis"
	"github.com/vbash-dev/vbash/internal/system/superuser"
	"github.com/vbash-dev/vbash/vfs"
)

var update = flag.Bool("update", false, "write the golden file of the current version")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// chain saves a file system again and again.
type chain struct {
	bytes.Buffer
	fork vfs.FS
	id   ID
}

func (c *chain) save(t testing.TB, fsys vfs.FS, shell string) {
	s, err := Capture(budget.NewMeter(t.Context()), c.fork, c.id, fsys)
	must(t, err)
	s.Shell = shell
	c.id, err = s.Write(c)
	must(t, err)
	c.fork, err = vfs.Fork(t.Context(), fsys)
	must(t, err)
}

// listing describes every file, and names the first path of one with hard links.
func listing(t *testing.T, fsys vfs.FS) string {
	ctx := superuser.With(t.Context())
	fsys, err := vfs.Fork(ctx, fsys)
	must(t, err)
	var out strings.Builder
	first := map[[2]uint64]string{}
	must(t, fs.WalkDir(vfs.ToFS(ctx, fsys), ".", func(name string, _ fs.DirEntry, err error) error {
		if name == "." {
			return err
		}
		info, _ := vfs.Lstat(ctx, fsys, "/"+name)
		target, _ := vfs.Readlink(ctx, fsys, "/"+name)
		data := []byte(target)
		if info.IsRegular() {
			data, _ = vfs.ReadFile(ctx, fsys, "/"+name)
		}
		fmt.Fprintf(&out, "%s %v %d %d %q", name, info.Mode, info.ModTime.UnixNano(), info.AccessTime.UnixNano(), data)
		if id := [2]uint64{info.Device, info.Inode}; first[id] != "" {
			out.WriteString(" = " + first[id])
		} else {
			first[id] = name
		}
		out.WriteString("\n")
		return err
	}))
	return out.String()
}

func appendTo(t testing.TB, fsys vfs.FS, name, text string) error {
	f, err := fsys.Open(t.Context(), name, vfs.Read|vfs.Write|vfs.Create|vfs.Append, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write([]byte(text))
	return errors.Join(err, f.Close())
}

// sample returns a whole snapshot and a delta that use every kind of record.
func sample(t testing.TB) (whole, delta []byte) {
	ctx, m, now := t.Context(), vfs.NewMemory(), time.Unix(1, 5)
	m.SetClock(func() time.Time { return now })
	must(t, errors.Join(
		m.Mkdir(ctx, "/dir", fs.ModeSticky|0o777), m.Mkdir(ctx, "/old", 0o755), appendTo(t, m, "/old/f", ""),
		appendTo(t, m, "/dir/log", "one\n"), vfs.WriteFile(ctx, m, "/secret", []byte("\x00\xff"), 0),
		m.Link(ctx, "/secret", "/dir/twin"), m.Symlink(ctx, "dir/log", "/link"), m.Mkfifo(ctx, "/pipe", 0o600)))
	var c chain
	c.save(t, m, "x=1")
	n := c.Len()
	now = time.Unix(2, 0)
	must(t, errors.Join(appendTo(t, m, "/dir/log", "two\n"), m.Remove(ctx, "/old/f"), m.Remove(ctx, "/old"),
		m.SetAttrs(ctx, "/pipe", vfs.Attrs{Mode: new(fs.ModeSetuid | 0o640), ModTime: new(time.Unix(-1, 0))})))
	c.save(t, m, "x=2")
	return c.Bytes()[:n:n], c.Bytes()[n:]
}

func bases(fsys vfs.FS) (text string) {
	for _, b := range basis.Of(fsys).Bases {
		text += fmt.Sprintf("%s %v %d %d %x %q %v\n", b.Path, b.Mode, b.Size, b.ModTime.Unix(), b.Digest[:2], b.Content, b.Unknown)
	}
	return text
}

// The golden file of a version never changes once it is released.
func TestGoldenVersion2(t *testing.T) {
	const golden = "testdata/v2.snapshot"
	ctx, lower := t.Context(), vfs.NewMemory()
	clock := func() time.Time { return time.Unix(1, 0) }
	lower.SetClock(clock)
	must(t, errors.Join(lower.Mkdir(ctx, "/dir", 0o755), appendTo(t, lower, "/dir/log", "one\n"), lower.Symlink(ctx, "dir", "/link")))
	overlay := vfs.NewOverlay(lower)
	overlay.SetClock(clock)
	var c chain
	must(t, appendTo(t, overlay, "/dir/log", "two\n"))
	c.save(t, overlay, "x=1")
	must(t, overlay.Remove(ctx, "/link"))
	c.save(t, overlay, "x=2")
	if *update {
		must(t, os.WriteFile(golden, c.Bytes(), 0o644))
	}
	stored, err := os.ReadFile(golden)
	must(t, err)
	if !bytes.Equal(c.Bytes(), stored) {
		t.Errorf("the bytes written have changed:\n%q\n%q", c.Bytes(), stored)
	}
	must(t, appendTo(t, lower, "/dir/log", "the host's\n"))
	fsys, _, shell, err := Restore(ctx, vfs.NewOverlay(lower), bytes.NewReader(stored))
	must(t, err)
	const want = `dir drwxr-xr-x 1000000000 1000000000 ""
dir/log -rw-r--r-- 1000000000 1000000000 "one\ntwo\n"
/dir drwxr-xr-x 4096 1 0000 "" false
/dir/log -rw-r--r-- 4 1 2c8b "one\n" false
/link Lrwxrwxrwx 3 1 0000 "dir" false
`
	if got := listing(t, fsys) + bases(fsys); got != want || shell != "x=2" {
		t.Errorf("restored %q and:\n%s", shell, got)
	}
}

func TestVersion1AppliesOnlyByForce(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1.snapshot")
	must(t, err)
	ctx, lower := t.Context(), vfs.NewMemory()
	fsys, _, _, err := Restore(ctx, vfs.NewOverlay(lower), bytes.NewReader(stored))
	must(t, err)
	var c chain
	c.save(t, fsys, "") // Saving it again does not make up bases.
	fsys, _, _, err = Restore(ctx, vfs.NewOverlay(lower), &c)
	must(t, err)
	_, err = fsys.(*vfs.Overlay).Apply(ctx, lower, vfs.ApplyOptions{})
	if e, ok := errors.AsType[*vfs.ApplyError](err); !ok || len(e.Conflicts) != 5 || lower.Usage().Files != 0 {
		t.Fatalf("got %v", err)
	}
	_, err = fsys.(*vfs.Overlay).Apply(ctx, lower, vfs.ApplyOptions{Force: true})
	must(t, err)
	if data, _ := vfs.ReadFile(ctx, lower, "/link"); string(data) != "one\ntwo\n" {
		t.Errorf("the link leads to %q", data)
	}
}

func TestGoldenVersion1(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1.snapshot")
	must(t, err)
	fsys, _, shell, err := Restore(t.Context(), vfs.NewMemory(), bytes.NewReader(stored))
	must(t, err)
	const want = `dir dtrwxrwxrwx 1000000005 1000000005 ""
dir/log -rw-r--r-- 2000000000 1000000005 "one\ntwo\n"
dir/twin ---------- 1000000005 1000000005 "\x00\xff"
link Lrwxrwxrwx 1000000005 1000000005 "dir/log"
pipe purw-r----- -1000000000 1000000005 ""
secret ---------- 1000000005 1000000005 "\x00\xff" = dir/twin
`
	if got := listing(t, fsys); got != want || shell != "x=2" {
		t.Errorf("restored %q and:\n%s", shell, got)
	}
}

func TestDamageIsRefused(t *testing.T) {
	whole, delta := sample(t)
	refuses := func(data []byte, want string) {
		t.Helper()
		_, _, _, err := Restore(t.Context(), vfs.NewMemory(), bytes.NewReader(data))
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	both := slices.Concat(whole, delta)
	for i := range both {
		if i > 0 && i != len(whole) {
			refuses(both[:i], "truncated")
		}
		flipped := slices.Clone(both)
		flipped[i] ^= 1
		refuses(flipped, "")
	}
	newer := slices.Clone(whole)
	newer[len(magic)+3] = 3
	refuses(newer, "its version, 3, is newer")
	refuses(nil, "empty")
	refuses([]byte("{}"), "does not start with")
	refuses(delta, "it is a delta")
	refuses(slices.Concat(whole, delta, delta), "delta 2 does not build on")
}

func scramble(t *testing.T, r *rand.Rand, fsys vfs.FS) {
	ctx := t.Context()
	name := func() (s string) {
		for s == "" || r.IntN(2) == 0 {
			s += "/" + string(rune('a'+r.IntN(3)))
		}
		return s
	}
	for range r.IntN(60) {
		// Most fail, which is fine.
		switch r.IntN(11) {
		case 0, 1:
			_ = fsys.Mkdir(ctx, name(), 0o755)
		case 2:
			_ = fsys.Remove(ctx, name())
		case 3, 4:
			_ = fsys.Rename(ctx, name(), name())
		case 5:
			_ = vfs.Link(ctx, fsys, name(), name())
		case 6:
			_ = vfs.Symlink(ctx, fsys, name()[1:], name())
		case 7:
			_ = vfs.SetAttrs(ctx, fsys, name(), vfs.Attrs{Mode: new(fs.FileMode(r.IntN(0o1000) | r.IntN(2)*0o700)), NoFollow: true})
		case 8:
			_ = vfs.WriteFile(ctx, fsys, name(), []byte(name()), 0o644)
		default:
			_ = appendTo(t, fsys, name(), name())
		}
	}
}

// hasClosedMode finds a mode in a listing that would keep an overlay out of its lower layer.
var hasClosedMode = regexp.MustCompile(` (d-|dr-|drw-|--)`)

func TestRandomChains(t *testing.T) {
	for seed := range uint64(500) {
		r, now := rand.New(rand.NewPCG(seed, 2)), int64(1)
		clock := func() time.Time { now += int64(seed % 2); return time.Unix(now, 0) } // half stand still
		lower := vfs.NewMemory()
		lower.SetClock(clock)
		for _, name := range []string{"/a/a/a", "/a/b", "/b"} {
			must(t, errors.Join(vfs.MkdirAll(t.Context(), lower, name, 0o755), appendTo(t, lower, name+"/c", name)))
		}
		build := func() vfs.FS {
			memory, overlay := vfs.NewMemory(), vfs.NewOverlay(lower)
			memory.SetClock(clock)
			overlay.SetClock(clock)
			mounts, err := vfs.NewMounts(memory, vfs.Mount{Path: "/a", FS: overlay})
			must(t, err)
			must(t, vfs.SetAttrs(t.Context(), mounts, "/a", vfs.Attrs{ModTime: new(time.Unix(0, 0)), AccessTime: new(time.Unix(0, 0))}))
			return []vfs.FS{memory, overlay, mounts}[seed%3]
		}
		fsys := build()
		var c chain
		for step := range 4 {
			scramble(t, r, fsys)
			c.save(t, fsys, "")
			restored, _, _, err := Restore(t.Context(), build(), bytes.NewReader(c.Bytes()))
			must(t, err)
			if got, want := listing(t, restored)+bases(restored), listing(t, fsys)+bases(fsys); got != want {
				t.Fatalf("seed %d, step %d: restored\n%s\nwant\n%s", seed, step, got, want)
			}
			if overlay, ok := fsys.(*vfs.Overlay); ok && step == 1 && !hasClosedMode.MatchString(listing(t, fsys)) {
				_, err := overlay.Apply(t.Context(), lower, vfs.ApplyOptions{Unsafe: true})
				must(t, err)
			}
		}
	}
}

func TestDeltaFollowsTheChange(t *testing.T) {
	m := vfs.NewMemory()
	must(t, errors.Join(appendTo(t, m, "/log", strings.Repeat("x", 3<<20)), appendTo(t, m, "/other", strings.Repeat("y", 1<<20))))
	var c chain
	c.save(t, m, "")
	whole := c.Len()
	must(t, appendTo(t, m, "/log", "one more line\n"))
	c.save(t, m, "")
	if delta := c.Len() - whole; delta > 200 {
		t.Errorf("the delta has %d bytes", delta)
	}
}

// The checksum would keep a fuzzer from ever reaching the body.
func FuzzBody(f *testing.F) {
	whole, delta := sample(f)
	for _, data := range [][]byte{whole, delta} {
		f.Add(data[headerSize : len(data)-len(ID{})])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		s, err := parse(body)
		if err != nil {
			return
		}
		blank, err := Blank(t.Context(), vfs.NewMemory())
		must(t, err)
		_ = Apply(t.Context(), blank, s.Records) // it may fail, but not panic or hang
		if held := blank.(*vfs.Memory).Usage().Bytes; held > int64(len(body)) {
			t.Errorf("%d bytes became %d", len(body), held)
		}
	})
}
