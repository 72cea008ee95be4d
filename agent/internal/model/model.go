// Package model calls Anthropic's Messages API. No other package imports its SDK.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// The default model for each task.
const (
	Main    = string(anthropic.ModelClaudeSonnet5_6)
	Summary = string(anthropic.ModelClaudeHaiku5_5)
	Judge   = string(anthropic.ModelClaudeOpus5_6)
)

// The reasons for which a reply can end.
const (
	EndTurn      = string(anthropic.StopReasonEndTurn)
	StopSequence = string(anthropic.StopReasonStopSequence)
	ToolUse      = string(anthropic.StopReasonToolUse)
	MaxTokens    = string(anthropic.StopReasonMaxTokens)
	PauseTurn    = string(anthropic.StopReasonPauseTurn)
	Refusal      = string(anthropic.StopReasonRefusal)
	BadSchema    = string(anthropic.StopReasonSchemaEnforcementFailed)
	// TooLong is also the reason when the API turns a request away for its size.
	TooLong = string(anthropic.StopReasonModelContextWindowExceeded)
)

// ErrThinking is wrapped by the error of a request whose thinking blocks the API turned away.
var ErrThinking = errors.New("the model's earlier thinking was not accepted")

// Client is safe for concurrent use.
type Client struct{ sdk anthropic.Client }

// New returns a client. The key and the URL default to those of the environment.
func New(key, baseURL string) (*Client, error) {
	key = strings.TrimSpace(cmp.Or(key, os.Getenv("ANTHROPIC_API_KEY")))
	if key == "" {
		return nil, errors.New("ANTHROPIC_API_KEY is not set, and the agent needs it to call a model")
	}
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(), option.WithEnvironmentProduction(), option.WithAPIKey(key),
		option.WithMaxRetries(0), option.WithoutOpenTelemetry(),
	}
	baseURL = cmp.Or(baseURL, os.Getenv("ANTHROPIC_BASE_URL"))
	if baseURL != "" {
		if u, err := url.Parse(baseURL); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
			return nil, errors.New("ANTHROPIC_BASE_URL is not an http or https URL")
		}
		options = append(options, option.WithBaseURL(baseURL))
	}
	return &Client{anthropic.NewClient(options...)}, nil
}

// Request is one call of a model.
type Request struct {
	Model, System string
	Tools         []Tool
	Messages      []Message
	MaxTokens     int
	Cache         bool // the next request will begin as this one does

	OnText  func(string)                        // gets the text as it comes; may be nil
	OnRetry func(why error, wait time.Duration) // says that the text so far is void; may be nil
}

// Tool describes a tool to a model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

// Reply is a model's whole answer.
type Reply struct {
	ID, Model, Stop string
	StopDetails     json.RawMessage // the API's reasons for a refusal, if it gave any
	Content         []Block
	Usage           Usage
}

// Usage counts tokens. Input leaves out those read from or written to the cache.
type Usage struct{ Input, Output, CacheRead, CacheWrite int }

// Call returns the model's reply, and records a span under the one in ctx.
func (c *Client) Call(ctx context.Context, r Request) (reply Reply, err error) {
	ctx, end := startSpan(ctx, r)
	defer func() { end(reply, err) }()
	var waits backoff
	for {
		reply, err := c.stream(ctx, r)
		switch {
		case err == nil:
			return reply, nil
		case ctx.Err() != nil:
			return Reply{}, context.Cause(ctx)
		case isTooLong(err):
			return Reply{Stop: TooLong}, nil
		case isAboutThinking(err):
			return Reply{}, fmt.Errorf("%w: %w", ErrThinking, err)
		}
		wait, again := waits.after(err)
		if !again {
			return Reply{}, readable(err)
		}
		if r.OnRetry != nil {
			r.OnRetry(readable(err), wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, context.Cause(ctx)
		}
	}
}

// stream makes one try.
func (c *Client) stream(ctx context.Context, r Request) (Reply, error) {
	ctx, watch, stop := untilSilent(ctx)
	defer stop()
	stream := c.sdk.Messages.NewStreaming(ctx, r.params(), watch)
	defer func() { _ = stream.Close() }() // It was only read.
	var message anthropic.Message
	for stream.Next() {
		event := stream.Current()
		if err := message.Accumulate(event); err != nil {
			return Reply{}, err
		}
		if event.Delta.Type == "text_delta" && r.OnText != nil {
			r.OnText(event.Delta.Text)
		}
		if event.Type == "message_stop" {
			return replyOf(message), nil
		}
	}
	return Reply{}, cmp.Or(context.Cause(ctx), stream.Err(), errors.New("the model's reply broke off"))
}

func isAboutThinking(err error) bool {
	e, ok := errors.AsType[*anthropic.Error](err)
	return ok && e.StatusCode == http.StatusBadRequest && (strings.Contains(e.Message, "thinking") || strings.Contains(e.Message, "signature"))
}

func isTooLong(err error) bool {
	e, ok := errors.AsType[*anthropic.Error](err)
	return ok && (e.StatusCode == http.StatusRequestEntityTooLarge ||
		e.StatusCode == http.StatusBadRequest && strings.Contains(e.Message, "prompt is too long"))
}

// params marks two places for the cache: the end of the system prompt, which all
// conversations share, and the end of the request.
func (r Request) params() anthropic.MessageNewParams {
	p := anthropic.MessageNewParams{Model: anthropic.Model(r.Model), MaxTokens: int64(r.MaxTokens), System: []anthropic.TextBlockParam{{Text: r.System}}}
	if r.Cache {
		p.CacheControl, p.System[0].CacheControl = anthropic.NewCacheControlEphemeralParam(), anthropic.NewCacheControlEphemeralParam()
	}
	for _, tool := range r.Tools {
		p.Tools = append(p.Tools, param.Override[anthropic.ToolUnionParam](mustJSON(tool)))
	}
	for _, message := range r.Messages {
		p.Messages = append(p.Messages, param.Override[anthropic.MessageParam](mustJSON(message)))
	}
	return p
}

func replyOf(m anthropic.Message) Reply {
	u := m.Usage
	reply := Reply{ID: m.ID, Model: string(m.Model), Stop: string(m.StopReason),
		Usage: Usage{int(u.InputTokens), int(u.OutputTokens), int(u.CacheReadInputTokens), int(u.CacheCreationInputTokens)}}
	if details := m.StopDetails.RawJSON(); strings.HasPrefix(details, "{") {
		reply.StopDetails = json.RawMessage(details)
	}
	for _, block := range m.Content {
		switch {
		case block.Type == "tool_use":
			reply.Content = append(reply.Content, toolUse(block.ID, block.Name, block.Input))
		case block.Type != "text":
			reply.Content = append(reply.Content, Block(block.RawJSON()))
		case strings.TrimSpace(block.Text) != "": // the API would refuse to take it back
			reply.Content = append(reply.Content, Text(block.Text))
		}
	}
	return reply
}

// Ask puts one question, with no tools, and returns the reply if it is whole.
func (c *Client) Ask(ctx context.Context, model, system, question string) (Reply, error) {
	return c.AskTelling(ctx, model, system, question, nil)
}

// AskTelling is Ask with a Request's OnRetry.
func (c *Client) AskTelling(ctx context.Context, model, system, question string, onRetry func(error, time.Duration)) (Reply, error) {
	reply, err := c.Call(ctx, Request{Model: model, System: system, MaxTokens: 8192, Messages: Append(nil, User, Text(question)), OnRetry: onRetry})
	if err == nil && (reply.Stop != EndTurn || TextOf(reply.Content) == "") {
		err = fmt.Errorf("%s gave no whole answer (stop reason %s)", model, reply.Stop)
	}
	return reply, err
}
