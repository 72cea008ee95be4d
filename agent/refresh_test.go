package agent_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/vfs"
)

func TestEachRunRefreshesFilesOnce(t *testing.T) {
	t.Parallel()
	var writes atomic.Int32
	write := func(ctx context.Context, files vfs.FS) error {
		return vfs.WriteFile(ctx, files, "/tmp/count", fmt.Appendf(nil, "write %d", writes.Add(1)), 0o644)
	}
	catTwice := func(r *request) reply {
		if r.Turn()%3 == 2 {
			return reply{Text: r.Last().Content}
		}
		return bash("cat /tmp/count")
	}
	h := start(t, agent.Config{Plugins: []agent.Plugin{{Setup: write, Refresh: write}}}, catTwice)
	h.ask("Go", "write 1")
	h.ask("Again", "write 2")
}

func TestEachRunReadsTheSkills(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "tone"), 0o700))
	write := func(text string) { check(t, os.WriteFile(filepath.Join(dir, "tone", "SKILL.md"), []byte(text), 0o600)) }
	write("---\ndescription: Be brief.\n---\n")
	h := start(t, agent.Config{Skills: []fs.FS{os.DirFS(dir)}}, shell)
	h.ask("kept=yes; cat /skills/tone/SKILL.md", "Be brief.")
	write("---\ndescription: Be warm.\n---\n")
	h.ask(`echo $kept $(grep Be /skills/tone/SKILL.md)`, "yes description: Be warm.")
	prompts := h.texts(agent.EventSystem)
	contains(t, prompts[len(prompts)-1], "tone: Be warm.")
	write("half an edit")
	h.ask("cat /skills/tone/SKILL.md", "Be warm.")
}
