package xan

import (
	"html"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

var fmtCommand = subcommand{
	names: "fmt", usage: "[FILE]", summary: "Print the rows in another dialect of CSV.",
	options: []tool.Option{
		{Spec: "-t, --out-delimiter=CHAR", Help: "the output's delimiter"},
		{Spec: "--tabs", Help: `the same as -t '\t'`},
		{Spec: "--crlf", Help: "end rows with CRLF"},
		{Spec: "--ascii", Help: "use ASCII's unit and record separators"},
		{Spec: "--quote=CHAR", Help: "quote with CHAR"},
		{Spec: "--quote-always", Help: "quote every cell"},
		{Spec: "--quote-never", Help: "quote none, even if the result is not valid"},
		{Spec: "--escape=CHAR", Help: "put CHAR before a quote in a cell, instead of doubling it"},
	},
	run: runFmt,
}

func runFmt(j *job) {
	in, delimiter, end := j.input(), j.out.delimiter, "\n"
	if j.Has("tabs") {
		delimiter = '\t'
	}
	if j.Has("crlf") {
		end = "\r\n"
	}
	if j.Has("ascii") {
		delimiter, end = 0x1f, "\x1e"
	}
	w := newWriter(j.out.Writer, j.character("t", delimiter))
	w.quote, w.end, w.always, w.never = j.character("quote", '"'), end, j.Has("quote-always"), j.Has("quote-never")
	w.escape, w.quoted['"'] = j.character("escape", w.quote), false
	w.quoted[w.quote] = true
	w.header(in, in.headers)
	for row := range in.rows() {
		w.row(row)
	}
}

var toCommand = subcommand{
	names: "to", usage: "FORMAT [FILE]", summary: "Convert to json, ndjson (or jsonl), md, html or txt.",
	options: []tool.Option{
		selectOption,
		{Spec: "--nulls", Help: "in JSON, write null for an empty cell"},
		{Spec: "--omit", Help: "in JSON, leave an empty cell out"},
		{Spec: "--strings=COLUMNS", Help: "in JSON, write these columns as strings"},
		{Spec: "--sample-size=N", Help: "has no effect: all rows decide a column's type"},
	},
	notes: "In JSON a column has numbers if all its cells are empty or numbers as JSON writes them, so 007 stays a string.\n" +
		"Not supported: npy and xlsx.",
	run: runTo,
}

func runTo(j *job) {
	format := j.take("FORMAT")
	convert, ok := map[string]func(*job, *reader, *selection){
		"json": toJSON, "ndjson": toNDJSON, "jsonl": toNDJSON, "md": toMarkdown, "html": toHTML, "txt": toText,
	}[format]
	if !ok {
		j.failf("the format '%s' is not supported; use json, ndjson, jsonl, md, html or txt", format)
	}
	in := j.input()
	convert(j, in, in.chosen("s"))
}

// isJSONNumber reports whether a cell is a number that JSON can hold as it is written.
func isJSONNumber(cell string) bool {
	digits := strings.TrimPrefix(cell, "-")
	if digits == "" || digits[0]-'0' > 9 || digits[len(digits)-1]-'0' > 9 || len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
		return false
	}
	_, ok := ordjson.Number(cell)
	return ok
}

func toObjects(j *job, in *reader, s *selection) []ordjson.Value {
	rows, textual := in.all(), make([]bool, len(in.headers))
	for _, i := range in.grouping("strings").columns {
		textual[i] = true
	}
	for _, i := range s.columns {
		textual[i] = textual[i] || slices.ContainsFunc(rows, func(row []string) bool {
			j.Meter.Check()
			return row[i] != "" && !isJSONNumber(row[i])
		})
	}
	var objects []ordjson.Value
	nulls, omit := j.Has("nulls"), j.Has("omit")
	for n, row := range rows {
		j.Meter.Check()
		object := ordjson.NewObject(j.Meter, len(s.columns))
		for _, i := range s.columns {
			value := ordjson.String(ordjson.Repair(j.Meter, row[i]))
			switch {
			case row[i] == "" && omit:
				continue
			case row[i] == "" && nulls:
				value = ordjson.Null()
			case row[i] != "" && !textual[i]:
				value, _ = ordjson.Number(row[i]) // it has been checked
			}
			object.Set(j.Meter, ordjson.Repair(j.Meter, in.headers[i]), value)
		}
		objects, rows[n] = push(j, objects, object.Value()), nil
	}
	return objects
}

func toJSON(j *job, in *reader, s *selection) {
	printer := ordjson.Printer{Meter: j.Meter, Pretty: true, Indent: "  "}
	printer.Print(j.out.Bytes, ordjson.ArrayOf(toObjects(j, in, s)...))
	j.out.Byte('\n')
}

func toNDJSON(j *job, in *reader, s *selection) {
	printer := ordjson.Printer{Meter: j.Meter}
	for _, object := range toObjects(j, in, s) {
		printer.Print(j.out.Bytes, object)
		j.out.Byte('\n')
	}
}

func toMarkdown(j *job, in *reader, s *selection) {
	escaper := strings.NewReplacer("|", `\|`, "<", `\<`, ">", `\>`, "\r\n", "<br>", "\n", "<br>")
	g := newGrid(j, len(s.columns), 3)
	g.add(s.of(in.headers), escaper.Replace)
	for row := range in.rows() {
		g.add(s.of(row), escaper.Replace)
	}
	for n, row := range g.rows {
		g.print(row, "| ", " | ", " |")
		if n == 0 {
			g.rule("-", "| ", " | ", " |")
		}
	}
}

func toHTML(j *job, in *reader, s *selection) {
	write := func(tag string, row []string) {
		j.out.String("    <tr>\n")
		for _, cell := range s.of(row) {
			j.Meter.Room(5 * len(cell))
			j.out.Printf("      <%s>%s</%s>\n", tag, html.EscapeString(cell), tag)
		}
		j.out.String("    </tr>\n")
	}
	j.out.String("<table>\n")
	if in.named {
		j.out.String("  <thead>\n")
		write("th", in.headers)
		j.out.String("  </thead>\n")
	}
	j.out.String("  <tbody>\n")
	for row := range in.rows() {
		write("td", row)
	}
	j.out.String("  </tbody>\n</table>\n")
}

func toText(j *job, in *reader, s *selection) {
	if len(s.columns) > 1 {
		j.failf("txt takes one column; choose it with -s")
	}
	for row := range in.rows() {
		j.out.Line(strings.Join(s.of(row), ""))
	}
}
