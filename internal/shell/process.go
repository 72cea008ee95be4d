package shell

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/system/world"
	"github.com/vbash-dev/vbash/vfs"
)

// Process is what a signal can reach. Its methods are safe for concurrent use.
type Process struct {
	Pid    int
	ctx    context.Context
	cancel context.CancelCauseFunc
	group  *group
	users  atomic.Int32 // the shells that run as this process

	parent  int
	started time.Duration // since epoch
	image   atomic.Pointer[Image]

	trapped, ignored, pending atomic.Uint64 // bit n-1 is signal n
	deferring, interrupted    atomic.Bool   // see AwaitChild
	wake                      atomic.Pointer[chan struct{}]
}

// group is a process group: a run, or what timeout started.
type group struct {
	ctx  context.Context // what the group's background jobs derive from
	kill bool            // its members get signals together
}

const maxPid = 1 << 22

func (m *Machine) newProcess(ctx context.Context, parent *Process) *Process {
	p := &Process{group: parent.group, parent: parent.Pid}
	p.Exec(parent.image.Load())
	m.register(ctx, p)
	return p
}

func (m *Machine) register(ctx context.Context, p *Process) {
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	p.users.Store(1)
	p.started = time.Since(epoch)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.processes == nil {
		m.processes = map[int]*Process{}
	}
	for p.Pid == 0 {
		m.lastPid = max(m.lastPid%maxPid+1, 100)
		if m.processes[m.lastPid] == nil {
			p.Pid = m.lastPid
		}
	}
	m.processes[p.Pid] = p
}

// EndProcess takes one user from a process, and removes it with the last.
func (m *Machine) EndProcess(p *Process) {
	if p.users.Add(-1) > 0 {
		return
	}
	p.cancel(context.Canceled)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.processes[p.Pid] == p {
		delete(m.processes, p.Pid)
	}
}

// TakeOver makes the shell run as its parent's process, as exec would.
func (sh *State) TakeOver(parent *State) {
	sh.EndProcess(sh.Proc)
	parent.Proc.users.Add(1)
	sh.Attach(parent.Proc)
}

// Process returns the live process with this id, or nil.
func (m *Machine) Process(pid int) *Process {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.processes[pid]
}

// LeadGroup makes the shell's process the first of a group that SignalGroup reaches.
func (sh *State) LeadGroup() {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.Proc.group = &group{ctx: sh.Proc.group.ctx, kill: true}
}

// InGroup reports whether a signal for the shell also reaches its children.
func (sh *State) InGroup() bool { return sh.Proc.group.kill }

// SignalGroup sends a signal to each process in p's group.
func (m *Machine) SignalGroup(p *Process, signal int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Those with traps come first, so that theirs is pending when a child's death wakes them.
	for _, trapped := range []bool{true, false} {
		for _, member := range m.processes {
			if member.group == p.group && (member.trapped.Load()&signalBit(signal) != 0) == trapped {
				member.Signal(signal)
			}
		}
	}
}

func signalBit(signal int) uint64 { return 1 << uint(signal-1) }

// Signal delivers a signal.
func (p *Process) Signal(signal int) {
	bit := signalBit(signal)
	switch {
	case signal == int(system.SigKill):
		p.cancel(system.SigKill)
	case p.trapped.Load()&bit != 0:
		p.pending.Or(bit)
		select {
		case p.Woken() <- struct{}{}:
		default:
		}
	case p.ignored.Load()&bit != 0 || !system.Fatal(signal):
	case signal == int(system.SigInterrupt) && p.deferring.Load():
		p.interrupted.Store(true)
	default:
		p.cancel(system.Signal(signal))
	}
}

// AwaitChild is for a shell that is about to wait for another process. As in bash, an
// interrupt that comes meanwhile kills the shell only if it kills that process too.
// Call ChildEnded afterwards.
func (p *Process) AwaitChild() { p.deferring.Store(true) }

// ChildEnded acts on an interrupt that AwaitChild has put off.
func (p *Process) ChildEnded(child *Process) {
	if p.deferring.Swap(false) && p.interrupted.Swap(false) && child.KilledBy(system.SigInterrupt) {
		p.cancel(system.SigInterrupt)
	}
}

// KilledBy reports whether a signal ended the process.
func (p *Process) KilledBy(signal system.Signal) bool { return errors.Is(context.Cause(p.ctx), signal) }

// Woken returns a channel that is sent to when a trapped signal arrives.
func (p *Process) Woken() chan struct{} {
	if p.wake.Load() == nil {
		wake := make(chan struct{}, 1)
		p.wake.CompareAndSwap(nil, &wake)
	}
	return *p.wake.Load()
}

// Revive gives a new process to a shell that a signal has killed, so that it can run its EXIT trap.
func (sh *State) Revive() {
	old := sh.Proc
	p := &Process{Pid: old.Pid, group: old.group, parent: old.parent}
	p.Exec(old.image.Load())
	sh.register(old.group.ctx, p)
	sh.Attach(p)
	sh.EndProcess(old)
}

// shellContext lets /dev/fd find the descriptors of the shell that opens it.
type shellContext struct {
	context.Context
	sh     *State
	budget *budget.Budget // a shortcut, since the contexts above may be a thousand deep
}

func (sh *State) bind(ctx context.Context) {
	sh.Ctx = &shellContext{ctx, sh, budget.From(ctx)}
	sh.Meter.Bind(sh.Ctx)
	sh.mem.Bind(sh.Ctx)
}

func (c *shellContext) Value(key any) any {
	switch key.(type) {
	case world.DescriptorsKey:
		return c
	case budget.ContextKey:
		return c.budget
	}
	return c.Context.Value(key)
}

// Dup implements world.Descriptors.
func (c *shellContext) Dup(fd int) (vfs.File, bool) {
	s := c.sh.Files.Get(fd)
	if s == nil || !s.tryRetain() {
		return nil, false
	}
	return newPort(c, s, true), true
}

// List implements world.Descriptors.
func (c *shellContext) List() []int {
	var open []int
	for fd, s := range c.sh.Files.open {
		if s != nil {
			open = append(open, fd)
		}
	}
	return open
}

// Own implements world.Processes.
func (c *shellContext) Own() (pid, shellPid int) { return c.sh.Proc.Pid, c.sh.Params.Pid }

// Processes implements world.Processes.
func (c *shellContext) Processes() []system.Process { return c.sh.Kernel(false).Processes() }
