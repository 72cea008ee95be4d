package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/internal/testing/agenttest"
)

var check = agenttest.Check

func TestMain(m *testing.M) {
	if os.Getenv("VBASH_TEST_MAIN") != "" {
		main()
	}
	defer agenttest.StopPostgres()
	m.Run()
}

// user runs the program with a home of its own, and none of the test's environment.
type user struct {
	t   *testing.T
	ctx context.Context
	env []string
}

func newUser(t *testing.T, answer func(*agenttest.Request) agenttest.Reply) user {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	t.Cleanup(cancel)
	return user{t, ctx, []string{"VBASH_TEST_MAIN=1", "HOME=" + t.TempDir(),
		"ANTHROPIC_API_KEY=" + agenttest.Key, "ANTHROPIC_BASE_URL=" + agenttest.NewModel(t, answer).URL}}
}

func (u user) with(env ...string) user {
	u.env = append(u.env[:len(u.env):len(u.env)], env...)
	return u
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.ctx, os.Args[0], args...)
	cmd.Env = u.env
	return cmd
}

// want runs the program, and checks its status and that stdout and then stderr hold the text.
func (u user) want(status int, text, stdin string, args ...string) (stdout string) {
	u.t.Helper()
	var stderr strings.Builder
	cmd := u.command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, _ := cmd.Output()
	if got := cmd.ProcessState.ExitCode(); got != status || !strings.Contains(string(out)+stderr.String(), text) {
		u.t.Errorf("%q: status %d, want %d and %q\n%s%s", args, got, status, text, out, &stderr)
	}
	return string(out)
}

// start runs the program until the test ends, and returns the lines of its output.
func (u user) start(args ...string) (*exec.Cmd, *bufio.Scanner) {
	cmd := u.command(args...)
	out, err := cmd.StdoutPipe()
	check(u.t, err)
	cmd.Stderr = cmd.Stdout
	check(u.t, cmd.Start())
	u.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return cmd, bufio.NewScanner(out)
}

// serve starts a server on a free port, and returns its URL.
func (u user) serve(args ...string) string {
	_, lines := u.start(append(args, "--listen", "127.0.0.1:0")...)
	lines.Scan()
	url, ok := strings.CutPrefix(lines.Text(), "listening on ")
	if !ok {
		u.t.Fatalf("%q: %s", args, lines.Text())
	}
	go func() {
		for lines.Scan() {
			_, _ = io.WriteString(os.Stderr, lines.Text()+"\n")
		}
	}()
	return url
}

// shell is a model that runs each prompt as a command, and answers with the result.
func shell(r *agenttest.Request) agenttest.Reply {
	if last := r.Last(); last.Type == "text" {
		return agenttest.Bash(last.Text)
	}
	return agenttest.Reply{Text: r.Last().Content}
}

func TestUsage(t *testing.T) {
	u := newUser(t, shell)
	for _, c := range subcommands() {
		u.want(0, "Usage: vbash-agent "+c.name, "", append(strings.Fields(c.name), "--help")...)
	}
	u.want(2, "Commands", "")
	u.want(2, `unknown command "fly"`, "", "fly")
	u.want(2, "needs a prompt", "", "run")
	u.want(2, "the actions are", "", "run", "--allow", "all", "x")
	u.want(2, "no such file", "", "run", "--skills", "/no/such/folder", "x")
	u.want(2, "no such conversation", "", "run", "--conversation", "nope")
	u.with("DATABASE_URL=mysql:hunter2").want(2, "its URL is not one such as", "", "run", "x")
	u.want(2, "set VBASH_AGENT_TOKEN", "", "serve", "--listen", ":0")
	u.want(2, "set VBASH_ACCOUNT_TOKEN", "", "account", "serve", "--listen", "0.0.0.0:0")
	for _, args := range [][]string{{"run", "x"}, {"chat"}, {"mcp"}, {"eval"}} {
		out, _ := u.with("ANTHROPIC_API_KEY=").command(args...).CombinedOutput()
		if string(out) != "vbash-agent: ANTHROPIC_API_KEY is not set, and the agent needs it to call a model\n" {
			t.Errorf("%s with no key: %q", args, out)
		}
	}
}

func TestShellAndAccount(t *testing.T) {
	u := newUser(t, shell).with("ANTHROPIC_API_KEY=")
	dir, skills := t.TempDir(), t.TempDir()
	check(t, os.Mkdir(filepath.Join(skills, "tone"), 0o700))
	check(t, os.WriteFile(filepath.Join(skills, "tone", "SKILL.md"), []byte("---\ndescription: Ours.\n---\n"), 0o600))
	u.want(3, "/account\nin\naudiences debugging guides performance publishing templates tone workflows\n", "in\n", "shell", "--skills", skills, "-c", "pwd; cat; ls /skills | xargs; exit 3")
	u.want(0, `"updated"`, "knock pull partials; echo Kept >>partials/sign-off/content.html; knock push partials/sign-off", "shell", "--data", dir)
	u.want(1, "refused to commit", "", "shell", "--data", dir, "-c", "knock commit -m x")
	u.want(0, "success", "", "shell", "--data", dir, "--allow", "commit", "-c", "knock commit -m x")

	const committed = "knock partials get sign-off --hide-uncommitted-changes"
	u.with("KNOCK_SERVICE_TOKEN=any", "KNOCK_API_ORIGIN="+u.serve("account", "serve", "--data", dir)).want(0, "Kept", "", "shell", "-c", committed)
	guarded := u.with("KNOCK_API_ORIGIN=" + u.serve("account", "serve", "--data", dir, "--token", "right"))
	guarded.with("KNOCK_SERVICE_TOKEN=wrong").want(2, "HTTP 401", "", "shell", "-c", committed)
	guarded.with("KNOCK_SERVICE_TOKEN=right").want(0, "Kept", "", "shell", "-c", committed)
}

func lastEvent(t *testing.T, ndjson string) (e agent.Event) {
	for line := range strings.Lines(ndjson) {
		e = agent.Event{}
		check(t, json.Unmarshal([]byte(line), &e))
	}
	return e
}

func TestRunAndChat(t *testing.T) {
	u := newUser(t, shell)
	if out := u.want(0, "$ printf", "", "run", `printf 'a\033[2Jb'`); out != "a\uFFFD[2Jb\n" {
		t.Errorf("the answer is %q", out)
	}
	done := lastEvent(t, u.want(0, `"tool":"bash"`, "x=kept", "run", "-", "--json"))
	u.want(0, "kept\n", "", "run", "--conversation", done.Conversation, "--", "echo", "$x")
	u.want(1, "cap of 1 turns", "", "run", "--max-turns", "1", "true")
	u.with("ANTHROPIC_API_KEY=wrong").want(1, "invalid x-api-key", "", "run", "true")
	if out := u.want(0, "", "n=1; echo $n\n\necho $((n+1))\n", "chat"); out != "1\n2\n" {
		t.Errorf("the chat is %q", out)
	}
}

func TestChatAsksForApproval(t *testing.T) {
	u := newUser(t, func(r *agenttest.Request) agenttest.Reply {
		if strings.HasPrefix(r.Last().Text, "[A person") {
			return agenttest.Bash("knock commit -m x")
		}
		return shell(r)
	})
	u.want(0, "--allow commit", "knock commit -m x\n", "chat")
	u.want(0, "a person has refused", "knock commit -m x\nno\n", "chat", "--ask")
	u.want(0, "success", "knock commit -m x\ny\n", "chat", "--ask")
}

// interrupt signals a run once it has called its tool, and returns its conversation and its status.
func interrupt(u user, signal os.Signal, prompt string) (string, int) {
	cmd, lines := u.start("run", "--json", prompt)
	var e agent.Event
	for lines.Scan() {
		if e = lastEvent(u.t, lines.Text()); e.Type == agent.EventToolCall {
			time.Sleep(500 * time.Millisecond) // most likely, the call is then under way
			check(u.t, cmd.Process.Signal(signal))
		}
	}
	_ = cmd.Wait()
	return e.Conversation, cmd.ProcessState.ExitCode()
}

func TestCtrlCCancels(t *testing.T) {
	u := newUser(t, shell)
	conversation, status := interrupt(u, os.Interrupt, "sleep 25")
	if u.want(1, "cancelled", "", "run", "--conversation", conversation); status != 130 {
		t.Errorf("the status is %d", status)
	}
}

func TestARunResumesWithinAMinuteOfAKill(t *testing.T) {
	u := newUser(t, shell)
	conversation, _ := interrupt(u, os.Kill, "echo x >>f; sleep 3; wc -l <f")
	var cancel context.CancelFunc
	u.ctx, cancel = context.WithTimeout(u.ctx, time.Minute)
	defer cancel()
	if out := u.want(0, "", "", "run", "--conversation", conversation); out != "1\n" {
		t.Errorf("the answer is %q", out)
	}
}

func TestMCP(t *testing.T) {
	u := newUser(t, shell)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(u.ctx, &mcp.CommandTransport{Command: u.command("mcp")}, nil)
	check(t, err)
	call := func(prompt, conversation string) (map[string]any, bool) {
		result, err := session.CallTool(u.ctx, &mcp.CallToolParams{Name: "agent", Arguments: map[string]string{"prompt": prompt, "conversation": conversation}})
		check(t, err)
		out, _ := result.StructuredContent.(map[string]any)
		return out, result.IsError
	}
	first, _ := call("x=kept", "")
	if second, failed := call("echo $x", first["conversation"].(string)); failed || second["answer"] != "kept\n" {
		t.Errorf("got %v", second)
	}
	if _, failed := call("x", "nope"); !failed {
		t.Error("an unknown conversation was no error")
	}
	check(t, session.Close())
}

func TestEval(t *testing.T) {
	u, tasks := newUser(t, shell), t.TempDir()
	for name, word := range map[string]string{"good": "yes", "bad": "no"} {
		check(t, os.WriteFile(filepath.Join(tasks, name+".yaml"), []byte("prompt: echo "+word+"\nchecks: [{name: agrees, script: grep yes /tmp/answer}]"), 0o600))
	}
	u.want(1, "0/2 bad\n    trial 1: outcome: agrees\n    trial 2: outcome: agrees\n2/2 good\npass^1 0.500\npass^2 0.500\n", "", "eval", "--tasks", tasks, "-k", "2")
	u.want(0, `{"k":1,"pass_k":[0.5]`, "", "eval", "--tasks", tasks, "-k", "1", "--min", "0.5", "--json")
	u.want(0, "1/1 good\npass^1 1.000", "", "eval", "--tasks", tasks, "-k", "1", "good")
	u.want(2, "there is no task", "", "eval", "nope")
}
