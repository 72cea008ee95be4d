package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// database is a connection that sees only the sandbox, under its budget.
type database struct {
	*sqlite3.Conn
	c       *tool.Call
	files   *fileSystem
	engine  engine
	heap    budget.Meter // charged for the engine's memory
	closing chan struct{}
	watched chan struct{} // closed when the watcher has ended

	vacuuming bool
	needsWAL  bool
	hasFTS    bool
	broken    bool // a panic came through the engine, which cannot be used again
}

// maxMemory is the most that the engine can address.
const maxMemory = 1<<31 - 1<<16

// open returns the database, or ends the command.
func (s *shell) open() *database {
	if s.db == nil {
		s.db = &database{c: s.c, files: registerFileSystem(s.c)}
		if err := s.db.connect(s.file, s.readOnly); err != nil {
			s.c.Eprintf("Error: unable to open database \"%s\": %s\n", s.file, message(err))
			s.c.Exit(1)
		}
	}
	return s.db
}

func (s *shell) closeDatabase() {
	if db := s.db; db != nil {
		s.db = nil
		db.close()
	}
}

// uri names a file of the sandbox. Of a URI that the script gave, only the path and the mode count.
func (d *database) uri(name string, readOnly bool) (string, error) {
	query := url.Values{"vfs": {d.files.name}}
	if rest, ok := strings.CutPrefix(name, "file:"); ok {
		path, options, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "?")
		given, err := url.ParseQuery(options)
		for key := range given {
			if key != "mode" && key != "immutable" && key != "cache" {
				return "", fmt.Errorf("the URI parameter %s is not supported", key)
			}
			query.Set(key, given.Get(key))
		}
		if err == nil {
			name, err = url.PathUnescape(path)
		}
		if err != nil {
			return "", err
		}
	}
	if name == "" || name == ":memory:" {
		query.Set("mode", "memory")
	} else if readOnly {
		query.Set("mode", "ro")
	}
	d.needsWAL = d.needsWAL || d.files.usesWAL(name)
	return "file:" + strings.ReplaceAll(url.QueryEscape(cmp.Or(name, ":memory:")), "+", "%20") + "?" + query.Encode(), nil
}

func (d *database) connect(name string, readOnly bool) error {
	c := d.c
	uri, err := d.uri(name, readOnly)
	if err != nil {
		return err
	}
	d.heap.Bind(c.Ctx)
	d.heap.Alloc(1 << 20) // what it takes to open a database
	memory := max(min(c.Meter.Budget().Limits.Memory, maxMemory), 1<<20)
	if d.Conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(c.Ctx, memory), uri); err != nil {
		c.Meter.Check()
		return err
	}
	d.engine = adopt(d.Conn, &d.heap, c.System)
	if d.engine == nil {
		return errors.New("this version of go-sqlite3 cannot be held to the sandbox's limits")
	}
	d.startWatcher()
	d.guard(func() { err = d.configure() })
	return err
}

func (d *database) startWatcher() {
	memory, closing, watched := d.engine.Slice(), make(chan struct{}), make(chan struct{})
	if d.c.Meter.Budget().Help(func() { defer close(watched); watch(d.c.Ctx, memory, closing) }) {
		d.closing, d.watched = closing, watched
	}
	d.c.Meter.Check()
}

// configure gives the connection the defaults of the usual sqlite3 program.
func (d *database) configure() error {
	d.SetInterrupt(d.c.Ctx)
	for _, option := range []sqlite3.DBConfig{sqlite3.DBCONFIG_DQS_DML, sqlite3.DBCONFIG_DQS_DDL, sqlite3.DBCONFIG_TRUSTED_SCHEMA, sqlite3.DBCONFIG_ENABLE_FKEY} {
		if _, err := d.Config(option, option != sqlite3.DBCONFIG_ENABLE_FKEY); err != nil {
			return err
		}
	}
	return errors.Join(
		d.SetAuthorizer(d.authorize), d.allowWAL(),
		d.CreateFunction("readfile", 1, sqlite3.DIRECTONLY, d.readFile),
		d.CreateFunction("writefile", 2, sqlite3.DIRECTONLY, d.writeFile),
	)
}

// authorize keeps attached databases in the sandbox. They inherit the connection's
// file system unless they are named by a URI, which can choose the host's. A name
// that is computed shows here as empty, as does VACUUM's own temporary file.
func (d *database) authorize(action sqlite3.AuthorizerActionCode, name, value, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_ATTACH:
		if name == "" && !d.vacuuming || strings.HasPrefix(strings.ToLower(name), "file:") {
			return sqlite3.AUTH_DENY
		}
		d.needsWAL = d.needsWAL || d.files.usesWAL(name)
	case sqlite3.AUTH_PRAGMA:
		d.needsWAL = d.needsWAL || strings.EqualFold(name, "journal_mode") && strings.EqualFold(value, "wal")
	}
	return sqlite3.AUTH_OK
}

// allowWAL takes the file for this connection alone, if it has a write-ahead log:
// sharing one needs shared memory, which the sandbox's files lack. Others wait their turn.
func (d *database) allowWAL() error {
	if !d.needsWAL {
		return nil
	}
	d.needsWAL = false
	return errors.Join(d.BusyTimeout(5*time.Second), d.Exec("PRAGMA locking_mode=EXCLUSIVE"))
}

// loadFTS adds full-text search, and reports whether it was missing. Doing so takes
// longer than most commands do, and reads the database, so it waits until it is needed.
func (d *database) loadFTS() bool {
	if d.hasFTS {
		return false
	}
	d.hasFTS = fts5.Register(d.Conn) == nil
	return d.hasFTS
}

// guard runs f, which uses the engine, and turns the engine's panics into what they mean.
func (d *database) guard(f func()) {
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		_, fault := r.(runtime.Error)
		err, _ := r.(error)
		exhausted := err != nil && strings.HasSuffix(err.Error(), "out of memory")
		overlong := err != nil && strings.HasSuffix(err.Error(), "missing NUL terminator")
		if !fault && !exhausted && !overlong {
			panic(r)
		}
		d.broken = true
		d.c.Meter.Check()
		if exhausted {
			d.c.Meter.Exceed(budget.Memory, d.c.Meter.Budget().Limits.Memory)
		}
		if overlong {
			d.c.Eprintf("Error: a column's name or a message is longer than 1,000,000 bytes, which is the most here\n")
		} else {
			// The engine's stack is at the start of its memory, so overflowing it is an access out of range.
			d.c.Eprintf("Error: SQLite ran out of stack: the statement is nested too deeply, or a pattern has too many wildcards\n")
		}
		d.c.Exit(1)
	}()
	f()
	d.c.Meter.Check()
}

// close rolls back what is open, if the engine still works, and frees everything.
func (d *database) close() {
	defer d.files.unregister()
	defer d.heap.Release()
	if d.Conn == nil {
		return
	}
	if d.closing != nil {
		close(d.closing)
		<-d.watched
	}
	defer func() {
		_ = recover() // The run may be stopped meanwhile.
		if d.engine != nil {
			_ = d.engine.Close() // a journal that is left is rolled back by the next user
		}
	}()
	if d.engine == nil || !d.broken && d.c.Ctx.Err() == nil {
		for _, open := range slices.Collect(d.Stmts()) {
			_ = open.Close() // its error has been reported
		}
		_ = d.Close() // as above
	}
}

func (d *database) readFile(ctx sqlite3.Context, args ...sqlite3.Value) {
	held := d.c.Meter.Held()
	if data, err := d.c.ReadFile(d.c.Path(args[0].Text())); err == nil {
		ctx.ResultBlob(data)
	}
	d.c.Meter.FreeTo(held)
}

func (d *database) writeFile(ctx sqlite3.Context, args ...sqlite3.Value) {
	data := args[1].RawBlob()
	if err := d.c.Overwrite(args[0].Text(), data); err != nil {
		ctx.ResultError(fmt.Errorf("failed to write file: %s: %s", args[0].Text(), vfs.Reason(err)))
		return
	}
	ctx.ResultInt(len(data))
}

// message returns what sqlite3_errmsg said.
func message(err error) string {
	text := err.Error()
	if e, ok := errors.AsType[*sqlite3.Error](err); ok {
		text = strings.TrimPrefix(text, e.ExtendedCode().Error()+": ")
	}
	return strings.TrimPrefix(text, "sqlite3: ")
}

// query calls row for each row of one of the shell's own statements.
func (d *database) query(sql string, row func(*sqlite3.Stmt), args ...string) error {
	stmt, _, err := d.Prepare(sql)
	if err != nil {
		return err
	}
	for i, arg := range args {
		err = errors.Join(err, stmt.BindText(i+1, arg))
	}
	for err == nil && stmt.Step() {
		row(stmt)
	}
	return cmp.Or(err, stmt.Err(), stmt.Close())
}

// column returns the first column of a query, charged until the dot command ends.
func (d *database) column(sql string, args ...string) (values []string, err error) {
	err = d.query(sql, func(row *sqlite3.Stmt) {
		d.c.Meter.Alloc(len(row.ColumnRawText(0)) + 32)
		values = append(values, row.ColumnText(0))
	}, args...)
	return values, err
}
