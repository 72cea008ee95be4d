package agent

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/agent/internal/model"
)

// transcript is a conversation up to the current run, without streamed text or the runs
// that a summary stands for. It is in the order of the runs, so a prompt that had to
// wait stands where its run began. The next step follows from it alone.
type transcript []entry

// lastIndex finds the last entry that has one of the types, or is -1.
func (t transcript) lastIndex(types ...string) int {
	for i := len(t) - 1; i >= 0; i-- {
		if slices.Contains(types, t[i].Type) {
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
	last := t.lastIndex(kind)
	for i := last - 1; i >= 0; i-- {
		if t[i].ID == t[last].Through {
			return i + 1
		}
	}
	return 0
}
