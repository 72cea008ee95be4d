package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// connectMCP starts vbash --mcp, which TestMain has put on the path.
func connectMCP(t *testing.T, args ...string) *mcp.ClientSession {
	transport := &mcp.CommandTransport{Command: exec.Command("vbash", append(args, "--mcp")...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

// wantMCP makes a call. A leading "!" in want marks an error.
func wantMCP(t *testing.T, session *mcp.ClientSession, tool string, input map[string]any, want string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: input})
	if err != nil {
		t.Fatal(err)
	}
	got := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		got = "!" + got
	}
	if got != want {
		t.Errorf("%s %v:\ngot  %q\nwant %q", tool, input, got, want)
	}
}

func TestMCP(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "a.txt"), []byte("one\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	session := connectMCP(t, "--root", root, "--max-steps", "1000")
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != "bash edit_file read_file write_file" {
		t.Errorf("the tools are %s", got)
	}
	bash := func(script, want string) {
		t.Helper()
		wantMCP(t, session, "bash", map[string]any{"command": script}, want)
	}
	wantMCP(t, session, "edit_file", map[string]any{"path": "a.txt", "old_string": "one", "new_string": "two"}, "Made 1 replacement in a.txt.\n     1\ttwo\n")
	wantMCP(t, session, "write_file", map[string]any{"path": "sub/b.txt", "content": "three\n"}, "Wrote 1 line (6 bytes) to sub/b.txt.")
	bash("cd sub; x=1; cat; cat ../a.txt c b.txt", "!two\ncat: c: No such file or directory\nthree\n[exit status 1]")
	wantMCP(t, session, "read_file", map[string]any{"path": "b.txt"}, "     1\tthree\n")
	wantMCP(t, session, "read_file", nil, "!path is required")
	bash("while :; do :; done", "!bash: step limit of 1000 exceeded; raise it with Limits.Steps or --max-steps\n[exit status 126]")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "bash", Arguments: map[string]any{"command": "sleep 20; x=2"}}); err == nil {
		t.Error("a call outlasted its context")
	}
	bash("echo $x; sleep 100 &", "1\n")

	if err := session.Close(); err != nil {
		t.Errorf("the server did not end cleanly: %v", err)
	}
	if data, _ := os.ReadFile(filepath.Join(root, "a.txt")); string(data) != "one\n" {
		t.Errorf("the host's file now holds %q", data)
	}
}

func TestMCPWorkIsAppliedFromAnotherProcess(t *testing.T) {
	root := t.TempDir()
	flags := []string{"--root", root, "--state", filepath.Join(t.TempDir(), "s")}
	session := connectMCP(t, flags...)
	for _, want := range []string{"x\n", "x\nx\n"} {
		wantMCP(t, session, "bash", map[string]any{"command": "echo x >> log"}, "[no output]")
		if said, err := exec.Command("vbash", append(flags, "--apply")...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
		if data, _ := os.ReadFile(filepath.Join(root, "log")); string(data) != want {
			t.Fatalf("the host's file holds %q", data)
		}
	}
	const png = "\x89PNG\r\n\x1a\n\x00"
	if err := os.WriteFile(filepath.Join(root, "log"), []byte(png), 0o644); err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_file", Arguments: map[string]any{"path": "log"}})
	if err != nil {
		t.Fatal(err)
	}
	if image, ok := result.Content[0].(*mcp.ImageContent); !ok || string(image.Data) != png || image.MIMEType != "image/png" {
		t.Errorf("read_file gave %#v", result.Content[0])
	}
	if err := session.Close(); err != nil {
		t.Error(err)
	}
}

func TestAnApplyKeepsWhatAJobWroteBetweenCalls(t *testing.T) {
	root := t.TempDir()
	flags := []string{"--root", root, "--state", filepath.Join(t.TempDir(), "s")}
	session := connectMCP(t, flags...)
	const job = `touch new /tmp/old; { until [ -e go ]; do sleep .01; done; mkdir d; echo late > d/f; rm /tmp/old; touch done; sleep 100; } &`
	wantMCP(t, session, "bash", map[string]any{"command": job}, "[no output]")
	if said, err := exec.Command("vbash", append(flags, "--apply")...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	if err := os.WriteFile(filepath.Join(root, "go"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	time.Sleep(300 * time.Millisecond) // The job gets time to write before the next call, which waits for it otherwise.
	wantMCP(t, session, "bash", map[string]any{"command": "until [ -e done ]; do sleep .01; done; cat d/f; ls /tmp"}, jobsWarning+"late\n")
	if err := session.Close(); err != nil {
		t.Error(err)
	}
}
