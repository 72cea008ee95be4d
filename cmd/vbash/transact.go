package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/text/quote"
	"github.com/vbash-dev/vbash/vfs"
)

// transaction is what --state, --diff, --pending, --apply and --json put around a run.
type transaction struct {
	*options
	sandbox *vbash.Sandbox
	shell   *vbash.Shell
	saved   stateFile
	stdout  lineWriter
	start   *vbash.Checkpoint // for --diff
}

func (o *options) newTransaction(sandbox *vbash.Sandbox, shell *vbash.Shell) *transaction {
	return &transaction{options: o, sandbox: sandbox, shell: shell, saved: stateFile{name: o.state}, stdout: lineWriter{to: os.Stdout}}
}

// around carries out the transaction, and returns the program's status. work is nil if
// there is no script.
func (t *transaction) around(work func() (vbash.Result, error)) int {
	defer func() { _ = t.shell.Close() }() // it never fails
	defer t.saved.unlock()
	ctx := context.Background()
	if err := t.begin(ctx); err != nil {
		return fail(statusUsage, err)
	}
	var result vbash.Result
	var err error
	if work != nil {
		result, err = work()
	}
	patch, errPatch := t.patch(ctx)
	err = errors.Join(err, errPatch)
	// The state is saved before an apply too, so that one that is killed can be finished.
	if work != nil {
		err = errors.Join(err, t.save(ctx))
	}
	if t.apply && err == nil && result.ExitCode == 0 {
		err = t.applyAndSave(ctx)
	}
	if err != nil {
		result.ExitCode = fail(max(result.ExitCode, 1), err)
		result.Stderr += fmt.Sprintln("vbash:", err)
	}
	if err := t.print(result, patch); err != nil {
		return fail(max(result.ExitCode, 1), err)
	}
	return result.ExitCode
}

func (t *transaction) begin(ctx context.Context) (err error) {
	if t.apply {
		t.saved.lock()
	}
	if err := t.loadState(ctx); err != nil {
		return fmt.Errorf("--state: %w", err)
	}
	if t.diff {
		t.start, err = t.sandbox.Checkpoint(ctx)
	}
	if err != nil {
		return fmt.Errorf("--diff: %w", err)
	}
	return nil
}

// patch returns what --diff or --pending prints, or nil if neither was given.
func (t *transaction) patch(ctx context.Context) (*string, error) {
	switch {
	case t.pending:
		patch, err := t.sandbox.Pending(ctx, projectDir)
		return &patch, prefixed("--pending", err)
	case t.diff:
		t.tellOfChangesOutside(ctx)
		patch, err := t.sandbox.Patch(ctx, t.start, t.patchDir())
		return &patch, prefixed("--diff", err)
	}
	return nil, nil
}

// patchDir is the folder that the names in a patch start from.
func (o *options) patchDir() string {
	if o.root != "" {
		return projectDir
	}
	return "/"
}

func prefixed(flag string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", flag, err)
}

func (t *transaction) tellOfChangesOutside(ctx context.Context) {
	if t.root == "" {
		return
	}
	changes, _ := t.sandbox.Changes(ctx, t.start) // Patch reports the same error.
	for _, change := range changes {
		if !change.After.IsDir() && !change.Before.IsDir() && !strings.HasPrefix(change.Path, projectDir+"/") {
			fmt.Fprintf(os.Stderr, "vbash: --diff leaves out what changed outside %s, such as %s\n", projectDir, quote.Always(change.Path))
			return
		}
	}
}

func (t *transaction) applyAndSave(ctx context.Context) error {
	_, err := t.applyToRoot(ctx, t.sandbox, vfs.ApplyOptions{Force: t.force, Unsafe: t.unsafe})
	if err != nil {
		return prefixed("--apply", err)
	}
	return t.save(ctx)
}

// applyToRoot writes to the folder of --root, which is writable only for that long.
func (o *options) applyToRoot(ctx context.Context, sandbox *vbash.Sandbox, opts vfs.ApplyOptions) ([]vfs.Change, error) {
	host, err := vfs.OpenHost(o.root, true)
	if err != nil {
		return nil, hostError{o.root, err}
	}
	defer func() { _ = host.Close() }() // Each file has been closed by itself.
	written, err := sandbox.Apply(ctx, projectDir, host, opts)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return nil, hostError{quote.Always(strings.TrimPrefix(failure.Path, "/")), failure}
	}
	if objections, ok := errors.AsType[*vfs.ApplyError](err); ok {
		if len(objections.Conflicts) > 0 {
			err = fmt.Errorf("%w\n--force writes over what is there now.", err)
		}
		if len(objections.Refused) > 0 {
			err = fmt.Errorf("%w\n--unsafe allows what was refused.", err)
		}
	}
	return written, err
}

func (t *transaction) print(result vbash.Result, patch *string) (err error) {
	if t.json {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(struct {
			Stdout   string  `json:"stdout"`
			Stderr   string  `json:"stderr"`
			ExitCode int     `json:"exitCode"`
			Diff     *string `json:"diff,omitempty"`
		}{result.Stdout, result.Stderr, result.ExitCode, patch})
	}
	if patch == nil || *patch == "" {
		return nil
	}
	if t.stdout.midLine {
		*patch = "\n" + *patch
	}
	_, err = fmt.Print(*patch)
	return err
}

// lineWriter notes whether the output so far ends in the middle of a line.
type lineWriter struct {
	to      io.Writer
	midLine bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	if len(p) > 0 {
		w.midLine = p[len(p)-1] != '\n'
	}
	return w.to.Write(p)
}
