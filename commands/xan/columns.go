package xan

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
)

var selectCommand = subcommand{
	names: "select", usage: "COLUMNS [FILE]", summary: "Print the given columns, in the given order.",
	options: []tool.Option{{Spec: "-e, --evaluate", Help: "the operand is a list of expressions, as for map"}, evaluateFileOption},
	notes:   selectionNotes,
	run: func(j *job) {
		if j.Last("e", "f") == "" {
			text, in := j.take("COLUMNS"), j.input()
			printColumns(j, in, in.selection(text))
			return
		}
		source, in := j.expression(), j.input()
		columns := j.env(in).CompileColumns(source)
		j.out.header(in, columns.Names)
		var cells []string
		for range in.rows() {
			cells = columns.Append(cells[:0])
			j.out.row(cells)
		}
	},
}

var dropCommand = subcommand{
	names: "drop", usage: "COLUMNS [FILE]", summary: "Print all columns but those given.", notes: selectionNotes,
	run: func(j *job) {
		text, in := j.take("COLUMNS"), j.input()
		printColumns(j, in, in.others(in.selection(text).columns...))
	},
}

func printColumns(j *job, in *reader, s *selection) {
	j.out.header(in, s.of(in.headers))
	for row := range in.rows() {
		j.out.row(s.of(row))
	}
}

var renameCommand = subcommand{
	names: "rename", usage: "NAMES [FILE]", summary: "Rename columns, or with -n add a header. NAMES is a row of CSV.",
	options: []tool.Option{
		selectOption,
		{Spec: "-p, --prefix=TEXT", Help: "put TEXT before each name; takes no NAMES"},
		{Spec: "-x, --suffix=TEXT", Help: "put TEXT after each name; takes no NAMES"},
		{Spec: "-S, --slugify", Help: "make the names fit for expressions; takes no NAMES"},
		{Spec: "-f, --force", Help: tool.Unsupported},
	},
	run: runRename,
}

func runRename(j *job) {
	names := ""
	if j.Last("p", "x", "S") == "" {
		names = j.take("NAMES")
	}
	in := j.input()
	s := in.chosen("s")
	headers := j.keep(in.headers)
	for _, i := range s.columns {
		if j.Has("S") {
			headers[i] = slug(headers[i])
		}
		j.Meter.Alloc(len(headers[i]) + len(j.Value("p", "")) + len(j.Value("x", "")))
		headers[i] = j.Value("p", "") + headers[i] + j.Value("x", "")
	}
	if j.Last("p", "x", "S") == "" {
		headers = renamed(j, in, s, names)
	}
	j.out.names(headers)
	for row := range in.rows() {
		j.out.row(row)
	}
}

func slug(name string) string {
	words := strings.FieldsFunc(moonblade.Unaccent(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	return strings.Join(words, "_")
}

// renamed returns the headers, with the names in a row of CSV for those selected.
func renamed(j *job, in *reader, s *selection, row string) []string {
	names, headers := j.parseRow(row), j.keep(in.headers)
	if len(names) != len(s.columns) {
		j.failf("got %d names for %d columns", len(names), len(s.columns))
	}
	for n, i := range s.columns {
		headers[i] = names[n]
	}
	return headers
}

var enumCommand = subcommand{
	names: "enum", usage: "[FILE]", summary: "Put a column that numbers the rows first.",
	options: []tool.Option{
		{Spec: "-c, --column-name=NAME", Help: "name it NAME, not index"},
		{Spec: "-S, --start=N", Help: "count from N, not 0"},
		{Spec: "-B, --byte-offset", Help: tool.Unsupported},
	},
	run: func(j *job) {
		in, start := j.input(), j.number("S", 0)
		j.out.header(in, []string{j.Value("c", "index")}, in.headers)
		for row := range in.rows() {
			j.out.row([]string{strconv.Itoa(start + in.index)}, row)
		}
	},
}

var mapCommand = subcommand{
	names: "map", usage: "EXPRESSIONS [FILE]", summary: "Add columns, as in 'a + b as sum, upper(c) as C'.",
	options: []tool.Option{
		{Spec: "-O, --overwrite", Help: "replace a column that has the name already"},
		evaluateFileOption, parallelOption, threadsOption,
	},
	notes: expressionNotes,
	run:   runMap,
}

// placeColumns returns the headers with new names added, or with -O in the place of their namesakes, and where each name is.
func placeColumns(j *job, in *reader, names []string) (headers []string, places []int) {
	headers = j.keep(in.headers)
	for _, name := range names {
		j.Meter.Check()
		i := slices.Index(in.headers, name)
		if i < 0 || !j.Has("O") {
			i, headers = len(headers), append(headers, name)
		}
		places = append(places, i)
	}
	return headers, places
}

func runMap(j *job) {
	source, in := j.expression(), j.input()
	columns := j.env(in).CompileColumns(source)
	headers, places := placeColumns(j, in, columns.Names)
	j.out.header(in, headers)
	out, cells := j.keep(headers), []string(nil)
	for row := range in.rows() {
		copy(out, row)
		cells = columns.Append(cells[:0])
		for n, i := range places {
			out[i] = cells[n]
		}
		j.out.row(out)
	}
}

var renameOption = tool.Option{Spec: "-r, --rename=NAMES", Help: "give the columns these names"}

// renamedBy returns the headers as -r changes them.
func renamedBy(j *job, in *reader, s *selection) []string {
	if names, ok := j.Lookup("r"); ok {
		return renamed(j, in, s, names)
	}
	return j.keep(in.headers)
}

var transformCommand = subcommand{
	names: "transform", usage: "COLUMNS EXPRESSION [FILE]", summary: "Replace cells with an expression, in which _ is the cell.",
	options: []tool.Option{renameOption, evaluateFileOption, parallelOption, threadsOption},
	notes:   expressionNotes,
	run: func(j *job) {
		text, source, in := j.take("COLUMNS"), j.expression(), j.input()
		s, env := in.selection(text), j.env(in)
		expr, out := env.Compile(source, true), j.keep(in.headers)
		j.out.header(in, renamedBy(j, in, s))
		for row := range in.rows() {
			copy(out, row)
			for _, i := range s.columns {
				env.Column, env.Input = i, moonblade.Text(row[i])
				out[i] = expr().Cell(j.scratch)
			}
			j.out.row(out)
		}
	},
}
