// Package python gives a sandbox python3, python and pip. They are CPython, as Pyodide
// builds it for WebAssembly, on the sandbox's files and under its limits.
//
// The runtime is not part of this module: see [Install] and [Open].
package python

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// version is the release of Pyodide that this package runs. No other will do.
const version = "314.0.7"

// Config says where Python comes from, and what it may import.
type Config struct {
	// Runtime holds pyodide.asm.wasm and python_stdlib.zip. It is required.
	Runtime fs.FS
	// Packages are pure-Python packages that scripts can import and never change. Each is
	// a wheel, a folder of wheels, or a folder laid out as site-packages is. The first to
	// have a file wins. They must not change while the commands are in use.
	Packages []fs.FS
	// Progress, if set, is told when there is a long wait.
	Progress io.Writer
}

// Commands returns python3, python, pip, pip3, and the programs that the packages
// declare, such as pytest. Any number of sandboxes may share them, and should.
//
// The first call on a machine compiles the runtime, which takes some seconds. The result
// is kept in the folder that VBASH_CACHE names, or else in the user's cache.
func Commands(ctx context.Context, cfg Config) ([]commands.Command, error) {
	if cfg.Runtime == nil {
		return nil, errors.New("python: Config.Runtime is not set; Install and Open return one")
	}
	e, err := loadEngine(ctx, cfg)
	if err != nil {
		return nil, fmt.Errorf("python: %w", err)
	}
	packages, err := withWheels(cfg.Packages)
	if err != nil {
		return nil, fmt.Errorf("python: %w", err)
	}
	scripts := consoleScripts(packages)
	library := newLibrary(e.standard, packages, scripts, e.bytecode)
	list := []commands.Command{
		{Name: "python3", Summary: "Run Python 3.14.", Run: e.command(library)},
		{Name: "python", Summary: "Run Python 3.14.", Run: e.command(library)},
		{Name: "pip", Summary: "List Python's packages.", Run: e.command(library, "-P", "-m", "pip")},
		{Name: "pip3", Summary: "List Python's packages.", Run: e.command(library, "-P", "-m", "pip")},
	}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		if !slices.ContainsFunc(list, func(c commands.Command) bool { return c.Name == name }) {
			list = append(list, commands.Command{Name: name, Summary: "Run a Python package's program.", Run: e.command(library, scriptDir+"/"+name)})
		}
	}
	return list, nil
}

// command returns what runs the interpreter, with some arguments before the user's.
func (e *engine) command(library vfs.FS, first ...string) func(context.Context, *commands.Process) error {
	return func(ctx context.Context, command *commands.Process) error {
		meter := budget.NewMeter(ctx)
		defer meter.Release()
		p := newProcess(e, meter, command, library)
		defer p.Close()
		p.Inherit()
		p.Args = slices.Concat(p.Args[:1], first, p.Args[1:])
		return p.Finish(p.main)
	}
}
