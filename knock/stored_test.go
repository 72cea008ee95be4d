package knock

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func storedAccount(t *testing.T, dir string) string {
	data, err := os.ReadFile(filepath.Join(dir, "account.json"))
	check(t, err)
	return string(data)
}

// The files of version 1 must stay readable, so they are never written again.
// The account is the sample, with a draft of a partial and a branch.
func accountV1(t *testing.T) string { return unpacked(t, "testdata/account-v1.json.gz") }

func unpacked(t *testing.T, name string) string {
	packed, err := os.ReadFile(name)
	check(t, err)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	check(t, err)
	data, err := io.ReadAll(r)
	check(t, err)
	return string(data)
}

func TestStoredFormatsOfVersion1(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "account.json"), []byte(accountV1(t)), 0o600))
	d := newDesk(t, Config{DataDir: dir})
	for name, content := range readTree(t, os.DirFS("testdata/checkout-v1")) {
		d.write(name, content)
	}
	d.edit("partials/sign-off/content.html", "Stored as version 1", "Edited")
	d.mustUpsert("partials/sign-off", "updated") // with no conflict, so the record of the load was understood
	for _, kept := range []string{`"development/kept"`, "Hard bounce", "Edited", `"user_11"`} {
		if !strings.Contains(storedAccount(t, dir), kept) {
			t.Errorf("the account has lost %s", kept)
		}
	}
	d.edit(".knock/partials/sign-off.json", `"version":1`, `"version":2`)
	if _, err := d.Upsert(t.Context(), d.files, "partials/sign-off", Options{}); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("a newer record: %v", err)
	}
}

// This account has the optional fields of version 1: a batch that waits, an open
// throttle, a clock that is an hour ahead, and preferences.
func TestStoredRunsOfVersion1(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "account.json"), []byte(unpacked(t, "testdata/account-v1-waiting.json.gz")), 0o600))
	got := newDesk(t, Config{DataDir: dir, Allow: allowAll}).sh(trying + `run user_01 '{"n": "c"}'; events .event; later 1h; sent
		knock users preferences user_11 | jq -r '.[].id'`)
	if want := "[\"throttled\"]\nab\ndefault"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestABadAccountIsRefusedAndKept(t *testing.T) {
	good := accountV1(t)
	for content, want := range map[string]string{
		strings.Replace(good, `"version":1`, `"version":2`, 1): "format version 2",
		good[:len(good)/2]: "damaged", "": "damaged", `{"name": "mine"}`: "not a local Knock account",
	} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "account.json"), []byte(content), 0o600))
		if _, err := New(Config{DataDir: dir}); err == nil || !strings.Contains(err.Error(), want) || storedAccount(t, dir) != content {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAccountsOnOneFolderLoseNoWrite(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 6 {
		d, name := newDesk(t, Config{DataDir: dir}), fmt.Sprint("audiences/group-", i)
		d.write(name+"/audience.json", `{"name": "G", "type": "static"}`)
		writers.Go(func() {
			if _, err := d.Upsert(t.Context(), d.files, name, Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if n := strings.Count(newDesk(t, Config{DataDir: dir}).read("audiences.json"), "group-"); n != 6 {
		t.Errorf("%d of 6 audiences were kept", n)
	}
}
