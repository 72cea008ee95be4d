package agenttest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func (r *Request) check() error {
	switch {
	case r.Model == "" || r.MaxTokens < 1 || !r.Stream:
		return errors.New("model, max_tokens and stream are required")
	case len(r.Messages) == 0:
		return errors.New("messages: at least one message is required")
	case strings.Count(r.Body, `"cache_control":`) > 4:
		return errors.New("at most 4 blocks may have cache_control")
	}
	seen := map[string]bool{}
	for _, tool := range r.Tools {
		if seen[tool.Name] || !toolName.MatchString(tool.Name) || !strings.Contains(string(tool.Schema), `"type":"object"`) {
			return fmt.Errorf("tools: %q needs a unique, plain name and the schema of an object", tool.Name)
		}
		seen[tool.Name] = true
	}
	var open []string // the calls that the next message has to answer
	for i, message := range r.Messages {
		if message.Role != []string{"user", "assistant"}[i%2] || len(message.Content) == 0 {
			return fmt.Errorf("messages.%d: roles must take turns, from user, and content must not be empty", i)
		}
		asked := open
		open = nil
		for j, block := range message.Content {
			if err := r.checkBlock(i, block, seen, &asked, &open); err != nil {
				return fmt.Errorf("messages.%d.content.%d: %w", i, j, err)
			}
		}
		if len(asked) > 0 || len(open) > 0 && i == len(r.Messages)-1 {
			return fmt.Errorf("messages.%d: a tool_use has no tool_result right after it", i)
		}
	}
	return nil
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)

func (r *Request) checkBlock(message int, b Block, seen map[string]bool, asked, open *[]string) error {
	switch fromModel := message%2 == 1; {
	case b.Type == "tool_result":
		i := slices.Index(*asked, b.ToolUseID)
		if i < 0 || b.IsError && b.Content == "" {
			return errors.New("a tool_result must answer a tool_use of the message before, and an error must have content")
		}
		*asked = slices.Delete(*asked, i, i+1)
	case len(*asked) > 0:
		return errors.New("tool_result blocks must come first")
	case b.Type == "text":
		if strings.TrimSpace(b.Text) == "" {
			return errors.New("text must not be blank")
		}
	case b.Type == "tool_use" && fromModel:
		if seen[b.ID] || b.ID == "" || !isObject(b.Input) {
			return errors.New("a tool_use needs a unique id, and an object as its input")
		}
		seen[b.ID], *open = true, append(*open, b.ID)
	case b.Type == "thinking" && fromModel:
		if b.Signature != r.signature(message) {
			return errors.New("the conversation before a thinking block has changed")
		}
	default:
		return fmt.Errorf("a block of type %q cannot stand here", b.Type)
	}
	return nil
}

// signature binds thinking to all that came before its message.
func (r *Request) signature(message int) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, r.Model, r.System, r.Tools, r.Messages[:message])))
}
