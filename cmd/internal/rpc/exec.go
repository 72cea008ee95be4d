package rpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/creachadair/jrpc2"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/sandbox/syntaxtree"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

type execParams struct {
	targetParams
	Script     string
	Argv       []string
	Args       []string
	AppendArgs []string
	Stdin      *data
	Env        map[string]string
	ReplaceEnv bool
	Cwd        string
	TimeoutMs  int64
	Stream     bool
	Variables  bool
}

type execResult struct {
	Stdout    data              `json:"stdout"`
	Stderr    data              `json:"stderr"`
	ExitCode  int               `json:"exitCode"`
	Stopped   string            `json:"stopped,omitempty"`
	Variables map[string]string `json:"variables,omitempty"`
}

func (s *server) exec(ctx context.Context, p execParams) (any, error) {
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) {
		var out execResult
		ctx = t.countingCommands(ctx)
		result, err := t.run(ctx, &p, s.execOptions(ctx, &p, &out))
		out.Stdout, out.Stderr, out.ExitCode = data(result.Stdout), data(result.Stderr), result.ExitCode
		switch limit, isLimit := errors.AsType[*vbash.LimitError](err); {
		case isLimit:
			out.Stopped = strings.ToLower(limit.Limit[:1]) + limit.Limit[1:]
		case errors.Is(err, errTooManyCommands):
			out.Stopped, out.ExitCode = "commands", statusLimit
			out.Stderr = fmt.Appendf(out.Stderr, "bash: limit of %d commands exceeded; raise it with limits.commands or maxCommandCount\n", t.maxCommands)
		case errors.Is(err, context.Canceled):
			out.Stopped = "cancelled"
		case err != nil:
			return nil, err
		}
		return out, nil
	})
}

func (t target) run(ctx context.Context, p *execParams, opts []vbash.ExecOption) (vbash.Result, error) {
	switch {
	case p.Argv != nil && (p.Script != "" || p.Args != nil || p.AppendArgs != nil || t.session != nil):
		return vbash.Result{}, invalid("argv needs a sandbox, and takes no script and no other arguments")
	case p.Argv != nil:
		return t.sandbox.Run(ctx, p.Argv, opts...)
	case len(p.AppendArgs) > 0:
		script, err := appendArgs(ctx, p.Script, p.AppendArgs)
		if err != nil {
			return vbash.Result{}, err
		}
		return t.Exec(ctx, script, opts...)
	}
	return t.Exec(ctx, p.Script, opts...)
}

func (s *server) execOptions(ctx context.Context, p *execParams, out *execResult) []vbash.ExecOption {
	opts := []vbash.ExecOption{vbash.WithDir(p.Cwd), vbash.WithTimeout(milliseconds(p.TimeoutMs))}
	if p.ReplaceEnv {
		opts = append(opts, vbash.WithOnlyEnv(p.Env))
	} else {
		opts = append(opts, vbash.WithEnv(p.Env))
	}
	if p.Args != nil {
		opts = append(opts, vbash.WithArgs(p.Args...))
	}
	if p.Stdin != nil {
		opts = append(opts, vbash.WithStdin(bytes.NewReader(*p.Stdin)))
	}
	if p.Variables {
		opts = append(opts, vbash.WithFinalVars(&out.Variables))
	}
	if p.Stream {
		request := json.RawMessage(jrpc2.InboundRequest(ctx).ID())
		opts = append(opts, vbash.WithStdout(stream{s, request, "stdout"}), vbash.WithStderr(stream{s, request, "stderr"}))
	}
	return opts
}

// stream sends a script's output to the client as it is written.
type stream struct {
	server  *server
	request json.RawMessage
	name    string
}

func (s stream) Write(p []byte) (int, error) {
	return len(p), s.server.rpc.Notify(context.Background(), "output", map[string]any{"request": s.request, "stream": s.name, "data": data(p)})
}

func (s *server) cancel(_ context.Context, p struct{ Request json.RawMessage }) (any, error) {
	s.rpc.CancelRequest(string(p.Request))
	return nil, nil
}

// appendArgs adds words to the first simple command of a script. One that does not parse
// is left for the shell to report.
func appendArgs(ctx context.Context, script string, args []string) (_ string, err error) {
	defer budget.Catch(&err)
	tree, errSyntax := syntaxtree.Parse(budget.NewMeter(ctx), script)
	if errSyntax != nil {
		return script, nil
	}
	return tree.Rewrite(func() error {
		for node := range syntax.Preorder(tree.File) {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
				for _, arg := range args {
					call.Args = append(call.Args, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: quote.Always(arg)}}})
				}
				return nil
			}
		}
		return invalid("the script has no command to take the arguments")
	})
}

const statusLimit = 126

var errTooManyCommands = errors.New("too many commands")

// allowanceKey is the key in a run's context of how many more commands it may start.
type allowanceKey struct{}

func (f *family) countingCommands(ctx context.Context) context.Context {
	if f.maxCommands <= 0 {
		return ctx
	}
	left := new(atomic.Int64)
	left.Store(f.maxCommands)
	return context.WithValue(ctx, allowanceKey{}, left)
}

// countCommand is the middleware behind the limit on commands.
func countCommand(ctx context.Context, _ vbash.Call, next func() int) error {
	if left, ok := ctx.Value(allowanceKey{}).(*atomic.Int64); ok && left.Add(-1) < 0 {
		budget.From(ctx).Stop(errTooManyCommands)
		return nil
	}
	next()
	return nil
}
