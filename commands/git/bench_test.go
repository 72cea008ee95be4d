package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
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

// Each run of ours has a new sandbox with an overlay on the folder, as vbash --root has. Real git runs under bash -c.
func BenchmarkLargeRepository(b *testing.B) {
	path := realPath(b)
	dir := largeRepository(b, path)
	for _, script := range []string{"git status", "git diff", "git log -20"} {
		want := runReal(b, path, dir, script)
		b.Run(script+"/real", func(b *testing.B) {
			for b.Loop() {
				runReal(b, path, dir, script)
			}
		})
		b.Run(script+"/vbash", func(b *testing.B) {
			for b.Loop() {
				if got := runOurs(b, sandboxOn(b, dir, false), script).Stdout; got != want {
					b.Fatalf("got %s, want %s", got, want)
				}
			}
		})
	}
}
