package vbash_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash"
)

func ExampleConfig_standard() {
	allowed := []string{"cat", "grep", "ls"}
	sandbox := must(vbash.New(vbash.Config{Standard: func(name string) bool { return slices.Contains(allowed, name) }}))
	fmt.Print(must(sandbox.Exec(context.Background(), "ls /bin; rm x", vbash.WithMergedOutput())).Stdout)
	// Output:
	// cat
	// grep
	// ls
	// bash: line 1: rm: command not found
}

func ExampleMiddleware() {
	sandbox := must(vbash.New(vbash.Config{
		Middleware: func(_ context.Context, call vbash.Call, next func() int) error {
			if call.Args[0] == "rm" {
				return errors.New("needs approval")
			}
			status := next()
			fmt.Println(call.Kind, call.Args, status)
			return nil
		},
	}))
	fmt.Print(must(sandbox.Exec(context.Background(), `touch {a,b}; find a -exec rm {} \;`)).Stderr)
	// Output:
	// program [touch a b] 0
	// program [find a -exec rm {} ;] 0
	// bash: line 1: rm: needs approval
}

func ExampleConfig_onWrite() {
	sandbox := must(vbash.New(vbash.Config{
		OnWrite: func(_ context.Context, w vbash.Write) error {
			if !strings.HasPrefix(w.Path, "/tmp/") || w.From != "" && !strings.HasPrefix(w.From, "/tmp/") {
				return errors.New("only /tmp may change")
			}
			fmt.Println(w.Op, w.Path)
			return nil
		},
	}))
	fmt.Print(must(sandbox.Exec(context.Background(), "ln -s /etc /tmp/etc; echo >/tmp/etc/passwd")).Stderr)
	// Output:
	// symlink /tmp/etc
	// bash: line 1: /tmp/etc/passwd: only /tmp may change
}

func ExampleConfig_rewrite() {
	sandbox := must(vbash.New(vbash.Config{
		Rewrite: func(_ context.Context, script *syntax.File) error {
			for node := range syntax.Preorder(script) {
				if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "rm" {
					call.Args = slices.Insert(call.Args, 1, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "-v"}}})
				}
			}
			return nil
		},
	}))
	fmt.Print(must(sandbox.Exec(context.Background(), "touch a; rm a")).Stdout)
	// Output: removed 'a'
}
