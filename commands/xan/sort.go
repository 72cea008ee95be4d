package xan

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// sorter holds all the rows of a file in little more room than the file takes.
type sorter struct {
	*ordering
	layout []int  // the columns in the order in which they are stored: first those that are compared
	keys   int    // how many those are
	cells  []byte // each is its length, and then its bytes
	rows   []storedRow
}

type storedRow struct {
	at     int     // where its cells start, which also tells which of two rows came first
	number float64 // of the first key, which decides most comparisons of numbers
}

func newSorter(in *reader, o *ordering) *sorter {
	rest := in.others(o.columns...).columns
	return &sorter{ordering: o, layout: slices.Concat(o.columns, rest), keys: len(o.columns)}
}

func (s *sorter) add(row []string, number float64) {
	s.rows = append(budget.Grow(s.j.Meter, s.rows, 1, 16), storedRow{len(s.cells), number})
	for _, i := range s.layout {
		s.cells = budget.Grow(s.j.Meter, s.cells, len(row[i])+binary.MaxVarintLen64, 1)
		s.cells = append(binary.AppendUvarint(s.cells, uint64(len(row[i]))), row[i]...)
	}
}

// cell returns the cell at a place, and the place of the next.
func (s *sorter) cell(at int) (string, int) {
	length, n := binary.Uvarint(s.cells[at:])
	end := at + n + int(length)
	return view.String(s.cells[at+n : end]), end
}

func (s *sorter) compareRows(a, b storedRow) int {
	s.j.Meter.Check()
	order := cmp.Compare(a.number, b.number)
	for key := 0; key < s.keys && order == 0; key++ {
		var x, y string
		x, a.at = s.cell(a.at)
		y, b.at = s.cell(b.at)
		if x != y {
			order = s.compareCells(x, y)
		}
	}
	return order * s.sign
}

func sortRows(j *job, in *reader, o *ordering) {
	s := newSorter(in, o)
	var passed nonNumbers
	for row := range in.rows() {
		number := math.Inf(-1)
		if o.numeric && s.keys > 0 {
			if v, ok := passed.read(in, row[o.columns[0]]); ok {
				number = v.Float()
			}
		}
		s.add(row, number)
	}
	if passed.count > 0 {
		passed.report(j, in.headers[o.columns[0]], "sort below all numbers")
	}
	slices.SortFunc(s.rows, func(a, b storedRow) int { return cmp.Or(s.compareRows(a, b), a.at-b.at) })
	s.print(in)
}

func (s *sorter) print(in *reader) {
	extra, unique, row := s.j.Values("c"), s.j.Has("u"), s.j.keep(in.headers)
	s.j.out.header(in, in.headers, extra)
	for rows := s.rows; len(rows) > 0; {
		n := 1
		for unique && n < len(rows) && s.compareRows(rows[0], rows[n]) == 0 {
			n++
		}
		for i := range extra {
			extra[i] = strconv.Itoa(n)
		}
		at := rows[0].at
		for _, i := range s.layout {
			row[i], at = s.cell(at)
		}
		s.j.out.row(row, extra)
		rows = rows[n:]
	}
}
