package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

const token = "knock_st_secret_for_tests"

func newClient(t *testing.T, h http.HandlerFunc) (*Client, *[]time.Duration) {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	waits := new([]time.Duration)
	return &Client{ManagementURL: server.URL, RuntimeURL: server.URL, Token: token, HTTP: server.Client(),
		wait: func(_ context.Context, d time.Duration) error { *waits = append(*waits, d); return nil }}, waits
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		statuses      []int // 0 hangs up
		header, value string
		once          bool
		wait          time.Duration // before the first retry, if it is exact
		err           string
	}{
		"until it works":          {statuses: []int{500, 0, 200}},
		"twice at most":           {statuses: []int{503, 409, 408}, err: "HTTP 408"},
		"Retry-After":             {statuses: []int{429, 200}, header: "Retry-After", value: "7", wait: 7 * time.Second},
		"in milliseconds":         {statuses: []int{429, 200}, header: "Retry-After-Ms", value: "250", wait: 250 * time.Millisecond},
		"too long to wait":        {statuses: []int{429}, header: "Retry-After", value: "3600", err: "try again in 1h"},
		"told not to":             {statuses: []int{500}, header: "X-Should-Retry", value: "false", err: "HTTP 500"},
		"our own fault":           {statuses: []int{422}, err: "HTTP 422"},
		"a redirect":              {statuses: []int{307}, header: "Location", value: "/elsewhere", err: "HTTP 307"},
		"a send that failed":      {statuses: []int{502}, once: true, err: ErrUnknownOutcome.Error()},
		"a send with no reply":    {statuses: []int{0}, once: true, err: ErrUnknownOutcome.Error()},
		"a send that turned away": {statuses: []int{429, 200}, once: true},
	} {
		t.Run(name, func(t *testing.T) {
			statuses := make(chan int, 10)
			for _, status := range c.statuses {
				statuses <- status
			}
			close(statuses)
			client, waits := newClient(t, func(w http.ResponseWriter, _ *http.Request) {
				status, ok := <-statuses
				if !ok {
					t.Error("one request too many")
				}
				if status == 0 {
					panic(http.ErrAbortHandler)
				}
				if c.header != "" {
					w.Header().Set(c.header, c.value)
				}
				w.WriteHeader(status)
				fmt.Fprint(w, "{}")
			})
			_, err := client.Do(t.Context(), Request{Method: http.MethodPut, Path: "/x", Once: c.once})
			if (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) || len(statuses) > 0 || c.wait != 0 && (*waits)[0] != c.wait {
				t.Errorf("got %v after waits of %v, with %d replies unused", err, *waits, len(statuses))
			}
		})
	}
}

func TestErrorsAreTypedAndHideTheToken(t *testing.T) {
	client, _ := newClient(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprintf(w, `{"code":"invalid_params","message":%q,"errors":[{"field":"name","message":%[1]q}]}`, r.Header.Get("Authorization"))
	})
	_, err := client.Do(t.Context(), Request{Path: "/x"})
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Code != "invalid_params" || e.Message != "Bearer [redacted]" || !slices.Equal(e.Fields, []FieldError{{"name", "Bearer [redacted]"}}) {
		t.Errorf("got %#v", err)
	}
}

func TestOneTokenReachesBothAPIs(t *testing.T) {
	var log []string
	key := "sk_1"
	client, _ := newClient(t, func(w http.ResponseWriter, r *http.Request) {
		secret := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		log = append(log, strings.TrimSpace(fmt.Sprintln(r.URL, secret, r.Header.Get("X-Knock-Branch"))))
		if secret != token && secret != key {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `{"api_key":%q}`, key)
	})
	for _, step := range []struct {
		key     string
		runtime bool
	}{{"sk_1", false}, {"sk_1", true}, {"sk_1", true}, {"sk_2", true}} {
		key = step.key
		if _, err := client.Do(t.Context(), Request{Path: "/x", Scope: Scope{"development", "b"}, Runtime: step.runtime}); err != nil {
			t.Fatal(err)
		}
	}
	exchange := "/v1/api_keys/exchange?environment=development " + token
	want := []string{"/v1/x?branch=b&environment=development " + token, exchange, "/v1/x sk_1 b", "/v1/x sk_1 b", "/v1/x sk_1 b", exchange, "/v1/x sk_2 b"}
	if !slices.Equal(log, want) {
		t.Errorf("got %q", log)
	}
}

func TestAllRows(t *testing.T) {
	next := map[string]string{"": `"a"`, "a": `"b"`, "b": "null"}
	client, _ := newClient(t, func(w http.ResponseWriter, r *http.Request) {
		after := r.URL.Query().Get("after")
		fmt.Fprintf(w, `{"items":[%q],"page_info":{"after":%s}}`, after, next[after])
	})
	if rows, err := client.AllRows(t.Context(), Request{Path: "/x"}); err != nil || fmt.Sprint(rows) != `["" "a" "b"]` {
		t.Errorf("got %s, %v", rows, err)
	}
	next["b"] = `"a"`
	if _, err := client.AllRows(t.Context(), Request{Path: "/x"}); err == nil {
		t.Error("pages in a circle gave no error")
	}
}
