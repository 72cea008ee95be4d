package xan

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

var fromCommand = subcommand{
	names: "from", usage: "[FILE]", summary: "Convert json, ndjson (or jsonl), md, txt or raw to CSV.",
	options: []tool.Option{
		{Spec: "-f, --format=FORMAT", Help: "the format, if the file's extension does not tell"},
		{Spec: "--sort-keys", Help: "put the columns in the order of their names"},
		{Spec: "--single-object", Help: "an object is one row, and not a row for each key"},
		{Spec: "--key-column=NAME", Help: "for an object, name the column of the keys so, not key"},
		{Spec: "--value-column=NAME", Help: "and that of the values so, not value"},
		{Spec: "-c, --column=NAME", Help: "for txt and raw, name the column so"},
		{Spec: "--sample-size=N", Help: "has no effect: all records decide the columns"},
		{Spec: "--root=PATH", Help: tool.Unsupported},
		{Spec: "--model=JSON", Help: tool.Unsupported},
	},
	notes: "A nested object becomes columns such as user.name; an array stays JSON. Of Markdown, the first table is read.\n" +
		"Not supported: spreadsheets, parquet, toml, npy and tar.",
	run: runFrom,
}

func runFrom(j *job) {
	j.WantOperands(0, 1)
	name := j.Inputs()[0]
	switch format := j.Value("f", strings.TrimPrefix(path.Ext(name), ".")); format {
	case "":
		j.failf("cannot tell the format; give it with -f/--format")
	case "json", "ndjson", "jsonl":
		fromJSON(j, decodeAll(j, name), format == "json")
	case "md", "markdown":
		fromMarkdown(j, j.mustRead(name))
	case "txt":
		text := j.mustRead(name)
		j.out.names([]string{j.Value("c", "line")})
		for line := range strings.Lines(text) {
			j.out.row([]string{strings.TrimRight(line, "\r\n")})
		}
	case "raw":
		text := j.mustRead(name)
		j.out.names([]string{j.Value("c", "value")})
		j.out.row([]string{text})
	default:
		j.failf("the format '%s' is not supported; use json, ndjson, jsonl, md, txt or raw", format)
	}
}

func decodeAll(j *job, name string) []ordjson.Value {
	text := j.mustRead(name)
	decoder := ordjson.Decoder{Meter: j.Meter, Fill: func() (piece string) {
		piece, text = text, ""
		return piece
	}}
	var values []ordjson.Value
	for {
		v, err := decoder.Next()
		if errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			j.failf("invalid JSON input: %s", err)
		}
		values = push(j, values, v)
	}
}

func jsonCell(j *job, v ordjson.Value) string {
	if v.IsNull() || v.Kind() == ordjson.KindString {
		return v.Str()
	}
	return string((&ordjson.Printer{Meter: j.scratch}).Append(nil, v))
}

// flatten calls f on each value within v that is no object, with its dotted path.
func flatten(j *job, v ordjson.Value, name string, f func(name string, v ordjson.Value)) {
	j.Meter.Check()
	if v.Object() == nil {
		f(name, v)
		return
	}
	if name != "" {
		name += "."
	}
	for _, m := range v.Members() {
		j.scratch.Alloc(len(name) + len(m.Key))
		flatten(j, m.Value, name+m.Key, f) // the decoder has capped the depth
	}
}

func fromJSON(j *job, records []ordjson.Value, document bool) {
	switch {
	case !document || len(records) != 1 || j.Has("single-object"):
	case records[0].Array() != nil:
		records = records[0].Items()
	case records[0].Object() != nil:
		j.out.names([]string{j.Value("key-column", "key"), j.Value("value-column", "value")})
		for _, m := range records[0].Members() {
			j.out.row([]string{m.Key, jsonCell(j, m.Value)})
			j.forget()
		}
		return
	}
	if len(records) == 0 || slices.ContainsFunc(records, func(v ordjson.Value) bool { return v.Array() == nil }) {
		printRecords(j, records)
		return
	}
	for _, record := range records { // arrays are rows already
		j.scratch.Alloc(32 * len(record.Items()))
		var row []string
		for _, v := range record.Items() {
			row = append(row, jsonCell(j, v))
		}
		j.out.row(row)
		j.forget()
	}
}

func printRecords(j *job, records []ordjson.Value) {
	var names []string
	places := map[string]int{}
	for _, record := range records {
		flatten(j, record, "", func(name string, _ ordjson.Value) {
			if _, known := places[name]; !known {
				j.Meter.Alloc(64 + len(name))
				places[name], names = 0, push(j, names, name)
			}
		})
		j.forget()
	}
	if j.Has("sort-keys") {
		slices.Sort(names)
	}
	for i, name := range names {
		places[name] = i
		if name == "" {
			names[i] = j.Value("value-column", "value")
		}
	}
	j.out.names(names)
	row := j.keep(names)
	for _, record := range records {
		clear(row)
		flatten(j, record, "", func(name string, v ordjson.Value) { row[places[name]] = jsonCell(j, v) })
		j.out.row(row)
		j.forget()
	}
}

func fromMarkdown(j *job, text string) {
	var header []string
	inside := false
	for line := range strings.Lines(text) {
		j.Meter.Check()
		line = strings.TrimSpace(line)
		switch isRow := strings.Contains(line, "|"); {
		case inside && !isRow:
			return
		case inside:
			row := slices.Clone(header)
			clear(row[copy(row, markdownCells(j, line)):])
			j.out.row(row)
		case isRow && header != nil && strings.Trim(line, "|-: ") == "":
			j.out.names(header)
			inside = true
		case isRow:
			header = markdownCells(j, line)
		default:
			header = nil
		}
	}
	if !inside {
		j.failf("the input has no table")
	}
}

func markdownCells(j *job, line string) []string {
	j.Meter.Room(2*len(line) + 32*strings.Count(line, "|"))
	unescaper := strings.NewReplacer("\x00", "|", `\<`, "<", `\>`, ">", "<br>", "\n")
	line = strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(line, `\|`, "\x00"), "|"), "|")
	var cells []string
	for cell := range strings.SplitSeq(line, "|") {
		j.Meter.Check()
		cells = append(cells, unescaper.Replace(strings.TrimSpace(cell)))
	}
	return cells
}
