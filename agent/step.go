package agent

import (
	"context"
	"errors"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"

	"github.com/vbash-dev/vbash/agent/internal/model"
	"github.com/vbash-dev/vbash/agent/internal/store"
	"github.com/vbash-dev/vbash/agent/internal/tracing"
)

const (
	agentName = "vbash-agent"
	// maxAttempts ends a run with a step that takes its process down each time.
	maxAttempts = 5
)

// step is one try at moving a run on.
type step struct {
	*Agent
	job       *store.Step
	log       transcript
	prompt    entry
	kit       *kit
	committed func() // may be nil
	sandbox   *sandbox
}

func (a *Agent) work(ctx context.Context, job *store.Step) error {
	log, err := readTranscript(ctx, job)
	if err != nil {
		return err
	}
	s := &step{Agent: a, job: job, log: log, prompt: log.last(EventPrompt)}
	s.kit = a.kits.forRun(a.cfg, s.prompt.Time)
	defer func() { s.sandbox.close() }() // unless it was kept, it is ahead of the database
	if job.Attempt > 1 {
		if err := job.Append(ctx, s.record(Event{Type: EventRetry, Text: "the step was interrupted"}, private{})); err != nil {
			return err
		}
	}
	ctx = a.tracer.Enter(ctx, s.prompt.Trace, job.Conversation)
	o, err := s.do(ctx)
	if err != nil {
		return err
	}
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, context.DeadlineExceeded), errors.Is(cause, store.ErrReplaced):
		return cause
	case cause != nil && !errors.Is(cause, store.ErrCancelled):
		return errors.Join(context.Canceled, cause) // the agent is closing, and the step may have been cut short
	}
	if a.beforeCommit != nil {
		a.beforeCommit(s)
	}
	if err := job.Commit(ctx, o); err != nil {
		return err
	}
	if s.committed != nil {
		s.committed()
	}
	return nil
}

// do decides what the step is, and does it. An error is one that another try may not meet.
func (s *step) do(ctx context.Context) (store.Outcome, error) {
	if status, text := s.ending(); status != "" {
		return s.finish(ctx, status, text)
	}
	if s.job.Attempt > maxAttempts {
		return s.failure(ctx, fmt.Errorf("a step was interrupted %d times, so it is given up", maxAttempts)), nil
	}
	if calls := s.log.pending(); len(calls) > 0 {
		return s.callTool(ctx, calls[0].Event)
	}
	if kind, count := s.compaction(); kind != "" {
		return s.compact(ctx, kind, count), nil
	}
	if s.log.latest().StopReason == model.TooLong {
		return s.failure(ctx, errors.New("the conversation does not fit the model's context, even compacted")), nil
	}
	return s.callModel(ctx)
}

// ending returns the run's status and last words, if it is over.
func (s *step) ending() (status, text string) {
	run, latest := s.log.since(EventPrompt), s.log.latest()
	switch latest.StopReason {
	case model.EndTurn, model.StopSequence, model.ToolUse: // a reply that has calls is not the latest entry
		return StatusCompleted, s.log.answer()
	case model.Refusal:
		return StatusRefused, "the model refused to go on"
	case "", model.MaxTokens, model.PauseTurn, model.BadSchema, model.TooLong:
	default:
		return StatusFailed, fmt.Sprintf("the model stopped for a reason that this build does not know: %q", latest.StopReason)
	}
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

func (s *step) finish(ctx context.Context, status, text string) (store.Outcome, error) {
	o := store.Outcome{EndsRun: true}
	for i, call := range s.log.pending() {
		why := "Not run, since the run ended first."
		if i == 0 && len(s.earlierEffects()) > 0 {
			why = s.unknownOutcome().Error()
		}
		o.Records = append(o.Records, s.result(call.Event, why, true, ""))
	}
	done := Event{Type: EventDone, Status: status, Text: text, Usage: s.log.since(EventPrompt).usage()}
	if s.prompt.ReplyTo != "" {
		if again, err := s.postToSlack(ctx, done); again {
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

func (s *step) traceRun(ctx context.Context, done Event) {
	span := tracing.StartRun(ctx, "invoke_agent "+agentName, s.prompt.Time)
	defer span.End()
	span.SetAttributes(attribute.String("gen_ai.operation.name", "invoke_agent"), attribute.String("gen_ai.agent.name", agentName),
		attribute.String("gen_ai.provider.name", "anthropic"), attribute.String("gen_ai.request.model", s.cfg.Model),
		attribute.Int("gen_ai.usage.input_tokens", done.Usage.Input+done.Usage.CacheRead+done.Usage.CacheWrite),
		attribute.Int("gen_ai.usage.output_tokens", done.Usage.Output), attribute.String("vbash.run.status", done.Status))
	if done.Status != StatusCompleted && done.Status != StatusCancelled {
		span.SetAttributes(attribute.String("error.type", done.Status))
		span.SetStatus(codes.Error, done.Text)
	}
}

// failure makes the next step end the run. If ctx has ended, that is the reason instead.
func (s *step) failure(ctx context.Context, err error) store.Outcome {
	if ctx.Err() != nil {
		return store.Outcome{}
	}
	return outcome(s.record(Event{Type: EventError, Text: err.Error()}, private{}))
}

func (s *step) record(e Event, p private) store.Record {
	e.Run = s.job.Run
	return encode(e, p)
}

func outcome(records ...store.Record) store.Outcome { return store.Outcome{Records: records} }
