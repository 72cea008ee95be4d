package vbash

import (
	"context"
	"errors"
	"io/fs"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/sandbox/snapshot"
	"github.com/vbash-dev/vbash/internal/sandbox/treediff"
	"github.com/vbash-dev/vbash/internal/system/superuser"
	"github.com/vbash-dev/vbash/vfs"
)

var errNoOverlay = errors.New("no overlay is mounted there")

// overlayAt returns the overlay that is mounted at dir in files.
func overlayAt(files vfs.FS, dir string) (*vfs.Overlay, error) {
	mounts := []vfs.Mount{{Path: "/", FS: files}}
	if joined, ok := files.(*vfs.Mounts); ok {
		mounts = joined.All()
	}
	for _, mount := range mounts {
		if overlay, ok := mount.FS.(*vfs.Overlay); ok && mount.Path == dir {
			return overlay, nil
		}
	}
	return nil, &fs.PathError{Op: "apply", Path: dir, Err: errNoOverlay}
}

// Pending returns all that the overlay mounted at dir has changed and its lower layer
// does not have yet, in the form of [Sandbox.Patch]. Each change is shown against what
// it was based on, so an edit that the host has made since is not shown as undone.
func (s *Sandbox) Pending(ctx context.Context, dir string) (patch string, err error) {
	overlay, err := overlayAt(s.files, s.absolute(dir))
	if err != nil {
		return "", err
	}
	err = underBudget(ctx, s.limits, func(m *budget.Meter) error {
		ctx := m.Context()
		now, err := vfs.Fork(superuser.With(ctx), overlay)
		if err != nil {
			return err
		}
		blank, err := snapshot.Blank(ctx, now)
		if err != nil {
			return err
		}
		changes, err := now.(*vfs.Overlay).Pending(ctx)
		if err != nil {
			return err
		}
		patch, err = treediff.Print(m, snapshot.Baseline(blank, now), now, changes, "/", treediff.Whole)
		return err
	})
	return patch, err
}

// Apply is [vfs.Overlay.Apply] for the overlay that is mounted at dir, which is how the
// overlay of a fork is reached. Paths in opts and in the result start from that overlay's
// root. A moved file is copied into memory first, within Limits.FileBytes.
func (s *Sandbox) Apply(ctx context.Context, dir string, to vfs.FS, opts vfs.ApplyOptions) (written []vfs.Change, err error) {
	overlay, err := overlayAt(s.files, s.absolute(dir))
	if err != nil {
		return nil, err
	}
	limits := s.limits
	limits.Timeout = -1 // Stopping halfway helps nobody, and ctx can still do it.
	err = underBudget(ctx, limits, func(m *budget.Meter) error {
		written, err = overlay.Apply(m.Context(), to, opts)
		return err
	})
	return written, err
}

// Review is what a script did, for a person or a policy to judge.
type Review struct {
	Result
	Changes []vfs.Change
	Diff    string // as [Sandbox.Diff] prints it for "/"
	Kept    bool   // whether the changes stayed; false while they are being judged
}

// ExecReviewed runs a script, and if it changed any file, asks approve whether to keep
// the result. The wait is under no time limit. Unless approve says yes, the files and
// the shell go back to how they were, as they do after any error.
//
// The files belong to the whole sandbox, so nothing else should change them meanwhile.
func (s *Shell) ExecReviewed(ctx context.Context, script string, approve func(context.Context, Review) (bool, error), opts ...ExecOption) (review Review, err error) {
	before, err := s.Checkpoint(ctx)
	if err != nil {
		return review, err
	}
	defer func() {
		if !review.Kept {
			err = errors.Join(err, s.Rollback(context.WithoutCancel(ctx), before))
		}
	}()
	review.Result, err = s.Exec(ctx, script, opts...)
	if err != nil {
		return review, err
	}
	shown, changes, err := s.sandbox.changes(ctx, before)
	if err != nil || len(changes) == 0 {
		review.Kept = err == nil
		return review, err
	}
	review.Changes = changes
	err = underBudget(ctx, s.sandbox.limits, func(m *budget.Meter) error {
		review.Diff, err = treediff.Print(m, snapshot.Baseline(before.files, shown.files), shown.files, changes, "/", treediff.Short)
		return err
	})
	if err != nil {
		return review, err
	}
	approved, err := approve(ctx, review)
	review.Kept = approved && err == nil
	return review, err
}
