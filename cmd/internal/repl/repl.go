// Package repl is vbash on a terminal: a shell with line editing, and commands that
// show what a script did.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/cmd/internal/repl/editor"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/shell/parse"
	"github.com/vbash-dev/vbash/vfs"
)

// Options describes a REPL.
type Options struct {
	Config  vbash.Config
	Stores  []Store // the parts of Config.FS that hold files in memory
	History string  // a file of the host; empty for none
	Color   bool
	DiffDir string // the folder that the names in :diff start from
	// Apply, if set, writes the changes in DiffDir to the host.
	Apply func(context.Context, *vbash.Sandbox, vfs.ApplyOptions) ([]vfs.Change, error)
}

// Store is a file system that knows what it holds.
type Store interface{ Usage() vfs.Usage }

// REPL reads commands from a terminal.
type REPL struct {
	options Options
	limits  vbash.Limits // as the user sees them
	editor  *editor.Editor
	watcher watcher

	home, current *workspace // they differ while a case is open
	status        int
	last          run
	done          bool
}

// workspace is a sandbox, with what can be undone in it.
type workspace struct {
	sandbox *vbash.Sandbox
	shell   *vbash.Shell
	stores  []Store
	opened  *cases.Case
	start   *vbash.Checkpoint // nil if the files cannot be checkpointed
	past    []entry           // the latest last
}

type entry struct {
	script string
	before *vbash.Checkpoint
}

const maxUndo = 100

// run is what the last script used.
type run struct {
	script  string
	elapsed time.Duration
	output  int64
	usage   vbash.Usage
}

// New returns a REPL on a terminal's two sides.
func New(in, out *os.File, o Options) (*REPL, error) {
	r := &REPL{options: o, limits: budget.Resolve(o.Config.Limits)}
	r.editor = editor.New(in, out, o.History, r.complete)
	r.watcher.repl = r
	cfg := &r.options.Config
	cfg.Middleware = r.watcher.watch
	cfg.Limits.Timeout = -1 // the REPL keeps the time, since waiting for a key does not count
	if r.limits.Steps == budget.None {
		cfg.Limits.Steps = budget.None - 1 // steps are counted only under a limit
	}
	sandbox, err := vbash.New(*cfg)
	if err != nil {
		return nil, err
	}
	r.home = newWorkspace(sandbox, o.Stores)
	r.current = r.home
	return r, nil
}

func newWorkspace(sandbox *vbash.Sandbox, stores []Store) *workspace {
	if store, ok := sandbox.FS().(Store); ok {
		stores = []Store{store}
	}
	return &workspace{sandbox: sandbox, shell: sandbox.NewShell(), stores: stores}
}

// Sandbox returns the sandbox that the REPL starts in.
func (r *REPL) Sandbox() *vbash.Sandbox { return r.home.sandbox }

// Shell returns that sandbox's shell, which the caller closes.
func (r *REPL) Shell() *vbash.Shell { return r.home.shell }

// Run runs setup, then reads commands until exit or Ctrl-D. It returns the last status.
func (r *REPL) Run(setup string) (int, error) {
	// An interrupt that comes between commands must not end the program.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)
	defer r.closeCase()
	r.note("A bash in memory. :help lists the debugging commands, and Ctrl-D leaves.")
	r.begin(setup)
	for !r.done {
		switch script, err := r.read(); {
		case errors.Is(err, editor.ErrInterrupt):
		case errors.Is(err, io.EOF):
			r.printf("exit\n")
			r.done = true
		case err != nil:
			return 1, err
		case isMeta(script):
			r.meta(script)
		case strings.TrimSpace(script) != "":
			r.exec(script)
		}
	}
	r.editor.EndLine()
	return r.status, nil
}

// begin readies the current workspace for its first command.
func (r *REPL) begin(setup string) {
	w, ctx := r.current, context.Background()
	result, _ := w.shell.Exec(ctx, "shopt -s expand_aliases\n"+setup, vbash.WithMergedOutput()) // a limit shows in the output
	r.printf("%s", result.Stdout)
	w.start, _ = w.shell.Checkpoint(ctx) // :diff and :undo say so if there is none
}

// read returns a whole command, of however many lines.
func (r *REPL) read() (string, error) {
	var lines []string
	for prompt := r.prompt(); ; prompt = "> " {
		line, pasted, err := r.editor.ReadLine(prompt)
		if errors.Is(err, io.EOF) && len(lines) > 0 {
			r.printf("\n")
			return strings.Join(lines, "\n"), nil // the shell says what is missing
		}
		if err != nil {
			return "", err
		}
		lines = append(lines, line)
		if script := strings.Join(lines, "\n"); isMeta(script) || !pasted && !incomplete(script+"\n") {
			return script, nil
		}
	}
}

func incomplete(script string) (more bool) {
	_ = metered(func(m *budget.Meter) { more = parse.Incomplete(m, script) }) // running it will tell of the limit
	return more
}

// metered calls f under the default limits, and returns the one that stopped it.
func metered(f func(*budget.Meter)) (err error) {
	defer budget.Catch(&err)
	f(budget.NewMeter(context.Background()))
	return nil
}

func (r *REPL) prompt() string {
	name, dir := "vbash", r.current.shell.Dir()
	if r.current.opened != nil {
		name = r.current.opened.ID
	}
	if rest, ok := strings.CutPrefix(dir, cases.Home); ok && (rest == "" || rest[0] == '/') {
		dir = "~" + rest
	}
	prompt := r.paint(green, name) + ":" + r.paint(blue, printable(dir)) + "$ "
	if r.status != 0 {
		return r.paint(red, fmt.Sprintf("[%d] ", r.status)) + prompt
	}
	return prompt
}

func (r *REPL) exec(script string) {
	w := r.current
	if before, err := w.shell.Checkpoint(context.Background()); err == nil {
		w.past = append(w.past[max(len(w.past)+1-maxUndo, 0):], entry{script, before})
	}
	var result vbash.Result
	out := countingWriter{to: r.editor}
	elapsed := r.foreground(func(ctx context.Context, clock *clock) {
		keys := pausingReader{r.editor.Input(ctx), clock}
		// An error is a limit or an interrupt, which the status and the output tell of.
		result, _ = w.shell.Exec(ctx, script, vbash.WithStdin(keys), vbash.WithStdout(&out), vbash.WithMergedOutput())
	})
	r.status, r.last = result.ExitCode, run{script, elapsed, out.count.Load(), result.Usage}
	// A failure under set -e or set -u would end a script, but is no reason to leave.
	r.done = w.shell.Exited() && r.watcher.sawExit.Load()
}

// foreground calls f under the time limit, with a context that Ctrl-C ends.
func (r *REPL) foreground(f func(context.Context, *clock)) time.Duration {
	interruptible, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithCancelCause(interruptible)
	defer cancel(nil)
	limit := r.limits.Timeout
	clock := startClock(limit, func() { cancel(&vbash.LimitError{Limit: budget.Timeout, Value: int64(limit)}) })
	r.watcher.begin(clock, func() { cancel(nil) })
	defer r.watcher.end()
	f(ctx, clock)
	if interruptible.Err() != nil {
		r.printf("\n") // after the terminal's ^C
	}
	return clock.pause()
}

type countingWriter struct {
	to    io.Writer
	count atomic.Int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.count.Add(int64(len(p)))
	return w.to.Write(p)
}

// The colours, as parameters of the terminal's SGR sequence.
const (
	bold  = "1"
	dim   = "2"
	red   = "31"
	green = "32"
	blue  = "34"
	cyan  = "36"
)

func (r *REPL) paint(color, text string) string {
	if !r.options.Color || color == "" || text == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func (r *REPL) printf(format string, args ...any) { fmt.Fprintf(r.editor, format, args...) }

// note prints a line of the REPL's own.
func (r *REPL) note(format string, args ...any) {
	r.editor.WriteLine(r.paint(dim, fmt.Sprintf(format, args...)))
}
