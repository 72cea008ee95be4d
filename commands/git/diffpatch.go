package git

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/gitpatch"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// textDiff is the lines that a change adds and removes.
type textDiff struct {
	oldData, newData []byte
	binary           bool
	startsFunction   functionTest
	before, after    linediff.Text
	edits            []linediff.Change
}

func (d *differ) compareText(c change) (t textDiff) {
	t.oldData, t.newData = d.git.content(c.before), d.git.content(c.after)
	attribute := d.git.attribute(c.path(), "diff")
	t.startsFunction = d.git.functionTest(c.path())
	t.binary = !d.git.has("text") && attribute != "set" && (attribute == "unset" || isBinary(t.oldData) || isBinary(t.newData))
	if t.binary {
		return t
	}
	t.before, t.after = linediff.Split(d.git.Meter, t.oldData), linediff.Split(d.git.Meter, t.newData)
	t.edits = linediff.CompareAsGit(d.git.Meter, t.before, t.after, d.lines)
	if d.ignoreLine != nil || d.git.has("ignore-blank-lines") {
		for i, e := range t.edits {
			t.edits[i].Ignored = d.allIgnored(t.before.Lines(e.Old)) && d.allIgnored(t.after.Lines(e.New))
		}
	}
	return t
}

func (d *differ) allIgnored(lines []byte) bool {
	for line := range bytes.Lines(lines) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		blank := len(line) == 0 || d.lines.Key != nil && len(bytes.TrimSpace(line)) == 0
		if !(blank && d.git.has("ignore-blank-lines") || d.ignoreLine != nil && d.ignoreLine.Match(d.git.Meter, line)) {
			return false
		}
	}
	return true
}

// hunks groups a file's edits, with the context that the options ask for.
func (d *differ) hunks(t textDiff) (hunks []linediff.Hunk) {
	for h := range linediff.Hunks(t.edits, t.before.Len(), d.context) {
		if d.git.has("function-context") {
			h = widenToFunction(h, t)
		}
		if n := len(hunks); n > 0 && h.Old.Start-hunks[n-1].Old.End <= d.git.number("inter-hunk-context", -1)+choose(d.git.has("function-context"), 1, 0) {
			last := &hunks[n-1]
			last.Old.End, last.New.End, last.Changes = h.Old.End, h.New.End, slices.Concat(last.Changes, h.Changes)
			continue
		}
		hunks = append(hunks, h)
	}
	return hunks
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

// functionAround returns the lines of the function that holds some lines, with the comment above it.
func functionAround(text linediff.Text, lines linediff.Range, startsFunction functionTest) linediff.Range {
	start, end := min(lines.Start, text.Len()-1), lines.End
	for start > 0 && !startsFunction(text.Line(start)) {
		start--
	}
	for start > 0 && !isBlank(text.Line(start-1)) && !startsFunction(text.Line(start-1)) {
		start--
	}
	for end < text.Len() && !startsFunction(text.Line(end)) {
		end++
	}
	for end > lines.End && end < text.Len() && isBlank(text.Line(end-1)) {
		end--
	}
	return linediff.Range{Start: max(start, 0), End: end}
}

func widenToFunction(h linediff.Hunk, t textDiff) linediff.Hunk {
	whole := functionAround(t.before, linediff.Range{Start: h.Changes[0].Old.Start, End: h.Changes[len(h.Changes)-1].Old.End}, t.startsFunction)
	above, below := max(h.Old.Start-whole.Start, 0), max(whole.End-h.Old.End, 0)
	if first := h.Changes[0]; first.Old.Start == t.before.Len() &&
		slices.ContainsFunc(slices.Collect(bytes.Lines(t.after.Lines(first.New))), t.startsFunction) {
		above = 0 // A function that is added at the end needs none before it.
	}
	h.Old = linediff.Range{Start: h.Old.Start - above, End: h.Old.End + below}
	h.New = linediff.Range{Start: h.New.Start - above, End: h.New.End + below}
	return h
}

// name returns a path as a diff prints it.
func (d *differ) name(prefix, name string) string {
	return d.git.quote(prefix + strings.TrimPrefix(strings.TrimPrefix(name, d.only), choose(prefix == "", "", "/")))
}

func (d *differ) printPatch(c change) {
	defer d.git.Meter.FreeTo(d.git.Meter.Held())
	switch c.status {
	case 'U':
		d.git.Out.Printf("* Unmerged path %s\n", c.path())
		return
	case 'T':
		d.printPatch(newChange(c.before, file{Path: c.path()}))
		d.printPatch(newChange(file{Path: c.path()}, c.after))
		return
	}
	t := d.compareText(c)
	hunks := d.hunks(t)
	if !t.binary && len(hunks) == 0 && c.status == 'M' && c.before.Mode == c.after.Mode {
		return
	}
	oldName, newName := d.name(d.prefixes[0], c.before.Path), d.name(d.prefixes[1], c.after.Path)
	d.git.Out.Printf("diff --git %s %s\n", oldName, newName)
	d.printHeader(c, d.git.has("full-index") || t.binary && d.binary)
	oldName, newName = choose(c.before.Exists(), oldName, "/dev/null"), choose(c.after.Exists(), newName, "/dev/null")
	switch {
	case c.before.ID == c.after.ID:
	case t.binary && d.binary:
		d.git.Out.Bytes(gitpatch.AppendBinary(d.git.Meter, nil, t.oldData, t.newData))
	case t.binary:
		d.git.Out.Printf("Binary files %s and %s differ\n", oldName, newName)
	case len(hunks) > 0:
		tab := func(name string) string { return choose(strings.Contains(name, " "), "\t", "") }
		d.git.Out.Printf("--- %s%s\n+++ %s%s\n", oldName, tab(oldName), newName, tab(newName))
		d.printHunks(t, hunks)
	}
}

func (d *differ) printHeader(c change, fullIDs bool) {
	switch {
	case c.status == 'A':
		d.git.Out.Printf("new file mode %s\n", c.after.Mode)
	case c.status == 'D':
		d.git.Out.Printf("deleted file mode %s\n", c.before.Mode)
	case c.before.Mode != c.after.Mode:
		d.git.Out.Printf("old mode %s\nnew mode %s\n", c.before.Mode, c.after.Mode)
	}
	if c.isMoved() {
		d.git.Out.Printf("similarity index %d%%\n%s from %s\n%[2]s to %[4]s\n",
			c.percent(), choose(c.status == 'R', "rename", "copy"), d.name("", c.before.Path), d.name("", c.after.Path))
	}
	if c.before.ID != c.after.ID {
		id := choose(fullIDs, objectID.String, d.git.short)
		d.git.Out.Printf("index %s..%s%s\n", id(c.before.ID), id(c.after.ID), choose(c.before.Mode == c.after.Mode, " "+c.after.Mode.String(), ""))
	}
}

func (d *differ) printHunks(t textDiff, hunks []linediff.Hunk) {
	function, searched := "", 0
	for _, h := range hunks {
		for ; searched < h.Old.Start; searched++ {
			if line := t.before.Line(searched); t.startsFunction(line) {
				function = " " + functionTitle(line)
			}
		}
		d.git.Out.Line(h.Header() + function)
		if d.git.has("word-diff", "word-diff-regex") && d.git.value("word-diff") != "none" {
			d.printWords(t, h)
			continue
		}
		d.printHunkLines(t, h)
	}
}

// titleAbove returns what follows the header of a hunk that starts at a line of the old text.
func (t textDiff) titleAbove(start int) string {
	for at := start - 1; at >= 0; at-- {
		if line := t.before.Line(at); t.startsFunction(line) {
			return " " + functionTitle(line)
		}
	}
	return ""
}

func functionTitle(line []byte) string {
	line = bytes.TrimLeft(line, " \t")
	end := min(len(line), 80)
	for end < len(line) && !utf8.RuneStart(line[end]) {
		end--
	}
	return strings.TrimRight(string(line[:end]), " \t\r\n")
}

// printHunkLines prints a hunk. Context comes from the new text, which matters where white space is ignored.
func (d *differ) printHunkLines(t textDiff, h linediff.Hunk) {
	at := h.New.Start
	for sign, line := range h.Lines(t.before, t.after) {
		if sign != '-' {
			line = t.after.Line(at)
			at++
		}
		d.git.Out.Byte(sign)
		d.git.Out.Bytes(line)
		if line[len(line)-1] != '\n' {
			d.git.Out.String(linediff.NoNewline)
		}
	}
}

// spaceErrors names what is wrong with the white space of a line that is added, or returns "".
func spaceErrors(line string) string {
	line = strings.TrimSuffix(line, "\n")
	var problems []string
	if strings.TrimRight(line, " \t\r") != line {
		problems = append(problems, "trailing whitespace")
	}
	if code := strings.TrimLeft(line, " \t"); code != "" && strings.Contains(line[:len(line)-len(code)], " \t") {
		problems = append(problems, "space before tab in indent")
	}
	return strings.Join(problems, ", ")
}

func isConflictMarker(line string) bool {
	first, _, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
	return len(first) == 7 && strings.Contains("<=>|", first[:1]) && strings.Count(first, first[:1]) == 7
}

func trailingBlanks(text linediff.Text) (n int) {
	for n < text.Len() && isBlank(text.Line(text.Len()-1-n)) {
		n++
	}
	return n
}

func (d *differ) printCheck(c change) {
	defer d.git.Meter.FreeTo(d.git.Meter.Held())
	t := d.compareText(c)
	report := func(line int, problem string) {
		d.git.Out.String(fmt.Sprintf("%s:%d: %s\n", d.name("", c.path()), line+1, problem))
		d.problems = true
	}
	for _, e := range t.edits {
		for i := e.New.Start; i < e.New.End; i++ {
			line := strings.TrimSuffix(string(t.after.Line(i)), "\n")
			if isConflictMarker(line) {
				report(i, "leftover conflict marker")
			}
			if problem := spaceErrors(line); problem != "" {
				report(i, problem+".\n+"+line)
			}
		}
	}
	if !t.binary && trailingBlanks(t.after) > trailingBlanks(t.before) {
		report(t.after.Len()-trailingBlanks(t.after), "new blank line at EOF.")
	}
}
