package ed_test

import (
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// FuzzScript checks that no input makes the command panic.
func FuzzScript(f *testing.F) {
	f.Add("1,$n\n2ka\ng/[o]/s/\\(o\\)/&\\1/gp\\\nm0\n$-1;+1j\nu\n?t?c\nx\n.\n1t$\n,l\nw\n")
	f.Fuzz(func(t *testing.T, input string) {
		sandbox := shelltest.New(t, vbash.Config{
			Files:  map[string]string{"/home/user/input": input, "/home/user/d/a.txt": "one\ntwo\nthree\n"},
			Limits: vbash.Limits{Steps: 1000, Memory: 8 << 20, Timeout: 5 * time.Second},
		})
		result, _ := sandbox.Exec(t.Context(), "cat input | ed d/a.txt") // A limit is no fault.
		if shelltest.Panicked(result) {
			t.Fatal(result.Stderr)
		}
	})
}
