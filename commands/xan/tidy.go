package xan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
	"github.com/vbash-dev/vbash/internal/budget"
)

var unpivotCommand = subcommand{
	names: "unpivot pivot-longer", usage: "COLUMNS [FILE]", summary: "Print a row for each of the given columns, with its name and its cell.",
	options: []tool.Option{
		{Spec: "-N, --name-column=NAME", Help: "name the column of the names so, not name"},
		{Spec: "-V, --value-column=NAME", Help: "and that of the cells so, not value"},
	},
	notes: selectionNotes,
	run: func(j *job) {
		text, in := j.take("COLUMNS"), j.input()
		stacked := in.selection(text).columns
		rest := in.others(stacked...)
		j.out.header(in, rest.of(in.headers), []string{j.Value("N", "name"), j.Value("V", "value")})
		for row := range in.rows() {
			for _, i := range stacked {
				j.out.row(rest.of(row), []string{in.headers[i], row[i]})
			}
		}
	},
}

var fillCommand = subcommand{
	names: "fill", usage: "[FILE]", summary: "Fill each empty cell with the last value above it.",
	options: []tool.Option{selectOption, {Spec: "-v, --value=TEXT", Help: "fill with TEXT instead"}},
	run: func(j *job) {
		in := j.input()
		columns, above := in.chosen("s").columns, j.keep(in.headers)
		clear(above)
		constant, isConstant := j.Lookup("v")
		j.out.header(in, in.headers)
		for row := range in.rows() {
			for _, i := range columns {
				if row[i] == "" {
					row[i] = cmp.Or(constant, above[i])
				} else if !isConstant {
					moonblade.Remember(j.Meter, &above[i], row[i])
				}
			}
			j.out.row(row)
		}
	},
}

var separateCommand = subcommand{
	names: "separate", usage: "COLUMN SEPARATOR [FILE]", summary: "Split a column into several.",
	options: []tool.Option{
		{Spec: "-r, --regex", Help: "SEPARATOR is a regular expression"},
		{Spec: "-m, --match", Help: "with -r, the parts are its matches"},
		{Spec: "-c, --captures, --capture-groups", Help: "with -r, the parts are the groups of its first match"},
		{Spec: "-C, --all-captures", Help: "with -r, the parts are the groups of all its matches"},
		{Spec: "--fixed-width", Help: "SEPARATOR is how many bytes each part has"},
		{Spec: "--widths", Help: "SEPARATOR lists the parts' widths, as in 2,4,3"},
		{Spec: "--cuts", Help: "SEPARATOR lists the bytes at which to cut"},
		{Spec: "--offsets", Help: "SEPARATOR lists the bytes at which the parts start and end"},
		{Spec: "--into=NAMES", Help: "name the new columns so; one with no name is left out"},
		{Spec: "--prefix=TEXT", Help: "name them TEXT1, TEXT2 and so on, and not after the column"},
		{Spec: "-M, --max=N", Help: "make N columns"},
		{Spec: "--too-many=WHAT", Help: "for more parts than columns: error, the default, drop or merge"},
		{Spec: "-k, --keep", Help: "keep the column too"},
		{Spec: "--trim", Help: "drop the white space around each part"},
		{Spec: "-F, --filter", Help: "leave out the rows whose cell does not split"},
		{Spec: "-T, --txt", Help: tool.Unsupported},
	},
	run: runSeparate,
}

// cutter returns where the parts of a cell start and end, and whether the cell could be split at all.
type cutter func(cell string) (spans [][2]int, ok bool)

// newCutter also returns the names that the method gives the parts, if their number is fixed.
func newCutter(j *job, separator string) (cutter, []string) {
	method := j.Last("m", "c", "C", "fixed-width", "widths", "cuts", "offsets")
	if isPattern := len(method) == 1; method != "" && isPattern != j.Has("r") {
		j.failf("-m, -c and -C need -r/--regex, and the ways that count bytes cannot have it")
	}
	if len(method) > 1 {
		return byteCutter(j, method, separator)
	}
	if separator == "" {
		j.failf("the separator cannot be empty")
	}
	if !j.Has("r") {
		separator = moonblade.EscapeRegex(separator)
	}
	pattern := moonblade.Regex(j.Meter, separator, false)
	var names []string
	if method == "c" {
		names = pattern.GroupNames()
	}
	return func(cell string) (spans [][2]int, ok bool) {
		done := 0
		for match := range pattern.Each(j.scratch, cell) {
			j.scratch.Alloc(32 * len(match))
			ok = true
			switch method {
			case "":
				spans, done = append(spans, [2]int{done, match[0]}), match[1]
			case "m":
				spans = append(spans, [2]int(match))
			default:
				for group := range slices.Chunk(match[2:], 2) {
					spans = append(spans, [2]int{max(group[0], 0), max(group[1], 0)})
				}
			}
			if method == "c" {
				break
			}
		}
		if method == "" {
			spans = append(spans, [2]int{done, len(cell)})
		}
		return spans, ok
	}, names
}

func byteCutter(j *job, method, list string) (cutter, []string) {
	const far = 1 << 40
	var edges []int
	if method != "offsets" {
		edges = []int{0}
	}
	for text := range strings.SplitSeq(list, ",") {
		edge := min(j.parseNumber(text), far)
		if method == "widths" {
			edge += edges[len(edges)-1]
		}
		if len(edges) > 0 && edge <= edges[len(edges)-1] {
			j.failf("a part cannot be empty: widths must be at least 1, and places must grow")
		}
		edges = push(j, edges, edge)
	}
	if method == "cuts" {
		edges = append(edges, far)
	}
	if len(edges) < 2 || method == "fixed-width" && len(edges) > 2 {
		j.failf("--fixed-width takes one number, and --offsets at least two")
	}
	if method == "fixed-width" {
		return func(cell string) (spans [][2]int, ok bool) {
			j.scratch.Alloc(64 * (len(cell)/edges[1] + 1))
			for at := 0; at < len(cell); at += edges[1] {
				spans = append(spans, [2]int{at, min(at+edges[1], len(cell))})
			}
			return spans, len(spans) > 1
		}, nil
	}
	return func(cell string) (spans [][2]int, ok bool) {
		for i := 1; i < len(edges); i++ {
			spans = append(spans, [2]int{min(edges[i-1], len(cell)), min(edges[i], len(cell))})
		}
		return spans, len(cell) > edges[len(edges)-2]
	}, make([]string, len(edges)-1)
}

func runSeparate(j *job) {
	name, separator, in := j.take("COLUMN"), j.take("SEPARATOR"), j.input()
	column := in.column(name)
	cut, own := newCutter(j, separator)
	tooMany := j.Choose("--too-many", j.Value("too-many", "error"), "error", "drop", "merge")
	if tooMany == "merge" && j.Last("m", "c", "C") != "" {
		j.failf("--too-many merge cannot be used with -m, -c or -C")
	}
	given := j.keep(j.parseRow(j.Value("into", "")))
	count, rows := j.number("M", cmp.Or(len(given), len(own))), in.rows()
	if count == 0 { // only all the rows tell
		all := in.all()
		for _, row := range all {
			spans, _ := cut(row[column])
			count = max(count, len(spans))
			j.forget()
		}
		rows, count = slices.Values(all), max(count, 1)
	}
	names, shown := partNames(j, in.headers[column], count, given, own)
	before := column
	if j.Has("k") {
		before++
	}
	j.out.header(in, in.headers[:before], shown.of(names), in.headers[column+1:])
	for row := range rows {
		spans, ok := cut(row[column])
		if len(spans) > count && tooMany == "error" {
			in.failf("the cell has %d parts, but there are %d columns for them; see --too-many", len(spans), count)
		}
		if len(spans) > count && tooMany == "merge" {
			spans[count-1][1] = spans[len(spans)-1][1]
		}
		if ok || !j.Has("F") {
			j.out.row(row[:before], shown.of(partsOf(j, row[column], spans, count)), row[column+1:])
		}
		j.forget()
	}
}

func partsOf(j *job, cell string, spans [][2]int, count int) []string {
	parts := make([]string, count)
	for i, span := range spans[:min(len(spans), count)] {
		parts[i] = cell[span[0]:span[1]]
		if j.Has("trim") {
			parts[i] = strings.TrimSpace(parts[i])
		}
	}
	return parts
}

// partNames names the new columns, and selects those that are printed.
func partNames(j *job, column string, count int, given, own []string) ([]string, *selection) {
	switch {
	case j.Has("into") && j.Has("prefix"):
		j.failf("--into and --prefix cannot be used together")
	case len(given) > count:
		j.failf("--into has more names than --max allows")
	}
	prefix := j.Value("prefix", column)
	j.Meter.Alloc(budget.Mul(count, 96+len(prefix)))
	names, shown := make([]string, count), &selection{j: j}
	for i := range names {
		switch {
		case i < len(given):
			names[i] = given[i]
		case i < len(own) && own[i] != "" && !j.Has("prefix"):
			names[i] = own[i]
		default:
			names[i] = prefix + strconv.Itoa(i+1)
		}
		if names[i] != "" {
			shown.columns = append(shown.columns, i)
		}
	}
	return names, shown
}

var windowCommand = subcommand{
	names: "window", usage: "AGGREGATIONS [FILE]", summary: "Add columns that depend on other rows, as in 'cumsum(n) as total, lag(n) as before'.",
	options: []tool.Option{
		groupbyOption, evaluateFileOption,
		{Spec: "-O, --overwrite", Help: "replace a column that has the name already"},
		{Spec: "-S, --sorted", Help: "has no effect"},
	},
	notes: "'xan help window' lists the functions. Those of 'xan help aggs' give each row its group's result.",
	run:   runWindow,
}

func runWindow(j *job) {
	source, in := j.expression(), j.input()
	window, parts := j.env(in).CompileWindow(source), newGroups[[]int](in.grouping("g"))
	headers, places := placeColumns(j, in, window.Names)
	rows := in.all()
	for i, row := range rows {
		g, _ := parts.find(row)
		g.value = push(j, g.value, i)
	}
	j.Meter.Alloc(24 * len(rows))
	added := make([][]string, len(rows))
	for _, g := range parts.list {
		window.Apply(rows, g.value, added)
	}
	j.out.header(in, headers)
	out := j.keep(headers)
	for i, row := range rows {
		copy(out, row)
		for n, place := range places {
			out[place] = added[i][n]
		}
		j.out.row(out)
	}
}
