package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

func TestTwoReplicasMigrateAndWorkBehindPgBouncer(t *testing.T) {
	t.Parallel()
	pooled := pgtest.BehindPooler(t, pgtest.NewEmpty(t), harness.FreeAddress(t))
	var migrations errgroup.Group
	for range 2 {
		migrations.Go(func() error { return postgres.Migrate(t.Context(), pooled) })
	}
	must(t, migrations.Wait())
	resend := newResend(t)
	s := newKubeScene(t, resend.Configure, func(c *server.Config) { c.Storage.DatabaseURL = pooled })
	other, g := s.via(s.curfew.Replica()), s.grant("developer", "1h")
	other.awaitAllowed(s.pods)
	watch := other.open(http.StatusOK, s.pods+"?watch=true")
	s.kubectl("create", "configmap", "pooled")
	s.admin.Page("/admin/audit", "ana@acme.example")
	s.admin.Do(http.MethodPut, "/tenants/me/documents/a.md", "Drain the node.").Want(http.StatusCreated)
	s.admin.Create("/tenants/me/invites", `{"email":"bo@acme.example","role":"member"}`)
	harness.Eventually(t, "a job to send the invitation", func() bool { return len(resend.Inbox("bo@acme.example")) == 1 })
	s.revoke(g)
	other.awaitEnd(watch)
	if log := s.curfew.Log.String(); strings.Contains(log, "SQLSTATE") {
		t.Error("the database refused something")
	}
}

func TestAfterAFailoverCurfewLeavesTheReadOnlyServer(t *testing.T) {
	t.Parallel()
	start := func(dir string) *embedded.Server {
		database, err := embedded.Start(t.Context(), dir)
		must(t, err)
		t.Cleanup(func() { _ = database.Stop() })
		return database
	}
	run := func(on *embedded.Server, statement string) (answer string) {
		conn, err := pgx.Connect(t.Context(), on.URL())
		must(t, err)
		defer conn.Close(t.Context())
		rows, _ := conn.Query(t.Context(), statement)
		answers, err := pgx.CollectRows(rows, pgx.RowTo[string])
		must(t, err)
		return strings.Join(answers, "")
	}
	primaryDir, standbyDir := t.TempDir(), t.TempDir()
	primary := start(primaryDir)
	link := pgtest.NewRelay(t, primary.URL())
	bin, err := embedded.BinDir(t.Context(), primaryDir)
	must(t, err)
	data := filepath.Join(standbyDir, "postgres", "data")
	if o := finish(exec.CommandContext(t.Context(), filepath.Join(bin, "pg_basebackup"),
		"--dbname", link.URL, "--pgdata", data, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")); o.err != nil {
		t.Fatal(o.err, o.stderr)
	}
	if os.Geteuid() == 0 { // PostgreSQL then runs as another user
		must(t, exec.CommandContext(t.Context(), "chown", "-R", "--reference",
			filepath.Join(primaryDir, "postgres"), filepath.Dir(data)).Run())
	}
	standby := start(standbyDir)

	both := "postgres://curfew@" + link.Address + "," + pgtest.NewRelay(t, standby.URL()).Address +
		"/curfew?sslmode=disable"
	curfew := harness.Start(t, func(c *server.Config) { c.Storage.DatabaseURL, c.OutageGrace = both, 0 })
	admin := curfew.Workspace("acme")
	admin.Create("/tenants/me/groups", `{"name":"before"}`)
	written := run(primary, "SELECT pg_current_wal_lsn()::text")
	harness.Eventually(t, "the standby to catch up", func() bool {
		return run(standby, "SELECT (pg_last_wal_replay_lsn() >= '"+written+"')::text") == "true"
	})

	// The old primary keeps its connections, and only stops taking writes.
	run(primary, "ALTER SYSTEM SET default_transaction_read_only = on")
	run(primary, "SELECT pg_reload_conf()::text")
	ready := func() bool { return curfew.Stranger().Do(http.MethodGet, "/readyz", "").Status == http.StatusOK }
	harness.Eventually(t, "/readyz to fail", func() bool { return !ready() })
	admin.Do(http.MethodPost, "/tenants/me/groups", `{"name":"between"}`).Want(http.StatusServiceUnavailable)

	run(standby, "SELECT pg_promote()::text")
	harness.Eventually(t, "/readyz to pass", ready)
	admin.Create("/tenants/me/groups", `{"name":"after"}`)
	wantText(t, "the new primary's groups", run(standby, "SELECT name FROM groups ORDER BY created_at"), "beforeafter")
}
