package main

import (
	"context"
	"os"
	"os/signal"
	"time"

	"github.com/vbash-dev/vbash/cmd/internal/rpc"
	"github.com/vbash-dev/vbash/commands"
)

// runRPC serves sandboxes on standard input and output, for as long as the parent wants them.
func runRPC() int {
	// A terminal sends Ctrl-C to the parent too, and it is for the parent to handle.
	signal.Ignore(os.Interrupt)
	go exitWithParent(os.Getppid())
	ballast = make([]byte, ballastSize)
	err := rpc.Serve(polledStdin(), os.Stdout, rpc.Options{
		Version: version(),
		Commands: func(ctx context.Context, extras rpc.Extras) ([]commands.Command, error) {
			return extraCommands(ctx, engines{js: extras.JavaScript, python: extras.Python}, extras.Network)
		},
	})
	if err != nil {
		return fail(1, err)
	}
	return 0
}

// exitWithParent is for a parent whose other children keep our input open after its death.
func exitWithParent(parent int) {
	for range time.Tick(time.Second) {
		if os.Getppid() != parent {
			os.Exit(0)
		}
	}
}
