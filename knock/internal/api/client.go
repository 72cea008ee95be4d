// Package api is a thin client of Knock's management and runtime APIs. Bodies are
// ordered JSON, so unknown fields and the order of keys survive a round trip.
package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// Value is a JSON value.
type Value = ordjson.Value

// ErrUnknownOutcome marks a request that must not be repeated, and that failed
// in a way that does not say whether the server carried it out.
var ErrUnknownOutcome = errors.New("it is not known whether Knock carried this out, so check before trying again")

// Client calls both APIs with one service token. It is safe for concurrent use.
type Client struct {
	ManagementURL, RuntimeURL string // origins, without /v1
	Token                     string
	HTTP                      *http.Client
	// Charge is told of each reply's size before it is parsed. It may be nil.
	Charge func(ctx context.Context, size int)

	wait func(ctx context.Context, d time.Duration) error // nil sleeps
	keys sync.Map                                         // an environment's slug to its secret key
}

// Scope is the environment, and the branch if any, that a request is about.
type Scope struct{ Environment, Branch string }

// Request is one call.
type Request struct {
	Method  string // empty means GET
	Path    string // under /v1, as Path makes it
	Scope   Scope  // zero for a route that has none
	Query   url.Values
	Body    Value
	Runtime bool // for the runtime API
	Once    bool // it commits or sends, so it is not repeated unless it was turned away
}

// Path joins the parts of a route, each escaped.
func Path(parts ...string) string {
	var b strings.Builder
	for _, part := range parts {
		part = url.PathEscape(part)
		if strings.Trim(part, ".") == "" {
			part = strings.ReplaceAll(part, ".", "%2E")
		}
		b.WriteString("/" + part)
	}
	return b.String()
}

// The retries are those of Knock's own SDKs.
const (
	retries    = 2
	firstDelay = 500 * time.Millisecond
	maxDelay   = time.Minute // a longer Retry-After is reported instead of waited for
	timeout    = time.Minute
	maxReply   = 64 << 20
)

// Do makes a request and returns the reply's body.
func (c *Client) Do(ctx context.Context, r Request) (Value, error) {
	if strings.Contains(r.Path+"/", "//") {
		return Value{}, errors.New("a key or an id is empty")
	}
	if !r.Runtime {
		return c.retry(ctx, r, c.Token)
	}
	if key, ok := c.keys.Load(r.Scope.Environment); ok {
		v, err := c.retry(ctx, r, key.(string))
		if e, ok := errors.AsType[*Error](err); !ok || e.Status != http.StatusUnauthorized {
			return v, err
		}
	}
	// There is no key yet, or it has been rotated.
	v, err := c.Do(ctx, Request{Method: http.MethodPost, Path: "/api_keys/exchange", Scope: Scope{Environment: r.Scope.Environment}})
	if err != nil {
		return Value{}, fmt.Errorf("getting the API key of environment %q: %w", r.Scope.Environment, err)
	}
	key := v.Get("api_key").Str()
	c.keys.Store(r.Scope.Environment, key)
	return c.retry(ctx, r, key)
}

func (c *Client) retry(ctx context.Context, r Request, secret string) (Value, error) {
	for attempt := 0; ; attempt++ {
		v, header, err := c.send(ctx, r, secret)
		if err == nil {
			return v, nil
		}
		status := 0 // no reply, or one that could not be read
		if e, ok := errors.AsType[*Error](err); ok {
			status = e.Status
		}
		if r.Once && (status == 0 || status == http.StatusRequestTimeout || status >= 500) {
			return Value{}, fmt.Errorf("%w; %w", err, ErrUnknownOutcome)
		}
		delay := retryDelay(header, attempt)
		if attempt == retries || ctx.Err() != nil || !retriable(status, header) || r.Once && status != http.StatusTooManyRequests {
			return Value{}, err
		}
		if delay > maxDelay {
			return Value{}, fmt.Errorf("%w; try again in %s", err, delay.Round(time.Second))
		}
		if err := c.sleep(ctx, delay); err != nil {
			return Value{}, err
		}
	}
}

func retriable(status int, header http.Header) bool {
	if should, err := strconv.ParseBool(header.Get("X-Should-Retry")); err == nil {
		return should
	}
	return status == 0 || status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == http.StatusTooManyRequests || status >= 500
}

func retryDelay(header http.Header, attempt int) time.Duration {
	for _, text := range []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"} {
		if d, err := time.ParseDuration(text); err == nil && d >= 0 {
			return d
		}
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(at), 0)
	}
	d := firstDelay << attempt
	return d - rand.N(d/4)
}

func (c *Client) sleep(ctx context.Context, d time.Duration) error {
	if c.wait != nil {
		return c.wait(ctx, d)
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *Client) build(ctx context.Context, r Request, secret string) (*http.Request, error) {
	origin, query := c.ManagementURL, url.Values{}
	maps.Copy(query, r.Query)
	header := http.Header{"Authorization": {"Bearer " + secret}, "Accept": {"application/json"}, "User-Agent": {"vbash"}}
	if r.Runtime {
		origin = c.RuntimeURL
		setUnlessEmpty(header, "X-Knock-Branch", r.Scope.Branch)
	} else {
		setUnlessEmpty(query, "environment", r.Scope.Environment)
		setUnlessEmpty(query, "branch", r.Scope.Branch)
	}
	var body []byte
	if !r.Body.IsNull() {
		body = ordjson.Marshal(r.Body)
		header.Set("Content-Type", "application/json")
	}
	req, err := http.NewRequestWithContext(ctx, r.Method, origin+"/v1"+r.Path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header, req.URL.RawQuery = header, query.Encode()
	return req, nil
}

func setUnlessEmpty(into interface{ Set(key, value string) }, key, value string) {
	if value != "" {
		into.Set(key, value)
	}
}

func (c *Client) send(ctx context.Context, r Request, secret string) (Value, http.Header, error) {
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req, err := c.build(timed, r, secret)
	if err != nil {
		return Value{}, nil, err
	}
	client := *c.HTTP
	// A redirect could carry the token to another port or subdomain.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	resp, err := client.Do(req)
	if err != nil {
		return Value{}, nil, err
	}
	defer func() { _ = resp.Body.Close() }() // it was only read
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case resp.StatusCode/100 != 2:
		return Value{}, resp.Header, newError(resp.StatusCode, body, secret)
	case err != nil || resp.StatusCode == http.StatusNoContent:
		return Value{}, nil, err
	case len(body) > maxReply:
		return Value{}, nil, fmt.Errorf("the reply to %s is over %d MiB", r.Path, maxReply>>20)
	}
	if c.Charge != nil {
		c.Charge(ctx, len(body))
	}
	v, err := ordjson.Parse(body)
	if err != nil {
		return Value{}, nil, fmt.Errorf("the reply to %s is not JSON", r.Path)
	}
	return v, nil, nil
}
