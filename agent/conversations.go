package agent

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/agent/internal/store"
)

// Conversation is the title and the state of a conversation, without its events.
type Conversation struct {
	ID      string    `json:"conversation"`
	Title   string    `json:"title"` // the start of its first prompt
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// State is "idle", "working", or "waiting" for a person's approval.
	State     string `json:"state"`
	Finished  int    `json:"finished"`   // counts the runs that have ended
	LastEvent int64  `json:"last_event"` // the ID of its newest event
	// Foreign says that only an agent with another [Config.Name] can go on with it.
	Foreign bool `json:"foreign,omitempty"`
}

const (
	maxPage       = 100
	maxTitleBytes = 120
)

// Conversations lists at most limit conversations that have a message, newest first.
// The limit is from 1 to 100. The cursor is empty for the first page, and else the next
// that the page before returned. After the last page next is empty.
func (a *Agent) Conversations(ctx context.Context, cursor string, limit int) (page []Conversation, next string, _ error) {
	if limit < 1 || limit > maxPage {
		return nil, "", requestError(fmt.Sprintf("the limit must be from 1 to %d", maxPage))
	}
	before, err := parseCursor(cursor)
	if err != nil {
		return nil, "", err
	}
	found, err := a.store.List(ctx, before, limit+1)
	if len(found) > limit {
		found = found[:limit]
		next = fmt.Sprint(found[limit-1].Created, ".", found[limit-1].ID)
	}
	page = make([]Conversation, len(found))
	for i, summary := range found {
		page[i] = describe(summary)
	}
	return page, next, err
}

// requestError is an [ErrInvalid] that is not about a message.
type requestError string

func (e requestError) Error() string        { return string(e) }
func (e requestError) Is(target error) bool { return target == ErrInvalid }

func parseCursor(cursor string) (store.Summary, error) {
	created, id, _ := strings.Cut(cursor, ".")
	milliseconds, err := strconv.ParseInt(created, 10, 64)
	if cursor != "" && (err != nil || id == "" || checkID(id) != nil) {
		return store.Summary{}, requestError("the cursor is not one that a page gave")
	}
	return store.Summary{Created: milliseconds, ID: id}, nil
}

// Conversation returns the conversation with that id, or [ErrNotFound].
func (a *Agent) Conversation(ctx context.Context, id string) (Conversation, error) {
	if err := checkID(id); err != nil {
		return Conversation{}, err
	}
	summary, err := a.store.Summary(ctx, id)
	return describe(summary), err
}

func describe(s store.Summary) Conversation {
	first, _ := decode(s.ID, store.Record{Data: s.First}) // Without a sound prompt there is no title.
	c := Conversation{
		ID: s.ID, Title: clip(strings.Join(strings.Fields(first.Text), " "), maxTitleBytes), Foreign: s.Foreign,
		Finished: s.Finished, LastEvent: s.LastEvent,
		Created: time.UnixMilli(s.Created).UTC(), Updated: time.UnixMilli(s.Updated).UTC(), State: "working",
	}
	if s.Finished == s.Runs {
		c.State = "idle"
	} else if s.Resting {
		c.State = "waiting"
	}
	return c
}

// Delete removes a conversation, with its events and its files, and stops its run.
func (a *Agent) Delete(ctx context.Context, id string) error {
	if err := checkID(id); err != nil {
		return err
	}
	defer func() { a.sandboxes.take(id).close() }()
	return a.store.Delete(ctx, id)
}
