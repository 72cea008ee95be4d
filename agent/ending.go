package agent

import (
	"context"
	"encoding/json"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"

	"github.com/vbash-dev/vbash/agent/internal/model"
	"github.com/vbash-dev/vbash/agent/internal/store"
	"github.com/vbash-dev/vbash/agent/internal/tracing"
	"github.com/vbash-dev/vbash/agent/tools"
)

// ending returns the run's status and last words, if it is over.
func (s *step) ending() (status, text string) {
	if status, text := s.endingByReply(); status != "" {
		return status, text
	}
	run, latest := s.log.since(EventPrompt), s.log.latest()
	usage := run.usage()
	switch {
	case latest.Type == EventError:
		return StatusFailed, latest.Text
	case s.job.Cancelled:
		return StatusCancelled, "the run was cancelled"
	case len(s.log.pending()) > 0:
	case len(run.only(EventReply)) >= s.cfg.MaxTurns:
		return StatusCapped, fmt.Sprintf("the run reached its cap of %d turns; send another message to go on", s.cfg.MaxTurns)
	case usage.Input+usage.CacheWrite+usage.Output >= s.cfg.MaxTokens:
		return StatusCapped, fmt.Sprintf("the run reached its cap of %d tokens; send another message to go on", s.cfg.MaxTokens)
	}
	return "", ""
}

func (s *step) endingByReply() (status, text string) {
	switch latest := s.log.latest(); latest.StopReason {
	case model.EndTurn, model.StopSequence, model.ToolUse: // A reply that has calls is not the latest entry.
		if answer := s.log.answer(); answer != "" {
			return StatusCompleted, answer
		}
		if s.log.silentTwice() {
			return StatusFailed, "the model gave an empty reply, and another when it was asked again"
		}
	case model.MaxTokens:
		if s.log.silentTwice() {
			return StatusFailed, fmt.Sprintf("the model twice gave no reply within its limit of %d tokens, thinking included; "+
				"raise --max-reply-tokens (Config.MaxReplyTokens)", s.cfg.MaxReplyTokens)
		}
	case model.Refusal:
		return StatusRefused, refusalText(latest.StopDetails)
	case "", model.PauseTurn, model.BadSchema, model.TooLong:
	default:
		return StatusFailed, fmt.Sprintf("the model stopped for a reason that this build does not know: %q", latest.StopReason)
	}
	return "", ""
}

// silentTwice reports whether the run's last two replies had neither text nor calls.
func (t transcript) silentTwice() bool {
	silent := 0
	for _, reply := range t.since(EventPrompt).only(EventReply) {
		if len(reply.spoken) > 0 {
			silent = 0
		} else if reply.isFinal() || reply.StopReason == model.MaxTokens {
			silent++
		}
	}
	return silent >= 2
}

// isFinal reports whether the model meant to end its turn with this reply.
func (e entry) isFinal() bool {
	return e.StopReason == model.EndTurn || e.StopReason == model.StopSequence || e.StopReason == model.ToolUse
}

func refusalText(stopDetails json.RawMessage) string {
	var details struct{ Category, Explanation string }
	_ = json.Unmarshal(stopDetails, &details) // The API may give none.
	text := "the model refused to go on"
	if details.Category != "" {
		text += " (" + details.Category + ")"
	}
	if details.Explanation != "" {
		text += ": " + details.Explanation
	}
	return text
}

func (s *step) finish(ctx context.Context, status, text string) (store.Outcome, error) {
	o := store.Outcome{EndsRun: true}
	for i, call := range s.log.pending() {
		why := "Not run, since the run ended first."
		if i == 0 && len(s.earlierEffects()) > 0 {
			why = s.unknownOutcome().Error()
		}
		o.Records = append(o.Records, s.result(call.Event, tools.Result{Text: why, IsError: true}, ""))
	}
	if status == StatusRefused && s.log.refusedThrice(s.job.Run) {
		o.Records = append(o.Records, s.record(Event{Type: EventSummary, Text: freshStart}, private{Through: s.log.latest().ID}))
	}
	done := Event{Type: EventDone, Status: status, Text: text, Usage: s.log.since(EventPrompt).usage()}
	if s.prompt.ReplyTo != "" {
		err := s.postToSlack(ctx, done)
		if err != nil && ctx.Err() != nil {
			return o, err
		} else if err != nil {
			s.cfg.Logger.Error("answering in Slack", "conversation", s.job.Conversation, "error", err)
			o.Records = append(o.Records, s.record(Event{Type: EventError, Text: "answering in Slack: " + err.Error()}, private{}))
		}
	}
	o.Records = append(o.Records, s.record(done, private{}))
	s.committed = func() { s.traceRun(ctx, done) }
	return o, nil
}

const freshStart = "The earlier conversation is left out, because several requests in a row were refused. Its files are still in the sandbox."

// refusedThrice suggests that the cause lies in an earlier run, which is still in view.
func (t transcript) refusedThrice(run int) bool {
	refused := t.refusedRuns()
	return refused[run-1] && refused[run-2]
}

// traceRun leaves the tokens to the chat spans, since a viewer adds up all of a trace's.
func (s *step) traceRun(ctx context.Context, done Event) {
	span := tracing.StartRun(ctx, "invoke_agent "+agentName, s.prompt.Time)
	defer span.End()
	span.SetAttributes(attribute.String("gen_ai.operation.name", "invoke_agent"), attribute.String("gen_ai.agent.name", agentName),
		attribute.String("gen_ai.provider.name", "anthropic"), attribute.String("gen_ai.request.model", s.cfg.Model),
		attribute.String("vbash.run.status", done.Status))
	if tracing.CapturesContent(ctx) {
		span.SetAttributes(model.InputAttribute(model.Append(nil, model.User, s.prompt.spoken...)),
			model.OutputAttribute([]model.Block{model.Text(done.Text)}, done.Status))
	}
	if done.Status != StatusCompleted && done.Status != StatusCancelled {
		span.SetAttributes(attribute.String("error.type", done.Status))
		span.SetStatus(codes.Error, done.Text)
	}
}
