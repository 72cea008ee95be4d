package diff_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func run(t *testing.T, files map[string]string, script string) (vbash.Result, error) {
	t.Helper()
	sandbox := shelltest.New(t, vbash.Config{Files: files, Dir: "/w", Limits: vbash.Limits{Timeout: 10 * time.Second}})
	return sandbox.Exec(t.Context(), script)
}

// versions returns a text and an edit of it. The lines are few, so that there are many ways to match them, and some look like a patch's own.
func versions(random *rand.Rand) (before, after string) {
	pool := []string{"a\n", "b\n", "c\n", "\n", " \n", "--- a\n", "+++ b\n", "@@ -1 +1 @@\n", "\\ x\n", "< y\n", "***\n", "\xe9\t\n", "# z\n"}
	some := func(most int) []string {
		lines := make([]string, random.IntN(most))
		for i := range lines {
			lines[i] = pool[random.IntN(1+random.IntN(len(pool)))]
		}
		return lines
	}
	join := func(lines []string) string {
		return strings.Join(lines, "") + []string{"", "", "", "end"}[random.IntN(4)]
	}
	lines := some(40)
	before = join(lines)
	for range random.IntN(5) {
		at := random.IntN(len(lines) + 1)
		lines = slices.Replace(lines, at, min(at+random.IntN(4), len(lines)), some(4)...)
	}
	return before, join(lines)
}

func TestDiffThenPatch(t *testing.T) {
	const script = `for format in --normal -u -U0 -U1 -c -C1 -ud; do
		cp a f; diff $format a b > p
		patch -sf f p && cmp f b && patch -Rsf f p && cmp f a || { echo "$format"; cat p; exit 1; }
	done`
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		before, after := versions(random)
		if result, err := run(t, map[string]string{"/w/a": before, "/w/b": after}, script); err != nil || result.ExitCode != 0 {
			t.Fatalf("%q to %q: %v\n%s%s", before, after, err, result.Stdout, result.Stderr)
		}
	}
}

// FuzzPatch checks that no patch upsets patch, and that a dry run changes nothing.
func FuzzPatch(f *testing.F) {
	for _, patch := range []string{
		"--- f\t2024-01-01\n+++ f\n@@ -1,3 +1,3 @@ x\n a\n-b\n+B\n c\n\\ No newline at end of file\n@@ -9,0 +9 @@\n+z\n",
		"*** f\n--- f\n***************\n*** 1,2 ****\n  a\n! b\n--- 1,3 ----\n  a\n! B\n+ C\n",
		"Index: f\n2c2\n< b\n---\n> B\n3a4\n> d\n1d0\n< a\n",
		"diff --git f \"g\\n\"\nold mode 100644\nnew mode 120000\nrename from f\nrename to g\nindex e69de..1 100644\n",
		"  --- /dev/null\r\n  +++ d/n\r\n  @@ -0,0 +1 @@\r\n  +a\r\n",
	} {
		f.Add(patch)
	}
	f.Fuzz(func(t *testing.T, patch string) {
		const script = `patch --dry-run -p0 < /p; test "$(ls -A)$(cat f)" = $'fa\nb\nc' || exit 9; patch -t -p0 < /p; patch -lR --verbose f /p`
		result, err := run(t, map[string]string{"/w/f": "a\nb\nc\n", "/p": patch}, script)
		if _, limited := errors.AsType[*vbash.LimitError](err); limited || result.ExitCode > 2 || shelltest.Panicked(result) {
			t.Fatalf("%v: %+v", err, result)
		}
	})
}
