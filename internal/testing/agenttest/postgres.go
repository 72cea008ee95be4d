//go:build unix

package agenttest

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
)

// postgres is the one server of a test binary.
var postgres struct {
	once   sync.Once
	err    error
	dir    string
	server *exec.Cmd
	url    string
}

// Postgres returns the URL of an empty database, on a server that it starts on
// loopback. TestMain has to call StopPostgres.
func Postgres(t testing.TB) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off the PATH
	if initdb, err := exec.LookPath("initdb"); err == nil {
		found = append(found, initdb)
	}
	if len(found) == 0 {
		Missing(t, "Postgres is not installed: there is no initdb")
	}
	postgres.once.Do(func() { postgres.err = startPostgres(filepath.Dir(found[len(found)-1])) })
	Check(t, postgres.err)
	name := "test_" + strings.ToLower(rand.Text())
	Check(t, administer("CREATE DATABASE "+name))
	return postgres.url + name + "?sslmode=disable"
}

func administer(statement string) error {
	db, err := sql.Open("pgx", postgres.url+"postgres?sslmode=disable")
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	_, err = db.Exec(statement)
	return err
}

func startPostgres(bin string) (err error) {
	if postgres.dir, err = os.MkdirTemp("", "vbash-postgres-"); err != nil {
		return err
	}
	attributes, err := unprivileged(postgres.dir)
	if err != nil {
		return err
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), append(args, "-D", filepath.Join(postgres.dir, "data"))...)
		cmd.Dir, cmd.SysProcAttr = postgres.dir, attributes
		return cmd
	}
	password := rand.Text()
	if err := os.WriteFile(filepath.Join(postgres.dir, "password"), []byte(password), 0o644); err != nil { // the folder is private
		return err
	}
	if out, err := command("initdb", "-U", "test", "-A", "password", "--pwfile", "password", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	port, err := freePort()
	if err != nil {
		return err
	}
	server := command("postgres", "-h", "127.0.0.1", "-p", port, "-k", "", "-F", "-N", "200")
	if err := server.Start(); err != nil {
		return err
	}
	postgres.server, postgres.url = server, "postgres://test:"+password+"@127.0.0.1:"+port+"/"
	for deadline := time.Now().Add(time.Minute); ; <-time.After(50 * time.Millisecond) {
		if err := administer("SELECT 1"); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// freePort returns a port that the system assigned a moment ago.
func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// unprivileged hands dir to the user that the server is to run as, since it refuses to run as root.
func unprivileged(dir string) (*syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid) // they are numbers on Unix
	gid, _ := strconv.Atoi(nobody.Gid)
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, os.Chown(dir, uid, gid)
}

// StopPostgres stops the server, if one was started, and removes its files.
func StopPostgres() {
	if postgres.server != nil {
		_ = postgres.server.Process.Signal(syscall.SIGQUIT)
		_ = postgres.server.Wait()
	}
	_ = os.RemoveAll(postgres.dir)
}
