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
	g := guard{s.prompt.Allow, s, call.CallID, &approvals{run: s.log.since(EventPrompt)}}
	ctx = context.WithValue(countCommands(ctx), guardKey{}, g)
	result, err := s.runTool(ctx, call)
	requests := g.approvals.close()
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
	if tracing.CapturesContent(ctx) {
		span.SetAttributes(attribute.String("gen_ai.tool.call.arguments", string(call.Input)), attribute.String("gen_ai.tool.call.result", result.Text))
	}
	s.output = result.Text
	diff, err := s.saveSandbox(context.WithoutCancel(ctx), &o)
	if err != nil {
		return s.unsaved(err), nil
	}
	o.Records = []store.Record{s.result(call, result, diff)}
	for _, request := range requests {
		o.Records = append(o.Records, s.record(request.Event, request.private))
	}
	return o, nil
}

func (s *step) saveSandbox(ctx context.Context, o *store.Outcome) (diff string, _ error) {
	if s.sandbox == nil {
		return "", nil
	}
	if err := s.sandbox.save(ctx, o); err != nil {
		return "", err
	}
	s.committed = func() {
		s.sandboxes.keep(s.job.Conversation, s.sandbox)
		s.sandbox = nil
	}
	return s.sandbox.diff(ctx), nil
}

// unsaved is the outcome of a call whose sandbox could not be stored. That sandbox is
// not kept, so the next call gets the one from before.
func (s *step) unsaved(cause error) store.Outcome {
	s.cfg.Logger.Error("storing a sandbox", "conversation", s.job.Conversation, "error", cause)
	s.committed = nil
	text := fmt.Sprintf("The call ran, but the sandbox could not be stored afterwards: %v. Its files and its shell are back as they were before the call. "+
		"Whatever the call did outside the sandbox stands. Its output was:\n%s", cause, s.output)
	return outcome(s.result(s.log.pending()[0].Event, tools.Result{Text: text, IsError: true}, ""))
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

func (s *step) result(call Event, r tools.Result, diff string) store.Record {
	e := Event{Type: EventToolResult, CallID: call.CallID, Tool: call.Tool, Text: r.Text, IsError: r.IsError, Diff: diff}
	return s.record(e, private{Image: (*model.Image)(r.Image)})
}
