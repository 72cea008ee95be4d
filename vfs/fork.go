package vfs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vbash-dev/vbash/internal/system/superuser"
)

// ForkFS is a host's back end that [Fork] and [Rollback] can use.
type ForkFS interface {
	FS
	// ForkFS returns an independent copy.
	ForkFS(ctx context.Context) (FS, error)
	// Rollback makes the file system equal to one of its forks, which stays as it
	// is, or, given nil, drops all that was ever written to it.
	Rollback(ctx context.Context, to FS) error
}

// ErrNoFork says that a file system's changes cannot be copied or undone.
var ErrNoFork error = &errno{text: "the file system cannot fork or roll back", kind: errors.ErrUnsupported}

var errUnrelated = errors.New("cannot roll back to a file system that is not a fork of this one")

func cannotFork(fsys FS) error {
	what := fmt.Sprintf("%T does not implement vfs.ForkFS", fsys)
	if _, ok := fsys.(*Host); ok {
		what = "a host folder is writable"
	}
	return fmt.Errorf("%w: %s; put an overlay on it", ErrNoFork, what)
}

// IsReadOnly reports whether fsys is one of this package's that refuse every change.
func IsReadOnly(fsys FS) bool {
	_, ok := direct(fsys).(readOnly)
	return ok
}

// Fork returns an independent copy of a [Memory], an [Overlay], a [ForkFS], or
// [Mounts] of those and of read-only file systems. The cost does not depend on the
// files. What is read-only, an overlay's lower layer included, is shared, not frozen.
// For any other back end the error is [ErrNoFork].
func Fork(ctx context.Context, fsys FS) (FS, error) {
	switch f := fsys.(type) {
	case *Memory:
		return f.forkFor(ctx), nil
	case *Overlay:
		return f.fork(ctx), nil
	case *Mounts:
		return f.table.fork(ctx)
	case ForkFS:
		return f.ForkFS(ctx)
	}
	if IsReadOnly(fsys) {
		return fsys, nil
	}
	return nil, cannotFork(fsys)
}

func (m *Memory) forkFor(ctx context.Context) *Memory {
	fork := m.Fork()
	fork.superuser = superuser.Is(ctx)
	return fork
}

func (t *mountTable) fork(ctx context.Context) (FS, error) {
	mounts := slices.Clone(t.mounts)
	for i, m := range t.mounts {
		// What is mounted twice stays one file system.
		if first := slices.IndexFunc(t.mounts[:i], func(other Mount) bool { return same(m.FS, other.FS) }); first >= 0 {
			mounts[i].FS = mounts[first].FS
			continue
		}
		var err error
		mounts[i].FS, err = Fork(ctx, m.FS)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Path, err)
		}
	}
	return newMounts(mounts), nil
}

// same reports whether a and b are one file system of this package. Other types count as
// different, since comparing them could panic.
func same(a, b FS) bool {
	switch a.(type) {
	case *Memory, *Overlay, *Mounts, *Host, *resolver:
		return a == b
	}
	return false
}

func (t *mountTable) sameShape(other *mountTable) bool {
	return slices.EqualFunc(t.mounts, other.mounts, func(a, b Mount) bool { return a.Path == b.Path })
}

// Rollback makes fsys equal to one of its forks, which stays as it is. Given nil,
// it drops all that was ever written. It costs what [Fork] does. An open file
// goes back with the rest, or, if it did not exist then, is as if removed.
func Rollback(ctx context.Context, fsys, to FS) error {
	steps, err := planRollback(ctx, fsys, to)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// planRollback checks every mount before any is changed.
func planRollback(ctx context.Context, fsys, to FS) ([]func() error, error) {
	one := func(step func() error) ([]func() error, error) { return []func() error{step}, nil }
	switch f := fsys.(type) {
	case *Memory:
		if to == nil {
			to = NewMemory()
		}
		if past, ok := to.(*Memory); ok {
			return one(func() error { f.become(past); return nil })
		}
	case *Overlay:
		if to == nil {
			to = f.over(newUpper())
		}
		if past, ok := to.(*Overlay); ok && past.layers.backing == f.layers.backing {
			return one(func() error { f.layers.upper.become(past.layers.upper); return nil })
		}
	case *Mounts:
		if past, ok := to.(*Mounts); to == nil || ok && f.table.sameShape(&past.table) {
			return f.table.planRollback(ctx, past)
		}
	case ForkFS:
		return one(func() error { return f.Rollback(ctx, to) })
	default:
		if !IsReadOnly(fsys) {
			return nil, cannotFork(fsys)
		}
		if to == nil || same(fsys, to) {
			return nil, nil
		}
	}
	return nil, errUnrelated
}

func (t *mountTable) planRollback(ctx context.Context, past *Mounts) (steps []func() error, err error) {
	for i, m := range t.mounts {
		var to FS
		if past != nil {
			to = past.table.mounts[i].FS
		}
		more, err := planRollback(ctx, m.FS, to)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Path, err)
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

// become replaces m's tree with that of past, and points the open files at the new tree.
func (m *Memory) become(past *Memory) {
	past = past.Fork() // A private fork cannot change while it is being taken over.
	m.mu.Lock()
	defer m.mu.Unlock()
	if past.start.IsZero() {
		past.start = m.start
	}
	m.tree, m.gen = past.tree, newGeneration()
	m.way.forget()
	if past.linked.Load() {
		m.linked.Store(true)
	}
	for ino, o := range m.open {
		if n := m.nodes.get(ino); n != nil && n.born == o.node.born && !n.borrowed() {
			o.node = n
		} else {
			m.orphan(o)
		}
	}
}
