// Command vbash runs a bash script over an in-memory file system, with no access to
// the host. It takes bash's arguments; see docs/cli.md or vbash --help.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/vfs"
)

// statusUsage is the status of a run that could not start.
const statusUsage = 2

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	var o options
	if err := o.parse(args); err != nil {
		return fail(statusUsage, fmt.Errorf("%w\nTry 'vbash --help' for more information.", err))
	}
	switch {
	case o.help:
		fmt.Print(o.usage())
		return 0
	case o.version:
		fmt.Printf("vbash %s, which follows GNU bash 5.2\n", version())
		return 0
	}
	cfg, err := o.config()
	if err != nil {
		return fail(statusUsage, err)
	}
	if o.mcp {
		return o.runMCP(cfg)
	}
	return o.runScript(cfg)
}

func fail(status int, err error) int {
	fmt.Fprintln(os.Stderr, "vbash:", err)
	return status
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (o *options) runScript(cfg vbash.Config) int {
	argv, err := o.argv()
	if errors.Is(err, fs.ErrNotExist) {
		return fail(127, err)
	} else if err != nil {
		return fail(126, err)
	}
	sandbox, err := vbash.New(cfg)
	if err != nil {
		return fail(statusUsage, err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	streams := []vbash.ExecOption{vbash.WithStdin(os.Stdin)}
	if !o.json {
		streams = append(streams, vbash.WithStdout(os.Stdout), vbash.WithStderr(os.Stderr))
	}
	// An error is a limit or an interrupt, which the status and stderr already tell of.
	result, _ := sandbox.Run(ctx, argv, streams...)
	if err := o.print(result); err != nil {
		return fail(1, err)
	}
	return result.ExitCode
}

// argv returns the command line of the sandbox's bash.
func (o *options) argv() ([]string, error) {
	argv := append([]string{"bash"}, o.bash...)
	switch {
	case len(o.operands) == 0:
		return argv, nil
	case o.command || o.stdin:
		return slices.Concat(argv, []string{"--"}, o.operands), nil
	}
	script, err := os.ReadFile(o.operands[0])
	if err != nil {
		return nil, hostError{o.operands[0], err}
	}
	return slices.Concat(argv, []string{"-c", "--", string(script)}, o.operands), nil
}

// hostError words an error of the host's file system as bash would.
type hostError struct {
	name string
	err  error
}

func (e hostError) Error() string { return e.name + ": " + vfs.Reason(e.err) }
func (e hostError) Unwrap() error { return e.err }

func (o *options) print(result vbash.Result) error {
	if !o.json {
		_, err := os.Stderr.WriteString(result.Stderr)
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Stdout   string `json:"stdout"`
		Stderr   string `json:"stderr"`
		ExitCode int    `json:"exitCode"`
	}{result.Stdout, result.Stderr, result.ExitCode})
}
