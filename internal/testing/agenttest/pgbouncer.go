//go:build unix

package agenttest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// PgBouncer is [Postgres] behind a pooler in transaction mode, which hands out its
// connections in turn and forgets their prepared statements.
func PgBouncer(t testing.TB) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		Missing(t, "pgbouncer is not installed")
	}
	database, err := url.Parse(Postgres(t))
	Check(t, err)
	port, err := freePort()
	Check(t, err)
	password, _ := database.User.Password()
	settings := filepath.Join(postgres.dir, "pgbouncer-"+port+".ini")
	Check(t, os.WriteFile(settings, fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%s user=test password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
`, database.Port(), password, port), 0o644))
	pooler := exec.Command(program, "--quiet", settings)
	pooler.SysProcAttr = postgres.server.SysProcAttr
	Check(t, pooler.Start())
	t.Cleanup(func() {
		_ = pooler.Process.Kill()
		_ = pooler.Wait()
	})
	database.Host = "127.0.0.1:" + port
	Check(t, awaitListener(database.Host))
	return database.String()
}

func awaitListener(address string) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			return connection.Close()
		}
		if time.Now().After(deadline) {
			return err
		}
	}
}
