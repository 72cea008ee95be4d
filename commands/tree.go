package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/internal/text/suggest"
)

// Tree declares a command with subcommands, in the manner of git or kubectl. It
// gives parsing, --help at each level, suggestions for a mistyped name, and text
// for a system prompt. A bad command line is a message and status 2.
type Tree struct {
	Name    string
	Aliases []string // other names of a subcommand
	Summary string   // one line that says what it does
	Details string   // ends its --help: examples, pitfalls
	// Args names the operands, as in "SOURCE [TARGET]" or "KEY...", and so sets
	// how many there may be: brackets make one optional and "..." repeats it.
	Args string
	// Flags apply to the subcommands too, and may come before or after their names.
	Flags []Flag

	// A Tree has either Subcommands or Run. Run's error means what that of
	// [Command.Run] does.
	Subcommands []Tree
	Run         func(ctx context.Context, p *Process, in *Input) error
}

// Command returns the command that runs the tree, which must not change
// afterwards. It panics if the tree is malformed, as by a name that is used twice.
func (t Tree) Command() Command {
	t.mustBeValid(t.Name, nil)
	return Command{Name: t.Name, Summary: t.Summary, Run: t.run}
}

func (t *Tree) mustBeValid(path string, inherited []Flag) {
	switch {
	case t.Name == "":
		panic("commands: " + path + ": a Tree needs a name")
	case (t.Run == nil) == (len(t.Subcommands) == 0):
		panic("commands: " + path + ": a Tree needs either Run or Subcommands")
	}
	flags := slices.Concat(inherited, t.Flags)
	for i := len(inherited); i < len(flags); i++ {
		if err := flags[i].validate(flags[:i]); err != nil {
			panic(fmt.Sprintf("commands: %s: flag %q: %v", path, flags[i].Name, err))
		}
	}
	for i := range t.Subcommands {
		sub := &t.Subcommands[i]
		for _, name := range sub.names() {
			if t.find(name) != sub {
				panic("commands: " + path + ": two subcommands are named " + name)
			}
		}
		sub.mustBeValid(path+" "+sub.Name, flags)
	}
}

func (t *Tree) names() []string { return append([]string{t.Name}, t.Aliases...) }

func (t *Tree) find(name string) *Tree {
	for i := range t.Subcommands {
		if sub := &t.Subcommands[i]; sub.Name == name || slices.Contains(sub.Aliases, name) {
			return sub
		}
	}
	return nil
}

// usageError is a fault in the command line.
type usageError struct{ error }

func (t Tree) run(ctx context.Context, p *Process) error {
	in := &Input{values: map[string][]string{}}
	node, help, err := in.parse(&t, p.Args[1:])
	switch {
	case err != nil:
		err = usageError{err}
	case help:
		_, err = io.WriteString(p.Stdout, node.help(in.path, in.flags))
	case node.Run == nil:
		_, _ = io.WriteString(p.Stderr, node.help(in.path, in.flags)) // the status says that it failed
		return ExitStatus(2)
	default:
		err = node.Run(ctx, p, in)
	}
	if usage, ok := errors.AsType[usageError](err); ok {
		_, _ = fmt.Fprintf(p.Stderr, "%s: %v\nTry '%[1]s --help' for more information.\n", in.path, usage.error)
		return ExitStatus(2)
	}
	return err
}

// parse walks down from node as far as args lead.
func (in *Input) parse(node *Tree, args []string) (_ *Tree, help bool, _ error) {
	for {
		in.path = strings.TrimSpace(in.path + " " + node.Name)
		in.flags = append(in.flags, node.Flags...)
		parsed, err := parseTable(in.flags).Parse(args, node.Run == nil)
		if err != nil {
			return nil, false, in.withSuggestedFlag(err)
		}
		if parsed.Has("help") {
			return node, true, nil
		}
		in.collect(&parsed)
		args = parsed.Operands
		if len(args) > 0 && args[0] == "help" && node.Run == nil && node.find("help") == nil {
			args, help = args[1:], true
		}
		switch {
		case node.Run != nil && !help:
			in.Args = args
			return node, false, in.check(node.Args)
		case node.Run != nil || len(args) == 0:
			return node, help, nil
		}
		sub := node.find(args[0])
		if sub == nil {
			return nil, false, node.unknown(args[0])
		}
		node, args = sub, args[1:]
	}
}

func (in *Input) collect(parsed *opts.Parsed) {
	for _, f := range in.flags {
		in.values[f.Name] = append(in.values[f.Name], parsed.Values(f.Name)...)
	}
}

func (in *Input) check(usage string) error {
	operands := strings.Fields(usage)
	for i, operand := range operands {
		if i >= len(in.Args) && operand[0] != '[' {
			return fmt.Errorf("missing %s", strings.TrimSuffix(operand, "..."))
		}
	}
	if len(in.Args) > len(operands) && !strings.Contains(usage, "...") {
		return fmt.Errorf("extra operand '%s'", in.Args[len(operands)])
	}
	for _, f := range in.flags {
		if f.Required && !in.Has(f.Name) {
			return fmt.Errorf("option '--%s' is required", f.Name)
		}
		for _, value := range in.given(f) {
			if err := f.accepts(value); err != nil {
				return fmt.Errorf("invalid argument '%s' for '--%s': %w", value, f.Name, err)
			}
		}
	}
	return nil
}

func (t *Tree) unknown(typed string) error {
	var names, all []string
	for _, sub := range t.Subcommands {
		names, all = append(names, sub.Name), append(all, sub.names()...)
	}
	if name := suggest.Nearest(typed, all); name != "" {
		return fmt.Errorf("unknown command '%s'; did you mean '%s'?", typed, t.find(name).Name)
	}
	return fmt.Errorf("unknown command '%s'; the commands are: %s", typed, strings.Join(names, ", "))
}

func (in *Input) withSuggestedFlag(err error) error {
	bad := opts.Details(err)
	if bad.Fault != opts.Unknown || !bad.IsLong() {
		return err
	}
	typed, _, _ := strings.Cut(bad.Option[len("--"):], "=")
	names := []string{"help"}
	for _, f := range in.flags {
		names = append(names, f.Name)
	}
	if name := suggest.Nearest(typed, names); name != "" {
		return fmt.Errorf("%w; did you mean '--%s'?", err, name)
	}
	return err
}
