package agent

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/vbash-dev/vbash/agent/internal/model"
	"github.com/vbash-dev/vbash/agent/internal/store"
)

// The types of [Event]. More may be added, so a client skips those that it does not know.
const (
	EventPrompt     = "prompt"      // a user's Text, which asks for a run
	EventSystem     = "system"      // the system prompt's Text and the Model, whenever they change
	EventText       = "text"        // Text that is being streamed, which the next reply repeats
	EventRetry      = "retry"       // the text since the last reply is void; Text says why, and RetryAt when the next try is
	EventContext    = "context"     // Text that the model is shown besides the prompt, such as a thread's past
	EventReply      = "reply"       // the model's whole Text, with its StopReason and Usage
	EventToolCall   = "tool_call"   // a Tool, its Input and a CallID
	EventEffect     = "effect"      // what Text describes was about to be done; see [Permit] and [Intend]
	EventChange     = "change"      // what Text names was changed outside the sandbox: a Diff, and Previews; see [Report]
	EventApproval   = "approval"    // the run waits for [Agent.Decide] on the Action that Text describes and Diff details
	EventDecision   = "decision"    // a person's answer to an Approval: the Status is approved or refused
	EventToolResult = "tool_result" // the Text for a CallID, IsError, and a Diff of the sandbox's files
	EventTrim       = "trim"        // from here on, the model sees old tool results cut short
	EventSummary    = "summary"     // from here on, the model sees Text in place of the older events
	EventError      = "error"       // Text says what failed
	EventDone       = "done"        // a run's Status and Usage; Text is the answer, or why there is none
)

// The statuses with which a run ends.
const (
	StatusCompleted = "completed"
	StatusCancelled = "cancelled"
	StatusRefused   = "refused" // by the model
	StatusCapped    = "capped"  // at MaxTurns or MaxTokens
	StatusFailed    = "failed"
)

// StatusApproved and [StatusRefused] are the statuses of an [EventDecision].
const StatusApproved = "approved"

// Event is an entry of a conversation's log. Its JSON is what clients are sent.
type Event struct {
	ID           int64     `json:"id,omitempty"` // from 1 in each conversation, with no gaps
	Conversation string    `json:"conversation,omitempty"`
	Run          int       `json:"run"`
	Time         time.Time `json:"time"`
	Type         string    `json:"type"`

	Text       string          `json:"text,omitempty"`
	Model      string          `json:"model,omitempty"`
	StopReason string          `json:"stop_reason,omitempty"`
	Usage      Usage           `json:"usage,omitzero"`
	CallID     string          `json:"call_id,omitempty"`
	Tool       string          `json:"tool,omitempty"`
	Input      json.RawMessage `json:"input,omitempty"`
	IsError    bool            `json:"is_error,omitempty"`
	Diff       string          `json:"diff,omitempty"`
	Status     string          `json:"status,omitempty"`

	StopDetails json.RawMessage `json:"stop_details,omitempty"` // as the API gave them
	RetryAt     time.Time       `json:"retry_at,omitzero"`      // when the model is called again
	Action      string          `json:"action,omitempty"`       // what an approval is asked for, as [Config.Allow] names it
	Approval    int64           `json:"approval,omitempty"`     // the ID of the request that a decision answers, or an effect uses
	Previews    []Preview       `json:"previews,omitempty"`
}

// Preview is a message as its recipient would see it. The HTML is not to be trusted.
type Preview struct {
	Title string `json:"title"`
	HTML  string `json:"html"`
}

// Usage counts a model's tokens. Input leaves out those of the cache.
type Usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
}

// entry is an event as it is stored. A change to its JSON needs a migration.
type entry struct {
	Event
	private
	spoken []model.Block // what the model sees of it, thinking aside; see prepared
}

// private is the part of an entry that is of use only to the loop.
type private struct {
	Allow   []string      `json:"allow,omitempty"`    // of a prompt
	ReplyTo string        `json:"reply_to,omitempty"` // of a prompt: a thread in Slack
	Trace   string        `json:"trace,omitempty"`    // of a prompt: its run's span
	Digest  string        `json:"digest,omitempty"`   // of a system prompt with its model and tools, an intended write or an approval
	Content []model.Block `json:"content,omitempty"`  // of a reply
	Through int64         `json:"through,omitempty"`  // the last event that a trim or a summary covers

	Ask           bool   `json:"ask,omitempty"`            // of a prompt
	JoinedAt      string `json:"joined_at,omitempty"`      // of a prompt: its time stamp, if its thread has earlier messages
	DropsThinking bool   `json:"drops_thinking,omitempty"` // of a retry: earlier thinking is sent no more

	Image *model.Image `json:"image,omitempty"` // of a tool's result
}

func encode(e Event, p private) store.Record {
	e.Time = time.Now().UTC().Truncate(time.Millisecond)
	data, err := json.Marshal(entry{Event: e, private: p})
	if err != nil {
		panic(err) // its raw parts were checked when they came in
	}
	return store.Record{Type: e.Type, Data: string(data)}
}

func decode(conversation string, r store.Record) (e entry, _ error) {
	if err := json.Unmarshal([]byte(r.Data), &e); err != nil {
		return e, fmt.Errorf("event %d is damaged: %w", r.ID, err)
	}
	e.ID, e.Conversation = r.ID, conversation
	return e, nil
}
