package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent/tools"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

func Example() {
	sandbox, err := vbash.New(vbash.Config{})
	if err != nil {
		panic(err)
	}
	shell := sandbox.NewShell()
	defer func() { _ = shell.Close() }()

	byName := map[string]tools.Tool{}
	for _, tool := range tools.New(tools.FromShell(shell), tools.Options{}) {
		byName[tool.Name] = tool // and give the model its Name, Description and Schema
	}
	for _, call := range []struct{ name, input string }{
		{"write_file", `{"path": "hello.sh", "content": "echo hello\n"}`},
		{"edit_file", `{"path": "hello.sh", "old_string": "hello", "new_string": "goodbye"}`},
		{"bash", `{"command": "bash hello.sh; exit 3"}`},
	} {
		result, err := byName[call.name].Call(context.Background(), json.RawMessage(call.input))
		if err != nil {
			panic(err)
		}
		fmt.Println(strings.TrimSpace(result.Text))
	}
	// Output:
	// Wrote 1 line (11 bytes) to hello.sh.
	// Made 1 replacement in hello.sh.
	//      1	echo goodbye
	// goodbye
	// [exit status 3]
}

// caller returns a function that calls a tool over a real shell, and marks an error with "!".
func caller(t *testing.T, cfg vbash.Config) func(name, input string) string {
	sandbox, err := vbash.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	shell := sandbox.NewShell()
	t.Cleanup(func() { _ = shell.Close() })
	all := tools.New(tools.FromShell(shell), tools.Options{MaxOutput: 100})
	return func(name, input string) string {
		result, err := find(all, name).Call(t.Context(), json.RawMessage(input))
		if err != nil {
			t.Error(err)
		}
		if result.IsError {
			return "!" + result.Text
		}
		return result.Text
	}
}

func TestOverAShell(t *testing.T) {
	call := caller(t, vbash.Config{Limits: vbash.Limits{FileBytes: 5000}})
	call("bash", `{"command": "seq 1000; mkfifo pipe; echo old >f; chmod 755 f; ln -s f link"}`)
	for _, c := range [][3]string{
		{"bash", `{"command": "grep -n ^500$ /tmp/output-*.txt"}`, "500:500\n"},
		{"bash", `{"command": "x=1; set -euxo pipefail; false; echo no"}`, "!+ false\n[exit status 1]"},
		{"bash", `{"command": "false; false | true; echo $? $x $unset"}`, "0 1\n"},
		{"read_file", `{"path": "pipe"}`, "!pipe: Not a regular file"},
		{"read_file", `{"path": "/dev/zero"}`, "!/dev/zero: Not a regular file"},
		{"read_file", `{"path": "."}`, "!.: Is a directory; list it with ls"},
		{"read_file", `{"path": ""}`, "!: No such file or directory"},
		{"write_file", `{"path": "pipe", "content": ""}`, "!pipe: Not a regular file"},
		{"write_file", `{"path": "f/g", "content": ""}`, "!f/g: Not a directory"},
		{"write_file", `{"path": "f", "content": "` + strings.Repeat("x", 2000) + `"}`,
			"!f: file system size limit of 5000 bytes exceeded; raise it with Limits.FileBytes or --max-file-bytes"},
		{"edit_file", `{"path": "link", "old_string": "old", "new_string": "n"}`, "Made 1 replacement in link.\n     1\tn\n"},
		{"bash", `{"command": "stat -c '%a %s' f; readlink link"}`, "755 2\nf\n"},
	} {
		if got := call(c[0], c[1]); got != c[2] {
			t.Errorf("%s %.60s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestEditsMadeAtOnceAllHold(t *testing.T) {
	call := caller(t, vbash.Config{})
	call("bash", `{"command": "seq -f '<%g>' 0 49 >f"}`)
	var edits sync.WaitGroup
	for i := range 50 {
		edits.Go(func() { call("edit_file", fmt.Sprintf(`{"path": "f", "old_string": "<%d>", "new_string": "x"}`, i)) })
	}
	edits.Wait()
	if got := call("bash", `{"command": "grep -c x f"}`); got != "50\n" {
		t.Errorf("%q edits hold", got)
	}
}

func TestWhatModelsWrite(t *testing.T) {
	call := caller(t, vbash.Config{Dir: "/work"})
	for _, c := range [][3]string{
		{"write_file", `{"path": "~/x", "content": "a\n"}`, "Wrote 1 line (2 bytes) to ~/x."},
		{"bash", `{"command": "ls . /home/user"}`, ".:\n\n/home/user:\nx\n"},
		{"bash", `{"command": "cd && cat x | grep b"}`, "[exit status 1]"},
		{"bash", `{"command": "grep -q b x && echo found"}`, "[exit status 1]"},
		{"bash", `{"command": "echo b | diff x -"}`, "1c1\n< a\n---\n> b\n[exit status 1]"},
		{"bash", `{"command": "grep b y"}`, "!grep: y: No such file or directory\n[exit status 2]"},
		{"bash", `{"command": "cat y && grep b x"}`, "!cat: y: No such file or directory\n[exit status 1]"},
		{"bash", `{"command": "grep b x; false"}`, "![exit status 1]"},
		{"bash", `{"command": "bash -c 'exit 1' && grep a x"}`, "![exit status 1]"},
	} {
		if got := call(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestTheBashToolFollowsItsSandbox(t *testing.T) {
	files, err := vfs.NewMounts(vbash.NewFS(), vfs.Mount{Path: "/docs", FS: vfs.ReadOnly(vfs.NewMemory())})
	if err != nil {
		t.Fatal(err)
	}
	deploy := commands.Command{Name: "deploy", Summary: "Ship it.", Run: func(context.Context, *commands.Process) error { return nil }}
	sandbox, err := vbash.New(vbash.Config{
		FS: files, Commands: []commands.Command{deploy}, Limits: vbash.Limits{Timeout: time.Millisecond, Output: -1},
		Standard: func(name string) bool { return name == "jq" || name == "sleep" },
	})
	if err != nil {
		t.Fatal(err)
	}
	shell := sandbox.NewShell()
	t.Cleanup(func() { _ = shell.Close() })
	bash := func(most time.Duration) tools.Tool {
		return tools.New(tools.FromShell(shell), tools.Options{Notes: "Be brief.", MaxTimeout: most})[0]
	}
	const want = "it has only: jq sleep.\nAlso deploy: Ship it.\nThere is no network.\n/ is in memory.\n/docs is read-only.\n" +
		"Limits: 1ms a call, 256 MiB of memory, 256 MiB of files in memory.\n\nBe brief."
	if got := bash(0).Description; !strings.HasSuffix(got, want) {
		t.Errorf("the description is:\n%s", got)
	}
	for _, c := range []struct {
		most        time.Duration
		input, want string
	}{
		{time.Hour, `{"command": "sleep 0.05; echo done", "timeout": 600}`, "done"},
		{time.Hour, `{"command": "sleep 600"}`, "limit of 1ms"},
		{0, `{"command": "sleep 600", "timeout": 600}`, "limit of 1ms"},
	} {
		result, err := bash(c.most).Call(t.Context(), json.RawMessage(c.input))
		if err != nil || !strings.Contains(result.Text, c.want) {
			t.Errorf("%s: %q, %v", c.input, result.Text, err)
		}
	}
}
