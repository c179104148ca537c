// Package pgtest gives each test a database of its own, on a throwaway PostgreSQL. Under make all packages share one,
// which ./shared starts. A test binary that is run alone starts its own.
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
package pgtest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib" // pgtestdb connects through database/sql
	"github.com/peterldowns/pgtestdb"
	"go.uber.org/goleak"

	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/platform/secret"
)

var shared struct {
	inMain    bool
	once      sync.Once
	server    *embedded.Server // nil if the server is another process's
	socketDir string
	err       error
}

// Main runs the tests, calls stop for whatever else they shared, and removes the PostgreSQL that the first of them to
// need one started. It fails if a goroutine is still running after that.
func Main(m *testing.M, stop ...func()) int {
	shared.inMain = true
	secret.WeakenForTests()
	code := m.Run()
	for _, stop := range stop {
		stop()
	}
	if shared.server != nil {
		if err := shared.server.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
	}
	http.DefaultClient.CloseIdleConnections()
	if err := goleak.Find(
		// client-go does not stop this when a shell is closed from its side.
		goleak.IgnoreTopFunction("k8s.io/client-go/tools/remotecommand.(*heartbeat).start"),
		// Nor this, in the kubelet's stand-in, when a flooding shell is cut.
		goleak.IgnoreTopFunction("github.com/moby/spdystream.(*Connection).shutdown"),
	); err != nil && code == 0 {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}

// New returns the URL of a fresh, migrated database, which is dropped when the test ends.
// Its user is no superuser, as on a managed PostgreSQL.
func New(t testing.TB) string { return create(t, migrator{}) }

// NewEmpty is New without the migrations.
func NewEmpty(t testing.TB) string { return create(t, pgtestdb.NoopMigrator{}) }

func create(t testing.TB, m pgtestdb.Migrator) string {
	t.Helper()
	if !shared.inMain {
		t.Fatal("pgtest needs: func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }")
	}
	shared.once.Do(findServer)
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return pgtestdb.Custom(quiet{t}, pgtestdb.Config{
		DriverName: "pgx", User: "curfew", Port: "5432", Database: "postgres",
		Options:                   url.Values{"host": {shared.socketDir}}.Encode(),
		ForceTerminateConnections: true,
	}, m).URL()
}

// quiet drops pgtestdb's note of each URL, which is of no use once the server is gone.
type quiet struct{ testing.TB }

func (quiet) Logf(string, ...any) {}

type migrator struct{}

// Hash can be constant because no template outlives the server.
func (migrator) Hash() (string, error) { return "curfew", nil }

func (migrator) Migrate(ctx context.Context, _ *sql.DB, config pgtestdb.Config) error {
	return postgres.Migrate(ctx, config.URL())
}

// Copy returns the URL of a copy of a test's database as it is now, which lasts until the server stops.
func Copy(t testing.TB, db *postgres.DB) string {
	t.Helper()
	var name, owner string
	if err := db.QueryRow(t.Context(), "SELECT current_database(), current_user").Scan(&name, &owner); err != nil {
		t.Fatal(err)
	}
	db.Reconnect() // a template must have no sessions
	copied := "copy_" + strings.ToLower(rand.Text())
	conn, err := pgx.Connect(t.Context(), adminURL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), fmt.Sprintf("CREATE DATABASE %s TEMPLATE %q OWNER %q", copied, name,
		owner)); err != nil {
		t.Fatal(err)
	}
	return adminURL(copied)
}

// SharedVariable names the socket directory of a server that is running already.
const SharedVariable = "CURFEW_TEST_POSTGRES"

func findServer() {
	// With os.Getenv, go test would take the directory for an input and never use its cached results.
	if dir, found := syscall.Getenv(SharedVariable); found {
		shared.socketDir = dir
		return
	}
	shared.server, shared.err = embedded.StartThrowaway(context.Background())
	if shared.err == nil {
		shared.socketDir = shared.server.SocketDir()
	}
}

func adminURL(database string) string {
	return "postgres:///" + database + "?" + url.Values{"host": {shared.socketDir}, "user": {"curfew"}}.Encode()
}
