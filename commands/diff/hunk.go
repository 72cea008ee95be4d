package diff

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// hunkLine is a line of one side of a hunk.
type hunkLine struct {
	text    []byte
	changed bool
	paired  bool // a context diff marked it with "!"
}

// hunk is a hunk of any format, as its old and its new side. Their unchanged
// lines correspond one to one.
type hunk struct {
	starts   [2]int // how many lines come before it in each file
	sides    [2][]hunkLine
	function string // what follows its header
}

func (h *hunk) add(m *budget.Meter, side int, line hunkLine) {
	h.sides[side] = append(budget.Grow(m, h.sides[side], 1, 32), line)
}

func (h *hunk) reverse() {
	slices.Reverse(h.starts[:])
	slices.Reverse(h.sides[:])
}

// margins returns the number of unchanged lines at the hunk's start and at its end.
func (h *hunk) margins() (before, after int) {
	old, updated := h.sides[0], h.sides[1]
	most := min(len(old), len(updated))
	for before < most && !old[before].changed && !updated[before].changed {
		before++
	}
	for after < most && !old[len(old)-1-after].changed && !updated[len(updated)-1-after].changed {
		after++
	}
	return before, after
}

func unchangedLines(lines []hunkLine) []hunkLine {
	return slices.DeleteFunc(slices.Clone(lines), func(l hunkLine) bool { return l.changed })
}

// maxLineNumber leaves room to add offsets.
const maxLineNumber = 1 << 30

func cutNumber(text string) (n int, rest string, ok bool) {
	digits, rest := chars.CutDigits(text)
	n, err := strconv.Atoi(digits)
	return n, rest, err == nil && n <= maxLineNumber
}

// cutSpan reads "N" or "N,M" as the lines from N to M.
func cutSpan(text string) (r linediff.Range, rest string, ok bool) {
	first, rest, ok := cutNumber(text)
	last := first
	if ok && strings.HasPrefix(rest, ",") {
		last, rest, ok = cutNumber(rest[1:])
	}
	return linediff.Range{Start: max(first-1, 0), End: last}, rest, ok && last >= first-1
}

// parseCommand reads a line of a normal diff such as "2,3c2".
func parseCommand(line string) (ranges [2]linediff.Range, verb byte, ok bool) {
	ranges[0], line, ok = cutSpan(line)
	if !ok || line == "" || !strings.Contains("acd", line[:1]) {
		return ranges, 0, false
	}
	verb = line[0]
	ranges[1], line, ok = cutSpan(line[1:])
	switch verb {
	case 'a':
		ranges[0].Start = ranges[0].End
	case 'd':
		ranges[1].Start = ranges[1].End
	}
	return ranges, verb, ok && strings.TrimSpace(line) == ""
}

// look returns the next line that is no comment, or nil at the end. A last line
// without a newline is not read.
func (r *patchReader) look() []byte {
	for ; r.next < r.text.Len(); r.next++ {
		r.m.Check()
		line, _ := unindent(r.text.Line(r.next), r.indent)
		switch {
		case !bytes.HasSuffix(line, []byte{'\n'}):
			r.cutShort = true
			return nil
		case line[0] == '#':
		case r.stripCR && bytes.HasSuffix(line, []byte("\r\n")):
			r.m.Alloc(len(line))
			return append(slices.Clip(line[:len(line)-2]), '\n')
		default:
			return line
		}
	}
	return nil
}

// take uses up the line that look returned, of which text is the content, and a
// "\ No newline" after it.
func (r *patchReader) take(text []byte) []byte {
	r.next++
	if r.next < r.text.Len() {
		if line, _ := unindent(r.text.Line(r.next), r.indent); bytes.HasPrefix(line, []byte{'\\'}) {
			r.next++
			return tool.Chomp(text, '\n')
		}
	}
	return text
}

func (r *patchReader) malformed(line []byte) error {
	return r.errorf("malformed patch at line %d: %s", min(r.next+1, r.text.Len()), line)
}

// hunk reads the file's next hunk, or returns nil if it has no more.
func (r *patchReader) hunk(f format) (*hunk, error) {
	switch f {
	case unifiedFormat:
		return r.unifiedHunk()
	case contextFormat:
		return r.contextHunk()
	case normalFormat:
		return r.normalHunk()
	}
	return nil, nil
}

// unifiedHeader reads "@@ -1,2 +1,3 @@" into h, and returns the sizes of the sides.
func (r *patchReader) unifiedHeader(h *hunk, line []byte) (sizes [2]int, err error) {
	rest := string(line[len("@@ "):])
	for i, sign := range [2]string{"-", "+"} {
		var ok bool
		if rest, ok = strings.CutPrefix(rest, sign); !ok {
			return sizes, r.malformed(line)
		}
		sizes[i] = 1
		if h.starts[i], rest, ok = cutNumber(rest); ok && rest[0] == ',' {
			sizes[i], rest, ok = cutNumber(rest[1:])
		}
		if !ok {
			return sizes, r.errorf("missing line number at line %d: %s", r.next+1, line)
		}
		if sizes[i] > 0 {
			h.starts[i]--
		}
		rest = strings.TrimPrefix(rest, " ")
	}
	if rest[0] != '@' {
		return sizes, r.malformed(line)
	}
	if strings.HasPrefix(rest, "@@ ") {
		h.function = strings.TrimSuffix(rest[2:], "\n")
	}
	return sizes, nil
}

func (r *patchReader) unifiedHunk() (*hunk, error) {
	line := r.look()
	if !bytes.HasPrefix(line, []byte("@@ -")) {
		return nil, nil
	}
	h := new(hunk)
	left, err := r.unifiedHeader(h, line)
	if err != nil {
		return nil, err
	}
	changes := false
	for r.next++; left != [2]int{}; {
		line = r.look()
		if line == nil && left[1] > 3 {
			return nil, patchError("unexpected end of file in patch")
		} else if line == nil {
			line = []byte(" \n") // editors drop blank lines at the end
		}
		mark, text := line[0], line[1:]
		if mark == '\t' || mark == '\n' {
			mark, text = ' ', line // and the space before these
		}
		on := [2]bool{mark == ' ' || mark == '-', mark == ' ' || mark == '+'}
		if on == [2]bool{} || on[0] && left[0] == 0 || on[1] && left[1] == 0 {
			return nil, r.malformed(line)
		}
		changes = changes || mark != ' '
		if on[0] && left[0] == 1 || on[1] && left[1] == 1 {
			text = r.take(text)
		} else {
			r.next++ // only the last line of a side can lack its newline
		}
		for side := range on {
			if on[side] {
				h.add(r.m, side, hunkLine{text: text, changed: mark != ' '})
				left[side]--
			}
		}
	}
	if !changes {
		r.next--
		return nil, r.malformed(line)
	}
	return h, nil
}

func (r *patchReader) normalHunk() (*hunk, error) {
	ranges, verb, ok := parseCommand(string(r.look()))
	if !ok {
		return nil, nil
	}
	r.next++
	h := &hunk{starts: [2]int{ranges[0].Start, ranges[1].Start}}
	for side, mark := range []byte("<>") {
		if side == 1 && verb == 'c' {
			if !bytes.HasPrefix(r.look(), []byte{'-'}) {
				return nil, r.errorf("'---' expected at line %d of patch", r.next+1)
			}
			r.next++
		}
		for range ranges[side].Len() {
			line := r.look()
			if line == nil {
				return nil, r.errorf("unexpected end of file in patch at line %d", r.next)
			}
			if line[0] != mark || !isSpace(line[1]) {
				return nil, r.errorf("'%c' followed by space or tab expected at line %d of patch", mark, r.next+1)
			}
			h.add(r.m, side, hunkLine{text: r.take(line[min(2, len(line)-1):]), changed: true})
		}
	}
	return h, nil
}

func (r *patchReader) contextHunk() (*hunk, error) {
	line := r.look()
	if !bytes.HasPrefix(line, []byte("********")) {
		return nil, nil
	}
	h := &hunk{function: strings.TrimSuffix(strings.TrimLeft(string(line), "*"), "\n")}
	r.next++
	var ranges [2]linediff.Range
	for side, mark := range [2]string{"*** ", "--- "} {
		line = r.look()
		if line == nil {
			return nil, patchError("unexpected end of file in patch")
		}
		text, marked := strings.CutPrefix(string(line), mark)
		var ok bool
		if ranges[side], _, ok = cutSpan(text); !ok || !marked {
			return nil, r.malformed(line)
		}
		r.next++
		r.contextHalf(h, side, ranges[side].Len())
	}
	// A side without changes is left out: it is the other's context.
	for side, want := range ranges {
		if len(h.sides[side]) == 0 {
			r.m.Alloc(32 * len(h.sides[1-side]))
			h.sides[side] = unchangedLines(h.sides[1-side])
		}
		h.starts[side] = want.End - len(h.sides[side])
		if n := len(h.sides[side]); n != want.Len() && (n != 0 || want.Len() != 1) {
			return nil, r.errorf("replacement text or line numbers mangled in hunk at line %d", r.next)
		}
	}
	if len(unchangedLines(h.sides[0])) != len(unchangedLines(h.sides[1])) {
		return nil, r.errorf("context mangled in hunk at line %d", r.next)
	}
	return h, nil
}

func (r *patchReader) contextHalf(h *hunk, side, most int) {
	for range most {
		line := r.look()
		if len(line) == 1 && (side == 0 || len(h.sides[1]) > 0 || slices.ContainsFunc(h.sides[0], func(l hunkLine) bool { return l.paired })) {
			line = []byte(" \n")
		}
		if len(line) < 2 || !isSpace(line[1]) || line[0] != ' ' && line[0] != '!' && line[0] != "-+"[side] {
			return
		}
		h.add(r.m, side, hunkLine{text: r.take(line[min(2, len(line)-1):]), changed: line[0] != ' ', paired: line[0] == '!'})
	}
}

// lines yields the hunk in unified order.
func (h *hunk) lines(yield func(mark byte, text []byte) bool) {
	old, updated := h.sides[0], h.sides[1]
	for more := true; more && len(old)+len(updated) > 0; {
		switch {
		case len(old) > 0 && old[0].changed:
			more, old = yield('-', old[0].text), old[1:]
		case updated[0].changed:
			more, updated = yield('+', updated[0].text), updated[1:]
		default:
			more, old, updated = yield(' ', old[0].text), old[1:], updated[1:]
		}
	}
}
