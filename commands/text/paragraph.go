package text

import (
	"math"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// word is a word of a paragraph, and the best way to set all from it on.
type word struct {
	length, gap int
	opens       bool // starts with a bracket or a quote
	punct       bool // ends in punctuation
	period      bool // ends as a sentence might
	final       bool // does end a sentence

	cost       int64
	next       int // the word that starts the next line
	lineLength int
}

// paragraph breaks words into the lines that cost least in all, in the manner
// of Knuth and Plass. The weights are those that give GNU fmt's breaks.
type paragraph struct {
	c           *tool.Call
	width, goal int
	prefix      string
	tabs        bool // the input had tabs, so the output does

	lead, firstIndent, otherIndent int
	lastLength                     int // of the line printed last, if a part is out already
	words                          []word
	text                           []byte
}

// A longer paragraph is set in parts, which bounds the time and the memory.
const (
	paragraphWords = 998
	paragraphBytes = 5000
)

func (p *paragraph) add(w word, text []byte) {
	for len(p.words) > 0 && (len(p.words) == paragraphWords || len(p.text)+len(text) > paragraphBytes) {
		p.printPart()
	}
	p.words, p.text = append(p.words, w), budget.Append(p.c.Meter, p.text, text)
}

// printPart prints up to a cheap break, a late one by preference.
func (p *paragraph) printPart() {
	p.plan()
	split, best := len(p.words), int64(math.MaxInt64/2)
	for i := p.words[0].next; i < len(p.words); i = p.words[i].next {
		if cost := p.words[i].cost - p.costFrom(p.words[i].next); cost < best {
			split, best = i, cost
		}
		best += 9
	}
	p.print(split)
}

func (p *paragraph) finish() {
	if n := len(p.words); n > 0 {
		p.words[n-1].period, p.words[n-1].final = true, true
		p.plan()
		p.print(n)
	}
}

func (p *paragraph) costFrom(i int) int64 {
	if i == len(p.words) {
		return 0
	}
	return p.words[i].cost
}

func (p *paragraph) indent(first int) int {
	if first == 0 {
		return p.firstIndent
	}
	return p.otherIndent
}

func (p *paragraph) plan() {
	for first := len(p.words) - 1; first >= 0; first-- {
		p.c.Meter.Check()
		w := &p.words[first]
		w.cost = math.MaxInt64
		for next, length := first+1, p.indent(first)+w.length; ; next++ {
			cost := p.lengthCost(next, length) + p.costFrom(next)
			if first == 0 && p.lastLength > 0 {
				cost += squared(length-p.lastLength) * 50
			}
			if cost < w.cost {
				w.cost, w.next, w.lineLength = cost, next, length
			}
			if next == len(p.words) {
				break
			}
			if length += p.words[next-1].gap + p.words[next].length; length >= p.width {
				break
			}
		}
		w.cost += p.breakCost(first)
	}
}

func squared(n int) int64 { return int64(n) * int64(n) }

// lengthCost is the cost of a line that misses the goal, or the next line's length.
func (p *paragraph) lengthCost(next, length int) int64 {
	if next == len(p.words) {
		return 0
	}
	cost := squared(p.goal-length) * 100
	if w := &p.words[next]; w.next < len(p.words) {
		cost += squared(length-w.lineLength) * 50
	}
	return cost
}

// breakCost is the cost of starting a line with word i.
func (p *paragraph) breakCost(i int) int64 {
	cost := squared(70)
	if i > 0 {
		switch before := &p.words[i-1]; {
		case before.final:
			cost -= squared(50)
		case before.period:
			cost += squared(600)
		case before.punct:
			cost -= squared(40)
		case i > 1 && p.words[i-2].final:
			cost += squared(200) / int64(before.length+2)
		}
	}
	if w := &p.words[i]; w.opens {
		cost -= squared(40)
	} else if w.final {
		cost += squared(150) / int64(w.length+2)
	}
	return cost
}

// print prints and forgets the lines before word end.
func (p *paragraph) print(end int) {
	out, text := p.c.Out, p.text
	for first := 0; first < end; first = p.words[first].next {
		p.pad(0, p.lead)
		out.String(p.prefix)
		column := p.pad(p.lead+len(p.prefix), p.indent(first))
		for i := first; i < p.words[first].next; i++ {
			if i > first {
				column = p.pad(column, column+p.words[i-1].gap)
			}
			n := p.words[i].length
			out.Bytes(text[:n])
			text, column = text[n:], column+n
		}
		out.Byte('\n')
		p.lastLength = column
	}
	p.words, p.text = p.words[:copy(p.words, p.words[end:])], p.text[:copy(p.text, text)]
}

// pad moves from one column to another, and returns where it is.
func (p *paragraph) pad(from, to int) int {
	if lastStop := to / 8 * 8; p.tabs && from+1 < lastStop {
		p.c.Out.Repeat('\t', lastStop/8-from/8)
		from = lastStop
	}
	p.c.Out.Repeat(' ', to-from)
	return max(from, to)
}
