// Package tool is the kit that the standard commands are built from: a Spec turns
// a function and an option table into a command, and a Call gives that function
// parsed options, buffered output, metered input and GNU-style messages.
//
// A limit, a signal or a closed pipe unwinds the function with a budget.Abort
// panic, so it checks no write errors, and cleans up with defer.
package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/internal/budget"
)

// Option is one row of a command's option table.
type Option = opts.Option

// Unsupported as an option's Help makes the option fail by name.
const Unsupported = opts.Unsupported

// Spec describes a standard command.
type Spec struct {
	Name    string
	Summary string // one sentence
	Usage   string // what follows the name, such as "[OPTION]... [FILE]..."
	Options []Option
	Notes   string // ends --help; a line starting "Not supported:" goes into the docs
	Version string // the first line of --version; by default that of coreutils 9.1

	UsageStatus int  // the status of a bad command line; 0 means 1
	WriteStatus int  // the status after a failed write; 0 means 1
	InOrder     bool // the first operand ends the options, as for env and xargs
	// Raw leaves the arguments in Operands, unparsed, for a grammar that is not
	// getopt's. A lone --help or --version is still answered.
	Raw bool
	// Rewrite turns old forms, such as head -5, into options before parsing.
	Rewrite func(args []string) []string
	// BadUsage reports a bad command line, where the real tool does not do so
	// in the words of coreutils.
	BadUsage func(c *Call, err error) int

	Run func(c *Call) int

	once  sync.Once
	table *opts.Table
}

// Commands turns specs into commands.
func Commands(specs ...*Spec) []commands.Command {
	list := make([]commands.Command, len(specs))
	for i, s := range specs {
		list[i] = commands.Command{Name: s.Name, Summary: s.Summary, Run: s.run}
	}
	return list
}

// Table returns the compiled options, with --help and --version added.
func (s *Spec) Table() *opts.Table {
	s.once.Do(func() {
		own := opts.Compile(s.Options)
		options := slices.Clone(s.Options)
		if !own.Defines("help") {
			options = append(options, Option{Spec: "--help", Help: "show this help and exit"})
		}
		if !own.Defines("version") {
			options = append(options, Option{Spec: "--version", Help: "show the version and exit"})
		}
		s.table = opts.Compile(options)
	})
	return s.table
}

// Help returns the text of --help.
func (s *Spec) Help() string {
	text := fmt.Sprintf("Usage: %s %s\n%s\n\n%s", s.Name, s.Usage, s.Summary, s.Table().Help())
	if s.Notes != "" {
		text += "\n" + s.Notes + "\n"
	}
	return text
}

// exit is the panic value of Call.Exit.
type exit int

func (s *Spec) run(ctx context.Context, p *commands.Process) error {
	c := &Call{Process: p, Ctx: ctx, Name: s.Name, spec: s}
	c.meter.Bind(ctx)
	c.Meter = &c.meter
	c.out = Writer{call: c, to: p.Stdout}
	c.Out = &c.out
	defer c.release()
	status := c.catchExit(s.dispatch)
	status = cmp.Or(c.catchExit(func(c *Call) int { c.Out.Flush(); return 0 }), status)
	if status != 0 {
		return commands.ExitStatus(status)
	}
	return nil
}

func (c *Call) catchExit(f func(*Call) int) (status int) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case exit:
			status = int(r)
		case budget.Abort:
			c.Out.salvage(r)
			panic(r)
		default:
			panic(r)
		}
	}()
	return f(c)
}

const flagCost = 256

func (s *Spec) dispatch(c *Call) int {
	args := c.Args[1:]
	if s.Raw && (len(args) != 1 || args[0] != "--help" && args[0] != "--version") {
		c.Operands = args
		return s.Run(c)
	}
	if s.Rewrite != nil {
		args = s.Rewrite(args)
	}
	for _, arg := range args {
		if len(arg) > maxQuoted && arg[0] == '-' && arg[1] != '-' && !strings.ContainsAny(arg[:64], " \n") {
			c.Meter.Room(budget.Mul(len(arg), flagCost)) // each letter may be an option
		}
	}
	var err error
	c.Parsed, err = s.Table().Parse(args, s.InOrder)
	switch {
	case err != nil && s.BadUsage != nil:
		return s.BadUsage(c, err)
	case err != nil:
		return c.UsageError("%s", err)
	case c.Has("help"):
		c.Out.String(s.Help())
		return 0
	case c.Has("version"):
		c.Out.Line(cmp.Or(s.Version, s.Name+" (GNU coreutils) 9.1"))
		return 0
	}
	return s.Run(c)
}
