package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/internal/testing/agenttest"
	"github.com/vbash-dev/vbash/vfs"
)

func TestSeveralCallsInOneReply(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		h := start(t, cfg, script(reply{Thinking: "Hm.", Text: "Let me see.", Calls: []agenttest.Call{
			{Tool: "write_file", Input: `{"path": "a.txt", "content": "one\n"}`},
			{Tool: "edit_file", Input: `{"path": "a.txt", "old_string": "one", "new_string": "two"}`},
			{Tool: "bash", Input: `{"command": "cat a.txt; printf '\\0\\xff'; exit 3"}`},
			{Tool: "teleport", Input: `{}`},
		}}, reply{Text: "Done."}))
		done := h.ask("Go\x00on", "Done.")
		var types []string
		for _, e := range h.events() {
			if e.Type != agent.EventText {
				types = append(types, e.Type)
			}
		}
		equal(t, types, strings.Fields("prompt system reply"+strings.Repeat(" tool_call", 4)+strings.Repeat(" tool_result", 4)+" reply done")...)
		results := h.events(agent.EventToolResult)
		contains(t, results[1].Diff, "+++ b/home/user/a.txt", "-one\n+two\n")
		contains(t, results[2].Text, "two\n", "exit status 3")
		contains(t, results[3].Text, "there is no tool")
		equal(t, []bool{results[1].IsError, results[2].IsError, results[2].Diff == ""}, false, true, true)
		equal(t, []string{strings.Join(h.texts(agent.EventText), "")}, "Let me see.Done.")
		equal(t, []agent.Usage{done.Usage}, agent.Usage{Input: 200, Output: 40, CacheRead: 2000, CacheWrite: 20})
		r := h.lastRequest()
		if r.CacheControl == nil || r.System[0].CacheControl == nil || r.Messages[1].Content[0].Thinking != "Hm." {
			t.Errorf("the request lacks a mark for the cache, or the thinking: %s", r.Body)
		}
	})
}

func TestStopReasons(t *testing.T) {
	t.Parallel()
	touch := []agenttest.Call{{Tool: "bash", Input: `{"command": "echo ran"}`}}
	for name, c := range map[string]struct {
		first        reply
		status, text string
		results      []string
	}{
		"stop_sequence": {reply{Text: "A", Stop: "stop_sequence"}, agent.StatusCompleted, "A", nil},
		"no content":    {reply{Text: " \n"}, agent.StatusCompleted, "B", nil},
		"max_tokens":    {reply{Text: "A", Stop: "max_tokens"}, agent.StatusCompleted, "AB", nil},
		"max_tokens in a call": {reply{Stop: "max_tokens", Calls: append(touch, agenttest.Call{Tool: "bash", Input: `{"command": "rm -r`})},
			agent.StatusCompleted, "B", []string{"ran\n", "Not run: your reply reached the limit on its length within this call. Do the work in smaller calls."}},
		"max_tokens in thought": {reply{Thinking: "Hm", Stop: "max_tokens"}, agent.StatusCompleted, "B", nil},
		"pause_turn":            {reply{Text: "A", Stop: "pause_turn"}, agent.StatusCompleted, "AB", nil},
		"refusal":               {reply{Text: "A", Calls: touch, Stop: "refusal"}, agent.StatusRefused, "refused", nil},
		"bad schema":            {reply{Calls: touch, Stop: "schema_enforcement_failed"}, agent.StatusCompleted, "B", nil},
		"context window":        {reply{Text: "A", Stop: "model_context_window_exceeded"}, agent.StatusFailed, "does not fit", nil},
		"a new one":             {reply{Calls: touch, Stop: "bored"}, agent.StatusFailed, `"bored"`, nil},
		"a bad request":         {reply{Status: http.StatusBadRequest, Text: "no such model"}, agent.StatusFailed, "no such model", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int32
			h := start(t, agent.Config{}, func(*request) reply {
				if calls.Add(1) == 1 {
					return c.first
				}
				return reply{Text: "B"}
			})
			h.want(h.send("First"), c.status, c.text)
			equal(t, h.texts(agent.EventToolResult), c.results...)
			h.ask("Second", "B") // the conversation is still sound
			if kept := strings.Contains(h.lastRequest().Body, "First"); kept == (name == "refusal") {
				t.Errorf("only a refused prompt is to be dropped: %s", h.lastRequest().Body)
			}
		})
	}
}

func TestRetriesOnOverload(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	replies := []reply{{Status: 529}, {Status: 429}, {Text: "Void", Break: "overloaded_error"}, {Text: "Void", Break: "eof"}, {Text: "Whole"}}
	h := start(t, agent.Config{}, func(*request) reply { return replies[calls.Add(1)-1] })
	h.ask("Hi", "Whole")
	var shown string
	for _, e := range h.events(agent.EventText, agent.EventRetry) {
		if shown += e.Text; e.Type == agent.EventRetry {
			shown = ""
		}
	}
	equal(t, append(h.texts(agent.EventReply), shown), "Whole", "Whole")

	h = start(t, agent.Config{}, func(*request) reply { return reply{Status: 529, Text: "Overloaded"} })
	h.want(h.send("Hi"), agent.StatusFailed, "Overloaded")
}

func TestCaps(t *testing.T) {
	t.Parallel()
	for want, cfg := range map[string]agent.Config{"3 turns": {MaxTurns: 3}, "300 tokens": {MaxTokens: 300}} {
		h := start(t, cfg, func(*request) reply { return bash("true") })
		h.want(h.send("Loop"), agent.StatusCapped, want)
		h.want(h.send("Again"), agent.StatusCapped, want)
		equal(t, []int{len(h.model.Requests()), len(h.events(agent.EventToolResult))}, 6, 6)
	}
}

func TestCancelFromAnotherProcess(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		sleeping := make(chan bool, 1)
		cfg.Limits.Timeout = time.Hour
		cfg.Plugins = []agent.Plugin{signalCommand("sleeping", sleeping)}
		h := start(t, cfg, func(r *request) reply {
			switch r.Last().Text {
			case "Talk":
				return reply{Text: "On and on", Midway: func() { <-r.Context.Done() }}
			case "Sleep":
				return reply{Calls: append(bash("echo kept >f; sleeping; sleep 3000").Calls, bash("echo never >f").Calls...)}
			}
			return shell(r)
		}).with(agent.NewIdle)
		talking, waiting := h.send("Talk"), h.send("Wait")
		h.await(agent.EventText) // it is stored while the reply is still open
		check(t, h.Cancel(h.ctx, h.conversation))
		h.want(talking, agent.StatusCancelled, "")
		h.want(waiting, agent.StatusCancelled, "")

		run := h.send("Sleep")
		<-sleeping
		check(t, h.Cancel(h.ctx, h.conversation))
		h.want(run, agent.StatusCancelled, "")
		check(t, h.Cancel(h.ctx, h.conversation)) // this must not reach the next run
		h.ask("cat f", "kept")
	})
}

func TestMessagesWaitTheirTurn(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		h := newHarness(t, cfg, shell).with(agent.NewIdle)
		h.send("x=1; echo $x")
		for range 2 {
			run, err := h.Send(h.ctx, agent.Message{Conversation: h.conversation, Text: "echo $((++x))", Key: "k"})
			check(t, err)
			equal(t, []int{run.Number}, 2)
		}
		h.send("echo $((++x))")
		equal(t, h.with(agent.New).texts(agent.EventDone), "1\n", "2\n", "3\n")
	})
}

func TestSandboxStartsLateAndOutlivesItsMemory(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		var setups atomic.Int32
		cfg.Idle = time.Millisecond
		cfg.Plugins = []agent.Plugin{{Dir: "/work", Skills: oneSkill("tone", "Be kind."), Setup: func(ctx context.Context, files vfs.FS) error {
			if setups.Add(1) == 1 {
				return errors.New("the account is down")
			}
			return vfs.WriteFile(ctx, files, "/work/start", []byte("set up\n"), 0o644)
		}}}
		h := start(t, cfg, func(r *request) reply {
			switch r.Last().Text {
			case "Read":
				return use("skill", `{"name": "tone"}`)
			case "Count": // past a whole snapshot
				var calls []agenttest.Call
				for range 34 {
					calls = append(calls, bash("echo $((++n)) >>log").Calls...)
				}
				return reply{Calls: calls}
			}
			return shell(r)
		})
		h.ask("Read", "Be kind.")
		equal(t, []int32{setups.Load()}, 0)
		h.ask("true", "the account is down")
		h.ask(`cat start; cd /tmp; f() { echo "f $n"; }; trap 'echo trapped >>log' EXIT`, "set up")
		h.ask("Count", "")
		h.until(func() bool { return h.Sandboxes() == 0 })
		h.restart()
		h.ask("f; pwd; wc -l <log; tail -1 /skills/tone/SKILL.md; touch /skills/x", "f 34\n/tmp\n34\nBe kind.\ntouch: cannot touch '/skills/x': Read-only")
		equal(t, []int32{setups.Load()}, 2)
		h.conversation = ""
		h.ask(`ls /tmp | wc -l; echo "[$n]"`, "0\n[]")
	})
}

func TestOddStatesAreRestored(t *testing.T) {
	t.Parallel()
	cfg := agent.Config{Idle: time.Nanosecond}
	cfg.Limits.FileBytes = 1 << 20
	h := start(t, cfg, shell)
	for _, c := range []struct{ before, after, want string }{
		{"mkfifo p; sleep 3000 >p & exec 3>open; echo x >&3", "cat open; test -p p && echo pipe", "x\npipe"},
		{"mkdir gone; cd gone; rmdir ../gone", "cd; pwd", "/home/user"},
		{`readonly r=$'\xff\n'; declare -A m=([a b]=1); printf '\0\1' >$'odd\n\xff'; ln -s nowhere link`, `echo ${#r} ${m[a b]}; cat odd* | wc -c`, "2 1\n2"},
		{"mkdir locked; echo x >locked/f; chmod 0 locked", "chmod 700 locked; cat locked/f", "x"},
		{"yes >full", "rm full; echo freed", "freed"},
		{"set -eu; unset PATH; exit 3", "echo alive", "alive"},
	} {
		h.conversation = ""
		h.ask(c.before, "")
		h.until(func() bool { return h.Sandboxes() == 0 })
		h.ask(c.after, c.want)
	}
}

func TestAStaleSandboxInMemoryIsNotUsed(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{DatabaseURL: agenttest.Postgres(t)}, shell).with(agent.New)
	for i := range 12 { // either agent may take any step
		h.ask("echo $((++n))", fmt.Sprintln(i+1))
	}
}

func oneSkill(name, body string) fstest.MapFS {
	return fstest.MapFS{name + "/SKILL.md": {Data: []byte("---\ndescription: About " + name + ".\n---\n" + body + "\n")}}
}

func TestPluginTools(t *testing.T) {
	t.Parallel()
	tool := agent.Tool{
		Name: "echo", Schema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`),
		Run: func(_ context.Context, _ vfs.FS, input json.RawMessage) (string, error) {
			var in struct{ N int }
			err := json.Unmarshal(input, &in)
			return strings.Repeat("line\n", in.N), err
		},
	}
	h := start(t, agent.Config{Plugins: []agent.Plugin{{Tools: []agent.Tool{tool}}}}, func(r *request) reply {
		if r.Last().Type == "text" {
			return use("echo", r.Last().Text)
		}
		return shell(r)
	})
	h.ask(`{"n": "1"}`, "does not fit the tool's schema")
	h.ask(`{"n": -1}`, "internal error")
	h.ask(`{"n": 100000}`, "the whole is in /tmp/")
}

func TestBadSettingsAndMessages(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "")
	if _, err := agent.New(t.Context(), agent.Config{DataDir: t.TempDir()}); err == nil || !strings.HasPrefix(err.Error(), "ANTHROPIC_API_KEY is not set") {
		t.Errorf("with no key: %v", err)
	}
	h := start(t, agent.Config{DataDir: t.TempDir() + "/a b?c#d%20+é"}, shell)
	for m, want := range map[agent.Message]error{
		{Text: " \n"}: agent.ErrInvalid, {Text: strings.Repeat("x", 200<<10)}: agent.ErrInvalid,
		{Conversation: "nope", Text: "x"}: agent.ErrNotFound, {Conversation: "\x00", Text: "x"}: agent.ErrNotFound,
	} {
		if _, err := h.Send(h.ctx, m); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	h.ask("echo hi", "hi")
	h.cfg.Name = "another account"
	if _, err := h.with(agent.New).Send(h.ctx, agent.Message{Conversation: h.conversation, Text: "x"}); err == nil {
		t.Error("an agent of another name took the conversation over")
	}
}
