package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vbash-conformance": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Condition: func(string) (bool, error) { // [jail], the only one; in CI it has to work
			_, err := openRealBash(t.Context())
			return err == nil || os.Getenv("CI") != "", nil
		},
	})
}
