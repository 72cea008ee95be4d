package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/cmd/internal/repl/statefile"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

// transact puts --state, --diff and --json around work, and returns the program's status.
func (o *options) transact(sandbox *vbash.Sandbox, shell *vbash.Shell, work func() (vbash.Result, error)) int {
	defer func() { _ = shell.Close() }() // it never fails
	ctx := context.Background()
	if err := o.loadState(ctx, shell); err != nil {
		return fail(statusUsage, fmt.Errorf("--state: %w", err))
	}
	var start *vbash.Checkpoint
	var err error
	if o.diff {
		if start, err = sandbox.Checkpoint(ctx); err != nil {
			return fail(statusUsage, fmt.Errorf("--diff: %w", err))
		}
	}
	result, err := work()
	var diff *string
	if o.diff {
		text, errDiff := o.changes(ctx, sandbox, start)
		diff, err = &text, errors.Join(err, errDiff)
	}
	if o.state != "" {
		if errSave := statefile.Save(ctx, shell, o.state); errSave != nil {
			err = errors.Join(err, fmt.Errorf("--state: %w", hostError{o.state, errSave}))
		}
	}
	if err = errors.Join(err, o.print(result, diff)); err != nil {
		return fail(max(result.ExitCode, 1), err)
	}
	return result.ExitCode
}

// loadState restores the shell. What the command line says of it still wins.
func (o *options) loadState(ctx context.Context, shell *vbash.Shell) error {
	if o.state == "" {
		return nil
	}
	switch err := statefile.Load(ctx, shell, o.state); {
	case errors.Is(err, fs.ErrNotExist):
		// Better to find out now that there will be nowhere to save.
		if _, err := os.Stat(filepath.Dir(o.state)); err != nil {
			return hostError{o.state, err}
		}
		return nil
	case errors.Is(err, vbash.ErrSnapshot):
		return fmt.Errorf("%s: %w", o.state, err)
	case err != nil:
		return hostError{o.state, err}
	}
	steps := []string{":"}
	for _, name := range slices.Sorted(maps.Keys(o.env)) {
		steps = append(steps, "export -- "+quote.Always(name+"="+o.env[name]))
	}
	if dir := quote.Always(o.startDir()); o.cwd != "" {
		steps = append(steps, "command mkdir -p "+dir, "builtin cd "+dir)
	}
	result, err := shell.Exec(ctx, strings.Join(steps, " && "))
	if err == nil && result.ExitCode != 0 {
		err = errors.New(strings.TrimSpace(result.Stderr))
	}
	return err
}

// changes returns a diff that applies in the folder of --root, or else in /.
func (o *options) changes(ctx context.Context, sandbox *vbash.Sandbox, start *vbash.Checkpoint) (string, error) {
	dir := "/"
	if o.root != "" {
		dir = projectDir
		changes, _ := sandbox.Changes(ctx, start) // Diff reports the same error
		for _, change := range changes {
			if !change.After.IsDir() && !change.Before.IsDir() && !strings.HasPrefix(change.Path, projectDir+"/") {
				fmt.Fprintf(os.Stderr, "vbash: --diff leaves out what changed outside %s, such as %s\n", projectDir, quote.Always(change.Path))
				break
			}
		}
	}
	diff, err := sandbox.Diff(ctx, start, dir)
	if err != nil {
		return "", fmt.Errorf("--diff: %w", err)
	}
	return diff, nil
}

func (o *options) print(result vbash.Result, diff *string) (err error) {
	if !o.json {
		if diff != nil {
			_, err = fmt.Print(*diff)
		}
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Stdout   string  `json:"stdout"`
		Stderr   string  `json:"stderr"`
		ExitCode int     `json:"exitCode"`
		Diff     *string `json:"diff,omitempty"`
	}{result.Stdout, result.Stderr, result.ExitCode, diff})
}
