// Package upgrade tests that a database written by an earlier release opens whole. For each format, testdata has a
// dump, the secrets that its release handed out, and what its API answered. All of those secrets are samples.
package upgrade

import (
	"encoding/json"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type release struct {
	WrittenAt time.Time `json:"written_at"`
	SecretKey string    `json:"secret_key"`
	Secrets   struct {
		APIToken             string `json:"api_token"`
		KubeconfigToken      string `json:"kubeconfig_token"`
		AgentToken           string `json:"agent_token"`
		AgentRefreshToken    string `json:"agent_refresh_token"`
		OAuthClient          string `json:"oauth_client"`
		TerminalRefreshToken string `json:"terminal_refresh_token"`
		EndpointKey          string `json:"endpoint_key"`
		PasswordLink         string `json:"password_link"`
		Invitation           string `json:"invitation"`
	}
	Answers map[string]json.RawMessage // by path
}

// restore loads the dump, and keeps a copy of every row as JSON in the table former.all_rows.
func restore(t *testing.T) (*postgres.DB, string) {
	url := pgtest.NewEmpty(t)
	conn := world.Must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	world.Must(conn.Exec(t.Context(), string(world.Must(os.ReadFile("testdata/format1.sql")))))
	db := world.Must(postgres.Open(t.Context(), url))
	t.Cleanup(db.Close)
	world.Must(db.Exec(t.Context(), "CREATE SCHEMA former; CREATE TABLE former.all_rows (name text, content jsonb)"))
	for _, table := range column(t,
		db, `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT LIKE 'river%'`) {
		copied := world.Must(db.Exec(t.Context(),
			"INSERT INTO former.all_rows SELECT $1, to_jsonb(t) FROM "+table+" t", table))
		if copied.RowsAffected() == 0 {
			t.Errorf("the dump has no row of %s", table)
		}
	}
	return db, url
}

func column(t *testing.T, db *postgres.DB, query string) []string {
	return world.Must(pgx.CollectRows(world.Must(db.Query(t.Context(), query)), pgx.RowTo[string]))
}

func TestMigratingKeepsEveryRowAndEveryValue(t *testing.T) {
	t.Parallel()
	db, url := restore(t)
	if err := postgres.Migrate(t.Context(), url); err != nil {
		t.Fatal(err)
	}
	// Rows that a migration moves are expected in their new place.
	world.Must(db.Exec(t.Context(), `UPDATE former.all_rows SET name = 'refresh_tokens', content = jsonb_build_object(
		'hash', content->'hash', 'agent_session_id', content->'session_id', 'client_id', content->'client_id',
		'spent', content->>'used_at' IS NOT NULL)
		WHERE name = 'oauth_tickets' AND content->>'kind' = 'refresh'`))
	// A document's text is in its pieces, and each source is due to be read again.
	world.Must(db.Exec(t.Context(), `UPDATE former.all_rows SET content = content - 'text' WHERE name = 'documents'
		AND content->>'text' = (SELECT convert_from(string_agg(p.bytes, '' ORDER BY p.start), 'UTF8')
			FROM document_pieces p WHERE p.document_id = (content->>'id')::uuid);
		UPDATE former.all_rows SET content = content - 'pending' - 'next_sync_at' WHERE name = 'sources'`))
	for _, table := range column(t, db, "SELECT DISTINCT name FROM former.all_rows") {
		for _, lost := range column(t, db, `SELECT content::text FROM former.all_rows former WHERE name = '`+table+`'
			AND NOT EXISTS (SELECT FROM `+table+` t WHERE to_jsonb(t) @> former.content)`) {
			t.Errorf("%s lost %s", table, lost)
		}
	}
}

func TestTheAPIAnswersAsItDidAndEveryCredentialStillWorks(t *testing.T) {
	t.Parallel()
	var old release
	if err := json.Unmarshal(world.Must(os.ReadFile("testdata/format1.json")), &old); err != nil {
		t.Fatal(err)
	}
	db, url := restore(t)
	curfew := harness.StartAt(t, old.WrittenAt, func(c *server.Config) {
		c.DatabaseURL, c.SecretKey, c.PublicURL = url, old.SecretKey, "http://curfew.example"
	})
	for path, then := range old.Answers {
		now, holds := curfew.WithToken(old.Secrets.APIToken).Get(path).Body, false
		if err := db.QueryRow(t.Context(), "SELECT $1::jsonb @> $2::jsonb", now, then).Scan(&holds); !holds {
			t.Errorf("%s: %v\n then %s\n now %s", path, err, then, now)
		}
	}

	anyone, secrets := curfew.Stranger(), old.Secrets
	anyone.Do(http.MethodPost, "/auth/login", `{"email":"ana@acme.example","password":"`+harness.Password+`"}`).
		Want(http.StatusOK)
	anyone.Page("/password/"+secrets.PasswordLink, "ana@acme.example")
	anyone.Page("/invite/"+secrets.Invitation, "new@acme.example")
	anyone.Do(http.MethodPost, "/auth/cli/refresh", `{"refresh_token":"`+secrets.TerminalRefreshToken+`"}`).
		Want(http.StatusOK)
	anyone.Submit("/oauth/token", "grant_type", "refresh_token", "refresh_token", secrets.AgentRefreshToken,
		"client_id", secrets.OAuthClient).Want(http.StatusOK)
	const search = `{"jsonrpc":"2.0","id":1,"method":"tools/call",` +
		`"params":{"name":"search_knowledge","arguments":{"query":"rollback"}}}`
	curfew.WithToken(secrets.EndpointKey).Do(http.MethodPost, "/mcp/acme", search).Want(http.StatusOK, "helm rollback")
	curfew.WithToken(secrets.AgentToken).Do(http.MethodPost, "/mcp/acme/agent", search).
		Want(http.StatusOK, "helm rollback")

	workspace := world.Must(tenant.LoadBySlug(t.Context(), db, "acme"))
	curfew.Seals().CatchUp(t.Context(), workspace.ID)
	if report := world.Must(curfew.Seals().Verify(t.Context(), workspace.ID, "")); report.Earlier < 40 {
		t.Errorf("the earlier events were not sealed as such: %+v", report)
	}

	caller, _, cluster, err := curfew.Gateway.Identify(t.Context(), secrets.KubeconfigToken)
	if err != nil || cluster != "prod" {
		t.Fatalf("the kubeconfig's token is for %q: %v", cluster, err)
	}
	world.Equal(t, "its grants, one of them revoked", len(world.Must(curfew.Gateway.Grants(t.Context(), caller))), 3)
	world.Must((&upstream.Pool{DB: db, Keys: curfew.Keys}).Conn(t.Context(), caller.ClusterID, 1))
}
