package vfs

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// ownMoved copies up all that shows through from another path than its own, and
// reports whether there was any. Scripts see no difference.
func (o *overlayLayer) ownMoved(ctx context.Context) (found bool, err error) {
	type visit struct {
		ino  uint64
		path string
	}
	for queue := []visit{{rootIno, "/"}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if n := o.upper.peek(at.ino); n != nil && n.origin != nil && n.origin.path != at.path {
			found = true
			if err := o.own(ctx, n); err != nil {
				return found, pathError("apply", at.path, cause(err))
			}
		}
		if n := o.upper.peek(at.ino); n != nil {
			for e := range n.entries.all() {
				queue = append(queue, visit{e.ino, join(at.path, e.name)})
			}
		}
	}
	return found, nil
}

// peek returns a node that will not change, or nil.
func (m *Memory) peek(ino uint64) *node {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := m.nodes.get(ino)
	if n != nil && n.gen == m.gen {
		m.gen = newGeneration()
	}
	return n
}

// own cuts a node's tie to the lower layer, once it holds all that it showed from there.
func (o *overlayLayer) own(ctx context.Context, old *node) (err error) {
	b, m := budget.From(ctx), o.upper
	var data content
	var children []*lowerBase
	switch {
	case old.borrowed():
		data, err = o.fetch(ctx, b, old.origin.path, old.origin.size)
	case old.isDir():
		children, err = o.lowerEntries(ctx, old.origin.path)
	}
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	n := m.nodes.get(old.ino)
	if n == nil || n.born != old.born || n.origin == nil {
		return nil // A script got there first.
	}
	n = m.edit(n)
	if n.borrowed() {
		err = m.fill(b, n, data)
	}
	for _, child := range children {
		name := baseName(child.Path)
		if err == nil && n.entries.get(name) == 0 && n.origin.hidden.get(name) == 0 {
			info := syntheticInfo(0, child.Path, child.Mode, child.Size, child.ModTime)
			info.Inode = child.Inode
			err = m.installIn(b, n, child.Path, info, string(child.Content))
		}
	}
	if err == nil {
		n.origin = nil
	}
	return err
}

// lowerEntries describes a lower directory's entries, with the targets of links.
func (o *overlayLayer) lowerEntries(ctx context.Context, dir string) (children []*lowerBase, err error) {
	infos, err := o.lower.ReadDir(ctx, dir)
	if err != nil && !vanished(err) {
		return nil, err
	}
	for _, info := range infos {
		child := stampOf(join(dir, info.Name), info)
		if info.IsSymlink() {
			target, err := o.lower.Readlink(ctx, child.Path)
			if err != nil {
				return nil, err
			}
			child.Content = []byte(target)
		}
		children = append(children, child)
	}
	return children, nil
}

// settle makes the overlay forget the changes of a written plan that its lower layer
// now has. What a script changed meanwhile, or has open, stays, with a new base.
func (o *overlayLayer) settle(ctx context.Context, p *plan) error {
	s := settler{m: o.upper, planned: p.view.layers.upper, pending: map[string]bool{}, bases: map[string]*lowerBase{}}
	for _, path := range p.others {
		s.keep(path)
	}
	lower := &plan{view: p.view, target: newSide(o.backing.fsys)}
	beneath := sameRoot(ctx, p.target.layer, o.backing.fsys)
	for _, st := range p.steps {
		var err error
		st.found, _, err = lower.target.lstat(ctx, st.Path)
		if errors.Is(err, fs.ErrPermission) && beneath {
			err = nil // The apply itself has closed the folder that it is in.
		}
		arrived := beneath
		if err == nil && !beneath {
			arrived, err = lower.targetHasContent(ctx, &st)
			arrived = arrived && st.Kind != Touched
		}
		if err == nil && arrived {
			s.bases[st.Path], err = lower.baseAfter(ctx, &st)
		}
		if err != nil {
			return pathError("apply", st.Path, cause(err))
		}
		if !arrived {
			s.keep(st.Path)
		}
	}
	if beneath || len(s.bases) > 0 {
		s.run()
	}
	return nil
}

func sameRoot(ctx context.Context, a, b FS) bool {
	x, errA := a.Stat(ctx, "/")
	y, errB := b.Stat(ctx, "/")
	return errA == nil && errB == nil && SameFile(x, y)
}

// baseAfter returns the base of what a step has written, or nil for a deletion.
func (p *plan) baseAfter(ctx context.Context, s *step) (*lowerBase, error) {
	if !s.After.exists() {
		return nil, nil
	}
	base := stampOf(s.Path, s.found)
	switch {
	case s.After.IsSymlink():
		target, err := p.view.layers.Readlink(ctx, s.Path)
		base.Content = []byte(target)
		return base, err
	case s.After.IsRegular() && s.needsContent():
		return base, base.digestFile(ctx, readerOf{p.view.layer}, -1)
	}
	return base, nil
}

// settler takes applied changes out of an overlay's upper layer.
type settler struct {
	m       *Memory
	planned *Memory               // the layer as it was applied
	start   tree                  // the layer before the settler's own edits
	bases   map[string]*lowerBase // of each applied path; nil if it was deleted
	pending map[string]bool       // the paths that were not applied, and their folders
}

func (s *settler) keep(path string) {
	for ; !s.pending[path]; path = parentOf(path) {
		s.pending[path] = true
	}
}

func (s *settler) run() {
	m := s.m
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gen = newGeneration()
	s.start = m.tree
	m.bases.applies++
	for path, base := range s.bases {
		s.rebase(path, base)
	}
	s.prune(m.root, "/")
	m.way.forget()
}

// rebase records what the lower layer now has at path.
func (s *settler) rebase(path string, base *lowerBase) {
	m, name := s.m, baseName(path)
	if base == nil {
		m.bases.drop(m.gen, path)
	} else {
		m.bases.set(m.gen, base)
	}
	dir := m.lookup(parentOf(path))
	if dir == nil || !dir.isDir() || dir.origin == nil || dir.origin.path != parentOf(path) {
		return
	}
	hidden := &m.edit(dir).origin.hidden
	switch isHidden := hidden.get(name) != 0; {
	case base == nil && isHidden:
		hidden.delete(m.gen, name)
	case base != nil && !isHidden:
		hidden.add(m.gen, name, rootIno) // Only the name matters.
	}
}

// prune drops the nodes in dir that say nothing that the lower layer does not. dir
// shows through from its own path.
func (s *settler) prune(dir *node, path string) {
	m := s.m
	for _, e := range slices.Collect(dir.entries.all()) {
		n, childPath := m.nodes.get(e.ino), join(path, e.name)
		untouched := s.start.nodes.get(e.ino) == s.planned.nodes.get(e.ino)
		settled := untouched && !s.pending[childPath] && m.bases.get(childPath) != nil
		if n.isDir() && settled {
			n = s.letThrough(n, childPath)
		}
		if n.isDir() && n.origin != nil && n.origin.path == childPath {
			s.prune(n, childPath)
			n = m.nodes.get(e.ino)
		}
		if settled && n.entries.count == 0 && m.open[e.ino] == nil {
			s.drop(dir, e.name, n, childPath)
		}
	}
}

// letThrough makes a directory show the lower layer's entries beside its own.
func (s *settler) letThrough(dir *node, path string) *node {
	dir = s.m.edit(dir)
	dir.origin = &origin{path: path}
	for e := range dir.entries.all() {
		dir.origin.hidden.add(s.m.gen, e.name, e.ino)
	}
	return dir
}

func (s *settler) drop(dir *node, name string, n *node, path string) {
	m := s.m
	dir = m.edit(dir)
	m.unlink(dir, name, n)
	m.bases.drop(m.gen, path)
	if dir.origin.hidden.get(name) != 0 {
		dir.origin.hidden.delete(m.gen, name)
	}
	if n.isDir() {
		dir.subdirs++ // The count includes directories that have no node.
	}
}
