package agent

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/agent/internal/store"
)

const maxBodyBytes = 1 << 20

//go:embed page
var page embed.FS

// Handler serves the routes and the page that docs/agent.md describes, and Slack's
// events if [Config.Slack] is set.
//
// The routes need the bearer token. If it is empty, they answer only requests that
// come from loopback and are addressed to it. They refuse any other origin's pages.
func (a *Agent) Handler(token string) http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, h func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			err := authorize(r, token)
			if err == nil {
				err = h(w, r)
			}
			a.reportError(w, r, err)
		})
	}
	route("POST /v1/conversations", a.serveSend)
	route("POST /v1/conversations/{id}/messages", a.serveSend)
	route("GET /v1/conversations/{id}/events", a.serveEvents)
	route("POST /v1/conversations/{id}/cancel", a.serveCancel)
	for pattern, file := range map[string]string{"GET /{$}": "index.html", "GET /page.js": "page.js", "GET /page.css": "page.css"} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "page/"+file) })
	}
	if a.cfg.Slack.Token != "" {
		mux.HandleFunc("POST /slack/events", func(w http.ResponseWriter, r *http.Request) { a.reportError(w, r, a.serveSlack(w, r)) })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		mux.ServeHTTP(w, r)
	})
}

type httpError struct {
	status int
	text   string
}

func (e httpError) Error() string { return e.text }

func authorize(r *http.Request, token string) error {
	site := r.Header.Get("Sec-Fetch-Site")
	origin, err := url.Parse(r.Header.Get("Origin"))
	// A browser's own word counts first, since a proxy may have changed the Host.
	if site != "same-origin" && (site != "" && site != "none" || err != nil || origin.String() != "" && origin.Host != r.Host) {
		return httpError{http.StatusForbidden, "cross-origin requests are refused"}
	}
	if token == "" {
		// The Host matters because a page can make its own name resolve to loopback.
		if !isLoopback(r.Host) || !isLoopback(r.RemoteAddr) {
			return httpError{http.StatusForbidden, "without a token, this server answers only on loopback"}
		}
		return nil
	}
	given, want := sha256.Sum256([]byte(r.Header.Get("Authorization"))), sha256.Sum256([]byte("Bearer "+token))
	if subtle.ConstantTimeCompare(given[:], want[:]) != 1 {
		return httpError{http.StatusUnauthorized, "the bearer token is missing or wrong"}
	}
	return nil
}

func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	ip, _ := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback()
}

func (a *Agent) reportError(w http.ResponseWriter, r *http.Request, err error) {
	if err == nil || r.Context().Err() != nil {
		return
	}
	e, known := errors.AsType[httpError](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case known:
	case tooLarge:
		e = httpError{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d MiB", maxBodyBytes>>20)}
	case errors.Is(err, ErrNotFound):
		e = httpError{http.StatusNotFound, err.Error()}
	case errors.Is(err, ErrInvalid):
		e = httpError{http.StatusBadRequest, err.Error()}
	case errors.Is(err, store.ErrForeign):
		e = httpError{http.StatusConflict, err.Error()}
	case errors.Is(err, store.ErrBacklog):
		e = httpError{http.StatusTooManyRequests, err.Error()}
	default:
		a.cfg.Logger.Error("serving a request", "route", r.Pattern, "error", err)
		e = httpError{http.StatusInternalServerError, "internal error; the server's log has more"}
	}
	if e.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(w, e.status, map[string]string{"error": e.text})
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // the client has gone
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(30 * time.Second)) // not every writer has one
	defer func() { _ = control.SetReadDeadline(time.Time{}) }()
	return io.ReadAll(r.Body)
}

func (a *Agent) serveSend(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(w, r)
	if err != nil {
		return err
	}
	var fields map[string]string
	if len(body) > 0 {
		err = json.Unmarshal(body, &fields)
	}
	text, hasText := fields["text"]
	if delete(fields, "text"); err != nil || len(fields) > 0 {
		return httpError{http.StatusBadRequest, `the body must be JSON such as {"text": "Hello"}`}
	}
	m := Message{Conversation: r.PathValue("id"), Text: text, Key: r.Header.Get("Idempotency-Key")}
	var run Run
	switch {
	case m.Conversation == "" && m.Key != "":
		return httpError{http.StatusBadRequest, "an Idempotency-Key holds within a conversation; start one with no text, and then send the message"}
	case m.Conversation == "" && !hasText:
		run.Conversation, err = a.Start(r.Context())
	default:
		run, err = a.Send(r.Context(), m)
	}
	if err == nil {
		writeJSON(w, http.StatusCreated, run)
	}
	return err
}

func (a *Agent) serveCancel(w http.ResponseWriter, r *http.Request) error {
	err := a.Cancel(r.Context(), r.PathValue("id"))
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (a *Agent) serveEvents(w http.ResponseWriter, r *http.Request) error {
	id, query := r.PathValue("id"), r.URL.Query()
	after, badAfter := strconv.ParseUint(cmp.Or(query.Get("after"), r.Header.Get("Last-Event-ID"), "0"), 10, 63)
	forever, badFollow := strconv.ParseBool(cmp.Or(query.Get("follow"), "false"))
	if badAfter != nil || badFollow != nil {
		return httpError{http.StatusBadRequest, "after must be an event's id, and follow true or false"}
	}
	if err := checkID(id); err != nil {
		return err
	}
	if _, err := a.store.Progress(r.Context(), id); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	control, encoder := http.NewResponseController(w), json.NewEncoder(w)
	_ = control.Flush() // if the client has gone, its context ends
	err := a.follow(r.Context(), id, int64(after), forever, func(e Event) bool {
		_ = control.SetWriteDeadline(time.Now().Add(time.Minute))
		defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
		return encoder.Encode(e) == nil && control.Flush() == nil
	})
	if err != nil {
		if r.Context().Err() == nil {
			a.cfg.Logger.Error("streaming events", "conversation", id, "error", err)
		}
		panic(http.ErrAbortHandler) // a clean end would say that the runs are over
	}
	return nil
}
