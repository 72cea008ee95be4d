package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// pin gives a node in upper to each element of path that only the lower layer has.
// It stops, with no error, at the first that neither has.
func (o *overlayLayer) pin(ctx context.Context, b *budget.Budget, path string) error {
	for {
		source := o.upper.firstUnpinned(path)
		if source == "" {
			return nil
		}
		var target string
		info, err := o.lower.Lstat(ctx, source)
		if err == nil && info.IsSymlink() {
			target, err = o.lower.Readlink(ctx, source)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil {
			err = o.upper.install(b, path, source, info, target)
		}
		if err != nil {
			return err
		}
	}
}

// firstUnpinned returns the lower path of the first element of path that has no
// node and may be in the lower layer, or "".
func (m *Memory) firstUnpinned(path string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, source := m.unpinned(path)
	return source
}

func (m *Memory) unpinned(path string) (dir *node, source string) {
	dir, rest, err := m.descend(path)
	if err != nil || rest == "" {
		return nil, ""
	}
	name, _, _ := cutElement(rest)
	return dir, join(dir.origin.path, name)
}

// install pins source, if it is still the first unpinned element of path. No time changes.
func (m *Memory) install(b *budget.Budget, path, source string, info Info, target string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	dir, first := m.unpinned(path)
	if first != source {
		return nil
	}
	return m.installIn(b, dir, source, info, target)
}

// installIn gives a lower entry of dir a node. It needs the lock.
func (m *Memory) installIn(b *budget.Budget, dir *node, source string, info Info, target string) error {
	if err := m.admit(b, int64(len(target)), 1); err != nil {
		return err
	}
	n := m.newNode(info.Mode, info.ModTime)
	n.atime, n.ctime, n.target = info.AccessTime, info.ChangeTime, target
	n.origin = &origin{path: source, size: info.Size}
	m.usage.Bytes += n.bytes()
	dir = m.edit(dir)
	if n.isDir() {
		// Both counts of subdirectories include those that are not pinned.
		n.subdirs, dir.subdirs = max(info.Links-2, 0), max(dir.subdirs-1, 0)
	} else {
		n.origin.borrowed = n.mode&(fs.ModeSymlink|fs.ModeNamedPipe) == 0
	}
	name := source[strings.LastIndexByte(source, '/')+1:]
	dir.origin.hidden.add(m.gen, name, n.ino)
	m.attach(dir, name, n)
	// A file in a folder that was moved has had its base since the move.
	if m.bases.get(source) == nil || m.lookup(source) == n {
		base := stampOf(source, info)
		base.Content = []byte(target)
		m.bases.set(m.gen, base)
	}
	return nil
}

// copyUp brings a file's bytes from the lower layer.
func (o *overlayLayer) copyUp(ctx context.Context, path string, s sighting) error {
	b, m := budget.From(ctx), o.upper
	info, err := o.lower.Lstat(ctx, s.source)
	if err != nil {
		return err
	}
	data, err := o.fetch(ctx, b, s.source, info.Size)
	if err == nil {
		err = o.pin(ctx, b, path)
	}
	if err != nil {
		return err
	}
	base := stampOf(s.source, info)
	base.digestContent(&data, m.roomForBase(b, keptForEdits))
	m.mu.Lock()
	defer m.mu.Unlock()
	n, rest, err := m.descend(path)
	if err != nil || rest != "" || !n.borrowed() || n.origin.path != s.source {
		return err // Another call has copied, moved or removed the file meanwhile.
	}
	m.noteBase(base, s.source == path)
	return m.fill(b, n, data)
}

// fill gives a borrowed file its own bytes. It needs the lock.
func (m *Memory) fill(b *budget.Budget, n *node, data content) error {
	if err := m.admit(b, data.size, 0); err != nil {
		return err
	}
	n = m.edit(n)
	n.content, n.origin.borrowed = data, false
	m.usage.Bytes += data.size
	return nil
}

// fetch reads a lower file, unless it would not fit.
func (o *overlayLayer) fetch(ctx context.Context, b *budget.Budget, source string, size int64) (data content, err error) {
	if err := o.upper.fits(b, size); err != nil {
		return data, err
	}
	f, err := o.lower.open(ctx, source)
	if err != nil {
		return data, err
	}
	defer func() { _ = f.Close() }() // it was only read
	buf := make([]byte, min(max(size, 512), smallPiece))
	for ctx.Err() == nil {
		n, err := f.Read(buf)
		if err := o.upper.fits(b, data.size+int64(n)); err != nil {
			return data, err
		}
		data.writeAt(buf[:n], data.size)
		if err == io.EOF {
			return data, nil
		}
		if err != nil {
			return data, err
		}
	}
	return data, context.Cause(ctx)
}

func (m *Memory) fits(b *budget.Budget, bytes int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.admit(b, bytes, 0)
}
