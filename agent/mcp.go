package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type mcpInput struct {
	Prompt       string `json:"prompt" jsonschema:"the task or the question, in plain words"`
	Conversation string `json:"conversation,omitempty" jsonschema:"the conversation of an earlier result, to go on with it"`
}

type mcpOutput struct {
	Answer       string `json:"answer"`
	Status       string `json:"status"`
	Conversation string `json:"conversation"`
}

// ServeMCP offers the agent as one MCP tool, named "agent", on a pair of streams such
// as a process's standard ones. It returns when the client leaves or ctx ends.
func (a *Agent) ServeMCP(ctx context.Context, description string, in io.ReadCloser, out io.WriteCloser) error {
	return a.mcpServer(description).Run(ctx, &mcp.IOTransport{Reader: in, Writer: out})
}

func (a *Agent) mcpServer(description string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: agentName, Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "agent", Description: description}, a.answerMCP)
	return server
}

// mcpHandler speaks streamable HTTP. It leaves the checks on hosts and origins to authorize.
func (a *Agent) mcpHandler() http.Handler {
	server := a.mcpServer(cmp.Or(a.cfg.Description, "Ask an agent that works in a sandbox."))
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		SessionTimeout: time.Hour, DisableLocalhostProtection: true, PropagateRequestCancellation: true,
	})
}

func (a *Agent) answerMCP(ctx context.Context, request *mcp.CallToolRequest, in mcpInput) (*mcp.CallToolResult, mcpOutput, error) {
	run, err := a.Send(ctx, Message{Conversation: in.Conversation, Text: in.Prompt})
	if err != nil {
		return nil, mcpOutput{}, err
	}
	for e, err := range a.RunEvents(ctx, run) {
		switch token := request.Params.GetProgressToken(); {
		case err != nil: // Nobody is left to read the answer.
			return nil, mcpOutput{}, errors.Join(err, a.cancelRun(context.WithoutCancel(ctx), run))
		case e.Type == EventDone:
			return mcpResult(e), mcpOutput{e.Text, e.Status, run.Conversation}, nil
		case token != nil && (e.Type == EventToolCall || e.Type == EventRetry): // This keeps a client from timing out.
			progress := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(e.ID), Message: cmp.Or(e.Tool, e.Text)}
			_ = request.Session.NotifyProgress(ctx, progress)
		}
	}
	return nil, mcpOutput{}, errors.New("the run has gone")
}

// mcpResult spells a failure out, since a client shows only the text of an error.
func mcpResult(done Event) *mcp.CallToolResult {
	if done.Status == StatusCompleted {
		return &mcp.CallToolResult{}
	}
	text := fmt.Sprintf("The run did not complete (%s): %s. Its conversation is %s.", done.Status, done.Text, done.Conversation)
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
