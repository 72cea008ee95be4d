package python_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/vbash-dev/vbash/commands/python"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func TestAnotherRuntimeIsRefused(t *testing.T) {
	for want, runtime := range map[string]fs.FS{
		"Runtime is not set":             nil,
		"has no pyodide.asm.wasm":        fstest.MapFS{},
		"is not that of Pyodide 314.0.7": fstest.MapFS{"pyodide.asm.wasm": {Data: []byte("\x00asm")}},
	} {
		_, err := python.Commands(t.Context(), python.Config{Runtime: runtime})
		wantError(t, err, want)
	}
}

// freshMachine has an empty cache, and an npm that runs a script if one is given.
func freshMachine(t *testing.T, npm string) (cache string) {
	bin, cache := t.TempDir(), t.TempDir()
	if npm != "" {
		if err := os.WriteFile(filepath.Join(bin, "npm"), []byte("#!/bin/sh\nPATH="+os.Getenv("PATH")+"\n"+npm), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	t.Setenv("VBASH_CACHE", cache)
	t.Setenv("VBASH_PYODIDE", "")
	return cache
}

func TestFailedInstallSaysWhatToDo(t *testing.T) {
	for want, npm := range map[string]string{
		"npm was not found": "",
		"offline":           "echo offline; exit 1",
		"its SHA-256 is":    "touch pyodide.asm.wasm python_stdlib.zip; tar czf pyodide-314.0.7.tgz *.wasm *.zip",
	} {
		t.Run(want, func(t *testing.T) {
			cache := freshMachine(t, npm)
			_, err := python.Install(t.Context(), nil)
			wantError(t, err, want)
			if !strings.Contains(npm, "tar") {
				wantError(t, err, "pyodide-core-314.0.7.tar.bz2 and put it in "+cache)
			}
			if left, _ := os.ReadDir(cache); len(left) > 0 {
				t.Errorf("the cache holds %v", left)
			}
		})
	}
}

func TestInstall(t *testing.T) {
	source := os.Getenv("VBASH_PYODIDE")
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		t.Skip("VBASH_PYODIDE does not name the runtime's folder")
	}
	const files = " pyodide.asm.wasm python_stdlib.zip"
	install := func(t *testing.T) string {
		var progress strings.Builder
		runtime, err := python.Install(t.Context(), &progress)
		if err == nil {
			_, err = fs.Stat(runtime, "python_stdlib.zip")
		}
		if err != nil {
			t.Fatal(err)
		}
		return progress.String()
	}
	t.Run("npm", func(t *testing.T) {
		freshMachine(t, `case $* in pack*pyodide@314.0.7) tar -I 'gzip -1' -cf pyodide-314.0.7.tgz -C `+source+files+`; esac`)
		if first, second := install(t), install(t); !strings.Contains(first, "Fetching") || second != "" {
			t.Errorf("the first call said %q, and the second %q", first, second)
		}
	})
	t.Run("release", func(t *testing.T) {
		archive := filepath.Join(t.TempDir(), "pyodide-core-314.0.7.tar.bz2")
		if output, err := exec.Command("sh", "-c", "tar -I 'bzip2 -1' -cf "+archive+" -C "+source+files).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		freshMachine(t, "")
		t.Setenv("VBASH_CACHE", filepath.Dir(archive))
		install(t)
	})
}
