package xan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
	"github.com/vbash-dev/vbash/internal/budget"
)

var (
	numericOption = tool.Option{Spec: "-N, --numeric", Help: "compare as numbers; what is none comes first"}
	reverseOption = tool.Option{Spec: "-R, --reverse", Help: "reverse the order"}
	uniqOption    = tool.Option{Spec: "-u, --uniq", Help: "print only the first of equal rows"}
)

// ordering compares rows by some of their columns.
type ordering struct {
	j       *job
	columns []int
	numeric bool
	sign    int
}

func newOrdering(j *job, columns []int, numeric, reverse bool) *ordering {
	o := &ordering{j: j, columns: columns, numeric: numeric, sign: 1}
	if reverse {
		o.sign = -1
	}
	return o
}

// ranked is a row, ready to be compared.
type ranked struct {
	row    []string
	number moonblade.Value // of the first column, which decides most comparisons
	index  int
}

func (o *ordering) rank(row []string, index int) ranked {
	r := ranked{row: row, index: index}
	if o.numeric && len(o.columns) > 0 {
		r.number, _ = moonblade.Number(row[o.columns[0]]) // null if it is none
	}
	return r
}

func (o *ordering) compare(a, b *ranked) int {
	o.j.Meter.Check()
	for n, i := range o.columns {
		var d int
		switch {
		case o.numeric && n == 0:
			d = moonblade.CompareNumbers(a.number, b.number)
		default:
			d = o.compareCells(a.row[i], b.row[i])
		}
		if d != 0 {
			return d * o.sign
		}
	}
	return 0
}

func (o *ordering) compareCells(a, b string) int {
	if !o.numeric {
		return strings.Compare(a, b)
	}
	x, _ := moonblade.Number(a) // null if it is none
	y, _ := moonblade.Number(b)
	return moonblade.CompareNumbers(x, y)
}

// keep ranks a lasting copy of a row.
func (o *ordering) keep(row []string, index int) *ranked {
	o.j.Meter.Alloc(rankedSize)
	return new(o.rank(o.j.keep(row), index))
}

const rankedSize = 80

// drop gives back the charge for what keep returned, which may be nil.
func (o *ordering) drop(r *ranked) {
	if r != nil {
		o.j.Meter.Free(rankedSize)
		o.j.drop(r.row)
	}
}

// sort keeps equal rows in the order in which they came.
func (o *ordering) sort(rows []*ranked) {
	slices.SortFunc(rows, func(a, b *ranked) int {
		if d := o.compare(a, b); d != 0 {
			return d
		}
		return a.index - b.index
	})
}

var sortCommand = subcommand{
	names: "sort", usage: "[FILE]", summary: "Sort the rows, by default as text and by all columns.",
	options: []tool.Option{
		selectOption, numericOption, reverseOption, uniqOption,
		{Spec: "-c, --count=NAME", Help: "with -u, add a column that counts the equal rows"},
		{Spec: "--check", Help: "only fail if the rows are not in order"},
		{Spec: "--columns", Help: "sort the selected columns by name instead"},
		{Spec: "--cells", Help: "sort the selected cells of each row instead"},
		parallelOption,
		{Spec: "-U, --unstable", Help: "has no effect"},
		{Spec: "-e, --external", Help: "has no effect"},
	},
	notes: selectionNotes,
	run:   runSort,
}

func runSort(j *job) {
	in := j.input()
	o := newOrdering(j, in.chosen("s").columns, j.Has("N"), j.Has("R"))
	switch {
	case j.Has("c") && !j.Has("u"):
		j.failf("-c/--count can only be used with -u/--uniq")
	case j.Has("check"):
		checkOrder(j, in, o)
	case j.Has("columns") || j.Has("cells"):
		sortAcross(j, in, o)
	default:
		sortRows(j, in, o)
	}
}

func checkOrder(j *job, in *reader, o *ordering) {
	var previous *ranked
	for row := range in.rows() {
		current := o.keep(row, 0)
		if previous != nil && o.compare(previous, current) > 0 {
			in.failf("file is not sorted")
		}
		o.drop(previous)
		previous = current
	}
	j.out.Line("file is correctly sorted!")
}

// sortAcross orders the selected cells of each row, by their values or by their columns' names.
func sortAcross(j *job, in *reader, o *ordering) {
	order, byName := slices.Clone(o.columns), j.Has("columns")
	var out []string
	arrange := func(row []string, resort bool) []string {
		if resort {
			slices.SortStableFunc(order, func(a, b int) int { j.Meter.Check(); return o.sign * o.compareCells(row[a], row[b]) })
		}
		out = append(out[:0], row...)
		for n, i := range o.columns {
			out[i] = row[order[n]]
		}
		return out
	}
	j.out.header(in, arrange(in.headers, byName))
	for row := range in.rows() {
		j.out.row(arrange(row, !byName))
	}
}

var topCommand = subcommand{
	names: "top", usage: "COLUMN [FILE]", summary: "Print the rows with the highest numbers in a column; others are passed over.",
	options: []tool.Option{
		{Spec: "-l, --limit=N", Help: "so many rows, not 10"},
		reverseOption, groupbyOption,
		{Spec: "-L, --lexicographic", Help: "compare as text"},
		{Spec: "-r, --rank=NAME", Help: "put a column of ranks first"},
		{Spec: "-T, --ties", Help: "also print the rows that tie with the last"},
		parallelOption, threadsOption,
	},
	run: runTop,
}

func runTop(j *job) {
	name, in := j.take("COLUMN"), j.input()
	column, limit, ties := in.column(name), j.number("l", 10), j.Has("T")
	if limit == 0 {
		j.failf("the limit must be at least 1")
	}
	o := newOrdering(j, []int{column}, !j.Has("L"), !j.Has("R"))
	best := newLeaders(o, in.grouping("g"), limit, ties)
	var passed nonNumbers
	for row := range in.rows() {
		if _, ok := passed.read(in, row[column]); ok || !o.numeric && row[column] != "" {
			best.add(o.keep(row, in.index))
		}
	}
	if o.numeric {
		passed.report(j, in.headers[column], "are passed over")
	}
	ranks := j.Values("r")
	j.out.header(in, ranks, in.headers)
	for _, g := range best.list {
		for n, r := range best.trim(g.value) {
			for i := range ranks {
				ranks[i] = strconv.Itoa(n + 1)
			}
			j.out.row(ranks, r.row)
		}
	}
}

// leaders keeps the first rows of each group in some order.
type leaders struct {
	*groups[[]*ranked]
	order *ordering
	limit int
	ties  bool
}

func newLeaders(o *ordering, by *selection, limit int, ties bool) *leaders {
	return &leaders{newGroups[[]*ranked](by), o, limit, ties}
}

func (l *leaders) add(r *ranked) {
	g, _ := l.find(r.row)
	if len(g.value) == cap(g.value) && len(g.value) > l.limit+64 {
		g.value = l.trim(g.value)
		g.value = budget.Grow(l.order.j.Meter, g.value, len(g.value), 8)
	}
	g.value = push(l.order.j, g.value, r)
}

func (l *leaders) trim(rows []*ranked) []*ranked {
	l.order.sort(rows)
	n := min(l.limit, len(rows))
	for l.ties && n < len(rows) && l.order.compare(rows[n-1], rows[n]) == 0 {
		n++
	}
	for _, r := range rows[n:] {
		l.order.drop(r)
	}
	return slices.Delete(rows, n, len(rows))
}

var sampleCommand = subcommand{
	names: "sample", usage: "SIZE [FILE]", summary: "Print rows chosen at random, in the order of the file.",
	options: []tool.Option{seedOption, groupbyOption, {Spec: "-w, --weight=COLUMN", Help: "choose rows in proportion to this column"}},
	run:     runSample,
}

// runSample lets the rows race: each draws a time, shorter for more weight, and the first ones win.
func runSample(j *job) {
	size, in, random := j.parseNumber(j.take("SIZE")), j.input(), j.seeded()
	weights := -1
	if j.Has("w") {
		weights = in.column(j.Value("w", ""))
	}
	winners := newLeaders(newOrdering(j, []int{0}, true, false), in.grouping("g"), size, false)
	for row := range in.rows() {
		time := random.ExpFloat64()
		if weights >= 0 {
			time /= max(moonblade.Text(row[weights]).Float(), 0)
		}
		if !math.IsInf(time, 0) {
			j.Meter.Alloc(rankedSize)
			winners.add(&ranked{j.keep(row), moonblade.Float(time), in.index})
		}
	}
	j.out.header(in, in.headers)
	for _, g := range winners.list {
		rows := winners.trim(g.value)
		newOrdering(j, nil, false, false).sort(rows)
		for _, r := range rows {
			j.out.row(r.row)
		}
	}
}
