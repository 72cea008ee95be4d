package xan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
)

const aggregationNotes = "'xan help aggs' lists the aggregations, and 'xan help cheatsheet' describes the expressions."

var (
	alongColumnsOption = tool.Option{Spec: "-C, --along-cols, --along-columns=COLUMNS", Help: "aggregate each of these columns, for which _ stands"}
	alongMatrixOption  = tool.Option{Spec: "-M, --along-matrix=COLUMNS", Help: "aggregate all cells of these columns, for which _ stands"}
)

// aggregator applies an aggregate to whole rows, or to the cells of some columns.
type aggregator struct {
	*moonblade.Aggregate
	env      *moonblade.Env
	along    []int
	separate bool // each of those columns has a result of its own
	names    []string
}

func newAggregator(j *job, in *reader, source, along string) *aggregator {
	a := &aggregator{env: j.env(in), separate: along == "C"}
	a.Aggregate = a.env.CompileAggregate(source)
	a.names = a.Names
	if along == "" {
		return a
	}
	s := in.chosen(along)
	a.along = s.columns
	if a.separate {
		a.names = s.of(in.headers)
		if len(a.Names) != 1 {
			j.failf("-C/--along-cols takes a single aggregation")
		}
	}
	return a
}

func (a *aggregator) start() []moonblade.Group {
	state := []moonblade.Group{a.NewGroup()}
	for a.separate && len(state) < len(a.along) {
		state = append(state, a.NewGroup())
	}
	return state
}

func (a *aggregator) add(state []moonblade.Group) {
	if a.along == nil {
		a.Add(state[0])
	}
	for n, i := range a.along {
		a.env.Column, a.env.Input = i, moonblade.Text(a.env.Row[i])
		a.Add(state[n%len(state)])
	}
}

func (a *aggregator) results(state []moonblade.Group) []string {
	var cells []string
	for _, g := range state {
		cells = a.Results(cells, g)
	}
	return cells
}

var aggCommand = subcommand{
	names: "agg", usage: "AGGREGATIONS [FILE]", summary: "Sum all rows up in one, as in 'sum(price) as total, count()'.",
	options: []tool.Option{
		{Spec: "-R, --along-rows=COLUMNS", Help: "add to each row the aggregate of these cells, for which _ stands"},
		alongColumnsOption, alongMatrixOption, evaluateFileOption, parallelOption, threadsOption,
	},
	notes: aggregationNotes,
	run:   runAgg,
}

func runAgg(j *job) {
	source, in, along := j.expression(), j.input(), j.Last("R", "C", "M")
	a := newAggregator(j, in, source, along)
	if along == "R" {
		j.out.header(in, in.headers, a.names)
		for row := range in.rows() {
			mark := j.Meter.Held()
			state := a.start()
			a.add(state)
			results := a.results(state)
			j.Meter.FreeTo(mark)
			j.out.row(row, results)
		}
		return
	}
	state := a.start()
	for range in.rows() {
		a.add(state)
	}
	results := a.results(state)
	j.out.names(a.names)
	j.out.row(results)
}

var groupbyCommand = subcommand{
	names: "groupby", usage: "COLUMNS AGGREGATIONS [FILE]", summary: "Sum up each group of rows that agree in the given columns.",
	options: []tool.Option{
		{Spec: "--keep=COLUMNS", Help: "also print these cells of each group's first row"},
		{Spec: "-S, --sorted", Help: "has no effect"},
		alongColumnsOption, alongMatrixOption, evaluateFileOption, parallelOption, threadsOption,
	},
	notes: "The groups come in the order of their first rows. " + aggregationNotes,
	run:   runGroupby,
}

func runGroupby(j *job) {
	text, source, in := j.take("COLUMNS"), j.expression(), j.input()
	by, a := in.selection(text), newAggregator(j, in, source, j.Last("C", "M"))
	kept := in.grouping("keep")
	kept.columns = slices.DeleteFunc(kept.columns, func(i int) bool { j.Meter.Check(); return slices.Contains(by.columns, i) })
	all := newGroups[[]moonblade.Group](by)
	for row := range in.rows() {
		g, fresh := all.find(row)
		if fresh {
			g.value = a.start()
		}
		a.add(g.value)
	}
	j.out.names(by.of(in.headers), kept.of(in.headers), a.names)
	for _, g := range all.list {
		j.out.row(by.of(g.row), kept.of(g.row), a.results(g.value))
		j.forget()
	}
}

var pivotCommand = subcommand{
	names: "pivot", usage: "COLUMNS AGGREGATION [FILE]", summary: "Make a column of each value in the given columns, as in: pivot year 'sum(sales)'.",
	options: []tool.Option{
		{Spec: "-g, --groupby=COLUMNS", Help: "make a row for each group; by default of all columns not otherwise used"},
		{Spec: "--column-sep=TEXT", Help: "join the values of several columns with TEXT, not _"},
	},
	notes: aggregationNotes,
	run:   runPivot,
}

func runPivot(j *job) {
	text, source := "name", "first(value)"
	if len(j.Operands) > 1 {
		text, source = j.take("COLUMNS"), j.take("AGGREGATION")
	}
	in := j.input()
	across, env := newGroups[int](in.selection(text)), j.env(in)
	a := env.CompileAggregate(source)
	if len(a.Names) != 1 {
		j.failf("expected a single aggregation")
	}
	by := in.others(slices.Concat(across.by.columns, env.Used)...)
	if j.Has("g") {
		by = in.chosen("g")
	}
	down := newGroups[map[int]moonblade.Group](by)
	var names []string
	for row := range in.rows() {
		column, fresh := across.find(row)
		if fresh {
			column.value, names = len(names), push(j, names, strings.Join(across.by.of(column.row), j.Value("column-sep", "_")))
		}
		g, fresh := down.find(row)
		if fresh {
			j.Meter.Alloc(320)
			g.value = map[int]moonblade.Group{}
		}
		if g.value[column.value] == nil {
			g.value[column.value] = a.NewGroup()
		}
		a.Add(g.value[column.value])
	}
	j.out.names(by.of(in.headers), names)
	for _, g := range down.list {
		cells := make([]string, len(names))
		for i, state := range g.value {
			cells[i] = a.Results(nil, state)[0]
		}
		j.out.row(by.of(g.row), cells)
		j.forget()
	}
}

var frequencyCommand = subcommand{
	names: "frequency freq", usage: "[FILE]", summary: "Count the commonest values of each column.",
	options: []tool.Option{
		selectOption, groupbyOption,
		{Spec: "-l, --limit=N", Help: "so many values, not 10, and then <rest>; 0 means all"},
		{Spec: "-A, --all", Help: "all values"},
		{Spec: "-N, --no-extra", Help: "print no rows for <empty> and <rest>"},
		{Spec: "--sep=TEXT", Help: "a cell holds several values, separated by TEXT"},
		{Spec: "-a, --approx", Help: "has no effect: the counts are exact"},
		parallelOption, threadsOption,
	},
	run: runFrequency,
}

// described returns the columns that -s selects, by default all that -g does not.
func described(j *job, in *reader, by *selection) []int {
	if j.Has("s") {
		return in.chosen("s").columns
	}
	return in.others(by.columns...).columns
}

func runFrequency(j *job) {
	in := j.input()
	all := newGroups[[]moonblade.Tallies](in.grouping("g"))
	columns, splits, separator := described(j, in, all.by), j.Has("sep"), j.separator("sep")
	for row := range in.rows() {
		g, fresh := all.find(row)
		for fresh && len(g.value) < len(columns) {
			j.Meter.Alloc(256)
			g.value = append(g.value, moonblade.Tallies{})
		}
		for n, i := range columns {
			for rest, more := row[i], true; more; {
				value := rest
				more = splits
				if splits {
					j.Meter.Check()
					value, rest, more = strings.Cut(rest, separator)
				}
				g.value[n].Add(j.Meter, value)
			}
		}
	}
	j.out.names([]string{"field"}, all.by.of(in.headers), []string{"value", "count"})
	for n, i := range columns {
		for _, g := range all.list {
			printTallies(j, append([]string{in.headers[i]}, all.by.of(g.row)...), g.value[n])
			j.forget()
		}
	}
}

func printTallies(j *job, labels []string, tallies moonblade.Tallies) {
	limit, rest := j.number("l", 10), 0
	if j.Has("N") {
		delete(tallies, "")
	}
	if limit == 0 || j.Has("A") {
		limit = len(tallies)
	}
	for _, n := range tallies {
		rest += *n
	}
	for _, value := range moonblade.Commonest(j.scratch, tallies, limit) {
		j.out.row(labels, []string{cmp.Or(value, "<empty>"), strconv.Itoa(*tallies[value])})
		rest -= *tallies[value]
	}
	if rest > 0 && !j.Has("N") {
		j.out.row(labels, []string{"<rest>", strconv.Itoa(rest)})
	}
}

var statsCommand = subcommand{
	names: "stats", usage: "[FILE]", summary: "Describe each column: its counts, type, sum, mean, spread and extremes.",
	options: []tool.Option{
		selectOption, groupbyOption,
		{Spec: "-q, --quartiles", Help: "add the quartiles"},
		{Spec: "-c, --cardinality", Help: "add the number of distinct values, and the commonest"},
		{Spec: "-A, --all", Help: "the same as -cq"},
		parallelOption, threadsOption,
		{Spec: "-a, --approx", Help: tool.Unsupported},
		{Spec: "--nulls", Help: tool.Unsupported},
	},
	run: runStats,
}

func runStats(j *job) {
	in := j.input()
	all, env := newGroups[[]*moonblade.Summary](in.grouping("g")), j.env(in)
	columns := described(j, in, all.by)
	wanted := moonblade.Statistics{Quartiles: j.Last("q", "A") != "", Cardinality: j.Last("c", "A") != ""}
	summaries := func(row []string) []*moonblade.Summary {
		g, fresh := all.find(row)
		for fresh && len(g.value) < len(columns) {
			g.value = append(g.value, wanted.New(j.Meter))
		}
		return g.value
	}
	if !j.Has("g") {
		summaries(in.headers) // a file with no rows still has its columns described
	}
	j.Meter.Alloc(96 * len(columns))
	passed := make([]nonNumbers, len(columns))
	for row := range in.rows() {
		for n, s := range summaries(row) {
			s.Add(env, row[columns[n]])
			passed[n].read(in, row[columns[n]])
		}
	}
	for n, i := range columns {
		passed[n].report(j, in.headers[i], "are left out of the sum, mean, spread and extremes")
	}
	j.out.names(all.by.of(in.headers), []string{"field"}, wanted.Names())
	for _, g := range all.list {
		for n, s := range g.value {
			cells := []string{in.headers[columns[n]]}
			for _, name := range wanted.Names() {
				cells = append(cells, s.Figure(env, name))
			}
			j.out.row(all.by.of(g.row), cells)
			j.forget()
		}
	}
}
