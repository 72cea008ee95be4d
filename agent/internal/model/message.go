package model

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Block is a content block as the API writes it, so that one of a type that this
// package does not know goes back unchanged.
type Block = json.RawMessage

// The roles of a message.
const (
	User      = "user"
	Assistant = "assistant"
)

// Message is one side's turn.
type Message struct {
	Role    string  `json:"role"`
	Content []Block `json:"content"`
}

// Append adds blocks to a conversation, in which the roles take turns.
func Append(messages []Message, role string, blocks ...Block) []Message {
	if len(blocks) == 0 {
		return messages
	}
	if len(messages) == 0 || messages[len(messages)-1].Role != role {
		messages = append(messages, Message{Role: role})
	}
	last := &messages[len(messages)-1]
	last.Content = append(last.Content, blocks...)
	return messages
}

// Fields are the parts of a block that the agent reads or writes.
type Fields struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

// Read returns a block's fields.
func Read(block Block) (f Fields) {
	_ = json.Unmarshal(block, &f) // in a type that we do not know, a field may have another form
	return f
}

// IsCall reports whether a block calls a tool.
func IsCall(block Block) bool { return Read(block).Type == "tool_use" }

// IsThinking reports whether a block is reasoning, which the API accepts only after
// exactly the conversation that led to it.
func IsThinking(block Block) bool { return strings.HasSuffix(Read(block).Type, "thinking") }

// ResultsFirst compares two blocks that this package made.
func ResultsFirst(a, b Block) int {
	rank := func(block Block) int {
		if bytes.HasPrefix(block, []byte(`{"type":"tool_result"`)) {
			return 0
		}
		return 1
	}
	return rank(a) - rank(b)
}

// Text makes a block of text, which must not be blank.
func Text(text string) Block { return mustJSON(Fields{Type: "text", Text: text}) }

// ToolResult makes the answer to a call.
func ToolResult(id, text string, isError bool) Block {
	return mustJSON(Fields{Type: "tool_result", ToolUseID: id, Content: text, IsError: isError})
}

func toolUse(id, name string, input json.RawMessage) Block {
	var object map[string]json.RawMessage
	if json.Unmarshal(input, &object) != nil || object == nil { // it was cut off
		input = json.RawMessage("{}")
	}
	return mustJSON(Fields{Type: "tool_use", ID: id, Name: name, Input: input})
}

// TextOf joins the text of blocks.
func TextOf(blocks []Block) string {
	var text strings.Builder
	for _, block := range blocks {
		text.WriteString(Read(block).Text)
	}
	return text.String()
}

func mustJSON[T string | Fields | Message | Tool | []part | []spanMessage](v T) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // its raw parts were checked when they came in
	}
	return data
}
