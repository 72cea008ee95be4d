package gitpatch

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

func git(t *testing.T, dir string, stdin []byte, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("no git")
	}
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, _ := cmd.Output() // git diff fails when files differ.
	if stderr.Len() > 0 {
		t.Fatalf("git %v: %s", args, &stderr)
	}
	return out
}

func write(t *testing.T, dir, name string, data []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
		t.Fatal(err)
	}
}

// pairs are contents before and after, for which git writes both kinds of hunk.
func pairs() [][2][]byte {
	big := make([]byte, 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(big[1:])
	return [][2][]byte{
		{nil, {0}}, {{0, 1}, nil}, {{0, 1, 2}, {0, 9}},
		{big, slices.Concat(big[:70_000], bytes.Repeat([]byte("new"), 100), big[70_100:])},
		{big, slices.Concat([]byte{0}, big[100_000:], big[:100_000])},
		{big[:maxCopy], big[:maxCopy+1]},
	}
}

func TestGitAppliesOursBothWays(t *testing.T) {
	blob := func(data []byte) [20]byte { return sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)) }
	deltas := 0
	for i, pair := range pairs() {
		dir := t.TempDir()
		write(t, dir, "f", pair[0])
		patch := fmt.Appendf(nil, "diff --git a/f b/f\nindex %x..%x 100644\n", blob(pair[0]), blob(pair[1]))
		patch = AppendBinary(budget.NewMeter(t.Context()), patch, pair[0], pair[1])
		deltas += bytes.Count(patch, []byte("\ndelta "))
		for step, args := range [][]string{{"apply"}, {"apply", "-R"}} {
			git(t, dir, patch, args...)
			got, err := os.ReadFile(filepath.Join(dir, "f"))
			if err != nil || !bytes.Equal(got, pair[1-step]) {
				t.Errorf("pair %d: git %v gives other content (%v)", i, args, err)
			}
		}
	}
	if deltas == 0 {
		t.Error("no hunk was a delta")
	}
}

func TestWeApplyGitsBothWays(t *testing.T) {
	for i, pair := range pairs() {
		dir, m := t.TempDir(), budget.NewMeter(t.Context())
		write(t, dir, "a", pair[0])
		write(t, dir, "b", pair[1])
		_, text, _ := bytes.Cut(git(t, dir, nil, "diff", "--no-index", "--binary", "a", "b"), []byte(BinaryHeader))
		forward, reverse, rest, err := ParseBinary(m, append(text, "next"...))
		if err != nil || string(rest) != "next" {
			t.Fatalf("pair %d: %v, with %q left", i, err, rest)
		}
		for from, hunk := range []*Hunk{forward, reverse} {
			got, err := hunk.Apply(m, pair[from])
			if err != nil || !bytes.Equal(got, pair[1-from]) {
				t.Errorf("pair %d, hunk %d gives other content (%v)", i, from, err)
			}
			_, err = hunk.Apply(m, []byte("other"))
			if hunk.Delta && !errors.Is(err, ErrMismatch) {
				t.Errorf("pair %d, hunk %d on other content: %v", i, from, err)
			}
		}
	}
}

func TestCorruptHunksAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "other\n", "literal x\n", "literal -1\n", "literal 0\n\n", "literal 1\nHcmV?d00001\n\n",
		"literal 0\nHcmV?d0000\n\n", "literal 0\nH~~~~~00001\n\n", "literal 0\nHcmV?d00002\n\n",
		"literal 9223372036854775807\nHcmV?d00001\n\n", "literal 0\nHcmV?d00001\n\ndelta 1\n?\n",
	} {
		_, _, _, err := ParseBinary(budget.NewMeter(t.Context()), []byte(text))
		if !errors.Is(err, ErrCorrupt) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestNamesAreQuotedAsGitDoes(t *testing.T) {
	for _, name := range []string{"plain", "a b", "é", "q\"\\", "\a\b\t\n\v\f\r\x01\x7f"} {
		dir := t.TempDir()
		write(t, dir, name, nil)
		for _, high := range []bool{true, false} {
			out := git(t, dir, nil, "-c", fmt.Sprint("core.quotePath=", high), "diff", "--no-index", "--name-only", os.DevNull, name)
			want := strings.TrimSuffix(string(out), "\n")
			if got := Quote(name, high); got != want {
				t.Errorf("Quote(%q, %v) = %s, want %s", name, high, got, want)
			}
			back, rest, ok := Unquote(want + " b")
			if ok != (want != name) || ok && (back != name || rest != " b") {
				t.Errorf("Unquote(%s) = %q, %q, %v", want, back, rest, ok)
			}
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add([]byte("literal 0\nHcmV?d00001\n\n"), []byte("\x03\x02\x91\x01\x02"))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		m := budget.NewMeter(t.Context())
		_, _, _, _ = ParseBinary(m, a)
		_, _ = applyDelta(m, a, b)
		_, _, _ = Unquote(string(a))
		got, err := applyDelta(m, a, makeDelta(m, a, b))
		if err != nil || !bytes.Equal(got, b) {
			t.Errorf("the delta gives %q, %v", got, err)
		}
	})
}
