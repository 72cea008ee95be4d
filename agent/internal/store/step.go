package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// These are the causes with which a step's context ends, besides the store's closing.
var (
	ErrCancelled = errors.New("the run was cancelled")
	// ErrReplaced is also the error of a write by a step that has no more right to.
	ErrReplaced = errors.New("the step has ended, or another worker has taken it over")
)

// Step is one try at a conversation's next step.
type Step struct {
	Conversation string
	Run          int
	Attempt      int   // from 1
	Cancelled    bool  // before it began
	Sandbox      int64 // the version of the last snapshot's last chunk, or 0
	Created      int64 // when the conversation was

	seen  int64 // the last event when the step began
	store *Store
	job   *river.Job[stepArgs]
}

// Outcome is what a step did.
type Outcome struct {
	Records  []Record
	Snapshot []byte // if not nil, its chunks get the versions after the step's
	Whole    bool   // the snapshot replaces those before it
	EndsRun  bool
	Rests    bool // the run has no next step until an answer, a message or a cancel wakes it
}

// ChunkBytes is the most that a row holds of a snapshot. A database needs several
// times a row's size in memory.
const ChunkBytes = 1 << 20

// Chunks counts the rows that the snapshot takes.
func (o *Outcome) Chunks() int64 { return int64((len(o.Snapshot) + ChunkBytes - 1) / ChunkBytes) }

// write changes the conversation if it is still the step's. The end of ctx does not
// stop it, since what has happened by then has to be recorded.
func (s *Step) write(ctx context.Context, f func(querier, *conversation) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Minute)
	defer cancel()
	err := s.store.update(ctx, s.Conversation, func(q querier, c *conversation) (bool, error) {
		if c.job != s.job.ID {
			return false, ErrReplaced
		}
		return true, f(q, c)
	})
	if errors.Is(err, ErrNotFound) {
		return ErrReplaced
	}
	return err
}

func (s *Step) claim(ctx context.Context) error {
	return s.write(ctx, func(_ querier, c *conversation) error {
		c.attempts++
		s.Run, s.Attempt, s.Cancelled, s.Sandbox = c.Finished+1, c.attempts, c.isCancelled(), c.sandbox
		s.Created, s.seen = c.created, c.LastEvent
		return nil
	})
}

func (s *Step) renew(ctx context.Context) error {
	var cancelled bool
	err := s.write(ctx, func(_ querier, c *conversation) error {
		cancelled = c.isCancelled()
		return nil
	})
	if err == nil && cancelled && !s.Cancelled {
		return ErrCancelled
	}
	return err
}

// release lets another process go on at once. Such tries do not add up.
func (s *Step) release(ctx context.Context) error {
	return s.write(ctx, func(q querier, c *conversation) error {
		c.attempts = max(c.attempts-1, 1)
		return s.store.enqueue(q, c)
	})
}

// Records returns the conversation's records after an ID, except those of one type.
func (s *Step) Records(ctx context.Context, after int64, except string) ([]Record, error) {
	return collect(s.store.db.direct(context.WithoutCancel(ctx)), recordFields,
		"SELECT id, type, data FROM agent_events WHERE conversation = $1 AND id > $2 AND type <> $3 ORDER BY id", s.Conversation, after, except)
}

// Snapshots returns the chunks of the sandbox's last whole snapshot, and then of its deltas.
func (s *Step) Snapshots(ctx context.Context) ([][]byte, error) {
	return collect(s.store.db.direct(context.WithoutCancel(ctx)), column[[]byte],
		"SELECT data FROM agent_snapshots WHERE conversation = $1 ORDER BY version", s.Conversation)
}

// Append stores records now, whatever becomes of the step.
func (s *Step) Append(ctx context.Context, records ...Record) error {
	return s.write(ctx, func(q querier, c *conversation) error { return c.append(q, records...) })
}

// Commit stores the outcome, completes the job and adds the next, all or none.
func (s *Step) Commit(ctx context.Context, o Outcome) error {
	return s.write(ctx, func(q querier, c *conversation) error {
		if err := c.append(q, o.Records...); err != nil {
			return err
		}
		if err := c.addSnapshot(q, o); err != nil {
			return err
		}
		if _, err := river.JobCompleteTx[riverdriver.Driver[*sql.Tx]](q.ctx, q.tx, s.job); err != nil {
			return err
		}
		if o.EndsRun {
			c.Finished++
			c.dropped >>= 1
		}
		c.job, c.attempts = 0, 0
		undisturbed := c.LastEvent == s.seen && !c.isCancelled() // What came meanwhile could not wake it.
		if c.Finished == c.Runs || o.Rests && undisturbed {
			return nil
		}
		return s.store.enqueue(q, c)
	})
}

func (c *conversation) addSnapshot(q querier, o Outcome) error {
	if o.Snapshot == nil {
		return nil
	}
	if o.Whole {
		if err := q.exec("DELETE FROM agent_snapshots WHERE conversation = $1", c.id); err != nil {
			return err
		}
	}
	for chunk := range slices.Chunk(o.Snapshot, ChunkBytes) {
		c.sandbox++
		if err := q.exec("INSERT INTO agent_snapshots VALUES ($1, $2, $3)", c.id, c.sandbox, chunk); err != nil {
			return err
		}
	}
	return nil
}
