package vfs

import (
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Memory is a file system in memory, with links, modes and named pipes as on
// Linux. User 1000 owns every file and has no privileges. Reading leaves access
// times alone. During a run, the run's FileBytes and Files limits bound it.
type Memory struct {
	mu sync.Mutex
	tree
	gen    generation
	device uint64
	clock  func() time.Time
	// superuser turns permission checks off, in a private fork that is saved or compared.
	superuser bool

	way *way // nil until a long name is walked

	open        map[uint64]*openNode
	orphanBytes int64       // of files that are removed but still open
	linked      atomic.Bool // whether a symbolic link was ever here
}

// tree is the state of a Memory. A copy is a snapshot once the generation that
// built it is retired.
type tree struct {
	nodes   table[node]
	bases   baseSet // of an overlay
	root    *node
	lastIno uint64
	usage   Usage
	start   time.Time // zero until the clock is first read
}

// Usage is what a file system holds in memory.
type Usage struct {
	Bytes int64 // of files and link targets
	Files int64 // directory entries of any kind
}

// NewMemory returns a file system that holds an empty root directory.
func NewMemory() *Memory {
	m := &Memory{gen: newGeneration(), device: newDevice(), clock: time.Now}
	m.newNode(fs.ModeDir|0o755, time.Time{})
	return m
}

// SetClock sets the source of file times, which is [time.Now] at first. now must
// not use the file system.
func (m *Memory) SetClock(now func() time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clock = now
}

// Usage reports what the file system holds, removed files that are open included.
func (m *Memory) Usage() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return Usage{m.usage.Bytes + m.orphanBytes, m.usage.Files}
}

// Fork returns an independent copy, at a cost that does not depend on the files.
// Open files stay with the original.
func (m *Memory) Fork() *Memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gen = newGeneration()
	fork := &Memory{tree: m.tree, gen: newGeneration(), device: newDevice(), clock: m.clock}
	fork.linked.Store(m.linked.Load())
	return fork
}

// allows reports whether mode gives the owner all the given permissions.
func (m *Memory) allows(mode, access fs.FileMode) bool { return mode&access == access || m.superuser }

// The methods below must be called with the lock held.

func (m *Memory) now() time.Time {
	now := m.clock().UTC()
	if m.start.IsZero() {
		m.start = now
	}
	return now
}

func (m *Memory) orStart(t time.Time) time.Time {
	if !t.IsZero() {
		return t
	}
	if m.start.IsZero() {
		m.now()
	}
	return m.start
}

func (m *Memory) describe(info *Info, n *node, name string) {
	info.Name, info.Mode = name, n.mode
	info.ModTime, info.AccessTime, info.ChangeTime = m.orStart(n.mtime), m.orStart(n.atime), m.orStart(n.ctime)
	info.Device, info.Inode = m.device, n.ino
	info.UID, info.GID = userID, userID
	info.Size, info.Links = n.bytes(), len(n.links)
	if n.isDir() {
		info.Size, info.Links = dirSize, 2+n.subdirs
	}
	if n.origin != nil {
		info.Inode = pathInode(n.origin.path)
		if n.origin.borrowed {
			info.Size = n.origin.size
		}
	}
}

// admit checks that the file system may grow by the given bytes and entries. If that would
// pass a limit of the run b, it stops the run and returns the limit's error.
func (m *Memory) admit(b *budget.Budget, bytes, files int64) error {
	var err *budget.LimitError
	switch {
	case b == nil:
		return nil
	case bytes > 0 && bytes > b.Limits.FileBytes-m.usage.Bytes-m.orphanBytes:
		err = &budget.LimitError{Limit: budget.FileBytes, Value: b.Limits.FileBytes}
	case files > 0 && files > b.Limits.Files-m.usage.Files:
		err = &budget.LimitError{Limit: budget.Files, Value: b.Limits.Files}
	default:
		return nil
	}
	b.Stop(err)
	return err
}

// newNode returns a node that has no name yet.
func (m *Memory) newNode(mode fs.FileMode, now time.Time) *node {
	m.lastIno++
	n := &node{gen: m.gen, born: m.gen, ino: m.lastIno, mode: mode, mtime: now, atime: now, ctime: now}
	if n.isSymlink() {
		m.linked.Store(true)
	}
	m.store(n)
	return n
}

func (m *Memory) store(n *node) {
	m.nodes.set(m.gen, n.ino, n)
	if n.ino == rootIno {
		m.root = n
	}
}

// edit returns the version of a node in the tree that may be changed.
func (m *Memory) edit(n *node) *node {
	if n.gen == m.gen {
		return n
	}
	// The caller's pointer may be stale: an earlier step of the same call may have copied the node.
	n = m.nodes.get(n.ino)
	if n.gen != m.gen {
		n = n.clone(m.gen)
		m.store(n)
		if o := m.open[n.ino]; o != nil {
			o.node = n
		}
	}
	return n
}

// attach gives n a name that is free in dir.
func (m *Memory) attach(dir *node, name string, n *node) {
	dir, n = m.edit(dir), m.edit(n)
	name = strings.Clone(name) // The name may be a slice of a huge string, which must not stay alive.
	dir.entries.add(m.gen, name, n.ino)
	n.links = append(n.links, link{dir.ino, name})
	if n.isDir() {
		dir.subdirs++
	}
	m.usage.Files++
}

// detach takes one of its names from n.
func (m *Memory) detach(dir *node, name string, n *node) {
	dir, n = m.edit(dir), m.edit(n)
	dir.entries.delete(m.gen, name)
	i := slices.Index(n.links, link{dir.ino, name})
	n.links = slices.Delete(n.links, i, i+1)
	if n.isDir() {
		dir.subdirs--
		m.way.forget()
	}
	m.usage.Files--
}

// unlink takes a name from n as detach does, and frees the node if that was its last.
func (m *Memory) unlink(dir *node, name string, n *node) {
	n = m.edit(n)
	m.detach(dir, name, n)
	if len(n.links) > 0 {
		return
	}
	m.nodes.set(m.gen, n.ino, nil)
	m.usage.Bytes -= n.bytes()
	if o := m.open[n.ino]; o != nil {
		m.orphan(o)
	}
}

// changed updates the times of dir and n after an entry that names n was added or removed.
func (m *Memory) changed(dir, n *node, now time.Time) {
	dir = m.edit(dir)
	dir.mtime, dir.ctime = now, now
	m.edit(n).ctime = now
}
