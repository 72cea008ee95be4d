package vbash_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

// journal collects lines from many goroutines.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(words ...string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, strings.TrimSpace(strings.Join(words, " ")))
}

func (j *journal) holds(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(j.lines, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	j.lines = nil
}

func TestMiddlewareSeesEveryRoute(t *testing.T) {
	var seen journal
	sandbox := must(vbash.New(vbash.Config{Middleware: func(_ context.Context, call vbash.Call, next func() int) error {
		if call.Args[0] == "rm" {
			seen.add(call.Args[1:]...)
			return commands.ExitStatus(1)
		}
		next()
		return nil
	}}))
	for _, script := range []string{
		`x=f; r\m $x`, `/bin/rm f`, `echo f | xargs rm`, `find f -exec rm {} +`, `env rm f`, `timeout 5 rm f`, `command rm f`, `exec rm f`,
		`nice nohup rm f`, `sh -c 'rm f'`, `eval rm f`, `: $(rm f)`, `cat <(rm f)`, `trap 'rm f' EXIT`, `rm f &`, `sed '1e rm f' f`,
		`echo rm f >s; chmod +x s; ./s`, `printf '#!/bin/rm f\n' >s; chmod +x s; ./s`, `x='a[$(rm f)]'; ((x))`,
		`ln -s /bin/rm alike; ./alike f`, `cp /bin/rm copy; ./copy f`, `exec -a ls rm f`, `hash -p /bin/rm ls; ls f`, `awk 'BEGIN { system("rm f") }'`,
	} {
		t.Run(script, func(t *testing.T) {
			output(t, sandbox, "echo >f; "+script)
			if len(seen.lines) != 1 || !strings.HasPrefix(seen.lines[0], "f") {
				t.Errorf("saw %q", seen.lines)
			}
			seen.lines = nil
			prints(t, sandbox, "ls f", "f\n")
		})
	}
}

func TestMiddlewareMayWaitUntilTheDeadline(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{
		Limits:     vbash.Limits{Timeout: 10 * time.Millisecond},
		Middleware: func(ctx context.Context, _ vbash.Call, _ func() int) error { <-ctx.Done(); return ctx.Err() },
	}))
	_, err := sandbox.Exec(t.Context(), "true")
	wantLimit(t, err, "Timeout")
}

func TestRestrictedCommandsAreGone(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{Standard: func(name string) bool { return name != "rm" }}))
	stub := output(t, must(vbash.New(vbash.Config{})), "cat /bin/rm")
	for _, s := range []*vbash.Sandbox{sandbox, must(sandbox.Fork(t.Context()))} {
		must(s.Exec(t.Context(), `touch f; rm f; /bin/rm f; echo f | xargs rm; printf %s "$1" >copy; chmod +x copy; ./copy f`, vbash.WithArgs(stub)))
		prints(t, s, "ls f; which rm", "f\n")
	}
}

func TestOnWriteSeesEachChange(t *testing.T) {
	var seen journal
	save := commands.Command{Name: "save", Run: func(ctx context.Context, p *commands.Process) error {
		return vfs.WriteFile(ctx, p.FS, p.Path(p.Args[1]), nil, 0o644)
	}}
	cfg := vbash.Config{Dir: "/", Files: map[string]string{"/seed": ""}, Commands: []commands.Command{save}}
	cfg.OnWrite = func(_ context.Context, w vbash.Write) error { seen.add(w.Op, w.Path, w.From); return nil }
	shell := newShell(t, cfg)
	prints(t, shell, `mkdir d; ln -s d l; echo >l/../l/f; ln d/f h; mv h g; chmod 600 l/f; rm g; mkfifo p; save s
echo x >p & cat p seed 2>/dev/null >/dev/stdout; wait`, "x\n")
	if err := shell.WriteFile(t.Context(), "l/new", nil); err != nil {
		t.Fatal(err)
	}
	seen.holds(t, "mkdir /d; symlink /l; write /d/f; link /h /d/f; rename /g /h; attrs /d/f; remove /g; mkfifo /p; write /s; write /d/new")
}

func TestOnWriteRefuses(t *testing.T) {
	for want, refuse := range map[string]func() error{
		"Permission denied":          func() error { return fs.ErrPermission },
		"ask: file does not exist":   func() error { return fmt.Errorf("ask: %w", fs.ErrNotExist) },
		"the write hook panicked: !": func() error { panic("!") },
	} {
		ctx := t.Context()
		sandbox := must(vbash.New(vbash.Config{
			Files: map[string]string{"/home/user/f": "a\n"}, OnWrite: func(context.Context, vbash.Write) error { return refuse() },
		}))
		before := must(sandbox.Checkpoint(ctx))
		prints(t, sandbox, "rm -f f", "rm: cannot remove 'f': "+want+"\n")
		output(t, sandbox, "sed -i s/a/b/ f; sort -o f f; tee f </dev/null; truncate -s0 f; touch f; cp f g; : <>f; gzip f; mktemp")
		if changes := must(sandbox.Changes(ctx, before)); len(changes) > 0 {
			t.Errorf("%+v", changes)
		}
	}
}

// reprint is a Rewrite that changes the tree and not its meaning.
func reprint(_ context.Context, script *syntax.File) error {
	script.Last = append(script.Last, syntax.Comment{Text: " reprinted"})
	return nil
}

func TestRewriteKeepsMeaning(t *testing.T) {
	plain, reprinted := must(vbash.New(vbash.Config{})), must(vbash.New(vbash.Config{Rewrite: reprint}))
	for _, script := range []string{
		`declare -A m=([a-b]=1 [c+d]=2); k=c; m[x-y]=3; echo ${m[a-b]} "${m[$k+d]}" ${m["x-y"]}`,
		"cat <<E | od -c\na\r\n\xff \U0010FE0D\nE\necho a\rb\r",
		`[[ ! -f x && -f y || a == a ]]; echo $?`,
		`declare -A m; a=1 b=2; m[a.txt]=1; m[/x/y]=$(echo 2); m[$a:$b]=3; echo "${m[@]}"`,
		`p=a; (( ${p}_n = $(echo 1) )); for ((${p}_i = 0; a_i < 1; a_i++)); do echo $a_n; done`,
		`((echo a; echo b) | wc -l); v=aB; echo ${v~~} "$(echo ${v~})"`,
		"echo a; exit\n) not a script",
	} {
		prints(t, reprinted, script, output(t, plain, script))
	}
	unchanged := must(vbash.New(vbash.Config{Rewrite: func(context.Context, *syntax.File) error { return nil }}))
	prints(t, unchanged, "\n\n\n:; echo $LINENO", "4\n")
}

func TestRewriteFailsClosed(t *testing.T) {
	for _, c := range []struct {
		rewrite func(context.Context, *syntax.File) error
		script  string
		status  int
		stderr  string
	}{
		{func(context.Context, *syntax.File) error { return errors.New("no") }, "", 126, "bash: no\n"},
		{func(context.Context, *syntax.File) error { panic("!") }, "", 126, "bash: the rewrite panicked: !\n"},
		{reprint, "\nif", 2, "bash: -c: syntax error: 2:1: "},
		{reprint, strings.Repeat("$(", 1e6), 126, "bash: nesting depth limit"},
	} {
		shell := newShell(t, vbash.Config{Rewrite: c.rewrite})
		result, _ := shell.Exec(t.Context(), "echo ran;"+c.script)
		if result.Stdout != "" || result.ExitCode != c.status || !strings.HasPrefix(result.Stderr, c.stderr) {
			t.Errorf("got %+v, want %q", result, c.stderr)
		}
	}
}

func TestUntimedHooks(t *testing.T) {
	const limit = time.Second
	waits := 0
	wait := func() {
		waits++
		time.Sleep(limit + limit/10)
	}
	shell := newShell(t, vbash.Config{
		UntimedHooks: true, Limits: vbash.Limits{Timeout: limit},
		OnWrite: func(context.Context, vbash.Write) error { wait(); return nil },
		Middleware: func(_ context.Context, call vbash.Call, next func() int) error {
			if call.Args[0] == "cat" {
				wait()
			}
			next()
			return nil
		},
	})
	prints(t, shell, "echo hi >f; cat f", "hi\n")
	result, err := shell.Exec(t.Context(), "sleep 600", vbash.WithTimeout(time.Millisecond))
	if waits != 2 || result.ExitCode != 124 {
		t.Errorf("after %d waits, a command's own time gives %+v, %v", waits, result, err)
	}
}

// Any script becomes a tree that can be printed, or is refused with a message.
func FuzzRewrite(f *testing.F) {
	f.Add(busyScript)
	f.Add(`declare -A m=([a-b]=1); p=a; (( ${p}_n = $(echo 1) )); ((echo a; echo b) | wc -l); echo ${p~~} ${m[/x/y]}`)
	f.Add("cat <<E\na\r\n\xff $(b)\nE\n[[ ! -f x && a =~ (b|c) ]]; exit\n) not a script")
	f.Fuzz(func(t *testing.T, script string) {
		sandbox := must(vbash.New(vbash.Config{Rewrite: reprint, Limits: fuzzLimits}))
		result, _ := sandbox.Exec(t.Context(), "set -n\n"+script) // a limit is a fair end
		if strings.Contains(result.Stderr, "panicked") || strings.Contains(result.Stderr, "internal error") {
			t.Error(result.Stderr)
		}
	})
}
