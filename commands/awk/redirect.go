package awk

import (
	"container/list"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/system/pipe"
	"github.com/vbash-dev/vbash/vfs"
)

type redirectMode uint8

const (
	toFile redirectMode = iota
	toCommand
	coprocess
	fromFile
	fromCommand
)

type redirectKey struct {
	mode redirectMode
	name string
}

// redirect is a file or a command that the program has open.
type redirect struct {
	redirectKey
	age     *list.Element
	serial  int
	held    int // bytes charged for it
	child   *child
	from    *reader
	to      io.Writer
	pending []byte

	// The standard streams are not closed. Output is shared with plain print.
	isStdout, isStderr       bool
	closeReader, closeWriter io.Closer
}

type redirects struct {
	byKey  map[redirectKey]*redirect
	open   list.List // the latest first
	serial int
	dirty  map[*redirect]struct{} // those with pending output
}

// flushAt is how much output to a file or a command is held back.
const flushAt = 8 << 10

// redirect returns what is open under a name, or opens it. how is the operator.
func (m *machine) redirect(mode redirectMode, how, name string) (*redirect, error) {
	m.work(len(name))
	if r := m.redirects.byKey[redirectKey{mode, name}]; r != nil {
		return r, nil
	}
	switch {
	case m.sandbox:
		m.fatalf("redirection not allowed in sandbox mode")
	case name == "":
		m.fatalf("expression for `%s' redirection has null string value", how)
	case m.asks(name, "READ_TIMEOUT"), m.asks(name, "pty"):
		m.fatalf("PROCINFO's READ_TIMEOUT and pty are not supported")
	case mode != toCommand && mode != fromCommand && strings.HasPrefix(name, "/inet"):
		m.fatalf("network connections such as `%s' are not supported", name)
	}
	r := &redirect{redirectKey: redirectKey{mode, m.clone(name)}, held: 512}
	var err error
	switch mode {
	case toFile:
		err = m.openOutput(r, how == ">>")
	case fromFile:
		var file vfs.File
		r.from, file, err = m.openInput(name)
		r.closeReader = file
	default:
		if mode != fromCommand {
			r.held += pipe.Capacity
			m.flushAll()
		}
		m.startChild(r)
	}
	if err != nil {
		return nil, err
	}
	all := &m.redirects
	if all.byKey == nil {
		all.byKey, all.dirty = map[redirectKey]*redirect{}, map[*redirect]struct{}{}
	}
	all.serial++
	all.byKey[r.redirectKey], r.age, r.serial = r, all.open.PushFront(r), all.serial
	m.meter.Alloc(r.held)
	return r, nil
}

func (m *machine) openOutput(r *redirect, appending bool) error {
	switch r.name {
	case "-", "/dev/stdout", "/dev/fd/1":
		r.isStdout = true
		return nil
	case "/dev/stderr", "/dev/fd/2":
		r.isStderr, r.to = true, m.call.Stderr
		return nil
	}
	flag := vfs.Truncate
	if appending || strings.HasPrefix(r.name, "/dev/fd/") {
		flag = vfs.Append
	}
	file, err := m.call.OpenFile(r.name, vfs.Write|vfs.Create|flag)
	r.to, r.closeWriter = file, file
	return err
}

// printTo sends what the buffer holds after mark.
func (m *machine) printTo(how, name, verb string, mark int) {
	mode := toFile
	switch how {
	case "|":
		mode = toCommand
	case "|&":
		mode = coprocess
	}
	r, err := m.redirect(mode, how, name)
	data := m.buf[mark:]
	m.buf = m.buf[:mark]
	if err != nil {
		m.outputFailed(name, "cannot redirect to `"+name+"'", err)
		return
	}
	switch {
	case r.isStdout:
		m.out.Bytes(data)
	case r.to == nil:
		m.fatalf("%s: attempt to write to closed write end of two-way pipe", verb)
	case r.isStderr || mode == coprocess || len(data) >= flushAt:
		if err = m.flush(r); err == nil {
			_, err = r.to.Write(data)
		}
	default:
		if len(r.pending) == 0 {
			m.redirects.dirty[r] = struct{}{}
		}
		r.pending = append(extend(m.meter, r.pending, len(data), 1), data...)
		if len(r.pending) >= flushAt {
			err = m.flush(r)
		}
	}
	if err != nil {
		m.outputFailed(name, verb+` to "`+name+`" failed`, err)
	}
}

// asks reports whether PROCINFO has a setting, for all redirections or for the named one.
func (m *machine) asks(name, setting string) bool {
	return m.globals[slotProcinfo].array != nil && (m.procinfo(setting) != nil || m.procinfo(name+m.subsep+setting) != nil)
}

func (m *machine) outputFailed(name, what string, err error) {
	m.stopOn(err)
	if !m.asks(name, "NONFATAL") {
		m.fatalf("%s: %s", what, vfs.Reason(err))
	}
	m.setErrno(err)
}

func (m *machine) flush(r *redirect) error {
	if r.isStdout {
		m.out.Flush()
	}
	if len(r.pending) == 0 {
		return nil
	}
	delete(m.redirects.dirty, r)
	_, err := r.to.Write(r.pending)
	r.pending = r.pending[:0]
	m.stopOn(err)
	return err
}

func (r *redirect) noun() string {
	if r.child != nil {
		return "pipe"
	}
	return "file"
}

func (m *machine) mustFlush(r *redirect) {
	if err := m.flush(r); err != nil {
		m.fatalf("%s flush of `%s' failed: %s", r.noun(), r.name, vfs.Reason(err))
	}
}

func (m *machine) flushAll() {
	m.out.Flush()
	for _, r := range slices.SortedFunc(maps.Keys(m.redirects.dirty), func(a, b *redirect) int { return b.serial - a.serial }) {
		m.mustFlush(r)
	}
}

func (m *machine) getlineFrom(how, name string) (string, int) {
	mode := fromFile
	switch how {
	case "|":
		mode = fromCommand
	case "|&":
		mode = coprocess
	}
	r, err := m.redirect(mode, how, name)
	if err == nil {
		if r.from == nil {
			m.fatalf("getline: attempt to read from closed read end of two-way pipe")
		}
		if line, ok := r.from.next(m); ok {
			return line, 1
		}
		if err = r.from.err; err == nil {
			return "", 0
		}
	}
	m.setErrno(err)
	return "", -1
}

// named returns the latest redirect with a name, in any mode up to last, or nil.
func (m *machine) named(name string, last redirectMode) (latest *redirect) {
	m.work(len(name))
	for mode := range last + 1 {
		if r := m.redirects.byKey[redirectKey{mode, name}]; r != nil && (latest == nil || r.serial > latest.serial) {
			latest = r
		}
	}
	return latest
}

func (r *redirect) endWriting() (err error) {
	if r.closeWriter != nil {
		err = r.closeWriter.Close()
	}
	r.to, r.closeWriter = nil, nil
	return err
}

func (r *redirect) endReading() {
	if r.closeReader != nil {
		_ = r.closeReader.Close() // nothing was written
	}
	r.from, r.closeReader = nil, nil
}

// close closes a redirect, and returns the status of its command.
func (m *machine) close(r *redirect) (status int) {
	if err := m.flush(r); err != nil && r.child == nil {
		m.fatalf("flush to \"%s\" failed: %s", r.name, vfs.Reason(err))
	}
	if err := r.endWriting(); err != nil {
		m.fatalf("close of \"%s\" failed: %s", r.name, vfs.Reason(err))
	}
	r.endReading()
	if r.child != nil {
		status = r.child.wait()
	}
	delete(m.redirects.byKey, r.redirectKey)
	m.redirects.open.Remove(r.age)
	m.meter.Check()
	return status
}

// closeAll closes the latest first. As in gawk, what waits in the buffer of
// standard output comes after what the commands print.
func (m *machine) closeAll() {
	m.at = position{}
	for m.redirects.open.Len() > 0 {
		m.close(m.redirects.open.Front().Value.(*redirect))
	}
}

// abandon releases what is still open when a limit or a signal ends the run.
func (m *machine) abandon() {
	for e := m.redirects.open.Front(); e != nil; e = e.Next() {
		r := e.Value.(*redirect)
		_ = r.endWriting() // The run has failed already.
		r.endReading()
		if r.child != nil {
			r.child.cancel()
			r.child.wait()
		}
	}
	m.files.close()
	m.dropEdit()
}

func compileClose(c *compiler, n *node) code {
	subject, part := c.string(n.args[0]), c.optionalString(n, 1, "")
	return code{number: func(m *machine) float64 {
		name, end := subject(m), strings.ToLower(part(m))
		if len(n.args) > 1 && end != "to" && end != "from" {
			m.fatalf("close: second argument must be `to' or `from'")
		}
		r := m.named(name, fromCommand)
		if r == nil {
			m.globals[slotErrno].set(text("close of redirection that was never opened"))
			return -1
		}
		m.out.Flush()
		switch {
		case r.mode == coprocess && end == "to" && r.from != nil:
			_ = r.endWriting() // This is a pipe's end, which cannot fail.
		case r.mode == coprocess && end == "from" && r.to != nil:
			r.endReading()
		default:
			return float64(m.close(r))
		}
		return 0
	}}
}

func compileFlush(c *compiler, n *node) code {
	subject := c.optionalString(n, 0, "")
	return code{number: func(m *machine) float64 {
		name := subject(m)
		switch r := m.named(name, coprocess); {
		case name == "":
			m.flushAll()
		case r != nil:
			m.mustFlush(r)
		case name == "/dev/stdout":
			m.out.Flush()
		case name == "/dev/stderr":
		default:
			r = m.named(name, fromCommand)
			if r != nil {
				m.warnf("fflush: cannot flush: %s `%s' opened for reading, not writing", r.noun(), name)
			} else {
				m.warnf("fflush: `%s' is not an open file, pipe or co-process", name)
			}
			return -1
		}
		return 0
	}}
}
