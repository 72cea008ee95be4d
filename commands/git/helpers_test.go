package git_test

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
	"github.com/vbash-dev/vbash/vfs"
)

// identity makes commits the same on both sides.
var identity = map[string]string{
	"GIT_AUTHOR_NAME": "A", "GIT_AUTHOR_EMAIL": "a@example.com", "GIT_AUTHOR_DATE": "1700000000 +0100",
	"GIT_COMMITTER_NAME": "C", "GIT_COMMITTER_EMAIL": "c@example.com", "GIT_COMMITTER_DATE": "1700000000 -0500",
	"GIT_EDITOR": "true", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": "/dev/null", "LC_ALL": "C", "TZ": "UTC",
}

// realPath returns a PATH that finds the version of git that ours follows, or skips the test.
func realPath(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(os.Getenv("VBASH_TOOLS"), "git", "bin")
	program, _ := exec.LookPath(filepath.Join(dir, "git"))
	version, err := exec.Command(cmp.Or(program, "git"), "version").Output()
	if err != nil || !strings.HasPrefix(string(version), "git version 2.56.") {
		t.Skip("git 2.56 is not on PATH or in $VBASH_TOOLS/git/bin")
	}
	return dir + string(os.PathListSeparator) + os.Getenv("PATH")
}

// runReal runs a script in bash with real git, and returns what it prints.
func runReal(t testing.TB, path, dir, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-c", "umask 022\n"+script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + path, "HOME=" + dir + "/no-home"}
	for name, value := range identity {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(out)
}

// sandboxOn returns a sandbox that starts in a folder of the host. Unless it may write there, it has an overlay, as under --root.
func sandboxOn(t testing.TB, dir string, writable bool) *vbash.Sandbox {
	t.Helper()
	host, err := vfs.OpenHost(dir, writable)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	mount := vfs.Mount{Path: "/w", FS: host}
	if !writable {
		mount.FS = vfs.NewOverlay(host)
	}
	fsys, err := vfs.NewMounts(vbash.NewFS(), mount)
	if err != nil {
		t.Fatal(err)
	}
	return shelltest.New(t, vbash.Config{FS: fsys, Dir: "/w", Env: identity, Limits: vbash.Limits{Timeout: 5 * time.Minute}})
}

func runOurs(t testing.TB, sandbox *vbash.Sandbox, script string) vbash.Result {
	t.Helper()
	result, err := sandbox.Exec(t.Context(), script)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return result
}
