package sqlite

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

// format is how rows are printed.
type format struct {
	mode                    string
	columnEnd, rowEnd, null string
	headers, headersSet     bool
	table                   string // for the mode insert
	widths                  []int  // negative to align right
	wrap                    int
	wordWrap, quoted        bool
}

func (f *format) columnar() bool {
	return f.mode == "column" || f.mode == "table" || f.mode == "box" || f.mode == "markdown"
}

func (s *shell) printRows(stmt *sqlite3.Stmt) {
	if !stmt.Step() {
		return
	}
	names := make([]string, stmt.ColumnCount())
	for i := range names {
		names[i] = stmt.ColumnName(i)
	}
	if s.columnar() {
		s.printColumns(stmt, names)
		return
	}
	for first := true; first || stmt.Step(); first = false {
		s.c.Meter.Step()
		switch s.mode {
		case "json":
			s.printJSON(stmt, names, first)
		case "line":
			s.printLines(stmt, names, first)
		case "insert":
			s.printInsert(stmt, s.table, names, s.headers)
		default:
			if first && s.headers {
				s.printSeparated(len(names), "TH", func(i int) { s.printText([]byte(names[i])) })
			}
			s.printSeparated(len(names), "TD", func(i int) { s.printValue(stmt, i) })
		}
	}
	if s.mode == "json" {
		s.out.String("]\n")
	}
}

func (s *shell) printSeparated(count int, tag string, cell func(i int)) {
	if s.mode == "html" {
		s.out.String("<TR>")
		for i := range count {
			s.out.String("<" + tag + ">")
			cell(i)
			s.out.String("</" + tag + ">\n")
		}
		s.out.String("</TR>\n")
		return
	}
	for i := range count {
		cell(i)
		if i < count-1 {
			s.out.String(s.columnEnd)
		}
	}
	s.out.String(s.rowEnd)
}

// textOf returns a value as C sees it: up to the first NUL.
func textOf(stmt *sqlite3.Stmt, i int) []byte {
	text, _, _ := bytes.Cut(stmt.ColumnRawText(i), []byte{0})
	return text
}

func (s *shell) printValue(stmt *sqlite3.Stmt, i int) {
	switch kind := stmt.ColumnType(i); {
	case s.mode == "quote" && (kind != sqlite3.FLOAT || !math.IsInf(stmt.ColumnFloat(i), 0)):
		writeLiteral(s.out, stmt, i)
	case s.mode == "quote":
		writeCopy(s.out, textOf(stmt, i))
	case kind == sqlite3.NULL && s.mode == "csv":
		s.out.String(s.null)
	case kind == sqlite3.NULL:
		s.printText([]byte(s.null))
	default:
		s.printText(textOf(stmt, i))
	}
}

func (s *shell) printText(text []byte) {
	unusual := func(b byte) bool { return b <= ' ' || b >= 0x7f || b == '"' || b == '\'' }
	switch {
	case s.mode == "csv" && (len(text) == 0 || slices.ContainsFunc(text, unusual) || bytes.Contains(text, []byte(s.columnEnd))):
		writeQuoted(s.out, text, '"')
	case s.mode == "quote":
		writeQuoted(s.out, text, '\'')
	case s.mode == "tcl":
		writeCString(s.out, text)
	case s.mode == "html":
		for _, b := range text {
			if i := strings.IndexByte(`<>&"'`, b); i >= 0 {
				s.out.String([...]string{"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"}[i])
			} else {
				s.out.Byte(b)
			}
		}
	default:
		writeCopy(s.out, text)
	}
}

// writeCopy writes bytes of the engine's memory, which must not be handed on: it
// is unmapped when the command ends. A Writer copies what is smaller than its buffer.
func writeCopy(out *tool.Writer, text []byte) {
	for piece := range slices.Chunk(text, 8<<10) {
		out.Bytes(piece)
	}
}

func writeQuoted(out *tool.Writer, text []byte, quote byte) {
	out.Byte(quote)
	for _, b := range text {
		out.Byte(b)
		if b == quote {
			out.Byte(b)
		}
	}
	out.Byte(quote)
}

// writeCString writes a string as C spells it.
func writeCString(out *tool.Writer, text []byte) {
	out.Byte('"')
	for _, b := range text {
		switch i := strings.IndexByte("\"\\\t\n\r", b); {
		case i >= 0:
			out.Byte('\\')
			out.Byte(`"\tnr`[i])
		case b < ' ' || b > '~':
			out.Printf(`\%03o`, b)
		default:
			out.Byte(b)
		}
	}
	out.Byte('"')
}

// writeLiteral writes a value as SQL.
func writeLiteral(out *tool.Writer, stmt *sqlite3.Stmt, i int) {
	switch stmt.ColumnType(i) {
	case sqlite3.NULL:
		out.String("NULL")
	case sqlite3.INTEGER:
		out.Int(stmt.ColumnInt64(i))
	case sqlite3.FLOAT:
		out.String(exactly(stmt.ColumnFloat(i)))
	case sqlite3.BLOB:
		out.String("X'")
		_, _ = hex.NewEncoder(out).Write(stmt.ColumnRawBlob(i)) // a Writer does not fail
		out.Byte('\'')
	default:
		writeQuoted(out, textOf(stmt, i), '\'')
	}
}

// exactly writes a number with 20 digits, which read back as the same number. The
// last are those that Debian's sqlite3 gets from arithmetic in 80 bits.
func exactly(x float64) string {
	switch {
	case math.IsInf(x, 0):
		return strings.Replace(strconv.FormatFloat(math.Copysign(1, x), 'g', 1, 64), "1", "1e999", 1)
	case x == 0:
		return "0.0"
	case x < 0:
		return "-" + exactly(-x)
	}
	_, tail, _ := strings.Cut(strconv.FormatFloat(x, 'e', 30, 64), "e")
	exponent, _ := strconv.Atoi(tail)
	rest, ten := new(big.Float).SetPrec(64).SetFloat64(x), big.NewFloat(10)
	for range -exponent {
		rest.Mul(rest, ten)
	}
	rest.Quo(rest, new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)))
	var digits string
	for range 20 {
		digit, _ := rest.Int64()
		digits += strconv.FormatInt(min(digit, 9), 10)
		rest.Mul(rest.Sub(rest, big.NewFloat(float64(min(digit, 9)))), ten)
	}
	point, suffix := exponent+1, ""
	if exponent < -4 || exponent >= 20 {
		point, suffix = 1, "e"+tail
	} else if exponent < 0 {
		point, digits = 1, strings.Repeat("0", -exponent)+digits
	}
	fraction := (digits + "0")[point:]
	return digits[:point] + "." + fraction[:1] + strings.TrimRight(fraction[1:], "0") + suffix
}

func (s *shell) printJSON(stmt *sqlite3.Stmt, names []string, first bool) {
	if first {
		s.out.String("[{")
	} else {
		s.out.String(",\n{")
	}
	for i, name := range names {
		if i > 0 {
			s.out.Byte(',')
		}
		quote.WriteJSON(s.out.String, name)
		s.out.Byte(':')
		switch stmt.ColumnType(i) {
		case sqlite3.NULL:
			s.out.String("null")
		case sqlite3.INTEGER, sqlite3.FLOAT:
			writeLiteral(s.out, stmt, i)
		default:
			quote.WriteJSON(s.out.String, stmt.ColumnText(i))
		}
	}
	s.out.Byte('}')
}

func (s *shell) printLines(stmt *sqlite3.Stmt, names []string, first bool) {
	width := 5
	for _, name := range names {
		width = max(width, len(name))
	}
	if !first {
		s.out.String(s.rowEnd)
	}
	for i, name := range names {
		s.out.Repeat(' ', width-len(name))
		s.out.String(name + " = ")
		s.printValue(stmt, i)
		s.out.String(s.rowEnd)
	}
}

func (s *shell) printInsert(stmt *sqlite3.Stmt, table string, names []string, named bool) {
	s.out.String("INSERT INTO " + table)
	if named {
		quoted := make([]string, len(names))
		for i, name := range names {
			quoted[i] = identifier(name)
		}
		s.out.String("(" + strings.Join(quoted, ",") + ")")
	}
	s.out.String(" VALUES(")
	for i := range names {
		if i > 0 {
			s.out.Byte(',')
		}
		switch kind := stmt.ColumnType(i); {
		case kind == sqlite3.TEXT:
			s.printOnOneLine(textOf(stmt, i))
		case kind == sqlite3.FLOAT && math.Abs(stmt.ColumnFloat(i)) < 1<<63 && stmt.ColumnFloat(i) == math.Trunc(stmt.ColumnFloat(i)):
			s.out.Printf("%d.0", int64(stmt.ColumnFloat(i)))
		default:
			writeLiteral(s.out, stmt, i)
		}
	}
	s.out.String(");\n")
}

// printOnOneLine writes a string as SQL that no change of line endings can harm.
func (s *shell) printOnOneLine(text []byte) {
	if !bytes.ContainsAny(text, "\r\n") {
		writeQuoted(s.out, text, '\'')
		return
	}
	s.c.Meter.Room(16 * len(text))
	var tail string
	for _, end := range []struct{ char, letter, octal, code string }{{"\r", `\r`, `\015`, "13"}, {"\n", `\n`, `\012`, "10"}} {
		if !bytes.Contains(text, []byte(end.char)) {
			continue
		}
		mark := end.letter
		for n := -1; bytes.Contains(text, []byte(mark)); n++ {
			s.c.Meter.Check()
			if n < 0 {
				mark = end.octal
			} else {
				mark = "(" + end.letter + strconv.Itoa(n) + ")"
			}
		}
		s.out.String("replace(")
		text, tail = bytes.ReplaceAll(text, []byte(end.char), []byte(mark)), tail+",'"+mark+"',char("+end.code+"))"
	}
	writeQuoted(s.out, text, '\'')
	s.out.String(tail)
}

// identifier quotes a name unless it is a plain word.
func identifier(name string) string {
	plain := name != "" && name[0] > '9' && !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf || r == '$' || !isWordByte(byte(r)) })
	if plain && !strings.Contains(keywords, " "+strings.ToUpper(name)+" ") {
		return name
	}
	return quoteName(name)
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

const keywords = " ABORT ACTION ADD AFTER ALL ALTER ALWAYS ANALYZE AND AS ASC ATTACH AUTOINCREMENT BEFORE BEGIN BETWEEN BY CASCADE CASE CAST" +
	" CHECK COLLATE COLUMN COMMIT CONFLICT CONSTRAINT CREATE CROSS CURRENT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP DATABASE DEFAULT" +
	" DEFERRABLE DEFERRED DELETE DESC DETACH DISTINCT DO DROP EACH ELSE END ESCAPE EXCEPT EXCLUDE EXCLUSIVE EXISTS EXPLAIN FAIL FILTER FIRST" +
	" FOLLOWING FOR FOREIGN FROM FULL GENERATED GLOB GROUP GROUPS HAVING IF IGNORE IMMEDIATE IN INDEX INDEXED INITIALLY INNER INSERT INSTEAD" +
	" INTERSECT INTO IS ISNULL JOIN KEY LAST LEFT LIKE LIMIT MATCH MATERIALIZED NATURAL NO NOT NOTHING NOTNULL NULL NULLS OF OFFSET ON OR" +
	" ORDER OTHERS OUTER OVER PARTITION PLAN PRAGMA PRECEDING PRIMARY QUERY RAISE RANGE RECURSIVE REFERENCES REGEXP REINDEX RELEASE RENAME" +
	" REPLACE RESTRICT RETURNING RIGHT ROLLBACK ROW ROWS SAVEPOINT SELECT SET TABLE TEMP TEMPORARY THEN TIES TO TRANSACTION TRIGGER" +
	" UNBOUNDED UNION UNIQUE UPDATE USING VACUUM VALUES VIEW VIRTUAL WHEN WHERE WINDOW WITH WITHOUT "
