package text

import (
	"iter"
	"slices"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// word is a word of a paragraph.
type word struct {
	length, gap int
	opens       bool // starts with a bracket or a quote
	punct       bool // ends in punctuation
	period      bool // ends as a sentence might
	final       bool // does end a sentence
}

// paragraph breaks words into lines. Every line that fits has a penalty, and the
// lines printed are the way from the first word to the last that has the least in all.
type paragraph struct {
	c           *tool.Call
	width, goal int
	prefix      string
	tabs        bool // the input had tabs, so the output does

	lead, firstIndent, otherIndent int
	words                          []word
	text                           []byte
}

// The penalties, at the values that give the breaks that GNU fmt prints.
const (
	perLine           = 4900
	offGoal           = 100    // for the square of a line's distance from the goal
	ragged            = 50     // and of that from the next line's length
	afterSentence     = -2500  // for a break there
	afterAbbreviation = 360000 // a period that ends no sentence
	atPunctuation     = -1600  // after a comma or the like, or before a bracket
	loneFirstWord     = 40000  // of a sentence, left at the end of a line; less for a longer word
	loneLastWord      = 22500  // of a sentence, carried to the next
)

// Only so much of a paragraph is held. The sizes are where GNU fmt's breaks show a seam.
const (
	heldWords = 998
	heldBytes = 5000
)

func (p *paragraph) add(w word, text []byte) {
	if len(p.words) == heldWords || len(p.words) > 0 && len(p.text)+len(text) > heldBytes {
		p.print(true)
	}
	p.words, p.text = append(p.words, w), budget.Append(p.c.Meter, p.text, text)
}

func (p *paragraph) finish() {
	if n := len(p.words); n > 0 {
		p.words[n-1].final = true
		p.print(false)
	}
}

// setLine is a line, and with it the best way to set all that follows.
type setLine struct {
	end, length int // the word after its last, and its columns
	penalty     int64
}

func (p *paragraph) indent(first int) int {
	if first == 0 {
		return p.firstIndent
	}
	return p.otherIndent
}

// fitting yields the lines that can start with a word, the shortest first. One word always fits.
func (p *paragraph) fitting(first int) iter.Seq[setLine] {
	return func(yield func(setLine) bool) {
		l := setLine{end: first + 1, length: p.indent(first) + p.words[first].length}
		for yield(l) && l.end < len(p.words) {
			l.length += p.words[l.end-1].gap + p.words[l.end].length
			l.end++
			if l.length >= p.width {
				return
			}
		}
	}
}

// bestLines returns, for each word, the best line that starts with it.
func (p *paragraph) bestLines() []setLine {
	square := func(n int) int64 { return int64(n) * int64(n) }
	best, last := make([]setLine, len(p.words)), len(p.words)
	for first := range slices.Backward(best) {
		p.c.Meter.Check()
		for l := range p.fitting(first) {
			if l.end < last { // the last line may be of any length
				next := best[l.end]
				l.penalty = next.penalty + p.breakBefore(l.end) + offGoal*square(p.goal-l.length)
				if next.end < last {
					l.penalty += ragged * square(l.length-next.length)
				}
			}
			if best[first].end == 0 || l.penalty < best[first].penalty {
				best[first] = l
			}
		}
	}
	return best
}

// breakBefore returns the penalty for starting a further line with word i.
func (p *paragraph) breakBefore(i int) int64 {
	left, right, penalty := p.words[i-1], p.words[i], perLine
	switch {
	case left.final:
		penalty += afterSentence
	case left.period:
		penalty += afterAbbreviation
	case left.punct:
		penalty += atPunctuation
	case i > 1 && p.words[i-2].final:
		penalty += loneFirstWord / (left.length + 2)
	}
	if right.opens {
		penalty += atPunctuation
	} else if right.final {
		penalty += loneLastWord / (right.length + 2)
	}
	return int64(penalty)
}

// print prints and forgets the lines. If the paragraph goes on, the last of several stays, to be filled.
func (p *paragraph) print(goesOn bool) {
	out, text, best := p.c.Out, p.text, p.bestLines()
	first := 0
	for ; first < len(best); first = best[first].end {
		if goesOn && first > 0 && best[first].end == len(best) {
			break
		}
		p.pad(0, p.lead)
		out.String(p.prefix)
		column, gap := p.pad(p.lead+len(p.prefix), p.indent(first)), 0
		for _, w := range p.words[first:best[first].end] {
			column = p.pad(column, column+gap) + w.length
			out.Bytes(text[:w.length])
			text, gap = text[w.length:], w.gap
		}
		out.Byte('\n')
	}
	p.words, p.text = p.words[:copy(p.words, p.words[first:])], p.text[:copy(p.text, text)]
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
