package agent

import (
	"context"
	"errors"
	"io"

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
	server := mcp.NewServer(&mcp.Implementation{Name: agentName, Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "agent", Description: description}, a.answerMCP)
	return server.Run(ctx, &mcp.IOTransport{Reader: in, Writer: out})
}

func (a *Agent) answerMCP(ctx context.Context, request *mcp.CallToolRequest, in mcpInput) (*mcp.CallToolResult, mcpOutput, error) {
	run, err := a.Send(ctx, Message{Conversation: in.Conversation, Text: in.Prompt})
	if err != nil {
		return nil, mcpOutput{}, err
	}
	for e, err := range a.Events(ctx, run.Conversation, 0) {
		switch token := request.Params.GetProgressToken(); {
		case err != nil: // nobody is left to read the answer
			return nil, mcpOutput{}, errors.Join(err, a.Cancel(context.WithoutCancel(ctx), run.Conversation))
		case e.Run != run.Number:
		case e.Type == EventToolCall && token != nil: // this keeps a client from timing out
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(e.ID), Message: e.Tool})
		case e.Type == EventDone:
			return &mcp.CallToolResult{IsError: e.Status != StatusCompleted}, mcpOutput{e.Text, e.Status, run.Conversation}, nil
		}
	}
	return nil, mcpOutput{}, errors.New("the run has gone")
}
