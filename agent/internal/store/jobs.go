package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// stepArgs asks for a conversation's next step, whatever that is by then.
type stepArgs struct {
	Conversation string `json:"conversation"`
}

func (stepArgs) Kind() string { return "agent_step" }

func (s *Store) newClient() (*river.Client[*sql.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(s.work))
	return river.NewClient(s.db.driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{s.queue: {MaxWorkers: s.Workers}}, Logger: s.Logger,
		FetchCooldown: time.Millisecond, FetchPollInterval: 100 * time.Millisecond,
		JobTimeout: 30 * time.Minute, SoftStopTimeout: 2 * time.Second,
		CompletedJobRetentionPeriod: time.Minute,
		MaxAttempts:                 1, // a new job takes the place of one that failed
	})
}

// enqueue makes a new job the conversation's own, which shuts out the one before.
func (s *Store) enqueue(q querier, c *conversation) error {
	inserted, err := s.jobs.InsertTx(q.ctx, q.tx, stepArgs{c.id}, &river.InsertOpts{Queue: c.queue})
	if err == nil {
		c.job = inserted.Job.ID
	}
	return err
}

func (s *Store) work(ctx context.Context, job *river.Job[stepArgs]) error {
	step := &Step{Conversation: job.Args.Conversation, store: s, job: job}
	err := step.claim(ctx)
	if err == nil {
		err = s.hold(ctx, step)
	}
	switch {
	case err == nil || errors.Is(err, ErrReplaced):
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return step.release(ctx)
	}
	s.Logger.Error("a step failed, and will be tried again", "conversation", step.Conversation, "error", err)
	return err
}

// hold does a step's work while it renews its lease.
func (s *Store) hold(ctx context.Context, step *Step) error {
	working, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	cancelled, stopWatching := s.signals.watch(cancelSignal(step.Conversation))
	defer stopWatching()
	done := make(chan struct{})
	var heart sync.WaitGroup
	defer heart.Wait()
	defer close(done)
	heart.Go(func() {
		beat := time.NewTicker(min(s.Lease/5, time.Second))
		defer beat.Stop()
		for {
			select {
			case <-done:
				return
			case <-beat.C:
			case <-cancelled:
			}
			// Any other error may pass. If it does not, the lease runs out.
			if err := step.renew(ctx); errors.Is(err, ErrReplaced) || errors.Is(err, ErrCancelled) {
				interrupt(err)
			}
		}
	})
	return s.Work(working, step)
}

// repeat does a chore at once, and then at intervals until ctx ends.
func (s *Store) repeat(ctx context.Context, interval time.Duration, what string, chore func(context.Context) error) {
	for {
		if err := chore(ctx); err != nil && ctx.Err() == nil {
			s.Logger.Error(what, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// rescue replaces each job whose lease has run out, unless it is only waiting for a worker.
func (s *Store) rescue(ctx context.Context) error {
	ids, err := collect(s.db.direct(ctx), column[string],
		"SELECT id FROM agent_conversations WHERE job <> 0 AND lease_until < NOW AND queue = $1", s.queue)
	for _, id := range ids {
		err = errors.Join(err, s.update(ctx, id, func(q querier, c *conversation) (bool, error) {
			if c.job == 0 || !c.expired {
				return false, nil
			}
			job, err := s.jobs.JobGetTx(ctx, q.tx, c.job)
			if err == nil && job.State == rivertype.JobStateAvailable || err != nil && !errors.Is(err, river.ErrNotFound) {
				return true, err
			}
			return true, s.enqueue(q, c)
		}))
	}
	return err
}
