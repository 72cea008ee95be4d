package vfs

import (
	"context"
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/internal/system/hint"
)

// strictReader reads a host folder by whole paths. The kernel refuses one that has a
// symbolic link on its way or leads out of the folder, so nobody need look at each element.
type strictReader interface {
	lstat(path string) (Info, error)
	readDir(path string, typesOnly bool) ([]Info, error)
	// open opens a regular file or a directory for reading, and describes it.
	open(path string) (File, Info, error)
	close() error
}

// hostRoute is the way through a stack of layers to a path in a host folder.
type hostRoute struct {
	path     string // in the top layer, and clean
	host     *hostLayer
	hostPath string
	overlay  *overlayLayer // that the way leads through, if any
	pinned   bool          // whether that overlay has a node at the path
}

// toHost returns the route of a name if it may be taken in one step. If that step fails,
// the name must still be walked: it may hold a link.
func (v *resolver) toHost(name string) (route hostRoute, ok bool) {
	if !v.hosted || len(name) >= maxPath || !strings.HasPrefix(name, "/") {
		return route, false
	}
	route.path = name
	if strings.Contains(name, "/.") {
		route.path = strings.Replace(name, "/./", "/", 1) // as in "find ."
		if slashed := route.path + "/"; strings.Contains(slashed, "/./") || strings.Contains(slashed, "/../") {
			return route, false
		}
	}
	if strings.HasSuffix(route.path, "/") || strings.Contains(route.path, "//") {
		return route, false
	}
	route.hostPath = route.path
	for layer := v.layer; layer != nil; {
		layer = route.through(layer)
	}
	return route, route.host != nil && route.host.strict != nil
}

// through takes the route through one layer, and returns the next, or nil at its end.
func (r *hostRoute) through(layer FS) FS {
	switch l := layer.(type) {
	case *hostLayer:
		r.host = l
	case readOnly:
		if inner, ok := l.reader.(readerOf); ok {
			return inner.FS
		}
	case *mountTable:
		if !l.leadsToMount(r.hostPath) && l.reachable(l.mounts[l.find(r.hostPath)].Path) {
			layer, r.hostPath = l.route(r.hostPath)
			return layer
		}
	case *overlayLayer:
		lower, isLive := l.lower.(readerOf)
		if s, err := l.look(r.hostPath); err == nil && s.source != "" && isLive && r.overlay == nil {
			r.overlay, r.pinned, r.hostPath = l, s.pinned, s.source
			return lower.FS
		}
	}
	return nil
}

// reachable reports whether it is certain that no mode bars the way to a mount point.
func (t *mountTable) reachable(mountPoint string) bool {
	if mountPoint == "/" {
		return true
	}
	m, ok := t.mounts[len(t.mounts)-1].FS.(*Memory)
	if !ok || t.find(parentOf(mountPoint)) != len(t.mounts)-1 {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	_, _, err := m.descend(mountPoint)
	return err != fs.ErrPermission
}

// openOnHost opens a regular file for reading in one step, or returns nil.
func (v *resolver) openOnHost(name string, hints hint.Hint) File {
	route, ok := v.toHost(name)
	if !ok || route.pinned {
		return nil
	}
	// Merely opening a device or a pipe can have effects on the host. In a writable
	// folder, a script could have moved one to the name since it was listed.
	if hints&hint.Listed == 0 || route.host.writable {
		if info, err := route.host.strict.lstat(route.hostPath); err != nil || !info.IsRegular() {
			return nil
		}
	}
	f, info, err := route.host.strict.open(route.hostPath)
	switch {
	case err != nil:
		return nil
	case !info.IsRegular() || route.overlay != nil && !route.overlay.upper.allows(info.Mode, mayRead):
		_ = f.Close() // it was not even read
		return nil
	case route.overlay == nil:
		return f
	}
	route.overlay.adopt(&info, route.hostPath)
	return &lowerFile{f, info}
}

// statOnHost describes a file in one step, unless it is a symbolic link.
func (v *resolver) statOnHost(ctx context.Context, name string) (Info, bool) {
	route, ok := v.toHost(name)
	if !ok {
		return Info{}, false
	}
	info, err := Lstat(ctx, v.layer, route.path)
	return info, err == nil && !info.IsSymlink()
}

// readDirOnHost lists a directory in one step.
func (v *resolver) readDirOnHost(ctx context.Context, name string, hints hint.Hint) ([]Info, bool) {
	route, ok := v.toHost(name)
	if !ok {
		return nil, false
	}
	infos, err := v.layer.ReadDir(hint.With(ctx, hints), route.path)
	// An overlay takes a folder that is gone for an empty one.
	if err == nil && len(infos) == 0 {
		info, found := v.statOnHost(ctx, name)
		return nil, found && info.IsDir()
	}
	return infos, err == nil
}
