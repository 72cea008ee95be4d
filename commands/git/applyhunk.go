package git

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// imageLine is a line of a file that is being patched. No hunk may match a line that an earlier one has.
type imageLine struct {
	text string
	used bool
}

// transform returns what a patch makes of some content.
func (a *applier) transform(p *filePatch, data []byte) (result patched, ok bool) {
	if p.binary {
		result.data, ok = a.transformBinary(p, data)
		return result, ok
	}
	var image []imageLine
	for line := range strings.Lines(string(data)) {
		a.git.Meter.Alloc(2*len(line) + 48)
		image = append(image, imageLine{text: line})
	}
	for _, h := range p.hunks {
		next, applied := a.applyHunk(image, h)
		if applied {
			image = next
			continue
		}
		a.git.errorf("patch failed: %s:%d", p.name(), h.oldStart)
		if !a.git.has("reject") {
			return result, false
		}
		if result.rejected == "" {
			result.rejected = fmt.Sprintf("diff a/%s b/%[1]s\t(rejected hunks)\n", p.name())
		}
		result.rejected += h.text()
	}
	for _, line := range image {
		result.data = append(result.data, line.text...)
	}
	return result, true
}

func (a *applier) transformBinary(p *filePatch, data []byte) ([]byte, bool) {
	if p.forward == nil {
		if a.git.repo != nil && (p.newName == "" || !a.git.lookupName(p.newID).IsZero()) && (p.oldName == "" || a.git.lookupName(p.oldID) == hashBlob(data)) {
			return a.git.content(file{Mode: choose(p.newName == "", 0, store.Regular), ID: a.git.lookupName(p.newID)}), true
		}
		return nil, a.git.refuse("cannot apply binary patch to '%s' without full index line", p.name())
	}
	if p.oldName != "" && hashBlob(data).String() != p.oldID {
		return nil, a.git.refuse("the patch applies to '%s' (%s), which does not match the current contents.", p.name(), hashBlob(data))
	}
	data, err := p.forward.Apply(a.git.Meter, data)
	return data, err == nil && (p.newName == "" || hashBlob(data).String() == p.newID)
}

// without returns a hunk's lines but for those with one sign.
func without(lines []patchLine, sign byte) []patchLine {
	return slices.DeleteFunc(slices.Clone(lines), func(line patchLine) bool { return line.sign == sign })
}

func (h patchHunk) text() string {
	span := func(start int, lines []patchLine) string {
		start -= min(len(lines), 1)
		return linediff.Range{Start: start, End: start + len(lines)}.Unified()
	}
	var out strings.Builder
	fmt.Fprintf(&out, "@@ -%s +%s @@\n", span(h.oldStart, without(h.lines, '+')), span(h.newStart, without(h.lines, '-')))
	for _, line := range h.lines {
		out.WriteString(string(line.sign) + line.text + choose(strings.HasSuffix(line.text, "\n"), "", linediff.NoNewline))
	}
	return out.String()
}

// applyHunk finds a hunk's place. One that starts at the first line must match there, and one with no context after it at the end.
func (a *applier) applyHunk(image []imageLine, h patchHunk) ([]imageLine, bool) {
	lines, isChange := h.lines, func(line patchLine) bool { return line.sign != ' ' }
	leading, trailing := max(slices.IndexFunc(lines, isChange), 0), 0
	for trailing < len(lines) && !isChange(lines[len(lines)-1-trailing]) {
		trailing++
	}
	atStart := h.oldStart == 0 || h.oldStart == 1 && !a.git.has("unidiff-zero")
	atEnd := trailing == 0 && !a.git.has("unidiff-zero")
	for least := max(a.git.number("C", anyNumber), 0); ; {
		old := without(lines, '+')
		if at, found := a.findLines(image, old, h.newStart-1, atStart, atEnd); found {
			return replaceLines(image, at, lines), true
		}
		switch {
		case max(leading, trailing) <= least:
			return nil, false
		case atStart || atEnd:
			atStart, atEnd = false, false
		case leading >= trailing:
			lines, leading = lines[1:], leading-1
		default:
			lines, trailing = lines[:len(lines)-1], trailing-1
		}
	}
}

// endsInBlank reports whether a space or a tab is last before the line's end. Unlike diff -b,
// apply --ignore-whitespace does not let that match a line without one.
func endsInBlank(line string) bool {
	line = strings.TrimRight(line, "\r\n")
	return strings.HasSuffix(line, " ") || strings.HasSuffix(line, "\t")
}

// findLines returns the place nearest to a guess where the image has some lines.
func (a *applier) findLines(image []imageLine, lines []patchLine, guess int, atStart, atEnd bool) (int, bool) {
	same := func(have imageLine, want patchLine) bool { return !have.used && have.text == want.text }
	if a.git.has("ignore-whitespace") {
		key := spaceKey("ignore-space-change")
		same = func(have imageLine, want patchLine) bool {
			return !have.used && endsInBlank(have.text) == endsInBlank(want.text) &&
				string(key(nil, []byte(have.text))) == string(key(nil, []byte(want.text)))
		}
	}
	last := len(image) - len(lines)
	guess = max(min(guess, last), 0)
	for distance := 0; distance <= last; distance++ {
		a.git.Meter.Check()
		for _, at := range []int{guess + distance, guess - distance} {
			allowed := at >= 0 && at <= last && (!atStart || at == 0) && (!atEnd || at == last)
			if allowed && slices.EqualFunc(image[at:at+len(lines)], lines, same) {
				return at, true
			}
		}
	}
	return 0, false
}

func replaceLines(image []imageLine, at int, lines []patchLine) []imageLine {
	var replacement []imageLine
	end := at
	for _, line := range lines {
		if line.sign == ' ' { // The file's own spacing stays.
			line.text = image[end].text
		}
		if line.sign != '-' {
			replacement = append(replacement, imageLine{line.text, true})
		}
		if line.sign != '+' {
			end++
		}
	}
	return slices.Replace(image, at, end, replacement...)
}
