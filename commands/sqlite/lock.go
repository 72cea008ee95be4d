package sqlite

import (
	"sync"

	"github.com/ncruces/go-sqlite3"
	sqlvfs "github.com/ncruces/go-sqlite3/vfs"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
)

// locks holds SQLite's locks on the files that are in use. Device numbers are unique
// in the process, so two sandboxes meet here only over a file that they share.
var locks struct {
	sync.Mutex
	files map[lockKey]*holders
}

type lockKey struct {
	fileutil.ID
	path string // on a back end that has no inode numbers
}

type holders struct {
	readers int
	writer  *lock // has RESERVED or more
}

// lock is one connection's hold on a file.
type lock struct {
	key   lockKey
	level sqlvfs.LockLevel
}

func (l *lock) Lock(level sqlvfs.LockLevel) error {
	if level <= l.level || l.key == (lockKey{}) {
		return nil
	}
	locks.Lock()
	defer locks.Unlock()
	h := locks.files[l.key]
	if h == nil {
		h = new(holders)
		if locks.files == nil {
			locks.files = map[lockKey]*holders{}
		}
		locks.files[l.key] = h
	}
	switch {
	case h.writer != nil && h.writer != l && (level > sqlvfs.LOCK_SHARED || h.writer.level >= sqlvfs.LOCK_PENDING):
		return sqlite3.BUSY
	case level == sqlvfs.LOCK_SHARED:
		h.readers++
	case level == sqlvfs.LOCK_EXCLUSIVE && h.readers > 1:
		h.writer, l.level = l, sqlvfs.LOCK_PENDING // no new reader may start
		return sqlite3.BUSY
	default:
		h.writer = l
	}
	l.level = level
	return nil
}

func (l *lock) Unlock(level sqlvfs.LockLevel) error {
	if level >= l.level {
		return nil
	}
	locks.Lock()
	defer locks.Unlock()
	h := locks.files[l.key]
	l.level = level
	if h.writer == l {
		h.writer = nil
	}
	if level == sqlvfs.LOCK_NONE {
		h.readers--
		if h.readers == 0 {
			delete(locks.files, l.key)
		}
	}
	return nil
}

func (l *lock) CheckReservedLock() (bool, error) {
	locks.Lock()
	defer locks.Unlock()
	h := locks.files[l.key]
	return h != nil && h.writer != nil, nil
}
