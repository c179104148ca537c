package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

func postTo(t *testing.T, address, body string) harness.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(body))
	must(t, err)
	return harness.Send(t, http.DefaultClient, request)
}

func TestTheBinaryKeepsItsDataAcrossAKillAndTakesCommandsBesideItself(t *testing.T) {
	t.Parallel()
	env := []string{"CURFEW_DATA_DIR=" + t.TempDir()}
	first := harness.Serve(t, env)
	setupLink := regexp.MustCompile(`http://\S+/setup/\w+`)
	harness.Eventually(t, "the set-up link", func() bool { return setupLink.MatchString(first.Output.String()) })

	create := harness.Command(t, env, "tenant", "create", "--slug", "Acme", "--name",
		"Acme", "--admin-email", " Ana@Example.com", "--password-stdin")
	create.Stdin = strings.NewReader("\ufeff" + harness.Password + "\r\n")
	wantText(t, "tenant create", finish(create).stdout,
		"Made workspace acme. ana@example.com signs in at /login?tenant=acme\n")
	postTo(t, setupLink.FindString(first.Output.String()), "").Want(http.StatusGone, "already set up")
	credentials := `{"email":"ANA@example.com ","password":"` + harness.Password + `"}`
	postTo(t, first.URL+"/auth/login", credentials).Want(http.StatusOK)

	first.Kill(t)
	second := harness.Serve(t, env)
	postTo(t, second.URL+"/auth/login", credentials).Want(http.StatusOK)
	link := finish(harness.Command(t, env, "account", "reset-password",
		"--tenant", "acme", "--email", "ana@example.com")).stdout
	token, found := strings.CutPrefix(strings.TrimSpace(link), second.URL+"/password/")
	if !found {
		t.Fatalf("reset-password printed %q", link)
	}
	postTo(t, second.URL+"/auth/password/reset", `{"token":"`+token+`","password":"another long password"}`).
		Want(http.StatusOK)
	postTo(t, second.URL+"/auth/login", credentials).Want(http.StatusUnauthorized)

	if err := second.Stop(); err != nil || setupLink.MatchString(second.Output.String()) {
		t.Errorf("the second run ended with %v, and said:\n%s", err, second.Output)
	}
}

func TestABadSettingStopsTheStartAndIsNamed(t *testing.T) {
	t.Parallel()
	running := harness.Start(t)
	for _, setting := range []string{
		"CURFEW_SECRET_KEY=", "CURFEW_SECRET_KEY=hunter2", "CURFEW_SECRET_KEY=" + secret.NewKey(),
		"CURFEW_DATABASE_URL=postgres://ana:hunter2@host:port/db", "CURFEW_LISTEN=8080",
		"CURFEW_KUBE_LISTEN=" + running.KubeAddr,
		"CURFEW_DATABASE_URL=postgres://ana:a@hunter2@127.0.0.1:1/db",
		"CURFEW_DATABASE_URL=postgres://localhost:1/hunter2@127.0.0.1/db",
		"CURFEW_PUBLIC_URL=curfew.example", "CURFEW_KUBE_PUBLIC_URL=http://curfew.example", `CURFEW_NOTICE_PREFIX=a"b`,
		"CURFEW_TRUSTED_PROXIES=proxy", "CURFEW_KUBE_TLS_CERT=missing.pem", "CURFEW_MCP_RATE_LIMIT=many",
		"CURFEW_MAIL_FROM=", "CURFEW_RESEND_URL=resend", "CURFEW_SMTP_URL=smtp://ana:hunter2@127.0.0.1:1",
	} {
		env := append(running.Env(), "CURFEW_LISTEN=127.0.0.1:0", "CURFEW_KUBE_LISTEN=127.0.0.1:0",
			"CURFEW_RESEND_API_KEY=hunter2", "CURFEW_RESEND_URL="+running.URL(), "CURFEW_MAIL_FROM=curfew@example.com", setting)
		o := finish(harness.Command(t, env, "serve"))
		if name, _, _ := strings.Cut(setting, "="); o.err == nil || !strings.Contains(o.stderr, name) ||
			strings.Contains(o.stderr, "hunter2") {
			t.Errorf("%s: %v\n%s", setting, o.err, o.stderr)
		}
	}
}

func TestReplicasMigrateTogetherAndAnOlderBinaryRefusesOnlyASchemaThatNeedsANewer(t *testing.T) {
	t.Parallel()
	database := pgtest.NewEmpty(t)
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() {
			if err := postgres.Migrate(t.Context(), database); err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	db, err := postgres.Open(t.Context(), database)
	must(t, err)
	defer db.Close()
	var required int
	must(t, db.QueryRow(t.Context(), "SELECT max(version_id) FROM goose_db_version").Scan(&required))
	if required != 230 {
		t.Errorf("the last release knows up to 230, and would not start on %d", required)
	}
	_, err = db.Exec(t.Context(), "INSERT INTO goose_db_additions (version_id, is_applied) VALUES (99999, true)")
	must(t, err)
	must(t, postgres.Migrate(t.Context(), database))
	_, err = db.Exec(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)")
	must(t, err)
	if err := postgres.Migrate(t.Context(), database); err == nil ||
		!strings.Contains(err.Error(), "run the newer release") {
		t.Errorf("on a newer schema: %v", err)
	}
}

func TestPagesAndTheAPISayWhenTheDatabaseIsDownAndRecover(t *testing.T) {
	t.Parallel()
	var relay *pgtest.Relay
	curfew := harness.Start(t, func(c *server.Config) {
		relay = pgtest.NewRelay(t, c.Storage.DatabaseURL)
		c.Storage.DatabaseURL, c.OutageGrace = relay.URL, 0
	})
	admin := curfew.Workspace("acme")
	for _, breakLink := range []func(){relay.Cut, relay.Stall} {
		breakLink()
		admin.Visit(http.MethodGet, "/", nil).Want(http.StatusServiceUnavailable, "cannot reach its database")
		admin.Do(http.MethodGet, "/me", "").Want(http.StatusServiceUnavailable, "cannot reach its database")
		harness.Eventually(t, "/readyz to fail", func() bool {
			return admin.Do(http.MethodGet, "/readyz", "").Status == http.StatusServiceUnavailable
		})
		admin.Get("/healthz")
		relay.Restore()
		harness.Eventually(t, "Home to come back", func() bool {
			return admin.Visit(http.MethodGet, "/", nil).Status == http.StatusOK
		})
	}
}

func TestBadBodiesAreRefusedWithoutBeingRepeated(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).Workspace("acme")
	huge := strings.Repeat("x", 1<<20)
	admin.Do(http.MethodPost, "/tenants/me/clusters", `{"name":"a","kubeconfig":"`+huge+`"}`).
		Want(http.StatusRequestEntityTooLarge)
	admin.Visit(http.MethodPost, "/admin/clusters/new", url.Values{"kubeconfig": {huge}}).
		Want(http.StatusRequestEntityTooLarge, "1 MiB")
	admin.Do(http.MethodPost, "/auth/login", `{"password":"hunter2"}`).
		Want(http.StatusUnprocessableEntity, `"field":"email"`).Without("hunter2")
	admin.Do(http.MethodPost, "/auth/login", `{"password":"hunter2`).Want(http.StatusBadRequest).Without("hunter2")
	admin.Submit("/admin/clusters/new", "name", "kept", "kubeconfig", "token: hunter2").
		Want(http.StatusUnprocessableEntity, `value="kept"`).Without("hunter2")
	admin.Do(http.MethodGet, "/tenants/me/accounts?search=%00", "").Want(http.StatusUnprocessableEntity)
	admin.Do(http.MethodGet, "/tenants/me/audit?limit=501", "").Want(http.StatusUnprocessableEntity, `"field":"limit"`)
	answer := admin.Do(http.MethodGet, "/tenants/me/audit?cursor=zz", "").
		Want(http.StatusUnprocessableEntity, `"field":"cursor"`)
	wantText(t, "the type", answer.Header.Get("Content-Type"), "application/problem+json")
	admin.Get("/openapi.json").Want(http.StatusOK, `"/tenants/me/grants/{id}"`).Without("$schema")
}
