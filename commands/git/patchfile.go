package git

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/gitpatch"
)

// filePatch is what a patch says of one file.
type filePatch struct {
	oldName, newName string // empty for a file that is created or deleted
	oldMode, newMode store.Mode
	oldID, newID     string // as far as the index line gives them
	isCopy           bool
	similarity       int
	hunks            []patchHunk
	binary           bool
	forward, reverse *gitpatch.Hunk
}

type patchHunk struct {
	oldStart, newStart int
	lines              []patchLine
}

type patchLine struct {
	sign   byte
	text   string
	number int // in the patch
}

func (p *filePatch) name() string { return cmp.Or(p.newName, p.oldName) }

func (p *filePatch) flip() {
	p.oldName, p.newName, p.oldMode, p.newMode = p.newName, p.oldName, p.newMode, p.oldMode
	p.oldID, p.newID, p.forward, p.reverse = p.newID, p.oldID, p.reverse, p.forward
	for i := range p.hunks {
		h := &p.hunks[i]
		h.oldStart, h.newStart = h.newStart, h.oldStart
		for j, line := range h.lines {
			h.lines[j].sign = map[byte]byte{'+': '-', '-': '+', ' ': ' '}[line.sign]
		}
	}
}

// patchReader reads a patch in git's format or the plain unified one.
type patchReader struct {
	meter   *budget.Meter
	rest    []byte
	number  int  // of the last line taken
	strip   int  // how many directories to drop from the start of a name
	recount bool // the numbers of lines in a hunk's header are not to be trusted
}

func (r *patchReader) at(prefix string) bool { return bytes.HasPrefix(r.rest, []byte(prefix)) }

func (r *patchReader) take() string {
	end := bytes.IndexByte(r.rest, '\n') + 1
	if end == 0 {
		end = len(r.rest)
	}
	r.meter.Alloc(end + 32)
	line := string(r.rest[:end])
	r.rest = r.rest[end:]
	r.number++
	return line
}

func (r *patchReader) atNames() bool {
	_, next, _ := bytes.Cut(r.rest, []byte("\n"))
	return r.at("--- ") && bytes.HasPrefix(next, []byte("+++ "))
}

func (r *patchReader) readAll() (patches []*filePatch, err error) {
	for len(r.rest) > 0 {
		r.meter.Check()
		p := &filePatch{}
		switch {
		case r.at("diff --git "):
			r.readHeader(p)
		case r.at("@@ -"):
			return nil, fmt.Errorf("patch fragment without header at line %d: %s", r.number+1, strings.TrimSpace(r.take()))
		case !r.atNames():
			r.take()
			continue
		}
		if err := r.readBody(p); err != nil {
			return nil, err
		}
		if p.name() == "" {
			return nil, fmt.Errorf("git diff header lacks filename information when removing %d leading pathname component (line %d)", r.strip, r.number)
		}
		patches = append(patches, p)
	}
	return patches, nil
}

// fileName reads a name that may be quoted or be followed by a time, and drops its first directories.
func fileName(text string, strip int) string {
	name, _, quoted := gitpatch.Unquote(text)
	if !quoted {
		name, _, _ = strings.Cut(strings.TrimRight(text, "\r\n"), "\t")
	}
	if name == "/dev/null" {
		return ""
	}
	for ; strip > 0 && strings.Contains(name, "/"); strip-- {
		_, name, _ = strings.Cut(name, "/")
	}
	return name
}

func (r *patchReader) readHeader(p *filePatch) {
	names := strings.TrimSpace(strings.TrimPrefix(r.take(), "diff --git "))
	// The two names are the same unless later lines say otherwise, so the second starts in the middle.
	p.newName = fileName(strings.TrimPrefix(names[len(names)/2:], " "), r.strip)
	p.oldName = p.newName
	path := func(text string) string { return fileName(text, r.strip-1) }
	fields := []struct {
		prefix string
		read   func(value string)
	}{
		{"old mode ", func(v string) { p.oldMode = store.ParseMode(v) }},
		{"new mode ", func(v string) { p.newMode = store.ParseMode(v) }},
		{"deleted file mode ", func(v string) { p.oldMode, p.newName = store.ParseMode(v), "" }},
		{"new file mode ", func(v string) { p.newMode, p.oldName = store.ParseMode(v), "" }},
		{"rename from ", func(v string) { p.oldName = path(v) }},
		{"rename to ", func(v string) { p.newName = path(v) }},
		{"copy from ", func(v string) { p.oldName, p.isCopy = path(v), true }},
		{"copy to ", func(v string) { p.newName = path(v) }},
		{"similarity index ", func(v string) { p.similarity, _ = strconv.Atoi(strings.TrimSuffix(v, "%")) }},
		{"dissimilarity index ", func(string) {}},
		{"index ", func(v string) {
			ids, _, _ := strings.Cut(v, " ")
			p.oldID, p.newID, _ = strings.Cut(ids, "..")
		}},
	}
	for known := true; known; {
		known = false
		for _, field := range fields {
			if r.at(field.prefix) {
				field.read(strings.TrimRight(r.take()[len(field.prefix):], "\r\n"))
				known = true
			}
		}
	}
}

func (r *patchReader) readBody(p *filePatch) (err error) {
	plain := p.name() == ""
	switch {
	case r.atNames():
		p.oldName = fileName(r.take()[len("--- "):], r.strip)
		p.newName = fileName(r.take()[len("+++ "):], r.strip)
		if plain && p.oldName != "" && p.newName != "" { // diff -u old new is no rename.
			p.newName = choose(strings.HasPrefix(p.newName, p.oldName), p.oldName, p.newName)
			p.oldName = p.newName
		}
	case r.at("Binary files "):
		p.binary = true
	case r.at(gitpatch.BinaryHeader):
		r.take()
		p.binary = true
		p.forward, p.reverse, r.rest, err = gitpatch.ParseBinary(r.meter, r.rest)
	}
	for err == nil && r.at("@@ -") {
		h, ok := r.readHunk()
		if !ok {
			return fmt.Errorf("corrupt patch at line %d", r.number)
		}
		p.hunks = append(p.hunks, h)
	}
	return err
}

func parseSpan(text string) (start, length int, ok bool) {
	first, second, _ := strings.Cut(text, ",")
	from, err := strconv.ParseUint(first, 10, 31)
	size, sizeErr := strconv.ParseUint(cmp.Or(second, "1"), 10, 31)
	return int(from), int(size), err == nil && sizeErr == nil
}

func (r *patchReader) readHunk() (h patchHunk, ok bool) {
	spans, _, closed := strings.Cut(r.take()[len("@@ -"):], " @@")
	oldSpan, newSpan, _ := strings.Cut(spans, " +")
	oldStart, oldLeft, oldOK := parseSpan(oldSpan)
	newStart, newLeft, newOK := parseSpan(newSpan)
	if !closed || !oldOK || !newOK {
		return h, false
	}
	h.oldStart, h.newStart = oldStart, newStart
	changes := false
	for choose(r.recount, len(r.rest) > 0 && strings.IndexByte(" +-\n", r.rest[0]) >= 0 && !r.atNames(), oldLeft != 0 || newLeft != 0) {
		line := r.take()
		if line == "\n" { // Editors drop the space of an empty line of context.
			line = " \n"
		}
		if !strings.HasSuffix(line, "\n") || strings.IndexByte(" +-", line[0]) < 0 {
			return h, false
		}
		h.lines = append(h.lines, patchLine{line[0], line[1:], r.number})
		oldLeft, newLeft = oldLeft-choose(line[0] == '+', 0, 1), newLeft-choose(line[0] == '-', 0, 1)
		changes = changes || line[0] != ' '
		if r.at(`\ `) {
			r.take()
			h.lines[len(h.lines)-1].text = line[1 : len(line)-1]
		}
	}
	return h, changes
}
