package vfs

import (
	"context"
	"errors"
)

// storeWriter carries out a plan on a store. A store replaces an object in one step, so
// nothing is staged, and it needs a marker only for a folder that ends up empty.
type storeWriter struct {
	*plan
	store *storeLayer
}

func (w storeWriter) passes(forward, backward []step) []pass {
	return []pass{{forward, w.refuseLink}, {backward, w.clear}, {forward, w.upload}, {backward, w.keepFolder}}
}

func (storeWriter) refuseLink(_ context.Context, s *step) error {
	if s.After.IsSymlink() {
		return errors.ErrUnsupported
	}
	return nil
}

func (w storeWriter) clear(ctx context.Context, s *step) error {
	if !s.needsClearing() {
		return nil
	}
	return w.store.with(ctx, func() error { return w.store.delete(ctx, s.Path) })
}

func (w storeWriter) upload(ctx context.Context, s *step) error {
	if !s.needsContent() {
		return nil
	}
	in, err := w.view.layers.Open(ctx, s.Path, Read, 0)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }() // it was only read
	return w.store.with(ctx, func() error { return w.store.put(ctx, s.Path, in) })
}

// keepFolder marks the folder that a step has made, or has emptied, if nothing implies it.
func (w storeWriter) keepFolder(ctx context.Context, s *step) error {
	dir := s.Path
	if !s.After.exists() {
		dir = parentOf(dir)
	}
	if info, err := w.view.layers.Lstat(ctx, dir); err != nil || !info.IsDir() || dir == "/" {
		return nil
	}
	return w.store.with(ctx, func() error {
		if folder := w.store.folders[dir]; folder != nil && (folder.marked || len(folder.entries) > 0) {
			return nil
		}
		return w.store.mark(ctx, dir)
	})
}
