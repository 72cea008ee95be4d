package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent/tools"
)

func (o *options) runMCP(cfg vbash.Config) int {
	sandbox, err := vbash.New(cfg)
	if err != nil {
		return fail(statusUsage, err)
	}
	shell := sandbox.NewShell()
	return o.transact(sandbox, shell, func() (vbash.Result, error) { return vbash.Result{}, o.serveMCP(shell) })
}

// serveMCP serves a shell's tools on standard input and output, until the client
// hangs up or a signal comes.
func (o *options) serveMCP(shell *vbash.Shell) error {
	network := "no network"
	if len(o.urls) > 0 {
		network = "curl and wget for " + strings.Join(o.urls, ", ")
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "vbash", Version: version()}, &mcp.ServerOptions{
		Instructions: "These tools work in a sandbox with " + network + ", starting in " + shell.Dir() + ".",
	})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, tool := range tools.New(tools.FromShell(shell), tools.Options{}) {
		server.AddTool(&mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, OpenWorldHint: new(len(o.urls) > 0)},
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
