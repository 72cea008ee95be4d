package files

import (
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/quote"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

type treePrinter struct {
	c                  *tool.Call
	out                *tool.Writer
	now                time.Time
	branch, last, stem string
	newline            string // in JSON
	sized, utf8        bool

	dirs, files int
	size        int64
}

func newTreePrinter(c *tool.Call) *treePrinter {
	p := &treePrinter{c: c, out: c.Out, now: fileutil.Now(c), newline: "\n", utf8: c.UTF8(), branch: "|-- ", last: "`-- ", stem: "|   "}
	p.sized = c.Has("s") || c.Has("h") || c.Has("si") || c.Has("du")
	if charset, given := c.Lookup("charset"); c.Has("i") {
		p.branch, p.last, p.stem, p.newline = "", "", "", ""
	} else if !given && p.utf8 || strings.EqualFold(strings.ReplaceAll(charset, "-", ""), "utf8") {
		p.branch, p.last, p.stem = "├── ", "└── ", "│\u00a0\u00a0 "
	}
	if name, ok := c.Lookup("o"); ok {
		var err error
		if p.out, err = c.Create(name, false); err != nil {
			c.Fatalf(1, "invalid filename '%s'", name)
		}
	}
	return p
}

func (p *treePrinter) printRoot(n *node, index int) {
	p.size += n.Size
	switch {
	case n.Mode == fs.ModeIrregular:
	case n.note == "error opening dir":
		p.files++
	case n.note != "" || len(n.children) > 0:
		p.dirs++
	}
	switch {
	case !p.c.Has("J"):
		p.printLine(n, n.path, "", "")
		p.printChildren(n, "")
	case index == 0:
		p.out.String("[" + p.newline)
		p.printJSON(n, n.path, 1)
	default:
		p.out.String("," + p.newline)
		p.printJSON(n, n.path, 1)
	}
}

// count counts a file, and returns what it is listed as.
func (p *treePrinter) count(n *node) string {
	p.c.Meter.Check()
	if n.leadsToDir() {
		p.dirs++
	} else {
		p.files++
	}
	if p.c.Has("f") {
		return n.path
	}
	return n.Name
}

func (p *treePrinter) printChildren(dir *node, indent string) {
	p.c.Meter.Alloc(len(indent))
	defer p.c.Meter.Free(len(indent))
	for i, n := range dir.children {
		branch, stem := p.branch, p.stem
		if i == len(dir.children)-1 && branch != "" {
			branch, stem = p.last, "    "
		}
		p.printLine(n, p.count(n), indent, branch)
		if len(n.children) > 0 {
			p.printChildren(n, indent+stem)
		}
	}
}

func (p *treePrinter) printLine(n *node, name, indent, branch string) {
	details := p.details(n)
	if p.c.Has("metafirst") {
		p.out.String(details)
		details = ""
	}
	p.out.String(indent)
	p.out.String(branch + details + p.quote(name))
	mode := n.Mode
	if n.link != nil {
		p.out.String(" -> " + p.quote(n.link.target))
		mode = n.link.mode
	}
	if p.c.Has("F") && !p.c.Has("d") {
		p.out.String((&lister{lsOptions: lsOptions{indicator: "classify"}}).mark(mode))
	}
	if n.note != "" {
		p.out.String("  [" + n.note + "]")
	}
	p.out.Byte('\n')
}

func (p *treePrinter) quote(name string) string {
	var b strings.Builder
	for rest := name; rest != ""; {
		ok, size := chars.Printable(rest, p.utf8)
		switch char := rest[:size]; {
		case p.c.Has("N") || ok && p.utf8:
			b.WriteString(char)
		case !ok && p.c.Has("q"):
			b.WriteByte('?')
		case p.utf8:
			fmt.Fprintf(&b, `\%03o`, char[0])
		case p.c.Has("Q"):
			b.WriteString(fileutil.Escape(char, `"`, false))
		default:
			b.WriteString(fileutil.Escape(char, " ", false))
		}
		rest = rest[size:]
	}
	if p.c.Has("Q") {
		return `"` + b.String() + `"`
	}
	return b.String()
}

func (p *treePrinter) details(n *node) string {
	var parts []string
	if p.c.Has("inodes") {
		parts = append(parts, fmt.Sprintf("%7d", n.Inode))
	}
	if p.c.Has("p") {
		parts = append(parts, filemode.String(n.Mode))
	}
	if p.c.Has("u") {
		parts = append(parts, fmt.Sprintf("%-8s", fileutil.Owner(p.c, n.UID)))
	}
	if p.c.Has("g") {
		parts = append(parts, fmt.Sprintf("%-8s", fileutil.Owner(p.c, n.GID)))
	}
	if p.sized {
		parts = append(parts, p.formatSize(n.Size))
	}
	if when := p.formatTime(n); when != "" {
		parts = append(parts, when)
	}
	if len(parts) == 0 || n.Mode == fs.ModeIrregular {
		return ""
	}
	return "[" + strings.Join(parts, " ") + "]  "
}

func (p *treePrinter) human() bool { return p.c.Has("h") || p.c.Has("si") }

func (p *treePrinter) formatSize(size int64) string {
	unit, letters := 1024.0, "KMGTPE"
	if p.c.Has("si") {
		unit, letters = 1000, "kMGTPE"
	}
	if !p.human() {
		return fmt.Sprintf("%11d", size)
	} else if float64(size) < unit {
		return fmt.Sprintf("%4d", size)
	}
	scaled := float64(size) / unit
	for ; scaled >= unit; scaled /= unit {
		letters = letters[1:]
	}
	if scaled >= 10 {
		return fmt.Sprintf("%3.0f%c", scaled, letters[0])
	}
	return fmt.Sprintf("%3.1f%c", scaled, letters[0])
}

// formatTime returns "" unless times are shown.
func (p *treePrinter) formatTime(n *node) string {
	if !p.c.Has("D") && !p.c.Has("timefmt") {
		return ""
	}
	when, layout := n.ModTime, "%b %e %H:%M"
	if p.c.Has("c") {
		when = n.ChangeTime
	}
	if when.After(p.now) || p.now.Sub(when) > sixMonths {
		layout = "%b %e  %Y"
	}
	return timefmt.Format(p.c.Meter, p.c.Value("timefmt", layout), when.In(p.now.Location()))
}

func (p *treePrinter) indentJSON(depth int) { p.out.Repeat(' ', 2*depth*len(p.newline)) }

func (p *treePrinter) printJSON(n *node, name string, depth int) {
	kinds := [...]string{"unknown", "file", "directory", "link", "fifo", "char", "block", "socket"}
	p.indentJSON(depth)
	p.out.Printf(`{"type":"%s","name":%s`, kinds[1+strings.IndexByte("-dlpcbs", filemode.Type(n.Mode))], quote.JSON(name))
	p.printJSONDetails(n)
	if n.note != "" {
		p.out.Printf(`,"contents":[{"error": %s}]`, quote.JSON(n.note))
	}
	for i, child := range n.children {
		if i == 0 {
			p.out.String(`,"contents":[` + p.newline)
		} else {
			p.out.String("," + p.newline)
		}
		p.printJSON(child, p.count(child), depth+1)
	}
	if len(n.children) > 0 {
		p.out.String(p.newline)
		p.indentJSON(depth)
		p.out.Byte(']')
	}
	p.out.Byte('}')
}

func (p *treePrinter) printJSONDetails(n *node) {
	if n.link != nil {
		p.out.String(`,"target":` + quote.JSON(n.link.target))
	}
	if p.c.Has("inodes") {
		p.out.Printf(`,"inode":%d`, n.Inode)
	}
	if p.c.Has("p") {
		p.out.Printf(`,"mode":"%04o","prot":"%s"`, filemode.Bits(n.Mode), filemode.String(n.Mode))
	}
	if p.c.Has("u") {
		p.out.Printf(`,"user":"%s"`, fileutil.Owner(p.c, n.UID))
	}
	if p.c.Has("g") {
		p.out.Printf(`,"group":"%s"`, fileutil.Owner(p.c, n.GID))
	}
	if p.human() {
		p.out.Printf(`,"size":"%s"`, strings.TrimSpace(p.formatSize(n.Size)))
	} else if p.sized {
		p.out.Printf(`,"size":%d`, n.Size)
	}
	if when := p.formatTime(n); when != "" {
		p.out.String(`,"time":` + quote.JSON(when))
	}
}

func (p *treePrinter) report() {
	switch {
	case p.c.Has("J"):
		p.reportJSON()
	case !p.c.Has("noreport"):
		p.out.Byte('\n')
		if p.c.Has("du") && p.human() {
			p.out.Printf(" %s used in ", p.formatSize(p.size))
		} else if p.c.Has("du") {
			p.out.Printf(" %s bytes used in ", p.formatSize(p.size))
		}
		p.out.String(counted(p.dirs, "directory", "directories"))
		if !p.c.Has("d") {
			p.out.String(", " + counted(p.files, "file", "files"))
		}
		p.out.Byte('\n')
	}
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func (p *treePrinter) reportJSON() {
	p.out.String(p.newline)
	if !p.c.Has("noreport") {
		p.out.String("," + p.newline)
		p.indentJSON(1)
		p.out.String(`{"type":"report"`)
		if p.c.Has("du") {
			p.out.Printf(`,"size":%d`, p.size)
		}
		p.out.Printf(`,"directories":%d`, p.dirs)
		if !p.c.Has("d") {
			p.out.Printf(`,"files":%d`, p.files)
		}
		p.out.Byte('}')
	}
	p.out.Line(p.newline + "]")
}
