package agent_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vbash-dev/vbash/agent"
)

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestMCPOverHTTP(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{}, func(r *request) reply {
		if r.Last().Text == "Fail" {
			return reply{Status: http.StatusBadRequest, Text: "no such model"}
		}
		return shell(r)
	})
	url := h.serve("secret") + "/mcp"
	h.fetch("POST "+url, "{}", 401)
	progress := make(chan string, 10)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.Message },
	})
	session, err := client.Connect(h.ctx, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer("secret")}}, nil)
	check(t, err)
	defer func() { _ = session.Close() }()
	h.conversation, err = h.Start(h.ctx)
	check(t, err)
	call := func(ctx context.Context, prompt string) (*mcp.CallToolResult, error) {
		params := &mcp.CallToolParams{Name: "agent", Arguments: map[string]string{"prompt": prompt, "conversation": h.conversation}}
		params.SetProgressToken(prompt)
		return session.CallTool(ctx, params)
	}

	result, err := call(h.ctx, "Fail")
	check(t, err)
	equal(t, []bool{result.IsError}, true)
	contains(t, result.Content[0].(*mcp.TextContent).Text, "did not complete (failed)", "no such model")

	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	go func() { _, _ = call(ctx, "sleep 3000") }()
	equal(t, []string{<-progress}, "bash")
	behind := h.send("echo behind")
	cancel()
	h.want(agent.Run{Conversation: h.conversation, Number: 2}, agent.StatusCancelled, "")
	h.want(behind, agent.StatusCompleted, "behind")
}
