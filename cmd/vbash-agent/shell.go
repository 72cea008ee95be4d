package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/cmd/internal/repl"
)

func shellCommand(flags *flag.FlagSet) runner {
	s := &settings{}
	s.sandboxFlags(flags)
	argv := []string{"bash"}
	flags.Func("c", "run `SCRIPT`, and exit with its status", func(script string) error {
		argv = []string{"bash", "-c", "--", script}
		return nil
	})
	return func(ctx context.Context, _ []string) error {
		cfg, err := s.config()
		if err != nil {
			return err
		}
		config, err := agent.SandboxConfig(ctx, cfg)
		if err != nil {
			return err
		}
		if len(argv) == 1 && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
			return interact(config)
		}
		return runScript(ctx, config, argv)
	}
}

func interact(config vbash.Config) error {
	r, err := repl.New(os.Stdin, os.Stdout, repl.Options{Config: config, Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"})
	if err != nil {
		return err
	}
	defer func() { _ = r.Shell().Close() }() // it never fails
	fmt.Println("The files last for this shell, and what you push stays in the account. Try ls, or knock --help.")
	status, err := r.Run("")
	return cmp.Or[error](err, exitStatus(status))
}

func runScript(ctx context.Context, config vbash.Config, argv []string) error {
	sandbox, err := vbash.New(config)
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	// An error is a limit or an interrupt, which the status and stderr already tell of.
	result, _ := sandbox.Run(ctx, argv, vbash.WithStdin(os.Stdin), vbash.WithStdout(os.Stdout), vbash.WithStderr(os.Stderr))
	_, _ = os.Stderr.WriteString(result.Stderr) // there is nowhere else to say it
	return exitStatus(result.ExitCode)
}
