package sed

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// input is the files being edited.
type input struct {
	files  []string // not yet opened
	reader *tool.Reader
	opened string // the name of the reader's file
	line   int64
	missed bool // a file could not be opened
}

// readLine puts the next line in the pattern space, or adds it to what is there.
func (e *editor) readLine(joining bool) bool {
	if len(e.queue) > 0 {
		e.flushQueue()
	}
	if joining {
		e.own(&e.pattern)
	}
	var line []byte
	for {
		if e.reader != nil {
			line = e.reader.Line(e.delim)
			if line != nil {
				break
			}
		}
		if !e.openNext() {
			return false
		}
	}
	e.line++
	e.replaced = false
	text := tool.Chomp(line, e.delim)
	if ended := len(text) < len(line); joining {
		e.join(&e.pattern, text, ended)
	} else {
		e.pattern.text, e.pattern.owned, e.pattern.ended = text, false, ended
	}
	return true
}

// isLast looks ahead, which may wait for input or open the next files.
func (e *editor) isLast() bool {
	if e.reader != nil && e.reader.Buffered() > 0 {
		return false
	}
	e.own(&e.pattern) // the reader is about to reuse its buffer
	for e.reader == nil || e.reader.Peek() == nil {
		if e.separate || !e.openNext() {
			return true
		}
	}
	return false
}

// openNext moves on to the next file that opens, if any does.
func (e *editor) openNext() bool {
	for e.closeInput(); len(e.files) > 0; {
		name := e.files[0]
		e.files = e.files[1:]
		if err := e.open(name); err != nil {
			e.complain("can't read %s: %s", name, vfs.Reason(err))
			e.missed = true
			continue
		}
		if e.separate {
			e.startAfresh()
		}
		return true
	}
	return false
}

func (e *editor) open(name string) (err error) {
	c := e.call
	if name == "-" && !e.inPlace {
		e.reader, e.opened = c.NewReader(e.stdin()), name
		return nil
	}
	if e.followLinks {
		name = e.linkTarget(name)
	}
	if e.reader, err = c.Open(c.Path(name)); err != nil {
		return err
	}
	e.opened = name
	if e.inPlace {
		e.beginReplacing(name)
	}
	return nil
}

// stdin gives a pipe up byte by byte under -u, so that the next command gets the rest.
func (e *editor) stdin() io.Reader {
	if e.unbuffered && !tool.StreamInfo(e.call.Stdin).IsRegular() {
		return byteReader{e.call.Stdin}
	}
	return e.call.Stdin
}

type byteReader struct{ from io.Reader }

func (r byteReader) Read(p []byte) (int, error) { return r.from.Read(p[:1]) }

func (e *editor) linkTarget(name string) string {
	c := e.call
	for range 40 {
		info, err := c.Lstat(name)
		if err != nil {
			e.die("couldn't readlink %s: %s", name, vfs.Reason(err))
		}
		target, err := vfs.Readlink(c.Ctx, c.FS, c.Path(name))
		if !info.IsSymlink() || err != nil {
			return name
		}
		if dir, _ := path.Split(name); !path.IsAbs(target) {
			target = dir + target
		}
		name = target
	}
	e.die("couldn't follow symlink %s: %s", name, vfs.Reason(vfs.ErrLoop))
	return ""
}

// startAfresh begins a file that is a stream of its own.
func (e *editor) startAfresh() {
	e.line = 0
	e.set(&e.hold, nil)
	e.resetRanges()
	for _, s := range e.sources {
		s.rewind()
	}
}

func (e *editor) closeInput() {
	if e.reader == nil {
		return
	}
	if e.opened == "-" {
		e.checkRead(e.reader, "stdin")
	}
	e.checkRead(e.reader, e.opened)
	e.reader.Close()
	e.reader = nil
	if e.temp != nil {
		e.finishReplacing()
	}
}

// tempFile takes the output of -i, and replaces the original only when it is whole.
type tempFile struct {
	name     string
	file     vfs.File
	original vfs.Info
	output
}

func (e *editor) beginReplacing(name string) {
	c, info := e.call, e.reader.Info()
	if !info.IsRegular() {
		e.die("couldn't edit %s: not a regular file", name)
	}
	dir, _ := path.Split(name)
	if dir == "" {
		dir = "./"
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := make([]byte, 6)
	c.System.Random(random)
	for i, b := range random {
		random[i] = letters[int(b)%len(letters)]
	}
	temp := dir + "sed" + string(random)
	f, err := c.FS.Open(c.Ctx, c.Path(temp), vfs.Write|vfs.Create|vfs.Exclusive, 0o600)
	if err != nil {
		e.die("couldn't open temporary file %s: %s", temp, vfs.Reason(err))
	}
	e.temp = &tempFile{temp, f, info, output{w: c.NewWriter(f), stream: f}}
	e.out = &e.temp.output
}

func (e *editor) finishReplacing() {
	c, t := e.call, e.temp
	t.w.Close()
	mode := t.original.Mode & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
	_ = vfs.SetAttrs(c.Ctx, c.FS, c.Path(t.name), vfs.Attrs{Mode: &mode}) // a back end may have no modes
	if e.backup != "" && e.backup != "*" {
		backup := e.opened + e.backup
		if strings.Contains(e.backup, "*") {
			e.meter.Room(len(e.backup) * len(e.opened))
			backup = strings.ReplaceAll(e.backup, "*", e.opened)
		}
		e.rename(e.opened, backup)
	}
	e.rename(t.name, e.opened)
	e.temp, e.out = nil, &e.stdout
}

func (e *editor) rename(from, to string) {
	c := e.call
	if err := c.FS.Rename(c.Ctx, c.Path(from), c.Path(to)); err != nil {
		e.die("cannot rename %s: %s", from, vfs.Reason(err))
	}
}

// cleanUp runs however the command ends.
func (e *editor) cleanUp() {
	if c, t := e.call, e.temp; t != nil {
		_ = t.file.Close() // it is being thrown away
		_ = c.FS.Remove(context.WithoutCancel(c.Ctx), c.Path(t.name))
	}
	for _, o := range e.outputs {
		if o.file != nil {
			_ = o.file.Close() // The command has failed, or has closed it already.
		}
	}
}

// source is a file that R reads a line at a time.
type source struct {
	name   string
	reader *tool.Reader
	absent bool
}

func (e *editor) openSource(name string) *source {
	if e.sources == nil {
		e.sources = map[string]*source{}
	}
	if e.sources[name] == nil {
		e.sources[name] = &source{name: name}
	}
	return e.sources[name]
}

func (s *source) rewind() {
	if s.reader != nil && s.name != "/dev/stdin" {
		s.reader.Close()
		s.reader = nil
	}
}

// openAside opens the file of r or R, or returns nil: a missing file is an empty one.
func (e *editor) openAside(name string) *tool.Reader {
	if name == "/dev/stdin" {
		return e.call.NewReader(e.call.Stdin)
	}
	r, _ := e.call.Open(e.call.Path(name))
	return r
}

func (e *editor) nextLineOf(s *source) []byte {
	if s.reader == nil && !s.absent {
		s.reader = e.openAside(s.name)
		s.absent = s.reader == nil
	}
	if s.absent {
		return nil
	}
	line := s.reader.Line(e.delim)
	e.checkRead(s.reader, s.name)
	e.meter.Alloc(len(line))
	return bytes.Clone(line)
}

func (e *editor) checkRead(r *tool.Reader, name string) {
	if err := r.Err(); err != nil {
		e.die("read error on %s: %s", name, vfs.Reason(err))
	}
}
