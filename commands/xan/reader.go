package xan

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

const byteOrderMark = "\ufeff"

// reader reads the rows of a CSV file. Cells share the text that was read, so
// its memory is charged as churn: what a command keeps is what stays live.
type reader struct {
	j         *job
	name      string
	from      *tool.Reader
	delimiter byte
	special   [256]bool // the bytes that end a plain cell
	ragged    bool      // rows may differ in length

	headers []string // with -n, the indexes
	named   bool     // the file has a header row
	env     *moonblade.Env

	text           string // read and not yet parsed
	ended          bool
	row            []string
	again          bool // row is the first, and is data
	line, nextLine int
	index          int
}

// delimiterOf returns the delimiter that a file's extension stands for.
func delimiterOf(name string, fallback byte) byte {
	switch strings.ToLower(path.Ext(name)) {
	case ".tsv", ".tab":
		return '\t'
	case ".ssv", ".scsv":
		return ';'
	case ".psv":
		return '|'
	}
	return fallback
}

func (j *job) open(name string) *reader { return j.openCSV(name, !j.Has("n")) }

func (j *job) openCSV(name string, named bool) *reader {
	r := &reader{j: j, name: name, from: j.MustOpen(name), nextLine: 1, index: -1}
	if name == "-" {
		r.name = "<stdin>"
	}
	for !r.ended && len(r.text) < 4<<10 && strings.Count(r.text, "\n") < 2 {
		r.fill()
	}
	r.checkEncoding()
	if rest, ok := strings.CutPrefix(r.text, "sep="); ok && len(rest) > 1 && strings.Contains(",;\t|", rest[:1]) && strings.Contains("\r\n", rest[1:2]) {
		r.delimiter, r.text = rest[0], rest[1:] // as Excel writes
	} else {
		r.delimiter = delimiterOf(name, guessDelimiter(r.text, named))
	}
	r.setDelimiter(j.character("d", r.delimiter))
	if !r.parse() {
		return r
	}
	r.headers, r.named, r.again = j.keep(r.row), named, !named
	for i := range r.headers {
		if !named {
			r.headers[i] = strconv.Itoa(i)
		}
	}
	return r
}

func (r *reader) setDelimiter(delimiter byte) {
	r.delimiter = delimiter
	r.special[delimiter], r.special['\n'], r.special['\r'] = true, true, true
}

// parseRow reads an argument that is written as a row of CSV.
func (j *job) parseRow(text string) []string {
	r := &reader{j: j, name: "the list of names", text: text, ended: true, nextLine: 1}
	r.setDelimiter(',')
	r.parse()
	return r.row
}

func (r *reader) checkEncoding() {
	switch {
	case strings.HasPrefix(r.text, "\xff\xfe"), strings.HasPrefix(r.text, "\xfe\xff"):
		r.j.failf("%s: line 1: the file is UTF-16; convert it with iconv -f UTF-16 -t UTF-8", r.name)
	case strings.HasPrefix(r.text, "\x1f\x8b"):
		r.j.failf("%s: line 1: the file is compressed; read it through zcat", r.name)
	case strings.HasPrefix(r.text, "PK\x03\x04"):
		r.j.failf("%s: line 1: the file is a zip archive or a workbook, not CSV", r.name)
	}
	r.text = strings.TrimPrefix(r.text, byteOrderMark)
}

// guessDelimiter returns the delimiter that the first line has most of. If that
// line is data, and so may be prose, the next must have as many.
func guessDelimiter(text string, named bool) byte {
	const candidates = ",;\t"
	var counts [2][len(candidates)]int
	line, quoted, started := 0, false, false
	for i := 0; i < len(text) && line < 2; i++ {
		switch b := text[i]; {
		case b == '"':
			quoted = !quoted
		case quoted:
		case b != '\n' && b != '\r':
			if started = true; strings.IndexByte(candidates, b) >= 0 {
				counts[line][strings.IndexByte(candidates, b)]++
			}
		case started:
			line, started = line+1, false
		}
	}
	best := slices.Index(counts[0][:], slices.Max(counts[0][:]))
	if !named && line == 2 && counts[1][best] != counts[0][best] {
		return ','
	}
	return candidates[best]
}

// fill at least doubles the text, so that a long row is parsed only a few times.
func (r *reader) fill() {
	var more []byte
	for len(more) <= len(r.text) {
		chunk := r.from.Chunk()
		if r.ended = chunk == nil; r.ended {
			break
		}
		more = append(ordjson.Grow(r.j.Meter, more, len(chunk)), chunk...)
		if len(r.text) < 64<<10 {
			break
		}
	}
	if r.from.Err() != nil {
		r.j.Exit(r.j.FileError(r.name, r.from.Err()))
	}
	if r.ended {
		r.from.Close()
	}
	r.j.Meter.Churn(len(r.text) + len(more))
	r.text += string(more)
}

// place starts a message about the row being read.
func (r *reader) place() string {
	if r == nil {
		return ""
	}
	return fmt.Sprintf("%s: line %d: ", r.name, r.line)
}

func (r *reader) failf(format string, args ...any) {
	r.j.failf("%s%s", r.place(), fmt.Sprintf(format, args...))
}

// parse reads the next row that is not blank.
func (r *reader) parse() bool {
	for !r.ended || r.text != "" {
		r.j.Meter.Check()
		r.line = r.nextLine
		size, lines := r.scan()
		if size < 0 {
			r.fill()
			continue
		}
		raw := r.text[:size]
		r.text, r.nextLine = r.text[size:], r.nextLine+lines
		if r.row[0] != "" && r.row[0][0] > ' ' || !r.isBlank(raw) {
			return true
		}
	}
	r.row = nil
	return false
}

func (r *reader) isBlank(raw string) bool {
	for i := range len(raw) {
		if !r.special[raw[i]] && (raw[i] != ' ' || len(r.headers) == 1) {
			return false
		}
	}
	return true
}

// scan splits the first row into cells, and returns its size in bytes and in
// lines. The size is -1 if the text does not hold all of the row.
func (r *reader) scan() (size, lines int) {
	text := r.text
	r.row = r.row[:0]
	for i := 0; ; i++ {
		start, cell := i, ""
		if i < len(text) && text[i] == '"' {
			if cell, i = r.unquote(text, i); i < 0 {
				return -1, 0
			}
			start, lines = i, lines+strings.Count(cell, "\n")
		}
		for i < len(text) && !r.special[text[i]] {
			i++
		}
		if len(r.row) == cap(r.row) {
			r.j.Meter.Check()
			r.row = ordjson.Grow(r.j.Meter, r.row, 1)
		}
		switch r.row = append(r.row, cell+text[start:i]); {
		case i < len(text) && text[i] == r.delimiter:
		case i < len(text) && text[i] == '\n':
			return i + 1, lines + 1
		case i+1 >= len(text) && !r.ended:
			return -1, 0
		case strings.HasPrefix(text[i:], "\r\n"):
			return i + 2, lines + 1
		default:
			return min(i+1, len(text)), lines + 1
		}
	}
}

// unquote reads the quoted cell at i, and returns where it ends, or -1 if the text does not tell.
func (r *reader) unquote(text string, i int) (string, int) {
	start, doubled := i+1, false
	for i = start; ; i += 2 {
		n := strings.IndexByte(text[i:], '"')
		switch i += n; {
		case n < 0 && r.ended:
			r.failf("a quote is never closed")
		case n < 0 || i+1 == len(text) && !r.ended:
			return "", -1
		case i+1 < len(text) && text[i+1] == '"':
			doubled = true
		case doubled:
			r.j.Meter.Churn(i - start)
			return strings.ReplaceAll(text[start:i], `""`, `"`), i + 1
		default:
			return text[start:i], i + 1
		}
	}
}

// next returns the next row, which lasts until the next call, or nil at the end.
func (r *reader) next() []string {
	if r.again {
		r.again = false
	} else if !r.parse() {
		r.j.reading = nil
		return nil
	}
	if len(r.row) != len(r.headers) && !r.ragged {
		r.failf("the row has %d fields, but the first has %d (the delimiter is %q; see also xan fixlengths)", len(r.row), len(r.headers), r.delimiter)
	}
	r.index++
	if r.j.reading = r; r.env != nil {
		r.env.Row, r.env.Index = r.row, r.index
	}
	return r.row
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

// keep returns a lasting copy of a row.
func (j *job) keep(row []string) []string {
	j.Meter.Churn(16 * len(row))
	return slices.Clone(row)
}

// push is append under the budget.
func push[T any](j *job, items []T, more ...T) []T {
	return append(ordjson.Grow(j.Meter, items, len(more)), more...)
}
