package text

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

var prSpec = &tool.Spec{
	Name: "pr", Summary: "Lay files out in pages and columns.", Usage: "[+FIRST[:LAST]] [OPTION]... [FILE]...",
	Options: []tool.Option{
		{Spec: "--pages=FIRST[:LAST]", Help: "print only these pages"},
		{Spec: "--columns=NUM", Help: "print NUM columns, filled downwards"},
		{Spec: "-NUM", Help: "the same as --columns=NUM"},
		{Spec: "-a, --across", Help: "fill the columns across"},
		{Spec: "-m, --merge", Help: "print the files side by side"},
		{Spec: "-d, --double-space", Help: "put an empty line after each"},
		{Spec: "-D, --date-format=FORMAT", Help: "the format of the header's date"},
		{Spec: "-e, --expand-tabs[=WIDTH]", Help: "turn the input's tabs into spaces"},
		{Spec: "-i, --output-tabs[=WIDTH]", Help: "turn the output's spaces into tabs"},
		{Spec: "-F, -f, --form-feed", Help: "end each page with a form feed, not with empty lines"},
		{Spec: "-h, --header=TEXT", Help: "put TEXT in the header, not the file's name"},
		{Spec: "-J, --join-lines", Help: "neither cut lines short nor line columns up"},
		{Spec: "-l, --length=LINES", Help: "so many lines to a page, not 66"},
		{Spec: "-n, --number-lines[=SEPDIGITS]", Help: "number the lines, with so many digits (5) and that separator (tab)"},
		{Spec: "-N, --first-line-number=NUM", Help: "start numbering with NUM"},
		{Spec: "-o, --indent=WIDTH", Help: "indent each line"},
		{Spec: "-r, --no-file-warnings", Help: "say nothing of files that cannot be read"},
		{Spec: "-s, --separator[=CHAR]", Help: "separate columns with CHAR or tab; without -w, also -J"},
		{Spec: "-S, --sep-string[=STRING]", Help: "separate columns with STRING"},
		{Spec: "-t, --omit-header", Help: "print no headers and do not pad pages"},
		{Spec: "-T, --omit-pagination", Help: "like -t, and drop form feeds"},
		{Spec: "-w, --width=WIDTH", Help: "the width of a page with columns, not 72"},
		{Spec: "-W, --page-width=WIDTH", Help: "the same, and cut lines short even in one column"},
		{Spec: "-c, --show-control-chars", Help: tool.Unsupported},
		{Spec: "-v, --show-nonprinting", Help: tool.Unsupported},
	},
	Notes: "Blanks may differ from GNU pr's around form feeds, a last line with no newline, and -n with -J, -s or -i.",
	Run:   runPr,
}

// paginator is pr's layout.
type paginator struct {
	c                     *tool.Call
	firstPage, lastPage   int
	length, rows, columns int // of a page, of its body, and across it
	width, cellWidth      int
	margin                int
	separator             string

	headed, across, merge, double bool
	aligned, cut                  bool
	inTabs, outTabs               int // the width of a tab if tabs are converted, else 0

	digits          int // 0 if lines are not numbered
	numberSeparator byte
	number          int

	position, spaces int // of the output, and the spaces held back after it
}

func runPr(c *tool.Call) int {
	p, status := newPaginator(c), 0
	var sources []*pageSource
	for _, name := range c.Inputs() {
		r, err := c.Open(name)
		if err == nil {
			r.Peek()
			err = r.Err()
		}
		switch {
		case err != nil && c.Has("r"):
			status = 1
		case err != nil:
			status = c.FileError(name, err)
		case p.merge:
			sources = append(sources, &pageSource{r: r})
		default:
			p.print(name, []*pageSource{{r: r}})
			r.Close()
		}
	}
	if len(sources) > 0 {
		p.columns = len(sources)
		p.print("-", sources)
	}
	return status
}

func prNumber(c *tool.Call, option string, fallback int, least int64, problem string) int {
	text, ok := c.Lookup(option)
	if !ok {
		return fallback
	}
	return int(min(c.Count(text, "", least, problem), math.MaxInt32))
}

func newPaginator(c *tool.Call) *paginator {
	p := &paginator{
		c: c, across: c.Has("a"), merge: c.Has("m"), double: c.Has("d"),
		columns: prNumber(c, "NUM", prNumber(c, "columns", 1, 1, "invalid number of columns"), 1, "invalid number of columns"),
		length:  prNumber(c, "l", 66, 1, "'-l PAGE_LENGTH' invalid number of lines"),
		width:   prNumber(c, "W", prNumber(c, "w", 72, 1, "'-w PAGE_WIDTH' invalid number of characters"), 1, "'-W PAGE_WIDTH' invalid number of characters"),
		margin:  prNumber(c, "o", 0, 0, "'-o MARGIN' invalid line offset"),
	}
	switch {
	case p.merge && c.Last("NUM", "columns") != "":
		c.Fatalf(1, "cannot specify number of columns when printing in parallel")
	case p.merge && p.across:
		c.Fatalf(1, "cannot specify both printing across and printing in parallel")
	}
	p.choosePages()
	p.headed, p.rows = c.Last("t", "T") == "" && p.length > 10, p.length
	if p.headed {
		p.rows -= 10
	}
	if p.double {
		p.rows = max(p.rows/2, 1)
	}
	if text, ok := c.Lookup("n"); ok {
		p.numberSeparator = '\t'
		if text != "" && !chars.IsDigit(text[0]) {
			p.numberSeparator, text = text[0], text[1:]
		}
		p.digits = p.optionalWidth("n", text, 5)
	}
	if text, ok := c.Lookup("e"); ok {
		p.inTabs = p.optionalWidth("e", text, 8)
	}
	if text, ok := c.Lookup("i"); ok {
		p.outTabs = p.optionalWidth("i", text, 8)
	}
	return p
}

func (p *paginator) optionalWidth(option, text string, fallback int) int {
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil || n == 0 {
		p.c.Exit(p.c.UsageError("'-%s' extra characters or invalid number in the argument: %s", option, tool.QuoteText(text)))
	}
	return int(n)
}

func (p *paginator) choosePages() {
	c := p.c
	pages := c.Value("pages", "1")
	if i := slices.IndexFunc(c.Operands, func(s string) bool { return len(s) > 1 && s[0] == '+' && chars.IsDigit(s[1]) }); i >= 0 {
		pages, c.Operands = c.Operands[i][1:], slices.Delete(c.Operands, i, i+1)
	}
	first, last, limited := strings.Cut(pages, ":")
	p.firstPage, p.lastPage = tool.Clamp(c.Count(first, "", 1, "invalid page range")), math.MaxInt
	if limited {
		p.lastPage = tool.Clamp(c.Count(last, "", int64(p.firstPage), "invalid page range"))
	}
}

// arrange settles what depends on the number of columns.
func (p *paginator) arrange() {
	c, several := p.c, p.columns > 1
	joined := c.Has("J") || c.Has("s") && c.Last("w", "W", "S") == "" && (p.merge || c.Last("NUM", "columns") != "")
	p.aligned, p.cut = several && !joined, (several || c.Has("W")) && !joined
	switch option := c.Last("s", "S"); {
	case c.Has("S"):
		p.separator = c.Value("S", "")
	case option == "s" && (c.Value("s", "") != "" || !joined):
		p.separator = c.Value("s", "")
	case joined:
		p.separator = "\t"
	default:
		p.separator = " "
	}
	if p.aligned && p.separator == "\t" {
		p.separator = " "
	}
	if several && p.outTabs == 0 {
		p.outTabs = 8
	}
	if several && p.inTabs == 0 && p.separator != "\t" {
		p.inTabs = 8
	}
	p.cellWidth = p.width - (p.columns-1)*len(p.separator)
	if p.merge {
		p.cellWidth -= p.numberWidth()
	}
	p.cellWidth /= p.columns
	if p.cellWidth < 1 {
		c.Fatalf(1, "page width too narrow")
	}
}

func (p *paginator) numberWidth() int {
	switch {
	case p.digits == 0:
		return 0
	case p.numberSeparator == '\t':
		return p.digits + 8 - p.digits%8
	}
	return p.digits + 1
}

// pageSource yields the lines of a file, a page at a time.
type pageSource struct {
	r    *tool.Reader
	rest []byte // of a line, after a form feed
	fed  bool   // a form feed ended the last page
}

// page returns up to n lines, and whether there is a page at all.
func (s *pageSource) page(c *tool.Call, n int) (lines []string, ok bool) {
	full := !s.fed && s.rest != nil
	for s.fed = false; len(lines) < n && !s.fed; {
		if len(s.rest) == 0 {
			s.rest = s.r.Line('\n')
			if s.rest == nil {
				break
			}
		}
		line, rest, fed := bytes.Cut(s.rest, []byte{'\f'})
		s.rest = bytes.TrimPrefix(rest, []byte{'\n'})
		if s.rest == nil {
			s.rest = []byte{}
		}
		if len(line) > 0 {
			c.Meter.Alloc(len(line))
			lines = append(budget.Grow(c.Meter, lines, 1, 16), string(tool.Chomp(line, '\n')))
		}
		// A form feed just after a full page makes no empty one.
		s.fed, full = fed && (!full || len(lines) > 0), false
	}
	return lines, len(lines) > 0 || s.fed
}

func (p *paginator) print(name string, sources []*pageSource) {
	c := p.c
	p.arrange()
	p.number = prNumber(c, "N", 1, 0, "'-N NUMBER' invalid starting line number")
	title, when := name, sources[0].r.Info().ModTime
	if name == "-" {
		title, when = "", c.Now()
	}
	date := timefmt.Format(c.Meter, c.Value("D", "%Y-%m-%d %H:%M"), when.In(c.Zone()))
	c.Out.Space() // so that the buffer's charge is not freed with a page's
	for page := 1; page <= p.lastPage; page++ {
		mark := c.Meter.Held()
		columns, fed, ok := p.read(sources)
		switch {
		case !ok && page <= p.firstPage && p.firstPage > 1:
			c.Errorf("starting page number %d exceeds page count %d", p.firstPage, max(page-1, 1))
			return
		case !ok:
			return
		case page >= p.firstPage:
			p.printHeader(date, c.Value("h", title), page)
			p.printTrailer(p.printBody(columns, fed), fed)
		case !c.Has("N"):
			p.number += p.numbered(columns)
		}
		c.Meter.FreeTo(mark)
	}
}

// read returns the columns of the next page.
func (p *paginator) read(sources []*pageSource) (columns [][]string, fed, ok bool) {
	if p.merge {
		for _, s := range sources {
			lines, more := s.page(p.c, p.rows)
			columns, fed, ok = append(columns, lines), fed || s.fed, ok || more
		}
		return columns, fed, ok
	}
	lines, ok := sources[0].page(p.c, p.rows*p.columns)
	p.c.Meter.Alloc(len(lines) * 56)
	columns = make([][]string, min(p.columns, len(lines)))
	for i, rest := 0, lines; i < len(columns); i++ {
		n := (len(lines) - i + p.columns - 1) / p.columns
		columns[i], rest = slices.Clone(rest[:n]), rest[n:]
		for row := 0; p.across && row < n; row++ {
			columns[i][row] = lines[row*p.columns+i]
		}
	}
	return columns, sources[0].fed, ok
}

// numbered returns how many line numbers a page takes.
func (p *paginator) numbered(columns [][]string) int {
	n := 0
	for _, column := range columns {
		if p.merge {
			n = max(n, len(column))
		} else {
			n += len(column)
		}
	}
	return n
}
