// Package upgrade tests that a database written by an earlier release opens whole. For each format, testdata has a
// dump, the secrets that its release handed out, and what its API answered. All of those secrets are samples.
package upgrade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/tools"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type release struct {
	WrittenAt time.Time `json:"written_at"`
	PublicURL string    `json:"public_url"`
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

		// From format 2 on.
		ConnectorToken string `json:"connector_token"`
		RecoveryCode   string `json:"recovery_code"`
		TOTPKey        string `json:"totp_key"`
		Checkpoint     string `json:"checkpoint"`
	}
	Answers map[string]json.RawMessage // by path
	Export  string                     // the configuration file
}

// withoutRows names the tables that a format's dump leaves empty.
var withoutRows = map[string][]string{
	"format1": nil,
	"format2": {
		"account_absences", "audit_grant_lists", "audit_unsealed", "foreign_bindings", "form_outcomes", "passkeys", "sources",
		"sso_group_links",
	},
}

func forEachFormat(t *testing.T, test func(t *testing.T, format string)) {
	t.Parallel()
	for format := range withoutRows {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			test(t, format)
		})
	}
}

// restore loads the dump, and keeps a copy of every row as JSON in the table former.all_rows.
func restore(t *testing.T, format string) (*postgres.DB, string) {
	url := pgtest.NewEmpty(t)
	conn := world.Must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	world.Must(conn.Exec(t.Context(), string(world.Must(os.ReadFile("testdata/"+format+".sql")))))
	db := world.Must(postgres.Open(t.Context(), url))
	t.Cleanup(db.Close)
	world.Must(db.Exec(t.Context(), "CREATE SCHEMA former; CREATE TABLE former.all_rows (name text, content jsonb)"))
	for _, table := range column(t,
		db, `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT LIKE 'river%'`) {
		copied := world.Must(db.Exec(t.Context(),
			"INSERT INTO former.all_rows SELECT $1, to_jsonb(t) FROM "+table+" t", table))
		if copied.RowsAffected() == 0 && !slices.Contains(withoutRows[format], table) {
			t.Errorf("the dump has no row of %s", table)
		}
	}
	return db, url
}

func column(t *testing.T, db *postgres.DB, query string) []string {
	return world.Must(pgx.CollectRows(world.Must(db.Query(t.Context(), query)), pgx.RowTo[string]))
}

func TestMigratingKeepsEveryRowAndEveryValue(t *testing.T) { forEachFormat(t, keepsEveryValue) }

func keepsEveryValue(t *testing.T, format string) {
	db, url := restore(t, format)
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
	forEachFormat(t, worksAsItDid)
}

// upgrade starts this release on a format's dump, at the time when that was written.
func upgrade(t *testing.T, format string) (*harness.Curfew, release) {
	old := release{PublicURL: "http://curfew.example"}
	if err := json.Unmarshal(world.Must(os.ReadFile("testdata/"+format+".json")), &old); err != nil {
		t.Fatal(err)
	}
	_, url := restore(t, format)
	curfew := harness.StartAt(t, old.WrittenAt, func(c *server.Config) {
		c.Storage.DatabaseURL, c.Storage.SecretKey, c.PublicURL = url, old.SecretKey, old.PublicURL
	})
	return curfew, old
}

func worksAsItDid(t *testing.T, format string) {
	curfew, old := upgrade(t, format)
	db := curfew.DB
	for path, then := range old.Answers {
		if strings.HasSuffix(path, "/receipt") { // which now lists an apply that made its object as a create
			then = bytes.ReplaceAll(then, []byte(`"verb": "patch"`), []byte(`"verb": "create"`))
		}
		now, holds := curfew.WithToken(old.Secrets.APIToken).Get(path).Body, false
		// A sink falls behind as soon as the new server audits something.
		const contains = `SELECT $1::jsonb @> ($2::jsonb #- '{sink,behind}' #- '{sink,lag_seconds}')`
		if err := db.QueryRow(t.Context(), contains, now, then).Scan(&holds); !holds {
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
	report := world.Must(curfew.Seals().Verify(t.Context(), workspace.ID, secrets.Checkpoint))
	if format == "format1" && report.Earlier < 40 {
		t.Errorf("the earlier events were not sealed as such: %+v", report)
	}

	caller, _, cluster, err := curfew.Gateway.Identify(t.Context(), secrets.KubeconfigToken)
	if err != nil || cluster != "prod" {
		t.Fatalf("the kubeconfig's token is for %q: %v", cluster, err)
	}
	world.Equal(t, "its grants, one of them revoked", len(world.Must(curfew.Gateway.Grants(t.Context(), caller))),
		map[string]int{"format1": 3, "format2": 2}[format])
	world.Must((&upstream.Pool{DB: db, Keys: curfew.Keys}).Conn(t.Context(), caller.ClusterID, 1))
}

func TestWhatCameWithFormat2StillWorks(t *testing.T) {
	t.Parallel()
	curfew, old := upgrade(t, "format2")
	admin := curfew.WithToken(old.Secrets.APIToken)
	exported := admin.Get("/tenants/me/config").Body
	for line := range strings.Lines(old.Export) {
		if !strings.HasPrefix(line, "#") && !strings.Contains(exported, line) {
			t.Errorf("the configuration file has lost %q", line)
		}
	}

	shells := harness.Decode[struct{ Recordings []struct{ ID string } }](admin.Get("/tenants/me/recordings")).Recordings
	admin.Get("/tenants/me/recordings/"+shells[0].ID+"/cast").Want(http.StatusOK, "recorded words")

	signIn := func(code string) harness.Response {
		return curfew.Stranger().Do(http.MethodPost, "/auth/login",
			harness.JSON(signin.Credentials{Email: "tia@acme.example", Password: harness.Password, Code: code}))
	}
	signIn("").Want(http.StatusUnauthorized)
	signIn(old.Secrets.RecoveryCode).Want(http.StatusOK)
	code := world.Must(exec.Command(world.Must(tools.FindOathtool(t.Context())), "--totp", "--base32",
		fmt.Sprint("--now=@", curfew.Clock.Now().Unix()+30), old.Secrets.TOTPKey).Output())
	curfew.Clock.Advance(30 * time.Second)
	signIn(strings.TrimSpace(string(code))).Want(http.StatusOK)

	world.Must((&cluster.Service{DB: curfew.DB}).Authenticate(t.Context(), old.Secrets.ConnectorToken))
}
