package xan

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var (
	pathsOption      = tool.Option{Spec: "--paths=FILE", Help: "read the files that FILE lists, one to a line"}
	pathColumnOption = tool.Option{Spec: "--path-column=COLUMN", Help: "that list is CSV, and the paths are in this column"}
	sourceOption     = tool.Option{Spec: "-S, --source-column=NAME", Help: "put a column with each row's file first"}
)

func (j *job) paths() []string {
	if !j.Has("paths") {
		return j.Inputs()
	}
	j.WantOperands(0, 0)
	return j.listed(j.Value("paths", ""), j.Value("path-column", ""))
}

// stack writes the rows of files that have the same columns.
type stack struct {
	j       *job
	first   *reader
	sources []string
}

// open opens another file, and writes the header of the first.
func (s *stack) open(name string) *reader {
	in := s.j.open(name)
	switch {
	case in.headers == nil:
	case s.first == nil:
		s.first, s.sources = in, s.j.Values("S")
		s.j.out.header(in, s.sources, in.headers)
	case !slices.Equal(in.headers, s.first.headers):
		in.failf("the columns are not those of %s", s.first.name)
	}
	return in
}

func (s *stack) write(in *reader) {
	for i := range s.sources {
		s.sources[i] = in.name
	}
	s.j.out.row(s.sources, in.row)
}

var catCommand = subcommand{
	names: "cat", usage: "rows|columns [FILE]...", summary: "Put files with the same columns one after another, or any files side by side.",
	options: []tool.Option{
		{Spec: "-p, --pad", Help: "with columns, pad the shorter files instead of stopping with the shortest"},
		pathsOption, pathColumnOption, sourceOption,
	},
	run: runCat,
}

func runCat(j *job) {
	switch j.Inputs()[0] {
	case "columns", "cols":
		j.take("")
		catColumns(j)
		return
	case "rows":
		j.take("")
	}
	if j.Has("p") {
		j.failf("-p/--pad is for cat columns")
	}
	s := stack{j: j}
	for _, name := range j.paths() {
		for in := s.open(name); in.next() != nil; {
			s.write(in)
		}
	}
}

func catColumns(j *job) {
	var inputs []*reader
	var parts [][]string
	for _, name := range j.paths() {
		in := j.open(name)
		inputs, parts = push(j, inputs, in), push(j, parts, in.headers)
	}
	if !j.Has("n") {
		j.out.names(parts...)
	}
	for {
		ended := 0
		for i, in := range inputs {
			parts[i] = in.next()
			if parts[i] == nil {
				parts[i], ended = make([]string, len(in.headers)), ended+1
			}
		}
		if ended == len(inputs) || ended > 0 && !j.Has("p") {
			return
		}
		j.out.row(parts...)
	}
}

var mergeCommand = subcommand{
	names: "merge", usage: "[FILE]...", summary: "Merge files that have the same columns and are sorted in the same way.",
	options: []tool.Option{selectOption, numericOption, reverseOption, uniqOption, pathsOption, pathColumnOption, sourceOption},
	run:     runMerge,
}

func runMerge(j *job) {
	s := stack{j: j}
	var inputs []*reader
	for _, name := range j.paths() {
		if in := s.open(name); in.next() != nil {
			inputs = push(j, inputs, in)
		}
	}
	if len(inputs) == 0 {
		return
	}
	o, unique := newOrdering(j, s.first.chosen("s").columns, j.Has("N"), j.Has("R")), j.Has("u")
	var last *ranked
	for len(inputs) > 0 {
		at, least := 0, o.rank(inputs[0].row, 0)
		for i, in := range inputs[1:] {
			if r := o.rank(in.row, 0); o.compare(&r, &least) < 0 {
				at, least = i+1, r
			}
		}
		if !unique || last == nil || o.compare(last, &least) != 0 {
			s.write(inputs[at])
		}
		if unique {
			o.drop(last)
			last = o.keep(least.row, 0)
		}
		if inputs[at].next() == nil {
			inputs = slices.Delete(inputs, at, at+1)
		}
	}
}

var joinCommand = subcommand{
	names: "join", usage: "COLUMNS1 FILE1 [COLUMNS2] FILE2", summary: "Pair the rows of two files that agree in the given columns.",
	options: []tool.Option{
		{Spec: "--inner", Help: "print only the pairs; the default"},
		{Spec: "--left", Help: "also print the first file's rows that have no partner"},
		{Spec: "--right", Help: "also print those of the second"},
		{Spec: "--full", Help: "also print those of both"},
		{Spec: "--semi", Help: "print just the first file's rows that have a partner"},
		{Spec: "--anti", Help: "print just the first file's rows that have none"},
		{Spec: "--cross", Help: "pair all rows; takes no COLUMNS"},
		{Spec: "-i, --ignore-case", Help: "ignore case"},
		{Spec: "--nulls", Help: "empty keys pair too"},
		{Spec: "-D, --drop-key=SIDE", Help: "leave out the key's columns: left, right, both or none"},
		{Spec: "-l, -L, --prefix-left=TEXT", Help: "put TEXT before the names of the first file's columns"},
		{Spec: "-r, -R, --prefix-right=TEXT", Help: "put TEXT before those of the second"},
		{Spec: "--default=TEXT", Help: "fill the cells of a missing partner with TEXT"},
	},
	notes: "By default a key that has the same names in both files is printed once, except with --full and -i.\n" +
		"Rows come in the order of the first file, or with --right of the second.",
	run: runJoin,
}

// joinSide is one of the files of a join.
type joinSide struct {
	*reader
	key, shown *selection
	names      []string
	missing    []string // stands in for a partner
}

func openJoinSides(j *job, kind string) [2]*joinSide {
	var sides [2]*joinSide
	columns := "!*"
	for i := range sides {
		if kind != "cross" && (i == 0 || len(j.Operands) > 1) {
			columns = j.take("COLUMNS")
		}
		in := j.open(j.take("FILE"))
		sides[i] = &joinSide{reader: in, key: in.selection(columns), shown: in.others()}
	}
	j.WantOperands(0, 0)
	if len(sides[0].key.columns) != len(sides[1].key.columns) {
		j.failf("the two selections must have the same number of columns")
	}
	drop := "none"
	if slices.Equal(sides[0].key.of(sides[0].headers), sides[1].key.of(sides[1].headers)) && !j.Has("i") && kind != "full" {
		drop = "right"
		if kind == "right" {
			drop = "left"
		}
	}
	drop = j.Choose("--drop-key", j.Value("D", drop), "left", "right", "both", "none")
	for i, s := range sides {
		if drop == "both" || drop == [...]string{"left", "right"}[i] {
			s.shown = s.others(s.key.columns...)
		}
		for _, name := range s.shown.of(s.headers) {
			s.names = push(j, s.names, j.Value([...]string{"L", "R"}[i], "")+name)
		}
		s.missing = slices.Repeat([]string{j.Value("default", "")}, len(s.headers))
	}
	return sides
}

// keyOf returns a row's key, and whether it can pair.
func (s *joinSide) keyOf(row []string, fold, nulls bool) (string, bool) {
	key := s.key.key(row)
	if fold {
		s.j.Meter.Room(len(key))
		key = strings.ToLower(key)
	}
	return key, nulls || slices.ContainsFunc(s.key.columns, func(i int) bool { return row[i] != "" })
}

func runJoin(j *job) {
	kind := j.Last("inner", "left", "right", "full", "semi", "anti", "cross")
	sides, fold, nulls := openJoinSides(j, kind), j.Has("i"), j.Has("nulls") || kind == "cross"
	streamed, held := sides[0], sides[1]
	write := func(a, b []string) { j.out.row(sides[0].shown.of(a), sides[1].shown.of(b)) }
	switch kind {
	case "semi", "anti":
		j.out.header(streamed.reader, streamed.headers)
	case "right":
		streamed, held = held, streamed
		write = func(b, a []string) { j.out.row(sides[0].shown.of(a), sides[1].shown.of(b)) }
		fallthrough
	default:
		j.out.header(streamed.reader, sides[0].names, sides[1].names)
	}
	rows, index := held.all(), map[string][]int{}
	for i, row := range rows {
		if key, ok := held.keyOf(row, fold, nulls); ok {
			j.Meter.Check()
			j.Meter.Alloc(80 + len(key))
			index[key] = append(index[key], i)
		}
	}
	paired := make([]bool, len(rows))
	for row := range streamed.rows() {
		key, _ := streamed.keyOf(row, fold, nulls) // one that cannot pair is not in the index
		switch partners := index[key]; {
		case kind == "semi" || kind == "anti":
			if (partners != nil) == (kind == "semi") {
				j.out.row(row)
			}
		case partners != nil:
			for _, i := range partners {
				write(row, rows[i])
				paired[i] = true
			}
		case kind == "left" || kind == "right" || kind == "full":
			write(row, held.missing)
		}
	}
	for i, row := range rows {
		if kind == "full" && !paired[i] {
			write(streamed.missing, row)
		}
	}
}
