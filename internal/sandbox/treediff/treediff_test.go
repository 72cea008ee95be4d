package treediff

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// scramble makes random changes, the same for one seed. Many fail, which is fine.
func scramble(t *testing.T, seed uint64, fsys vfs.FS) {
	ctx, r := t.Context(), rand.New(rand.NewPCG(seed, 1))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	name := func() string { return pick("/", "/d/", "/d e/") + pick("a", "b c", "é\"\t") }
	_, _ = fsys.Mkdir(ctx, "/d", 0o755), fsys.Mkdir(ctx, "/d e", 0o755)
	for range 12 {
		switch name := name(); r.IntN(7) {
		case 0:
			_ = fsys.Remove(ctx, name)
		case 1:
			_ = vfs.Symlink(ctx, fsys, pick("x/y", "x/z"), name)
		case 2:
			_ = vfs.SetAttrs(ctx, fsys, name, vfs.Attrs{Mode: new(fs.FileMode(0o750))})
		default:
			_ = vfs.WriteFile(ctx, fsys, name, []byte(pick("", "1\n", "1\r\n")+pick("", "-- 2\n", "3")), 0o644)
		}
	}
}

func describe(t *testing.T, fsys vfs.FS) string {
	var out strings.Builder
	err := fs.WalkDir(vfs.ToFS(t.Context(), fsys), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		target, _ := vfs.Readlink(t.Context(), fsys, "/"+name)
		data, _ := vfs.ReadFile(t.Context(), fsys, "/"+name)
		fmt.Fprintf(&out, "%q %v %q %q\n", name, info.Mode(), target, data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGNUPatchApplies(t *testing.T) {
	if version, _ := exec.Command("patch", "--version").Output(); !strings.Contains(string(version), "GNU") {
		t.Skip("no GNU patch")
	}
	for seed := range uint64(60) {
		before, dir := vfs.NewMemory(), t.TempDir()
		host, err := vfs.OpenHost(dir, true)
		if err != nil {
			t.Fatal(err)
		}
		scramble(t, seed, before)
		scramble(t, seed, host)
		after := before.Fork()
		scramble(t, seed+1000, after)
		changes, err := vfs.Changes(t.Context(), before, after)
		if err != nil {
			t.Fatal(err)
		}
		diff, err := Print(budget.NewMeter(t.Context()), before, after, changes, "/")
		if err != nil {
			t.Fatal(err)
		}
		patch := exec.Command("patch", "-p1", "--batch", "-d", dir)
		patch.Stdin = strings.NewReader(diff)
		said, err := patch.CombinedOutput()
		if got, want := describe(t, host), describe(t, after); err != nil || got != want {
			t.Fatalf("seed %d: %v\n%s\n%s\ngot\n%s\nwant\n%s", seed, err, said, diff, got, want)
		}
		if err := host.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
