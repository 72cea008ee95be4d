package awk

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/vfs"
)

// fileList is how far the main input has got through ARGV.
type fileList struct {
	index   int
	started bool // whether any input was opened
	done    bool
	literal bool // no operand is an assignment
	skip    bool // nextfile has ended the current one
	current *reader
	file    vfs.File // nil for standard input
}

func (m *machine) setArguments(operands []string) {
	argv := m.globals[slotArgv].array
	argv.store(m, intKey(0), text(m.call.Name))
	for i, operand := range operands {
		argv.store(m, intKey(i+1), input(operand))
	}
	m.globals[slotArgc].setNumber(float64(len(operands) + 1))
}

// nextRecord reads a record of the main input, and counts it.
func (m *machine) nextRecord() (string, bool) {
	f := &m.files
	for f.current != nil || m.nextFile() {
		if r := f.current; !f.skip {
			if line, ok := r.next(m); ok {
				m.globals[slotNR].n++
				m.globals[slotFNR].n++
				return line, true
			}
			if r.err != nil {
				m.fatalf("error reading input file `%s': %s", m.string(m.globals[slotFilename].value()), vfs.Reason(r.err))
			}
		}
		f.close()
		m.runSection(inEndFile)
	}
	return "", false
}

func (f *fileList) close() {
	if f.file != nil {
		_ = f.file.Close() // nothing was written
	}
	f.current, f.file, f.skip = nil, nil, false
}

func (m *machine) getlineMain() (string, int) {
	if m.section == inBeginFile || m.section == inEndFile {
		m.fatalf("non-redirected `getline' invalid inside `%s' rule", m.section)
	}
	line, ok := m.nextRecord()
	return line, int(truth(ok))
}

// cutAssignment takes apart an argument of the form NAME=value.
func cutAssignment(arg string) (name, content string, ok bool) {
	name, content, ok = strings.Cut(arg, "=")
	return name, content, ok && name != "" && nameLength(name) == len(name)
}

// nextFile opens the next input, and carries out the assignments on the way to it.
func (m *machine) nextFile() bool {
	f := &m.files
	for !f.done && f.index+1 < clamp(m.number(m.globals[slotArgc].value())) {
		m.meter.Step()
		f.index++
		holder := m.globals[slotArgv].array.find(m, intKey(f.index))
		if holder == nil {
			continue
		}
		arg := m.string(m.scalarCell(holder, "").value())
		m.globals[slotArgind].setNumber(float64(f.index))
		if strings.Contains(arg, "=") {
			m.at = position{}
		}
		if name, content, ok := cutAssignment(arg); ok && !f.literal {
			m.assignText(name, content)
		} else if arg != "" && m.beginFile(arg) {
			return true
		}
	}
	f.done = true
	return !f.started && m.beginFile("-")
}

// beginFile makes a file the main input, and reports false if it is to be skipped.
func (m *machine) beginFile(name string) bool {
	m.finishEdit()
	f := &m.files
	f.started = true
	var err error
	f.current, f.file, err = m.openInput(name)
	m.globals[slotFilename].set(text(name))
	m.globals[slotFNR].setNumber(0)
	m.globals[slotErrno].set(text(""))
	if err != nil {
		m.setErrno(err)
	} else if m.prog.loaded("inplace") {
		m.beginEdit(name)
	}
	skip := false
	if len(m.prog.sections[inBeginFile]) > 0 {
		m.record.set(text(""))
		skip = m.runBeginFile() == flowNextFile
	}
	switch {
	case err == nil:
		f.skip = skip
	case skip:
	case errors.Is(err, vfs.ErrIsDir):
		m.warnf("command line argument `%s' is a directory: skipped", name)
	default:
		m.fatalf("cannot open file `%s' for reading: %s", name, vfs.Reason(err))
	}
	return err == nil
}

func (m *machine) runBeginFile() (result flow) {
	// A getline may have led here, so what its callers have in hand must stay.
	section, frame, goStack, buffered, waiting := m.section, m.frame, m.goStack, len(m.buf), len(m.values)
	defer func() {
		switch r := recover().(type) {
		case nil:
		case jumped:
			m.section, m.frame, m.goStack, m.buf, m.values = section, frame, goStack, m.buf[:buffered], m.values[:waiting]
			result = flow(r)
		default:
			panic(r)
		}
	}()
	return m.runSection(inBeginFile)
}

// openInput opens a file to read records from. Standard input has one reader, and no file.
func (m *machine) openInput(name string) (*reader, vfs.File, error) {
	if name == "-" || name == "/dev/stdin" {
		if m.stdin == nil {
			m.stdin = newReader(m.call.Stdin)
		}
		return m.stdin, nil, nil
	}
	file, err := m.call.OpenFile(name, vfs.Read)
	if err != nil {
		m.stopOn(err)
		return nil, nil, err
	}
	if info, err := file.Stat(); err == nil && info.Mode.IsDir() {
		_ = file.Close() // nothing was written
		return nil, nil, vfs.ErrIsDir
	}
	return newReader(file), file, nil
}

func (m *machine) setErrno(err error) {
	m.globals[slotErrno].set(text(vfs.Reason(err)))
	for code, known := range []error{2: fs.ErrNotExist, 13: fs.ErrPermission, 20: vfs.ErrNotDir, 21: vfs.ErrIsDir, 40: vfs.ErrLoop} {
		if errors.Is(err, known) {
			m.setProcinfo("errno", number(float64(code)))
		}
	}
}

func compileReadfile(c *compiler, n *node) code {
	name := c.string(n.args[0])
	return code{string: func(m *machine) string {
		r, file, err := m.openInput(name(m))
		if err != nil {
			m.setErrno(err)
			return ""
		}
		if file != nil {
			defer func() { _ = file.Close() }() // nothing was written
		}
		for r.more(m) {
		}
		return r.data[r.pos:]
	}}
}
