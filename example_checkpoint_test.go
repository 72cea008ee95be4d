package vbash_test

import (
	"bytes"
	"context"
	"fmt"

	"github.com/vbash-dev/vbash"
)

func ExampleSandbox_Fork() {
	ctx := context.Background()
	base := must(vbash.New(vbash.Config{Files: map[string]string{"/plan": "base\n"}}))
	fork := must(base.Fork(ctx))
	fmt.Print(must(fork.Exec(ctx, "echo fork >>/plan; wc -l </plan")).Stdout)
	fmt.Print(must(base.Exec(ctx, "wc -l </plan")).Stdout)
	// Output:
	// 2
	// 1
}

// A call that fails leaves no trace.
func ExampleShell_Rollback() {
	ctx := context.Background()
	shell := must(vbash.New(vbash.Config{})).NewShell()
	defer func() { _ = shell.Close() }()
	for _, script := range []string{"n=1; touch kept", "n=2; rm kept; cd /tmp; false"} {
		before := must(shell.Checkpoint(ctx))
		if result, _ := shell.Exec(ctx, script); result.ExitCode != 0 {
			if err := shell.Rollback(ctx, before); err != nil {
				panic(err)
			}
		}
	}
	fmt.Print(must(shell.Exec(ctx, "echo $n $PWD/*")).Stdout)
	// Output: 1 /home/user/kept
}

func ExampleSandbox_Changes() {
	ctx := context.Background()
	sandbox := must(vbash.New(vbash.Config{Files: map[string]string{"/a": "1", "/b": "2"}}))
	before := must(sandbox.Checkpoint(ctx))
	must(sandbox.Exec(ctx, "echo >>/a; mv /b /c"))
	for _, change := range must(sandbox.Changes(ctx, before)) {
		fmt.Println(change.Kind, change.Path)
	}
	// Output:
	// modified /a
	// deleted /b
	// created /c
}

func ExampleSandbox_Diff() {
	ctx := context.Background()
	sandbox := must(vbash.New(vbash.Config{Files: map[string]string{"/home/user/app.conf": "port=80\n"}}))
	before := must(sandbox.Checkpoint(ctx))
	must(sandbox.Exec(ctx, "sed -i s/80/8080/ app.conf"))
	fmt.Print(must(sandbox.Diff(ctx, before, ".")))
	// Output:
	// diff --git a/app.conf b/app.conf
	// --- a/app.conf
	// +++ b/app.conf
	// @@ -1 +1 @@
	// -port=80
	// +port=8080
}

func ExampleShell_Save() {
	ctx := context.Background()
	shell := must(vbash.New(vbash.Config{})).NewShell()
	defer func() { _ = shell.Close() }()
	var stored bytes.Buffer
	var last *vbash.Checkpoint // nil at first, for a whole snapshot; then deltas
	for _, script := range []string{"mkdir work; cd work; echo one >log", "echo two >>log; n=2"} {
		must(shell.Exec(ctx, script))
		last = must(shell.Save(ctx, &stored, last))
	}

	elsewhere := must(vbash.New(vbash.Config{})).NewShell()
	defer func() { _ = elsewhere.Close() }()
	must(elsewhere.Load(ctx, &stored))
	fmt.Print(must(elsewhere.Exec(ctx, "echo $PWD $n $(cat log)")).Stdout)
	// Output: /home/user/work 2 one two
}
