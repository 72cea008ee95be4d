package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/vbash-dev/vbash/commands/internal/csvread"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// importer is one run of .import.
type importer struct {
	c                   *tool.Call
	rows                *csvread.Reader
	file, table, schema string
	dialect             csvread.Dialect
	verbose             bool
	skip                int
}

func isModeOption(arg string) bool { return optionName(arg) == "csv" || optionName(arg) == "ascii" }

func (s *shell) importFile(args []string) error {
	im := &importer{c: s.c}
	if err := im.parse(s.format, args); err != nil {
		return err
	}
	// The real program keeps the row separator that it took for a file in the current mode.
	if s.mode == "csv" && s.rowEnd == "\r\n" && !slices.ContainsFunc(args, isModeOption) {
		s.rowEnd = "\n"
	}
	file, err := s.openInput(im.file)
	if err != nil {
		return fmt.Errorf("cannot open \"%s\"", im.file)
	}
	defer file.Close()
	im.rows = csvread.New(s.c.Meter, "", file.Chunk)
	if err := im.rows.CheckIsText(); err != nil {
		return fmt.Errorf("%s: %w", im.file, err)
	}
	im.rows.Use(im.dialect)
	im.rows.OnFault = im.warn
	for im.skip > 0 && im.rows.Next() != nil {
		im.skip--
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
	return cmp.Or(file.Err(), err, error(status))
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
	case len(f.columnEnd) != 1:
		return errors.New("multi-character column separators not allowed for import")
	case len(f.rowEnd) != 1:
		return errors.New("multi-character row separators not allowed for import")
	}
	im.file, im.table = operands[0], operands[1]
	im.dialect = csvread.Dialect{Delimiter: f.columnEnd, RowEnd: f.rowEnd[0], NoQuotes: f.mode == "ascii", KeepStrayQuotes: true, KeepBlankRows: true}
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
	header := im.rows.Next()
	if header == nil {
		im.c.Eprintf("%s: empty file\n", im.file)
		return 0, reported(1)
	}
	names, uses := make([]string, len(header)), map[string]int{}
	for i := range names {
		im.c.Meter.Alloc(4*len(header[i]) + 128)
		names[i] = cmp.Or(header[i], "?")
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
	for row := im.rows.Next(); row != nil; row = im.rows.Next() {
		line := im.rows.Line
		im.c.Meter.Step()
		if found := len(row); found < columns {
			im.c.Eprintf("%s:%d: expected %d columns but found %d - filling the rest with NULL\n", im.file, line, columns, found)
		} else if found > columns {
			im.c.Eprintf("%s:%d: expected %d columns but found %d - extras ignored\n", im.file, line, columns, found)
		}
		err := insert.ClearBindings()
		for i := 0; i < min(columns, len(row)) && err == nil; i++ {
			err = insert.BindText(i+1, row[i])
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
		out.Printf("Added %d rows with %d errors using %d lines of input\n", added, failed, im.rows.Lines)
	}
	return status
}

func (im *importer) warn(line int, fault error) {
	if errors.Is(fault, csvread.ErrOpenQuote) {
		im.c.Eprintf("%s:%d: unterminated \"-quoted field\n", im.file, line)
	} else {
		im.c.Eprintf("%s:%d: unescaped \" character\n", im.file, line)
	}
}
