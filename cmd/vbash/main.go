// Command vbash runs a bash script over an in-memory file system, with no access to
// the host. It takes bash's arguments; see docs/cli.md or vbash --help.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"golang.org/x/term"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/cmd/internal/repl"
	"github.com/vbash-dev/vbash/vfs"
)

// statusUsage is the status of a run that could not start.
const statusUsage = 2

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	var o options
	err := o.parse(args)
	if err == nil {
		err = o.check()
	}
	switch {
	case err != nil:
		return fail(statusUsage, fmt.Errorf("%w\nTry 'vbash --help' for more information.", err))
	case o.help:
		fmt.Print(o.usage())
		return 0
	case o.version:
		fmt.Printf("vbash %s, which follows GNU bash 5.2\n", version())
		return 0
	case o.rpc && len(args) > 1:
		return fail(statusUsage, errors.New("--rpc takes no other argument: the client describes each sandbox"))
	case o.rpc:
		return runRPC()
	}
	cfg, stores, err := o.config()
	switch {
	case err != nil:
		return fail(statusUsage, err)
	case o.mcp:
		return o.runMCP(cfg)
	case o.scriptless():
		return o.runWithoutScript(cfg)
	case !o.apply && !o.pending && !o.command && len(o.operands) == 0 && !o.json && isTerminal(os.Stdin) && isTerminal(os.Stdout):
		return o.runREPL(cfg, stores)
	}
	return o.runScript(cfg)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func fail(status int, err error) int {
	fmt.Fprintln(os.Stderr, "vbash:", err)
	return status
}

// hostError words an error of the host's file system as bash would.
type hostError struct {
	name string
	err  error
}

func (e hostError) Error() string { return e.name + ": " + vfs.Reason(e.err) }
func (e hostError) Unwrap() error { return e.err }

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (o *options) runWithoutScript(cfg vbash.Config) int {
	sandbox, err := vbash.New(cfg)
	if err != nil {
		return fail(statusUsage, err)
	}
	return o.newTransaction(sandbox, sandbox.NewShell()).around(nil)
}

func (o *options) runREPL(cfg vbash.Config, stores []repl.Store) int {
	color := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	options := repl.Options{Config: cfg, Stores: stores, History: historyFile(), Color: color, DiffDir: o.patchDir()}
	if o.root != "" && !o.write {
		options.Apply = o.applyToRoot
	}
	r, err := repl.New(os.Stdin, os.Stdout, options)
	if err != nil {
		return fail(statusUsage, err)
	}
	return o.newTransaction(r.Sandbox(), r.Shell()).around(func() (result vbash.Result, err error) {
		result.ExitCode, err = r.Run(o.setCommand())
		return result, err
	})
}

func historyFile() string {
	if name, ok := os.LookupEnv("VBASH_HISTORY"); ok {
		return name
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "vbash", "history")
}
