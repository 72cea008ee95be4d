package xan

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
)

var separatorOption = tool.Option{Spec: "-s, --sep, --separator=TEXT", Help: "the values in a cell are separated by TEXT, not |"}

func (j *job) separator(option string) string {
	separator := j.Value(option, "|")
	if separator == "" {
		j.failf("the separator cannot be empty")
	}
	return separator
}

var explodeCommand = subcommand{
	names: "explode", usage: "COLUMNS [FILE]", summary: "Print a row for each of the values in a cell.",
	options: []tool.Option{
		separatorOption, renameOption,
		{Spec: "-S, --singularize", Help: "put the columns' names in the singular"},
		{Spec: "-D, --drop-empty", Help: "leave out the rows whose values are empty"},
	},
	run: runExplode,
}

func runExplode(j *job) {
	text, in := j.take("COLUMNS"), j.input()
	s, separator, dropEmpty := in.selection(text), j.separator("s"), j.Has("D")
	headers := renamedBy(j, in, s)
	for _, i := range s.columns {
		if stem, ok := strings.CutSuffix(headers[i], "ies"); ok && j.Has("S") {
			headers[i] = stem + "y"
		} else if j.Has("S") {
			headers[i] = strings.TrimSuffix(headers[i], "s")
		}
	}
	j.out.header(in, headers)
	for row := range in.rows() {
		rests := s.of(row)
		for more := true; more; {
			j.Meter.Check()
			going, empty := 0, true
			for n, i := range s.columns {
				row[i], rests[n], more = strings.Cut(rests[n], separator)
				if more {
					going++
				}
				empty = empty && row[i] == ""
			}
			more = going > 0
			if more && going < len(rests) {
				in.failf("the selected cells differ in their number of values")
			}
			if !empty || !dropEmpty {
				j.out.row(row)
			}
		}
	}
}

var implodeCommand = subcommand{
	names: "implode", usage: "COLUMNS [FILE]", summary: "Merge adjacent rows that differ only in the given columns.",
	options: []tool.Option{
		separatorOption, renameOption,
		{Spec: "-P, --pluralize", Help: "put the columns' names in the plural"},
		{Spec: "--cmp=COLUMNS", Help: "compare only these columns"},
	},
	run: runImplode,
}

func runImplode(j *job) {
	text, in := j.take("COLUMNS"), j.input()
	s, separator := in.selection(text), j.Value("s", "|")
	by, headers := in.others(s.columns...), renamedBy(j, in, s)
	if j.Has("cmp") {
		by = in.chosen("cmp")
	}
	for _, i := range s.columns {
		if stem, ok := strings.CutSuffix(headers[i], "y"); ok && j.Has("P") {
			headers[i] = stem + "ies"
		} else if j.Has("P") {
			headers[i] += "s"
		}
	}
	j.out.header(in, headers)
	joined := make([][]byte, len(s.columns))
	for row := in.next(); row != nil; {
		first := j.keep(row)
		key := by.key(first)
		for ; row != nil && by.key(row) == key; row = in.next() {
			for n, i := range s.columns {
				joined[n] = push(j, push(j, joined[n], []byte(separator)...), []byte(row[i])...)
			}
		}
		j.drop(first)
		for n, i := range s.columns {
			j.scratch.Alloc(len(joined[n]))
			first[i], joined[n] = string(joined[n][len(separator):]), joined[n][:0]
		}
		j.out.row(first)
	}
}

var flatmapCommand = subcommand{
	names: "flatmap", usage: "EXPRESSION NAME [FILE]", summary: "Print a row for each item that an expression yields, in a new column.",
	options: []tool.Option{
		{Spec: "-r, --replace=COLUMN", Help: "put the new column in place of this one, which _ stands for"},
		evaluateFileOption, parallelOption, threadsOption,
	},
	notes: "NAME is left out if the expression ends in 'as NAME'. " + expressionNotes,
	run:   runFlatmap,
}

func runFlatmap(j *job) {
	source := j.expression()
	name, named := moonblade.NameOf(j.Meter, source)
	if !named {
		name = j.take("NAME")
	}
	in := j.input()
	env, out, at := j.env(in), j.keep(in.headers), len(in.headers)
	if j.Has("r") {
		at = in.column(j.Value("r", ""))
	} else {
		out = append(out, "")
	}
	expr := env.CompileColumns(source)
	out[at] = name
	if len(expr.Names) != 1 {
		j.failf("expected one expression")
	}
	j.out.header(in, out)
	for row := range in.rows() {
		out[at] = ""
		copy(out, row)
		env.Input = moonblade.Text(out[at])
		if v := expr.First(); v.Truthy() {
			for _, item := range v.Items() {
				out[at] = item.Cell(j.scratch)
				j.out.row(out)
			}
		}
	}
}

var transposeCommand = subcommand{
	names: "transpose t", usage: "[FILE]", summary: "Swap rows and columns.",
	run: func(j *job) {
		j.WantOperands(0, 1)
		in := j.openCSV(j.Inputs()[0], true)
		rows := slices.Insert(in.all(), 0, in.headers)
		j.Meter.Alloc(40 * len(rows))
		out := make([]string, len(rows))
		for i := range in.headers {
			for n, row := range rows {
				out[n] = row[i]
			}
			j.out.row(out)
		}
	},
}

var fixlengthsCommand = subcommand{
	names: "fixlengths", usage: "[FILE]", summary: "Pad the rows to the length of the longest.",
	options: []tool.Option{
		{Spec: "-l, --length=N", Help: "pad or cut them to N cells"},
		{Spec: "-H, --trust-header", Help: "pad or cut them to the length of the header"},
		{Spec: "--default=TEXT", Help: "pad with TEXT"},
	},
	run: runFixlengths,
}

func runFixlengths(j *job) {
	in := j.input()
	in.ragged = true
	rows, length := in.all(), len(in.headers)
	for _, row := range rows {
		for n := len(row); n > length && !j.Has("H"); n-- {
			if row[n-1] != "" {
				length = n
			}
		}
	}
	length = j.number("l", length)
	if length == 0 && j.Has("l") {
		j.failf("the length must be at least 1")
	}
	j.Meter.Alloc(min(length, 1<<40) * 16)
	padding := slices.Repeat([]string{j.Value("default", "")}, length)
	if in.named {
		rows = slices.Insert(rows, 0, in.headers)
	}
	for _, row := range rows {
		n := min(len(row), length)
		j.out.row(row[:n], padding[n:])
	}
}
