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
// After an overlay was applied or rolled back it may be whole again, and still follows
// the earlier ones in a stream.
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
	var base snapshot.ID
	if since != nil {
		before, base = since.files, since.id
		if base == (snapshot.ID{}) {
			return nil, errors.New("vbash: a delta needs a checkpoint from Save or Load")
		}
	}
	now, err := take(ctx)
	if err != nil {
		return nil, err
	}
	var out *snapshot.Snapshot
	err = underBudget(ctx, s.limits, func(m *budget.Meter) error {
		out, err = snapshot.Capture(m, before, base, now.files)
		return err
	})
	if err != nil {
		return nil, err
	}
	out.Shell = now.shell
	now.id, err = out.Write(w)
	if err != nil {
		return nil, err
	}
	return now, nil
}

func (s *Sandbox) load(ctx context.Context, r io.Reader, rollback func(context.Context, *Checkpoint) error) (_ *Checkpoint, err error) {
	c := new(Checkpoint)
	c.files, c.id, c.shell, err = snapshot.Restore(ctx, s.files, r)
	if err != nil {
		return nil, err
	}
	if err := rollback(ctx, c); err != nil {
		return nil, err
	}
	return c, nil
}
