package main

import (
	"context"
	"flag"
	"os"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent"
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
}
