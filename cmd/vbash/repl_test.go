package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// screen is vbash on a terminal, in a tmux server of its own.
type screen struct {
	t      *testing.T
	socket string
	seen   int // lines of the screen that earlier expectations used
}

func openScreen(t *testing.T, env, flags string) *screen {
	t.Parallel()
	if _, err := exec.LookPath("tmux"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	dir, err := os.MkdirTemp("", "repl") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	s := &screen{t: t, socket: filepath.Join(dir, "tmux")}
	t.Cleanup(func() {
		_ = exec.Command("tmux", "-S", s.socket, "kill-server").Run()
		_ = os.RemoveAll(dir)
	})
	fixtures, _ := filepath.Abs("../../fixtures")
	// The last read keeps the screen up. TestMain has put vbash in PATH.
	script := `trap : INT; unset NO_COLOR; export VBASH_HISTORY=history VBASH_FIXTURES="$0"; ` + env + " vbash " + flags + `; echo "left with $?"; read x`
	s.tmux("-f", os.DevNull, "new-session", "-d", "-x", "120", "-y", "300", "-c", dir, "sh", "-c", script, fixtures)
	s.expect(`vbash:~\$$`)
	return s
}

func (s *screen) tmux(args ...string) string {
	s.t.Helper()
	out, err := exec.Command("tmux", append([]string{"-u", "-S", s.socket}, args...)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

// press sends keys by their tmux names, or text.
func (s *screen) press(keys ...string) { s.tmux(append([]string{"send-keys"}, keys...)...) }

// expect waits until the screen's new lines end with a match of pattern.
func (s *screen) expect(pattern string) {
	s.t.Helper()
	re := regexp.MustCompile(pattern)
	var lines []string
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		lines = strings.Split(strings.TrimRight(s.tmux("capture-pane", "-p"), "\n"), "\n")
		if re.MatchString(strings.Join(lines[min(s.seen, len(lines)):], "\n")) {
			s.seen = len(lines) - 1
			return
		}
	}
	s.t.Fatalf("want %s after line %d of:\n%s", pattern, s.seen, strings.Join(lines, "\n"))
}

// enter types a line, and waits for what follows it and then a prompt.
func (s *screen) enter(line, output string) {
	s.t.Helper()
	s.press(line, "Enter")
	s.expect(`\A.*\n` + output + `.*[$>]$`)
}

func TestREPLEditing(t *testing.T) {
	s := openScreen(t, "", "")
	s.enter("mkdir 'my dir' && echo text > 'my dir/notes'", "")
	s.press("ca", "t m", "Tab", "Tab", "Enter")
	s.expect(`cat my\\ dir/notes\ntext\n.*\$$`)
	s.press("Up", "C-a", "DC", "DC", "DC", "md5s", "Tab", "Enter")
	s.expect(`md5sum +my\\ dir/notes\n[0-9a-f]{32}  my dir/notes\n.*\$$`)
	s.press("sha2", "Tab")
	s.expect(`\nsha224sum +sha256sum\n.*sha2$`)
	s.press("C-c")
	s.expect(`\^C\n.*\$$`)
	s.enter("for i in 1 2; do", "")
	s.enter("printf $i", "")
	s.enter("done", "12\n")
	s.enter("cd /tmp; false", `\[1\] vbash:/tmp`)
	s.enter("echo $?; set -e; false", "1\n")
	s.press("exit 3", "Enter")
	s.expect(`left with 3$`)
}

func TestREPLInterruptsAndLimits(t *testing.T) {
	s := openScreen(t, "", "--max-steps 5000")
	s.press("x=kept; echo waiting; cat", "Enter")
	s.expect(`\nwaiting$`)
	s.press("typed", "Enter")
	s.expect(`typed\ntyped$`)
	s.press("C-c")
	s.expect(`\[130\] vbash:~\$$`)
	s.enter("echo $x", "kept\n")
	s.enter("while :; do :; done", ".*limit of 5000.*\n")
	s.enter(":limits", `limit +used +allowed.*\ntime .* 30s .*\n(.*\n)*steps +500\d +5000 .*\n(.*\n)*`)
	s.press("C-d")
	s.expect(`exit\nleft with 126$`)
}

func TestREPLDebugging(t *testing.T) {
	s := openScreen(t, "", "")
	s.enter("echo one > f; v='a b'", "")
	s.enter(`:trace grep -q "$v" f`, `\+ grep -q 'a b' f \[1\] \d.*s\n`)
	s.enter(":save snapshot", "saved snapshot\n")
	s.enter("echo two > f; v=changed; cd /", "")
	s.enter(":diff last", `modified /home/user/f\n(.*\n){4}-one\n\+two\n`)
	s.enter(":diff", `created  /home/user/f\n(.*\n){5}\+two\n`)
	s.enter(":undo", "took back: .*\nvbash:~")
	s.enter(":vars v", "v=a b\n")
	s.enter("rm f", "")
	s.enter(":load snapshot", "loaded snapshot\n")
	s.enter("cat f", "one\n")
	s.enter(":ast a | b", `File .*\n  Stmt .*\n    BinaryCmd \|.*\n(.*\n)*`)
	s.enter(":tarce", ".*did you mean :trace.*\n")
	s.enter(":help", `:trace (.*\n)*`)

	s.press(":step echo a; echo b; echo c; echo d", "Enter")
	s.expect(`\n\? echo a .*$`)
	s.press("Enter")
	s.expect(`\na\n\? echo b .*$`)
	s.press("s")
	s.expect(`\)\n\? echo c .*$`)
	s.press("c")
	s.expect(`\nc\nd\n.*\$$`)

	s.enter(":case workflow-inventory-table", `jobs/workflow-inventory-table\n(.*\n)*jobs/`)
	s.enter("find . -name '*.json' -delete -print | grep -c .", `[1-9]\d*\n`)
	s.enter(":run", "passes\n")
	s.enter(":case", "vbash:~")
	s.enter("cat f", "one\n")
}

func TestREPLColor(t *testing.T) {
	for env, want := range map[string]bool{"": true, "NO_COLOR=1": false} {
		t.Run(env, func(t *testing.T) {
			s := openScreen(t, env, "")
			s.enter(":trace false", `\+ false.*\n`)
			if text := s.tmux("capture-pane", "-p", "-e"); strings.Contains(text, "\x1b[") != want {
				t.Errorf("the screen is %q", text)
			}
		})
	}
}

func TestREPLApplies(t *testing.T) {
	root := t.TempDir()
	s := openScreen(t, "", "--cwd .. --root "+root)
	s.enter("echo a > project/a; echo b > project/b", "")
	s.enter(":apply a", "created +a\napplied.*\n")
	s.enter(":diff", `created +b\ndiff --git a/b b/b\n(.*\n)*`)
	if err := os.WriteFile(filepath.Join(root, "b"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	s.enter(":apply", ".*nothing was written\nconflict: 'b' .*\n.*\n")
	s.enter(":apply --force", "created +b\napplied.*\n")
	if data, _ := os.ReadFile(filepath.Join(root, "b")); string(data) != "b\n" {
		t.Errorf("b holds %q", data)
	}
}
