package python_test

import (
	"context"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/python"
	"github.com/vbash-dev/vbash/conformance"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// load returns the commands, with the packages in the given folders. It never downloads:
// with no VBASH_PYODIDE, the test is skipped.
func load(t testing.TB, packages ...string) []commands.Command {
	t.Helper()
	if os.Getenv("VBASH_PYODIDE") == "" {
		t.Skip("VBASH_PYODIDE does not name the runtime")
	}
	var cfg python.Config
	var err error
	if cfg.Runtime, err = python.Install(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	for _, name := range packages {
		folder, err := python.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		cfg.Packages = append(cfg.Packages, folder)
	}
	list, err := python.Commands(context.Background(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

var plain struct {
	sync.Mutex
	commands []commands.Command
}

// withPython adds the commands to cfg, unless it has its own, and gives it time for a loaded machine.
func withPython(t testing.TB, cfg vbash.Config) vbash.Config {
	t.Helper()
	plain.Lock()
	defer plain.Unlock()
	if plain.commands == nil {
		plain.commands = load(t)
	}
	cfg.Commands = slices.Concat(plain.commands, cfg.Commands)
	if cfg.Limits.Timeout == 0 {
		cfg.Limits.Timeout = 5 * time.Minute
	}
	return cfg
}

func run(t testing.TB, cfg vbash.Config, script string) string {
	t.Helper()
	result, err := shelltest.New(t, withPython(t, cfg)).Exec(t.Context(), script, vbash.WithMergedOutput())
	if err != nil {
		t.Errorf("%s: %v", script, err)
	}
	return result.Stdout
}

func expect(t testing.TB, cfg vbash.Config, script, want string) {
	t.Helper()
	if diff := cmp.Diff(want, run(t, cfg, script)); diff != "" {
		t.Errorf("%s\n-want +got:\n%s", script, diff)
	}
}

func TestRecordedCases(t *testing.T) {
	cfg := withPython(t, vbash.Config{})
	if err := conformance.Check(t.Context(), os.DirFS("../../fixtures/engines/python"), func() vbash.Config { return cfg }); err != nil {
		t.Error(err)
	}
}

func BenchmarkPrint(b *testing.B) {
	b.Run("vbash", func(b *testing.B) {
		sandbox := shelltest.New(b, withPython(b, vbash.Config{}))
		for b.Loop() {
			if result, err := sandbox.Exec(b.Context(), "python3 -c 'print(1)'"); result.Stdout != "1\n" {
				b.Fatal(result, err)
			}
		}
	})
}
