package files_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
	"github.com/vbash-dev/vbash/vfs"
)

// What the real tools can show is in fixtures/cases. These tests need the sandbox's own limits and mounts.

func expect(t *testing.T, sandbox *vbash.Sandbox, script, want string) {
	t.Helper()
	if result, err := sandbox.Exec(t.Context(), script); err != nil || result.Stdout+result.Stderr != want {
		t.Errorf("%s: got %q, %q, %v; want %q", script, result.Stdout, result.Stderr, err, want)
	}
}

func TestDfShowsTheLimits(t *testing.T) {
	sandbox := shelltest.New(t, vbash.Config{Limits: vbash.Limits{FileBytes: 8 << 20, Files: 500}})
	expect(t, sandbox, "df -h --output=size,itotal,target .", " Size Inodes Mounted on\n 8.0M    500 /\n")
	expect(t, sandbox, "used() { df --output=used | tail -1; }; a=$(used); head -c 1M /dev/zero > f; echo $(($(used) - a))", "1024\n")
}

func mounted(t *testing.T, limits vbash.Limits) *vbash.Sandbox {
	mounts, err := vfs.NewMounts(vfs.NewMemory(), vfs.Mount{Path: "/mnt", FS: vfs.NewMemory()})
	if err != nil {
		t.Fatal(err)
	}
	return shelltest.New(t, vbash.Config{FS: mounts, Limits: limits})
}

func TestMoveBetweenFileSystems(t *testing.T) {
	expect(t, mounted(t, vbash.Limits{}),
		"mkdir d; echo a > d/a; ln d/a d/b; ln -s a d/l; chmod 600 d/a; touch -hd @5 d/* d; mv d /mnt; ls; find /mnt/d -mindepth 1 -printf '%M %n %Ts %P\n'",
		"-rw------- 2 5 a\n-rw------- 2 5 b\nlrwxrwxrwx 1 5 l\n")
}

func TestMoveToAFullFileSystemLosesNothing(t *testing.T) {
	sandbox := mounted(t, vbash.Limits{FileBytes: 100_000})
	expect(t, sandbox, "head -c 60000 /dev/urandom > f; echo old > /mnt/f; head -c 60000 /dev/urandom > /mnt/ballast", "")
	if _, err := sandbox.Exec(t.Context(), "mv f /mnt/f"); err == nil {
		t.Error("the move met no limit")
	}
	expect(t, sandbox, "wc -c < f; cat /mnt/f; ls -A /mnt", "60000\nold\nballast\nf\n")
}

// BenchmarkTree runs everyday commands over 1,000 files in 1,500 directories.
func BenchmarkTree(b *testing.B) {
	files := map[string]string{}
	for i := range 500 {
		files[fmt.Sprintf("/home/user/w/w%d/workflow.json", i)] = strings.Repeat("x", 1000)
		files[fmt.Sprintf("/home/user/w/w%d/steps/email/template.html", i)] = strings.Repeat("<p>Hello</p>\n", 400)
	}
	sandbox := shelltest.New(b, vbash.Config{Files: files})
	for _, row := range [][2]string{
		{"find", "find w -name '*.html'"}, {"find-xargs", "find w -name '*.html' | xargs cat | wc -l"}, {"find-exec", `find w -name '*.json' -exec basename {} \;`},
		{"ls", "ls -lR w"}, {"du", "du -sh w"}, {"tree", "tree w"}, {"cp-rm", "cp -r w c; rm -r c"}, {"tar", "tar czf /tmp/a w"},
		{"untar", "tar c w | tar x -C /tmp; rm -r /tmp/w"}, {"zip", "zip -qr - w | wc -c"},
	} {
		b.Run(row[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if result, err := sandbox.Exec(b.Context(), row[1]); err != nil || result.ExitCode != 0 {
					b.Fatal(result.Stderr, err)
				}
			}
		})
	}
}
