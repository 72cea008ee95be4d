package agent_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/agent"
)

func (h *harness) serve(token string) string {
	server := httptest.NewServer(h.Handler(token))
	h.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL
}

// open makes a request such as "GET http://...". Headers are names and values in turn.
func (h *harness) open(line, body string, status int, headers ...string) io.Reader {
	h.t.Helper()
	method, url, _ := strings.Cut(line, " ")
	r, err := http.NewRequestWithContext(h.ctx, method, url, strings.NewReader(body))
	check(h.t, err)
	for i := 0; i < len(headers); i += 2 {
		if r.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(r)
	check(h.t, err)
	h.t.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != status {
		h.t.Errorf("%s %q: status %d, want %d", line, headers, response.StatusCode, status)
	}
	return response.Body
}

func (h *harness) fetch(line, body string, status int, headers ...string) string {
	h.t.Helper()
	data, err := io.ReadAll(h.open(line, body, status, headers...))
	check(h.t, err)
	return string(data)
}

func TestRoutes(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{}, shell)
	base := h.serve("") + "/v1/conversations"
	var run agent.Run
	check(t, json.Unmarshal([]byte(h.fetch("POST "+base, `{"text": "echo one"}`, 201)), &run))
	base += "/" + run.Conversation
	lines := strings.SplitAfter(h.fetch("GET "+base+"/events", "", 200), "\n")
	contains(t, lines[len(lines)-2], `"type":"done"`, `"text":"one\n"`)
	equal(t, []string{h.fetch("GET "+base+"/events?after=3", "", 200)}, strings.Join(lines[3:], ""))

	live := bufio.NewScanner(h.open(fmt.Sprint("GET ", base, "/events?follow=true&after=", len(lines)-1), "", 200))
	for range 2 {
		contains(t, h.fetch("POST "+base+"/messages", `{"text": "sleep 3000"}`, 201, "Idempotency-Key", "k"), `"run":2`)
	}
	for live.Scan() && !strings.Contains(live.Text(), `"type":"done"`) {
		if strings.Contains(live.Text(), `"type":"tool_call"`) {
			h.fetch("POST "+base+"/cancel", "", 204)
		}
	}
	contains(t, live.Text(), `"status":"cancelled"`)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{}, shell)
	open, guarded := h.serve(""), h.serve("secret")
	create := "POST " + open + "/v1/conversations"
	h.fetch(create, "", 201, "Origin", open)
	h.fetch(create, "", 403, "Origin", "http://other.example")
	h.fetch(create, "", 403, "Origin", "null")
	h.fetch(create, "", 403, "Sec-Fetch-Site", "same-site")
	h.fetch(create, "", 403, "Host", "other.example", "Origin", "http://other.example", "Sec-Fetch-Site", "same-origin")
	h.fetch("GET "+open+"/v1/conversations/x/events", "", 403, "Sec-Fetch-Site", "cross-site")
	h.fetch(create, `{"text": "`+strings.Repeat("x", 1<<20)+`"}`, 413)
	for _, body := range []string{`{"text": ""}`, `{"text": 1}`, `{"prompt": "x"}`, `{`, `[]`} {
		contains(t, h.fetch(create, body, 400), `"error"`)
	}
	h.fetch(create+"/x/messages", `{"text": "x"}`, 404)
	h.fetch(create+"/x/cancel", "", 404)
	h.fetch("GET "+open+"/v1/conversations/x/events", "", 404)
	h.fetch("GET "+open+"/v1/conversations/x/events?after=-1", "", 400)
	h.fetch("POST "+open+"/slack/events", "", 404)

	create = "POST " + guarded + "/v1/conversations"
	h.fetch(create, "", 401)
	h.fetch(create, "", 401, "Authorization", "Bearer wrong")
	h.fetch("GET "+guarded+"/v1/conversations/x/events", "", 401)
	h.fetch(create, "", 403, "Authorization", "Bearer secret", "Origin", "http://other.example")
	h.fetch(create, "", 201, "Authorization", "Bearer secret", "Host", "agent.example")
	equal(t, h.model.Requests())
}
