package agent_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/agent"
)

func TestSilenceFailsTheRunAtTheSecondReply(t *testing.T) {
	t.Parallel()
	for want, silent := range map[string]reply{"empty reply": {}, "--max-reply-tokens": {Thinking: "Hm", Stop: "max_tokens"}} {
		h := start(t, agent.Config{}, func(r *request) reply {
			if r.Last().Text == "Speak" {
				return reply{Text: "Yes."}
			}
			return silent
		})
		h.want(h.send("Hi"), agent.StatusFailed, want)
		equal(t, []int{len(h.model.Requests())}, 2)
		h.ask("Speak", "Yes.")
	}
}

func TestARefusedRunLeavesTheModelsView(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{}, func(r *request) reply {
		if strings.Contains(r.Body, "42") {
			return reply{Stop: "refusal", Details: `{"type": "refusal", "category": "cyber", "explanation": "It is the answer."}`}
		}
		return shell(r)
	})
	h.ask("echo before", "before")
	h.want(h.send("echo $((6*7))"), agent.StatusRefused, "(cyber): It is the answer.")
	contains(t, string(h.events(agent.EventReply)[3].StopDetails), "cyber")
	h.ask("echo after", "after")
	contains(t, h.lastRequest().Body, "before", "was refused here")
}

func TestRepeatedRefusalsStartAfresh(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{}, func(r *request) reply {
		if r.Turn() > 0 && strings.Contains(r.Body, "poison") {
			return reply{Stop: "refusal"}
		}
		return reply{Text: "Yes."}
	})
	h.ask("poison", "Yes.")
	for range 3 {
		h.want(h.send("More"), agent.StatusRefused, "")
	}
	h.ask("More", "Yes.")
	h.ask("More", "Yes.")
}

func TestRejectedThinkingIsDropped(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{}, func(r *request) reply {
		if strings.Contains(r.Body, "Stale") {
			return reply{Status: http.StatusBadRequest, Text: "messages.1.content.0: Invalid `signature` in `thinking` block"}
		}
		return reply{Thinking: []string{"Stale", "Fresh", "Fresh"}[r.Turn()], Text: "Yes."}
	})
	for range 3 {
		h.ask("Hi", "Yes.")
	}
	contains(t, h.lastRequest().Body, "Fresh")
}

func TestAFailedSummaryDoesNotStopTheConversation(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{ContextTokens: 1000, SummaryModel: "small"}, func(r *request) reply {
		if r.Model == "small" {
			return reply{Stop: "refusal"}
		}
		return reply{Text: strings.Repeat("Words. ", 150)}
	})
	for i := range 8 {
		h.ask(fmt.Sprint("Question ", i), "Words.")
	}
	contains(t, h.lastRequest().Body, "No summary could be made", "Question 7")
	equal(t, []int{len(h.events(agent.EventSystem))}, 1)
}

func TestAWaitIsAnnouncedAndObeyed(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	h := start(t, agent.Config{}, func(*request) reply {
		if calls.Add(1) < 10 {
			return reply{Status: 529, Text: "Overloaded"}
		}
		return reply{Status: 502, Page: "<html><h1>Bad Gateway</h1></html>", RetryAfter: "300"}
	})
	run := h.send("Hi")
	for e, err := range h.RunEvents(h.ctx, run) {
		if check(t, err); e.RetryAt.Sub(e.Time) > 299*time.Second {
			equal(t, []string{e.Text}, "the model's server, or a proxy before it, answered 502 Bad Gateway")
			check(t, h.CancelRun(h.ctx, run))
		}
	}
	h.want(run, agent.StatusCancelled, "")
	equal(t, []int{len(h.events(agent.EventRetry)), len(h.model.Requests())}, 10, 10)
}

func TestCancellingOneRunSparesTheOthers(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		h := newHarness(t, cfg, shell).with(agent.NewIdle)
		runs := []agent.Run{h.send("echo 1"), h.send("echo 2"), h.send("echo 3")}
		check(t, h.CancelRun(h.ctx, runs[1]))
		equal(t, h.with(agent.New).texts(agent.EventDone), "1\n", "the run was cancelled", "3\n")
	})
}
