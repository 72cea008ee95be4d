package vfs

import (
	"errors"
	"slices"
	"strings"
)

// findLeads notes the paths that may differ between two file systems mounted at dir.
func (c *comparison) findLeads(before, after FS, dir string) error {
	if same(before, after) {
		return nil
	}
	switch a := before.(type) {
	case *Memory:
		if b, ok := after.(*Memory); ok {
			return c.treeLeads(a.Fork(), b.Fork(), dir)
		}
	case *Overlay:
		if b, ok := after.(*Overlay); ok && a.layers.backing == b.layers.backing {
			return c.treeLeads(a.layers.upper.Fork(), b.layers.upper.Fork(), dir)
		}
	case *Mounts:
		if b, ok := after.(*Mounts); ok && a.table.sameShape(&b.table) {
			var err error
			for i, m := range a.table.mounts {
				err = errors.Join(err, c.findLeads(m.FS, b.table.mounts[i].FS, join(dir, m.Path[1:])))
			}
			return err
		}
	}
	c.leads = append(c.leads, lead{dir, true})
	return nil
}

// treeLeads notes every name of each node that two private forks do not share.
func (c *comparison) treeLeads(a, b *Memory, dir string) (err error) {
	for a.nodes.shift < b.nodes.shift {
		a.nodes.deepen(a.gen)
	}
	for b.nodes.shift < a.nodes.shift {
		b.nodes.deepen(b.gen)
	}
	diffBranches(a.nodes.root, b.nodes.root, func(x, y *node) {
		if err == nil {
			err = c.nodeLeads(&a.tree, x, y, dir)
		}
		if err == nil {
			err = c.nodeLeads(&b.tree, y, x, dir)
		}
	})
	return err
}

// diffBranches visits the pairs of nodes that differ, and skips all that is shared.
func diffBranches(a, b *branch[node], visit func(x, y *node)) {
	if a == b {
		return
	}
	for i := range tableWidth {
		x, left := a.slot(i)
		y, right := b.slot(i)
		if x != y {
			visit(x, y)
		}
		diffBranches(left, right, visit)
	}
}

func (b *branch[T]) slot(i int) (*T, *branch[T]) {
	switch {
	case b == nil:
		return nil, nil
	case b.nodes != nil:
		return b.nodes[i], nil
	}
	return nil, b.children[i]
}

// nodeLeads notes every path of n as a lead. For a directory of an overlay it also notes the
// lower entries that n hides and that other, its counterpart in the other tree, does not.
func (c *comparison) nodeLeads(t *tree, n, other *node, dir string) error {
	if n == nil {
		return nil
	}
	paths, err := t.paths(n, dir)
	if err != nil {
		return err
	}
	for _, path := range paths {
		c.leads = append(c.leads, lead{path: path})
	}
	if n.origin == nil || !n.isDir() {
		return nil
	}
	var theirs entries
	if other != nil && other.origin != nil && other.born == n.born {
		theirs = other.origin.hidden
	}
	for _, pg := range n.origin.hidden.pages {
		if p, _, found := theirs.search(pg.list[0].name); found && theirs.pages[p] == pg {
			continue
		}
		for _, e := range pg.list {
			if theirs.get(e.name) == 0 {
				c.leads = append(c.leads, lead{path: join(paths[0], e.name)})
			}
		}
	}
	return nil
}

// paths returns every name of a node, for a tree that is mounted at dir.
func (t *tree) paths(n *node, dir string) ([]string, error) {
	if n.ino == rootIno {
		return []string{dir}, nil
	}
	paths := make([]string, len(n.links))
	var names []string
	for i, l := range n.links {
		names = append(names[:0], l.name)
		for size := len(l.name); l.dir != rootIno; {
			l = t.nodes.get(l.dir).links[0]
			names = append(names, l.name)
			size += 1 + len(l.name)
			if size >= maxPath { // renames can nest without bound
				return nil, pathError("compare", ".../"+names[0], ErrNameTooLong)
			}
		}
		slices.Reverse(names)
		paths[i] = join(dir, strings.Join(names, "/"))
	}
	return paths, nil
}

// innermost returns the layer, past any mounts, that holds a path, and its name there.
func innermost(layer FS, path string) (FS, string) {
	for {
		t, ok := layer.(*mountTable)
		if !ok {
			return layer, path
		}
		layer, path = t.route(path)
	}
}

// addOtherNames notes the hard links of a file that changed, perhaps only by
// moving with its directory.
func (c *comparison) addOtherNames(path string, info Info) error {
	id := fileID{info.Device, info.Inode}
	if c.linked[id] {
		return nil
	}
	c.linked[id] = true
	layer, inner := innermost(c.after.layer, path)
	m, ok := layer.(*Memory)
	if o, isOverlay := layer.(*overlayLayer); isOverlay {
		m = o.upper
	} else if !ok {
		return nil
	}
	m = m.Fork()
	m.superuser = true
	n, rest, err := m.descend(inner)
	if err != nil || rest != "" {
		return err
	}
	return c.nodeLeads(&m.tree, n, nil, "/"+strings.TrimPrefix(strings.TrimSuffix(path, inner), "/"))
}

// sameSource reports whether both layers show one lower file at path, which then
// need not be fetched.
func sameSource(a, b FS, path string) bool {
	a, pathA := innermost(a, path)
	b, pathB := innermost(b, path)
	x, okA := a.(*overlayLayer)
	y, okB := b.(*overlayLayer)
	if !okA || !okB || x.backing != y.backing {
		return false
	}
	left, errA := x.look(pathA)
	right, errB := y.look(pathB)
	return errA == nil && errB == nil && left.source != "" && left.source == right.source
}
