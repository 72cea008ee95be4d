package python

import (
	"slices"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
	"github.com/vbash-dev/vbash/internal/system"
)

// lockRange is the locking of fcntl(2), which SQLite uses. The sandbox can lock only a whole
// file, so that is locked against other writers while any range is locked for writing.
// Locks for reading hold nobody back.
func (p *process) lockRange(f *posix.File, a *wasm.Args) error {
	const getLock, awaitLock, writing, mostRanges = 12, 14, 1, 64
	description := p.Uint32(a.Uint(2))
	kind, start, length := p.Uint32(description)&0xffff, p.Uint64(description+8), p.Uint64(description+16)
	if a.Int(1) == getLock {
		return p.testLock(f, a.Int(0), description)
	}
	ranges := slices.DeleteFunc(slices.Clone(f.LockedAt), func(at uint64) bool { return at >= start && (length == 0 || at < start+length) })
	need := system.Unlock
	if kind == writing {
		ranges = append(ranges, start)
	}
	switch {
	case len(ranges) > mostRanges:
		return posix.ENOMEM
	case (len(ranges) > 0) == (len(f.LockedAt) > 0):
		f.LockedAt = ranges
		return nil
	case len(ranges) > 0:
		need = system.Exclusive
	}
	err := p.flock(a.Int(0), need, a.Int(1) == awaitLock)
	if err == nil {
		f.LockedAt = ranges
	}
	return err
}

// testLock writes whether another open file holds the lock.
func (p *process) testLock(f *posix.File, fd int, description uint32) error {
	const writing, unlocked = 1, 2
	p.Guest.Write(description, []byte{unlocked, 0})
	if len(f.LockedAt) > 0 {
		return nil
	}
	if p.flock(fd, system.Exclusive, false) != nil {
		p.Guest.Write(description, []byte{writing, 0})
	}
	return p.flock(fd, system.Unlock, false)
}
