package shell

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// SourceName returns the name that messages start with.
func (sh *State) SourceName() string {
	if sh.At.Frame != nil && sh.At.Frame.Source != "" && (!sh.Options.Has(Interactive) || !sh.At.Frame.IsFunction) {
		return sh.At.Frame.Source
	}
	return sh.Params.Name
}

// Errorf prints a message after the script's name and line.
func (sh *State) Errorf(format string, args ...any) { sh.Eprint(sh.message(format, args...)) }

// ErrorfWhileLeaving is Errorf for deferred code, which must finish even if the run has stopped.
func (sh *State) ErrorfWhileLeaving(format string, args ...any) {
	_, _ = sh.Files.Get(2).Write(sh.Ctx, []byte(sh.message(format, args...))) // There is nowhere left to report this.
}

func (sh *State) message(format string, args ...any) string {
	prefix := sh.SourceName() + ": "
	if sh.Options.Has(Dash) {
		prefix = sh.Params.Name + ": " + strconv.Itoa(sh.At.Line) + ": "
	} else if sh.At.Line > 0 && !sh.Options.Has(Interactive) {
		prefix += "line " + strconv.Itoa(sh.At.Line) + ": "
	}
	return prefix + fmt.Sprintf(format, args...) + "\n"
}

// Complain is Errorf with the running builtin's name. It returns 1.
func (sh *State) Complain(format string, args ...any) int {
	if sh.At.Builtin != "" {
		format = sh.At.Builtin + ": " + format
	}
	sh.Errorf(format, args...)
	return 1
}

// Eprint writes to standard error.
func (sh *State) Eprint(text string) {
	sh.Meter.Check()
	_ = sh.Write(2, []byte(text)) // There is nowhere left to report a failure.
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
	_, err := sh.Files.Get(fd).Write(sh.Ctx, p)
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

// Buffer returns an empty slice with room for size bytes, which the next call may reuse.
func (sh *State) Buffer(size int) []byte {
	const kept = 512
	if size > kept {
		return make([]byte, 0, size)
	}
	if cap(sh.buffer) < max(size, 1) {
		sh.buffer = make([]byte, 0, min(max(2*size, 64), kept))
	}
	return sh.buffer
}
