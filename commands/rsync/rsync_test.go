package rsync_test

import (
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// FuzzPatterns checks that no input makes the command panic.
func FuzzPatterns(f *testing.F) {
	f.Add("+ */\n/d/**\n[!a-c]?.t\\*\nx/***\n")
	f.Fuzz(func(t *testing.T, input string) {
		sandbox := shelltest.New(t, vbash.Config{
			Files:  map[string]string{"/home/user/input": input, "/home/user/d/a.txt": "one\ntwo\nthree\n"},
			Limits: vbash.Limits{Steps: 1000, Memory: 8 << 20, Timeout: 5 * time.Second},
		})
		result, _ := sandbox.Exec(t.Context(), "rsync -aim --exclude-from input d e; rsync -am --files-from input . f") // A limit is no fault.
		if shelltest.Panicked(result) {
			t.Fatal(result.Stderr)
		}
	})
}
