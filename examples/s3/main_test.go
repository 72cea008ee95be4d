package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/vbash-dev/vbash/vfs"
)

// serve starts rclone's S3 server on loopback over a new folder, which it returns too.
func serve(t *testing.T) (bucket, string) {
	if _, err := exec.LookPath("rclone"); err != nil {
		t.Skip("no rclone")
	}
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "bucket"), 0o755); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), "rclone", "serve", "s3", dir, "--addr", "127.0.0.1:0", "--auth-key", "test-key,test-secret",
		"--config", os.DevNull, "--cache-dir", t.TempDir())
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // The test's context has ended it.
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if endpoint := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text()); endpoint != "" {
			store, err := openBucket(endpoint, "bucket", credentials.NewStaticV4("test-key", "test-secret", ""))
			if err != nil {
				t.Fatal(err)
			}
			return store, filepath.Join(dir, "bucket")
		}
	}
	t.Skip("this rclone cannot serve S3")
	return bucket{}, ""
}

// counted counts the calls to a store.
type counted struct {
	vfs.Store
	calls int
}

func (c *counted) Get(ctx context.Context, key string) ([]byte, error) {
	c.calls++
	return c.Store.Get(ctx, key)
}

func (c *counted) Put(ctx context.Context, key string, data []byte) error {
	c.calls++
	return c.Store.Put(ctx, key, data)
}

func (c *counted) List(ctx context.Context, prefix string) ([]vfs.Object, error) {
	c.calls++
	return c.Store.List(ctx, prefix)
}

func TestScriptsOverARealServer(t *testing.T) {
	bucket, dir := serve(t)
	for _, c := range []struct {
		script, want string
		mostCalls    int
	}{
		{"mkdir src; for i in {1..100}; do echo $i >src/$i; done", "", 120},
		{"cp -a src copy", "", 220},
		{"rm -r src; exit 1", "", 20},
		{"sed -i s/7/seven/ copy/7; mv copy/8 'a b'; rm -r src", "", 20},
		{"ls; cat copy/7 'a b'; ls copy | wc -l", "a b\ncopy\nseven\n8\n99\n", 20},
	} {
		store := &counted{Store: bucket}
		result, err := run(t.Context(), store, "project", c.script)
		t.Logf("%d calls: %s", store.calls, c.script)
		if err != nil || result.Stdout+result.Stderr != c.want || store.calls > c.mostCalls {
			t.Fatalf("%s: %+v, %v", c.script, result, err)
		}
	}
	if data, err := os.ReadFile(filepath.Join(dir, "project", "copy", "7")); string(data) != "seven\n" {
		t.Errorf("the server holds %q, %v", data, err)
	}
}
