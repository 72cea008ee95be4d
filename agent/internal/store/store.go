// Package store keeps conversations in SQLite or Postgres, and runs their steps as
// River jobs. It knows nothing of what an event or a step means.
//
// A conversation has at most one job that may write to it. That job holds a lease,
// and when the lease runs out any process replaces the job. River's own rescue is
// of no use for that, since it waits out the longest time that a step may take.
package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
)

// Errors that callers tell apart.
var (
	ErrNotFound = errors.New("no such conversation")
	ErrForeign  = errors.New("the conversation belongs to an agent with other settings")
	ErrBacklog  = errors.New("too many messages are waiting in this conversation")
	ErrRepeated = errors.New("that has been answered already, or its run has ended")
)

const maxBacklog = 20

// Config says where the data is, and who works on it.
type Config struct {
	URL, Dir string // of Postgres, or else the folder for SQLite
	Name     string // only stores of one name share work
	Workers  int
	Lease    time.Duration
	// Retention is how long a conversation is kept after its last event. Zero is for ever.
	Retention time.Duration
	Logger    *slog.Logger
	// Work does one step, and ends by calling its Commit. If it fails, the step is
	// tried again when the lease has run out.
	Work func(context.Context, *Step) error
}

// Store is safe for concurrent use.
type Store struct {
	Config
	db      *database
	queue   string
	jobs    *river.Client[*sql.Tx]
	signals signals
	stop    context.CancelFunc
	chores  sync.WaitGroup
}

// Record is a stored event. IDs count from 1 in each conversation, with no gaps.
type Record struct {
	ID         int64
	Type, Data string
}

// Open opens the database and migrates it. No step runs before Start.
func Open(ctx context.Context, cfg Config) (s *Store, err error) {
	s = &Store{Config: cfg, queue: "agent_" + digest(cfg.Name)[:16]}
	if cfg.URL != "" {
		s.db, err = openPostgres(ctx, cfg.URL)
	} else {
		s.db, err = openSQLite(cfg.Dir)
	}
	if err != nil {
		return nil, err
	}
	err = s.db.migrate(ctx, cfg.Logger)
	if err == nil {
		s.jobs, err = s.newClient()
	}
	if err != nil {
		return nil, errors.Join(err, s.db.close())
	}
	return s, nil
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Start begins to work on steps, until Close.
func (s *Store) Start() error {
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	if err := s.jobs.Start(ctx); err != nil {
		s.stop()
		s.stop = nil
		return err
	}
	s.chores.Go(func() { s.repeat(ctx, s.Lease/5, "looking for abandoned steps", s.rescue) })
	if s.Retention > 0 {
		s.chores.Go(func() {
			s.repeat(ctx, min(max(s.Retention/10, s.Lease/5), time.Hour), "deleting old conversations", s.expire)
		})
	}
	return nil
}

// Close gives running steps a moment to end, and hands the rest to other processes.
func (s *Store) Close() error {
	if s.stop != nil {
		s.stop()
		s.chores.Wait()
		<-s.jobs.Stopped()
	}
	return s.db.close()
}

// Progress counts a conversation's runs and events.
type Progress struct {
	Runs, Finished int
	LastEvent      int64
}

// conversation is a row of agent_conversations.
type conversation struct {
	Progress
	id, queue           string
	cancelled, attempts int
	sandbox, job        int64
	created, dropped    int64
	expired             bool
}

// isCancelled reports whether the first run that has not ended must stop.
func (c *conversation) isCancelled() bool { return c.cancelled > c.Finished || c.dropped&1 != 0 }

const selectConversation = `SELECT queue, runs, finished, cancelled, attempts, last_event, sandbox, job, created, dropped, lease_until < NOW
	FROM agent_conversations WHERE id = $1`

func (q querier) conversation(statement, id string) (*conversation, error) {
	c := &conversation{id: id}
	err := q.row(statement, id).Scan(&c.queue, &c.Runs, &c.Finished, &c.cancelled, &c.attempts, &c.LastEvent, &c.sandbox, &c.job, &c.created, &c.dropped, &c.expired)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return c, err
}

// update is the one way to change a conversation. It locks the row, so events are
// numbered in the order of their commits, and it renews the lease if f says to.
func (s *Store) update(ctx context.Context, id string, f func(querier, *conversation) (renew bool, _ error)) error {
	defer s.signals.raise(id)
	return s.db.transact(ctx, func(q querier) error {
		c, err := q.conversation(selectConversation+" FOR UPDATE", id)
		if err != nil {
			return err
		}
		renew, err := f(q, c)
		if err != nil {
			return err
		}
		return q.exec(`UPDATE agent_conversations SET runs = $2, finished = $3, cancelled = $4, attempts = $5, last_event = $6,
			sandbox = $7, job = $8, lease_until = CASE WHEN $9 THEN NOW + $10 ELSE lease_until END,
			dropped = $11, updated = CASE WHEN last_event = $6 THEN updated ELSE NOW END WHERE id = $1`,
			id, c.Runs, c.Finished, c.cancelled, c.attempts, c.LastEvent, c.sandbox, c.job, renew, s.Lease.Milliseconds(), c.dropped)
	})
}

func (c *conversation) append(q querier, records ...Record) error {
	for _, r := range records {
		c.LastEvent++
		if err := q.exec("INSERT INTO agent_events VALUES ($1, $2, $3, $4)", c.id, c.LastEvent, r.Type, r.Data); err != nil {
			return err
		}
	}
	return nil
}

// Create makes a conversation, unless it exists.
func (s *Store) Create(ctx context.Context, id string) error {
	return s.db.direct(ctx).exec("INSERT INTO agent_conversations (id, queue, created, updated) VALUES ($1, $2, NOW, NOW) ON CONFLICT DO NOTHING", id, s.queue)
}

// AddRun asks for a run, which begins with the record that first makes, and returns
// its number. If key is not empty and was given before, that earlier run is returned.
func (s *Store) AddRun(ctx context.Context, id, key string, first func(run int) Record) (run int, _ error) {
	err := s.update(ctx, id, func(q querier, c *conversation) (bool, error) {
		if c.queue != s.queue {
			return false, ErrForeign
		}
		if key != "" {
			err := q.row("SELECT run FROM agent_keys WHERE conversation = $1 AND digest = $2", id, digest(key)).Scan(&run)
			if !errors.Is(err, sql.ErrNoRows) {
				return false, err
			}
			if err := q.exec("INSERT INTO agent_keys VALUES ($1, $2, $3)", id, digest(key), c.Runs+1); err != nil {
				return false, err
			}
		}
		if c.Runs-c.Finished > maxBacklog {
			return false, ErrBacklog
		}
		c.Runs++
		run = c.Runs
		if err := c.append(q, first(run)); err != nil {
			return false, err
		}
		return s.wake(q, c)
	})
	return run, err
}

// Cancel marks one run as cancelled, or with 0 every run that has been asked for.
func (s *Store) Cancel(ctx context.Context, id string, run int) error {
	defer s.signals.raise(cancelSignal(id))
	return s.update(ctx, id, func(q querier, c *conversation) (bool, error) {
		if run == 0 {
			c.cancelled = c.Runs
		} else if run > c.Finished && run <= c.Runs {
			c.dropped |= 1 << (run - c.Finished - 1)
		}
		return s.wake(q, c)
	})
}

// Answer adds the one answer to the record with the ID question, if its run is
// under way, and wakes that run.
func (s *Store) Answer(ctx context.Context, id string, run int, question int64, answer Record) error {
	return s.update(ctx, id, func(q querier, c *conversation) (bool, error) {
		key := fmt.Sprint("answer ", question) // No digest has a space.
		added, err := collect(q, column[int], "INSERT INTO agent_keys VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING run", id, key, run)
		if err != nil {
			return false, err
		}
		if len(added) == 0 || run != c.Finished+1 || c.isCancelled() {
			return false, ErrRepeated
		}
		if err := c.append(q, answer); err != nil {
			return false, err
		}
		return s.wake(q, c)
	})
}

// wake gives a job to a run that is resting, and reports whether it did.
func (s *Store) wake(q querier, c *conversation) (bool, error) {
	if c.job != 0 || c.Finished == c.Runs {
		return false, nil
	}
	return true, s.enqueue(q, c)
}

// FirstRecord returns the ID of the record that began a run. Only those have the type kind.
func (s *Store) FirstRecord(ctx context.Context, id string, run int, kind string) (first int64, _ error) {
	progress, err := s.Progress(ctx, id)
	if err != nil {
		return 0, err
	}
	if run < 1 || run > progress.Runs {
		return 0, fmt.Errorf("conversation %s has no run %d", id, run)
	}
	err = s.db.direct(ctx).row("SELECT id FROM agent_events WHERE conversation = $1 AND type = $2 AND id <= $3 ORDER BY id DESC LIMIT 1 OFFSET $4",
		id, kind, progress.LastEvent, progress.Runs-run).Scan(&first)
	return first, err
}

// Progress reports how far a conversation is.
func (s *Store) Progress(ctx context.Context, id string) (Progress, error) {
	c, err := s.db.direct(ctx).conversation(selectConversation, id)
	return c.Progress, err
}

func recordFields(r *Record) []any { return []any{&r.ID, &r.Type, &r.Data} }

// Records returns the next few records after the one with this ID, or none at the end.
func (s *Store) Records(ctx context.Context, id string, after int64) ([]Record, error) {
	return collect(s.db.direct(ctx), recordFields,
		"SELECT id, type, data FROM agent_events WHERE conversation = $1 AND id > $2 ORDER BY id LIMIT 200", id, after)
}

// Watch returns a channel that gets a value when this process has changed the
// conversation. What other processes do has to be polled for.
func (s *Store) Watch(id string) (changed <-chan struct{}, stop func()) { return s.signals.watch(id) }
