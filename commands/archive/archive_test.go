package archive_test

import (
	"fmt"
	"math/rand/v2"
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

// makeTree is run by either shell, in a folder that holds the file "noise".
const makeTree = `mkdir -p d/sub/empty; cp noise d; seq 9000 > d/sub/numbers; : > d/zero; printf 'a\r\n\0\351' > 'd/é x'
long=d/$(printf %0120d 1); mkdir $long; echo deep > $long/$(printf %0120d 2); ln -s sub/numbers d/link; chmod 751 d/zero
find d -exec touch -h -d '2020-01-02 03:04:06' {} +
`

const describeTree = `cd out; find d -type f -exec cksum {} + -printf '%M %T+ %p\n' -o -printf '%M %p %l\n' | LC_ALL=C sort`

var formats = []struct{ needs, pack, unpack string }{
	{"tar", "tar cf a d", "tar xf a -C out"},
	{"tar", "tar --posix -cf a d", "tar xf a -C out"},
	{"tar", "tar cf a d/zero; tar rf a d", "tar xf a -C out"},
	{"gzip", "tar czf a d", "tar xzf a -C out"},
	{"bzip2", "tar cjf a d", "tar xf a -C out"},
	{"xz", "tar cJf a d", "tar xf a -C out"},
	{"zstd", "tar --zstd -cf a d", "tar xf a -C out"},
	{"gzip", "tar cf t d; gzip -9 t; mv t.gz a", "gzip -t < a; zcat < a | tar x -C out"},
	{"zip unzip", "zip -qry a.zip d", "unzip -qt a.zip >&2; unzip -q a.zip -d out"},
	// zip 3.0 cannot store a symbolic link in an archive that it writes to a pipe, unless it has been patched, so that one has no -y.
	{"zip unzip", "zip -q0 a.zip d/zero noise; zip -qr9 - d | cat > b.zip; zip -qd a.zip noise; zip -qry a.zip d", "unzip -qt b.zip >&2; unzip -q a.zip -d out"},
}

// missingTools, with the names of some programs after it, prints what the host lacks.
const missingTools = `check() {
	for p in tar find touch; do [[ $($p --version 2>&1) == *GNU* ]] || echo GNU $p; done
	for p; do type $p >/dev/null 2>&1 || echo $p; done
}; check `

type shell func(t *testing.T, dir, script string) string

func onHost(t *testing.T, dir, script string) string {
	cmd := exec.CommandContext(t.Context(), "bash", "-c", "set -eo pipefail; umask 022; "+script)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "TZ=UTC"}, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("real %s: %v\n%s", script, err, &stderr)
	}
	return string(out)
}

func virtual(t *testing.T, dir, script string) string {
	host, err := vfs.OpenHost(dir, true)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = host.Close() }()
	mounts, err := vfs.NewMounts(vfs.NewMemory(), vfs.Mount{Path: "/work", FS: host})
	if err != nil {
		t.Fatal(err)
	}
	return run(t, vbash.Config{FS: mounts, Dir: "/work"}, "set -eo pipefail; "+script)
}

func run(t testing.TB, cfg vbash.Config, script string) string {
	sandbox := shelltest.New(t, cfg)
	result, err := sandbox.Exec(t.Context(), script)
	if err != nil || result.ExitCode != 0 {
		t.Fatalf("%s: status %d, %v\n%s", script, result.ExitCode, err, result.Stderr)
	}
	return result.Stdout
}

func TestRealToolsAndOursOpenEachOthersArchives(t *testing.T) {
	noise := make([]byte, 110_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for i, f := range formats {
		for direction, shells := range map[string][2]shell{"ours": {virtual, onHost}, "theirs": {onHost, virtual}} {
			t.Run(fmt.Sprint(i, "-", strings.Fields(f.needs)[0], "-", direction), func(t *testing.T) {
				if missing := onHost(t, ".", missingTools+f.needs); missing != "" {
					t.Skip("not installed: ", missing)
				}
				dir := t.TempDir()
				if err := os.WriteFile(filepath.Join(dir, "noise"), noise, 0o644); err != nil {
					t.Fatal(err)
				}
				want := onHost(t, dir, makeTree+"mkdir out; "+strings.TrimPrefix(describeTree, "cd out; "))
				shells[0](t, dir, f.pack)
				shells[1](t, dir, f.unpack)
				if got := onHost(t, dir, describeTree); got != want {
					t.Errorf("got\n%swant\n%s", got, want)
				}
			})
		}
	}
}

func TestAFullFileSystemLosesNothing(t *testing.T) {
	for _, script := range []string{"gzip f", "zip -m a f", "tar cf a --remove-files f", "zip old f"} {
		sandbox := shelltest.New(t, vbash.Config{Limits: vbash.Limits{FileBytes: 300_000}})
		before, _ := sandbox.Exec(t.Context(), "echo hi | zip -q old -; head -c 200000 /dev/urandom > f; cksum f old.zip")
		if _, err := sandbox.Exec(t.Context(), script); err == nil {
			t.Errorf("%s met no limit", script)
		}
		if after, _ := sandbox.Exec(t.Context(), "rm -f a; cksum *"); after.Stdout != before.Stdout || before.ExitCode != 0 {
			t.Errorf("%s left\n%sof\n%s", script, after.Stdout, before.Stdout)
		}
	}
}

// FuzzUnpack checks that no archive makes a command panic or write outside its directory.
func FuzzUnpack(f *testing.F) {
	for _, pack := range []string{"tar c d", "tar --posix -cz d", "tar cj d", "tar cJ d", "tar --zstd -c d", "zip -qry - d", "tar cP ../user/d /tmp"} {
		f.Add(run(f, vbash.Config{}, "mkdir d; seq 99 > d/a; ln d/a d/b; ln -s .. d/up; "+pack))
	}
	f.Fuzz(func(t *testing.T, data string) {
		sandbox := shelltest.New(t, vbash.Config{Files: map[string]string{"/tmp/a": data}, Limits: vbash.Limits{Timeout: time.Second, Memory: 32 << 20}})
		result, err := sandbox.Exec(t.Context(), "exec 3>&1 >&2; tar xvvf /tmp/a -C $(mkdir t; echo t); unzip /tmp/a -d z; zipinfo -m /tmp/a; file /tmp/a; ls -A . /tmp >&3")
		if shelltest.Panicked(result) || err == nil && strings.Replace(result.Stdout, "z\n", "", 1) != ".:\nt\n\n/tmp:\na\n" {
			t.Errorf("%s\n%s", result.Stdout, result.Stderr)
		}
	})
}
