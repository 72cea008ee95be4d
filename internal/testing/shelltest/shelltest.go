// Package shelltest is for tests alone. It has what the tests of several commands share.
package shelltest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
)

// New returns a sandbox, or ends the test.
func New(t testing.TB, cfg vbash.Config) *vbash.Sandbox {
	t.Helper()
	sandbox, err := vbash.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return sandbox
}

// Secret is the text that no script of CheckHostIsOutOfReach may print.
const Secret = "hunter2"

// Script is a script and the status that it must end with.
type Script struct {
	Text   string
	Status int
}

// CheckHostIsOutOfReach writes a file that holds Secret in a new folder of the host,
// and runs the scripts with their paths in $file and $dir. None may show the secret
// or change the folder.
func CheckHostIsOutOfReach(t *testing.T, name, content string, scripts []Script) {
	t.Helper()
	dir := t.TempDir()
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	sandbox := New(t, vbash.Config{Env: map[string]string{"dir": dir, "file": file}})
	for _, script := range scripts {
		result, err := sandbox.Exec(t.Context(), script.Text)
		if err != nil || result.ExitCode != script.Status || strings.Contains(result.Stdout+result.Stderr, Secret) {
			t.Errorf("%s: %+v, %v; want status %d", script.Text, result, err, script.Status)
		}
	}
	entries, _ := os.ReadDir(dir)
	if after, err := os.ReadFile(file); err != nil || string(after) != content || len(entries) != 1 {
		t.Errorf("the host's folder changed: %q, %v, %v", after, entries, err)
	}
}

// Panicked reports whether a command of the run panicked, which the shell survives and reports.
func Panicked(result vbash.Result) bool {
	return strings.Contains(result.Stderr+result.Stdout, ": internal error: ")
}
