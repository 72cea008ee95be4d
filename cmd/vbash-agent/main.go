// Command vbash-agent is an agent that works on a Knock account through a vbash
// sandbox. See docs/agent.md and docs/knock.md, or vbash-agent --help.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// subcommand declares its flags on the set, and returns what runs once they are parsed.
type subcommand struct {
	name, operands, summary string
	declare                 func(*flag.FlagSet) runner
}

type runner func(ctx context.Context, operands []string) error

func subcommands() []subcommand {
	return []subcommand{
		{"run", "PROMPT", "Do one task, and print the answer. With - as the prompt, read it from standard input.", runCommand},
		{"chat", "", "Talk with the agent, a line at a time.", chatCommand},
		{"serve", "", "Serve the agent's page, HTTP routes and MCP, and Slack's events.", serveCommand},
		{"mcp", "", "Offer the agent as an MCP tool, on standard input and output.", mcpCommand},
		{"eval", "[TASK]...", "Run tasks several times each, and report how reliably they pass.", evalCommand},
		{"shell", "", "Use the agent's sandbox yourself. It needs no model.", shellCommand},
		{"account serve", "", "Serve the local account on Knock's routes, for the official CLI.", accountCommand},
	}
}

const environmentHelp = `
Environment:
  ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL   the model's API
  KNOCK_SERVICE_TOKEN, KNOCK_API_ORIGIN   a Knock account; without a token, a local one with sample data
  DATABASE_URL                            Postgres, in place of SQLite under --data
  VBASH_AGENT_TOKEN                       the bearer token of serve
  SLACK_BOT_TOKEN, SLACK_SIGNING_SECRET   a Slack app, for serve
  OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_*     where traces go
`

func usage(w io.Writer) {
	fmt.Fprint(w, "Usage: vbash-agent COMMAND [FLAG]...\n\nCommands, each with its own --help:\n")
	for _, c := range subcommands() {
		fmt.Fprintf(w, "  %-15s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, environmentHelp)
}

// exitStatus is an error that has already been told of.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// The statuses, besides a script's own.
const (
	statusFailed      exitStatus = 1 // a run did not complete, or an eval fell short
	statusTrouble     exitStatus = 2 // anything else went wrong
	statusInterrupted exitStatus = 130
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	err := dispatch(args)
	status, told := errors.AsType[exitStatus](err)
	if err != nil && !told {
		fmt.Fprintln(os.Stderr, "vbash-agent:", err)
		return int(statusTrouble)
	}
	return int(status)
}

func dispatch(args []string) error {
	for _, c := range subcommands() {
		if words := strings.Fields(c.name); len(args) >= len(words) && slices.Equal(args[:len(words)], words) {
			return c.run(args[len(words):])
		}
	}
	switch {
	case len(args) == 0:
		usage(os.Stderr)
		return statusTrouble
	case args[0] == "help" || slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		usage(os.Stdout)
		return nil
	}
	return fmt.Errorf("unknown command %q; try 'vbash-agent --help'", args[0])
}

func (c subcommand) run(args []string) error {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	run := c.declare(flags)
	operands, err := parse(flags, args)
	if err == nil && c.operands == "" && len(operands) > 0 {
		err = fmt.Errorf("unexpected argument %q", operands[0])
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		c.help(flags)
		return nil
	case err != nil:
		return fmt.Errorf("%w; try 'vbash-agent %s --help'", err, c.name)
	}
	return run(context.Background(), operands)
}

// parse lets flags follow operands, which package flag alone does not.
func parse(flags *flag.FlagSet, args []string) (operands []string, _ error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		rest := flags.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}

func (c subcommand) help(flags *flag.FlagSet) {
	fmt.Printf("%s\n%s\n\n", strings.TrimSpace("Usage: vbash-agent "+c.name+" [FLAG]... "+c.operands), c.summary)
	flags.VisitAll(func(f *flag.Flag) {
		value, text := flag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "0", "0s", "false"}, f.DefValue) {
			text += " (default " + f.DefValue + ")"
		}
		fmt.Printf("  %-24s %s\n", "--"[:min(len(f.Name), 2)]+f.Name+" "+value, text)
	})
}
