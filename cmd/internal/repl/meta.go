package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/cmd/internal/statefile"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/suggest"
	"github.com/vbash-dev/vbash/vfs"
)

// metaCommand is one of the REPL's own commands. Its argument is the rest of the line.
type metaCommand struct {
	name, argument, help string
	run                  func(argument string) error
}

func (r *REPL) metaCommands() []metaCommand {
	return []metaCommand{
		{":trace", "[on|off|SCRIPT]", "show each expanded command, with its status and time", r.toggle("tracing", &r.watcher.tracing)},
		{":step", "[on|off|SCRIPT]", "ask before each command", r.toggle("stepping", &r.watcher.stepping)},
		{":vars", "[PATTERN]", "list variables", r.vars},
		{":diff", "[last]", "show how the files have changed, in all or by the last line", r.diff},
		{":apply", "[--force] [PATH]", "write the changes to the folder of --root", r.apply},
		{":undo", "", "take back the last line: its files, variables and directory", r.undo},
		{":ast", "[SCRIPT]", "show the syntax tree of a script, or of the last line", r.ast},
		{":limits", "", "show what the last line used, against what is allowed", r.showLimits},
		{":save", "FILE", "write the files and the shell's state to a file of the host", r.save},
		{":load", "FILE", "go back to what :save wrote", r.load},
		{":case", "[NAME]", "open a conformance case with its files; with no NAME, close it", r.openCase},
		{":run", "", "run the open case from its start, and compare with real bash", r.runCase},
		{":help", "", "show this list", r.help},
		{":quit", "", "leave, as exit and Ctrl-D do", func(string) error { r.done = true; return nil }},
	}
}

// isMeta tells ":trace" from the shell's own ": word" and ":>file".
func isMeta(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) > 1 && line[0] == ':' && 'a' <= line[1] && line[1] <= 'z'
}

func (r *REPL) meta(line string) {
	name, argument, _ := strings.Cut(strings.TrimSpace(line), " ")
	if err := r.runMeta(name, strings.TrimSpace(argument)); err != nil {
		r.editor.WriteLine(r.paint(red, name+": "+err.Error()))
	}
}

func (r *REPL) runMeta(name, argument string) error {
	var names []string
	for _, c := range r.metaCommands() {
		names = append(names, c.name)
		switch {
		case c.name != name:
		case argument != "" && c.argument == "":
			return errors.New("takes no argument")
		case argument == "" && c.argument != "" && c.argument[0] != '[':
			return errors.New("needs a " + c.argument)
		default:
			return c.run(argument)
		}
	}
	if near := suggest.Nearest(name, names); near != "" {
		return fmt.Errorf("no such command; did you mean %s?", near)
	}
	return errors.New("no such command; :help lists them")
}

func (r *REPL) help(string) error {
	for _, c := range r.metaCommands() {
		r.printf("%s %-*s %s\n", r.paint(bold, c.name), 23-len(c.name), c.argument, c.help)
	}
	r.note("Tab completes, Up recalls, and Ctrl-C stops what is running.")
	return nil
}

// toggle turns a mode on or off, or on for one script.
func (r *REPL) toggle(name string, mode *atomic.Bool) func(string) error {
	return func(argument string) error {
		if argument != "" && argument != "on" && argument != "off" {
			defer mode.Store(mode.Swap(true))
			r.exec(argument)
			return nil
		}
		mode.Store(argument == "on" || argument == "" && !mode.Load())
		r.note("%s is %s", name, map[bool]string{true: "on", false: "off"}[mode.Load()])
		return nil
	}
}

func (r *REPL) vars(pattern string) error {
	vars := r.current.shell.Vars()
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		matches, err := path.Match(cmp.Or(pattern, "*"), name)
		if err != nil {
			return err
		}
		if matches {
			r.printf("%s=%s\n", r.paint(cyan, name), printable(vars[name]))
		}
	}
	return nil
}

var errNoCheckpoints = errors.New("a folder of the host is writable, and its changes cannot be tracked")

func (r *REPL) diff(which string) error {
	w, ctx := r.current, context.Background()
	since := w.start
	switch {
	case since == nil:
		return errNoCheckpoints
	case which != "" && which != "last":
		return errors.New(`the argument can only be "last"`)
	case which == "last" && len(w.past) > 0:
		since = w.past[len(w.past)-1].before
	}
	changes, errChanges := w.sandbox.Changes(ctx, since)
	dir := "/"
	if w == r.home {
		dir = cmp.Or(r.options.DiffDir, dir)
	}
	diff, errDiff := w.sandbox.Diff(ctx, since, dir)
	if err := cmp.Or(errChanges, errDiff); err != nil {
		return err
	}
	if len(changes) == 0 {
		r.note("no file has changed")
	}
	r.listChanges(changes, dir)
	inHunk := false
	for line := range strings.Lines(diff) {
		color := bold
		inHunk = line[0] == '@' || inHunk && line[0] != 'd'
		if inHunk {
			color = map[byte]string{'+': green, '-': red, '@': cyan}[line[0]]
		}
		r.printf("%s\n", r.paint(color, strings.TrimSuffix(line, "\n")))
	}
	return nil
}

// listChanges names each path, from dir on if it is in there.
func (r *REPL) listChanges(changes []vfs.Change, dir string) {
	for _, change := range changes {
		r.note("%-8s %s", change.Kind, printable(strings.TrimPrefix(change.Path, dir+"/")))
	}
}

func (r *REPL) apply(arguments string) error {
	w, ctx := r.current, context.Background()
	if r.options.Apply == nil || w != r.home {
		return errors.New("there is no folder to write to: start with --root, without --write")
	}
	var opts vfs.ApplyOptions
	for _, word := range strings.Fields(arguments) {
		switch word {
		case "--force":
			opts.Force = true
		case "--unsafe":
			opts.Unsafe = true
		default:
			opts.Paths = append(opts.Paths, word)
		}
	}
	written, err := r.options.Apply(ctx, w.sandbox, opts)
	if err != nil {
		return err
	}
	if len(written) == 0 {
		r.note("nothing is pending")
		return nil
	}
	r.listChanges(written, "")
	r.note("applied; :undo cannot take that back")
	w.past = nil
	return nil
}

func (r *REPL) undo(string) error {
	w := r.current
	if w.start == nil {
		return errNoCheckpoints
	}
	if len(w.past) == 0 {
		return errors.New("there is nothing to take back")
	}
	last := w.past[len(w.past)-1]
	if err := w.shell.Rollback(context.Background(), last.before); err != nil {
		return err
	}
	w.past, r.status = w.past[:len(w.past)-1], 0
	r.note("took back: %s", printable(last.script))
	return nil
}

func (r *REPL) showLimits(string) error {
	var held vfs.Usage
	for _, store := range r.current.stores {
		usage := store.Usage()
		held.Bytes, held.Files = held.Bytes+usage.Bytes, held.Files+usage.Files
	}
	const unmeasured = -1
	count := func(n int64) string { return strconv.FormatInt(n, 10) }
	r.note("%-12s %10s %10s  %s", "limit", "used", "allowed", "flag")
	for _, row := range []struct {
		name, flag    string
		used, allowed int64
		text          func(int64) string
	}{
		{"time", "--timeout", int64(r.last.elapsed), int64(r.limits.Timeout), func(n int64) string { return shortDuration(time.Duration(n)) }},
		{"memory", "--max-memory", r.last.usage.PeakMemory, r.limits.Memory, sizeText},
		{"output", "--max-output", r.last.output, r.limits.Output, sizeText},
		{"steps", "--max-steps", r.last.usage.Steps, r.limits.Steps, count},
		{"script", "--max-script", int64(len(r.last.script)), r.limits.Script, sizeText},
		{"file bytes", "--max-file-bytes", held.Bytes, r.limits.FileBytes, sizeText},
		{"files", "--max-files", held.Files, r.limits.Files, count},
		{"depth", "--max-depth", unmeasured, r.limits.Depth, count},
		{"jobs", "--max-jobs", unmeasured, r.limits.Jobs, count},
	} {
		used, allowed := "-", "no limit"
		if row.used != unmeasured {
			used = row.text(row.used)
		}
		if row.allowed != budget.None {
			allowed = row.text(row.allowed)
		}
		r.printf("%-12s %10s %10s  %s\n", row.name, used, allowed, r.paint(dim, row.flag))
	}
	return nil
}

func sizeText(bytes int64) string {
	size, unit := float64(bytes), 0
	for ; size >= 1024; unit++ {
		size /= 1024
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}[unit]
}

func (r *REPL) save(name string) error {
	if r.current.start == nil {
		return errNoCheckpoints
	}
	if err := statefile.Save(context.Background(), r.current.shell, name); err != nil {
		return fmt.Errorf("%s: %s", name, vfs.Reason(err))
	}
	r.note("saved %s", name)
	return nil
}

func (r *REPL) load(name string) error {
	w, ctx := r.current, context.Background()
	before, err := w.shell.Checkpoint(ctx)
	if err != nil {
		return errNoCheckpoints
	}
	if err := statefile.Load(ctx, w.shell, name); errors.Is(err, vbash.ErrSnapshot) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %s", name, vfs.Reason(err))
	}
	w.past = append(w.past, entry{":load " + name, before})
	r.note("loaded %s", name)
	return nil
}
