package xan

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var (
	outDirOption   = tool.Option{Spec: "-O, --out-dir=DIR", Help: "write the files in DIR, which is created if need be"}
	filenameOption = tool.Option{Spec: "-f, --filename=TEMPLATE", Help: "name the files so, not {}.csv"}
)

// writePart writes the file that the template names for label.
func writePart(j *job, in *reader, label string, s *selection, rows [][]string) {
	template, dir := j.Value("f", "{}.csv"), j.Value("O", ".")
	if !strings.Contains(template, "{}") {
		j.failf("the template of the file names must have {} in it")
	}
	if err := vfs.MkdirAll(j.Ctx, j.FS, j.Path(dir), fs.ModePerm&^j.Umask); err != nil {
		j.Exit(j.FileError(dir, err))
	}
	name := path.Join(dir, strings.Replace(template, "{}", label, 1))
	file, err := j.Create(name, false)
	if err != nil {
		j.Exit(j.FileError(name, err))
	}
	defer file.Close()
	w := newWriter(file, outputDelimiter(name))
	w.header(in, s.of(in.headers))
	for _, row := range rows {
		w.row(s.of(row))
	}
}

func refuseOutput(j *job) {
	if j.Has("o") {
		j.failf("there is no single output; use -O/--out-dir")
	}
}

var splitCommand = subcommand{
	names: "split", usage: "[FILE]", summary: "Write the rows to several files, named for the index of their first row.",
	options: []tool.Option{
		{Spec: "-S, --size=N", Help: "so many rows to a file, not 4096"},
		{Spec: "-c, --chunks=N", Help: "make at most N files, named 0, 1 and so on"},
		outDirOption, filenameOption,
	},
	run: runSplit,
}

func runSplit(j *job) {
	refuseOutput(j)
	size, chunks := j.number("S", 4096), j.number("c", 1)
	if size == 0 || chunks == 0 {
		j.failf("the size and the number of chunks must be at least 1")
	}
	in := j.input()
	rows, label, step := in.all(), 0, size
	if j.Has("c") {
		size, step = max((len(rows)+chunks-1)/chunks, 1), 1
	}
	for part := range slices.Chunk(rows, size) {
		writePart(j, in, strconv.Itoa(label), in.others(), part)
		label += step
	}
}

var partitionCommand = subcommand{
	names: "partition", usage: "COLUMN [FILE]", summary: "Write the rows to a file for each value of a column.",
	options: []tool.Option{
		outDirOption, filenameOption,
		{Spec: "-p, --prefix-length=N", Help: "use only the first N bytes of the value"},
		{Spec: "--drop", Help: "leave the column out"},
		{Spec: "-C, --case-sensitive", Help: "do not put the names in lower case"},
		{Spec: "-S, --sorted", Help: "has no effect"},
	},
	notes: "A name keeps only letters, digits, _ and -. Values that would share one get _1, _2 and so on.",
	run:   runPartition,
}

func runPartition(j *job) {
	refuseOutput(j)
	text, in := j.take("COLUMN"), j.input()
	column, shown, most := in.column(text), in.others(), j.number("p", 1<<40)
	if j.Has("drop") {
		shown = in.others(column)
	}
	parts := newGroups[[][]string](&selection{j: j, columns: []int{0}})
	for row := range in.rows() {
		g, _ := parts.find([]string{row[column][:min(most, len(row[column]))]})
		g.value = push(j, g.value, j.keep(row))
	}
	used := map[string]int{}
	for _, g := range parts.list {
		stem := fileLabel(g.row[0], j.Has("C"))
		label := stem
		for ; used[label] > 0; used[stem]++ {
			label = stem + "_" + strconv.Itoa(used[stem])
		}
		used[label]++
		writePart(j, in, label, shown, g.value)
	}
}

func fileLabel(value string, keepCase bool) string {
	label := strings.Map(func(r rune) rune {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-':
			return -1
		case keepCase:
			return r
		}
		return unicode.ToLower(r)
	}, value[:min(len(value), 200)])
	if label == "" {
		return "empty"
	}
	return label
}
