package vbash

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/sandbox/snapshot"
	"github.com/vbash-dev/vbash/internal/sandbox/treediff"
	"github.com/vbash-dev/vbash/internal/system/superuser"
	"github.com/vbash-dev/vbash/vfs"
)

// Checkpoint is a sandbox's files at one moment, and the state of the [Shell] that
// took it, if one did. It never changes, and serves any number of times. Until it is
// dropped, it keeps in memory the files that have since been replaced.
type Checkpoint struct {
	files vfs.FS      // a fork that ignores modes
	shell string      // a script, or ""
	id    snapshot.ID // zero unless it was saved or loaded
}

var errNoCheckpoint = errors.New("vbash: no checkpoint was given")

func (c *Checkpoint) valid() bool { return c != nil && c.files != nil }

// forkFiles returns a copy of the files.
func (s *Sandbox) forkFiles(ctx context.Context) (vfs.FS, error) {
	// The starting files get their time when one is first read, which a copy must share.
	_, _ = s.files.Stat(ctx, "/")
	return vfs.Fork(ctx, s.files)
}

// Fork returns a sandbox with the same configuration and a copy of the files, at a
// cost that does not depend on them. For a back end that cannot do that, such as a
// writable host folder, the error is [vfs.ErrNoFork].
func (s *Sandbox) Fork(ctx context.Context) (*Sandbox, error) {
	files, err := s.forkFiles(ctx)
	if err != nil {
		return nil, err
	}
	return s.setup.sandbox(files), nil
}

// Checkpoint notes the files as they are. It costs and fails as [Sandbox.Fork] does.
func (s *Sandbox) Checkpoint(ctx context.Context) (*Checkpoint, error) {
	files, err := s.forkFiles(superuser.With(ctx))
	if err != nil {
		return nil, err
	}
	return &Checkpoint{files: files}, nil
}

// Rollback puts the files back as they were at a checkpoint, at a cost that does not
// depend on them. Scripts that are running go on, over those files.
func (s *Sandbox) Rollback(ctx context.Context, to *Checkpoint) error {
	if !to.valid() {
		return errNoCheckpoint
	}
	return vfs.Rollback(ctx, s.files, to.files)
}

// Changes lists what has changed since a checkpoint, sorted by path, at a cost that
// follows the change and not the tree. A rename is a deletion and a creation. A
// directory is not listed for its times alone. Under an overlay, a changed file is
// compared with what the change was based on, whatever the host has done to it since.
func (s *Sandbox) Changes(ctx context.Context, since *Checkpoint) ([]vfs.Change, error) {
	_, changes, err := s.changes(ctx, since)
	return changes, err
}

func (s *Sandbox) changes(ctx context.Context, since *Checkpoint) (*Checkpoint, []vfs.Change, error) {
	if !since.valid() {
		return nil, nil, errNoCheckpoint
	}
	now, err := s.Checkpoint(ctx)
	if err != nil {
		return nil, nil, err
	}
	changes, err := vfs.Changes(superuser.With(ctx), snapshot.Baseline(since.files, now.files), now.files)
	return now, slices.DeleteFunc(changes, func(c vfs.Change) bool {
		return c.After.IsDir() && c.After.Mode == c.Before.Mode
	}), err
}

// Diff returns what has changed in dir since a checkpoint, as a unified diff with
// git's headers that patch -p1 or git apply takes in that directory. A relative dir
// starts from Config.Dir, and "/" gives everything. Binary files are only named, and
// empty directories and named pipes are left out. The limits of a run apply.
func (s *Sandbox) Diff(ctx context.Context, since *Checkpoint, dir string) (string, error) {
	return s.diff(ctx, since, dir, treediff.Short)
}

// Patch is [Sandbox.Diff] with the content of binary files too, in the form that git
// apply takes. Diff is the one to show to a model.
func (s *Sandbox) Patch(ctx context.Context, since *Checkpoint, dir string) (string, error) {
	return s.diff(ctx, since, dir, treediff.Whole)
}

// absolute resolves a host's name for a folder against Config.Dir.
func (s *Sandbox) absolute(dir string) string {
	if path.IsAbs(dir) {
		return path.Clean(dir)
	}
	return path.Join(s.dir, dir)
}

func (s *Sandbox) diff(ctx context.Context, since *Checkpoint, dir string, form treediff.Form) (diff string, err error) {
	dir = s.absolute(dir)
	err = underBudget(ctx, s.limits, func(m *budget.Meter) error {
		now, changes, err := s.changes(m.Context(), since)
		if err != nil {
			return err
		}
		if resolved, err := vfs.Realpath(m.Context(), now.files, dir); err == nil {
			dir = resolved
		}
		diff, err = treediff.Print(m, snapshot.Baseline(since.files, now.files), now.files, changes, dir, form)
		return err
	})
	return diff, err
}

// Checkpoint is [Sandbox.Checkpoint], and also notes the shell's directory, variables,
// functions, aliases, options and traps. It does not note jobs or open descriptors.
func (s *Shell) Checkpoint(ctx context.Context) (*Checkpoint, error) {
	if err := s.await(ctx); err != nil {
		return nil, err
	}
	defer s.unlock()
	c, err := s.sandbox.Checkpoint(ctx)
	if err == nil {
		c.shell = s.session.Save()
	}
	return c, err
}

// Rollback is [Sandbox.Rollback]. If a shell took the checkpoint, this one also ends
// its jobs and takes on that one's state. After an error nothing has changed.
func (s *Shell) Rollback(ctx context.Context, to *Checkpoint) error {
	if err := s.await(ctx); err != nil {
		return err
	}
	defer s.unlock()
	undo, err := s.sandbox.Checkpoint(ctx)
	if err == nil {
		// The files come first, since the shell's directory is among them.
		err = s.sandbox.Rollback(ctx, to)
	}
	if err != nil || to.shell == "" {
		return err
	}
	restored := s.sandbox.newSession()
	if err := restored.Load(ctx, to.shell); err != nil {
		restored.Abandon()
		return errors.Join(err, s.sandbox.Rollback(context.WithoutCancel(ctx), undo))
	}
	s.session.Abandon()
	s.session = restored
	// The old jobs may have written until just now.
	return s.sandbox.Rollback(context.WithoutCancel(ctx), to)
}
