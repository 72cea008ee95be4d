package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/vbash-dev/vbash/agent/internal/model"
	"github.com/vbash-dev/vbash/agent/internal/store"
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
	output    string // of the tool that the step called
}

func (a *Agent) work(ctx context.Context, job *store.Step) error {
	log, err := a.logs.read(ctx, job)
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
	if err := s.commit(ctx, o); err != nil {
		return err
	}
	if s.committed != nil {
		s.committed()
	}
	return nil
}

// commit stores the outcome. If a sandbox cannot be stored, the call's changes are
// dropped, and the model is told why.
func (s *step) commit(ctx context.Context, o store.Outcome) error {
	err := s.job.Commit(ctx, o)
	if err == nil || o.Snapshot == nil || errors.Is(err, store.ErrReplaced) {
		return err
	}
	err = s.job.Commit(ctx, o) // A lost connection fails only once.
	if err == nil || errors.Is(err, store.ErrReplaced) {
		return err
	}
	return s.job.Commit(ctx, s.unsaved(err))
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
	if len(s.log.since(EventPrompt).unanswered()) > 0 {
		return store.Outcome{Rests: true}, nil
	}
	if s.needsThread() {
		return s.readThread(ctx), nil
	}
	if kind, count := s.compaction(); kind != "" {
		return s.compact(ctx, kind, count), nil
	}
	if s.log.latest().StopReason == model.TooLong {
		return s.failure(ctx, errors.New("the conversation does not fit the model's context, even compacted")), nil
	}
	return s.callModel(ctx)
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
