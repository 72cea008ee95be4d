package xan

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/csvread"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

const byteOrderMark = "\ufeff"

// reader reads the rows of a CSV file.
type reader struct {
	j         *job
	name      string
	csv       *csvread.Reader
	delimiter byte
	ragged    bool // rows may differ in length

	headers []string // with -n, the indexes
	named   bool     // the file has a header row
	env     *moonblade.Env

	row   []string
	again bool // row is the first, and is data
	index int
}

func (j *job) open(name string) *reader { return j.openCSV(name, !j.Has("n")) }

func (j *job) openCSV(name string, named bool) *reader {
	r := &reader{j: j, name: name, index: -1}
	if name == "-" {
		r.name = "<stdin>"
	}
	file := j.MustOpen(name)
	r.csv = csvread.New(j.Meter, "", func() []byte {
		chunk := file.Chunk()
		if file.Err() != nil {
			j.Exit(j.FileError(r.name, file.Err()))
		}
		if chunk == nil {
			file.Close()
		}
		return chunk
	})
	r.csv.OnFault = r.onFault
	if err := r.csv.CheckIsText(); err != nil {
		j.failf("%s: line 1: %s", r.name, err)
	}
	r.delimiter = j.character("d", r.csv.FindDelimiter(csvread.DelimiterOf(name), named)[0])
	r.csv.Use(csvread.Dialect{Delimiter: string([]byte{r.delimiter})})
	r.row = r.csv.Next()
	if r.row == nil {
		return r
	}
	r.headers, r.named, r.again = j.keep(r.row), named, !named
	for i := range r.headers {
		if !named {
			r.headers[i] = strconv.Itoa(i)
		}
	}
	if named && isPaddedTitle(r.headers) {
		j.Errorf("warning: %sonly the first column has a name; if this row is a title, drop it with tail -n +%d", r.place(), r.csv.Line+1)
	}
	return r
}

// isPaddedTitle reports whether a row looks like a spreadsheet's title: one cell, and empty ones up to the table's width.
func isPaddedTitle(row []string) bool {
	return len(row) > 2 && row[0] != "" && !slices.ContainsFunc(row[1:], func(cell string) bool { return cell != "" })
}

// onFault lets text after a closing quote pass, as the real xan does.
func (r *reader) onFault(_ int, err error) {
	if errors.Is(err, csvread.ErrOpenQuote) {
		r.failf("%s", err)
	}
}

// parseRow reads an argument that is written as a row of CSV.
func (j *job) parseRow(text string) []string {
	r := &reader{j: j, name: "the list of names", csv: csvread.New(j.Meter, text, nil)}
	r.csv.OnFault = r.onFault
	return r.csv.Next()
}

// place starts a message about the row being read.
func (r *reader) place() string {
	if r == nil {
		return ""
	}
	return fmt.Sprintf("%s: line %d: ", r.name, r.csv.Line)
}

func (r *reader) failf(format string, args ...any) {
	r.j.failf("%s%s", r.place(), fmt.Sprintf(format, args...))
}

// next returns the next row, which lasts until the next call, or nil at the end.
func (r *reader) next() []string {
	r.j.forget()
	if !r.again {
		r.row = r.csv.Next()
	}
	r.again = false
	if r.row == nil {
		r.j.reading = nil
		return nil
	}
	if len(r.row) != len(r.headers) && !r.ragged {
		r.failLength()
	}
	r.index++
	r.j.reading = r
	if r.env != nil {
		r.env.Row, r.env.Index = r.row, r.index
	}
	return r.row
}

func (r *reader) failLength() {
	advice := "see also xan fixlengths"
	if len(r.headers) == 1 {
		advice = fmt.Sprintf("if this is the header, drop the title above it with tail -n +%d", r.csv.Line)
	}
	r.failf("the row has %d fields, but the first has %d (the delimiter is %q; %s)", len(r.row), len(r.headers), r.delimiter, advice)
}

func (r *reader) rows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for row := r.next(); row != nil && yield(row); row = r.next() {
		}
	}
}

// all returns the rows that are left.
func (r *reader) all() [][]string {
	var rows [][]string
	for row := range r.rows() {
		rows = push(r.j, rows, r.j.keep(row))
	}
	return rows
}

// keep returns a lasting copy of a row, which is charged until it is dropped.
func (j *job) keep(row []string) []string {
	j.Meter.Alloc(rowSize(row))
	text, kept := strings.Join(row, ""), make([]string, len(row))
	if len(row) == 1 {
		text = strings.Clone(text) // Join returned the cell itself
	}
	for i, cell := range row {
		kept[i], text = text[:len(cell)], text[len(cell):]
	}
	return kept
}

// drop gives back the charge for a row that keep returned.
func (j *job) drop(row []string) { j.Meter.Free(rowSize(row)) }

func rowSize(row []string) (size int) {
	for _, cell := range row {
		size += 16 + len(cell)
	}
	return size
}

// push is append under the budget.
func push[T any](j *job, items []T, more ...T) []T {
	return append(ordjson.Grow(j.Meter, items, len(more)), more...)
}
