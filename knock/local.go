package knock

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/local"
)

// LocalHandler serves the local account in cfg.DataDir on the routes of both of
// Knock's APIs, for this package's client and for the official CLI. It accepts only
// cfg.Token, or any token if that is empty. Of cfg's other fields it uses Now and Sample.
func LocalHandler(cfg Config) (http.Handler, error) {
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	server, err := local.Open(cfg.DataDir, cfg.Token, cfg.Sample, cfg.Now)
	if err != nil {
		return nil, fmt.Errorf("knock: opening the local account: %w", err)
	}
	return server, nil
}

func localClient(cfg Config) (*api.Client, error) {
	if cfg.ManagementURL != "" || cfg.RuntimeURL != "" {
		return nil, errors.New("knock: an API's URL is set, but no token")
	}
	handler, err := LocalHandler(cfg)
	if err != nil {
		return nil, err
	}
	const origin = "http://local.invalid"
	return &api.Client{ManagementURL: origin, RuntimeURL: origin, Token: "local", HTTP: &http.Client{Transport: inProcess{handler}}}, nil
}

// inProcess is a transport that calls a handler, with no socket.
type inProcess struct{ http.Handler }

func (t inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	w := &reply{header: http.Header{}}
	t.ServeHTTP(w, r.Clone(r.Context()))
	return &http.Response{StatusCode: cmp.Or(w.status, http.StatusOK), Header: w.header, Body: io.NopCloser(w), Request: r}, nil
}

type reply struct {
	bytes.Buffer
	header http.Header
	status int
}

func (w *reply) Header() http.Header { return w.header }

func (w *reply) WriteHeader(status int) { w.status = status }
