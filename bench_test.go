package vbash_test

import (
	"fmt"
	"io"
	"runtime"
	"testing"

	"github.com/vbash-dev/vbash"
)

func withFiles(n int) *vbash.Sandbox {
	files := make(map[string]string, n)
	for i := range n {
		files[fmt.Sprintf("/home/user/d%d/f%d", i/100, i)] = "text\n"
	}
	return must(vbash.New(vbash.Config{Files: files, Limits: vbash.Limits{Files: -1}}))
}

// transaction does all that a host might around one call.
func transaction(t testing.TB, sandbox *vbash.Sandbox, saved *vbash.Checkpoint) {
	ctx := t.Context()
	fork := must(sandbox.Fork(ctx))
	must(fork.Exec(ctx, "echo more >>d0/f0"))
	must(fork.Diff(ctx, saved, "/"))
	must(fork.Save(ctx, io.Discard, saved))
	if err := fork.Rollback(ctx, saved); err != nil {
		t.Fatal(err)
	}
}

// Allocation stands in for time, which a test cannot measure on a busy machine.
func TestTransactionCostIgnoresTheTree(t *testing.T) {
	allocated := func(files int) uint64 {
		sandbox := withFiles(files)
		saved := must(sandbox.Save(t.Context(), io.Discard, nil))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 100 {
			transaction(t, sandbox, saved)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(10), allocated(100_000); many > 2*few {
		t.Errorf("10 files take %d bytes, and 100,000 take %d", few, many)
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		must(vbash.New(vbash.Config{}))
	}
}

func BenchmarkNewThenEcho(b *testing.B) {
	for b.Loop() {
		must(must(vbash.New(vbash.Config{})).Exec(b.Context(), "echo hello"))
	}
}

func BenchmarkFork(b *testing.B) {
	for _, files := range []int{10, 100_000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			sandbox := withFiles(files)
			for b.Loop() {
				must(sandbox.Fork(b.Context()))
			}
		})
	}
}

func BenchmarkTransaction(b *testing.B) {
	for _, files := range []int{10, 100_000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			sandbox := withFiles(files)
			saved := must(sandbox.Save(b.Context(), io.Discard, nil))
			for b.Loop() {
				transaction(b, sandbox, saved)
			}
		})
	}
}
