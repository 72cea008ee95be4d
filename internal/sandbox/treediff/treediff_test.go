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
func scramble(t *testing.T, seed uint64, fsys vfs.FS, starts []string) {
	ctx, r := t.Context(), rand.New(rand.NewPCG(seed, 1))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	name := func() string { return pick("/", "/d/", "/d e/") + pick("a", "b c", "é\"\t", "n\n\\ ") }
	_, _ = fsys.Mkdir(ctx, "/d", 0o755), fsys.Mkdir(ctx, "/d e", 0o755)
	for range 12 {
		switch name := name(); r.IntN(7) {
		case 0:
			_ = fsys.Remove(ctx, name)
		case 1:
			_ = vfs.Symlink(ctx, fsys, pick("x/y", "x/z"), name)
		case 2:
			_ = vfs.SetAttrs(ctx, fsys, name, vfs.Attrs{Mode: new(fs.FileMode(0o755))})
		default:
			_ = vfs.WriteFile(ctx, fsys, name, []byte(pick(starts...)+pick("", "-- 2\n", "3")), 0o644)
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
	checkApplies(t, Short, []string{"", "1\n", "1\r\n"}, "patch", "-p1", "--batch")
}

func TestGitApplies(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("no git")
	}
	starts := []string{"", "1\r\n", "\x00\xff", "caf\xe9\n", strings.Repeat("text\n", 2000) + "\x00"}
	checkApplies(t, Whole, starts, "sh", "-c", "umask 022; git apply")
}

// checkApplies gives the diffs of random changes to a real program.
func checkApplies(t *testing.T, form Form, starts []string, argv ...string) {
	for seed := range uint64(60) {
		before, dir := vfs.NewMemory(), t.TempDir()
		host, err := vfs.OpenHost(dir, true)
		if err != nil {
			t.Fatal(err)
		}
		scramble(t, seed, before, starts)
		scramble(t, seed, host, starts)
		after := before.Fork()
		scramble(t, seed+1000, after, starts)
		changes, err := vfs.Changes(t.Context(), before, after)
		if err != nil {
			t.Fatal(err)
		}
		diff, err := Print(budget.NewMeter(t.Context()), before, after, changes, "/", form)
		if err != nil {
			t.Fatal(err)
		}
		patch := exec.Command(argv[0], argv[1:]...)
		patch.Dir, patch.Stdin = dir, strings.NewReader(diff)
		said, err := patch.CombinedOutput()
		if got, want := describe(t, host), describe(t, after); err != nil || got != want {
			t.Fatalf("seed %d: %v\n%s\n%s\ngot\n%s\nwant\n%s", seed, err, said, diff, got, want)
		}
		if err := host.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
