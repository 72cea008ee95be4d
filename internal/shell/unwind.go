package shell

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// Unwinding is the panic value that leaves commands early, for what is too rare
// to be worth a check after each. State.Unwinding holds it meanwhile, so that a
// deferred function recovers only what it means to: recovering and panicking again
// at each level would take quadratic time.
type Unwinding uint8

// Why a shell unwinds. Status says with what result.
const (
	Exiting     Unwinding = iota + 1 // to the end of the process
	Discarding                       // to the next line of the script
	ArithFailed                      // the same, unless (( )) or let catches it
)

// Unwind leaves the running commands.
func (sh *State) Unwind(why Unwinding, status int) {
	sh.Unwinding, sh.Status = why, status
	panic(why)
}

// Caught takes what recover returned, once Unwinding has said that it is wanted.
func (sh *State) Caught(r any) {
	sh.Unwinding = 0
	if _, ours := r.(Unwinding); !ours && r != nil {
		panic(r)
	}
}

// Exit runs the EXIT trap where the shell stands, as bash does, and ends the process.
func (sh *State) Exit(status int) {
	sh.Status = status
	sh.RunExitTrap()
	sh.Unwind(Exiting, status)
}

// RunExitTrap runs the EXIT trap, once.
func (sh *State) RunExitTrap() {
	if sh.Trapping(ExitTrap) && sh.InTrap&ExitTrap == 0 {
		defer sh.SetTrap(OnExit, "", false)
		sh.Testing = 0
		sh.RunTrap(OnExit)
	}
}

// Failf reports an error that abandons the current line of the script.
func (sh *State) Failf(format string, args ...any) {
	sh.Errorf(format, args...)
	sh.Discard()
}

// Discard abandons the current line of the script, after an error was reported.
func (sh *State) Discard() {
	if sh.Options.Has(ErrExit) && sh.Testing == 0 || sh.Options.Has(Posix) && !sh.Options.Has(Interactive) {
		sh.Exit(1)
	}
	sh.Unwind(Discarding, 1)
}

// Fatalf reports an error that ends a shell that is not interactive.
func (sh *State) Fatalf(format string, args ...any) {
	sh.Errorf(format, args...)
	switch {
	case sh.Options.Has(Interactive):
		sh.Unwind(Discarding, 1)
	case sh.Flags == "c" && sh.Subshell == 0 && !sh.Options.Has(ErrExit):
		sh.Exit(127)
	}
	sh.Exit(1)
}

// SourceName returns the name that messages start with.
func (sh *State) SourceName() string {
	if sh.Frame != nil && sh.Frame.Source != "" && (!sh.Options.Has(Interactive) || !sh.Frame.IsFunction) {
		return sh.Frame.Source
	}
	return sh.Name
}

// Errorf prints a message after the script's name and line.
func (sh *State) Errorf(format string, args ...any) { sh.Eprint(sh.message(format, args...)) }

// ErrorfWhileLeaving is Errorf for deferred code, which must finish even if the run has stopped.
func (sh *State) ErrorfWhileLeaving(format string, args ...any) {
	_, _ = sh.FD(2).Write(sh.Ctx, []byte(sh.message(format, args...))) // There is nowhere left to report this.
}

func (sh *State) message(format string, args ...any) string {
	prefix := sh.SourceName() + ": "
	if sh.Options.Has(Dash) {
		prefix = sh.Name + ": " + strconv.Itoa(sh.Line) + ": "
	} else if sh.Line > 0 && !sh.Options.Has(Interactive) {
		prefix += "line " + strconv.Itoa(sh.Line) + ": "
	}
	return prefix + fmt.Sprintf(format, args...) + "\n"
}

// Complain is Errorf with the running builtin's name. It returns 1.
func (sh *State) Complain(format string, args ...any) int {
	if sh.Builtin != "" {
		format = sh.Builtin + ": " + format
	}
	sh.Errorf(format, args...)
	return 1
}

// Eprint writes to standard error.
func (sh *State) Eprint(text string) {
	sh.Meter.Check()
	_ = sh.Write(2, []byte(text)) // there is nowhere left to report this
}

// Print writes a builtin's output, and returns its status.
func (sh *State) Print(text string) int { return sh.PrintBytes([]byte(text)) }

// PrintBytes is Print for bytes.
func (sh *State) PrintBytes(p []byte) int {
	sh.Meter.Check()
	if err := sh.Write(1, p); err != nil {
		return sh.Complain("write error: %s", vfs.Reason(err))
	}
	return 0
}

// Write writes to a descriptor. A closed pipe kills the shell, unless it handles PIPE.
func (sh *State) Write(fd int, p []byte) error {
	if len(p) == 0 {
		return nil
	}
	_, err := sh.FD(fd).Write(sh.Ctx, p)
	if err == nil {
		return nil
	}
	sh.CheckError(err)
	if errors.Is(err, vfs.ErrBrokenPipe) {
		sh.Proc.Signal(int(system.SigPipe))
		sh.Meter.Check()
	}
	return err
}

// CheckError aborts if a failed call failed because the shell must stop.
func (sh *State) CheckError(err error) {
	if limit, ok := errors.AsType[*budget.LimitError](err); ok {
		sh.Meter.Exceed(limit.Limit, limit.Value)
	}
	sh.Meter.Check()
}
