package builtins

import (
	"context"
	"errors"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/vfs"
)

// input reads a descriptor without taking more than it is asked for.
type input struct {
	sh       *shell.State
	stream   *shell.Stream
	fd       int
	deadline time.Time // zero for none
}

var errTimedOut = errors.New("timed out")

// openInput returns the descriptor of a -u option, or standard input.
func openInput(sh *shell.State, opts flags) (input, bool) {
	text, given := opts.lookup('u')
	if !given {
		return input{sh: sh, stream: sh.Files.Get(0)}, true
	}
	fd, ok := shell.ParseInteger(text)
	if !ok || fd < 0 {
		return input{}, sh.Complain("%s: invalid file descriptor specification", text) == 0
	}
	if fd >= shell.MaxFD || sh.Files.Get(int(fd)) == nil {
		return input{}, sh.Complain("%d: invalid file descriptor: %s", fd, vfs.Reason(vfs.ErrBadFile)) == 0
	}
	return input{sh: sh, stream: sh.Files.Get(int(fd)), fd: int(fd)}, true
}

// delimiterOf returns the byte of a -d option, or a newline.
func delimiterOf(opts flags) byte {
	if text, ok := opts.lookup('d'); ok {
		return (text + "\x00")[0]
	}
	return '\n'
}

// more appends at most limit bytes to buf, and none past delim.
func (in *input) more(buf []byte, limit int, delim byte) ([]byte, error) {
	sh := in.sh
	sh.Meter.Check()
	buf = budget.Grow(&sh.Meter, buf, min(limit, 128), 1)
	space := buf[len(buf):min(cap(buf), len(buf)+limit)]
	n, err := in.readUntil(space, delim)
	if n > 0 {
		return buf[:len(buf)+n], nil
	}
	sh.CheckError(err)
	return buf, err
}

// trapPoll is how often a waiting read lets signal traps run.
const trapPoll = 10 * time.Millisecond

func (in *input) readUntil(p []byte, delim byte) (int, error) {
	sh := in.sh
	if in.deadline.IsZero() && !sh.Traps.Has(shell.SignalTrap) {
		return in.stream.ReadUntil(sh.Ctx, p, delim)
	}
	for {
		patience := time.Until(in.deadline)
		if !in.deadline.IsZero() && patience <= 0 {
			return 0, errTimedOut
		}
		if sh.Traps.Has(shell.SignalTrap) && (in.deadline.IsZero() || patience > trapPoll) {
			patience = trapPoll
		}
		ctx, cancel := context.WithTimeoutCause(sh.Ctx, patience, errTimedOut)
		n, err := in.stream.ReadUntil(ctx, p, delim)
		cancel()
		if !errors.Is(err, errTimedOut) {
			return n, err
		}
		sh.Traps.RunPending()
	}
}

// line appends the input up to and with the next delim.
func (in *input) line(buf []byte, delim byte) (_ []byte, err error) {
	for start := len(buf); err == nil && (len(buf) == start || buf[len(buf)-1] != delim); {
		buf, err = in.more(buf, max(len(buf)-start, 256), delim)
	}
	return buf, err
}
