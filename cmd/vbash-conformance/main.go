// Command vbash-conformance measures vbash against real bash: it runs cases on
// either, records expected output, and fetches just-bash's test files.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"golang.org/x/term"

	"github.com/vbash-dev/vbash/internal/conformance/realbash"
	"github.com/vbash-dev/vbash/internal/conformance/worker"
)

type subcommand struct {
	name, operands, summary string
	// define declares the flags, and returns what runs once they are parsed.
	define func(flags *flag.FlagSet) action
}

type action func(ctx context.Context, operands []string) error

// errFailed sets status 1 after the failures have been shown.
var errFailed = errors.New("failed")

func subcommands() []subcommand {
	return []subcommand{
		{"run", "[SUITE | SUITE/FILE | ID]...", "run cases on vbash, on real bash, or on another shell", defineRun},
		{"compare", "[SUITE | SUITE/FILE | ID]...", "show the share that vbash and other shells pass, side by side", defineCompare},
		{"show", "[SUITE | SUITE/FILE | ID]...", "print cases, with their files and expected output", defineShow},
		{"record", "FILE.txtar...", "fill in expected output from real bash", defineRecord},
		{"runaway", "[TOPIC | ID]...", "check that the limits stop the scripts in fixtures/runaway", defineRunaway},
		{"bench", "[GROUP | ID]...", "time fixtures/bench on vbash, real bash and other virtual shells", defineBench},
		{"fetch", "", "download just-bash's test files, and verify them", defineFetch},
	}
}

func main() {
	worker.Serve()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	usage := "Usage: vbash-conformance COMMAND [--help] [ARG]...\n\n"
	for _, sub := range subcommands() {
		if len(args) > 0 && args[0] == sub.name {
			return sub.run(ctx, args[1:])
		}
		usage += fmt.Sprintf("  %-8s %s\n", sub.name, sub.summary)
	}
	if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
		fmt.Print(usage)
		return 0
	}
	fmt.Fprint(os.Stderr, usage)
	return 2
}

func (sub subcommand) run(ctx context.Context, args []string) int {
	flags := flag.NewFlagSet(sub.name, flag.ContinueOnError)
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: vbash-conformance %s [FLAG]... %s\n%s\n\n", sub.name, sub.operands, sub.summary)
		flags.PrintDefaults()
	}
	act := sub.define(flags)
	operands, err := parseMixed(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if err != nil {
		return 2
	}
	switch err := act(ctx, operands); {
	case errors.Is(err, errFailed):
		return 1
	case err != nil:
		fmt.Fprintln(os.Stderr, "vbash-conformance:", err)
		return 2
	}
	return 0
}

// parseMixed allows flags after operands.
func parseMixed(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return operands, err
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

// progress returns a counter that redraws one line of a terminal, or nil without one.
func progress(label string, total int) func(done int) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	var drawn time.Time
	return func(done int) {
		if done == total {
			fmt.Fprint(os.Stderr, "\r\x1b[K")
		} else if time.Since(drawn) > 100*time.Millisecond {
			drawn = time.Now()
			fmt.Fprintf(os.Stderr, "\r%s %d/%d\x1b[K", label, done, total)
		}
	}
}

func openRealBash(ctx context.Context) (*realbash.Bash, error) {
	bash, warning, err := realbash.Open(ctx)
	fmt.Fprint(os.Stderr, warning)
	return bash, err
}
