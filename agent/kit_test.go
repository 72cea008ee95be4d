package agent_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

func TestBashDescribesTheSandbox(t *testing.T) {
	t.Parallel()
	plugin := agent.Plugin{Commands: []commands.Command{{Name: "crm", Summary: "Find customers.", Run: func(context.Context, *commands.Process) error { return nil }}}}
	h := start(t, agent.Config{Plugins: []agent.Plugin{plugin}, Limits: vbash.Limits{Timeout: 7 * time.Second}}, shell)
	h.ask("echo hi", "hi")
	tool := h.lastRequest().Tools[0]
	contains(t, tool.Description, " git ", "Also crm: Find customers.", "/skills is read-only", "7s a call")
	contains(t, string(tool.Schema), "At most 7.")
}

func TestTheModelSeesAnImageUntilARunFails(t *testing.T) {
	t.Parallel()
	const size = 1 << 20 // far more than the window would hold as text
	h := start(t, agent.Config{}, func(r *request) reply {
		switch r.Last().Text {
		case "Again":
			return reply{Status: 400, Text: "Could not process image"}
		case "Are you there?":
			return reply{Text: "Yes."}
		}
		draw := fmt.Sprintf(`{ printf '\x89PNG\r\n\x1a\n'; head -c %d /dev/zero; } > a.png`, size-8)
		return script(bash(draw), use("read_file", `{"path": "a.png"}`), reply{Text: "A cat."})(r)
	})
	h.ask("Look", "A cat.")
	h.restart()
	h.want(h.send("Again"), agent.StatusFailed, "")
	if image := h.lastRequest().Messages[4].Content[0].Source; image.MediaType != "image/png" || len(image.Data) != size {
		t.Errorf("the model was sent %d bytes of %q", len(image.Data), image.MediaType)
	}
	h.ask("Are you there?", "Yes.")
	contains(t, h.lastRequest().Messages[4].Content[0].Content, "no longer shown")
}

func TestOnlyAPluginReplacesItsReadOnlyFiles(t *testing.T) {
	t.Parallel()
	plugin := agent.Plugin{
		Dir: "/tmp",
		Setup: func(ctx context.Context, files vfs.FS) error {
			return vfs.WriteFile(ctx, files, "/tmp/list", []byte("old"), 0o444)
		},
		Commands: []commands.Command{{Name: "update", Run: func(ctx context.Context, p *commands.Process) error {
			return p.FS.Rename(ctx, "/tmp/next", "/tmp/list")
		}}},
	}
	h := start(t, agent.Config{Plugins: []agent.Plugin{plugin}}, shell)
	done := h.ask("echo new > next; sed -i s/old/edited/ list || mv next list || cat list", "old")
	if n := strings.Count(done.Text, "Permission denied"); n != 2 {
		t.Errorf("%d refusals in %q", n, done.Text)
	}
	h.ask("update && cat list", "new")
}
