package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/agent/internal/model"
	"github.com/vbash-dev/vbash/agent/internal/store"
)

// transcript is a conversation up to the current run, without streamed text. It is
// in the order of the runs, so a prompt that had to wait stands where its run began.
// The next step follows from it alone.
type transcript []entry

func readTranscript(ctx context.Context, s *store.Step) (transcript, error) {
	records, err := s.Records(ctx, EventText)
	if err != nil {
		return nil, err
	}
	var t transcript
	for _, record := range records {
		e, err := decode(s.Conversation, record)
		if err != nil {
			return nil, err
		}
		if e.Run <= s.Run {
			t = append(t, e)
		}
	}
	slices.SortStableFunc(t, func(a, b entry) int { return cmp.Compare(a.Run, b.Run) })
	return t, nil
}

// lastIndex finds the last entry that has one of the types, or is -1.
func (t transcript) lastIndex(types ...string) int {
	for i, e := range slices.Backward(t) {
		if slices.Contains(types, e.Type) {
			return i
		}
	}
	return -1
}

// last is zero if there is no such entry.
func (t transcript) last(types ...string) entry {
	if i := t.lastIndex(types...); i >= 0 {
		return t[i]
	}
	return entry{}
}

// since returns what follows the last entry that has one of the types.
func (t transcript) since(types ...string) transcript { return t[t.lastIndex(types...)+1:] }

func (t transcript) only(kind string) transcript {
	return slices.DeleteFunc(slices.Clone(t), func(e entry) bool { return e.Type != kind })
}

// latest is the last entry that moved the run on.
func (t transcript) latest() entry {
	return t.last(EventPrompt, EventReply, EventToolCall, EventToolResult, EventTrim, EventSummary, EventError)
}

// pending lists the last reply's calls that have no result yet.
func (t transcript) pending() transcript {
	turn := t.since(EventReply)
	return turn.only(EventToolCall)[len(turn.only(EventToolResult)):]
}

// answer is what the model has said since it last used a tool.
func (t transcript) answer() string {
	var text strings.Builder
	for _, e := range t.since(EventPrompt, EventToolResult).only(EventReply) {
		text.WriteString(model.TextOf(e.Content))
	}
	return text.String()
}

func (t transcript) usage() (sum Usage) {
	for _, e := range t {
		sum = Usage{sum.Input + e.Usage.Input, sum.Output + e.Usage.Output, sum.CacheRead + e.Usage.CacheRead, sum.CacheWrite + e.Usage.CacheWrite}
	}
	return sum
}

// covered counts the entries that the last trim or summary stands for.
func (t transcript) covered(kind string) int {
	through := t.last(kind).Through
	return slices.IndexFunc(t, func(e entry) bool { return e.ID == through }) + 1
}

// messages is the conversation as the model is to see it.
func (t transcript) messages() (messages []model.Message) {
	say := func(text string) { messages = model.Append(messages, model.User, model.Text(text)) }
	start, trimmed := t.covered(EventSummary), t.covered(EventTrim)
	if start > 0 {
		say("[A summary of the conversation so far]\n" + t.last(EventSummary).Text)
		if prompt := t[:t.lastIndex(EventSummary)].lastIndex(EventPrompt); prompt < start { // of the run that was under way
			say(t[prompt].Text)
		}
	}
	rewritten := t.lastIndex(EventSystem, EventTrim, EventSummary)
	for i := start; i < len(t); i++ {
		switch e := t[i]; {
		case e.Type == EventPrompt && !t[i:].refusedOutright():
			say(e.Text)
		case e.Type == EventReply:
			messages = model.Append(messages, model.Assistant, e.blocks(i > rewritten)...)
			if e.StopReason == model.MaxTokens && !slices.ContainsFunc(e.Content, model.IsCall) {
				say("[Your reply was cut off at the limit on its length. Go on from where it stopped.]")
			}
		case e.Type == EventToolResult:
			if i < trimmed {
				e.Text = trim(e.Text)
			}
			messages = model.Append(messages, model.User, model.ToolResult(e.CallID, e.Text, e.IsError))
		case e.Type == EventDone && e.Status != StatusCompleted && e.Status != StatusRefused:
			say(fmt.Sprintf("[That run ended early (%s). Take it up again only if you are asked to.]", e.Status))
		}
	}
	return messages
}

// refusedOutright reports whether the first reply in t is a refusal of t's first
// prompt. If that prompt stayed in view, every later one would be refused too.
func (t transcript) refusedOutright() bool {
	i := slices.IndexFunc(t, func(e entry) bool { return e.Type == EventReply })
	return i >= 0 && t[i].Run == t[0].Run && t[i].StopReason == model.Refusal
}

func (e entry) blocks(withThinking bool) []model.Block {
	spoken := slices.DeleteFunc(slices.Clone(e.Content), model.IsThinking)
	if withThinking && len(spoken) > 0 {
		return e.Content
	}
	return spoken
}
