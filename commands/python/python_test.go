package python_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/curl"
	"github.com/vbash-dev/vbash/commands/python"
	"github.com/vbash-dev/vbash/conformance"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// load returns the commands, with the packages in the given folders. It never downloads:
// with no VBASH_PYODIDE, the test is skipped.
func load(t testing.TB, packages ...string) []commands.Command {
	t.Helper()
	if os.Getenv("VBASH_PYODIDE") == "" {
		t.Skip("VBASH_PYODIDE does not name the runtime")
	}
	var cfg python.Config
	var err error
	if cfg.Runtime, err = python.Install(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	for _, name := range packages {
		folder, err := python.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		cfg.Packages = append(cfg.Packages, folder)
	}
	list, err := python.Commands(context.Background(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

var plain struct {
	sync.Mutex
	commands []commands.Command
}

// withPython adds the commands to cfg, where its own of the same names win, and gives it time for a loaded machine.
func withPython(t testing.TB, cfg vbash.Config) vbash.Config {
	t.Helper()
	plain.Lock()
	defer plain.Unlock()
	if plain.commands == nil {
		plain.commands = load(t)
	}
	cfg.Commands = slices.Concat(plain.commands, cfg.Commands)
	if cfg.Limits.Timeout == 0 {
		cfg.Limits.Timeout = 5 * time.Minute
	}
	return cfg
}

func run(t testing.TB, cfg vbash.Config, script string) string {
	t.Helper()
	result, err := shelltest.New(t, withPython(t, cfg)).Exec(t.Context(), script, vbash.WithMergedOutput())
	if err != nil {
		t.Errorf("%s: %v", script, err)
	}
	return result.Stdout
}

func expect(t testing.TB, cfg vbash.Config, script, want string) {
	t.Helper()
	if diff := cmp.Diff(want, run(t, cfg, script)); diff != "" {
		t.Errorf("%s\n-want +got:\n%s", script, diff)
	}
}

func TestRecordedCases(t *testing.T) {
	cfg := withPython(t, vbash.Config{})
	if err := conformance.Check(t.Context(), os.DirFS("../../fixtures/engines/python"), func() vbash.Config { return cfg }); err != nil {
		t.Error(err)
	}
}

func TestWhatIsMissingFailsByName(t *testing.T) {
	for code, want := range map[string]string{
		"import threading; threading.Thread().start()": "threads are not available in this sandbox",
		"import ctypes":                    "ctypes is not available in this sandbox",
		"import os; os.fork()":             "fork is not available in this sandbox",
		"import socket; socket.socket()":   "sockets are not available in this sandbox",
		"import _socket; _socket.socket()": "env.__syscall_socket is not available in this sandbox",
		"import urllib.request as r; r.urlopen(\"http://example.test\")": "URLError: <urlopen error [Errno 101] this sandbox has no network access>",
	} {
		if got := run(t, vbash.Config{}, "python3 -c '"+code+"' || echo failed"); !strings.Contains(got, want) || !strings.HasSuffix(got, "failed\n") {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestURLsFollowCurlsRules(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/api/away":
			http.Redirect(w, r, "/admin", http.StatusFound)
		case "/api/none":
			http.NotFound(w, r)
		default:
			w.(http.Flusher).Flush() // so that the response is chunked
			fmt.Fprintf(w, "%s %s %s %s", r.Method, r.URL.RawQuery, r.Header.Get("X-Key"), body)
		}
	}))
	defer server.Close()
	network, err := curl.Commands(curl.Config{Allow: []curl.Rule{{Prefix: server.URL + "/api", Methods: []string{"GET", "POST"}}}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, vbash.Config{Commands: network}, `python3 - `+server.URL+`/api <<'EOF'
import sys
from urllib.request import Request, urlopen
from urllib.error import HTTPError, URLError
api = sys.argv[1]
for request in api + "?a=1", Request(api, b"body", {"X-Key": "k"}), Request(api, iter([b"a", b"b"])), api + "/none", api + "/away", Request(api, method="DELETE"):
    try:
        with urlopen(request, timeout=200) as response:
            print(response.status, response.read())
    except HTTPError as error:
        print(error.code, error.read())
    except URLError as error:
        print(str(error.reason).split(":")[0])
EOF`, "200 b'GET a=1  '\n200 b'POST  k body'\n200 b'POST   ab'\n404 b'404 page not found\\n'\nNetwork access denied\nNetwork access denied\n")
}

func TestLimitsCannotBeCaught(t *testing.T) {
	for limit, c := range map[string]struct {
		limits vbash.Limits
		code   string
	}{
		"Memory":    {vbash.Limits{Memory: 40 << 20}, "bytearray(50 << 20)"},
		"Steps":     {vbash.Limits{Steps: 5000}, "9 ** 9 ** 9"},
		"FileBytes": {vbash.Limits{FileBytes: 1 << 20}, "open('f', 'wb').write(bytes(2 << 20))"},
		"Timeout":   {vbash.Limits{Timeout: 200 * time.Millisecond}, "__import__('time').sleep(1000)"},
	} {
		sandbox := shelltest.New(t, withPython(t, vbash.Config{Limits: c.limits}))
		_, err := sandbox.Run(t.Context(), []string{"python3", "-c", "try: " + c.code + "\nexcept BaseException: pass"})
		if hit, ok := errors.AsType[*vbash.LimitError](err); !ok || hit.Limit != limit {
			t.Errorf("%s: got %v, want the %s limit", c.code, err, limit)
		}
	}
}
