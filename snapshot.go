package vbash

import (
	"context"
	"errors"
	"io"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/sandbox/snapshot"
	"github.com/vbash-dev/vbash/vfs"
)

// ErrSnapshot is wrapped by the error for a snapshot that is truncated, corrupt,
// out of order or from a newer version.
var ErrSnapshot = snapshot.ErrInvalid

// Save writes the files as a versioned, checksummed snapshot, and returns a checkpoint
// of what it wrote. What is read-only, or in an overlay's lower layer, is left out.
// A lower file that was moved is read and stored, within the limits of a run.
//
// With a nil since the snapshot is whole. Otherwise since is what an earlier Save or
// Load returned, and the snapshot is a delta that holds only what has changed.
func (s *Sandbox) Save(ctx context.Context, w io.Writer, since *Checkpoint) (*Checkpoint, error) {
	return s.save(ctx, s.Checkpoint, w, since)
}

// Load replaces the files with those of a whole snapshot and the deltas that follow it
// in r, and returns a checkpoint for the next delta. The sandbox needs the mounts of
// the one that was saved. After an error nothing has changed.
func (s *Sandbox) Load(ctx context.Context, r io.Reader) (*Checkpoint, error) {
	return s.load(ctx, r, s.Rollback)
}

// Save is [Sandbox.Save], with the state that [Shell.Checkpoint] notes.
func (s *Shell) Save(ctx context.Context, w io.Writer, since *Checkpoint) (*Checkpoint, error) {
	return s.sandbox.save(ctx, s.Checkpoint, w, since)
}

// Load is [Sandbox.Load], and restores a shell's state as [Shell.Rollback] does. That
// state is a script of builtins which no middleware sees, so load only snapshots that you made.
func (s *Shell) Load(ctx context.Context, r io.Reader) (*Checkpoint, error) {
	return s.sandbox.load(ctx, r, s.Rollback)
}

func (s *Sandbox) save(ctx context.Context, take func(context.Context) (*Checkpoint, error), w io.Writer, since *Checkpoint) (*Checkpoint, error) {
	var before vfs.FS
	var out snapshot.Snapshot
	if since != nil {
		if before, out.Base = since.files, since.id; since.id == (snapshot.ID{}) {
			return nil, errors.New("vbash: a delta needs a checkpoint from Save or Load")
		}
	}
	now, err := take(ctx)
	if err != nil {
		return nil, err
	}
	err = underBudget(ctx, s.limits, func(m *budget.Meter) error {
		out.Records, err = snapshot.Capture(m, before, now.files)
		return err
	})
	if err != nil {
		return nil, err
	}
	out.Shell = now.shell
	if now.id, err = out.Write(w); err != nil {
		return nil, err
	}
	return now, nil
}

func (s *Sandbox) load(ctx context.Context, r io.Reader, rollback func(context.Context, *Checkpoint) error) (_ *Checkpoint, err error) {
	c := new(Checkpoint)
	if c.files, c.id, c.shell, err = snapshot.Restore(ctx, s.files, r); err != nil {
		return nil, err
	}
	if err := rollback(ctx, c); err != nil {
		return nil, err
	}
	return c, nil
}
