// Package csvread reads CSV as people save it, under the budget. Unlike encoding/csv it
// takes any line end, keeps the bytes of a cell as they are, and finds the delimiter.
package csvread

import (
	"errors"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// The faults that a Reader tells its OnFault of.
var (
	ErrOpenQuote  = errors.New("a quote is never closed")
	ErrStrayQuote = errors.New("text follows a closing quote")
)

// Dialect says how a text is cut into rows and cells.
type Dialect struct {
	Delimiter string // one character
	RowEnd    byte   // 0 means LF, CR or both
	NoQuotes  bool   // a quote is a character like any other
	// KeepStrayQuotes takes a quote that text follows as a part of the cell, which goes
	// on. Otherwise it closes the quotes, and the text is added to the cell.
	KeepStrayQuotes bool
	KeepBlankRows   bool // otherwise a row of nothing but delimiters and spaces is skipped
}

// Reader reads rows. Their cells share the text that was read, which is charged only
// until it has been parsed: a caller that keeps a cell copies it.
type Reader struct {
	// OnFault is told of a badly quoted cell. If it returns, reading goes on.
	OnFault func(line int, err error)
	Line    int // on which the last row starts
	Lines   int // how many line ends have been read

	m       *budget.Meter
	dialect Dialect
	special [256]bool // the bytes that may end a plain cell
	more    func() []byte
	text    string // read and not yet parsed
	charged int
	row     []string
	width   int // of the first row
	faults  []fault
}

type fault struct {
	line int
	err  error
}

// New returns a reader of text, and then of what more returns until that is nil. more may be nil.
func New(m *budget.Meter, text string, more func() []byte) *Reader {
	r := &Reader{m: m, text: text, more: more, OnFault: func(int, error) {}}
	for r.more != nil && len(r.text) < 4<<10 && strings.Count(r.text, "\n") < 2 {
		r.fill()
	}
	r.text = strings.TrimPrefix(r.text, "\ufeff")
	r.Use(Dialect{Delimiter: ","})
	return r
}

// Use sets the dialect.
func (r *Reader) Use(d Dialect) {
	r.dialect, r.special = d, [256]bool{}
	r.special[d.Delimiter[0]] = true
	if d.RowEnd == 0 {
		r.special['\n'], r.special['\r'] = true, true
	} else {
		r.special[d.RowEnd] = true
	}
}

// CheckIsText says what the file is instead, if it starts as one of those that are taken for CSV
// by mistake. Call it before the first row is read.
func (r *Reader) CheckIsText() error {
	switch {
	case strings.HasPrefix(r.text, "\xff\xfe"), strings.HasPrefix(r.text, "\xfe\xff"):
		return errors.New("the file is UTF-16; convert it with iconv -f UTF-16 -t UTF-8")
	case strings.HasPrefix(r.text, "\x1f\x8b"):
		return errors.New("the file is compressed; read it through zcat")
	case strings.HasPrefix(r.text, "PK\x03\x04"):
		return errors.New("the file is a zip archive or a workbook, not CSV")
	}
	return nil
}

// fill reads on. It at least doubles a long text, so that a long row is parsed only a few times.
func (r *Reader) fill() {
	mark := r.m.Held()
	var fresh []byte
	for len(fresh) == 0 || len(r.text) >= 64<<10 && len(fresh) <= len(r.text) {
		chunk := r.more()
		if chunk == nil {
			r.more = nil
			break
		}
		if fresh == nil && len(r.text) < 64<<10 {
			fresh = chunk // It is the only one, so it need not outlast the next.
			break
		}
		fresh = budget.Append(r.m, fresh, chunk)
	}
	r.m.Alloc(len(r.text) + len(fresh))
	r.text += string(fresh)
	r.m.FreeTo(mark)
	r.m.Free(r.charged)
	r.charged = 2 * len(r.text) // a cell with doubled quotes is a copy
	r.m.Alloc(r.charged)
}

// Next returns the next row, which lasts until the next call, or nil at the end.
func (r *Reader) Next() []string {
	for r.more != nil || r.text != "" {
		r.m.Poll()
		r.Line = r.Lines + 1
		size, lines := r.scan()
		if size < 0 {
			r.fill()
			continue
		}
		raw := r.text[:size]
		r.text, r.Lines = r.text[size:], r.Lines+lines
		for _, f := range r.faults {
			r.OnFault(f.line, f.err)
		}
		if r.dialect.KeepBlankRows || r.row[0] != "" && r.row[0][0] > ' ' || !r.isBlank(raw) {
			if r.width == 0 {
				r.width = len(r.row)
			}
			return r.row
		}
	}
	r.m.Free(r.charged)
	r.charged = 0
	return nil
}

// isBlank reports whether a row holds nothing. In a file of one column, spaces are a value.
func (r *Reader) isBlank(raw string) bool {
	filler := r.dialect.Delimiter + "\r\n"
	if r.width != 1 {
		filler += " "
	}
	return strings.Trim(raw, filler) == ""
}

// scan splits the first row into cells, and returns its size in bytes and in
// lines. The size is -1 if the text does not hold all of the row.
func (r *Reader) scan() (size, lines int) {
	text, delimiter := r.text, r.dialect.Delimiter
	r.row, r.faults = r.row[:0], r.faults[:0]
	if size := r.scanPlain(); size > 0 {
		return size, 1
	}
	for i := 0; ; i += len(delimiter) {
		quoted := ""
		if i < len(text) && text[i] == '"' && !r.dialect.NoQuotes {
			quoted, i = r.unquote(i, r.Line+lines)
			if i < 0 {
				return -1, 0
			}
			lines += strings.Count(quoted, "\n")
		}
		start := i
		i = r.plainEnd(i)
		if len(r.row) == cap(r.row) {
			r.row = budget.Grow(r.m, r.row, 1, 16)
		}
		rest, plain := text[i:], text[start:i]
		switch {
		case rest != "" && rest[0] == delimiter[0]:
			r.row = append(r.row, joined(quoted, plain))
			continue
		case r.more != nil && (rest == "" || rest == "\r"):
			return -1, 0
		case rest == "":
			r.row = append(r.row, joined(quoted, plain))
			return i, lines
		case strings.HasPrefix(rest, "\r\n") && r.dialect.RowEnd == 0:
			i++
		}
		r.row = append(r.row, joined(quoted, strings.TrimSuffix(plain, "\r")))
		return i + 1, lines + 1
	}
}

// scanPlain is scan for the usual row: a short line with no quotes, and no more cells than
// an earlier one. For any other it returns 0.
func (r *Reader) scanPlain() (size int) {
	const longest = 4 << 10
	if r.dialect.RowEnd != 0 || len(r.dialect.Delimiter) > 1 {
		return 0
	}
	text, delimiter := r.text[:min(len(r.text), longest)], r.dialect.Delimiter[0]
	row, cells, start := r.row[:cap(r.row)], 0, 0
	for i := range len(text) {
		c := text[i]
		if !r.special[c] {
			continue
		}
		if cells == len(row) || c == '\r' || text[start] == '"' {
			break
		}
		row[cells] = text[start:i]
		cells, start = cells+1, i+1
		if c != delimiter {
			r.row = row[:cells]
			return start
		}
	}
	return 0
}

// joined is quoted+plain, but makes no call for a cell without quotes.
func joined(quoted, plain string) string {
	if quoted == "" {
		return plain
	}
	return quoted + plain
}

// plainEnd returns the place of the first delimiter or row end from i on.
func (r *Reader) plainEnd(i int) int {
	for text, delimiter := r.text, r.dialect.Delimiter; i < len(text); i++ {
		if r.special[text[i]] && (len(delimiter) == 1 || text[i] != delimiter[0] || strings.HasPrefix(text[i:], delimiter)) {
			break
		}
	}
	return i
}

// unquote reads the quoted cell at start, and returns where it ends, or -1 if the text does not tell.
func (r *Reader) unquote(start, line int) (cell string, end int) {
	text := r.text[start+1:]
	for i := 0; ; {
		r.m.Check()
		n := strings.IndexByte(text[i:], '"')
		if r.more != nil && (n < 0 || len(text)-i-n < 3) {
			return "", -1
		}
		if n < 0 {
			r.note(line, ErrOpenQuote)
			return strings.ReplaceAll(text, `""`, `"`), len(r.text)
		}
		i += n + 1
		after := text[i:]
		if strings.HasPrefix(after, `"`) {
			i++
			continue
		}
		if after != "" && !r.special[after[0]] && !strings.HasPrefix(after, "\r\n") {
			r.note(line+strings.Count(text[:i], "\n"), ErrStrayQuote)
			if r.dialect.KeepStrayQuotes {
				continue
			}
		}
		return strings.ReplaceAll(text[:i-1], `""`, `"`), start + 1 + i
	}
}

// note keeps a fault until its row is whole, since a row may be scanned more than once.
func (r *Reader) note(line int, err error) {
	r.faults = append(budget.Grow(r.m, r.faults, 1, 24), fault{line, err})
}
