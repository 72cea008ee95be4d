package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent/tools"
)

// mcpServer serves one shell's tools.
type mcpServer struct {
	*transaction
	turn      sync.Mutex        // held by the call that is using the state file
	lastSaved *vbash.Checkpoint // the files as that file has them; nil before the first save
}

func (o *options) runMCP(cfg vbash.Config) int {
	sandbox, err := vbash.New(cfg)
	if err != nil {
		return fail(statusUsage, err)
	}
	s := mcpServer{transaction: o.newTransaction(sandbox, sandbox.NewShell())}
	return s.around(func() (vbash.Result, error) { return vbash.Result{}, s.serve() })
}

// serve uses standard input and output, until the client hangs up or a signal comes.
func (s *mcpServer) serve() error {
	network, notes := "no network", ""
	if len(s.urls) > 0 {
		network = "curl and wget for " + strings.Join(s.urls, ", ")
		notes = "The allowed URLs start with: " + strings.Join(s.urls, " ")
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "vbash", Version: version()}, &mcp.ServerOptions{
		Instructions: "These tools work in a sandbox with " + network + ", starting in " + s.shell.Dir() + ".",
	})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, tool := range tools.New(tools.FromShell(s.shell), tools.Options{Notes: notes, MaxTimeout: s.maxTimeout}) {
		server.AddTool(&mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, OpenWorldHint: new(len(s.urls) > 0)},
		}, s.handler(ctx, tool))
	}
	err := server.Run(ctx, &mcp.StdioTransport{})
	s.turn.Lock() // A call that is still ending must get to save.
	defer s.turn.Unlock()
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// handler ends a call with the server too, which would otherwise wait for it.
func (s *mcpServer) handler(server context.Context, tool tools.Tool) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(server, cancel)()
		result, err := s.call(ctx, tool, req.Params.Arguments)
		if err != nil {
			return nil, err
		}
		content := []mcp.Content{&mcp.TextContent{Text: result.Text}}
		if result.Image != nil {
			content = append([]mcp.Content{&mcp.ImageContent{MIMEType: result.Image.MediaType, Data: result.Image.Data}}, content...)
		}
		return &mcp.CallToolResult{Content: content, IsError: result.IsError}, nil
	}
}

// call runs a tool between a look at the state file and a save, so that a person can
// review and apply the work from another process.
func (s *mcpServer) call(ctx context.Context, tool tools.Tool, input json.RawMessage) (tools.Result, error) {
	if s.state == "" {
		return tool.Call(ctx, input)
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	s.saved.lock()
	defer s.saved.unlock()
	var warning string
	if s.saved.replaced() {
		if err := s.reload(ctx); err != nil {
			return tools.Result{}, prefixed("--state", err)
		}
		warning = s.warnOfJobs(ctx)
	}
	result, err := tool.Call(ctx, input)
	result.Text = warning + result.Text
	if tool.ReadOnly {
		return result, err
	}
	ctx = context.WithoutCancel(ctx)
	s.lastSaved, _ = s.sandbox.Checkpoint(ctx) // Saving reports the same error.
	if errSave := s.saved.save(ctx, s.shell); errSave != nil {
		result.Text += "\n[the call ran, but its work could not be saved: " + errSave.Error() + "]"
		result.IsError = true
	}
	return result, err
}
