// Package ed is GNU ed, the line editor that scripts drive from a here-document or with the output of diff -e.
package ed

import (
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns ed.
func Commands() []commands.Command { return tool.Commands(spec) }

var spec = &tool.Spec{
	Name: "ed", Summary: "Edit a file by the commands on standard input.", Usage: "[OPTION]... [FILE]", Version: "GNU ed 1.19", Run: run,
	Options: []tool.Option{
		{Spec: "-s, --script, --quiet, --silent", Help: "do not print byte counts"},
		{Spec: "-E, --extended-regexp", Help: "use extended regular expressions"},
		{Spec: "-l, --loose-exit-status", Help: "exit with 0 even if a command fails"},
		{Spec: "-p, --prompt=TEXT", Help: "print TEXT before each command"},
		{Spec: "-v, --verbose", Help: "explain each error, as after the command H"},
		{Spec: "-G, --traditional", Help: tool.Unsupported},
		{Spec: "-r, --restricted", Help: tool.Unsupported},
	},
	Notes: "Commands: a c d e E f g h H i j k l m n p P q Q r s t u v w wq W x y = ! #\n" +
		"Not supported: the commands G, V and z",
}

// editor is one run of ed.
type editor struct {
	*tool.Call
	buffer
	input     *tool.Reader
	list      *string // the rest of a g command's list, which stands in for the input
	rest      string  // what is left of the command being read
	addresses []int   // the last two that the command has
	file      string
	pattern   *regex.Regexp
	last      *substitution
	yanked    []*line
	marks     map[byte]*line

	lastError   problem // of the command before this one
	explanation problem // of the last command that failed

	quiet, verbose, prompting bool
	warned, quitting          bool
}

// problem is the panic that ends a command.
type problem string

const (
	badAddress problem = "Invalid address"
	badSuffix  problem = "Invalid command suffix"
	noMatch    problem = "No match"
	unsaved    problem = "Warning: buffer modified"
)

func run(c *tool.Call) (status int) {
	e := &editor{Call: c, input: c.MustOpen("-"), marks: map[byte]*line{}, quiet: c.Has("s"), verbose: c.Has("v"), prompting: c.Has("p")}
	e.meter = c.Meter
	// A script in a file stops at its first error. One in a pipe goes on.
	strict := tool.StreamInfo(c.Stdin).IsRegular()
	for _, operand := range c.Operands {
		if operand == "-" {
			e.quiet = true
		} else if e.file == "" {
			e.file = operand
		}
	}
	if e.file != "" && e.attempt(func() { e.edit(e.file) }) != "" && strict {
		return 2
	}
	for !e.quitting {
		e.lastError = e.step()
		if e.lastError == "" {
			continue
		}
		c.Out.Line("?")
		if e.verbose {
			c.Out.Line(string(e.lastError))
		}
		e.explanation = e.lastError
		if !c.Has("l") {
			status = 1
		}
		if e.quitting && status != 0 {
			return 2
		}
		e.quitting = e.quitting || strict
	}
	return status
}

// step reads and runs one command, and returns what went wrong.
func (e *editor) step() problem {
	if e.prompting {
		e.Out.String(e.Value("p", "*"))
	}
	text, ok := e.nextLine()
	e.warned, e.saved = e.lastError == unsaved, false
	if !ok {
		e.quitting = true
		text = "q"
	}
	return e.attempt(func() { e.execute(text) })
}

func (e *editor) attempt(f func()) (err problem) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case problem:
			err = r
		default:
			panic(r)
		}
	}()
	f()
	return ""
}

// nextLine returns a line of commands or text.
func (e *editor) nextLine() (text string, ok bool) {
	e.Meter.Check()
	if e.list != nil {
		ok = *e.list != ""
		text, *e.list, _ = strings.Cut(*e.list, "\n")
		return text, ok
	}
	raw := e.input.Line('\n')
	e.Meter.Room(len(raw))
	return string(tool.Chomp(raw, '\n')), raw != nil
}

// fileError reports why a file cannot be used, and ends the command.
func (e *editor) fileError(name string, err error, p problem) {
	e.Eprintf("%s: %s\n", name, vfs.Reason(err))
	panic(p)
}
