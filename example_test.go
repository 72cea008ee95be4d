package vbash_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing/fstest"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

// must keeps the examples short.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	sandbox, err := vbash.New(vbash.Config{
		Files: map[string]string{"/home/user/users.json": `[{"name": "Ada"}, {"name": "Grace"}]`},
	})
	if err != nil {
		panic(err)
	}
	result, err := sandbox.Exec(context.Background(), `jq -r '.[].name' users.json | sort -r`)
	if err != nil {
		panic(err) // a limit, or the context
	}
	fmt.Print(result.Stdout)
	// Output:
	// Grace
	// Ada
}

func ExampleSandbox_Run() {
	sandbox := must(vbash.New(vbash.Config{}))
	pattern := "$(not run)"
	result := must(sandbox.Run(context.Background(), []string{"grep", "-cF", pattern}, vbash.WithStdin(strings.NewReader(pattern))))
	fmt.Print(result.Stdout)
	// Output: 1
}

func ExampleSandbox_NewShell() {
	ctx := context.Background()
	shell := must(vbash.New(vbash.Config{})).NewShell()
	defer func() { _ = shell.Close() }()
	must(shell.Exec(ctx, `cd /tmp; greet() { echo "hello from $PWD"; }`))
	fmt.Print(must(shell.Exec(ctx, "greet")).Stdout)
	// Output: hello from /tmp
}

func ExampleShell_ReadFile() {
	ctx := context.Background()
	shell := must(vbash.New(vbash.Config{})).NewShell()
	defer func() { _ = shell.Close() }()
	if err := shell.WriteFile(ctx, "in/words", []byte("b\na\n")); err != nil {
		panic(err)
	}
	must(shell.Exec(ctx, "cd in; sort words >sorted"))
	fmt.Printf("%q\n", must(shell.ReadFile(ctx, "sorted")))
	// Output: "a\nb\n"
}

func ExampleLimits() {
	sandbox := must(vbash.New(vbash.Config{Limits: vbash.Limits{Steps: 100}}))
	result, err := sandbox.Exec(context.Background(), "echo started; while true; do :; done 2>/dev/null || true")
	if limit, ok := errors.AsType[*vbash.LimitError](err); ok {
		fmt.Println(limit.Limit, result.ExitCode)
	}
	fmt.Print(result.Stdout, result.Stderr)
	// Output:
	// Steps 126
	// started
	// bash: step limit of 100 exceeded; raise it with Limits.Steps or --max-steps
}

func ExampleWithStdout() {
	sandbox := must(vbash.New(vbash.Config{}))
	must(sandbox.Exec(context.Background(), "seq 2", vbash.WithStdout(os.Stdout)))
	// Output:
	// 1
	// 2
}

func ExampleWithMergedOutput() {
	sandbox := must(vbash.New(vbash.Config{Files: map[string]string{"/a": "A\n", "/c": "C\n"}}))
	fmt.Print(must(sandbox.Exec(context.Background(), "cat /a /b /c", vbash.WithMergedOutput())).Stdout)
	// Output:
	// A
	// cat: /b: No such file or directory
	// C
}

func ExampleConfig_mounts() {
	project := fstest.MapFS{"main.go": {Data: []byte("package main\n")}} // or an embed.FS
	fsys := must(vfs.NewMounts(vbash.NewFS(), vfs.Mount{Path: "/work", FS: vfs.NewOverlay(vfs.FromFS(project))}))
	sandbox := must(vbash.New(vbash.Config{FS: fsys, Dir: "/work"}))
	fmt.Print(must(sandbox.Exec(context.Background(), "sed -i s/main/demo/ main.go; cat main.go")).Stdout)
	fmt.Printf("%s", project["main.go"].Data)
	// Output:
	// package demo
	// package main
}

func ExampleConfig_commands() {
	shout := commands.Command{Name: "shout", Run: func(_ context.Context, p *commands.Process) error {
		if len(p.Args) > 1 {
			return errors.New("takes no arguments")
		}
		text, err := io.ReadAll(p.Stdin)
		if err == nil {
			_, err = io.WriteString(p.Stdout, strings.ToUpper(string(text)))
		}
		return err
	}}
	sandbox := must(vbash.New(vbash.Config{Commands: []commands.Command{shout}}))
	result := must(sandbox.Exec(context.Background(), "which shout | shout; shout now"))
	fmt.Print(result.Stdout, result.Stderr, result.ExitCode)
	// Output:
	// /USR/BIN/SHOUT
	// shout: takes no arguments
	// 1
}

func ExampleConfig_subcommands() {
	tickets := commands.Tree{Name: "tickets", Summary: "Work on tickets.", Subcommands: []commands.Tree{{
		Name: "list", Summary: "List them.",
		Flags: []commands.Flag{{Name: "limit", Type: commands.IntFlag, Default: "20", Help: "how many"}},
		Run: func(_ context.Context, p *commands.Process, in *commands.Input) error {
			_, err := fmt.Fprintln(p.Stdout, "the first", in.Int("limit"))
			return err
		},
	}}}
	sandbox := must(vbash.New(vbash.Config{Commands: []commands.Command{tickets.Command()}}))
	fmt.Print(must(sandbox.Exec(context.Background(), "tickets list --limit 3; tickets lst", vbash.WithMergedOutput())).Stdout)
	// Output:
	// the first 3
	// tickets: unknown command 'lst'; did you mean 'list'?
	// Try 'tickets --help' for more information.
}
