package agent

import (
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
	route("GET /v1/about", a.serveAbout)
	route("GET /v1/conversations", a.serveList)
	route("POST /v1/conversations", a.serveSend)
	route("GET /v1/conversations/{id}", a.serveConversation)
	route("DELETE /v1/conversations/{id}", a.serveDelete)
	route("POST /v1/conversations/{id}/approvals/{event}", a.serveDecision)
	route("POST /v1/conversations/{id}/messages", a.serveSend)
	route("GET /v1/conversations/{id}/events", a.serveEvents)
	route("POST /v1/conversations/{id}/cancel", a.serveCancel)
	mcp := a.mcpHandler()
	route("/mcp", func(w http.ResponseWriter, r *http.Request) error {
		mcp.ServeHTTP(w, r)
		return nil
	})
	mux.HandleFunc("GET /{$}", pageFile("index.html"))
	for _, name := range []string{"page.css", "page.js", "api.js", "draw.js", "list.js"} {
		mux.HandleFunc("GET /"+name, pageFile(name))
	}
	if a.cfg.Slack.Token != "" {
		mux.HandleFunc("POST /slack/events", func(w http.ResponseWriter, r *http.Request) { a.reportError(w, r, a.serveSlack(w, r)) })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-DNS-Prefetch-Control", "off")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		mux.ServeHTTP(w, r)
	})
}

// contentPolicy allows inline styles because the frame that shows an email inherits it.
const contentPolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-src 'none'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func pageFile(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "page/"+name) }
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
	case errors.Is(err, store.ErrForeign), errors.Is(err, ErrAnswered):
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
