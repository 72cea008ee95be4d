package vfs

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

func (h *hostLayer) Link(ctx context.Context, oldpath, newpath string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	old := hostName(oldpath)
	if err := h.unshare(ctx, old, 0); err != nil {
		return err
	}
	if err := h.root.Link(old, hostName(newpath)); err != nil {
		return hostError(err)
	}
	if id, links := h.linksOf(old); links > 1 {
		if h.ownLinks == nil {
			h.ownLinks = make(map[fileID]int)
		}
		h.ownLinks[id] = max(h.ownLinks[id], 1) + 1
	}
	return nil
}

// dropping calls do, which removes or replaces the entry name, and then updates the count of
// the hard links that were made from inside the sandbox.
func (h *hostLayer) dropping(name string, do func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.ownLinks) == 0 {
		return hostError(do())
	}
	id, _ := h.linksOf(name)
	if err := do(); err != nil {
		return hostError(err)
	}
	if now, _ := h.linksOf(name); now == id {
		return nil // a rename onto another name of the same file
	}
	h.ownLinks[id]--
	if h.ownLinks[id] < 2 {
		delete(h.ownLinks, id)
	}
	return nil
}

// unshare replaces a file that the host has hard-linked with a copy. flag is how it
// is about to be opened, if it is.
func (h *hostLayer) unshare(ctx context.Context, name string, flag Flag) error {
	if id, links := h.linksOf(name); links <= max(h.ownLinks[id], 1) {
		return nil
	}
	// The copy must not allow a write that the original would refuse.
	old, err := h.root.OpenFile(name, (flag&Write|Read).host()|noBlock, 0)
	if err != nil {
		return hostError(err)
	}
	defer func() { _ = old.Close() }() // it was only read
	temp := filepath.Join(filepath.Dir(name), ".vbash-"+rand.Text())
	err = h.copyTo(ctx, temp, old, flag&Truncate == 0)
	if err == nil {
		_ = old.Close() // Windows does not replace an open file
		err = h.root.Rename(temp, name)
	}
	if err != nil {
		_ = h.root.Remove(temp) // the first error says more
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return hostError(err)
}

func (h *hostLayer) copyTo(ctx context.Context, name string, old *os.File, withContent bool) error {
	fi, err := old.Stat()
	if err != nil {
		return err
	}
	f, err := h.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	for withContent && err == nil {
		err = ctx.Err()
		if err == nil {
			_, err = io.CopyN(f, old, largePiece)
		}
	}
	if err == io.EOF {
		err = nil
	}
	return errors.Join(err, f.Chmod(fi.Mode()&fs.ModePerm), f.Close(), h.root.Chtimes(name, fi.ModTime(), fi.ModTime()))
}
