package find

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

func (p *parser) action(name string) test {
	out := p.c.Out
	switch name {
	case "-prune":
		p.prunes = true
		return func(*file) bool { p.pruned = true; return true }
	case "-quit":
		return func(*file) bool { p.quit = true; return true }
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		out, name = p.output(p.argument()), "-"+name[2:]
	}
	var t test
	switch name {
	case "-print":
		t = printPath(out, '\n')
	case "-print0":
		t = printPath(out, 0)
	case "-printf":
		t = p.printf(out, p.argument())
	case "-ls":
		t = func(e *file) bool { p.longLine(out, e); return true }
	case "-delete":
		t, p.deletes = p.delete, true
	case "-exec", "-execdir", "-ok", "-okdir":
		t = p.exec(name)
	}
	p.hasAction = p.hasAction || t != nil
	return t
}

func (p *parser) output(name string) *tool.Writer {
	if name == "/dev/stdout" {
		return p.c.Out
	}
	if w, ok := p.outputs[name]; ok {
		return w
	}
	w, err := p.c.Create(name, name == "/dev/stderr")
	if err != nil {
		p.fail(name, err)
		p.c.Exit(1)
	}
	if p.outputs == nil {
		p.outputs = map[string]*tool.Writer{}
	}
	p.outputs[name] = w
	return w
}

func printPath(out *tool.Writer, end byte) test {
	return func(e *file) bool {
		out.String(e.dir)
		out.String(e.name)
		out.Byte(end)
		return true
	}
}

func (f *finder) delete(e *file) bool {
	if e.path() == "." {
		return true
	}
	err := f.c.FS.Remove(f.c.Ctx, f.c.Path(e.path()))
	if err == nil || f.ignoreRaces && errors.Is(err, fs.ErrNotExist) {
		return true
	}
	f.status = f.c.Errorf("cannot delete %s: %s", tool.QuoteText(e.path()), vfs.Reason(err))
	return false
}

// maxCommandLine is how many bytes of arguments GNU's tools pass at a time.
const maxCommandLine = 128 << 10

// batch gathers the files of -exec ... {} +.
type batch struct {
	*finder
	args       []string
	fixed      int // how many of args are the command's own
	base, size int
	dir        string
}

func (p *parser) exec(name string) test {
	inDir, asks := strings.HasSuffix(name, "dir"), strings.HasPrefix(name, "-ok")
	var words []string
	for {
		switch word := p.argument(); {
		case word == ";" && len(words) == 0:
			p.invalid(word)
		case word == ";":
			return func(e *file) bool { return p.runFor(e, words, inDir, asks) }
		case word == "+" && !asks && len(words) > 0 && strings.Contains(words[len(words)-1], "{}"):
			return p.gather(words, inDir)
		default:
			words = append(words, word)
		}
	}
}

func (p *parser) gather(words []string, inDir bool) test {
	last := len(words) - 1
	if slices.ContainsFunc(words[:last], func(word string) bool { return strings.Contains(word, "{}") }) {
		p.fatal("Only one instance of {} is supported with %s ... +", p.previous)
	}
	if words[last] != "{}" {
		p.fatal("In ‘%s ... {} +’ the ‘{}’ must appear by itself, but you specified %s", p.previous, tool.QuoteText(words[last]))
	}
	b := &batch{finder: p.finder, args: words[:last], fixed: last, base: commandSize(words[:last])}
	p.batches = append(p.batches, b)
	return func(e *file) bool {
		dir, name := p.place(e, inDir)
		if dir != b.dir || b.base+b.size+len(name)+1 > maxCommandLine {
			b.flush()
		}
		p.c.Meter.Alloc(len(name) + 1 + argumentCost)
		b.args, b.size, b.dir = append(b.args, name), b.size+len(name)+1, dir
		return true
	}
}

const argumentCost = 32

func commandSize(args []string) (size int) {
	for _, arg := range args {
		size += len(arg) + 1
	}
	return size
}

func (b *batch) flush() {
	if len(b.args) == b.fixed {
		return
	}
	if !b.spawn(system.Child{Args: b.args, Dir: b.dir}) {
		b.status = 1
	}
	b.c.Meter.Free(b.size + (len(b.args)-b.fixed)*argumentCost)
	b.args, b.size = slices.Clip(b.args[:b.fixed]), 0
}

// place returns where a command is run for a file, and what the file is called there.
func (f *finder) place(e *file, inDir bool) (dir, name string) {
	if !inDir {
		return "", e.path()
	}
	dir, err := fileutil.Canonical(f.c, fileutil.Dir(e.path()), fileutil.NoneNeed)
	if err != nil || e.base() == "/" {
		return "/", e.path()
	}
	return dir, "./" + e.base()
}

func (f *finder) runFor(e *file, words []string, inDir, asks bool) bool {
	dir, name := f.place(e, inDir)
	child := system.Child{Args: make([]string, len(words)), Dir: dir}
	cost := 0
	for _, word := range words {
		cost += budget.Mul(strings.Count(word, "{}"), len(name))
	}
	f.c.Meter.Alloc(cost)
	defer f.c.Meter.Free(cost)
	for i, word := range words {
		child.Args[i] = strings.ReplaceAll(word, "{}", name)
	}
	if asks {
		if !f.Ask(f.c, "< %s ... %s > ? ", words[0], e.path()) {
			return false
		}
		child.Stdin = noInput{}
	}
	return f.spawn(child)
}

func (f *finder) spawn(child system.Child) bool {
	for _, w := range f.outputs {
		w.Flush()
	}
	status, err := f.c.Spawn(child)
	if err != nil {
		f.c.Errorf("%s: %s", tool.QuoteText(child.Args[0]), vfs.Reason(err))
	} else if signal := killedBy(status); signal != 0 {
		f.c.Errorf("%s terminated by signal %d", tool.QuoteText(child.Args[0]), signal)
	}
	return err == nil && status == 0
}

// killedBy returns the signal that a status stands for, or 0. A status cannot be told
// from the same number given to exit, so only the usual signals count.
func killedBy(status int) int {
	switch signal := system.Signal(status - 128); signal {
	case system.SigKill, system.SigPipe, system.SigTerm:
		return int(signal)
	}
	return 0
}

// noInput is /dev/null as a child's standard input.
type noInput struct{}

func (noInput) Read([]byte) (int, error) { return 0, io.EOF }

func (noInput) Stat() (vfs.Info, error) {
	return vfs.Info{Name: "null", Mode: fs.ModeDevice | fs.ModeCharDevice | 0o666, Links: 1}, nil
}
