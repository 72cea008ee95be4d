package commands_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/commands"
)

func shipTree() commands.Tree {
	show := func(_ context.Context, p *commands.Process, in *commands.Input) error {
		_, err := fmt.Fprintln(p.Stdout, in.Args, in.String("region"), in.Int("copies"), in.Duration("wait"),
			in.Strings("tag"), in.Has("dry-run"), in.String("version"))
		return err
	}
	undo := func(_ context.Context, _ *commands.Process, in *commands.Input) error {
		if in.String("reason") == "" {
			return in.Errorf("the reason is empty")
		}
		return errors.New("nothing to undo")
	}
	return commands.Tree{
		Name: "ship", Summary: "Release services.",
		Flags: []commands.Flag{{Name: "region", Short: "r", Help: "where", Default: "west", Choices: []string{"west", "east"}}},
		Subcommands: []commands.Tree{{
			Name: "services", Aliases: []string{"svc"}, Summary: "Work on services.",
			Subcommands: []commands.Tree{{
				Name: "start", Args: "NAME [ARG]...", Summary: "Start one.", Details: "Example: ship svc start web", Run: show,
				Flags: []commands.Flag{
					{Name: "copies", Short: "n", Type: commands.IntFlag, Default: "1", Help: "how many"},
					{Name: "wait", Type: commands.DurationFlag, Help: "how long"},
					{Name: "tag", Type: commands.StringsFlag, Help: "labels"},
					{Name: "dry-run", Type: commands.BoolFlag, Help: "only look"},
					{Name: "version", Help: "which"},
				},
			}, {Name: "undo", Run: undo, Flags: []commands.Flag{{Name: "reason", Required: true}}}},
		}},
	}
}

const servicesHelp = `Usage: ship services [OPTION]... COMMAND
Work on services.
Also called: svc

Commands:
  start NAME [ARG]...  Start one.
  undo

Options:
  -r, --region=TEXT            where (west, east; default west)
  -h, --help                   show this help and exit
`

const startHelp = `Usage: ship services start [OPTION]... NAME [ARG]...
Start one.

Options:
  -n, --copies=N               how many (default 1)
      --wait=DURATION          how long
      --tag=LIST               labels
      --dry-run                only look
      --version=TEXT           which
  -r, --region=TEXT            where (west, east; default west)
  -h, --help                   show this help and exit

Example: ship svc start web
`

func TestTree(t *testing.T) {
	usage := func(path, message string) string {
		return path + ": " + message + "\nTry '" + path + " --help' for more information.\n"
	}
	const start = "ship services start"
	for _, c := range []struct{ line, stdout, stderr, err string }{
		{line: "services start web", stdout: "[web] west 1 0s [] false \n"},
		{line: "-r east svc start --version 7 web -n3 a --wait=2m --tag x,y --tag z --dry -- -b", stdout: "[web a -b] east 3 2m0s [x y z] true 7\n"},
		{line: "-r east svc start web -r west", stdout: "[web] west 1 0s [] false \n"},
		{line: "svc --help", stdout: servicesHelp},
		{line: "help svc", stdout: servicesHelp},
		{line: "svc start -h --bad", stdout: startHelp},
		{line: "svc help start", stdout: startHelp},
		{line: "svc", stderr: servicesHelp},
		{line: "servces", stderr: usage("ship", "unknown command 'servces'; did you mean 'services'?")},
		{line: "svc x", stderr: usage("ship services", "unknown command 'x'; the commands are: start, undo")},
		{line: "svc start", stderr: usage(start, "missing NAME")},
		{line: "svc start a --copeis=2", stderr: usage(start, "unrecognized option '--copeis=2'; did you mean '--copies'?")},
		{line: "svc start a -n x", stderr: usage(start, "invalid argument 'x' for '--copies': want an integer")},
		{line: "svc start a --wait 3", stderr: usage(start, "invalid argument '3' for '--wait': want a duration such as 90s or 2h")},
		{line: "svc start a -r eats", stderr: usage(start, "invalid argument 'eats' for '--region': did you mean 'east'?")},
		{line: "svc start a -r moon", stderr: usage(start, "invalid argument 'moon' for '--region': want one of west, east")},
		{line: "svc undo", stderr: usage("ship services undo", "option '--reason' is required")},
		{line: "svc undo --reason=a b", stderr: usage("ship services undo", "extra operand 'b'")},
		{line: "svc undo --reason=", stderr: usage("ship services undo", "the reason is empty")},
		{line: "svc undo --reason=a", err: "nothing to undo"},
	} {
		var stdout, stderr strings.Builder
		p := &commands.Process{Args: strings.Fields("ship " + c.line), Stdout: &stdout, Stderr: &stderr}
		err := shipTree().Command().Run(t.Context(), p)
		want := "<nil>"
		if c.stderr != "" {
			want = "exit status 2"
		} else if c.err != "" {
			want = c.err
		}
		if stdout.String() != c.stdout || stderr.String() != c.stderr || fmt.Sprint(err) != want {
			t.Errorf("ship %s: got %v\n%s%s\nwant %s\n%s%s", c.line, err, &stdout, &stderr, want, c.stdout, c.stderr)
		}
	}
}

func TestMalformedTree(t *testing.T) {
	run := func(context.Context, *commands.Process, *commands.Input) error { return nil }
	leaf := func(flags ...commands.Flag) commands.Tree { return commands.Tree{Name: "a", Run: run, Flags: flags} }
	for want, tree := range map[string]commands.Tree{
		"either Run or Subcommands": {Name: "a"},
		"two subcommands":           {Name: "t", Subcommands: []commands.Tree{leaf(), {Name: "b", Aliases: []string{"a"}, Run: run}}},
		"name is taken":             {Name: "t", Flags: []commands.Flag{{Name: "xy"}}, Subcommands: []commands.Tree{leaf(commands.Flag{Name: "xy"})}},
		"without leading dashes":    leaf(commands.Flag{Name: "--xy"}),
		"bad default":               leaf(commands.Flag{Name: "xy", Type: commands.IntFlag, Default: "many"}),
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got panic %q, want one with %q", got, want)
				}
			}()
			tree.Command()
		}()
	}
}

func ExampleTree_Prompt() {
	fmt.Print(shipTree().Prompt())
	// Output:
	// ship COMMAND [--region=west|east] # Release services.
	// ship services COMMAND # Work on services.
	// ship services start NAME [ARG]... [--copies=N] [--wait=DURATION] [--tag=LIST] [--dry-run] [--version=TEXT] # Start one.
	// ship services undo --reason=TEXT
	// Add --help to any ship command for its details.
}
