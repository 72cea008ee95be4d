package text

import (
	"bytes"
	"cmp"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

var (
	checkOrder   = tool.Option{Spec: "--check-order", Help: "fail on the first line that is out of order"}
	noCheckOrder = tool.Option{Spec: "--nocheck-order", Help: "never check the order"}
)

var commSpec = &tool.Spec{
	Name: "comm", Summary: "Compare two sorted files: lines only in the first, only in the second, and in both.",
	Usage: "[OPTION]... FILE1 FILE2",
	Options: []tool.Option{
		{Spec: "-1", Help: "leave out the lines that are only in FILE1"},
		{Spec: "-2", Help: "leave out the lines that are only in FILE2"},
		{Spec: "-3", Help: "leave out the lines that are in both"},
		checkOrder, noCheckOrder,
		{Spec: "--output-delimiter=STRING", Help: "separate the columns with STRING, not tab"},
		{Spec: "--total", Help: "end with the number of lines in each column"},
		zeroTerminated,
	},
	Run: runComm,
}

// orderCheck decides when comm and join complain of unsorted input: by default,
// only once a line has found no partner.
type orderCheck struct {
	always, never bool
	unpaired      bool
	warned        [2]bool
}

func newOrderCheck(c *tool.Call) orderCheck {
	last := c.Last("check-order", "nocheck-order")
	return orderCheck{always: last == "check-order", never: last == "nocheck-order"}
}

func (o *orderCheck) watches(side int) bool {
	return !o.never && (o.always || o.unpaired) && !o.warned[side]
}

// fail follows the message about a line that is out of order.
func (o *orderCheck) fail(c *tool.Call, side int) {
	if o.always {
		c.Exit(1)
	}
	o.warned[side] = true
}

func (o *orderCheck) status(c *tool.Call) int {
	if o.warned[0] || o.warned[1] {
		return c.Errorf("input is not in sorted order")
	}
	return 0
}

// commInput is one of comm's files, at a line.
type commInput struct {
	r              *tool.Reader
	side           int
	line, previous []byte
	ended          bool
}

func (in *commInput) advance(c *tool.Call, eol byte, order *orderCheck) {
	// At the end the last two lines are compared again, since the check may
	// have been off when they were read.
	if line := in.r.Line(eol); line != nil {
		in.previous, in.line = in.line, budget.Append(c.Meter, in.previous[:0], tool.Chomp(line, eol))
	} else if in.ended = true; in.r.Err() != nil {
		c.Exit(c.FileError(c.Operands[in.side], in.r.Err()))
	}
	if order.watches(in.side) && bytes.Compare(in.previous, in.line) > 0 {
		c.Errorf("file %d is not in sorted order", in.side+1)
		order.fail(c, in.side)
	}
}

func runComm(c *tool.Call) int {
	delimiter := c.Value("output-delimiter", "\t")
	for _, other := range c.Values("output-delimiter") {
		if other != delimiter {
			return c.Errorf("multiple output delimiters specified")
		}
	}
	delimiter = cmp.Or(delimiter, "\x00")
	c.WantOperands(2, 2)
	eol, order := tool.LineEnd(c.Has("z")), newOrderCheck(c)
	first := &commInput{r: c.MustOpen(c.Operands[0])}
	first.advance(c, eol, &order)
	second := &commInput{r: first.r, side: 1}
	if c.Operands[0] != "-" || c.Operands[1] != "-" {
		second.r = c.MustOpen(c.Operands[1])
	}
	second.advance(c, eol, &order)
	hidden := [3]bool{c.Has("1"), c.Has("2"), c.Has("3")}
	var totals [3]int64
	for !first.ended || !second.ended {
		column, line := commColumn(first, second)
		totals[column]++
		if !hidden[column] {
			for _, skipped := range hidden[:column] {
				if !skipped {
					c.Out.String(delimiter)
				}
			}
			c.Out.Bytes(line)
			c.Out.Byte(eol)
		}
		order.unpaired = order.unpaired || column != 2
		if column != 1 {
			first.advance(c, eol, &order)
		}
		if column != 0 {
			second.advance(c, eol, &order)
		}
	}
	if c.Has("total") {
		c.Out.Printf("%d%s%d%[2]s%[4]d%[2]stotal%[5]c", totals[0], delimiter, totals[1], totals[2], eol)
	}
	return order.status(c)
}

// commColumn returns the line that comes next, and its column from 0.
func commColumn(first, second *commInput) (int, []byte) {
	switch order := bytes.Compare(first.line, second.line); {
	case second.ended || !first.ended && order < 0:
		return 0, first.line
	case first.ended || order > 0:
		return 1, second.line
	}
	return 2, first.line
}
