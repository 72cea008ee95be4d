package diff

import (
	"bytes"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

// format is a kind of diff, named by patch's option for it.
type format byte

const (
	unifiedFormat format = 'u'
	contextFormat format = 'c'
	normalFormat  format = 'n'
	edFormat      format = 'e'
	binaryFormat  format = 'b' // git's
	noHunks       format = '0' // a git diff that only renames, changes a mode, or is of an empty file
)

// presence is what a patch says about the file on one of its sides.
type presence uint8

const (
	hasText presence = iota
	isEmpty          // or is missing: the patch does not say
	isMissing
)

// fileSide is the header of the old or the new file.
type fileSide struct {
	name     string // with its leading directories stripped; empty if unusable
	stamp    string // what follows the name
	time     time.Time
	mode     fs.FileMode // from a git header, with fs.ModeSymlink for a link; 0 if not given
	presence presence
}

// filePatch is the header of the part of a patch that is about one file.
type filePatch struct {
	format  format
	sides   [2]fileSide
	index   string // from an "Index:" line
	git     bool
	moved   string // "renamed" or "copied", in a git diff
	leading []byte // the text up to the first hunk
	line    int    // the number of the first hunk's line
}

// patchReader parses a patch, one header or hunk at a time.
type patchReader struct {
	m     *budget.Meter
	text  linediff.Text
	next  int // the index of the next line
	strip int // directories to take off names; -1 for all
	only  format
	now   time.Time

	cutShort bool // a last line without a newline was met
	keepCR   bool
	stripCR  bool // the current file's lines end with CRLF, and should not
	indent   int  // columns of indentation before the current file's lines
}

// patchError is why a patch cannot be read.
type patchError string

func (e patchError) Error() string { return string(e) }

func (r *patchReader) errorf(format string, args ...any) error {
	return patchError(fmt.Sprintf(format, args...))
}

// unindent removes up to most columns of the indentation that mail adds.
func unindent(line []byte, most int) ([]byte, int) {
	column := 0
	for ; len(line) > 0 && column < most; line = line[1:] {
		switch line[0] {
		case ' ', 'X':
			column++
		case '\t':
			column += 8 - column%8
		default:
			return line, column
		}
	}
	return line, column
}

// header reads up to the first hunk of the next file, or returns nil at the end.
// Normal and ed diffs name no file, so they count only if nameless is set or
// after an "Index:" line.
func (r *patchReader) header(nameless bool) *filePatch {
	p, start := &filePatch{}, r.next
	var names [3]fileSide // from the ***, --- and +++ lines
	extended := false
	for ; r.next < r.text.Len() && p.format == 0; r.next++ {
		r.m.Check()
		raw, indent := unindent(r.text.Line(r.next), 1<<20)
		line := string(bytes.TrimRight(raw[:min(len(raw), 16<<10)], "\r\n"))
		crlf := bytes.HasSuffix(raw, []byte("\r\n")) && !r.keepCR
		if strings.HasPrefix(line, "diff --git ") && extended {
			break
		}
		if i := headerMark(line); i >= 0 {
			names[i], r.stripCR = r.side(line[4:]), crlf
			continue
		}
		p.format = r.hunkFormat(line, nameless || p.index != "")
		if p.format != 0 {
			r.indent = indent
			if p.format != unifiedFormat {
				r.stripCR = crlf
			}
			break
		}
		extended = r.gitLine(p, line) || extended
	}
	if p.format == 0 && !extended {
		return nil
	}
	if p.format == 0 {
		p.format = noHunks
	}
	p.leading, p.line = r.text.Lines(linediff.Range{Start: start, End: min(r.next, r.text.Len())}), r.next+1
	r.adoptNames(p, names)
	return p
}

func headerMark(line string) int {
	for i, mark := range [...]string{"*** ", "--- ", "+++ "} {
		if strings.HasPrefix(line, mark) {
			return i
		}
	}
	return -1
}

// peek returns a line after the next one without its indentation, or nothing.
func (r *patchReader) peek(ahead int) []byte {
	if r.next+ahead >= r.text.Len() {
		return nil
	}
	line, _ := unindent(r.text.Line(r.next+ahead), 1<<20)
	return line
}

// hunkFormat returns the format of the hunk that starts at the next line, or 0.
func (r *patchReader) hunkFormat(line string, nameless bool) format {
	var found format
	switch _, _, isCommand := parseCommand(line); {
	case strings.HasPrefix(line, "@@ -"):
		found = unifiedFormat
	case strings.HasPrefix(line, "********") && bytes.HasPrefix(r.peek(1), []byte("*** ")):
		found = contextFormat
	case !nameless:
	case isCommand && (bytes.HasPrefix(r.peek(1), []byte("< ")) || bytes.HasPrefix(r.peek(1), []byte("> "))):
		found = normalFormat
	case len(line) > 1 && isEdCommand(line):
		found = edFormat
	}
	if r.only != 0 && found != r.only {
		return 0
	}
	return found
}

func isEdCommand(line string) bool {
	letter := strings.TrimLeft(line, "0123456789,")
	return letter == "a" || letter == "c" || letter == "d"
}

// gitLine notes an "Index:" or git header line, and reports whether it is one that
// makes a patch even without hunks.
func (r *patchReader) gitLine(p *filePatch, line string) bool {
	if name, ok := strings.CutPrefix(line, "Index:"); ok {
		p.index = r.side(name).name
	}
	if names, ok := strings.CutPrefix(line, "diff --git "); ok {
		first, rest := cutName(names, false)
		second, rest := cutName(rest, false)
		*p = filePatch{git: true}
		if strings.TrimSpace(rest) == "" {
			p.sides[0].name, p.sides[1].name = r.stripped(first), r.stripped(second)
		}
	}
	if !p.git {
		return false
	}
	space := strings.LastIndexByte(line, ' ')
	switch label, mode := line[:space+1], gitMode(line[space+1:]); {
	case label == "old mode ":
		p.sides[0].mode = mode
	case label == "new mode ":
		p.sides[1].mode = mode
	case label == "deleted file mode ":
		p.sides[0].mode, p.sides[1].presence = mode, isMissing
	case label == "new file mode ":
		p.sides[1].mode, p.sides[0].presence = mode, isMissing
	case strings.HasPrefix(line, "rename from ") || strings.HasPrefix(line, "rename to "):
		p.moved = "renamed"
	case strings.HasPrefix(line, "copy from ") || strings.HasPrefix(line, "copy to "):
		p.moved = "copied"
	case line == "GIT binary patch":
		p.format = binaryFormat
	case strings.HasPrefix(line, "index "):
		p.noteIndex(line[len("index "):], mode)
	default:
		return false
	}
	return true
}

// noteIndex reads git's "OLD..NEW [MODE]", whose hashes can show a file to be empty.
func (p *filePatch) noteIndex(text string, mode fs.FileMode) {
	const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
	text, _, hasMode := strings.Cut(text, " ")
	first, second, _ := strings.Cut(text, "..")
	for i, hash := range [2]string{first, second} {
		if hash != "" && strings.HasPrefix(emptyBlob, hash) {
			p.sides[i].presence = max(p.sides[i].presence, isEmpty)
		}
		if hasMode {
			p.sides[i].mode = mode
		}
	}
}

func gitMode(text string) fs.FileMode {
	n, err := strconv.ParseUint(text, 8, 32)
	switch {
	case err != nil:
		return 0
	case n&0o170000 == 0o120000:
		return fs.ModeSymlink
	}
	return fs.FileMode(n) & fs.ModePerm
}

// adoptNames takes the names from the lines that suit the format, and sees from
// the first hunk whether either side is empty.
func (r *patchReader) adoptNames(p *filePatch, names [3]fileSide) {
	var empty [2]bool
	pair := names[1:]
	switch first := string(r.peek(0)); p.format {
	case unifiedFormat:
		empty = [2]bool{startsAtZero(first, "@@ -"), startsAtZero(first, " +")}
	case contextFormat:
		pair, empty[0] = names[:2], startsAtZero(string(r.peek(1)), "*** ")
		probe := *r
		mark := r.m.Held()
		h, _ := probe.contextHunk() // an error comes up again when the hunk is read for use
		empty[1] = h != nil && h.starts[1] == 0 && len(h.sides[1]) == 0
		r.m.FreeTo(mark)
	case normalFormat:
		ranges, _, _ := parseCommand(strings.TrimRight(first, "\r\n"))
		empty[1] = ranges[1].End == 0 && strings.Contains(first, "d")
		pair = []fileSide{{}, {}}
	default:
		return
	}
	for i, from := range pair {
		side := &p.sides[i]
		if from.name != "" {
			side.name = from.name
		}
		side.stamp, side.time = from.stamp, from.time
		if empty[i] {
			side.presence = max(side.presence, isEmpty, from.presence)
		}
	}
}

// startsAtZero reports whether the number after mark is 0.
func startsAtZero(line, mark string) bool {
	_, rest, _ := strings.Cut(line, mark)
	n, _, ok := cutNumber(rest)
	return ok && n == 0
}

// side reads a name and a time. /dev/null, or a time at the epoch, means no file.
func (r *patchReader) side(text string) fileSide {
	name, stamp := cutName(text, true)
	if name == "/dev/null" {
		return fileSide{stamp: stamp, presence: isMissing}
	}
	side := fileSide{name: r.stripped(name), stamp: stamp}
	if t, ok := timefmt.Parse(r.m, stamp, r.now); ok && strings.TrimSpace(stamp) != "" {
		side.time = t
		if t.Sub(time.Unix(0, 0)).Abs() < 25*time.Hour {
			side.presence = isMissing
		}
	}
	return side
}

// cutName splits a name, perhaps in C quotes, from the rest of its line. With
// toTab, a name that a tab follows may hold spaces.
func cutName(text string, toTab bool) (name, rest string) {
	text = strings.TrimLeft(text, spaces)
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		name, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		return name, text[len(quoted):]
	}
	end := strings.IndexAny(text, spaces)
	if tab := strings.IndexByte(text, '\t'); toTab && tab >= 0 {
		end = len(strings.TrimRight(text[:tab], spaces))
	}
	if end < 0 {
		return text, ""
	}
	return text[:end], text[end:]
}

// stripped applies -p to a name, and returns "" if too little is left.
func (r *patchReader) stripped(name string) string {
	if r.strip < 0 {
		return name[strings.LastIndexByte(name, '/')+1:]
	}
	for range r.strip {
		_, rest, found := strings.Cut(name, "/")
		if !found {
			return ""
		}
		name = strings.TrimLeft(rest, "/")
	}
	return name
}
