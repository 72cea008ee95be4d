package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	sqlite "github.com/ncruces/go-sqlite3/driver"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/rogpeppe/go-internal/lockedfile"
)

// database hides what differs between SQLite and Postgres. Statements are written
// for Postgres, with NOW for the time in milliseconds, and TIME_IN_DATA for an event's.
type database struct {
	pool    *sql.DB
	driver  riverdriver.Driver[*sql.Tx]
	dialect *strings.Replacer
	// lock keeps other processes from migrating until unlock is called.
	lock  func(context.Context) (unlock func(), _ error)
	close func() error
	// upgrade follows the migrations, outside any transaction. It may be nil, and may fail.
	upgrade func(querier) error
}

func openSQLite(dir string) (*database, error) {
	name, err := filepath.Abs(filepath.Join(dir, "agent.db"))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// Conversations are private, and SQLite would let everyone read a file that it made.
	if file, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	pool, err := sqlite.Open("file:" + (&url.URL{Path: filepath.ToSlash(name)}).EscapedPath() + "?_txlock=immediate&modeof=" + escape(name) +
		"&_pragma=busy_timeout(30000)&_pragma=auto_vacuum(full)&_pragma=journal_mode(wal)&_pragma=journal_size_limit(8388608)" +
		"&_pragma=synchronous(full)&_pragma=foreign_keys(on)")
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1) // SQLite has one writer
	return &database{
		pool: pool, driver: riversqlite.New(pool), close: pool.Close,
		dialect: strings.NewReplacer("$", "?", "BYTEA", "BLOB", " FOR UPDATE", "", "NOW", "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
			"TIME_IN_DATA", "CAST(unixepoch(data ->> 'time', 'subsec') * 1000 AS INTEGER)"),
		upgrade: shrinkFromNowOn,
		lock:    func(context.Context) (func(), error) { return lockedfile.MutexAt(name + ".lock").Lock() },
	}, nil
}

// shrinkFromNowOn rebuilds a file from schema version 1, which never gave space back.
func shrinkFromNowOn(q querier) error {
	var shrinks int
	if err := q.row("PRAGMA auto_vacuum").Scan(&shrinks); err != nil || shrinks != 0 {
		return err
	}
	return q.exec("VACUUM")
}

// escape writes a parameter of SQLite's URIs, in which a plus is not a space.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func openPostgres(ctx context.Context, address string) (*database, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, errors.New("its URL is not one such as postgres://USER:PASSWORD@HOST/NAME") // err might show the password
	}
	// A pooler such as PgBouncer may run each transaction on another server connection,
	// which would not know a prepared statement.
	if !strings.Contains(address, "default_query_exec_mode") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	listeners, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	pool := stdlib.OpenDB(*config.ConnConfig)
	connections := max(int(config.MaxConns), 10)
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return &database{
		pool: pool, driver: riverdatabasesql.NewWithPgxListener(pool, listeners),
		close: func() error { listeners.Close(); return pool.Close() },
		dialect: strings.NewReplacer("NOW", "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
			"TIME_IN_DATA", `CAST(extract(epoch FROM CAST(substring(data FROM '"time":"([^"]+)"') AS timestamptz)) * 1000 AS BIGINT)`),
		lock: func(ctx context.Context) (func(), error) {
			tx, err := pool.BeginTx(ctx, nil)
			if err != nil {
				return nil, err
			}
			unlock := func() { _ = tx.Rollback() } // it holds nothing but the lock
			if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtext('vbash-agent migrations'))"); err != nil {
				unlock()
				return nil, err
			}
			return unlock, nil
		},
	}, nil
}

// migrations apply in the order of their names. One that was released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (d *database) migrate(ctx context.Context, logger *slog.Logger) error {
	unlock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := d.transact(ctx, applyMigrations); err != nil {
		return err
	}
	if d.upgrade != nil {
		if err := d.upgrade(d.direct(ctx)); err != nil {
			logger.Warn("compacting the database; it will be tried again at the next start", "error", err)
		}
	}
	migrator, err := rivermigrate.New(d.driver, &rivermigrate.Config{Logger: logger})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func applyMigrations(q querier) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if err := q.exec("CREATE TABLE IF NOT EXISTS agent_migrations (version BIGINT PRIMARY KEY)"); err != nil {
		return err
	}
	var version int
	if err := q.row("SELECT COALESCE(MAX(version), 0) FROM agent_migrations").Scan(&version); err != nil {
		return err
	}
	if version > len(names) {
		return fmt.Errorf("it has schema version %d, and this build knows up to %d; upgrade", version, len(names))
	}
	for i, name := range names[version:] {
		statements, err := migrations.ReadFile(name)
		if err == nil {
			err = q.exec(string(statements))
		}
		if err == nil {
			err = q.exec("INSERT INTO agent_migrations VALUES ($1)", version+i+1)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// querier runs statements for the length of one call.
type querier struct {
	ctx     context.Context
	dialect *strings.Replacer
	tx      *sql.Tx // nil outside a transaction
	on      interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
}

func (d *database) direct(ctx context.Context) querier { return querier{ctx, d.dialect, nil, d.pool} }

func (d *database) transact(ctx context.Context, f func(querier) error) error {
	tx, err := d.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // this does nothing after a commit
	if err := f(querier{ctx, d.dialect, tx, tx}); err != nil {
		return err
	}
	return tx.Commit()
}

func (q querier) exec(statement string, args ...any) error {
	_, err := q.on.ExecContext(q.ctx, q.dialect.Replace(statement), args...)
	return err
}

func (q querier) row(statement string, args ...any) *sql.Row {
	return q.on.QueryRowContext(q.ctx, q.dialect.Replace(statement), args...)
}

// collect returns a query's rows. fields says where in an item each column goes.
func collect[T any](q querier, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	rows, err := q.on.QueryContext(q.ctx, q.dialect.Replace(statement), args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err reports what matters
	var items []T
	for rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

func column[T any](item *T) []any { return []any{item} }
