package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

const spaces = " \t\n\v\f\r"

var whiteSpace = [256]uint8{' ': 1, '\t': 1, '\n': 1, '\v': 1, '\f': 1, '\r': 1}

func isSpace(b byte) bool { return whiteSpace[b] == 1 }

// lineRules says which differences between two lines do not count.
type lineRules struct {
	m                                  *budget.Meter
	fold, tabs, trailing, amount, none bool // none: no white space counts
	tabSize                            int
}

func newLineRules(c *tool.Call, tabSize int) lineRules {
	return lineRules{
		m: c.Meter, tabSize: tabSize, fold: c.Has("i"), tabs: c.Has("E"),
		trailing: c.Last("Z", "b", "w") != "", amount: c.Has("b"), none: c.Has("w"),
	}
}

func (r *lineRules) active() bool { return r.fold || r.tabs || r.trailing }

// key appends the form of a line in which only what counts is left.
func (r *lineRules) key(dst, line []byte) []byte {
	for r.trailing && len(line) > 0 && isSpace(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	if r.none && !r.fold {
		return appendSolid(budget.Grow(r.m, dst, len(line), 1), line)
	}
	dst = budget.Grow(r.m, dst, len(line), 1)
	for i, b := range line {
		switch {
		case isSpace(b) && (r.none || r.amount && i > 0 && isSpace(line[i-1])):
		case isSpace(b) && r.amount:
			dst = append(dst, ' ')
		case b == '\t' && r.tabs:
			n := r.tabSize - len(dst)%r.tabSize
			dst = budget.Grow(r.m, dst, n+len(line)-i, 1)
			for range n {
				dst = append(dst, ' ')
			}
		case r.fold && b-'A' < 26:
			dst = append(dst, b|0x20)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}

// comparison is two texts and the changes between them.
type comparison struct {
	before, after linediff.Text
	changes       []linediff.Change
}

func (d *differ) compareFiles(a, b *entry) int {
	d.Out.Space() // so that the buffer's charge is not freed with the files'
	defer d.Meter.FreeTo(d.Meter.Held())
	var data [2][]byte
	for i, e := range [2]*entry{a, b} {
		var err error
		if i == 1 && b.name == a.name {
			data[1] = data[0]
		} else if !e.absent {
			data[i], err = d.ReadFile(e.name)
		}
		if err != nil {
			return fileTrouble(d.Call, e.name, err)
		}
	}
	if d.style != "y" && d.style != "D" && bytes.Equal(data[0], data[1]) {
		return same
	}
	brief := d.Has("q")
	binary := !d.Has("a") && (linediff.IsBinary(data[0]) || linediff.IsBinary(data[1]))
	printsCommon := !brief && !binary && (d.style == "y" || d.style == "D")
	if !binary && d.Has("strip-trailing-cr") {
		d.Meter.Alloc(len(data[0]) + len(data[1]))
		for i := range data {
			data[i] = bytes.ReplaceAll(data[i], []byte("\r\n"), []byte("\n"))
		}
	}
	switch {
	case bytes.Equal(data[0], data[1]) && !printsCommon:
		return same
	case binary && !brief:
		d.Out.Printf("Binary files %s and %s differ\n", d.label(0, a), d.label(1, b))
		return different
	case brief && (binary || !d.lines.active() && !d.ignoresLines()):
		return d.reportBriefly(a, b)
	}
	return d.compareTexts(a, b, data)
}

func (d *differ) reportBriefly(a, b *entry) int {
	d.Out.Printf("Files %s and %s differ\n", d.label(0, a), d.label(1, b))
	return different
}

func (d *differ) compareTexts(a, b *entry, data [2][]byte) int {
	var unended []string
	for i, e := range [2]*entry{a, b} {
		// An ed script cannot say that the last newline is missing.
		if (d.style == "e" || d.style == "f") && len(data[i]) > 0 && !bytes.HasSuffix(data[i], []byte{'\n'}) {
			data[i] = append(budget.Grow(d.Meter, slices.Clip(data[i]), 1, 1), '\n')
			unended = append(unended, d.label(i, e))
		}
	}
	c := comparison{before: linediff.Split(d.Meter, data[0]), after: linediff.Split(d.Meter, data[1])}
	c.changes = linediff.Compare(d.Meter, c.before, c.after, d.compare)
	status, ignoring := same, d.ignoresLines()
	for i := range c.changes {
		change := &c.changes[i]
		change.Ignored = ignoring && d.allIgnored(c.before.Lines(change.Old)) && d.allIgnored(c.after.Lines(change.New))
		if !change.Ignored {
			status = different
		}
	}
	switch {
	case d.Has("q") && status == different:
		return d.reportBriefly(a, b)
	case d.Has("q"):
	case status == different || d.style == "D" || d.style == "y" && !d.Has("suppress-common-lines"):
		d.printHeader(a, b)
		d.printer.printChanges(c)
	}
	for _, name := range unended {
		d.Errorf("%s: No newline at end of file\n", name)
		status = trouble
	}
	return status
}

func (d *differ) ignoresLines() bool { return d.Has("B") || d.ignored != nil }

func (d *differ) allIgnored(lines []byte) bool {
	blanks := d.Has("B")
	for line := range bytes.Lines(lines) {
		d.Meter.Check()
		blank := line[0] == '\n' || d.lines.trailing && len(bytes.TrimLeft(line, spaces)) == 0
		if (!blanks || !blank) && !d.matchesAny(d.ignored, line) {
			return false
		}
	}
	return true
}

func (d *differ) printHeader(a, b *entry) {
	if a.parent != nil {
		d.Out.Printf("diff%s %s %s\n", d.typedOptions(), d.headerName(0, a), d.headerName(1, b))
	}
	marks, layout := [2]string{"--- ", "+++ "}, "%Y-%m-%d %H:%M:%S.%N %z"
	switch d.style {
	case "u":
	case "c":
		marks = [2]string{"*** ", "--- "}
		if !d.UTF8() {
			layout = "%a %b %e %T %Y"
		}
	default:
		return
	}
	for i, e := range [2]*entry{a, b} {
		text := marks[i] + d.headerName(i, e)
		if i >= len(d.labels) {
			text += "\t" + timefmt.Format(d.Meter, layout, e.info.ModTime.In(d.Zone()))
		}
		d.printer.title(d.printer.colors.header, text, "")
	}
}

// headerName returns a label, or a name in the C-style quotes that patch reads.
func (d *differ) headerName(side int, e *entry) string {
	special := func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' || r > 127 }
	if side < len(d.labels) || !strings.ContainsFunc(e.name, special) {
		return d.label(side, e)
	}
	quoted := []byte{'"'}
	for _, b := range []byte(e.name) {
		if i := strings.IndexByte("\a\b\t\n\v\f\r\"\\", b); i >= 0 {
			quoted = append(quoted, '\\', `abtnvfr"\`[i])
		} else if b < ' ' || b > 127 {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}

// typedOptions returns the command line without its operands.
func (d *differ) typedOptions() string {
	var options []string
	operands := d.Operands
	for _, arg := range slices.Backward(d.Args[1:]) {
		if n := len(operands); n > 0 && operands[n-1] == arg {
			operands = operands[:n-1]
		} else {
			options = append(options, " "+tool.QuoteWord(arg))
		}
	}
	slices.Reverse(options)
	return strings.Join(options, "")
}

// appendSolid appends line without its white space. dst must have room for all of it.
func appendSolid(dst, line []byte) []byte {
	n := len(dst)
	dst = dst[:n+len(line)]
	for _, b := range line {
		dst[n] = b
		n += int(1 - whiteSpace[b]) // A branch here would often be mispredicted.
	}
	return dst[:n]
}
