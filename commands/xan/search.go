package xan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
)

var searchCommand = subcommand{
	names: "search", usage: "PATTERN [FILE]", summary: "Print the rows in which some cell holds a text.",
	options: []tool.Option{
		{Spec: "-e, --exact", Help: "the cell must be the text"},
		{Spec: "-r, --regex", Help: "PATTERN is a regular expression"},
		{Spec: "-E, --empty", Help: "look for empty cells; takes no PATTERN"},
		{Spec: "-N, --non-empty", Help: "look for cells that are not empty; takes no PATTERN"},
		{Spec: "-i, --ignore-case", Help: "ignore case"},
		{Spec: "-v, --invert-match", Help: "print the other rows"},
		selectOption,
		{Spec: "-A, --all", Help: "all the selected cells must match"},
		{Spec: "-f, --flag=NAME", Help: "print all rows, with a column that says which match"},
		{Spec: "-c, --count=NAME", Help: "add a column that counts the matches"},
		{Spec: "--left", Help: "with -c, print the rows that have none too"},
		{Spec: "-R, --replace=TEXT", Help: "print all rows, with TEXT for each match; with -r, $1 is a group"},
		{Spec: "-l, --limit=N", Help: "stop after N rows"},
		{Spec: "-P, --add-pattern=PATTERN", Help: "look for this too"},
		{Spec: "--patterns=FILE", Help: "look for each line of FILE; takes no PATTERN"},
		{Spec: "--pattern-column=COLUMN", Help: "that file is CSV, and the patterns are in this column"},
		parallelOption, threadsOption,
		{Spec: "-u, --url-prefix", Help: tool.Unsupported},
		{Spec: "-B, --breakdown", Help: tool.Unsupported},
		{Spec: "-U, --unique-matches=NAME", Help: tool.Unsupported},
		{Spec: "--overlapping", Help: tool.Unsupported},
		{Spec: "--replacement-column=COLUMN", Help: tool.Unsupported},
	},
	run: runSearch,
}

// listed returns the lines of a file, or if column is not empty, that column's cells.
func (j *job) listed(name, column string) []string {
	var items []string
	if column == "" {
		for line := range strings.Lines(j.mustRead(name)) {
			line = strings.TrimRight(line, "\r\n")
			if line != "" {
				items = push(j, items, line)
			}
		}
		return items
	}
	in := j.openCSV(name, true)
	i := in.column(column)
	for row := range in.rows() {
		items = push(j, items, j.keep(row[i:i+1])...)
	}
	return items
}

// searchPattern returns one text or regex that stands for all the patterns.
func searchPattern(j *job) moonblade.Value {
	patterns := j.Values("P")
	switch {
	case j.Has("E"):
		return moonblade.Regex(j.Meter, `\A\z`, false)
	case j.Has("N"):
		return moonblade.Regex(j.Meter, `(?s-u)\A.+\z`, false)
	case j.Has("patterns"):
		patterns = append(patterns, j.listed(j.Value("patterns", ""), j.Value("pattern-column", ""))...)
	default:
		patterns = append(patterns, j.take("PATTERN"))
	}
	if len(patterns) == 0 {
		j.failf("%s has no patterns", j.Value("patterns", ""))
	}
	if len(patterns) == 1 && j.Last("e", "r", "i") == "" {
		return moonblade.Text(patterns[0])
	}
	for i, pattern := range patterns {
		j.Meter.Alloc(4 * len(pattern))
		if !j.Has("r") {
			patterns[i] = moonblade.EscapeRegex(pattern)
		}
	}
	pattern := strings.Join(patterns, "|")
	if j.Has("e") {
		pattern = `\A(?:` + pattern + `)\z`
	}
	return moonblade.Regex(j.Meter, pattern, j.Has("i"))
}

func runSearch(j *job) {
	pattern, in := searchPattern(j), j.input()
	by := in.chosen("s")
	if j.Has("R") {
		replaceMatches(j, in, by, pattern)
		return
	}
	all, invert, flags, counts := j.Has("A"), j.Has("v"), j.Values("f"), j.Values("c")
	everyRow := j.Has("f") || j.Has("left")
	j.out.header(in, in.headers, flags, counts)
	for left := j.number("l", math.MaxInt); left > 0 && in.next() != nil; {
		cells := by.of(in.row)
		found := slices.ContainsFunc(cells, func(cell string) bool { return pattern.Matches(j.scratch, cell) != all }) != all != invert
		if !found && !everyRow {
			continue
		}
		for i := range flags {
			flags[i] = strconv.FormatBool(found)
		}
		for i := range counts {
			n := 0
			for _, cell := range cells {
				n += pattern.Count(j.scratch, cell)
			}
			counts[i] = strconv.Itoa(n)
		}
		j.out.row(in.row, flags, counts)
		left--
	}
}

func replaceMatches(j *job, in *reader, by *selection, pattern moonblade.Value) {
	if other := j.Last("v", "A", "f", "c", "l"); other != "" {
		j.failf("-R/--replace cannot be used with -%s", other)
	}
	with := j.Value("R", "")
	if !j.Has("r") && j.Last("e", "i", "E", "N", "P", "patterns") != "" {
		with = strings.ReplaceAll(with, "$", "$$") // the pattern became a regex, but has no groups
	}
	j.out.header(in, in.headers)
	for row := range in.rows() {
		for _, i := range by.columns {
			row[i] = pattern.Replace(j.scratch, row[i], with)
		}
		j.out.row(row)
	}
}
