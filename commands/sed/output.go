package sed

import (
	"bytes"
	"io"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// output is somewhere that lines go.
type output struct {
	w       *tool.Writer
	stream  io.Writer // what w writes to
	file    vfs.File  // if a w command opened it
	flushes bool
	// owed says that the last line had no delimiter, which it gets if more follows.
	owed bool
}

func (o *output) settle(delim byte) {
	if o.owed {
		o.w.Byte(delim)
		o.owed = false
	}
}

// closeOutputs closes the files of w commands, which a back end may store only then.
func (e *editor) closeOutputs() {
	for name, o := range e.outputs {
		if o.file == nil {
			continue
		}
		if err := o.file.Close(); err != nil {
			e.die("couldn't close %s: %s", name, vfs.Reason(err))
		}
	}
}

func (e *editor) openOutput(name string) *output {
	if o := e.outputs[name]; o != nil {
		return o
	}
	c, o := e.call, &output{flushes: true}
	switch {
	case name == "/dev/stdout" && !e.strict:
		o.w, o.flushes = c.Out, e.unbuffered
	case name == "/dev/stderr" && !e.strict:
		o.w = c.NewWriter(c.Stderr)
	default:
		var err error
		if o.file, err = c.OpenFile(name, vfs.Write|vfs.Create|vfs.Truncate); err != nil {
			e.die("couldn't open file %s: %s", name, vfs.Reason(err))
		}
		o.w = c.NewWriter(o.file)
	}
	if e.outputs == nil {
		e.outputs = map[string]*output{}
	}
	e.outputs[name] = o
	return o
}

func (e *editor) print(o *output) { e.writeLine(o, e.pattern.text, e.pattern.ended) }

func (e *editor) printFirstLine(o *output) {
	line, _, found := bytes.Cut(e.pattern.text, []byte{e.delim})
	e.writeLine(o, line, found || e.pattern.ended)
}

func (e *editor) writeLine(o *output, text []byte, ended bool) {
	o.settle(e.delim)
	o.w.Bytes(text)
	o.owed = !ended
	if ended {
		o.w.Byte(e.delim)
	}
	if o.flushes {
		o.w.Flush()
	}
}

// begin returns the writer for output that is not the pattern space.
func (e *editor) begin() *tool.Writer {
	e.out.settle(e.delim)
	return e.out.w
}

// insert writes the text of i or c.
func (e *editor) insert(text string) {
	if text != "" {
		e.begin().String(text[:len(text)-1])
		e.out.w.Byte(e.delim)
	}
}

// write runs the commands that only make output.
func (e *editor) write(cmd *command) {
	switch cmd.name {
	case 'p':
		e.print(e.out)
	case 'P':
		e.printFirstLine(e.out)
	case 'w':
		e.print(cmd.output)
	case 'W':
		e.printFirstLine(cmd.output)
	case 'i':
		e.insert(cmd.text)
	case '=':
		e.begin().Int(e.line)
		e.out.w.Byte(e.delim)
	case 'F':
		e.begin().String(e.opened)
		e.out.w.Byte(e.delim)
	case 'l':
		e.list(cmd.number)
	case 'a':
		e.enqueue(queued{cmd: cmd})
	case 'r':
		if cmd.startsAtZero() && cmd.to.kind == noAddress {
			e.copyFile(cmd.text)
		} else {
			e.enqueue(queued{cmd: cmd})
		}
	case 'R':
		if line := e.nextLineOf(cmd.source); line != nil {
			e.enqueue(queued{cmd, line})
		}
	}
}

// queued is the output of an a, r or R, which waits for the end of the cycle.
type queued struct {
	cmd  *command
	line []byte
}

func (e *editor) enqueue(q queued) { e.queue = append(budget.Grow(e.meter, e.queue, 1, 32), q) }

func (e *editor) flushQueue() {
	for _, q := range e.queue {
		e.meter.Check()
		switch w := e.begin(); q.cmd.name {
		case 'a':
			w.String(q.cmd.text)
		case 'r':
			e.copyFile(q.cmd.text)
		default:
			w.Bytes(q.line)
			e.meter.Free(len(q.line))
		}
	}
	clear(e.queue)
	e.queue = e.queue[:0]
}

func (e *editor) copyFile(name string) {
	if r := e.openAside(name); r != nil {
		defer r.Close()
		e.out.w.Copy(r)
		e.checkRead(r, name)
	}
}

// list shows the pattern space so that every byte can be seen.
func (e *editor) list(wrap int) {
	if wrap < 0 {
		wrap = e.wrap
	}
	w, width := e.begin(), 0
	var buf [4]byte
	for _, c := range e.pattern.text {
		shown := appendVisible(buf[:0], c)
		width += len(shown)
		if wrap > 0 && width >= wrap {
			w.Byte('\\')
			w.Byte(e.delim)
			width = len(shown)
		}
		w.Bytes(shown)
	}
	w.Byte('$')
	w.Byte(e.delim)
}

func appendVisible(dst []byte, c byte) []byte {
	if i := strings.IndexByte("\\\a\b\f\n\r\t\v", c); i >= 0 {
		return append(dst, '\\', `\abfnrtv`[i])
	}
	if c < ' ' || c > '~' {
		return append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
	}
	return append(dst, c)
}

// runShell is the e command.
func (e *editor) runShell(script string) {
	e.begin().Flush()
	if script == "" {
		e.evaluate()
		return
	}
	e.spawn(strings.TrimSuffix(script, "\n"), e.out.stream)
}

// evaluate replaces the pattern space with what it prints when it is run.
func (e *editor) evaluate() {
	printed := e.call.NewCapture()
	defer printed.Release()
	e.meter.Room(len(e.pattern.text))
	e.spawn(string(e.pattern.text), printed)
	e.set(&e.pattern, tool.Chomp(printed.Bytes(), e.delim))
}

func (e *editor) spawn(script string, stdout io.Writer) {
	if _, err := e.call.Spawn(system.Child{Args: []string{"sh", "-c", script}, Stdout: stdout}); err != nil {
		e.die("error in subprocess")
	}
}
