package commands_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/commands"
)

// A command can be tested without a sandbox.
func ExampleProcess() {
	greet := commands.Command{Name: "greet", Run: func(_ context.Context, p *commands.Process) error {
		name, err := io.ReadAll(p.Stdin)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(p.Stdout, "%s, %s, in %s\n", p.Getenv("GREETING"), name, p.Path(p.Args[1]))
		return err
	}}

	err := greet.Run(context.Background(), &commands.Process{
		Args:   []string{"greet", "notes"},
		Env:    []string{"GREETING=Hello"},
		Dir:    "/home/user",
		Stdin:  strings.NewReader("Ada"),
		Stdout: os.Stdout,
	})
	fmt.Println(err)
	// Output:
	// Hello, Ada, in /home/user/notes
	// <nil>
}

func TestEveryMethodWorksOnAnEmptyProcess(t *testing.T) {
	p := &commands.Process{}
	_, set := p.LookupEnv("HOME")
	_, err := p.Run(t.Context(), "ls")
	if set || len(p.Environ()) > 0 || p.Now().IsZero() || p.Path("a") != "/a" || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("HOME is set: %v, environment %q, time %v, path %q, ls: %v", set, p.Environ(), p.Now(), p.Path("a"), err)
	}
}
