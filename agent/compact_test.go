package agent_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/agent"
)

// The scripted server refuses a call without its result, and thinking whose past has changed.
func TestCompaction(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ tokens, windowBytes int }{"by estimate": {9000, 36_000}, "when the API refuses": {1_000_000, 24_000}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			calls := 0
			h := start(t, agent.Config{ContextTokens: c.tokens, Model: "main", SummaryModel: "small"}, func(r *request) reply {
				switch {
				case r.Model == "small":
					return reply{Text: "The gist."}
				case len(r.Body) > c.windowBytes:
					return reply{Status: http.StatusBadRequest, Text: "prompt is too long: 9 tokens > 8 maximum"}
				}
				if calls++; calls%6 == 0 {
					return reply{Text: "Answered."}
				}
				answer := bash("seq 800")
				answer.Thinking, answer.Text = "Hm.", strings.Repeat("Words. ", 70)
				answer.Calls = append(answer.Calls, bash("true").Calls...)
				return answer
			})
			for i := range 4 {
				h.ask(fmt.Sprint("Question ", i), "Answered.")
			}
			compactions := h.events(agent.EventTrim, agent.EventSummary)
			if len(compactions) == 0 || compactions[0].Type != agent.EventTrim || len(h.events(agent.EventSummary)) == 0 {
				t.Fatalf("want a trim, and later a summary: %+v", compactions)
			}
			last := h.lastRequest()
			contains(t, last.Body, "The gist.", "Question 3", `799\n800`)
			var all string
			for _, r := range h.model.Requests() {
				if all += r.Body; name == "by estimate" && len(r.Body) > c.windowBytes {
					t.Errorf("a request has %d bytes", len(r.Body))
				}
			}
			contains(t, all, "were dropped to save room", `user\u003e\nQuestion 0`)
			if strings.Contains(last.Body, "Question 0") || !strings.HasSuffix(h.texts(agent.EventToolResult)[0], "800\n") {
				t.Error("the model still sees the start, or the log has lost it")
			}
		})
	}
}

func TestThinkingIsDroppedWhenTheSystemPromptChanges(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{}, func(*request) reply { return reply{Thinking: "Hm.", Text: "Yes."} })
	h.ask("One", "Yes.")
	h.cfg.Plugins = []agent.Plugin{{Prompt: "Be brief."}}
	h.restart()
	h.ask("Two", "Yes.")
	h.ask("Three", "Yes.")
	equal(t, []int{len(h.events(agent.EventSystem)), strings.Count(h.lastRequest().Body, "Hm.")}, 2, 1)
}
