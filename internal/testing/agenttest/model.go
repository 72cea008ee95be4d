package agenttest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// Key is the only API key that the server takes.
const Key = "key-for-tests"

// Request is what the server was sent.
type Request struct {
	Model        string
	MaxTokens    int `json:"max_tokens"`
	Stream       bool
	CacheControl json.RawMessage `json:"cache_control"`
	System       []Block
	Tools        []struct {
		Name, Description string
		Schema            json.RawMessage `json:"input_schema"`
	}
	Messages []struct {
		Role    string
		Content []Block
	}

	Body    string          `json:"-"`
	Context context.Context `json:"-"` // ends when the client leaves
}

// Block is a content block of any type.
type Block struct {
	Type, Text, ID, Name, Content, Thinking, Signature string

	Source       Source // of an image, or of the image that a result holds
	Input        json.RawMessage
	ToolUseID    string          `json:"tool_use_id"`
	IsError      bool            `json:"is_error"`
	CacheControl json.RawMessage `json:"cache_control"`
}

// Source is an image's content.
type Source struct {
	Type      string
	MediaType string `json:"media_type"`
	Data      []byte
}

// UnmarshalJSON reads a block, whose content may be a text or a list with an image.
func (b *Block) UnmarshalJSON(data []byte) error {
	type plain Block
	var listed struct {
		*plain
		Content []Block
	}
	listed.plain = (*plain)(b)
	if decodeStrictly(data, &listed) == nil && len(listed.Content) > 0 {
		b.Source = listed.Content[0].Source
		return nil
	}
	return decodeStrictly(data, listed.plain)
}

func decodeStrictly(data []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(v)
}

// Turn counts the model's earlier replies.
func (r *Request) Turn() int { return len(r.Messages) / 2 }

// Last returns the last block of the last message.
func (r *Request) Last() Block {
	content := r.Messages[len(r.Messages)-1].Content
	return content[len(content)-1]
}

// Reply is what the server is to send.
type Reply struct {
	Thinking, Text string
	Calls          []Call
	Stop           string // default end_turn, or tool_use if there are calls
	Details        string // the JSON of stop_details

	Page       string // with Status: the body, as a proxy would send it
	RetryAfter string // with Page: the header
	Status     int    // turns the request away, with Text as the message
	Break      string // ends the stream after the text: with an error of this type, or with "eof"
	Midway     func() // is called when half the text has been sent
}

// Call is a tool's name, and its input as JSON.
type Call struct{ Tool, Input string }

// Use makes a reply that calls one tool. The input is JSON.
func Use(tool, input string) Reply { return Reply{Calls: []Call{{tool, input}}} }

// Bash makes a reply that runs a command.
func Bash(command string) Reply {
	input, _ := json.Marshal(map[string]string{"command": command}) // strings always encode
	return Use("bash", string(input))
}

// Script answers by the number of earlier replies, so a repeated request gets the same again.
func Script(replies ...Reply) func(*Request) Reply {
	return func(r *Request) Reply {
		if r.Turn() >= len(replies) {
			return Reply{Status: http.StatusBadRequest, Text: "the script has ended"}
		}
		return replies[r.Turn()]
	}
}

// Model is a running server.
type Model struct {
	URL      string
	ids      atomic.Int64
	mu       sync.Mutex
	requests []*Request
}

// NewModel starts a server on loopback. A request that the real API would refuse gets
// a 400, and fails the test.
func NewModel(t testing.TB, answer func(*Request) Reply) *Model {
	m := &Model{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		body, err := io.ReadAll(in.Body)
		if err != nil {
			return // the client was killed
		}
		if in.Header.Get("X-Api-Key") != Key && in.Header.Get("Authorization") != "Bearer "+Key {
			refuse(w, http.StatusUnauthorized, "invalid x-api-key")
			return
		}
		r, err := Parse(string(body))
		if in.Method != http.MethodPost || in.URL.Path != "/v1/messages" || in.Header.Get("Anthropic-Version") == "" {
			err = fmt.Errorf("%s %s is not a route, or has no version", in.Method, in.URL)
		}
		if err != nil {
			t.Errorf("the model's API refuses a request: %v\n%s", err, body[max(len(body)-2000, 0):])
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		r.Context = in.Context()
		m.mu.Lock()
		m.requests = append(m.requests, r)
		m.mu.Unlock()
		switch reply := answer(r); {
		case reply.Page != "":
			w.Header().Set("Retry-After", reply.RetryAfter)
			http.Error(w, reply.Page, reply.Status)
		case reply.Status != 0:
			refuse(w, reply.Status, reply.Text)
		default:
			m.stream(w, r, reply)
		}
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	m.URL = server.URL
	return m
}

// Requests returns those that were sound, in order.
func (m *Model) Requests() []*Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

type object = map[string]any

func refuse(w http.ResponseWriter, status int, message string) {
	kind := map[int]string{401: "authentication_error", 429: "rate_limit_error", 500: "api_error", 529: "overloaded_error"}[status]
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After-Ms", "1")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": cmp.Or(kind, "invalid_request_error"), "message": message}})
}

func (m *Model) stream(w http.ResponseWriter, r *Request, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event) // it is plain data
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
		_ = http.NewResponseController(w).Flush()
	}
	index := -1
	open := func(block object) {
		index++
		send("content_block_start", object{"index": index, "content_block": block})
	}
	add := func(kind, field, text string) {
		send("content_block_delta", object{"index": index, "delta": object{"type": kind, field: text}})
	}
	end := func() { send("content_block_stop", object{"index": index}) }

	send("message_start", object{"message": object{
		"id": fmt.Sprint("msg_", m.ids.Add(1)), "type": "message", "role": "assistant", "model": r.Model, "content": []object{},
		"usage": object{"input_tokens": 100, "output_tokens": 1, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 10},
	}})
	send("ping", object{})
	if reply.Thinking != "" {
		open(object{"type": "thinking", "thinking": "", "signature": ""})
		add("thinking_delta", "thinking", reply.Thinking)
		add("signature_delta", "signature", r.signature(len(r.Messages)))
		end()
	}
	if reply.Text != "" {
		first, second := halves(reply.Text)
		open(object{"type": "text", "text": ""})
		add("text_delta", "text", first)
		if reply.Midway != nil {
			reply.Midway()
		}
		add("text_delta", "text", second)
		end()
	}
	if reply.Break != "" {
		if reply.Break != "eof" {
			send("error", object{"error": object{"type": reply.Break, "message": "The stream broke"}})
		}
		return
	}
	stop := "end_turn"
	for _, call := range reply.Calls {
		first, second := halves(call.Input)
		open(object{"type": "tool_use", "id": fmt.Sprint("toolu_", m.ids.Add(1)), "name": call.Tool, "input": object{}})
		add("input_json_delta", "partial_json", first)
		add("input_json_delta", "partial_json", second)
		end()
		stop = "tool_use"
	}
	delta := object{"stop_reason": cmp.Or(reply.Stop, stop), "stop_details": json.RawMessage(cmp.Or(reply.Details, "null"))}
	send("message_delta", object{"delta": delta, "usage": object{"output_tokens": 20}})
	send("message_stop", object{})
}

func halves(text string) (string, string) {
	runes := []rune(text)
	return string(runes[:len(runes)/2]), string(runes[len(runes)/2:])
}

// Parse reads a request, and checks it by the rules that the API documents.
func Parse(body string) (*Request, error) {
	r := &Request{Body: body}
	if err := decodeStrictly([]byte(body), r); err != nil {
		return nil, err
	}
	return r, r.check()
}

func isObject(raw json.RawMessage) bool { return bytes.HasPrefix(raw, []byte("{")) }
