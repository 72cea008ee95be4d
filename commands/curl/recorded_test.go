package curl

import (
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/vbash-dev/vbash"
)

var record = flag.Bool("record", false, "rewrite testdata from the machine's curl and wget")

// site is the server that the scripts talk to.
func site() http.Handler {
	mux := http.NewServeMux()
	status := func(r *http.Request) int { n, _ := strconv.Atoi(r.PathValue("status")); return n }
	echo := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(w, r.Method, r.RequestURI)
		for _, name := range slices.Sorted(maps.Keys(r.Header)) {
			fmt.Fprintf(w, "%s: %q\n", name, r.Header[name])
		}
		fmt.Fprintf(w, "%q\n", body)
	}
	for pattern, handler := range map[string]http.HandlerFunc{
		"/": echo,
		"/text": func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["x-Mixed-case"] = []string{"one", "two"}
			fmt.Fprintln(w, "some text")
		},
		"/status/{status}": func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status(r))
			fmt.Fprintln(w, "status", status(r))
		},
		"/redirect/{status}": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", append(r.URL.Query()["to"], "../echo")[0])
			w.WriteHeader(status(r))
			fmt.Fprintln(w, "moved")
		},
		"/loop": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/loop", http.StatusFound) },
		"/attachment": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="../../report.csv"`)
			fmt.Fprintln(w, "a,b")
		},
		"/digits": func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader("0123456789\n"))
		},
		"/cookie": func(w http.ResponseWriter, r *http.Request) {
			w.Header()["Set-Cookie"] = []string{"id=7; Path=/; HttpOnly", "deep=1; Path=/deep", "foreign=1; Domain=example.com"}
			http.Redirect(w, r, "/echo", http.StatusFound)
		},
		"/private": func(w http.ResponseWriter, r *http.Request) {
			user, _, ok := r.BasicAuth()
			if w.Header().Set("WWW-Authenticate", `Basic realm="test"`); !ok {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprintln(w, "hello", user)
		},
		"/gzip": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			z := gzip.NewWriter(w)
			zeros, _ := strconv.Atoi(r.FormValue("zeros"))
			fmt.Fprintf(z, "packed\n%s", make([]byte, zeros))
			_ = z.Close()
		},
		"/chunked": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "one ")
			w.(http.Flusher).Flush()
			fmt.Fprintln(w, "two")
		},
		"/short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "10")
			fmt.Fprintln(w, "part")
		},
		"/hangup": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"/stall":  func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		mux.Handle(pattern, handler)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Date"] = nil
		mux.ServeHTTP(w, r)
	})
}

func serve(t *testing.T) string {
	server := httptest.NewServer(site())
	t.Cleanup(server.Close)
	return server.URL
}

func run(t *testing.T, n *network, env map[string]string, script string) vbash.Result {
	t.Helper()
	sandbox, err := vbash.New(vbash.Config{Commands: n.commands(), Env: env})
	if err != nil {
		t.Fatal(err)
	}
	result, err := sandbox.Exec(t.Context(), script)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustNetwork(t *testing.T, cfg Config) *network {
	n, err := newNetwork(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func runReal(t *testing.T, env map[string]string, script string) vbash.Result {
	var stdout, stderr strings.Builder
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &stdout, &stderr
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "HOME=" + t.TempDir(), "U=" + env["U"], "OTHER=" + env["OTHER"]}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return vbash.Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}

func TestAgainstRecordings(t *testing.T) {
	env := map[string]string{"U": serve(t), "OTHER": serve(t)}
	methods := strings.Fields("GET HEAD POST PUT PATCH DELETE")
	n := mustNetwork(t, Config{Allow: []Rule{{Prefix: env["U"], Methods: methods}, {Prefix: env["OTHER"]}}})
	varying := regexp.MustCompile(`127\.0\.0\.1:\d+|-{24}[0-9a-f]{16}`)
	transcript := func(r vbash.Result) string {
		text := fmt.Sprintf("%s\n[stderr]\n%s\n[status %d]\n", r.Stdout, r.Stderr, r.ExitCode)
		return strings.ReplaceAll(varying.ReplaceAllString(text, "(varies)"), "\r", `\r`)
	}
	for _, command := range []string{"curl", "wget"} {
		file := "testdata/" + command + ".txtar"
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for pair := range slices.Chunk(archive.Files, 2) {
			t.Run(command+"/"+pair[0].Name, func(t *testing.T) {
				script := string(pair[0].Data)
				if *record {
					pair[1].Data = []byte(transcript(runReal(t, env, script)))
				}
				if diff := cmp.Diff(string(pair[1].Data), transcript(run(t, n, env, script))); diff != "" {
					t.Errorf("%s\n-real +ours:\n%s", script, diff)
				}
			})
		}
		if *record {
			if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}
