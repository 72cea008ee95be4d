package builtins

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/vfs"
)

// reader is one use of read. In the text that it gathers, a NUL comes before each
// character that a backslash quoted; NULs of the input are dropped.
type reader struct {
	input
	delim      byte
	raw, exact bool
	count      int64 // of characters, or -1
}

const statusTimedOut = 128 + 14

// read takes -e, -i, -p and -s too, which as in bash matter only on a terminal.
func read(sh *shell.State, args []string) int {
	opts, names, ok := parseFlags(sh, args, "a:d:ei:n:N:p:rst:u:")
	if !ok {
		return statusUsage
	}
	r := reader{delim: delimiterOf(opts), raw: opts.has('r'), exact: opts.has('N'), count: -1}
	r.input, ok = openInput(sh, opts)
	if !ok {
		return 1
	}
	if text, given := opts.lookup(opts.last("nN")); given {
		r.count, ok = shell.ParseInteger(text)
		if !ok || r.count < 0 {
			return sh.Complain("%s: invalid number", text)
		}
	}
	if text, given := opts.lookup('t'); given {
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || strings.Trim(text, "0123456789.+") != "" {
			return sh.Complain("%s: invalid timeout specification", text)
		} else if seconds == 0 {
			return statusOf(r.stream != nil && r.stream.Ready())
		}
		r.deadline = time.Now().Add(time.Duration(min(seconds, 1e9) * float64(time.Second)))
	}
	if len(names) > 0 {
		if _, _, ok := expand.SplitReference(names[0]); !ok {
			return notIdentifier(sh, names[0])
		}
	}
	text, err := r.gather()
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errTimedOut) {
		return sh.Complain("read error: %d: %s", r.fd, vfs.Reason(err))
	}
	switch {
	case !r.store(opts, names, text):
		return 1
	case errors.Is(err, errTimedOut):
		return statusTimedOut
	}
	return statusOf(err == nil)
}

func (r *reader) gather() (string, error) {
	if r.count >= 0 {
		return r.gatherCharacters()
	}
	var text []byte
	for quoted := false; ; {
		line, err := r.line(r.sh.Buffer(256), r.delim)
		if err == nil && len(text) == 0 && (r.raw || bytes.IndexByte(line, '\\') < 0) && bytes.IndexByte(line[:len(line)-1], 0) < 0 {
			return string(line[:len(line)-1]), nil
		}
		r.sh.Meter.Alloc(2 * len(line))
		for _, c := range line {
			ended := false
			text, ended = r.take(text, c, &quoted)
			if ended {
				return string(text), nil
			}
		}
		if err != nil {
			return string(text), err
		}
	}
}

// take adds one byte of the input to text, and reports whether it was the delimiter.
func (r *reader) take(text []byte, c byte, quoted *bool) (_ []byte, ended bool) {
	switch {
	case *quoted:
		*quoted = false
		if c != '\n' && c != 0 {
			text = append(text, 0, c)
		}
	case c == '\\' && !r.raw:
		*quoted = true
	case c == r.delim && !r.exact:
		return text, true
	case c != 0:
		text = append(text, c)
	}
	return text, false
}

func (r *reader) gatherCharacters() (string, error) {
	var text, one []byte
	var err error
	quoted, start := false, 0 // The character that is being read begins at start.
	for n := int64(0); n < r.count; {
		one, err = r.more(one[:0], 1, r.delim)
		if err != nil {
			break
		}
		r.sh.Meter.Alloc(2)
		ended := false
		text, ended = r.take(text, one[0], &quoted)
		if ended {
			break
		}
		if char := bytes.TrimPrefix(text[start:], []byte{0}); len(char) > 0 && (!r.sh.UTF8 || utf8.FullRune(char)) {
			n, start = n+1, len(text)
		}
	}
	return string(text), err
}

func unmark(text string) string {
	if strings.IndexByte(text, 0) < 0 {
		return text
	}
	return strings.ReplaceAll(text, "\x00", "")
}

func (r *reader) store(opts flags, names []string, text string) bool {
	sh := r.sh
	s := fieldScanner{sh: sh, line: text, rest: text}
	if !r.exact {
		s.ifs = sh.Vars.IFS()
		for _, c := range []byte(s.ifs) {
			s.inIFS[c>>6] |= 1 << (c & 63)
		}
	}
	s.marked = strings.IndexByte(text, 0) >= 0
	s.skipBlanks()
	if array, ok := opts.lookup('a'); ok {
		if !ast.IsName(array) {
			return notIdentifier(sh, array) == 0
		}
		fields := make([]string, 0, 16)
		for s.rest != "" {
			sh.Meter.Alloc(32)
			fields = append(fields, s.field())
		}
		return expand.SetList(sh, array, fields)
	}
	if len(names) == 0 {
		return expand.Set(sh, "REPLY", unmark(text))
	}
	for _, name := range names[:len(names)-1] {
		if !expand.Set(sh, name, s.field()) {
			return false
		}
	}
	return expand.Set(sh, names[len(names)-1], s.remainder())
}

// fieldScanner splits a line as read does.
type fieldScanner struct {
	sh        *shell.State
	ifs, line string
	rest      string // what is left of line
	inIFS     byteSet
	marked    bool // whether line has quoted characters
}

type byteSet [4]uint64

func (set *byteSet) has(c byte) bool { return set[c>>6]>>(c&63)&1 != 0 }

func (s *fieldScanner) separator(text string) (size int, blank bool) {
	if text == "" || !s.inIFS.has(text[0]) {
		return 0, false
	}
	if text[0] == ' ' {
		return 1, true
	}
	return expand.Separator(s.sh, s.ifs, text)
}

func (s *fieldScanner) skipBlanks() {
	for s.rest != "" && s.rest[0] <= ' ' {
		if _, blank := s.separator(s.rest); !blank {
			return
		}
		s.rest = s.rest[1:]
	}
}

// field takes the next field, and the separator after it.
func (s *fieldScanner) field() string {
	s.sh.Meter.Check()
	end := s.fieldEnd()
	field := shell.Detach(s.rest[:end], s.line)
	s.rest = s.rest[end:]
	s.skipBlanks()
	size, _ := s.separator(s.rest)
	s.rest = s.rest[size:]
	s.skipBlanks()
	if s.marked {
		return unmark(field)
	}
	return field
}

// fieldEnd returns the place of the first separator in what is left.
func (s *fieldScanner) fieldEnd() int {
	rest := s.rest
	for i := 0; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == 0:
			i++
		case !s.inIFS.has(c):
		case c < utf8.RuneSelf:
			return i
		default:
			if size, _ := expand.Separator(s.sh, s.ifs, rest[i:]); size > 0 {
				return i
			}
		}
	}
	return len(rest)
}

// remainder returns what is left, without its last separator if it is a single field.
func (s *fieldScanner) remainder() string {
	all := s.rest
	if field := s.field(); s.rest == "" {
		return field
	}
	for all != "" {
		if _, blank := s.separator(all[len(all)-1:]); !blank {
			break
		}
		all = all[:len(all)-1]
	}
	return unmark(shell.Detach(all, s.line))
}
