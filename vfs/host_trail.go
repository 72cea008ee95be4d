package vfs

import (
	"context"
	"os"
	"sync"
)

// trail keeps a host directory open for the length of one call. An [os.Root] opens
// every directory of each name that it is given, and a call looks at each element
// of its own, so without this its cost is the square of its depth.
type trail struct {
	context.Context

	mu    sync.Mutex
	ended bool
	host  *hostLayer
	path  string
	dir   *os.Root // nil if none is open
}

type trailKey struct{}

func (t *trail) Value(key any) any {
	if key == (trailKey{}) {
		return t
	}
	return t.Context.Value(key)
}

// trail returns the context of a call, and what to end with it, which may be nil.
func (v *resolver) trail(ctx context.Context) (context.Context, *trail) {
	if !v.hosted {
		return ctx, nil
	}
	t := &trail{Context: ctx}
	return t, t
}

// isHosted reports whether a host folder is known to be part of fsys.
func isHosted(fsys FS) bool {
	v, ok := fsys.(interface{ hasHost() bool })
	return ok && v.hasHost()
}

func (v *resolver) hasHost() bool { return v.hosted }

func (t *trail) end() {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.ended = true
		t.replace(nil, "", nil)
	}
}

func (t *trail) replace(host *hostLayer, path string, dir *os.Root) {
	if t.dir != nil {
		_ = t.dir.Close() // it was only read
	}
	t.host, t.path, t.dir = host, path, dir
}

// enter makes the trail hold a directory, if it can.
func (t *trail) enter(host *hostLayer, path string) bool {
	from, rest := host.root, path
	if hostName(path) == "" {
		return false
	}
	if t.host == host {
		if inner, ok := below(path, t.path); ok && inner == "" {
			return true
		} else if ok {
			from, rest = t.dir, "/"+inner
		}
	}
	// Without the dot, a pipe that the host has just put there would be opened, and block.
	dir, err := from.OpenRoot(hostName(rest) + "/.")
	if err == nil {
		t.replace(host, path, dir)
	}
	return err == nil
}

// onHost calls do with a root and the name in it of a clean path.
func onHost[T any](ctx context.Context, h *hostLayer, path string, do func(root *os.Root, name string) (T, error)) (T, error) {
	if t, ok := ctx.Value(trailKey{}).(*trail); ok && parentOf(path) != "/" {
		t.mu.Lock()
		defer t.mu.Unlock()
		if dir := parentOf(path); !t.ended && t.enter(h, dir) {
			return do(t.dir, hostName(path[len(dir):]))
		}
	}
	return do(h.root, hostName(path))
}
