package python_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// BenchmarkWorkloads runs each program of testdata/bench in a warm process, and with the
// machine's python3, or the one that VBASH_REAL_PYTHON names. The two must agree.
func BenchmarkWorkloads(b *testing.B) {
	names, _ := filepath.Glob("testdata/bench/*.py")
	for _, name := range names {
		code, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		runReal := func(b *testing.B) string {
			output, err := exec.Command(cmp.Or(os.Getenv("VBASH_REAL_PYTHON"), "python3"), "-c", string(code)).Output()
			if err != nil {
				b.Fatal(err)
			}
			return string(output)
		}
		workload := strings.TrimSuffix(filepath.Base(name), ".py")
		b.Run(workload+"/vbash", func(b *testing.B) {
			sandbox, want := shelltest.New(b, withPython(b, vbash.Config{})), runReal(b)
			for b.Loop() {
				if result, err := sandbox.Run(b.Context(), []string{"python3", "-c", string(code)}); result.Stdout != want {
					b.Fatal(result, err)
				}
			}
		})
		b.Run(workload+"/python3", func(b *testing.B) {
			for b.Loop() {
				runReal(b)
			}
		})
	}
}
