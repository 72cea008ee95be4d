// Package wasi makes a command of a WebAssembly program. A host can then add a real
// tool, written in any language, without trusting it: the program has only the sandbox's
// files, streams, clock and randomness, and runs under its limits.
package wasi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
	"github.com/vbash-dev/vbash/commands/internal/wasm/rewrite"
	"github.com/vbash-dev/vbash/internal/budget"
)

// Command compiles a WASI preview 1 command module, which any number of sandboxes may
// then share. The error names what the module needs and cannot have.
//
// The machine code is kept in the folder that VBASH_CACHE names, or else in the user's cache.
func Command(ctx context.Context, name string, module []byte) (commands.Command, error) {
	t, err := compile(ctx, module)
	if err != nil {
		return commands.Command{}, fmt.Errorf("%s: %w", name, err)
	}
	return commands.Command{Name: name, Summary: "Run a WebAssembly program.", Run: t.run}, nil
}

const entryPoint = "_start"

// tool is a compiled program.
type tool struct {
	program *wasm.Program[*posix.Process]
	// readsPWD says that it finds the working directory by itself, as Go's runtime does.
	readsPWD bool
}

func compile(ctx context.Context, binary []byte) (*tool, error) {
	module, err := rewrite.Apply(binary, rewrite.Options{})
	if err != nil {
		return nil, err
	}
	program, err := wasm.Compile(ctx, module, posix.WASI(func(p *posix.Process) *posix.Process { return p }), wasm.UserCache())
	switch {
	case err != nil:
		return nil, err
	case len(program.Missing) > 0:
		return nil, errors.New("these imports are not WASI preview 1, and are not supplied: " + strings.Join(program.Missing, ", "))
	case !program.Exports(entryPoint):
		return nil, errors.New("not a command: the module does not export " + entryPoint)
	}
	return &tool{program, bytes.Contains(binary, []byte("\x0ago:buildid"))}, nil
}

func (t *tool) run(ctx context.Context, command *commands.Process) error {
	meter := budget.NewMeter(ctx)
	defer meter.Release()
	p := posix.New(meter, command)
	defer p.Close()
	p.Env = slices.DeleteFunc(p.Env, func(variable string) bool { return strings.HasPrefix(variable, "PWD=") })
	p.Env = append(p.Env, "PWD="+p.Dir)
	if err := p.Preopen("/", "/"); err != nil {
		return err
	}
	if !t.readsPWD && p.Dir != "/" {
		preopenForC(ctx, p, command)
	}
	return p.Finish(func() int {
		p.Guest = t.program.Start(meter, p, nil)
		if t.program.Exports(rewrite.Start) {
			p.Call(rewrite.Start)
		}
		p.Call(entryPoint)
		return 0
	})
}

// preopenForC serves WASI's C library, which Rust uses too. That takes "a/b" and "/a/b"
// for the same name, and looks for the longest preopened folder that the name starts with.
// So each folder of the root is opened by name, and all else is left to the working directory.
func preopenForC(ctx context.Context, p *posix.Process, command *commands.Process) {
	entries, _ := command.FS.ReadDir(ctx, "/") // what cannot be opened here fails when it is used
	for _, entry := range entries {
		_ = p.Preopen("/"+entry.Name, "/"+entry.Name)
	}
	_ = p.Preopen(".", p.Dir)
}
