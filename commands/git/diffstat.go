package git

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// printChanges shows changes in every format that was asked for.
func (d *differ) printChanges(changes []change) {
	if len(changes) == 0 {
		return
	}
	for _, c := range changes {
		if d.format&asCheck != 0 {
			d.printCheck(c)
		} else if d.format&(asRaw|asNames|asNameStatus) != 0 {
			d.printName(c)
		}
	}
	if d.format&(asStat|asNumstat|asShortstat) != 0 {
		d.printCounts(d.tally(changes))
	}
	summary := ""
	if d.format&asSummary != 0 {
		summary = d.summary(changes)
		d.git.Out.String(summary)
	}
	if d.format&asPatch == 0 {
		return
	}
	if d.format&^(asPatch|asSummary) != 0 || summary != "" {
		d.git.Out.String(d.git.lineEnd())
	}
	for _, c := range changes {
		d.printPatch(c)
	}
}

func (d *differ) printName(c change) {
	tab := choose(d.git.has("z"), "\x00", "\t")
	if d.format&asRaw != 0 {
		id := func(f file) string {
			_, inWorkTree := d.git.unstored[f.ID]
			plumbing := strings.HasPrefix(d.git.sub.name, "diff-") && !d.git.has("abbrev")
			return choose(plumbing, objectID.String, d.git.short)(choose(inWorkTree, objectID{}, f.ID))
		}
		d.git.Out.Printf(":%s %s %s %s ", c.before.Mode, c.after.Mode, id(c.before), id(c.after))
	}
	if d.format&asNames == 0 {
		d.git.Out.Byte(c.status)
		if c.isMoved() {
			d.git.Out.Printf("%03d%s%s", c.percent(), tab, d.name("", c.before.Path))
		}
		d.git.Out.String(tab)
	}
	d.git.Out.String(d.name("", choose(d.format&asNames == 0 && !c.isMoved(), c.before.Path, c.path())) + d.git.lineEnd())
}

// tally is how much a file changed: in lines, or for a binary file its two sizes.
type tally struct {
	change
	added, removed int
	binary         bool
}

func (d *differ) tally(changes []change) (tallies []tally) {
	for _, c := range changes {
		mark := d.git.Meter.Held()
		t, text := tally{change: c}, d.compareText(c)
		t.binary = text.binary
		if t.binary && c.before.ID != c.after.ID {
			t.removed, t.added = len(text.oldData), len(text.newData)
		}
		if !t.binary {
			for _, h := range d.hunks(text) {
				for _, e := range h.Changes {
					t.removed, t.added = t.removed+e.Old.Len(), t.added+e.New.Len()
				}
			}
		}
		d.git.Meter.FreeTo(mark)
		if t.added+t.removed > 0 || c.status != 'M' || c.before.Mode != c.after.Mode {
			tallies = append(tallies, t)
		}
	}
	return tallies
}

// bothNames returns a path, or for a rename the form "dir/{old => new}".
func (d *differ) bothNames(c change) string {
	a, b := d.name("", c.before.Path), d.name("", c.after.Path)
	if d.git.loaded != nil { // diff --no-index names both sides.
		a, b = choose(c.before.Exists(), a, "/dev/null"), choose(c.after.Exists(), b, "/dev/null")
	}
	if a == b {
		return b
	}
	start, end := 0, 0 // the lengths of the common directories at the start, and of the common end
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i] && a[0] != '"'; i++ {
		start = choose(a[i] == '/', i+1, start)
	}
	for n := 1; n <= min(len(a), len(b))-max(start-1, 0) && a[len(a)-n] == b[len(b)-n] && a[0] != '"'; n++ {
		end = choose(a[len(a)-n] == '/', n, end)
	}
	if start+end == 0 {
		return a + " => " + b
	}
	middle := func(name string) string { return name[start:max(len(name)-end, start)] }
	return a[:start] + "{" + middle(a) + " => " + middle(b) + "}" + a[len(a)-end:]
}

func (d *differ) printCounts(tallies []tally) {
	var files, added, removed int
	for _, t := range tallies {
		if d.format&asNumstat != 0 {
			name := choose(t.isMoved() && d.git.has("z"), "\x00"+t.before.Path+"\x00"+t.path(), d.bothNames(t.change))
			d.git.Out.String(choose(t.binary, "-\t-\t", fmt.Sprintf("%d\t%d\t", t.added, t.removed)) + name + d.git.lineEnd())
		}
		files += choose(t.status == 'U', 0, 1)
		if !t.binary {
			added, removed = added+t.added, removed+t.removed
		}
	}
	if len(tallies) == 0 || d.format&(asStat|asShortstat) == 0 {
		return
	}
	if d.format&asStat != 0 {
		d.printBars(tallies)
	}
	d.git.Out.Printf(" %s changed", count(files, "file"))
	if files > 0 && (added > 0 || removed == 0) {
		d.git.Out.Printf(", %s(+)", count(added, "insertion"))
	}
	if files > 0 && (removed > 0 || added == 0) {
		d.git.Out.Printf(", %s(-)", count(removed, "deletion"))
	}
	d.git.Out.Byte('\n')
}

// statLayout is the widths of the columns of --stat, and the largest change, which fills the last.
type statLayout struct{ name, number, bar, most int }

func (d *differ) statName(c change) string {
	note := ""
	switch {
	case !d.git.has("compact-summary"):
	case c.status == 'A':
		note = map[store.Mode]string{store.Regular: " (new)", store.Executable: " (new +x)", store.Symlink: " (new +l)"}[c.after.Mode]
	case c.status == 'D':
		note = " (gone)"
	case c.before.Mode != c.after.Mode:
		note = choose(c.after.Mode == store.Executable, " (mode +x)", " (mode -x)")
	}
	return d.bothNames(c) + note
}

func (t tally) sizes() string {
	return choose(t.added+t.removed == 0, "", fmt.Sprintf(" %d -> %d bytes", t.removed, t.added))
}

func (d *differ) layOut(tallies []tally) (l statLayout) {
	var width, nameLimit int
	_, _ = fmt.Sscanf(d.git.value("stat"), "%d,%d", &width, &nameLimit) // Both may be left out.
	for _, t := range tallies {
		l.name = max(l.name, chars.Width(d.statName(t.change)))
		if t.binary {
			l.number, l.bar = len("Bin"), max(l.bar, len(t.sizes())-1)
		} else {
			l.most = max(l.most, t.added+t.removed)
		}
	}
	l.number, l.bar = max(l.number, len(strconv.Itoa(l.most))), max(l.bar, l.most)
	fixed := l.number + len("  |   ")
	width = max(cmp.Or(d.git.number("stat-width", width), d.statWidth), fixed+16)
	l.name = min(l.name, cmp.Or(max(d.git.number("stat-name-width", nameLimit), 0), l.name))
	barLimit := cmp.Or(max(d.git.number("stat-graph-width", 0), 0), anyNumber)
	l.bar = min(l.bar, barLimit)
	if l.name+fixed+l.bar > width {
		if l.bar > width*3/8-fixed {
			l.bar = min(max(width*3/8-fixed, 6), barLimit)
		}
		l.name = min(l.name, width-fixed-l.bar)
		l.bar = min(width-fixed-l.name, barLimit)
	}
	return l
}

// shorten fits a path in a width by dropping its start.
func shorten(name string, width int) string {
	if chars.Width(name) > width {
		for name != "" && chars.Width(name) > width-3 {
			_, name = chars.CutWidth(name, 1)
		}
		name = "..." + name[max(strings.IndexByte(name, '/'), 0):]
	}
	return name + strings.Repeat(" ", max(width-chars.Width(name), 0))
}

func (d *differ) printBars(tallies []tally) {
	l := d.layOut(tallies)
	scale := func(n int) int {
		if n == 0 || l.most < l.bar {
			return n
		}
		return 1 + n*(l.bar-1)/l.most
	}
	for _, t := range tallies {
		d.git.Out.Printf(" %s | ", shorten(d.statName(t.change), l.name))
		switch {
		case t.status == 'U':
			d.git.Out.Line("Unmerged")
		case t.binary:
			d.git.Out.Printf("%*s%s\n", l.number, "Bin", t.sizes())
		default:
			total := max(scale(t.added+t.removed), min(t.added, 1)+min(t.removed, 1))
			plus := choose(t.added < t.removed, scale(t.added), total-scale(t.removed))
			bar := strings.Repeat("+", plus) + strings.Repeat("-", total-plus)
			d.git.Out.Line(strings.TrimSuffix(fmt.Sprintf("%*d %s", l.number, t.added+t.removed, bar), " "))
		}
	}
}

func (d *differ) summary(changes []change) string {
	var out strings.Builder
	for _, c := range changes {
		name := d.bothNames(c)
		switch c.status {
		case 'A':
			fmt.Fprintf(&out, " create mode %s %s\n", c.after.Mode, name)
		case 'D':
			fmt.Fprintf(&out, " delete mode %s %s\n", c.before.Mode, name)
		case 'R', 'C':
			fmt.Fprintf(&out, " %s %s (%d%%)\n", choose(c.status == 'R', "rename", "copy"), name, c.percent())
		}
		if c.before.Exists() && c.after.Exists() && c.before.Mode != c.after.Mode {
			fmt.Fprintf(&out, " mode change %s => %s%s\n", c.before.Mode, c.after.Mode, choose(c.isMoved(), "", " "+name))
		}
	}
	return out.String()
}

// printStat shows what a commit or a merge did.
func (g *git) printStat(f format, before, after objectID) {
	d := g.plainDiffer(f)
	d.printChanges(g.withRenames(g.changes(before, after, nil), usualScore, false))
}
