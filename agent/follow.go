package agent

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"
)

// Events yields a conversation's events after the one with that ID, as they come,
// until no run is left to work on. An error is the last thing that it yields.
func (a *Agent) Events(ctx context.Context, conversation string, after int64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if err := a.follow(ctx, conversation, after, untilIdle, func(e Event) bool { return yield(e, nil) }); err != nil {
			yield(Event{}, cmp.Or(context.Cause(ctx), err))
		}
	}
}

// RunEvents is [Agent.Events] for one run, from its prompt to its [EventDone].
func (a *Agent) RunEvents(ctx context.Context, run Run) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		prompt, err := a.promptOf(ctx, run)
		if err != nil {
			yield(Event{}, cmp.Or(context.Cause(ctx), err))
			return
		}
		for e, err := range a.Events(ctx, run.Conversation, prompt-1) {
			if err == nil && e.Run != run.Number {
				continue
			}
			if !yield(e, err) || e.Type == EventDone {
				return
			}
		}
	}
}

func (a *Agent) promptOf(ctx context.Context, run Run) (int64, error) {
	if err := checkID(run.Conversation); err != nil {
		return 0, err
	}
	return a.store.FirstRecord(ctx, run.Conversation, run.Number, EventPrompt)
}

// Wait returns the [EventDone] of a run.
func (a *Agent) Wait(ctx context.Context, run Run) (Event, error) {
	for e, err := range a.RunEvents(ctx, run) {
		if err != nil || e.Type == EventDone {
			return e, err
		}
	}
	return Event{}, fmt.Errorf("conversation %s has no run %d", run.Conversation, run.Number)
}

// pollInterval is how soon a reader sees what another process has written.
const pollInterval = 200 * time.Millisecond

// extent is how long a reader follows a conversation.
type extent int

const (
	untilIdle extent = iota
	untilNow
	forever
)

func (a *Agent) follow(ctx context.Context, id string, after int64, until extent, yield func(Event) bool) error {
	if err := checkID(id); err != nil {
		return err
	}
	changed, stop := a.store.Watch(id)
	defer stop()
	for {
		progress, err := a.store.Progress(ctx, id) // This comes first, so that no event follows it unseen.
		if err != nil {
			return err
		}
		for after < progress.LastEvent {
			records, err := a.store.Records(ctx, id, after)
			if err != nil || len(records) == 0 {
				return cmp.Or(err, ErrNotFound)
			}
			for _, record := range records {
				e, err := decode(id, record)
				if err != nil || !yield(e.Event) {
					return err
				}
				after = record.ID
			}
		}
		if until == untilNow || until == untilIdle && progress.Finished == progress.Runs {
			return nil
		}
		select {
		case <-changed:
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
