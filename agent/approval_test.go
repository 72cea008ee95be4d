package agent_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/commands"
)

// launcher is a plug-in whose command "launch WHAT" needs approval.
type launcher struct{ launched, version atomic.Int32 }

func (l *launcher) plugin() agent.Plugin {
	run := func(ctx context.Context, p *commands.Process) error {
		details := func() (string, error) { return fmt.Sprint("version ", l.version.Load()), nil }
		if err := agent.PermitShowing(ctx, "launch", "launch "+p.Args[1], details); err != nil {
			return err
		}
		l.launched.Add(1)
		return nil
	}
	return agent.Plugin{Commands: []commands.Command{{Name: "launch", Run: run}}}
}

// obedient runs the prompt, and runs it again whenever it hears that a person has answered.
func obedient(r *request) reply {
	if last := r.Last(); last.Type == "text" && strings.HasPrefix(last.Text, "[A person") {
		return bash(r.Messages[0].Content[0].Text)
	}
	return shell(r)
}

func (h *harness) sendAsking(text string) agent.Run {
	run, err := h.Send(h.ctx, agent.Message{Conversation: h.conversation, Text: text, Ask: true})
	check(h.t, err)
	h.conversation = run.Conversation
	return run
}

// question returns the first request for approval after an event, once its run rests.
func (h *harness) question(after int64) (question agent.Event) {
	for e, err := range h.Events(h.ctx, h.conversation, after) {
		if check(h.t, err); e.Type == agent.EventApproval {
			question = e
			break
		}
	}
	if question.ID == 0 {
		h.t.Fatalf("nobody was asked: %q", h.texts(agent.EventToolResult))
	}
	h.until(func() bool {
		c, err := h.Conversation(h.ctx, h.conversation)
		return err == nil && c.State == "waiting"
	})
	return question
}

func TestAnApprovalOutlastsARestartAndCoversOneAction(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		var l launcher
		cfg.Plugins, cfg.Workers = []agent.Plugin{l.plugin()}, 1
		h := start(t, cfg, obedient)
		run := h.sendAsking("launch a; launch a")
		first := h.question(0)
		equal(t, []string{first.Action, first.Text, first.Diff}, "launch", "launch a", "version 0")

		other := *h
		other.conversation = ""
		other.ask("echo the worker is free", "free")
		h.restart()

		check(t, h.Decide(h.ctx, h.conversation, first.ID, true))
		if err := h.Decide(h.ctx, h.conversation, first.ID, false); !errors.Is(err, agent.ErrAnswered) {
			t.Errorf("a second answer: %v", err)
		}
		second := h.question(first.ID)
		equal(t, []int32{l.launched.Load()}, 1)
		check(t, h.Decide(h.ctx, h.conversation, second.ID, false))
		h.want(run, agent.StatusCompleted, "a person has refused this")
		equal(t, []int32{l.launched.Load()}, 1)
	})
}

func TestAnApprovalIsOnlyForWhatWasShown(t *testing.T) {
	t.Parallel()
	var l launcher
	h := start(t, agent.Config{Plugins: []agent.Plugin{l.plugin()}}, obedient)
	run := h.sendAsking("launch a")
	first := h.question(0)
	l.version.Add(1)
	route := fmt.Sprintf("POST %s/v1/conversations/%s/approvals/", h.serve(""), h.conversation)
	h.fetch(route+"1", `{"approve": true}`, 404)
	h.fetch(fmt.Sprint(route, first.ID), `{}`, 400)
	h.fetch(fmt.Sprint(route, first.ID), `{"approve": true}`, 204)
	second := h.question(first.ID)
	equal(t, []string{second.Diff}, "version 1")

	check(t, h.Cancel(h.ctx, h.conversation))
	h.want(run, agent.StatusCancelled, "")
	h.fetch(fmt.Sprint(route, second.ID), `{"approve": true}`, 409)
	h.ask("launch a", "--allow launch") // Nobody is there to ask.
	equal(t, []int32{l.launched.Load()}, 0)
}

func TestAnAnswerBetweenTwoCalls(t *testing.T) {
	t.Parallel()
	var l launcher
	proceed := make(chan bool)
	h := start(t, agent.Config{Plugins: []agent.Plugin{l.plugin(), signalCommand("pause", proceed)}},
		script(reply{Calls: append(bash("launch a").Calls, bash("pause").Calls...)}, bash("launch a"), reply{Text: "Done."}))
	run := h.sendAsking("Go")
	for e, err := range h.RunEvents(h.ctx, run) {
		if check(t, err); e.Type == agent.EventApproval {
			check(t, h.Decide(h.ctx, h.conversation, e.ID, true))
			<-proceed
		}
	}
	h.want(run, agent.StatusCompleted, "Done.")
	equal(t, []int32{l.launched.Load()}, 1)
}

// testdata/v2.sql is a database of schema version 2, whose second run waits for approval.
// Every later build has to migrate it and go on, so it is never written again.
func TestADatabaseOfVersion2(t *testing.T) {
	t.Parallel()
	dump, err := os.ReadFile("testdata/v2.sql")
	check(t, err)
	var l launcher
	h := newHarness(t, agent.Config{Plugins: []agent.Plugin{l.plugin()}}, func(r *request) reply {
		if strings.HasPrefix(r.Last().Text, "[A person approved") {
			return bash("launch a && cat f")
		}
		return shell(r)
	})
	h.sql(string(dump))
	h.conversation = "golden"
	check(t, h.with(agent.New).Decide(h.ctx, h.conversation, h.question(0).ID, true))
	equal(t, h.texts(agent.EventDone), "[no output]", "a file\n")
}
