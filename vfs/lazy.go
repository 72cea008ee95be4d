package vfs

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// Lazy is a file or folder that is fetched when it is first needed, once. If its
// function fails, the call that needed it fails with [ErrIO] and the next tries again.
type Lazy struct {
	// Load fetches a file when it is opened. Nobody may change the bytes afterwards.
	Load func(ctx context.Context) ([]byte, error)
	// List makes this a folder, and fetches its entries as [NewLazy] takes them.
	List func(ctx context.Context) (map[string]Lazy, error)

	Size    int64       // what the file shows until it is loaded
	Mode    fs.FileMode // permission bits; default 0644, or 0755 for a folder
	ModTime time.Time   // default 1970
}

// NewLazy returns a read-only file system of lazy files and folders. A name may
// hold slashes, which implies folders. What is loaded stays in memory, outside
// any limit. Mount it, under an [Overlay] if scripts may change it.
func NewLazy(entries map[string]Lazy) (FS, error) {
	root := newLazyDir()
	if err := root.listed.Load().addAll(entries); err != nil {
		return nil, err
	}
	return &resolver{layer: readOnly{&lazyReader{root, newDevice()}}}, nil
}

type lazyNode struct {
	Lazy
	turn   chan struct{} // held by the one call that is fetching
	loaded atomic.Pointer[[]byte]
	listed atomic.Pointer[lazyEntries]
}

type lazyEntries map[string]*lazyNode

// newLazyDir returns a folder whose entries are already known.
func newLazyDir() *lazyNode {
	n := new(lazyNode)
	n.listed.Store(&lazyEntries{})
	return n
}

func (n *lazyNode) isDir() bool { return n.List != nil || n.listed.Load() != nil }

func (e lazyEntries) addAll(entries map[string]Lazy) error {
	for name, lazy := range entries {
		if !e.add(name, lazy) {
			return pathError("lazy", name, fs.ErrInvalid)
		}
	}
	return nil
}

// add reports false for a name that is not clean or that collides with another.
func (e lazyEntries) add(path string, lazy Lazy) bool {
	for path = strings.TrimPrefix(path, "/"); ; {
		name, rest, nested := strings.Cut(path, "/")
		if name == "" || name == "." || name == ".." || missing(name, "") != nil {
			return false
		}
		if !nested {
			free := e[name] == nil
			e[name] = &lazyNode{Lazy: lazy, turn: make(chan struct{}, 1)}
			return free
		}
		if e[name] == nil {
			e[name] = newLazyDir()
		}
		inner := e[name].listed.Load()
		if inner == nil {
			return false
		}
		e, path = *inner, rest
	}
}

// fetchOnce fills slot, while other callers wait for as long as their contexts last.
func fetchOnce[T any](ctx context.Context, turn chan struct{}, slot *atomic.Pointer[T], fetch func(context.Context) (T, error)) (value T, err error) {
	if known := slot.Load(); known != nil {
		return *known, nil
	}
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
	if known := slot.Load(); known != nil {
		return *known, nil
	}
	value, err = fetch(ctx)
	switch {
	case err == nil:
		slot.Store(&value)
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	default:
		// Not wrapped: a cause such as fs.ErrNotExist would pass for the file's absence.
		err = fmt.Errorf("%w: %v", ErrIO, err) //nolint:errorlint
	}
	return value, err
}

func (n *lazyNode) entries(ctx context.Context) (lazyEntries, error) {
	if !n.isDir() {
		return nil, ErrNotDir
	}
	return fetchOnce(ctx, n.turn, &n.listed, func(ctx context.Context) (lazyEntries, error) {
		list, err := n.List(ctx)
		if err != nil {
			return nil, err
		}
		entries := make(lazyEntries, len(list))
		return entries, entries.addAll(list)
	})
}

type lazyReader struct {
	root   *lazyNode
	device uint64
}

func (r *lazyReader) find(ctx context.Context, path string) (*lazyNode, error) {
	n := r.root
	for name, rest, _ := cutElement(path); name != ""; name, rest, _ = cutElement(rest) {
		entries, err := n.entries(ctx)
		if err != nil {
			return nil, err
		}
		n = entries[name]
		if n == nil {
			return nil, fs.ErrNotExist
		}
	}
	return n, nil
}

func (r *lazyReader) describe(n *lazyNode, path string) Info {
	mode, size := fs.FileMode(0o644), n.Size
	if n.isDir() {
		mode = fs.ModeDir | 0o755
	}
	if perm := n.Mode.Perm(); perm != 0 {
		mode = mode.Type() | perm
	}
	if data := n.loaded.Load(); data != nil {
		size = int64(len(*data))
	}
	return syntheticInfo(r.device, path, mode, size, n.ModTime)
}

func (r *lazyReader) Lstat(ctx context.Context, path string) (Info, error) {
	n, err := r.find(ctx, path)
	if err != nil {
		return Info{}, err
	}
	return r.describe(n, path), nil
}

func (r *lazyReader) Readlink(context.Context, string) (string, error) { return "", fs.ErrInvalid }

func (r *lazyReader) ReadDir(ctx context.Context, path string) ([]Info, error) {
	n, err := r.find(ctx, path)
	if err != nil {
		return nil, err
	}
	entries, err := n.entries(ctx)
	if err != nil {
		return nil, err
	}
	infos := make([]Info, 0, len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		infos = append(infos, r.describe(entries[name], join(path, name)))
	}
	return infos, nil
}

func (r *lazyReader) open(ctx context.Context, path string) (File, error) {
	n, err := r.find(ctx, path)
	if err != nil {
		return nil, err
	}
	if n.isDir() {
		return &readOnlyFile{r.describe(n, path)}, nil
	}
	var data []byte
	if n.Load != nil {
		data, err = fetchOnce(ctx, n.turn, &n.loaded, n.Load)
		if err != nil {
			return nil, err
		}
	}
	return &bytesFile{readOnlyFile: readOnlyFile{r.describe(n, path)}, data: data}, nil
}
