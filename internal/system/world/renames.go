package world

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Rename renames a file, and logs that.
func (w *FS) Rename(ctx context.Context, oldname, newname string) error {
	err := w.Mounts.Rename(ctx, oldname, newname)
	if err == nil {
		w.Renames.add(rename{path.Clean(oldname), path.Clean(newname)})
	}
	return err
}

// RenameLog holds a file system's latest renames. It is safe for concurrent use.
type RenameLog struct {
	count  atomic.Int64 // of all the renames so far
	mu     sync.Mutex
	latest []rename
}

type rename struct{ from, to string }

// keptRenames is how many renames one command can make and still have all of them followed.
const keptRenames = 256

func (l *RenameLog) add(r rename) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.latest) == 2*keptRenames {
		l.latest = slices.Delete(l.latest, 0, keptRenames)
	}
	l.latest = append(l.latest, rename{strings.Clone(r.from), strings.Clone(r.to)})
	l.count.Add(1)
}

// Count returns how many renames there have been.
func (l *RenameLog) Count() int64 { return l.count.Load() }

// Follow returns the name that dir has now, given the Count when it had that one, and the new Count.
func (l *RenameLog) Follow(dir string, since int64) (string, int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	count := l.count.Load()
	for _, r := range l.latest[max(int64(len(l.latest))-(count-since), 0):] {
		if rest, ok := strings.CutPrefix(dir, r.from); ok && (rest == "" || rest[0] == '/') {
			dir = r.to + rest
		}
	}
	return dir, count
}
