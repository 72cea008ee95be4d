package files

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

// The columns that can come before a name.
const (
	colInode = iota
	colBlocks
	colMode
	colLinks
	colOwner
	colGroup
	colAuthor
	colSize
	columnCount
)

type columnWidths [columnCount]int

// cell returns the text of one column, or "" if the listing lacks it.
func (l *lister) cell(e entry, column int) string {
	switch {
	case column == colInode && !l.inode, column == colBlocks && !l.blocks, column > colBlocks && l.format != "long",
		column == colOwner && l.noOwner, column == colGroup && l.noGroup, column == colAuthor && !l.author:
		return ""
	case e.unknown && column == colMode:
		return "l?????????"
	case e.unknown:
		return "?"
	}
	switch column {
	case colInode:
		return strconv.FormatUint(e.Inode, 10)
	case colBlocks:
		return l.blockScale.Format(fileutil.Usage(*e.Info))
	case colMode:
		return filemode.String(e.Mode)
	case colLinks:
		return strconv.Itoa(e.Links)
	case colOwner, colAuthor:
		return l.owner(e.UID)
	case colGroup:
		return l.owner(e.GID)
	}
	if e.Mode&fs.ModeDevice != 0 {
		major, minor := fileutil.DeviceNumbers(*e.Info)
		return fmt.Sprintf("%d, %d", major, minor)
	}
	return l.sizeScale.Format(e.Size)
}

func (l *lister) owner(id int) string {
	if l.numeric {
		return strconv.Itoa(id)
	}
	return fileutil.Owner(l.c, id)
}

func (l *lister) printTotal(entries []entry) {
	if l.format != "long" && !l.blocks {
		return
	}
	var total int64
	for _, e := range entries {
		total = min(total+fileutil.Usage(*e.Info), 1<<62-1)
	}
	l.c.Out.String("total " + l.blockScale.Format(total))
	l.c.Out.Byte(l.eol)
}

// print lists entries, in columns wide enough for all of measured.
func (l *lister) print(entries, measured []entry) {
	widths := l.measure(measured)
	switch {
	case len(entries) == 0:
	case l.format == "long" || l.format == "single-column":
		for _, e := range entries {
			l.c.Meter.Check()
			l.printEntry(e, &widths)
			l.c.Out.Byte(l.eol)
		}
	case l.format == "commas":
		l.printFilled(entries, &widths, ",")
	case l.width == 0:
		l.printFilled(entries, &widths, " ")
	default:
		l.printGrid(entries, &widths)
	}
}

func (l *lister) measure(entries []entry) (widths columnWidths) {
	grid := (l.format == "vertical" || l.format == "across") && l.width > 0
	l.aligned = (grid || l.format == "long") && (l.quoting == "shell" || l.quoting == "shell-escape" || l.quoting == "c-maybe") &&
		slices.ContainsFunc(entries, func(e entry) bool { return l.quote(e.name, "") != e.name })
	if l.format == "commas" || l.format != "long" && !l.inode && !l.blocks {
		return widths
	}
	for _, e := range entries {
		l.c.Meter.Check()
		for column := range widths {
			if column != colMode {
				widths[column] = max(widths[column], len(l.cell(e, column)))
			}
		}
	}
	return widths
}

func (l *lister) printEntry(e entry, widths *columnWidths) {
	out, long := l.c.Out, l.format == "long"
	for column := 0; column < columnCount && (long || l.inode || l.blocks); column++ {
		text := l.cell(e, column)
		if text == "" {
			continue
		}
		pad := widths[column] - len(text)
		if column < colOwner || column > colAuthor || text[0] >= '0' && text[0] <= '9' {
			out.Repeat(' ', pad)
			pad = 0
		}
		out.String(text)
		out.Repeat(' ', max(pad, 0)+1)
	}
	if long {
		l.printTime(e)
	}
	l.colors.paint(out, l.displayName(e), e.name, e.Mode, e.link != nil && e.link.broken)
	if !long || e.link == nil {
		out.String(l.mark(e.Mode))
		return
	}
	out.String(" -> ")
	l.colors.paintTarget(out, l.quote(e.link.target, ""), e.link)
	if !e.link.broken && l.indicator != "slash" {
		out.String(l.mark(e.link.mode))
	}
}

// sixMonths is half a Gregorian year: older times show their year.
const sixMonths = 31556952 / 2 * time.Second

func (l *lister) printTime(e entry) {
	t, format := pickTime(e.Info, l.time), l.oldFormat
	if t.After(l.now) {
		l.now = l.c.Now().In(l.now.Location())
	}
	if !t.After(l.now) && l.now.Sub(t) < sixMonths {
		format = l.recentFormat
	}
	l.scratch = timefmt.Append(l.c.Meter, l.scratch[:0], format, t.In(l.now.Location()))
	if e.unknown {
		l.c.Out.Repeat(' ', len(l.scratch)-1)
		l.scratch = append(l.scratch[:0], '?')
	}
	l.c.Out.Bytes(l.scratch)
	l.c.Out.Byte(' ')
}

func (l *lister) displayName(e entry) string {
	name := l.quote(e.name, "")
	if l.aligned && name == e.name {
		return " " + name
	}
	return name
}

func (l *lister) mark(mode fs.FileMode) string {
	switch {
	case l.indicator == "" || l.indicator == "none":
	case mode.IsDir():
		return "/"
	case l.indicator == "slash":
	case mode&fs.ModeSymlink != 0:
		return "@"
	case mode&fs.ModeNamedPipe != 0:
		return "|"
	case mode&fs.ModeSocket != 0:
		return "="
	case mode.IsRegular() && mode&0o111 != 0 && l.indicator == "classify":
		return "*"
	}
	return ""
}

// length returns how many columns printEntry fills in a short format.
func (l *lister) length(e entry, widths *columnWidths) int {
	l.c.Meter.Check()
	n := chars.Width(l.displayName(e)) + len(l.mark(e.Mode))
	for _, column := range []int{colInode, colBlocks} {
		if text := l.cell(e, column); text != "" {
			n += max(len(text), widths[column]) + 1
		}
	}
	return n
}

func (l *lister) printFilled(entries []entry, widths *columnWidths, separator string) {
	position := 0
	for i, e := range entries {
		n := l.length(e, widths)
		switch {
		case i == 0:
		case l.width == 0 || position+n+2 < l.width:
			l.c.Out.String(separator + " ")
			position += 2
		default:
			l.c.Out.String(separator)
			l.c.Out.Byte(l.eol)
			position = 0
		}
		l.printEntry(e, widths)
		position += n
	}
	l.c.Out.Byte(l.eol)
}

const minColumn = 3 // one character and the gap

func (l *lister) printGrid(entries []entry, widths *columnWidths) {
	lengths := make([]int, len(entries))
	for i, e := range entries {
		lengths[i] = l.length(e, widths)
	}
	var columns []int
	for n := min(len(entries), (l.width+minColumn-1)/minColumn); columns == nil; n-- {
		columns = l.fit(lengths, n)
	}
	rows := (len(entries) + len(columns) - 1) / len(columns)
	for row := range rows {
		i, step := row, rows
		if l.format == "across" {
			i, step = row*len(columns), 1
		}
		for column, position := 0, 0; ; column, i = column+1, i+step {
			l.printEntry(entries[i], widths)
			if column == len(columns)-1 || i+step >= len(entries) {
				break
			}
			l.indent(position+lengths[i], position+columns[column])
			position += columns[column]
		}
		l.c.Out.Byte(l.eol)
	}
}

// fit returns the widths of n columns, or nil if they overflow the line.
func (l *lister) fit(lengths []int, n int) []int {
	l.c.Meter.Check()
	columns, total := slices.Repeat([]int{minColumn}, n), n*minColumn
	rows := (len(lengths) + n - 1) / n
	for i, length := range lengths {
		column := i / rows
		if l.format == "across" {
			column = i % n
		}
		if column < n-1 {
			length += 2
		}
		if length > columns[column] {
			total += length - columns[column]
			columns[column] = length
			if total >= l.width && n > 1 {
				return nil
			}
		}
	}
	return columns
}

func (l *lister) indent(from, to int) {
	for from < to {
		if l.tabSize > 0 && to/l.tabSize > (from+1)/l.tabSize {
			l.c.Out.Byte('\t')
			from += l.tabSize - from%l.tabSize
		} else {
			l.c.Out.Byte(' ')
			from++
		}
	}
}

// quote writes a name in the chosen style, which treats the bytes in special as
// needing quotes too.
func (l *lister) quote(name, special string) string {
	if l.quoting != "literal" {
		name = quoteStyle(name, l.quoting, special, l.utf8)
	}
	if !l.hideControl {
		return name
	}
	var b strings.Builder
	for name != "" {
		ok, size := chars.Printable(name, l.utf8)
		if ok {
			b.WriteString(name[:size])
		} else {
			b.WriteByte('?')
		}
		name = name[size:]
	}
	return b.String()
}
