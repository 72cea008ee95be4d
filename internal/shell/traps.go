package shell

import (
	"maps"
	"math/bits"
	"strconv"

	"github.com/vbash-dev/vbash/internal/system"
)

// The conditions that trap knows, besides signals 1 to system.MaxSignal.
const (
	OnExit   = 0
	OnDebug  = system.MaxSignal + 1
	OnErr    = system.MaxSignal + 2
	OnReturn = system.MaxSignal + 3
)

// Traps is a set of kinds of trap.
type Traps uint8

// The kinds of trap.
const (
	DebugTrap Traps = 1 << iota
	ErrTrap
	ReturnTrap
	ExitTrap
	SignalTrap
)

// kindOf returns the kind of a condition's trap.
func kindOf(condition int) Traps {
	switch {
	case condition == OnExit:
		return ExitTrap
	case condition >= OnDebug:
		return DebugTrap << (condition - OnDebug)
	}
	return SignalTrap
}

// trapTable's maps are replaced, never changed, so subshells can share them.
type trapTable struct {
	actions map[int]string // "" ignores the signal
	shown   map[int]string // the parent's, which a subshell lists until it sets one
	active  Traps
	locked  uint64 // signals that were ignored when the shell started
	muted   uint64 // signals that a background job ignores
}

func (t *trapTable) keep(keep func(condition int, action string) bool) trapTable {
	out := trapTable{locked: t.locked, muted: t.muted}
	for condition, action := range t.actions {
		if keep(condition, action) {
			if out.actions == nil {
				out.actions = map[int]string{}
			}
			out.actions[condition] = action
			out.active |= kindOf(condition)
		}
	}
	return out
}

func (t *trapTable) forSubshell(o Options) trapTable {
	out := t.keep(func(condition int, action string) bool {
		switch kindOf(condition) {
		case ErrTrap:
			return o.Has(ErrTrace)
		case DebugTrap, ReturnTrap:
			return o.Has(FuncTrace)
		}
		return action == ""
	})
	out.shown = t.shown
	if t.shown == nil {
		out.shown = t.actions
	}
	return out
}

func (t *trapTable) forProgram() trapTable {
	out := t.keep(func(condition int, action string) bool { return action == "" && kindOf(condition) == SignalTrap })
	for signal := range out.actions {
		out.locked |= signalBit(signal)
	}
	out.locked |= out.muted
	return out
}

func (t *trapTable) apply(p *Process) {
	var trapped uint64
	ignored := t.muted
	for condition, action := range t.actions {
		if kindOf(condition) == SignalTrap && action == "" {
			ignored |= signalBit(condition)
		} else if kindOf(condition) == SignalTrap {
			trapped |= signalBit(condition)
		}
	}
	p.trapped.Store(trapped)
	p.ignored.Store(ignored)
}

// MuteInterrupts makes the shell ignore INT and QUIT, as a background job does.
func (sh *State) MuteInterrupts() {
	sh.traps.muted = signalBit(2) | signalBit(3)
	sh.traps.apply(sh.Proc)
}

// Trapping reports whether a trap of one of these kinds is set.
func (sh *State) Trapping(kinds Traps) bool { return sh.traps.active&kinds != 0 }

// Trap returns a condition's action, and whether it has one.
func (sh *State) Trap(condition int) (string, bool) {
	action, ok := sh.traps.actions[condition]
	return action, ok
}

// ListedTraps returns the traps that the trap builtin shows.
func (sh *State) ListedTraps() map[int]string {
	if sh.traps.shown != nil {
		return sh.traps.shown
	}
	return sh.traps.actions
}

// SetTrap sets a condition's action, or removes it if present is false.
func (sh *State) SetTrap(condition int, action string, present bool) {
	if kindOf(condition) == SignalTrap && sh.traps.locked&signalBit(condition) != 0 {
		return
	}
	t := sh.traps.keep(func(c int, _ string) bool { return c != condition })
	if present {
		actions := map[int]string{condition: action}
		maps.Copy(actions, t.actions)
		t.actions, t.active = actions, t.active|kindOf(condition)
	}
	sh.traps = t
	t.apply(sh.Proc)
}

// RunTrap runs a condition's action, if it has one, and returns its status. $? is
// as it was afterwards.
func (sh *State) RunTrap(condition int) int {
	action, _ := sh.Trap(condition)
	kind := kindOf(condition)
	if action == "" || sh.InTrap&kind&^SignalTrap != 0 {
		return 0
	}
	status, pipes := sh.Status, append([]int(nil), sh.PipeStatus...)
	defer func(in Traps, line, before int, flow Flow, last string) {
		sh.InTrap, sh.Line, sh.TrapStatus, sh.LastArg = in, line, before, last
		if sh.Flow == Next {
			sh.Flow = flow
		}
	}(sh.InTrap, sh.Line, sh.TrapStatus, sh.Flow, sh.LastArg)
	sh.InTrap, sh.TrapStatus, sh.TrapFrame, sh.Flow = sh.InTrap|kind, status, sh.Frame, Next
	script := Script{Text: action, Line: 1, Origin: "trap"}
	if kind&(DebugTrap|ErrTrap|ReturnTrap) != 0 {
		script.Line = sh.Line
	} else if kind == ExitTrap {
		script.Origin = "exit trap"
	}
	result := sh.Runner.Eval(sh, script)
	if sh.Flow != Return {
		sh.Status, sh.PipeStatus = status, pipes
	}
	return result
}

// Pending returns the lowest trapped signal that has arrived, or 0.
func (sh *State) Pending() int {
	if pending := sh.Proc.pending.Load(); pending != 0 {
		return bits.TrailingZeros64(pending) + 1
	}
	return 0
}

// RunPending runs the traps of the signals that have arrived.
func (sh *State) RunPending() {
	for signal := sh.Pending(); signal != 0; signal = sh.Pending() {
		sh.Proc.pending.And(^signalBit(signal))
		sh.RunTrap(signal)
	}
}

// SuspendTrap removes a trap. The function that it returns puts the trap back,
// unless another was set meanwhile.
func (sh *State) SuspendTrap(condition int) (resume func()) {
	action, ok := sh.Trap(condition)
	if !ok {
		return func() {}
	}
	sh.SetTrap(condition, "", false)
	return func() {
		if _, replaced := sh.Trap(condition); !replaced {
			sh.SetTrap(condition, action, true)
		}
	}
}

// ForgetTraps leaves only the ignored signals, as starting a program does.
func (sh *State) ForgetTraps() {
	sh.traps = sh.traps.forProgram()
	sh.traps.apply(sh.Proc)
}

// TrapName returns a condition's name, as trap -p shows it.
func TrapName(condition int) string {
	switch name := system.SignalName(condition); {
	case condition == OnExit:
		return "EXIT"
	case condition >= OnDebug:
		return []string{"DEBUG", "ERR", "RETURN"}[condition-OnDebug]
	case name != "":
		return "SIG" + name
	}
	return strconv.Itoa(condition)
}
