package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/agent/internal/markdown"
)

// readJSON fills v from the body, which may be empty. The example is for the error.
func readJSON(w http.ResponseWriter, r *http.Request, v any, example string) error {
	body, err := readBody(w, r)
	if err != nil || len(body) == 0 {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if decoder.Decode(v) != nil || !json.Valid(body) {
		return httpError{http.StatusBadRequest, "the body must be JSON such as " + example}
	}
	return nil
}

// respond sends v, or no content if v is nil, unless there is an error to report.
func respond(w http.ResponseWriter, status int, v any, err error) error {
	if err == nil && v == nil {
		w.WriteHeader(status)
	} else if err == nil {
		writeJSON(w, status, v)
	}
	return err
}

func (a *Agent) serveAbout(w http.ResponseWriter, _ *http.Request) error {
	labels := []string{}
	for _, plugin := range a.cfg.Plugins {
		if plugin.Label != "" {
			labels = append(labels, plugin.Label)
		}
	}
	return respond(w, http.StatusOK, map[string]any{"model": a.cfg.Model, "labels": labels}, nil)
}

func (a *Agent) serveList(w http.ResponseWriter, r *http.Request) error {
	limit, _ := strconv.Atoi(cmp.Or(r.FormValue("limit"), "20")) // Zero is refused.
	page, next, err := a.Conversations(r.Context(), r.FormValue("cursor"), limit)
	return respond(w, http.StatusOK, struct {
		Conversations []Conversation `json:"conversations"`
		Next          string         `json:"next,omitempty"`
	}{page, next}, err)
}

func (a *Agent) serveConversation(w http.ResponseWriter, r *http.Request) error {
	c, err := a.Conversation(r.Context(), r.PathValue("id"))
	return respond(w, http.StatusOK, c, err)
}

func (a *Agent) serveDelete(w http.ResponseWriter, r *http.Request) error {
	return respond(w, http.StatusNoContent, nil, a.Delete(r.Context(), r.PathValue("id")))
}

func (a *Agent) serveCancel(w http.ResponseWriter, r *http.Request) error {
	return respond(w, http.StatusNoContent, nil, a.Cancel(r.Context(), r.PathValue("id")))
}

func (a *Agent) serveSend(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Text *string
		Ask  bool
	}
	if err := readJSON(w, r, &body, `{"text": "Hello"}`); err != nil {
		return err
	}
	m := Message{Conversation: r.PathValue("id"), Text: *cmp.Or(body.Text, new(string)), Key: r.Header.Get("Idempotency-Key"), Ask: body.Ask}
	switch {
	case m.Conversation == "" && m.Key != "":
		return httpError{http.StatusBadRequest, "an Idempotency-Key holds within a conversation; start one with no text, and then send the message"}
	case m.Conversation == "" && body.Text == nil:
		id, err := a.Start(r.Context())
		return respond(w, http.StatusCreated, Run{Conversation: id}, err)
	}
	run, err := a.Send(r.Context(), m)
	return respond(w, http.StatusCreated, run, err)
}

func (a *Agent) serveDecision(w http.ResponseWriter, r *http.Request) error {
	var body struct{ Approve *bool }
	if err := readJSON(w, r, &body, `{"approve": true}`); err != nil {
		return err
	}
	if body.Approve == nil {
		return httpError{http.StatusBadRequest, `the body must be {"approve": true} or {"approve": false}`}
	}
	approval, _ := strconv.ParseInt(r.PathValue("event"), 10, 64) // No event has the id 0.
	return respond(w, http.StatusNoContent, nil, a.Decide(r.Context(), r.PathValue("id"), approval, *body.Approve))
}

// eventQuery is the parameters of the route for events.
type eventQuery struct {
	after int64
	until extent
	html  bool
}

func parseEventQuery(r *http.Request) (eventQuery, error) {
	after, badAfter := strconv.ParseUint(cmp.Or(r.FormValue("after"), r.Header.Get("Last-Event-ID"), "0"), 10, 63)
	follow, badFollow := strconv.ParseBool(cmp.Or(r.FormValue("follow"), "false"))
	wait, badWait := strconv.ParseBool(cmp.Or(r.FormValue("wait"), "true"))
	html, badHTML := strconv.ParseBool(cmp.Or(r.FormValue("html"), "false"))
	q := eventQuery{after: int64(after), html: html}
	switch {
	case errors.Join(badAfter, badFollow, badWait, badHTML) != nil:
		return q, httpError{http.StatusBadRequest, "after must be an event's id, and follow, wait and html true or false"}
	case follow && !wait:
		return q, httpError{http.StatusBadRequest, "follow=true does not go with wait=false"}
	case follow:
		q.until = forever
	case !wait:
		q.until = untilNow
	}
	return q, nil
}

// shownEvent is an event as the route sends it.
type shownEvent struct {
	Event
	HTML string `json:"html,omitempty"`
}

func (a *Agent) serveEvents(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	q, err := parseEventQuery(r)
	if err := cmp.Or(err, checkID(id)); err != nil {
		return err
	}
	if _, err := a.store.Progress(r.Context(), id); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	control, encoder := http.NewResponseController(w), json.NewEncoder(w)
	_ = control.Flush() // If the client has gone, its context ends.
	err = a.follow(r.Context(), id, q.after, q.until, func(e Event) bool {
		shown := shownEvent{Event: e}
		if q.html && e.Type == EventReply {
			shown.HTML = markdown.HTML(e.Text)
		}
		_ = control.SetWriteDeadline(time.Now().Add(time.Minute))
		defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
		return encoder.Encode(shown) == nil && control.Flush() == nil
	})
	if err != nil {
		if r.Context().Err() == nil && !errors.Is(err, ErrNotFound) {
			a.cfg.Logger.Error("streaming events", "conversation", id, "error", err)
		}
		panic(http.ErrAbortHandler) // A clean end would say that the runs are over.
	}
	return nil
}
