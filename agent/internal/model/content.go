package model

import (
	"encoding/json"

	"go.opentelemetry.io/otel/attribute"
)

// part and spanMessage are the forms that OpenTelemetry's GenAI conventions give to content.
type part struct {
	Type      string          `json:"type"`
	Content   string          `json:"content,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Response  string          `json:"response,omitempty"`
}

type spanMessage struct {
	Role   string `json:"role"`
	Parts  []part `json:"parts"`
	Finish string `json:"finish_reason,omitempty"`
}

// InputAttribute holds messages for a span.
func InputAttribute(messages []Message) attribute.KeyValue {
	converted := make([]spanMessage, len(messages))
	for i, m := range messages {
		converted[i] = spanMessage{Role: m.Role, Parts: partsOf(m.Content)}
	}
	return attribute.String("gen_ai.input.messages", string(mustJSON(converted)))
}

// OutputAttribute holds a reply for a span.
func OutputAttribute(content []Block, finish string) attribute.KeyValue {
	return attribute.String("gen_ai.output.messages", string(mustJSON([]spanMessage{{Assistant, partsOf(content), finish}})))
}

func systemAttribute(text string) attribute.KeyValue {
	return attribute.String("gen_ai.system_instructions", string(mustJSON([]part{{Type: "text", Content: text}})))
}

// partsOf leaves thinking out.
func partsOf(blocks []Block) []part {
	parts := []part{}
	for _, block := range blocks {
		switch f := Read(block); f.Type {
		case "text":
			parts = append(parts, part{Type: "text", Content: f.Text})
		case "tool_use":
			parts = append(parts, part{Type: "tool_call", ID: f.ID, Name: f.Name, Arguments: f.Input})
		case "tool_result":
			parts = append(parts, part{Type: "tool_call_response", ID: f.ToolUseID, Response: f.Content})
		}
	}
	return parts
}
