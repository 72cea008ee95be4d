package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/system/hint"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

// Call is one run of a standard command. It belongs to one goroutine.
type Call struct {
	*commands.Process
	opts.Parsed
	Ctx   context.Context
	Name  string // starts each message
	Meter *budget.Meter
	Out   *Writer // standard output, buffered

	spec  *Spec
	meter budget.Meter
	out   Writer
	open  []*Reader
}

func (c *Call) release() {
	for len(c.open) > 0 {
		c.open[0].Close()
	}
	c.out.release()
	c.meter.Release()
}

// Exit ends the command with a status, from any depth.
func (c *Call) Exit(status int) { panic(exit(status)) }

// Eprintf writes to standard error, after the output so far.
func (c *Call) Eprintf(format string, args ...any) {
	c.Meter.Check() // a stopped command reports nothing more
	c.Out.Flush()
	if _, err := fmt.Fprintf(c.Stderr, format, args...); err != nil {
		c.abortOn(err)
	}
}

// Errorf prints "name: message" and returns 1, the usual status.
func (c *Call) Errorf(format string, args ...any) int {
	c.Eprintf("%s: %s\n", c.Name, fmt.Sprintf(format, args...))
	return 1
}

// Fatalf prints "name: message" and ends the command with status.
func (c *Call) Fatalf(status int, format string, args ...any) {
	c.Errorf(format, args...)
	c.Exit(status)
}

// FileError prints "name: file: reason", as cat does, and returns 1.
func (c *Call) FileError(file string, err error) int {
	return c.Errorf("%s: %s", QuoteIfNeeded(file), vfs.Reason(err))
}

// UsageError prints a message and the hint to try --help, and returns the
// command's usage status.
func (c *Call) UsageError(format string, args ...any) int {
	c.Errorf(format, args...)
	c.Eprintf("Try '%s --help' for more information.\n", c.Name)
	return cmp.Or(c.spec.UsageStatus, 1)
}

// Choose returns the choice that value names or abbreviates. Otherwise it ends
// the command as coreutils does for a bad argument of option, such as "--sort".
func (c *Call) Choose(option, value string, choices ...string) string {
	var matches []string
	for _, choice := range choices {
		if choice == value {
			return choice
		}
		if strings.HasPrefix(choice, value) {
			matches = append(matches, choice)
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	problem := "invalid"
	if len(matches) > 1 {
		problem = "ambiguous"
	}
	c.UsageError("%s argument %s for %s\nValid arguments are:\n  - ‘%s’",
		problem, QuoteText(value), QuoteText(option), strings.Join(choices, "’\n  - ‘"))
	c.Exit(1)
	return ""
}

// abortOn unwinds the command if err means that it must die, and else returns.
func (c *Call) abortOn(err error) {
	if limit, ok := errors.AsType[*budget.LimitError](err); ok {
		c.Meter.Exceed(limit.Limit, limit.Value)
	}
	c.Meter.Check()
	if errors.Is(err, vfs.ErrBrokenPipe) {
		panic(budget.Abort{Cause: system.SigPipe})
	}
}

// Inputs returns the operands, or "-" if there are none.
func (c *Call) Inputs() []string {
	if len(c.Operands) == 0 {
		return []string{"-"}
	}
	return c.Operands
}

// Stat describes a file named as the script named it, following links.
func (c *Call) Stat(name string) (vfs.Info, error) {
	c.Meter.Check()
	return c.FS.Stat(c.Ctx, c.Path(name))
}

// Lstat is Stat without following a last symbolic link.
func (c *Call) Lstat(name string) (vfs.Info, error) {
	c.Meter.Check()
	return vfs.Lstat(c.Ctx, c.FS, c.Path(name))
}

// ReadDir lists a directory, sorted by name.
func (c *Call) ReadDir(name string) ([]vfs.Info, error) {
	c.Meter.Check()
	return c.FS.ReadDir(c.Ctx, c.Path(name))
}

// ReadTypes is ReadDir for a walk that needs only names and types. That is all that an
// entry of a host folder then has, and OnlyType tells which those are.
func (c *Call) ReadTypes(name string) ([]vfs.Info, error) {
	c.Meter.Check()
	return c.FS.ReadDir(hint.With(c.Ctx, hint.TypesOnly), c.Path(name))
}

// OnlyType reports whether ReadTypes left out the rest of an entry.
func OnlyType(info *vfs.Info) bool {
	return info.Links == 0 && info.Mode.Perm() == 0 && info.ModTime.IsZero()
}

// OpenFile opens a file. One that it creates gets mode 0666 less the umask.
func (c *Call) OpenFile(name string, flag vfs.Flag) (vfs.File, error) {
	c.Meter.Check()
	return c.FS.Open(c.Ctx, c.Path(name), flag, fs.FileMode(0o666)&^c.Umask)
}

// ReadFile returns a file's content, or for "-" standard input's. The bytes are
// charged until the command ends, and must not be changed.
func (c *Call) ReadFile(name string) ([]byte, error) {
	r, err := c.Open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.All(), r.Err()
}

// Spawn runs a program to its end. Nil streams are the command's own. The error
// is why it could not start: fs.ErrNotExist is status 127 by custom, others 126.
// To run children side by side, use System.Spawn from Budget.Go.
func (c *Call) Spawn(child system.Child) (int, error) {
	c.Out.Flush()
	if child.Stdin == nil {
		child.Stdin = c.Stdin
	}
	if child.Stdout == nil {
		child.Stdout = c.Stdout
	}
	if child.Stderr == nil {
		child.Stderr = c.Stderr
	}
	status, err := c.System.Spawn(c.Ctx, child)
	c.Meter.Check()
	return status, err
}

// Names returns what the user and the machine are called.
func (c *Call) Names() system.Names {
	if c.System == nil {
		return system.DefaultNames
	}
	return c.System.Names()
}

// Zone returns the time zone that TZ names.
func (c *Call) Zone() *time.Location { return timefmt.Zone(c.Getenv("TZ")) }

// UTF8 reports whether the locale's characters are UTF-8, and not single bytes.
func (c *Call) UTF8() bool {
	locale := cmp.Or(c.Getenv("LC_ALL"), c.Getenv("LC_CTYPE"), c.Getenv("LANG"))
	return locale != "" && locale != "C" && locale != "POSIX"
}

// StreamInfo describes the file behind a standard stream. A stream that is no
// file of the sandbox is described as a pipe.
func StreamInfo(stream any) vfs.Info {
	if s, ok := stream.(interface{ Stat() (vfs.Info, error) }); ok {
		if info, err := s.Stat(); err == nil {
			return info
		}
	}
	return vfs.Info{Mode: fs.ModeNamedPipe | 0o600, Links: 1}
}

// Seek moves a stream's offset, and reports whether it could.
func Seek(stream any, offset int64, whence int) bool {
	s, ok := stream.(io.Seeker)
	if !ok {
		return false
	}
	_, err := s.Seek(offset, whence)
	return err == nil
}
