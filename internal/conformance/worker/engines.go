package worker

import (
	"context"
	"os"
	"strings"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/js"
	"github.com/vbash-dev/vbash/commands/python"
)

// HasPython reports whether Python's runtime is here. Nothing is downloaded for a test.
func HasPython() bool { return os.Getenv("VBASH_PYODIDE") != "" }

// enginesFor returns the languages that a script names, since each takes time to load.
func enginesFor(script string) (list []commands.Command, err error) {
	ctx := context.Background()
	if strings.Contains(script, "js-exec") || strings.Contains(script, "node ") {
		list = js.Commands(js.Config{})
		// The engine loads on first use, which must not count as a part of the script's time.
		sandbox, err := vbash.New(vbash.Config{Commands: list})
		if err != nil {
			return nil, err
		}
		if _, err := sandbox.Exec(ctx, "node -e ''"); err != nil {
			return nil, err
		}
	}
	if !strings.Contains(script, "python3") || !HasPython() {
		return list, nil
	}
	var cfg python.Config
	if cfg.Runtime, err = python.Install(ctx, nil); err != nil {
		return nil, err
	}
	more, err := python.Commands(ctx, cfg)
	return append(list, more...), err
}

// Precompile puts the languages that a script names in the cache on disk, so that no child
// spends its time and memory on compiling them.
func Precompile(script string) {
	_, _ = enginesFor(script) // the child reports the error
}
