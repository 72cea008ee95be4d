package store

import (
	"context"
	"math"
)

// Summary is what a list shows of a conversation.
type Summary struct {
	Progress
	ID               string
	Created, Updated int64  // in Unix milliseconds
	First            string // the data of its first record, if it has one
	Resting          bool   // it has no job
	Foreign          bool   // only a store of another name works on it
}

const selectSummaries = `SELECT c.id, created, updated, runs, finished, last_event, job = 0, queue <> $1, COALESCE(e.data, '')
	FROM agent_conversations c LEFT JOIN agent_events e ON e.conversation = c.id AND e.id = 1 `

func summaryFields(s *Summary) []any {
	return []any{&s.ID, &s.Created, &s.Updated, &s.Runs, &s.Finished, &s.LastEvent, &s.Resting, &s.Foreign, &s.First}
}

// Summary describes one conversation.
func (s *Store) Summary(ctx context.Context, id string) (Summary, error) {
	found, err := collect(s.db.direct(ctx), summaryFields, selectSummaries+"WHERE c.id = $2", s.queue, id)
	if err != nil {
		return Summary{}, err
	}
	if len(found) == 0 {
		return Summary{}, ErrNotFound
	}
	return found[0], nil
}

// List returns the newest conversations that have a record and come before the given
// one, of which only Created and ID matter. The zero Summary starts the list.
func (s *Store) List(ctx context.Context, before Summary, most int) ([]Summary, error) {
	if before.ID == "" {
		before.Created = math.MaxInt64
	}
	return collect(s.db.direct(ctx), summaryFields,
		selectSummaries+"WHERE runs > 0 AND (created, c.id) < ($2, $3) ORDER BY created DESC, c.id DESC LIMIT $4",
		s.queue, before.Created, before.ID, most)
}

// Delete removes a conversation with all that it holds. A step under way can write no more.
func (s *Store) Delete(ctx context.Context, id string) error {
	defer s.signals.raise(id)
	defer s.signals.raise(cancelSignal(id))
	deleted, err := collect(s.db.direct(ctx), column[string], "DELETE FROM agent_conversations WHERE id = $1 RETURNING id", id)
	if err == nil && len(deleted) == 0 {
		return ErrNotFound
	}
	return err
}

// expire removes the resting conversations whose last event is older than the retention.
func (s *Store) expire(ctx context.Context) error {
	return s.db.direct(ctx).exec("DELETE FROM agent_conversations WHERE queue = $1 AND job = 0 AND updated < NOW - $2",
		s.queue, s.Retention.Milliseconds())
}
