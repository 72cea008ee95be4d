// Package agent runs a model in a loop over a vbash sandbox, durably.
//
// A conversation is a log of [Event]s in SQLite or Postgres. Each message starts a
// run, and each step of a run, such as one call of the model or of a tool, is a job
// that commits its events, the sandbox's changes and the next job together. So any
// process can go on with any conversation, and a crash loses only the step under way.
//
// The agent knows no product. A [Plugin] brings the commands, tools and skills of one.
package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/agent/internal/model"
	"github.com/vbash-dev/vbash/agent/internal/store"
	"github.com/vbash-dev/vbash/agent/internal/tracing"
)

// Errors that the methods of [Agent] wrap.
var (
	ErrNotFound = store.ErrNotFound // there is no such conversation
	ErrInvalid  = errors.New("invalid message")
)

const maxMessageBytes = 100 << 10

// Agent works on conversations from New until Close. It is safe for concurrent use.
type Agent struct {
	cfg       Config
	kits      kits
	model     *model.Client
	store     *store.Store
	tracer    *tracing.Tracer
	sandboxes sandboxes
	logs      logs
	close     func() error

	beforeCommit func(*step) // where tests crash; may be nil
}

// New opens the database, migrates it, and starts the workers, which go on with any
// run that was left unfinished. It exports traces if the OTEL_* variables say so.
func New(ctx context.Context, cfg Config) (*Agent, error) {
	a, err := open(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if err := a.store.Start(); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func open(ctx context.Context, cfg Config) (a *Agent, err error) {
	a = &Agent{cfg: cfg.withDefaults()}
	a.sandboxes.idle = a.cfg.Idle
	if err := a.cfg.check(); err != nil {
		return nil, err
	}
	a.model, err = model.New(cfg.APIKey, cfg.BaseURL)
	if err != nil {
		return nil, err
	}
	a.kits.current, err = newKit(cfg)
	if err != nil {
		return nil, err
	}
	a.tracer, err = tracing.FromEnv(ctx, agentName)
	if err != nil {
		return nil, err
	}
	a.store, err = store.Open(ctx, store.Config{
		URL: cfg.DatabaseURL, Dir: cfg.DataDir, Name: cfg.Name, Workers: a.cfg.Workers, Lease: a.cfg.Lease, Logger: a.cfg.Logger, Work: a.work,
		Retention: cfg.Retention,
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the database: %w", err), a.tracer.Close())
	}
	a.close = sync.OnceValue(func() error {
		defer a.sandboxes.clear()
		err := a.store.Close()
		if err := a.tracer.Close(); err != nil {
			a.cfg.Logger.Warn("sending traces", "error", err)
		}
		return err
	})
	return a, nil
}

func defaultLogger() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

// Close stops the workers. A step that does not end within two seconds is left to
// another process, or to the next start.
func (a *Agent) Close() error { return a.close() }

// Message is what a user says.
type Message struct {
	Conversation string // empty starts one
	Text         string
	// Key makes a repeat harmless: a second message with a conversation's same key
	// is dropped, and gets the first one's run.
	Key string
	// Ask says that a person is there to answer with [Agent.Decide]. An action outside
	// [Config.Allow] then makes the run wait for that, where it would otherwise be refused.
	Ask bool

	replyTo, joinedAt string
}

// Run is the work that one message asks for.
type Run struct {
	Conversation string `json:"conversation"`
	Number       int    `json:"run"` // from 1 in each conversation
}

// Start makes a conversation with no message, and returns its id.
func (a *Agent) Start(ctx context.Context) (string, error) {
	id := strings.ToLower(rand.Text())
	return id, a.store.Create(ctx, id)
}

// Send stores a message and returns. Its run begins when those before it have ended.
func (a *Agent) Send(ctx context.Context, m Message) (run Run, err error) {
	switch {
	case strings.TrimSpace(m.Text) == "":
		return Run{}, fmt.Errorf("%w: it has no text", ErrInvalid)
	case len(m.Text) > maxMessageBytes:
		return Run{}, fmt.Errorf("%w: it is over %d KiB", ErrInvalid, maxMessageBytes>>10)
	case m.Conversation == "":
		m.Conversation, err = a.Start(ctx)
	default:
		err = checkID(m.Conversation)
	}
	if err != nil {
		return Run{}, err
	}
	number, err := a.store.AddRun(ctx, m.Conversation, m.Key, func(run int) store.Record {
		p := private{Allow: a.cfg.Allow, Ask: m.Ask, ReplyTo: m.replyTo, JoinedAt: m.joinedAt, Trace: a.tracer.Reserve()}
		return encode(Event{Type: EventPrompt, Run: run, Text: m.Text}, p)
	})
	return Run{m.Conversation, number}, err
}

// checkID keeps from the database what it could not even compare.
func checkID(id string) error {
	if len(id) > 200 || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return ErrNotFound
	}
	return nil
}

// Cancel stops a conversation's run and those that wait behind it, wherever they are
// being worked on. Each still ends with an [EventDone].
func (a *Agent) Cancel(ctx context.Context, conversation string) error {
	if err := checkID(conversation); err != nil {
		return err
	}
	return a.store.Cancel(ctx, conversation, 0)
}

// cancelRun is [Agent.Cancel] for one run. Those before and behind it go on.
func (a *Agent) cancelRun(ctx context.Context, run Run) error {
	if _, err := a.promptOf(ctx, run); err != nil {
		return err
	}
	return a.store.Cancel(ctx, run.Conversation, run.Number)
}
