package vfs

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// openNode is what the open files of one node share.
type openNode struct {
	node     *node // the current version
	files    int
	orphaned bool // no longer in the tree
	fifo     *fifo
}

// Open implements [FS]. Opening a named pipe waits for its other end. Any other
// file outlives ctx, and stays bound by the limits of the run that opened it.
func (m *Memory) Open(ctx context.Context, name string, flag Flag, perm fs.FileMode) (File, error) {
	f := &regularFile{handle: handle{m: m, name: name, flag: flag}}
	if flag&(Write|Create) != 0 {
		f.budget = budget.From(ctx)
	}
	mode, err := m.openAt(f, perm)
	switch {
	case err != nil:
		return nil, pathError("open", name, err)
	case mode.IsDir():
		return &dirFile{f.handle}, nil
	case mode&fs.ModeNamedPipe != 0:
		return openFifo(ctx, f.handle)
	}
	return f, nil
}

func (m *Memory) openAt(f *regularFile, perm fs.FileMode) (fs.FileMode, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var p place
	if err := m.walk(&p, f.name, f.flag.following()); err != nil {
		return 0, err
	}
	if err := p.checkOpen(f.flag); err != nil {
		return 0, err
	}
	if !p.exists {
		if err := m.create(f.budget, &p, perm&modeBits, ""); err != nil {
			return 0, err
		}
	} else if !m.allows(p.node.mode, f.flag.access()) {
		return 0, fs.ErrPermission
	} else if p.node.borrowed() && f.flag&Truncate == 0 {
		return 0, ErrBusy // A rename or a rollback has just undone the overlay's copy of this file.
	}
	f.shared = m.retain(p.node)
	if p.exists && p.mode.IsRegular() && f.flag&Truncate != 0 {
		f.modify(0).truncate(0)
	}
	return p.node.mode, nil
}

func (m *Memory) retain(n *node) *openNode {
	o := m.open[n.ino]
	if o == nil {
		if m.open == nil {
			m.open = make(map[uint64]*openNode)
		}
		o = &openNode{node: n}
		if n.mode&fs.ModeNamedPipe != 0 {
			o.fifo = new(fifo)
		}
		m.open[n.ino] = o
	}
	o.files++
	return o
}

// orphan keeps a node that left the tree for the files that have it open.
func (m *Memory) orphan(o *openNode) {
	delete(m.open, o.node.ino)
	o.orphaned = true
	m.orphanBytes += o.node.bytes()
}

// handle is what every kind of open file in a Memory has. The Memory's lock guards it.
type handle struct {
	m      *Memory
	shared *openNode
	name   string
	flag   Flag
	closed bool
}

// check is the error for a call that needs the file open with the given flags.
func (h *handle) check(op string, need Flag) error {
	switch {
	case h.closed:
		return pathError(op, h.name, fs.ErrClosed)
	case h.flag&need != need:
		return pathError(op, h.name, ErrBadFile)
	}
	return nil
}

func (h *handle) Stat() (info Info, err error) {
	h.m.mu.Lock()
	defer h.m.mu.Unlock()
	err = h.check("stat", 0)
	if err == nil {
		h.m.describe(&info, h.shared.node, baseName(h.name))
	}
	return info, err
}

func (h *handle) Close() error {
	h.m.mu.Lock()
	defer h.m.mu.Unlock()
	if err := h.check("close", 0); err != nil {
		return err
	}
	h.closed = true
	o := h.shared
	o.files--
	switch {
	case o.files > 0:
	case o.orphaned:
		h.m.orphanBytes -= o.node.bytes()
	default:
		delete(h.m.open, o.node.ino)
	}
	return nil
}

type dirFile struct{ handle }

func (d *dirFile) Read([]byte) (int, error)       { return 0, pathError("read", d.name, ErrIsDir) }
func (d *dirFile) Write([]byte) (int, error)      { return 0, pathError("write", d.name, ErrBadFile) }
func (d *dirFile) Seek(int64, int) (int64, error) { return 0, nil }
func (d *dirFile) Truncate(int64) error           { return pathError("truncate", d.name, fs.ErrInvalid) }

type regularFile struct {
	handle
	budget *budget.Budget
	offset int64
}

func (f *regularFile) Read(p []byte) (int, error) {
	f.m.mu.Lock()
	defer f.m.mu.Unlock()
	if err := f.check("read", Read); err != nil {
		return 0, err
	}
	n := f.shared.node.content.readAt(p, f.offset)
	if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	f.offset += int64(n)
	return n, nil
}

func (f *regularFile) Lend() ([]byte, error) {
	f.m.mu.Lock()
	defer f.m.mu.Unlock()
	if err := f.check("read", Read); err != nil {
		return nil, err
	}
	n := f.shared.node
	if f.offset >= n.content.size {
		return nil, io.EOF
	}
	p := n.content.at(f.offset)
	if n.gen == f.m.gen { // A node shared with a fork never changes, and must not be written to.
		p.shared = true
	}
	data := slices.Clip(p.data[f.offset-p.start:])
	f.offset += int64(len(data))
	return data, nil
}

func (f *regularFile) Write(p []byte) (int, error) {
	f.m.mu.Lock()
	defer f.m.mu.Unlock()
	if err := f.check("write", Write); err != nil || len(p) == 0 {
		return 0, err
	}
	size := f.shared.node.content.size
	if f.flag&Append != 0 {
		f.offset = size
	}
	end := f.offset + int64(len(p))
	if end < 0 {
		return 0, pathError("write", f.name, ErrTooLarge)
	}
	size = max(size, end)
	if err := f.admit(size); err != nil {
		return 0, pathError("write", f.name, err)
	}
	f.modify(size).writeAt(p, f.offset)
	f.offset = end
	return len(p), nil
}

// Clone makes an empty file share all the content of another in memory, until either is
// written to. If it reports false nothing has changed, and a plain copy will tell why.
func (f *regularFile) Clone(source File) bool {
	from, ok := source.(*regularFile)
	if !ok {
		return false
	}
	shared, ok := from.share()
	f.m.mu.Lock()
	defer f.m.mu.Unlock()
	if !ok || f.check("write", Write) != nil || f.shared.node.content.size > 0 || f.admit(shared.size) != nil {
		return false
	}
	*f.modify(shared.size) = shared
	return true
}

// share returns a copy of the file's content that uses the same bytes.
func (f *regularFile) share() (_ content, ok bool) {
	f.m.mu.Lock()
	defer f.m.mu.Unlock()
	if f.check("read", Read) != nil {
		return content{}, false
	}
	n := f.shared.node
	if n.gen == f.m.gen {
		for i := range n.content.pieces {
			n.content.pieces[i].shared = true
		}
	}
	return n.content.clone(), true
}

func (f *regularFile) Truncate(size int64) error {
	f.m.mu.Lock()
	defer f.m.mu.Unlock()
	if err := f.check("truncate", 0); err != nil {
		return err
	}
	if size < 0 || f.flag&Write == 0 {
		return pathError("truncate", f.name, fs.ErrInvalid)
	}
	if err := f.admit(size); err != nil {
		return pathError("truncate", f.name, err)
	}
	f.modify(size).truncate(size)
	return nil
}

// admit is the error for a size that the file may not have.
func (f *regularFile) admit(size int64) error {
	err := f.m.admit(f.budget, size-f.shared.node.content.size, 0)
	if err == nil && size > maxFileSize {
		return ErrTooLarge
	}
	return err
}

// modify accounts for a change that leaves the file with the given size, and
// returns the content to change.
func (f *regularFile) modify(size int64) *content {
	m, o := f.m, f.shared
	if growth := size - o.node.content.size; o.orphaned {
		m.orphanBytes += growth
		if o.node.gen != m.gen {
			o.node = o.node.clone(m.gen)
		}
	} else {
		m.usage.Bytes += growth
		m.edit(o.node)
	}
	n := o.node
	n.mtime = m.now()
	n.ctime = n.mtime
	n.dropSetID()
	if n.origin != nil {
		n.origin.borrowed = false
	}
	return &n.content
}

func (f *regularFile) Seek(offset int64, whence int) (int64, error) {
	f.m.mu.Lock()
	defer f.m.mu.Unlock()
	if err := f.check("seek", 0); err != nil {
		return 0, err
	}
	offset, err := seek(f.offset, f.shared.node.content.size, offset, whence)
	if err != nil {
		return 0, pathError("seek", f.name, err)
	}
	f.offset = offset
	return offset, nil
}

// seek returns the offset that a Seek asks for.
func seek(current, size, offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekStart:
	case io.SeekCurrent:
		offset += current
	case io.SeekEnd:
		offset += size
	default:
		return 0, fs.ErrInvalid
	}
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	return offset, nil
}
