package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

// script is what the operands ask to run.
type script struct {
	text    string
	args    []string // from $0 on
	onStdin bool     // the text has not been read
}

func (o *options) runScript(cfg vbash.Config) int {
	maxSize := budget.Resolve(cfg.Limits).Script
	s, err := o.script(maxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return fail(127, err)
	} else if _, unreadable := errors.AsType[hostError](err); unreadable {
		return fail(126, err)
	} else if err != nil {
		return fail(statusUsage, err)
	}
	sandbox, err := vbash.New(cfg)
	if err != nil {
		return fail(statusUsage, err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go cancelOnInterrupt(cancel)
	streams := []vbash.ExecOption{vbash.WithStdin(os.Stdin)}
	shell := sandbox.NewShell()
	t := o.newTransaction(sandbox, shell)
	stdout := io.Writer(os.Stdout)
	if o.diff || o.pending {
		stdout = &t.stdout
	}
	if !o.json {
		streams = append(streams, vbash.WithStdout(stdout), vbash.WithStderr(os.Stderr))
	}
	return t.around(func() (result vbash.Result, err error) {
		if o.state == "" || o.parsesOnly() {
			// An error is a limit or an interrupt, which the status and stderr tell of.
			result, _ = sandbox.Run(ctx, o.argv(s), streams...)
			return result, nil
		}
		if s.onStdin {
			s.text, err = readScript(os.Stdin, maxSize)
			if err != nil {
				return result, err
			}
		}
		return o.runInShell(ctx, shell, s, streams), nil
	})
}

// cancelOnInterrupt runs beside the script, because asking for signals starts threads
// and waits for them. A second interrupt ends the program at once.
func cancelOnInterrupt(cancel func()) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	<-interrupts
	signal.Stop(interrupts)
	cancel()
}

func (o *options) script(maxSize int64) (script, error) {
	switch {
	case o.command && len(o.operands) == 0:
		return script{}, errors.New("-c: option requires an argument")
	case o.command:
		return script{text: o.operands[0], args: o.operands[1:]}, nil
	case o.stdin || len(o.operands) == 0:
		return script{args: append([]string{"bash"}, o.operands...), onStdin: true}, nil
	}
	s := script{args: o.operands}
	f, err := os.Open(o.operands[0])
	if err == nil {
		s.text, err = readScript(f, maxSize)
		_ = f.Close() // it was only read
	}
	if err != nil {
		return s, hostError{o.operands[0], err}
	}
	return s, nil
}

// readScript stops a little past the limit, for the shell to report.
func readScript(r io.Reader, maxSize int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, min(maxSize, budget.None-1)+1))
	return string(data), err
}

// argv returns the command line of the sandbox's bash.
func (o *options) argv(s script) []string {
	if s.onStdin {
		return slices.Concat([]string{"bash"}, o.bash, []string{"-s", "--"}, s.args[1:])
	}
	argv := []string{"bash"}
	if !o.command {
		argv = append(argv, "--as-file")
	}
	return slices.Concat(argv, o.bash, []string{"-c", "--", s.text}, s.args)
}

func (o *options) parsesOnly() bool {
	set := o.setCommand()
	return strings.Contains(set, "set -n") || strings.Contains(set, "set -o 'noexec'")
}

// runInShell runs a script in a shell that is to be saved, and ends it as bash would:
// with its EXIT trap, and once its jobs are done. The command line's options are not kept.
func (o *options) runInShell(ctx context.Context, shell *vbash.Shell, s script, streams []vbash.ExecOption) (all vbash.Result) {
	ask := func(script string) string {
		result, _ := shell.Exec(context.Background(), script) // these are too small to reach a limit that the script did not
		return result.Stdout
	}
	run := func(script string) (ok bool) {
		result, err := shell.Exec(ctx, script, append(streams, vbash.WithArgs(s.args[min(len(s.args), 1):]...))...)
		all = vbash.Result{Stdout: all.Stdout + result.Stdout, Stderr: all.Stderr + result.Stderr, ExitCode: result.ExitCode}
		return err == nil
	}
	if len(s.args) > 0 {
		ask("BASH_ARGV0=" + quote.Always(s.args[0]))
	}
	if set := o.setCommand(); set != "" {
		defer ask("set +ev\n" + ask("shopt -p; set +o"))
		if !run(set) || shell.Exited() {
			return all
		}
	}
	if !run(s.text) {
		ask("trap - EXIT")
		return all
	}
	status := all.ExitCode
	if !run("{ wait; } 2>/dev/null") {
		status = all.ExitCode
	}
	if trap, ok := strings.CutPrefix(ask("trap -p EXIT; trap - EXIT"), "trap -- "); ok {
		ending := fmt.Sprintf("{ (exit %d) && :; } 2>/dev/null; eval %s", status, strings.TrimSuffix(trap, " EXIT\n"))
		if !run(ending) || shell.Exited() {
			status = all.ExitCode
		}
	}
	all.ExitCode = status
	return all
}
