// Run is the least program that embeds vbash: it runs its one argument as a script.
// It imports only the root package, and so it builds much sooner than cmd/vbash does.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/vbash-dev/vbash"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: run SCRIPT")
		os.Exit(2)
	}
	sandbox, err := vbash.New(vbash.Config{})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// An error here is a limit that was reached, which the script's stderr and status also tell.
	result, _ := sandbox.Exec(context.Background(), os.Args[1],
		vbash.WithStdin(os.Stdin), vbash.WithStdout(os.Stdout), vbash.WithStderr(os.Stderr))
	os.Exit(result.ExitCode)
}
