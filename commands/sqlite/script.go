package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// readScript runs statements and dot commands, and returns 1 if any failed.
func (s *shell) readScript(r *tool.Reader) (status int) {
	defer r.Close()
	var sql []byte
	var scan scanner
	defer func() { s.c.Meter.Free(cap(sql)) }()
	start := 0
	for number := 1; status == 0 || !s.bail; number++ {
		line := r.Line('\n')
		text := tool.Chomp(tool.Chomp(line, '\n'), '\r')
		switch {
		case line == nil:
			if scan.begun {
				status = max(status, s.statements(sql, start))
			}
			return status
		case !scan.begun && scan.closer == "" && bytes.IndexAny(text, ".#") == 0:
			s.echoLine(text)
			if text[0] == '.' {
				status = max(status, min(s.dot(string(text)), 1))
			}
			continue
		case len(sql) == 0:
			text, start = bytes.TrimLeft(text, " \t"), number
		}
		sql = append(append(budget.Grow(s.c.Meter, sql, len(text)+1, 1), text...), '\n')
		scan.feed(text)
		if scan.complete() {
			status = max(status, s.statements(sql, start))
			sql, scan = sql[:0], scanner{}
		} else if !scan.begun && scan.closer == "" {
			s.echoLine(tool.Chomp(sql, '\n'))
			sql = sql[:0]
		}
	}
	return status
}

func (s *shell) echoLine(text []byte) {
	if s.echo {
		s.out.Bytes(text)
		s.out.Byte('\n')
	}
}

// statements runs the SQL that starts on a line of a script.
func (s *shell) statements(sql []byte, line int) int {
	defer s.endOnce()
	sql = tool.Chomp(sql, '\n')
	s.echoLine(sql)
	start := s.c.Now()
	f := s.execute(string(sql))
	if s.timer {
		s.c.Out.Printf("Run Time: real %.3f user 0.000000 sys 0.000000\n", s.c.Now().Sub(start).Seconds())
	}
	switch {
	case f == nil && s.changes:
		s.out.Printf("changes: %d   total_changes: %d\n", s.db.Changes(), s.db.TotalChanges())
	case f != nil && f.stepping:
		s.c.Eprintf("Runtime error near line %d: %s\n", line, f)
		return 1
	case f != nil:
		s.c.Eprintf("Parse error near line %d: %s\n", line, f)
		return 1
	}
	return 0
}

// scanner follows SQL a line at a time, to tell when a statement has ended.
type scanner struct {
	begun   bool
	closer  string // what ends the open string, name or comment
	words   string // the first of this statement, while they could be CREATE TEMP TRIGGER
	trigger bool   // only "; END;" ends this statement
	recent  [2]string
	ended   bool
}

func (s *scanner) complete() bool { return s.ended && s.closer == "" }

func isWordByte(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '_' || b == '$' || b >= 0x80
}

func (s *scanner) feed(line []byte) {
	for len(line) > 0 {
		n := 1
		switch b := line[0]; {
		case s.closer != "":
			n = bytes.Index(line, []byte(s.closer))
			if n < 0 {
				return
			}
			n, s.closer = n+len(s.closer), ""
		case b <= ' ':
		case bytes.HasPrefix(line, []byte("--")):
			return
		case bytes.HasPrefix(line, []byte("/*")):
			n, s.closer = 2, "*/"
		case b == '\'' || b == '"' || b == '`' || b == '[':
			s.closer = strings.Replace(string(rune(b)), "[", "]", 1)
			s.token("?")
		case isWordByte(b):
			for n < len(line) && isWordByte(line[n]) {
				n++
			}
			s.word(line[:n])
		case b == ';':
			s.token(";")
		default:
			s.token("?")
		}
		line = line[n:]
	}
}

func (s *scanner) word(text []byte) {
	for _, keyword := range []string{"CREATE", "TEMP", "TEMPORARY", "TRIGGER", "END"} {
		if len(text) == len(keyword) && strings.EqualFold(string(text), keyword) {
			s.token(keyword)
			return
		}
	}
	s.token("?")
}

func (s *scanner) token(token string) {
	if token == ";" && (!s.trigger || s.recent == [2]string{";", "END"}) {
		*s = scanner{begun: true, ended: true}
		return
	}
	s.begun, s.ended, s.recent = true, false, [2]string{s.recent[1], token}
	if !s.trigger && !strings.HasSuffix(s.words, "?") && len(s.words) < 32 {
		s.words += token
		s.trigger = s.words == "CREATETRIGGER" || s.words == "CREATETEMPTRIGGER" || s.words == "CREATETEMPORARYTRIGGER"
	}
}

// failure is an error of a statement.
type failure struct {
	text     string
	code     int
	stepping bool
	context  string // shows where in the statement it lies
}

func (f *failure) Error() string {
	if f.code > 1 {
		return fmt.Sprintf("%s (%d)%s", f.text, f.code, f.context)
	}
	return f.text + f.context
}

func newFailure(err error, sql string, stepping bool) *failure {
	f := &failure{text: message(err), code: 1, stepping: stepping}
	if code := sqlite3.ErrorCode(0); errors.As(err, &code) {
		f.code = int(code)
	}
	if e, ok := errors.AsType[*sqlite3.Error](err); ok && e.SQL() != "" && len(e.SQL()) <= len(sql) {
		f.context = pointAt(sql, len(sql)-len(e.SQL()))
	}
	return f
}

// pointAt shows the part of a statement around an offset, and marks the place.
func pointAt(sql string, offset int) string {
	for offset > 50 || offset > 0 && !utf8.RuneStart(sql[0]) {
		sql, offset = sql[1:], offset-1
	}
	end := min(len(sql), 78)
	for end < len(sql) && end > 0 && !utf8.RuneStart(sql[end]) {
		end--
	}
	shown := strings.NewReplacer("\n", " ", "\t", " ", "\r", " ").Replace(sql[:end])
	if offset < 25 {
		return fmt.Sprintf("\n  %s\n  %*s^--- error here", shown, offset, "")
	}
	return fmt.Sprintf("\n  %s\n  %*serror here ---^", shown, offset-14, "")
}

// execute runs statements and prints their rows, until one fails.
func (s *shell) execute(sql string) (f *failure) {
	db := s.open()
	s.c.Meter.Alloc(len(sql))
	defer s.c.Meter.Free(len(sql))
	db.guard(func() {
		for sql != "" && f == nil {
			s.c.Meter.Step()
			first := strings.TrimLeft(sql, " \t\r\n")
			sql, f = s.executeFirst(first)
			if f != nil && strings.Contains(strings.ToLower(f.text), "no such module: fts5") && db.loadFTS() {
				sql, f = s.executeFirst(first)
			}
		}
	})
	return f
}

func (s *shell) executeFirst(sql string) (rest string, f *failure) {
	db := s.db
	stmt, rest, err := db.Prepare(sql)
	if err != nil {
		return "", newFailure(err, sql, false)
	} else if stmt == nil {
		return rest, nil
	}
	words := firstWords(sql)
	if err = errors.Join(db.allowWAL(), db.bind(stmt)); err == nil {
		db.vacuuming = strings.HasPrefix(words, "VACUUM")
		if strings.HasPrefix(words, "EXPLAIN QUERY PLAN") {
			s.printPlan(stmt)
		} else {
			s.printRows(stmt)
		}
		db.vacuuming, err = false, stmt.Err()
	}
	_ = stmt.Close() // Closing only repeats the error.
	if err != nil {
		return "", newFailure(err, "", true)
	}
	return rest, nil
}

// firstWords returns the start of a statement, in capitals and without the comments before it.
func firstWords(sql string) string {
	for {
		sql = strings.TrimLeft(sql, " \t\r\n;")
		switch {
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
		case sql == "" || sql[0]|0x20 != 'v' && sql[0]|0x20 != 'e':
			return ""
		default:
			return strings.ToUpper(strings.Join(strings.Fields(sql[:min(len(sql), 64)]), " "))
		}
	}
}

const parameters = "temp.sqlite_parameters"

// bind gives a statement the values that .parameter set.
func (d *database) bind(stmt *sqlite3.Stmt) (err error) {
	for i := 1; i <= stmt.BindCount() && err == nil; i++ {
		name := stmt.BindName(i)
		if name == "" {
			name = fmt.Sprint("?", i)
		}
		// Until a parameter is set there is no table, and all are NULL.
		_ = d.query("SELECT value FROM "+parameters+" WHERE key=?", func(row *sqlite3.Stmt) { err = stmt.BindValue(i, row.ColumnValue(0)) }, name)
	}
	return err
}
