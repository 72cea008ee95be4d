package diff

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// palette holds escape sequences, which are all empty without --color.
type palette struct{ header, numbers, added, deleted, reset string }

// printer writes the changes between two files in the chosen format.
type printer struct {
	d       *differ
	out     *tool.Writer
	colors  palette
	tabSize int

	expandTabs, initialTab, bareEmpty bool
	comparison
	searched int    // lines before this have been searched for a function
	function []byte // the last one found
}

func newPrinter(d *differ) printer {
	p := printer{
		d: d, out: d.Out, tabSize: d.number(d.Value("tabsize", "8"), 1, "tabsize"),
		expandTabs: d.Has("t"), initialTab: d.Has("T"), bareEmpty: d.Has("suppress-blank-empty"),
	}
	d.number(d.Value("W", "130"), 1, "width")
	switch when := d.Value("color", ""); when {
	case "always":
		p.colors = newPalette(d.Value("palette", ""))
	case "", "auto", "never":
	default:
		badUsage(d.Call, "invalid color '%s'", when)
	}
	return p
}

func newPalette(text string) (p palette) {
	slots := map[string]*string{"hd": &p.header, "ln": &p.numbers, "ad": &p.added, "de": &p.deleted, "rs": &p.reset}
	for item := range strings.SplitSeq("hd=1:ln=36:ad=32:de=31:rs=0:"+text, ":") {
		if name, code, _ := strings.Cut(item, "="); slots[name] != nil {
			*slots[name] = "\x1b[" + code + "m"
		}
	}
	return p
}

func (p *printer) printChanges(c comparison) {
	p.comparison, p.searched, p.function = c, 0, nil
	each := p.normal
	switch p.d.style {
	case "u", "c":
		for h := range linediff.Hunks(c.changes, c.before.Len(), p.d.context) {
			if p.d.style == "u" {
				p.unified(h)
			} else {
				p.context(h)
			}
		}
		return
	case "y":
		p.sideBySide()
		return
	case "D":
		p.merged()
		return
	case "e":
		slices.Reverse(c.changes)
		each = p.ed
	case "f":
		each = p.forwardEd
	case "n":
		each = p.rcs
	}
	for _, change := range c.changes {
		if !change.Ignored {
			each(change)
		}
	}
}

// title prints a line that is not from the files: text in a color, then plain.
func (p *printer) title(color, text, plain string) {
	p.out.String(color)
	p.out.String(text)
	p.out.String(p.colors.reset)
	p.out.Line(plain)
}

// line prints a line of a file after its mark and gap.
func (p *printer) line(color, mark, gap string, line []byte) {
	if p.initialTab {
		mark, gap = strings.TrimSpace(mark+gap)+strings.Repeat(" ", len(gap)*strings.Count(mark, " ")), "\t"
	}
	if p.bareEmpty && line[0] == '\n' {
		mark, gap = strings.TrimSpace(mark), ""
	}
	p.out.String(color)
	p.out.String(mark)
	p.out.String(gap)
	p.text(tool.Chomp(line, '\n'))
	if color != "" {
		p.out.String(p.colors.reset)
	}
	if line[len(line)-1] == '\n' {
		p.out.Byte('\n')
	} else {
		p.out.String(linediff.NoNewline)
	}
}

// text prints part of a file, with its tabs expanded if that was asked for.
func (p *printer) text(text []byte) {
	if !p.expandTabs {
		p.out.Bytes(text)
		return
	}
	column := 0
	for _, b := range text {
		switch {
		case b == '\t':
			n := p.tabSize - column%p.tabSize
			p.out.Repeat(' ', n)
			column += n
			continue
		case b == '\n' || b == '\r':
			column = 0
		case b == '\b' && column == 0:
			continue
		case b == '\b':
			column--
		case b >= ' ' && b < 127:
			column++
		}
		p.out.Byte(b)
	}
}

func (p *printer) lines(color, mark string, t linediff.Text, r linediff.Range) {
	for i := r.Start; i < r.End; i++ {
		p.line(color, mark, " ", t.Line(i))
	}
}

// span writes a range as its first and last line, or an empty one as the line before it.
func span(r linediff.Range, separator string) string {
	if r.Len() <= 1 {
		return strconv.Itoa(r.End)
	}
	return strconv.Itoa(r.Start+1) + separator + strconv.Itoa(r.End)
}

func verb(c linediff.Change) string {
	switch {
	case c.Old.Len() == 0:
		return "a"
	case c.New.Len() == 0:
		return "d"
	}
	return "c"
}

func (p *printer) normal(c linediff.Change) {
	p.title(p.colors.numbers, span(c.Old, ",")+verb(c)+span(c.New, ","), "")
	p.lines(p.colors.deleted, "<", p.before, c.Old)
	if verb(c) == "c" {
		p.out.Line("---")
	}
	p.lines(p.colors.added, ">", p.after, c.New)
}

func (p *printer) ed(c linediff.Change) {
	p.out.Line(span(c.Old, ",") + verb(c))
	inserting := c.New.Len() > 0
	for line := range bytes.Lines(p.after.Lines(c.New)) {
		if !inserting {
			p.out.Line("a")
		}
		// A lone dot would end the insertion, so it is typed twice and then mended.
		inserting = string(line) != ".\n"
		if inserting {
			p.text(line)
		} else {
			p.out.String("..\n.\ns/.//\n")
		}
	}
	if inserting {
		p.out.Line(".")
	}
}

func (p *printer) forwardEd(c linediff.Change) {
	p.out.Line(verb(c) + span(c.Old, " "))
	if c.New.Len() > 0 {
		p.text(p.after.Lines(c.New))
		p.out.Line(".")
	}
}

func (p *printer) rcs(c linediff.Change) {
	if c.Old.Len() > 0 {
		p.out.Printf("d%d %d\n", c.Old.Start+1, c.Old.Len())
	}
	if c.New.Len() > 0 {
		p.out.Printf("a%d %d\n", c.Old.End, c.New.Len())
		p.text(p.after.Lines(c.New))
	}
}

// functionAbove returns a space and the start of the last function line before the hunk, or "".
func (p *printer) functionAbove(h linediff.Hunk) string {
	for i := h.Old.Start - 1; i >= p.searched && p.d.functions != nil; i-- {
		p.d.Meter.Check()
		if line := p.before.Line(i); p.d.matchesAny(p.d.functions, line) {
			p.function = line
			break
		}
	}
	p.searched = h.Old.Start
	if p.function == nil {
		return ""
	}
	name := bytes.TrimLeft(p.function, spaces)
	return " " + string(bytes.TrimRight(name[:min(len(name), 40)], spaces))
}

func (p *printer) unified(h linediff.Hunk) {
	p.title(p.colors.numbers, h.Header(), p.functionAbove(h))
	for mark, line := range h.Lines(p.before, p.after) {
		switch mark {
		case '-':
			p.line(p.colors.deleted, "-", "", line)
		case '+':
			p.line(p.colors.added, "+", "", line)
		default:
			p.line("", " ", "", line)
		}
	}
}

func (p *printer) context(h linediff.Hunk) {
	p.out.Line("***************" + p.functionAbove(h))
	p.title(p.colors.numbers, "*** "+span(h.Old, ",")+" ****", "")
	p.contextHalf(h, p.colors.deleted, "-", p.before, h.Old, func(c linediff.Change) linediff.Range { return c.Old })
	p.title(p.colors.numbers, "--- "+span(h.New, ",")+" ----", "")
	p.contextHalf(h, p.colors.added, "+", p.after, h.New, func(c linediff.Change) linediff.Range { return c.New })
}

// contextHalf prints one side of a context hunk, unless that side has no changed lines.
func (p *printer) contextHalf(h linediff.Hunk, color, alone string, t linediff.Text, rest linediff.Range, side func(linediff.Change) linediff.Range) {
	if !slices.ContainsFunc(h.Changes, func(c linediff.Change) bool { return side(c).Len() > 0 }) {
		return
	}
	for _, c := range h.Changes {
		mark := alone
		if verb(c) == "c" {
			mark = "!"
		}
		p.lines(color, " ", t, linediff.Range{Start: rest.Start, End: side(c).Start})
		p.lines(color, mark, t, side(c))
		rest.Start = side(c).End
	}
	p.lines(color, " ", t, rest)
}

// groups calls f on each run of common lines and on each change, in order.
func (p *printer) groups(f func(c linediff.Change, common bool)) {
	var gap linediff.Change
	flush := func(oldEnd, newEnd int) {
		gap.Old.End, gap.New.End = oldEnd, newEnd
		if gap.Old.Len()+gap.New.Len() > 0 {
			f(gap, true)
		}
	}
	for _, c := range p.changes {
		if !c.Ignored {
			flush(c.Old.Start, c.New.Start)
			f(c, false)
			gap.Old.Start, gap.New.Start = c.Old.End, c.New.End
		}
	}
	flush(p.before.Len(), p.after.Len())
}
