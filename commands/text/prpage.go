package text

import (
	"cmp"
	"strconv"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

func (p *paginator) printHeader(date, title string, page int) {
	if !p.headed {
		return
	}
	out, label := p.c.Out, "Page "+strconv.Itoa(page)
	spare := p.width - chars.TextWidth(date) - chars.TextWidth(title) - len(label)
	out.Repeat(' ', p.margin)
	out.String("\n\n")
	out.Repeat(' ', p.margin)
	out.String(date)
	out.Repeat(' ', max(spare/2, 1))
	out.String(title)
	out.Repeat(' ', max(spare-spare/2, 1))
	out.String(label + "\n\n\n")
}

// printBody returns the number of lines that it printed.
func (p *paginator) printBody(columns [][]string, fed bool) int {
	rows, printed := 0, 0
	for _, column := range columns {
		rows = max(rows, len(column))
	}
	for row := range rows {
		p.c.Meter.Check()
		p.printRow(columns, row)
		p.c.Out.Byte('\n')
		closes := row == rows-1 && !p.headed && (fed || p.columns > 1 && !p.across && !p.merge)
		printed++
		if p.double && !closes {
			p.c.Out.Byte('\n')
			printed++
		}
	}
	p.number += p.numbered(columns)
	return printed
}

func (p *paginator) printTrailer(printed int, fed bool) {
	switch {
	case p.headed && p.c.Has("F"), !p.headed && fed && (!p.c.Has("T") || p.length <= 10):
		p.c.Out.Byte('\f')
	case p.headed:
		body := p.length - 10
		if p.double {
			body = p.rows * 2
		}
		p.c.Out.Repeat('\n', body+5-printed)
	}
}

func (p *paginator) printRow(columns [][]string, row int) {
	p.position, p.spaces = 0, p.margin
	p.release()
	start, before := p.margin, 0
	for i, column := range columns {
		if row >= len(column) && !p.merge {
			return
		}
		if i > 0 {
			p.separate(start)
		}
		used := 0
		switch {
		case p.digits == 0:
		case p.merge && i == 0:
			p.printNumber(p.number + row)
			start += p.numberWidth()
		case p.across:
			used = p.printNumber(p.number + row*p.columns + i)
		case !p.merge:
			used = p.printNumber(p.number + before + row)
		}
		if row < len(column) {
			p.printCell(column[row], used)
		}
		start, before = start+p.cellWidth+len(p.separator), before+len(column)
	}
}

// separate prints what comes before the column that starts at start.
func (p *paginator) separate(start int) {
	if p.aligned {
		p.spaces = max(start-len(p.separator)-p.position, 0)
	}
	for _, b := range []byte(p.separator) {
		if b == ' ' {
			p.spaces++
			continue
		}
		p.release()
		p.c.Out.Byte(b)
		p.position++
	}
	p.release()
}

// printNumber returns the width that it took.
func (p *paginator) printNumber(n int) int {
	text := strconv.Itoa(n)
	text = text[max(len(text)-p.digits, 0):]
	p.spaces += p.digits - len(text)
	p.put(text)
	if p.numberSeparator == '\t' && p.columns > 1 {
		p.spaces += p.numberWidth() - p.digits
	} else {
		p.put(string(rune(p.numberSeparator)))
	}
	return p.numberWidth()
}

// printCell prints a line, of whose column so much is used already.
func (p *paginator) printCell(line string, used int) {
	tab := cmp.Or(p.inTabs, 8)
	for i := range len(line) {
		width := 1
		switch b := line[i]; {
		case b == '\t':
			width = tab - used%tab
		case b < ' ' || b > '~':
			width = 0
		}
		used += width
		if p.cut && used > p.cellWidth {
			break
		}
		if line[i] == '\t' && p.inTabs > 0 {
			p.spaces += width
		} else {
			p.put(line[i : i+1])
		}
	}
	if p.outTabs == 0 {
		p.release()
	}
}

func (p *paginator) put(text string) {
	for _, b := range []byte(text) {
		if b == ' ' {
			p.spaces++
			continue
		}
		p.release()
		p.c.Out.Byte(b)
		if b > ' ' && b <= '~' {
			p.position++
		}
	}
}

// release prints the spaces that were held back, as tabs where that is wanted.
func (p *paginator) release() {
	goal := p.position + p.spaces
	for p.outTabs > 0 && goal-p.position > 1 && p.position+p.outTabs-p.position%p.outTabs <= goal {
		p.c.Out.Byte('\t')
		p.position += p.outTabs - p.position%p.outTabs
	}
	p.c.Out.Repeat(' ', goal-p.position)
	p.position, p.spaces = goal, 0
}
