package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/vbash-dev/vbash/agent/internal/model"
	"github.com/vbash-dev/vbash/agent/internal/store"
	"github.com/vbash-dev/vbash/agent/internal/tracing"
	"github.com/vbash-dev/vbash/agent/tools"
)

func (s *step) callTool(ctx context.Context, call Event) (o store.Outcome, _ error) {
	ctx, span := tracing.Start(ctx, "execute_tool "+call.Tool, trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "execute_tool"), attribute.String("gen_ai.tool.type", "function"),
		attribute.String("gen_ai.tool.name", call.Tool), attribute.String("gen_ai.tool.call.id", call.CallID)))
	defer span.End()
	ctx = context.WithValue(countCommands(ctx), guardKey{}, guard{s.prompt.Allow, s, call.CallID})
	result, err := s.runTool(ctx, call)
	if retry, ok := errors.AsType[retryable](err); ok {
		return o, retry.error
	}
	if ctx.Err() != nil && err != nil {
		err = errors.New("The run was cancelled during this call, which may have done some of its work.")
	}
	if err != nil {
		result = tools.Result{Text: err.Error(), IsError: true}
	}
	if result.IsError {
		span.SetAttributes(attribute.String("error.type", "tool_error"))
		span.SetStatus(codes.Error, "")
	}
	var diff string
	if s.sandbox != nil {
		if diff, err = s.sandbox.save(context.WithoutCancel(ctx), &o); err != nil {
			return o, fmt.Errorf("saving the sandbox: %w", err)
		}
		s.committed = func() { s.sandboxes.keep(s.job.Conversation, s.sandbox); s.sandbox = nil }
	}
	o.Records = []store.Record{s.result(call, result.Text, result.IsError, diff)}
	return o, nil
}

// retryable is a failure of the database, which is not the model's business.
type retryable struct{ error }

func (s *step) runTool(ctx context.Context, call Event) (tools.Result, error) {
	if !s.repeatable() {
		return tools.Result{}, s.unknownOutcome()
	}
	if reply := s.log.last(EventReply); reply.StopReason == model.MaxTokens && model.Read(reply.Content[len(reply.Content)-1]).ID == call.CallID {
		return tools.Result{}, errors.New("Not run: your reply reached the limit on its length within this call. Do the work in smaller calls.")
	}
	t, ok := s.kit.tools[call.Tool]
	if !ok {
		return tools.Result{}, fmt.Errorf("there is no tool %q; the tools are %s", call.Tool, strings.Join(s.kit.names(), ", "))
	}
	if t.needsSandbox {
		if err := s.openSandbox(ctx); err != nil {
			return tools.Result{}, err
		}
	}
	return t.call(ctx, s.sandbox, call.Input)
}

func (s *step) result(call Event, text string, isError bool, diff string) store.Record {
	return s.record(Event{Type: EventToolResult, CallID: call.CallID, Tool: call.Tool, Text: text, IsError: isError, Diff: diff}, private{})
}
