package sqlite_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/sqlite"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func newSandbox(t testing.TB, cfg vbash.Config) *vbash.Sandbox {
	cfg.Commands = []commands.Command{sqlite.Command()}
	return shelltest.New(t, cfg)
}

func run(t *testing.T, sandbox *vbash.Sandbox, script string) string {
	t.Helper()
	result, err := sandbox.Exec(t.Context(), script)
	if err != nil || result.ExitCode != 0 {
		t.Errorf("%s: status %d, %v\n%s", script, result.ExitCode, err, result.Stderr)
	}
	return result.Stdout
}

func Example() {
	sandbox, _ := vbash.New(vbash.Config{
		Commands: []commands.Command{sqlite.Command()},
		Files:    map[string]string{"/home/user/sales.csv": "item,n\npear,2\nfig,1\npear,3\n"},
	})
	result, _ := sandbox.Exec(context.Background(), `sqlite3 :memory: '.import --csv sales.csv s' 'SELECT item, sum(n) FROM s GROUP BY 1'`)
	fmt.Print(result.Stdout)
	// Output:
	// fig|1
	// pear|5
}

func TestHostFilesAreOutOfReach(t *testing.T) {
	dir := t.TempDir()
	secret, fresh := filepath.Join(dir, "secret.db"), filepath.Join(dir, "new.db")
	conn, err := sqlite3.Open(secret)
	if err != nil {
		t.Fatal(err)
	}
	if err := conn.Exec("CREATE TABLE t(a); INSERT INTO t VALUES('hidden')"); err != nil || conn.Close() != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(secret)
	const use = "SELECT * FROM t; CREATE TABLE u(a)"
	for _, file := range []string{secret, fresh} {
		for _, name := range []string{file, "file:" + file, "file:" + file + "?vfs=os", "file://" + file + "?v%66s=os", "FILE:" + file + "?vfs=", file + "?vfs=os"} {
			for _, args := range [][]string{
				{name, use}, {"", ".open " + name, use}, {"", ".restore " + name, use}, {"", "CREATE TABLE a(b)", ".backup " + name},
				{"", "ATTACH '" + name + "' AS o; SELECT * FROM t; CREATE TABLE o.u(a)"},
				{"", `ATTACH "` + name + `" AS o; SELECT * FROM t; CREATE TABLE o.u(a)`},
				{"", "ATTACH ''||'" + name + "' AS o; SELECT * FROM t; CREATE TABLE o.u(a)"},
				{"", "VACUUM; ATTACH (SELECT '" + name + "') AS o; SELECT * FROM t; CREATE TABLE o.u(a)"},
				{"", ".parameter set @f " + name, "ATTACH @f AS o; SELECT * FROM t; CREATE TABLE o.u(a)"},
				{"", "VACUUM INTO '" + name + "'"}, {"d.db", "VACUUM INTO ''||'" + name + "'"},
				{"", "SELECT replace(hex(readfile('" + name + "')), hex('hid'), 'hid'||'den'); SELECT writefile('" + name + "', 'x')"},
				{"", ".import " + name + " t", use}, {"", ".read " + name}, {"", ".output " + name, "SELECT 1"},
			} {
				// The host's folder has a twin in the sandbox, so that plain names succeed there.
				result, err := newSandbox(t, vbash.Config{Dir: dir}).Run(t.Context(), append([]string{"sqlite3"}, args...))
				after, _ := os.ReadFile(secret)
				entries, _ := os.ReadDir(dir)
				if err != nil || strings.Contains(result.Stdout+result.Stderr, "hidden") || string(after) != string(before) || len(entries) != 1 {
					t.Fatalf("%q reached the host: %+v, %v, %v", args, result, err, entries)
				}
			}
		}
	}
}

func TestTheRealProgramSharesOurFiles(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip(err)
	}
	for _, mode := range []string{"delete", "wal"} {
		made := run(t, newSandbox(t, vbash.Config{}), "sqlite3 d.db 'PRAGMA journal_mode="+mode+
			"; CREATE TABLE t AS SELECT value a FROM generate_series(1, 5000); CREATE INDEX i ON t(a)' > /dev/null; cat d.db")
		file := filepath.Join(t.TempDir(), "d.db")
		if err := os.WriteFile(file, []byte(made), 0o644); err != nil {
			t.Fatal(err)
		}
		const check = "PRAGMA integrity_check; PRAGMA journal_mode; SELECT sum(a) FROM t"
		out, err := exec.Command("sqlite3", "-batch", "-list", "-init", os.DevNull, file, check+"; DELETE FROM t WHERE a > 3").CombinedOutput()
		if want := "ok\n" + mode + "\n12502500\n"; err != nil || string(out) != want {
			t.Errorf("the real sqlite3 printed %q, %v; want %q", out, err, want)
		}
		changed, _ := os.ReadFile(file)
		got := run(t, newSandbox(t, vbash.Config{Files: map[string]string{"/d.db": string(changed)}}), "sqlite3 /d.db '"+check+"'")
		if want := "ok\n" + mode + "\n6\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAStoppedWriterLeavesTheDatabaseWhole(t *testing.T) {
	sandbox := newSandbox(t, vbash.Config{})
	run(t, sandbox, "sqlite3 d.db 'CREATE TABLE t AS SELECT 1 a'")
	// The small cache sends the changes to the file, and instr never looks for an interrupt.
	got := run(t, sandbox, `timeout 0.3 sqlite3 d.db "PRAGMA cache_size=1; BEGIN; INSERT INTO t SELECT zeroblob(999) FROM generate_series(1, 500);
		SELECT instr(printf('%.8000000c', 'a'), printf('%.4000000c', 'a')||'b')"; echo $?
		sqlite3 d.db 'PRAGMA integrity_check; INSERT INTO t VALUES(2); SELECT sum(a), count(*) FROM t'; ls`)
	if want := "124\nok\n3|2\nd.db\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConcurrentRunsTakeTurns(t *testing.T) {
	sandbox := newSandbox(t, vbash.Config{})
	run(t, sandbox, "sqlite3 d.db 'CREATE TABLE t AS SELECT 0 n'")
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			run(t, sandbox, "for i in {1..5}; do sqlite3 d.db '.timeout 20000' 'UPDATE t SET n = n + 1' || exit; done")
		})
	}
	wg.Wait()
	if got := run(t, sandbox, "sqlite3 d.db 'SELECT n FROM t'"); got != "40\n" {
		t.Errorf("got %q, want 40", got)
	}
}

func TestClockAndRandomnessAreTheSandboxes(t *testing.T) {
	cfg := vbash.Config{Now: func() time.Time { return time.Unix(1e9, 0) }, Random: func(p []byte) { clear(p) }}
	const script = `sqlite3 d.db "CREATE TABLE t(a); SELECT datetime('now'), random()"`
	first, second := run(t, newSandbox(t, cfg), script), run(t, newSandbox(t, cfg), script)
	if first != second || !strings.HasPrefix(first, "2001-09-09 01:46:40|") {
		t.Errorf("got %q, then %q", first, second)
	}
}

func TestImportNamesWhatIsNotText(t *testing.T) {
	for encode, want := range map[string]string{"iconv -t UTF-16": "f: the file is UTF-16", "gzip": "f: the file is compressed"} {
		script := "echo a,b | " + encode + " >f; ! sqlite3 d.db 'CREATE TABLE t(a, b)' '.import --csv f t' 2>&1"
		if got := run(t, newSandbox(t, vbash.Config{}), script); !strings.Contains(got, want) {
			t.Errorf("%s: got %q", encode, got)
		}
	}
}

func TestVersionIsTheEngines(t *testing.T) {
	sandbox := newSandbox(t, vbash.Config{})
	if got, want := run(t, sandbox, "sqlite3 -version"), run(t, sandbox, "sqlite3 '' 'SELECT sqlite_version()'"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzScript checks that no input makes the shell around SQLite panic.
func FuzzScript(f *testing.F) {
	f.Add(".mode box --wrap 3 --ww\n.width -2\nselect 'a\tb c'||char(13,10), x'00', 1.5;\n.import --csv c t\n.dump\n.schema\n.tables", "a,\"b\"\"\n\"\r\n1")
	f.Add("create trigger a after insert on b begin /* ; */ select [;]; end;\n.param set @a 1\n.mode insert\nselect @a, 1e-300;\n.print \"\\101\"\nselec é", "")
	f.Fuzz(func(t *testing.T, script, csv string) {
		files := map[string]string{"/home/user/s": script, "/home/user/c": csv}
		result, _ := newSandbox(t, vbash.Config{Files: files, Limits: vbash.Limits{Timeout: time.Second, Memory: 32 << 20}}).Exec(t.Context(), "sqlite3 < s")
		if shelltest.Panicked(result) {
			t.Error(result.Stderr)
		}
	})
}
