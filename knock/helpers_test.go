package knock

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/vfs"
)

const testToken = "knock_st_only_for_tests"

func testNow() time.Time { return time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC) }

func allowAll(context.Context, Effect) error { return nil }

// missing skips a test that lacks something, except in CI.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// corpus returns a folder of Knock's own files, which this repository does not hold.
func corpus(t *testing.T, name string) string {
	t.Helper()
	dir := filepath.Join(os.Getenv("VBASH_CORPUS"), "knock", name)
	if _, err := os.Stat(dir); err != nil {
		missing(t, "VBASH_CORPUS has no knock/"+name+"; docs/knock.md says where it comes from")
	}
	return dir
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve starts a local account on loopback, behind wrap if that is not nil.
func serve(t *testing.T, wrap func(http.Handler) http.Handler) string {
	handler, err := LocalHandler(Config{Token: testToken, Now: testNow})
	check(t, err)
	if wrap != nil {
		handler = wrap(handler)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// desk is an account with one sandbox's files.
type desk struct {
	*Account
	t     *testing.T
	files vfs.FS
}

func newDesk(t *testing.T, cfg Config) desk {
	t.Helper()
	cfg.Now = testNow
	account, err := New(cfg)
	check(t, err)
	return desk{Account: account, t: t}.another()
}

// another gives the same account a second sandbox.
func (d desk) another() desk {
	d.files = vfs.NewMemory()
	check(d.t, vfs.MkdirAll(d.t.Context(), d.files, "/tmp", 0o777))
	check(d.t, d.WriteCatalog(d.t.Context(), d.files))
	return d
}

func (d desk) read(name string) string {
	d.t.Helper()
	data, err := vfs.ReadFile(d.t.Context(), d.files, "/account/"+name)
	check(d.t, err)
	return string(data)
}

func (d desk) write(name, content string) {
	d.t.Helper()
	check(d.t, vfs.MkdirAll(d.t.Context(), d.files, path.Dir("/account/"+name), 0o755))
	check(d.t, vfs.WriteFile(d.t.Context(), d.files, "/account/"+name, []byte(content), 0o644))
}

func (d desk) edit(name, old, new string) {
	d.t.Helper()
	content := d.read(name)
	if !strings.Contains(content, old) {
		d.t.Fatalf("%s does not have %q", name, old)
	}
	d.write(name, strings.Replace(content, old, new, 1))
}

func (d desk) mustLoad(names ...string) []Result {
	d.t.Helper()
	results, err := d.Load(d.t.Context(), d.files, names, Options{})
	check(d.t, err)
	return results
}

func (d desk) mustUpsert(name, status string) {
	d.t.Helper()
	result, err := d.Upsert(d.t.Context(), d.files, name, Options{})
	check(d.t, err)
	if result.Status != status || len(result.Warnings) > 0 {
		d.t.Fatalf("%s is %s, want %s; warnings: %q", name, result.Status, status, result.Warnings)
	}
}

func (d desk) tree() map[string]string {
	account, err := fs.Sub(vfs.ToFS(d.t.Context(), d.files), "account")
	check(d.t, err)
	return readTree(d.t, account)
}

func readTree(t *testing.T, fsys fs.FS) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		files[name] = string(data)
		return err
	}))
	return files
}

// decode reads JSON with the standard library, so that a comparison does not rest on ours.
func decode(t *testing.T, text string) (v map[string]any) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &v))
	return v
}

// without removes the keys that drop accepts, at any depth.
func without(v any, drop func(key string) bool) any {
	switch v := v.(type) {
	case map[string]any:
		for key, value := range v {
			if without(value, drop); drop(key) {
				delete(v, key)
			}
		}
	case []any:
		for _, item := range v {
			without(item, drop)
		}
	}
	return v
}
