package pgtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/platform/child"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

const poolerConfig = `[databases]
* = host=%s port=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
`

// BehindPooler puts PgBouncer, in transaction mode and at a free address, in front of a database until the test ends.
// It returns the URL through it.
func BehindPooler(t testing.TB, databaseURL, address string) string {
	t.Helper()
	program, err := tools.FindPgBouncer(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// PgBouncer refuses to run as root, and another user cannot reach the database's own socket.
	relay, err := url.Parse(NewRelay(t, databaseURL).URL)
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(address)
	password, _ := relay.User.Password()
	config := filepath.Join(t.TempDir(), "pgbouncer.ini")
	if err := os.WriteFile(config, fmt.Appendf(nil, poolerConfig, relay.Hostname(), relay.Port(),
		relay.User.Username(), password, port), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(program, config)
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--user", "nobody")
	}
	process, err := child.Start(command, syscall.SIGQUIT)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Stop(10 * time.Second) })
	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			relay.Host = address
			return relay.String()
		}
		select {
		case <-process.Done():
			t.Fatal("PgBouncer ended: ", process.Wait())
		case <-time.After(20 * time.Millisecond):
		}
	}
}
