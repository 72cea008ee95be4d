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

// TrapKinds is a set of kinds of trap.
type TrapKinds uint8

// The kinds of trap.
const (
	DebugTrap TrapKinds = 1 << iota
	ErrTrap
	ReturnTrap
	ExitTrap
	SignalTrap
)

// kindOf returns the kind of a condition's trap.
func kindOf(condition int) TrapKinds {
	switch {
	case condition == OnExit:
		return ExitTrap
	case condition >= OnDebug:
		return DebugTrap << (condition - OnDebug)
	}
	return SignalTrap
}

// Traps holds a shell's traps, and says which of them are running.
type Traps struct {
	Running      TrapKinds
	StatusBefore int    // $? when the innermost running trap began
	Frame        *Frame // the frame that it began in

	sh    *State
	table trapTable
}

func (traps *Traps) inherit(from *Traps) {
	traps.Running, traps.StatusBefore, traps.Frame = from.Running, from.StatusBefore, from.Frame
	traps.table = from.table.forSubshell(from.sh.Options)
}

// trapTable's maps are replaced, never changed, so subshells can share them.
type trapTable struct {
	actions map[int]string // "" ignores the signal
	shown   map[int]string // the parent's, which a subshell lists until it sets one
	active  TrapKinds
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
func (traps *Traps) MuteInterrupts() {
	traps.table.muted = signalBit(2) | signalBit(3)
	traps.table.apply(traps.sh.Proc)
}

// Has reports whether a trap of one of these kinds is set.
func (traps *Traps) Has(kinds TrapKinds) bool { return traps.table.active&kinds != 0 }

// Action returns a condition's action, and whether it has one.
func (traps *Traps) Action(condition int) (string, bool) {
	action, ok := traps.table.actions[condition]
	return action, ok
}

// Listed returns the traps that the trap builtin shows.
func (traps *Traps) Listed() map[int]string {
	if traps.table.shown != nil {
		return traps.table.shown
	}
	return traps.table.actions
}

// Set sets a condition's action, or removes it if present is false.
func (traps *Traps) Set(condition int, action string, present bool) {
	if kindOf(condition) == SignalTrap && traps.table.locked&signalBit(condition) != 0 {
		return
	}
	t := traps.table.keep(func(c int, _ string) bool { return c != condition })
	if present {
		actions := map[int]string{condition: action}
		maps.Copy(actions, t.actions)
		t.actions, t.active = actions, t.active|kindOf(condition)
	}
	traps.table = t
	t.apply(traps.sh.Proc)
}

// Run runs a condition's action, if it has one, and returns its status. $? is
// as it was afterwards.
func (traps *Traps) Run(condition int) int {
	sh := traps.sh
	action, _ := traps.Action(condition)
	kind := kindOf(condition)
	if action == "" || traps.Running&kind&^SignalTrap != 0 {
		return 0
	}
	status, pipes := sh.Status, append([]int(nil), sh.PipeStatus...)
	defer func(in TrapKinds, line, before int, flow Jump, last string) {
		traps.Running, sh.At.Line, traps.StatusBefore, sh.Params.LastArg = in, line, before, last
		if sh.Flow.Jump == NoJump {
			sh.Flow.Jump = flow
		}
	}(traps.Running, sh.At.Line, traps.StatusBefore, sh.Flow.Jump, sh.Params.LastArg)
	traps.Running, traps.StatusBefore, traps.Frame, sh.Flow.Jump = traps.Running|kind, status, sh.At.Frame, NoJump
	script := Script{Text: action, Line: 1, Origin: "trap"}
	if kind&(DebugTrap|ErrTrap|ReturnTrap) != 0 {
		script.Line = sh.At.Line
	} else if kind == ExitTrap {
		script.Origin = "exit trap"
	}
	result := sh.Runner.Eval(sh, script)
	if sh.Flow.Jump != Return {
		sh.Status, sh.PipeStatus = status, pipes
	}
	return result
}

// Pending returns the lowest trapped signal that has arrived, or 0.
func (traps *Traps) Pending() int {
	if pending := traps.sh.Proc.pending.Load(); pending != 0 {
		return bits.TrailingZeros64(pending) + 1
	}
	return 0
}

// RunPending runs the traps of the signals that have arrived.
func (traps *Traps) RunPending() {
	for signal := traps.Pending(); signal != 0; signal = traps.Pending() {
		traps.sh.Proc.pending.And(^signalBit(signal))
		traps.Run(signal)
	}
}

// Suspend removes a trap. The function that it returns puts the trap back,
// unless another was set meanwhile.
func (traps *Traps) Suspend(condition int) (resume func()) {
	action, ok := traps.Action(condition)
	if !ok {
		return func() {}
	}
	traps.Set(condition, "", false)
	return func() {
		if _, replaced := traps.Action(condition); !replaced {
			traps.Set(condition, action, true)
		}
	}
}

// Forget leaves only the ignored signals, as starting a program does.
func (traps *Traps) Forget() {
	traps.table = traps.table.forProgram()
	traps.table.apply(traps.sh.Proc)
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
