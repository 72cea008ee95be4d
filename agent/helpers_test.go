package agent_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/internal/testing/agenttest"
)

type (
	reply   = agenttest.Reply
	request = agenttest.Request
)

var (
	check  = agenttest.Check
	script = agenttest.Script
	bash   = agenttest.Bash
	use    = agenttest.Use
)

func TestMain(m *testing.M) {
	if settings := os.Getenv(workerVariable); settings != "" {
		crashingWorker(settings)
	}
	for _, entry := range os.Environ() { // no test may export to where its user's traces go
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OTEL_") {
			_ = os.Unsetenv(name)
		}
	}
	defer agenttest.StopPostgres()
	m.Run()
}

// onBothDatabases runs a test with settings that name an empty database of each kind.
func onBothDatabases(t *testing.T, test func(*testing.T, agent.Config)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, agent.Config{DataDir: t.TempDir()}) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, agent.Config{DatabaseURL: agenttest.Postgres(t)}) })
}

// harness is an agent, its scripted model and one conversation.
type harness struct {
	*agent.Agent
	t            *testing.T
	ctx          context.Context
	cfg          agent.Config
	model        *agenttest.Model
	conversation string
}

func newHarness(t *testing.T, cfg agent.Config, answer func(*request) reply) *harness {
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	t.Cleanup(cancel)
	h := &harness{t: t, ctx: ctx, cfg: cfg, model: agenttest.NewModel(t, answer)}
	if h.cfg.APIKey, h.cfg.BaseURL = agenttest.Key, h.model.URL; cfg.DataDir == "" {
		h.cfg.DataDir = t.TempDir()
	}
	return h
}

func start(t *testing.T, cfg agent.Config, answer func(*request) reply) *harness {
	return newHarness(t, cfg, answer).with(agent.New)
}

// with gives the harness another agent on the same database.
func (h *harness) with(open func(context.Context, agent.Config) (*agent.Agent, error)) *harness {
	a, err := open(h.ctx, h.cfg)
	check(h.t, err)
	h.t.Cleanup(func() { check(h.t, a.Close()) })
	h.Agent = a
	return h
}

func (h *harness) restart() {
	check(h.t, h.Close())
	h.with(agent.New)
}

func (h *harness) send(text string) agent.Run {
	h.t.Helper()
	run, err := h.Send(h.ctx, agent.Message{Conversation: h.conversation, Text: text})
	check(h.t, err)
	h.conversation = run.Conversation
	return run
}

func (h *harness) want(run agent.Run, status, text string) agent.Event {
	h.t.Helper()
	done, err := h.Wait(h.ctx, run)
	if check(h.t, err); done.Status != status || !strings.Contains(done.Text, text) {
		h.t.Fatalf("run %d is %s, with %q; want %s, with %q\nresults: %q", run.Number, done.Status, done.Text, status, text, h.texts(agent.EventToolResult))
	}
	return done
}

func (h *harness) ask(text, answer string) agent.Event {
	h.t.Helper()
	return h.want(h.send(text), agent.StatusCompleted, answer)
}

// events waits for the conversation to rest, and returns its events of some types, or all.
func (h *harness) events(types ...string) (events []agent.Event) {
	h.t.Helper()
	var last int64
	for e, err := range h.Events(h.ctx, h.conversation, 0) {
		if check(h.t, err); e.ID != last+1 {
			h.t.Fatalf("event %d follows %d", e.ID, last)
		}
		if last = e.ID; len(types) == 0 || slices.Contains(types, e.Type) {
			events = append(events, e)
		}
	}
	return events
}

func (h *harness) texts(kind string) (texts []string) {
	for _, e := range h.events(kind) {
		texts = append(texts, e.Text)
	}
	return texts
}

// await returns once the conversation has an event of a type.
func (h *harness) await(kind string) {
	h.t.Helper()
	for e, err := range h.Events(h.ctx, h.conversation, 0) {
		if check(h.t, err); e.Type == kind {
			return
		}
	}
	h.t.Fatalf("there is no event of type %s", kind)
}

func (h *harness) until(done func() bool) {
	h.t.Helper()
	for ; !done(); time.Sleep(10 * time.Millisecond) {
		check(h.t, h.ctx.Err())
	}
}

func (h *harness) lastRequest() *request {
	requests := h.model.Requests()
	return requests[len(requests)-1]
}

// shell is a model that runs each prompt as a command, and answers with the result.
func shell(r *request) reply {
	if last := r.Last(); last.Type == "text" {
		return bash(last.Text)
	}
	return reply{Text: r.Last().Content}
}

func equal[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.3000q", part, text)
		}
	}
}
