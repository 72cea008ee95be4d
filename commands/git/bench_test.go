//go:build unix

package git_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// largeRepository has real git make a packed repository of 10,000 files and 30 commits, with three files changed.
func largeRepository(b *testing.B, path string) string {
	dir := b.TempDir()
	for i := range 10_000 {
		name := filepath.Join(dir, fmt.Sprintf("pkg%d/sub%d/file%d.go", i/500, i/10%50, i))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(strings.Repeat(fmt.Sprintf("// line of file %d\n", i), 100)), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	runReal(b, path, dir, `git init -q; git config gc.auto 0; git add -A; git commit -qm start
		for i in $(seq 29); do echo $i >> pkg0/sub0/file0.go; git commit -qam "edit $i"; done
		git gc -q; sleep 1; git status; for i in 1 2 3; do echo more >> pkg0/sub0/file$i.go; done`)
	return dir
}

// cpuTime returns what this process and its children have used.
func cpuTime(b *testing.B) (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// Each run of ours has a new sandbox with an overlay on the folder, as vbash --root has. Each of real git is a new process.
func BenchmarkLargeRepository(b *testing.B) {
	path := realPath(b)
	dir := largeRepository(b, path)
	program := strings.TrimSpace(runReal(b, path, dir, "command -v git"))
	for _, args := range []string{"status", "diff", "log -20"} {
		want := runReal(b, path, dir, "git "+args)
		measure := func(name string, run func() string) {
			b.Run(args+"/"+name, func(b *testing.B) {
				start := cpuTime(b)
				for b.Loop() {
					if got := run(); got != want {
						b.Fatalf("got %s, want %s", got, want)
					}
				}
				b.ReportMetric((cpuTime(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
			})
		}
		measure("real", func() string {
			cmd := exec.Command(program, strings.Fields(args)...)
			cmd.Dir, cmd.Env = dir, []string{}
			out, _ := cmd.Output() // A failure shows in the output.
			return string(out)
		})
		measure("vbash", func() string { return runOurs(b, sandboxOn(b, dir, false), "git "+args).Stdout })
	}
}
