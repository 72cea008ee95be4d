package ed

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/text/view"
	"github.com/vbash-dev/vbash/vfs"
)

// fileCommand runs the commands that take a file, or "!" and a shell command.
func (e *editor) fileCommand(name byte) {
	if name == '!' {
		e.shell(e.rest, system.Child{})
		if !e.quiet {
			e.Out.Line("!")
		}
		return
	}
	quit := name == 'w' && e.take("q") != 0
	if e.rest != "" && e.take(" \t") == 0 {
		panic(problem("Unexpected command suffix"))
	}
	file := cmp.Or(strings.TrimLeft(e.rest, " \t"), e.file)
	if file == "" {
		panic(problem("No current filename"))
	}
	if name == 'e' {
		e.warnIfUnsaved()
	}
	if file[0] != '!' && (e.file == "" || strings.IndexByte("eEf", name) >= 0) {
		e.file = file
	}
	switch name {
	case 'f':
		e.Out.Line(e.file)
	case 'e', 'E':
		e.edit(file)
	case 'r':
		e.insert(e.position(len(e.lines)), e.load(file))
	default:
		e.write(file, name == 'W')
		e.quitting = e.quitting || quit
	}
}

func (e *editor) edit(file string) {
	e.version, e.previous = version{}, nil
	e.lines = e.load(file)
	e.current = len(e.lines)
}

func (e *editor) load(file string) (lines []*line) {
	var r *tool.Reader
	if file[0] == '!' {
		output := e.NewCapture()
		defer output.Release()
		e.shell(file[1:], system.Child{Stdout: output})
		r = e.NewReader(bytes.NewReader(output.Bytes()))
	} else {
		var err error
		if r, err = e.Open(e.Path(file)); err != nil {
			e.fileError(file, err, "Cannot open input file")
		}
	}
	defer r.Close()
	size := 0
	for raw := r.Line('\n'); raw != nil; raw = r.Line('\n') {
		text := tool.Chomp(raw, '\n')
		if len(text) == len(raw) && !e.quiet {
			e.Out.Line("Newline appended")
		}
		lines, size = append(lines, e.newLine(string(text))), size+len(text)+1
	}
	if r.Err() != nil {
		e.fileError(file, r.Err(), "Cannot read input file")
	}
	e.printSize(size)
	return lines
}

func (e *editor) write(file string, appending bool) {
	first, last := 1, 0
	if len(e.lines) > 0 || len(e.addresses) > 0 {
		first, last = e.span(1, len(e.lines))
	}
	text := e.text(first, last, "\n")
	e.Meter.Alloc(len(text))
	defer e.Meter.Free(len(text))
	if file[0] == '!' {
		e.shell(file[1:], system.Child{Stdin: strings.NewReader(text)})
	} else if err := e.store(file, text, appending); err != nil {
		e.fileError(file, err, "Cannot open output file")
	} else if last-first+1 == len(e.lines) {
		e.modified = false
	}
	e.printSize(len(text))
}

func (e *editor) store(file, text string, appending bool) error {
	e.Out.Flush()
	if !appending && !strings.HasPrefix(file, "/dev/") {
		return e.Overwrite(file, view.Bytes(text))
	}
	out, err := e.Create(file, true)
	if err == nil {
		out.String(text)
		out.Close()
	}
	return err
}

func (e *editor) printSize(size int) {
	if !e.quiet {
		e.Out.Line(strconv.Itoa(size))
	}
}

// shell runs a command, in which "%" stands for the file's name.
func (e *editor) shell(command string, child system.Child) {
	e.Meter.Room(budget.Mul(strings.Count(command, "%"), len(e.file)))
	expanded := strings.NewReplacer(`\%`, "%", "%", e.file).Replace(command)
	if strings.Count(command, "%") > strings.Count(command, `\%`) {
		e.Out.Line(expanded)
	}
	child.Args = []string{"/bin/sh", "-c", expanded}
	if _, err := e.Spawn(child); err != nil {
		panic(problem("Can't create shell process: " + vfs.Reason(err)))
	}
}
