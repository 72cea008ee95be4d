package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/cmd/internal/statefile"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

// stateFile is the file of --state. With no name it does nothing.
type stateFile struct {
	name    string
	seen    fs.FileInfo // as it was last loaded or saved
	release func()      // nil unless it is locked
}

// lock keeps an apply and an MCP call, in two processes, from using the file at once.
func (s *stateFile) lock() {
	if s.name != "" {
		s.release = statefile.Lock(s.name)
	}
}

func (s *stateFile) unlock() {
	if s.release != nil {
		s.release()
		s.release = nil
	}
}

// replaced reports whether another process has saved since this one last used the file.
func (s *stateFile) replaced() bool {
	now, err := os.Stat(s.name)
	return err == nil && (s.seen == nil || !os.SameFile(now, s.seen) || !now.ModTime().Equal(s.seen.ModTime()))
}

func (s *stateFile) load(ctx context.Context, into statefile.Loader) error {
	current, _ := os.Stat(s.name) // Loading reports any error.
	switch err := statefile.Load(ctx, into, s.name); {
	case errors.Is(err, vbash.ErrSnapshot):
		return fmt.Errorf("%s: %w", s.name, err)
	case err != nil:
		return hostError{s.name, err}
	}
	s.seen = current
	return nil
}

func (s *stateFile) save(ctx context.Context, shell *vbash.Shell) error {
	release, err := statefile.SaveLocked(ctx, shell, s.name)
	if err != nil {
		release()
		return hostError{s.name, err}
	}
	s.seen, _ = os.Stat(s.name) // Without it, the file is loaded once more.
	s.unlock()
	s.release = release
	return nil
}

func (t *transaction) save(ctx context.Context) error {
	if t.state == "" {
		return nil
	}
	if t.mcp {
		// The server has saved each call's work, and must not undo an apply that came since.
		t.saved.lock()
		if t.saved.replaced() {
			return nil
		}
	}
	return prefixed("--state", t.saved.save(ctx, t.shell))
}

// loadState restores the shell. What the command line says of it still wins.
func (t *transaction) loadState(ctx context.Context) error {
	if t.state == "" {
		return nil
	}
	if _, err := os.Stat(t.state); errors.Is(err, fs.ErrNotExist) && !t.scriptless() {
		// Better to find out now that there will be nowhere to save.
		if _, err := os.Stat(filepath.Dir(t.state)); err != nil {
			return hostError{t.state, err}
		}
		return nil
	}
	if err := t.saved.load(ctx, t.shell); err != nil {
		return err
	}
	steps := []string{":"}
	for _, name := range slices.Sorted(maps.Keys(t.env)) {
		steps = append(steps, "export -- "+quote.Always(name+"="+t.env[name]))
	}
	if dir := quote.Always(t.startDir()); t.cwd != "" {
		steps = append(steps, "command mkdir -p "+dir, "builtin cd "+dir)
	}
	result, err := t.shell.Exec(ctx, strings.Join(steps, " && "))
	if err == nil && result.ExitCode != 0 {
		err = errors.New(strings.TrimSpace(result.Stderr))
	}
	return err
}
