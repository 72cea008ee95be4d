package corpus

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// pinned serves an archive of files, and pins a/t.test with the content "right".
func pinned(t *testing.T, commit string, files fstest.MapFS) Pin {
	mux := http.NewServeMux()
	mux.HandleFunc("/o/r/archive/abc.tar.gz", func(w http.ResponseWriter, _ *http.Request) {
		zipped := gzip.NewWriter(w)
		archive := tar.NewWriter(zipped)
		if err := errors.Join(archive.AddFS(files), archive.Close(), zipped.Close()); err != nil {
			t.Error(err)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	name := filepath.Join(t.TempDir(), "pin")
	text := fmt.Sprintf("# c\nrepository %s/o/r\ncommit %s\nfolder src\n\n%x  a/t.test\n", server.URL, commit, sha256.Sum256([]byte("right")))
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	pin, err := ReadPin(name)
	if err != nil {
		t.Fatal(err)
	}
	return pin
}

func TestFetch(t *testing.T) {
	pin := pinned(t, "abc", fstest.MapFS{"r-abc/src/a/t.test": {Data: []byte("right")}, "r-abc/src/other": {}})
	dir := t.TempDir()
	if pin.Verify(dir) == nil {
		t.Error("an empty folder passed")
	}
	if err := errors.Join(pin.Fetch(t.Context(), dir), pin.Verify(dir)); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(filepath.Join(dir, "other")); err == nil {
		t.Error("a file that is not pinned was kept")
	}
}

func TestFailedFetchWritesNothing(t *testing.T) {
	for want, pin := range map[string]Pin{
		"has checksum":       pinned(t, "abc", fstest.MapFS{"r-abc/src/a/t.test": {Data: []byte("wrong")}}),
		"not in the archive": pinned(t, "abc", fstest.MapFS{"r-abc/a/t.test": {Data: []byte("right")}}),
		"404":                pinned(t, "def", nil),
	} {
		dir := t.TempDir()
		if err := pin.Fetch(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("%s: wrote %v", want, entries)
		}
	}
}
