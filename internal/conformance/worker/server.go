package worker

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands/curl"
)

// runawayConfig adds the engines that the script needs to Config. For a script that names $SERVER it also adds
// curl and wget, and a server on loopback that lasts as long as the process.
func runawayConfig(req request) (vbash.Config, error) {
	cfg := Config(req.Timeout)
	engines, err := enginesFor(req.Runaway)
	if err != nil {
		return cfg, err
	}
	cfg.Commands = append(cfg.Commands, engines...)
	if !strings.Contains(req.Runaway, "$SERVER") {
		return cfg, nil
	}
	url := httptest.NewServer(http.HandlerFunc(misbehave)).URL
	network, err := curl.Commands(curl.Config{Allow: []curl.Rule{{Prefix: url, Methods: []string{"GET", "POST", "PUT"}}}})
	cfg.Commands, cfg.Env = append(cfg.Commands, network...), map[string]string{"SERVER": url}
	return cfg, err
}

// misbehave answers as its path says, until the client hangs up.
func misbehave(w http.ResponseWriter, r *http.Request) {
	forever := func(to io.Writer) {
		for zeros := make([]byte, 64<<10); r.Context().Err() == nil; {
			if _, err := to.Write(zeros); err != nil {
				return
			}
		}
	}
	switch r.URL.Path {
	case "/silent":
		<-r.Context().Done()
	case "/endless":
		forever(w)
	case "/gzip":
		w.Header().Set("Content-Encoding", "gzip")
		forever(gzip.NewWriter(w))
	case "/loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case "/busy":
		w.Header().Set("Retry-After", "86400")
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}
