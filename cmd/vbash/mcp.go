package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent/tools"
)

func (o *options) runMCP(cfg vbash.Config) int {
	if len(o.operands) > 0 || len(o.bash) > 0 || o.json {
		return fail(statusUsage, errors.New("--mcp takes no script, no option of bash's and no --json"))
	}
	sandbox, err := vbash.New(cfg)
	if err != nil {
		return fail(statusUsage, err)
	}
	shell := sandbox.NewShell()
	if err := errors.Join(serveMCP(shell), shell.Close()); err != nil {
		return fail(1, err)
	}
	return 0
}

// serveMCP serves a shell's tools on standard input and output, until the client
// hangs up or a signal comes.
func serveMCP(shell *vbash.Shell) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "vbash", Version: version()}, &mcp.ServerOptions{
		Instructions: "These tools work in a sandbox with no network, starting in " + shell.Dir() + ".",
	})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, tool := range tools.New(tools.FromShell(shell), tools.Options{}) {
		server.AddTool(&mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, OpenWorldHint: new(false)},
		}, mcpHandler(ctx, tool))
	}
	if err := server.Run(ctx, &mcp.StdioTransport{}); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// mcpHandler ends a call with the server too, which would otherwise wait for it.
func mcpHandler(server context.Context, tool tools.Tool) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(server, cancel)()
		result, err := tool.Call(ctx, req.Params.Arguments)
		if err != nil {
			return nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.IsError}, nil
	}
}
