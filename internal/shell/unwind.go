package shell

// Unwinding is the panic value that leaves commands early, for what is too rare
// to be worth a check after each. Flow.Unwinding holds it meanwhile, so that a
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
	sh.Flow.Unwinding, sh.Status = why, status
	panic(why)
}

// Caught ends an unwinding. Pass it what recover returned; a panic of any other kind goes on.
func (sh *State) Caught(r any) {
	sh.Flow.Unwinding = 0
	if _, ours := r.(Unwinding); !ours && r != nil {
		panic(r)
	}
}

// Exit runs the EXIT trap where the shell stands, as bash does, and ends the process.
func (sh *State) Exit(status int) {
	sh.Status = status
	sh.Traps.RunExit()
	sh.Unwind(Exiting, status)
}

// RunExit runs the EXIT trap, once.
func (traps *Traps) RunExit() {
	if traps.Has(ExitTrap) && traps.Running&ExitTrap == 0 {
		defer traps.Set(OnExit, "", false)
		traps.sh.Depth.Tests = 0
		traps.Run(OnExit)
	}
}

// Failf reports an error that abandons the current line of the script.
func (sh *State) Failf(format string, args ...any) {
	sh.Errorf(format, args...)
	sh.Discard()
}

// Discard abandons the current line of the script, after an error was reported. Under set -e
// or in POSIX mode it ends the shell.
func (sh *State) Discard() {
	if sh.Options.Has(ErrExit) && sh.Depth.Tests == 0 || sh.Options.Has(Posix) && !sh.Options.Has(Interactive) {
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
	case sh.Input == FromString && sh.Depth.Subshells == 0 && !sh.Options.Has(ErrExit):
		sh.Exit(127)
	}
	sh.Exit(1)
}
