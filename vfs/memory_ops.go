package vfs

import (
	"context"
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Stat implements [FS].
func (m *Memory) Stat(_ context.Context, name string) (info Info, err error) {
	err = m.stat(&info, name, followAlways)
	return info, failed("stat", name, err)
}

// Lstat implements [LinkFS].
func (m *Memory) Lstat(_ context.Context, name string) (info Info, err error) {
	err = m.stat(&info, name, followIfSlash)
	return info, failed("lstat", name, err)
}

func (m *Memory) stat(info *Info, name string, how follow) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	n, err := m.find(name, how)
	if err == nil {
		m.describe(info, n, baseName(name))
	}
	return err
}

// ReadDir implements [FS].
func (m *Memory) ReadDir(ctx context.Context, name string) ([]Info, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	dir, err := m.find(name, followAlways)
	switch {
	case err != nil:
	case !dir.isDir():
		err = ErrNotDir
	case !m.allows(dir.mode, mayRead):
		err = fs.ErrPermission
	case dir.entries.count > pageSize && ctx.Err() != nil: // Many jobs may be queued for the lock, so a stopped one must not list first.
		err = context.Cause(ctx)
	default:
		return m.list(dir), nil
	}
	return nil, pathError("readdir", name, err)
}

func (m *Memory) list(dir *node) []Info {
	infos := make([]Info, dir.entries.count)
	i := 0
	for _, page := range dir.entries.pages {
		for _, e := range page.list {
			m.describe(&infos[i], m.nodes.get(e.ino), e.name)
			i++
		}
	}
	return infos
}

// Readlink implements [LinkFS].
func (m *Memory) Readlink(_ context.Context, name string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	n, err := m.find(name, followIfSlash)
	if err == nil && !n.isSymlink() {
		err = fs.ErrInvalid
	}
	if err != nil {
		return "", pathError("readlink", name, err)
	}
	return n.target, nil
}

// Mkdir implements [FS].
func (m *Memory) Mkdir(ctx context.Context, name string, perm fs.FileMode) error {
	return failed("mkdir", name, m.make(ctx, name, fs.ModeDir|perm&(fs.ModePerm|fs.ModeSticky), ""))
}

// Mkfifo implements [FifoFS].
func (m *Memory) Mkfifo(ctx context.Context, name string, perm fs.FileMode) error {
	return failed("mkfifo", name, m.make(ctx, name, fs.ModeNamedPipe|perm&modeBits, ""))
}

// Symlink implements [LinkFS].
func (m *Memory) Symlink(ctx context.Context, target, name string) error {
	err := checkTarget(target)
	if err == nil {
		err = m.make(ctx, name, fs.ModeSymlink|fs.ModePerm, strings.Clone(target))
	}
	return failed("symlink", name, err)
}

func (m *Memory) make(ctx context.Context, name string, mode fs.FileMode, target string) error {
	b := budget.From(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	var p place
	if err := m.walk(&p, name, followNever); err != nil {
		return err
	}
	if err := p.checkFree(mode.IsDir()); err != nil {
		return err
	}
	return m.create(b, &p, mode, target)
}

// create makes a node at a free place.
func (m *Memory) create(b *budget.Budget, p *place, mode fs.FileMode, target string) error {
	if !m.allows(p.dir.mode, mayWrite) {
		return fs.ErrPermission
	}
	if err := m.admit(b, int64(len(target)), 1); err != nil {
		return err
	}
	if mode.IsDir() {
		mode |= p.dir.mode & fs.ModeSetgid
	}
	now := m.now()
	p.node = m.newNode(mode, now)
	p.node.target = target
	m.usage.Bytes += p.node.bytes()
	m.attach(p.dir, p.last, p.node)
	m.changed(p.dir, p.node, now)
	return nil
}

// Link implements [LinkFS].
func (m *Memory) Link(ctx context.Context, oldname, newname string) error {
	return failed("link", newname, m.link(budget.From(ctx), oldname, newname))
}

func (m *Memory) link(b *budget.Budget, oldname, newname string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	n, err := m.find(oldname, followIfSlash)
	if err != nil {
		return err
	}
	var p place
	if err := m.walk(&p, newname, followNever); err != nil {
		return err
	}
	switch err := p.checkFree(false); {
	case err != nil:
		return err
	case !m.allows(p.dir.mode, mayWrite):
		return fs.ErrPermission
	case n.isDir():
		return ErrNotPermitted
	}
	if err := m.admit(b, 0, 1); err != nil {
		return err
	}
	m.attach(p.dir, p.last, n)
	m.changed(p.dir, n, m.now())
	return nil
}

// Remove implements [FS].
func (m *Memory) Remove(_ context.Context, name string) error {
	return failed("remove", name, m.remove(name, false))
}

// remove removes an entry. An overlay sets occupied if it is a directory whose lower layer
// still shows entries, which this file system cannot see.
func (m *Memory) remove(name string, occupied bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	var p place
	if err := m.walk(&p, name, followNever); err != nil {
		return err
	}
	switch err := p.checkRemove(); {
	case err != nil:
		return err
	case !m.allows(p.dir.mode, mayWrite):
		return fs.ErrPermission
	case occupied || p.node.entries.count > 0:
		return ErrNotEmpty
	}
	m.changed(p.dir, p.node, m.now())
	m.unlink(p.dir, p.last, p.node)
	return nil
}

// Rename implements [FS].
func (m *Memory) Rename(_ context.Context, oldname, newname string) error {
	return failed("rename", oldname, m.rename(oldname, newname, false))
}

// rename moves an entry. An overlay sets occupied if newname is a directory whose lower
// layer still shows entries.
func (m *Memory) rename(oldname, newname string, occupied bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	var from, to place
	if err := m.walk(&from, oldname, followNever); err != nil {
		return err
	}
	if err := m.walk(&to, newname, followNever); err != nil {
		return err
	}
	if err := from.checkRename(&to.ending); err != nil || from.node == to.node {
		return err
	}
	if err := m.checkMove(&from, &to, occupied); err != nil {
		return err
	}
	now := m.now()
	if to.exists {
		m.changed(to.dir, to.node, now)
		m.unlink(to.dir, to.last, to.node)
	}
	m.detach(from.dir, from.last, from.node)
	m.attach(to.dir, to.last, from.node)
	m.changed(from.dir, from.node, now)
	m.changed(to.dir, from.node, now)
	return nil
}

// checkMove makes rename(2)'s checks, in Linux's order.
func (m *Memory) checkMove(from, to *place, occupied bool) error {
	switch isDir := from.node.isDir(); {
	case isDir && m.within(to.dir, from.node):
		return fs.ErrInvalid
	case to.mode.IsDir() && m.within(from.dir, to.node):
		return ErrNotEmpty
	case !m.allows(from.dir.mode, mayWrite) || !m.allows(to.dir.mode, mayWrite):
		return fs.ErrPermission
	case to.exists && isDir && !to.mode.IsDir():
		return ErrNotDir
	case !isDir && to.mode.IsDir():
		return ErrIsDir
	case isDir && from.dir != to.dir && !m.allows(from.node.mode, mayWrite): // Moving a directory rewrites its ".." entry.
		return fs.ErrPermission
	case occupied || to.exists && to.node.entries.count > 0:
		return ErrNotEmpty
	}
	return nil
}

// within reports whether dir is top or lies below it.
func (m *Memory) within(dir, top *node) bool {
	for dir != top && dir.ino != rootIno {
		dir = m.parent(dir)
	}
	return dir == top
}

// SetAttrs implements [AttrFS]. A file cannot be given to another user or group.
func (m *Memory) SetAttrs(_ context.Context, name string, attrs Attrs) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	n, err := m.find(name, attrs.following())
	if err == nil {
		err = attrs.check(n.mode)
	}
	if err != nil {
		return pathError("setattr", name, err)
	}
	n = m.edit(n)
	if (attrs.UID != nil || attrs.GID != nil) && !n.isDir() {
		n.dropSetID()
	}
	if attrs.Mode != nil {
		n.mode = n.mode.Type() | *attrs.Mode&modeBits
		m.way.forget()
	}
	if attrs.ModTime != nil {
		n.mtime = attrs.ModTime.UTC()
	}
	if attrs.AccessTime != nil {
		n.atime = attrs.AccessTime.UTC()
	}
	n.ctime = m.now()
	return nil
}
