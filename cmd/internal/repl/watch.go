package repl

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

// watcher is the middleware behind :trace and :step.
type watcher struct {
	repl              *REPL
	tracing, stepping atomic.Bool
	sawExit           atomic.Bool
	running           atomic.Pointer[watched] // nil at the prompt
}

// watched is the script that runs in the foreground.
type watched struct {
	clock     *clock
	stop      func()
	asking    sync.Mutex // the stages of a pipeline take turns
	continued bool       // by the user, to the end of the script
}

func (w *watcher) begin(clock *clock, stop func()) {
	w.sawExit.Store(false)
	w.running.Store(&watched{clock: clock, stop: stop})
}

func (w *watcher) end() { w.running.Store(nil) }

func (w *watcher) watch(ctx context.Context, call vbash.Call, next func() int) error {
	run, r := w.running.Load(), w.repl
	if call.Kind == "builtin" && (call.Args[0] == "exit" || call.Args[0] == "logout") {
		w.sawExit.Store(true)
	}
	if run != nil && w.stepping.Load() && !w.ask(ctx, run, call) {
		return nil
	}
	if run == nil || !w.tracing.Load() {
		next()
		return nil
	}
	start := run.clock.read()
	status := next()
	color := dim
	if status != 0 {
		color = red
	}
	r.editor.WriteLine(fmt.Sprintf("%s %s %s", r.paint(cyan, "+ "+commandLine(call.Args)),
		r.paint(color, fmt.Sprintf("[%d]", status)), r.paint(dim, shortDuration(run.clock.read()-start))))
	return nil
}

// ask reports whether the user lets a command run.
func (w *watcher) ask(ctx context.Context, run *watched, call vbash.Call) bool {
	run.asking.Lock()
	defer run.asking.Unlock()
	if run.continued || ctx.Err() != nil {
		return true
	}
	run.clock.pause()
	defer run.clock.resume()
	r := w.repl
	question := r.paint(bold, "? "+commandLine(call.Args)) + r.paint(dim, "   (Enter runs, s skips, c continues, q stops)")
	const ctrlC, ctrlD = 3, 4
	for ; ; question = "" {
		switch key, err := r.editor.ReadKey(ctx, question); {
		case ctx.Err() != nil:
			return false
		case err != nil || key == 'q' || key == ctrlC || key == ctrlD:
			run.stop()
			<-ctx.Done()
			return false
		case key == 's':
			return false
		case key == 'c' || key == '\r' || key == '\n' || key == ' ':
			run.continued = key == 'c'
			return true
		}
	}
}

// commandLine quotes expanded arguments, and cuts a very long line short.
func commandLine(args []string) string {
	const most = 400
	var line strings.Builder
	for i, arg := range args {
		if line.Len() > most {
			fmt.Fprintf(&line, " ... (%d more)", len(args)-i)
			break
		}
		if len(arg) > most {
			arg = strings.ToValidUTF8(arg[:most], "") + "..."
		}
		if i > 0 {
			line.WriteByte(' ')
		}
		if arg != "[" && arg != "]" && (arg == "" || strings.ContainsFunc(arg, needsQuotes)) {
			arg = quote.Always(arg)
		}
		line.WriteString(arg)
	}
	return line.String()
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=,+@%", r)
}

// printable keeps a name that a script chose from sending commands to the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

func shortDuration(d time.Duration) string {
	unit := time.Microsecond
	for d > 1000*unit {
		unit *= 10
	}
	return d.Round(unit).String()
}
