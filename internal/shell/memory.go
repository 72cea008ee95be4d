package shell

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vbash-dev/vbash/internal/budget"
)

// memory is what a shell needs in order to share values with its subshells, and to be
// charged for those that it holds.
type memory struct {
	mem    budget.Meter // for variables, functions and all else that outlasts a command
	owner  uint64       // marks the variables and tables that this shell may change in place
	id     uint64       // marks those that are charged to mem; unlike owner, it never changes
	parent *State       // the shell that waits for this one, if one does
	// escaped says that a subshell has left a job behind, which may still read this shell's values.
	escaped atomic.Bool
	pins    pins
}

// owners hands out the numbers of owner and id, in increasing order.
var owners atomic.Uint64

// hold charges n bytes that the shell keeps, or frees them if n is negative.
func (sh *State) hold(n int) {
	if n >= 0 {
		sh.mem.Alloc(n)
	} else {
		sh.mem.Free(-n)
	}
}

// KeepWords frees the temporaries made since mark, and charges words in their place. It is
// for a command that runs others, which may replace the variables that the words came from.
func (sh *State) KeepWords(mark int64, words ...string) {
	sh.Meter.FreeTo(mark)
	sh.Meter.Alloc(textCost(words))
}

// Freeze makes the shell copy whatever it changes from now on, because a running
// subshell shares it. The shells that wait for this one do the same when they resume.
func (sh *State) Freeze() {
	sh.owner = owners.Add(1)
	for s := sh.parent; s != nil; s = s.parent {
		s.escaped.Store(true)
	}
}

// pins keeps memory charged for as long as a job may read it: the values that the
// shell has replaced since it started the job, and all of it if the shell ends first.
//
// Owners and ids come from one counter, so a subshell sees a value if its id lies
// between the value's owner and the shell's owner when the value was replaced.
type pins struct {
	origin *State // the shell that this one was forked from

	mu      sync.Mutex
	readers []uint64 // the ids of the jobs, and of ended subshells that left jobs; sorted
	listed  bool     // this shell is among origin's readers
	closed  bool

	// Only the shell's own goroutine uses these.
	list         []pin
	bytes, swept int // in list now, and after the last sweep
}

// pin is a replaced value. The subshells with ids from from up to to can still see it.
type pin struct {
	from, to uint64
	bytes    int
}

// isRead reports whether a job that is still running can see a replaced value. The caller holds the lock.
func (p *pins) isRead(old pin) bool {
	i, _ := slices.BinarySearch(p.readers, old.from)
	return i < len(p.readers) && p.readers[i] < old.to
}

// unshared reports whether no job can still read what the shell made as owner, so
// that it need not copy that to change it.
func (sh *State) unshared(owner uint64) bool {
	sh.pins.mu.Lock()
	defer sh.pins.mu.Unlock()
	return !sh.pins.isRead(pin{from: owner, to: sh.owner})
}

// pin frees n charged bytes of the given owner, which the shell no longer reaches,
// once none of its jobs can.
func (sh *State) pin(owner uint64, n int) {
	p := &sh.pins
	p.list, p.bytes = append(p.list, pin{owner, sh.owner, n}), p.bytes+n
	if len(p.list) == 1 || p.bytes > p.swept+max(p.swept/16, 256<<10) {
		sh.sweepPins()
	}
}

// sweepPins frees the replaced values that no job can read any more.
func (sh *State) sweepPins() {
	p := &sh.pins
	p.mu.Lock()
	defer p.mu.Unlock()
	p.list = slices.DeleteFunc(p.list, func(old pin) bool {
		if p.isRead(old) {
			return false
		}
		sh.mem.Free(old.bytes)
		p.bytes -= old.bytes
		return true
	})
	p.swept = p.bytes
}

// RunBeside tells the shell that this one was forked from that they now run at the same time.
// That shell then stays charged for the values that it replaces, which this one may still read.
func (sh *State) RunBeside() {
	if sh.pins.listed || sh.pins.origin == nil {
		return
	}
	sh.pins.listed = true
	p := &sh.pins.origin.pins
	p.mu.Lock()
	defer p.mu.Unlock()
	i, _ := slices.BinarySearch(p.readers, sh.id)
	p.readers = slices.Insert(p.readers, i, sh.id)
}

// retire frees the memory of a shell that has ended. If its jobs can still read its values,
// the last of them does that instead, when it ends.
func (sh *State) retire() {
	p := &sh.pins
	p.mu.Lock()
	p.closed = true
	unread := len(p.readers) == 0
	if !unread {
		sh.RunBeside()
	}
	p.mu.Unlock()
	for ; unread; sh = sh.pins.origin {
		sh.mem.Release()
		unread = sh.pins.listed && sh.pins.origin.pins.dropReader(sh.id)
	}
}

// dropReader forgets a job that has ended. It reports whether that was the last reader of a
// shell that has ended too, whose memory the caller must then free.
func (p *pins) dropReader(id uint64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i, found := slices.BinarySearch(p.readers, id)
	if found {
		p.readers = slices.Delete(p.readers, i, i+1)
	}
	return found && p.closed && len(p.readers) == 0
}
