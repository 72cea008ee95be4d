package makefile_test

import (
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// FuzzMakefile checks that no input makes the command panic.
func FuzzMakefile(f *testing.F) {
	f.Add("A := $(wildcard d/*) \\\n b\ndefine f\n$(if $1,$(word 1,$1))\nendef\nifeq ($A,x)\nelse\nall: X += 1\nall: $(A:.txt=.o) | d ; @$(call f,$^)\nendif\n%.o: %.txt\n\t-cp $< $@\n")
	f.Fuzz(func(t *testing.T, input string) {
		sandbox := shelltest.New(t, vbash.Config{
			Files:  map[string]string{"/home/user/input": input, "/home/user/d/a.txt": "one\ntwo\nthree\n"},
			Limits: vbash.Limits{Steps: 1000, Memory: 8 << 20, Timeout: 5 * time.Second},
		})
		result, _ := sandbox.Exec(t.Context(), "make -nk -f input") // A limit is no fault.
		if shelltest.Panicked(result) {
			t.Fatal(result.Stderr)
		}
	})
}
