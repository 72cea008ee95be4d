package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// The SDK's own retries are off: they tell nobody of a wait, give up within seconds,
// and do not cover a stream that breaks.
const (
	busyTries   = 15 // for a service that says it is overloaded; about nine minutes
	brokenTries = 4  // for a connection that fails
	longestWait = time.Minute
	patience    = 15 * time.Minute // for all the waits of one call

	// maxSilence is far longer than the gaps between the API's pings.
	maxSilence = 2 * time.Minute
)

// backoff decides on the waits of one call.
type backoff struct {
	busy, broken int
	waited       time.Duration
}

// after returns how long to wait before another try, or false if there is to be none.
func (b *backoff) after(err error) (time.Duration, bool) {
	wait := min(500*time.Millisecond<<(b.busy+b.broken), longestWait)
	wait -= rand.N(wait / 4)
	refusal, answered := errors.AsType[*anthropic.Error](err)
	switch {
	case !answered:
		b.broken++
	case isTransient(refusal):
		b.busy++
		if asked, ok := retryAfter(refusal.Response); ok {
			wait = asked
		}
	default:
		return 0, false
	}
	b.waited += wait
	return wait, b.busy < busyTries && b.broken < brokenTries && b.waited <= patience
}

func isTransient(e *anthropic.Error) bool {
	if e.Response != nil && e.Response.Header.Get("X-Should-Retry") == "false" {
		return false
	}
	statuses := []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}
	inStream := []string{"overloaded_error", "api_error", "rate_limit_error", "timeout_error"}
	return e.StatusCode >= http.StatusInternalServerError || slices.Contains(statuses, e.StatusCode) || slices.Contains(inStream, string(e.Type()))
}

func retryAfter(response *http.Response) (time.Duration, bool) {
	if response == nil {
		return 0, false
	}
	const day = 24 * 60 * 60 // more would only overflow
	if n, err := strconv.ParseFloat(response.Header.Get("Retry-After-Ms"), 64); err == nil && n >= 0 {
		return time.Duration(min(n, day*1000) * float64(time.Millisecond)), true
	}
	header := response.Header.Get("Retry-After")
	if n, err := strconv.ParseFloat(header, 64); err == nil && n >= 0 {
		return time.Duration(min(n, day) * float64(time.Second)), true
	}
	at, err := http.ParseTime(header)
	return max(time.Until(at), 0), err == nil
}

// readable replaces a proxy's page, which the SDK would quote whole, by its status.
func readable(err error) error {
	if e, ok := errors.AsType[*anthropic.Error](err); ok && e.Type() == "" && e.Message == "" {
		return fmt.Errorf("the model's server, or a proxy before it, answered %d %s", e.StatusCode, http.StatusText(e.StatusCode))
	}
	return err
}

var errSilent = fmt.Errorf("the model sent nothing for %s", maxSilence)

// untilSilent returns a context that ends when a request made with the option has
// received nothing for maxSilence. It watches bytes, since the SDK hides pings.
func untilSilent(ctx context.Context) (_ context.Context, _ option.RequestOption, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(maxSilence, func() { cancel(errSilent) })
	watch := option.WithMiddleware(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		response, err := next(r)
		if err == nil {
			response.Body = watchedBody{response.Body, timer}
		}
		return response, err
	})
	return ctx, watch, func() {
		timer.Stop()
		cancel(nil)
	}
}

type watchedBody struct {
	io.ReadCloser
	timer *time.Timer
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(maxSilence)
	return b.ReadCloser.Read(p)
}
