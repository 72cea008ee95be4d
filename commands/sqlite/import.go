package sqlite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// importer is one run of .import. It reads CSV as forgivingly as the real program, which encoding/csv does not.
type importer struct {
	c                   *tool.Call
	r                   *tool.Reader
	file, table, schema string
	columnEnd, rowEnd   byte
	quotes, verbose     bool
	skip, line          int

	data []byte // the fields of a row, joined
	ends []int
}

func (s *shell) importFile(args []string) error {
	im := &importer{c: s.c, line: 1}
	if err := im.parse(s.format, args); err != nil {
		return err
	}
	var err error
	if im.r, err = s.c.Open(s.c.Path(im.file)); err != nil {
		return fmt.Errorf("cannot open \"%s\"", im.file)
	}
	defer im.r.Close()
	if bytes.HasPrefix(im.r.Peek(), []byte("\xef\xbb\xbf")) {
		im.r.Skip(3)
	}
	for ; im.skip > 0 && im.row(); im.skip-- {
	}
	columns, err := im.columns(s.db)
	if err != nil {
		return err
	}
	insert, _, err := s.db.Prepare("INSERT INTO " + im.target() + " VALUES(?" + strings.Repeat(",?", columns-1) + ")")
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }() // its errors have been reported
	own := s.db.GetAutocommit()
	if own {
		if err := s.db.Exec("BEGIN"); err != nil {
			return err
		}
	}
	status := im.insertRows(insert, s.out)
	if own && !s.db.GetAutocommit() {
		err = s.db.Exec("COMMIT")
	}
	return cmp.Or(im.r.Err(), err, error(status))
}

func (im *importer) parse(f format, args []string) error {
	var operands []string
	for ; len(args) > 0; args = args[1:] {
		switch option := optionName(args[0]); {
		case option == "":
			operands = append(operands, args[0])
		case option == "csv":
			f.mode, f.columnEnd, f.rowEnd = option, ",", "\n"
		case option == "ascii":
			f.mode, f.columnEnd, f.rowEnd = option, "\x1f", "\x1e"
		case option == "v":
			im.verbose = true
		case option == "skip" && len(args) > 1:
			args, im.skip = args[1:], number(args[1])
		case option == "schema" && len(args) > 1:
			args, im.schema = args[1:], args[1]
		default:
			return unknownOption(args[0])
		}
	}
	if f.mode == "csv" && f.rowEnd == "\r\n" {
		f.rowEnd = "\n"
	}
	switch {
	case len(operands) != 2:
		return errors.New("usage: .import [--csv|--ascii] [--skip N] FILE TABLE")
	case strings.HasPrefix(operands[0], "|"):
		return errors.New("importing from a command is not supported: pipe it to /dev/stdin")
	case len(f.columnEnd) != 1:
		return errors.New("multi-character column separators not allowed for import")
	case len(f.rowEnd) != 1:
		return errors.New("multi-character row separators not allowed for import")
	}
	im.file, im.table, im.columnEnd, im.rowEnd, im.quotes = operands[0], operands[1], f.columnEnd[0], f.rowEnd[0], f.mode != "ascii"
	return nil
}

func (im *importer) target() string {
	if im.schema != "" {
		return quoteName(im.schema) + "." + quoteName(im.table)
	}
	return quoteName(im.table)
}

// columns counts the table's columns. A table that is missing is made from the first row.
func (im *importer) columns(db *database) (int, error) {
	db.loadFTS()
	existing, err := db.column("SELECT name FROM pragma_table_info(?,nullif(?,''))", im.table, im.schema)
	if err != nil || len(existing) > 0 {
		return len(existing), err
	}
	if !im.row() {
		im.c.Eprintf("%s: empty file\n", im.file)
		return 0, reported(1)
	}
	im.c.Meter.Alloc(4*len(im.data) + 128*len(im.ends))
	names, uses := make([]string, len(im.ends)), map[string]int{}
	for i := range names {
		names[i] = cmp.Or(string(im.field(i)), "?")
		uses[strings.ToLower(names[i])]++
	}
	var renamed []string
	var definition strings.Builder
	for i, name := range names {
		if uses[strings.ToLower(name)] > 1 {
			name += "_" + strconv.Itoa(i+1)
			renamed = append(renamed, quoteName(names[i])+" to "+quoteName(name))
		}
		if i > 0 && i%4 == 0 {
			definition.WriteString(",\n ")
		} else if i > 0 {
			definition.WriteString(", ")
		}
		definition.WriteString(quoteName(name) + " TEXT")
	}
	if renamed != nil {
		im.c.Eprintf("Columns renamed during .import %s due to duplicates:\n%s\n", im.file, strings.Join(renamed, ",\n"))
	}
	return len(names), db.Exec("CREATE TABLE " + im.target() + "(\n" + definition.String() + ")\n")
}

// insertRows returns the code with which the last row failed, or 0.
func (im *importer) insertRows(insert *sqlite3.Stmt, out *tool.Writer) (status reported) {
	columns, added, failed := insert.BindCount(), 0, 0
	for line := im.line; im.row(); line = im.line {
		im.c.Meter.Step()
		if found := len(im.ends); found < columns {
			im.c.Eprintf("%s:%d: expected %d columns but found %d - filling the rest with NULL\n", im.file, line, columns, found)
		} else if found > columns {
			im.c.Eprintf("%s:%d: expected %d columns but found %d - extras ignored\n", im.file, line, columns, found)
		}
		err := insert.ClearBindings()
		for i := 0; i < min(columns, len(im.ends)) && err == nil; i++ {
			err = insert.BindRawText(i+1, im.field(i))
		}
		if status, err = 0, cmp.Or(err, insert.Exec()); err != nil {
			f := newFailure(err, "", true)
			im.c.Eprintf("%s:%d: INSERT failed: %s\n", im.file, line, f.text)
			status = reported(f.code)
			failed++
		} else {
			added++
		}
	}
	if im.verbose {
		out.Printf("Added %d rows with %d errors using %d lines of input\n", added, failed, im.line-1)
	}
	return status
}

func (im *importer) field(i int) []byte {
	if i == 0 {
		return im.data[:im.ends[0]]
	}
	return im.data[im.ends[i-1]:im.ends[i]]
}

// row reads a row, and reports whether there was one.
func (im *importer) row() bool {
	text := im.r.Line(im.rowEnd)
	if text == nil {
		return false
	}
	im.data, im.ends = budget.Grow(im.c.Meter, im.data[:0], len(text), 1), im.ends[:0]
	for more := true; more; {
		if im.quotes && len(text) > 0 && text[0] == '"' {
			text, more = im.quotedField(text[1:])
		} else if end := bytes.IndexByte(text, im.columnEnd); end >= 0 {
			im.data, text = append(im.data, text[:end]...), text[end+1:]
		} else {
			im.data, more = append(im.data, im.withoutEnd(text)...), false
		}
		im.ends = append(budget.Grow(im.c.Meter, im.ends, 1, 8), len(im.data))
	}
	if len(text) > 0 && text[len(text)-1] == im.rowEnd {
		im.line++
	}
	return true
}

func (im *importer) withoutEnd(text []byte) []byte {
	if line := tool.Chomp(text, im.rowEnd); len(line) < len(text) {
		return tool.Chomp(line, '\r')
	}
	return text
}

// quotedField reads on from an opening quote, through further lines if need be.
func (im *importer) quotedField(text []byte) (rest []byte, more bool) {
	for start := im.line; ; {
		before, after, found := bytes.Cut(text, []byte{'"'})
		switch im.data = append(im.data, before...); {
		case !found:
			if len(text) > 0 && text[len(text)-1] == im.rowEnd {
				im.line++
			}
			if text = im.r.Line(im.rowEnd); text == nil {
				im.c.Eprintf("%s:%d: unterminated \"-quoted field\n", im.file, start)
				return nil, false
			}
			im.data = budget.Grow(im.c.Meter, im.data, len(text), 1)
		case len(im.withoutEnd(after)) == 0:
			return after, false
		case after[0] == im.columnEnd:
			return after[1:], true
		case after[0] == '"':
			im.data, text = append(im.data, '"'), after[1:]
		default:
			im.c.Eprintf("%s:%d: unescaped \" character\n", im.file, im.line)
			im.data, text = append(im.data, '"'), after
		}
	}
}
