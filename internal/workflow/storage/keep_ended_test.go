package storage_test

import (
	"os"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestWhatWasTakenAwaySinceABackupDoesNotComeBack(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	ana, bo := w.Person("ana", actor.Member), w.Person("bo", actor.Admin)
	revoked, shortened := w.Grant(ana, "8h"), w.Grant(ana, "8h")
	team := w.Group("team", ana)
	w.GrantGroup(team, "9h")
	backup, untouched := pgtest.Copy(t, w.DB), pgtest.Copy(t, w.DB)

	w.Pass(time.Minute)
	w.Do(w.Grants.Revoke(w.Ctx, w.Admin, w.Now, revoked.ID))
	world.Must(w.Grants.Move(w.Ctx, w.Admin, w.Now, shortened.ID, grant.End{Duration: "1h"}))
	w.Do(w.Groups.Remove(w.Ctx, w.Admin, w.Now, team, ana.ID))
	world.Must(w.DB.Exec(w.Ctx, "UPDATE accounts SET role = 'member', disabled_at = now() WHERE id = $1", bo.ID))
	later := pgtest.Copy(t, w.DB)

	world.Equal(t, "from data older than the backup", world.Must(storage.KeepEnded(w.Ctx, later, untouched, nil, w.Now)),
		false)
	world.Equal(t, "from later data", world.Must(storage.KeepEnded(w.Ctx, backup, later, nil, w.Now)), true)
	restored := world.Must(postgres.Open(w.Ctx, backup))
	defer restored.Close()
	held := world.Must(grant.Holdings(w.Ctx, restored, ana.TenantID, ana.ID, w.Now, w.Now))
	if len(held) != 1 || !held[0].EndsAt.Equal(w.Now.Add(time.Hour)) {
		t.Errorf("she holds %+v", held)
	}
	var out bool
	w.Do(restored.QueryRow(w.Ctx, "SELECT role = 'member' AND disabled_at IS NOT NULL FROM accounts WHERE id = $1",
		bo.ID).Scan(&out))
	world.Equal(t, "he is demoted and disabled", out, true)
}

// A provider of acme, with a link to its one group.
const provider = `INSERT INTO sso_providers
	SELECT id, id, 'idp', 'https://idp.example', 'a', '', '{}', '{acme.example,agency.example}', true, 'groups', 24
	FROM tenants; INSERT INTO sso_group_links SELECT tenant_id, 'staff', id FROM groups`

// Each case has what the backup holds, what was done since, and what must be true after the restore.
var takenAway = map[string]struct{ before, since, after string }{
	"a directory's token was deleted": {
		scimToken, "DELETE FROM scim_tokens", "NOT EXISTS (TABLE scim_tokens)",
	},
	"a directory's token was replaced": {
		scimToken, "UPDATE scim_tokens SET hash = 'new'", "(SELECT hash = 'new' FROM scim_tokens)",
	},
	"Slack was removed":     {slackApp, "DELETE FROM slack_apps", "NOT EXISTS (TABLE slack_apps)"},
	"Slack got another app": {slackApp, "UPDATE slack_apps SET app_token_hash = 'new'", "NOT EXISTS (TABLE slack_apps)"},
	"Slack was left alone":  {slackApp, "UPDATE slack_apps SET channel = 'b'", "EXISTS (TABLE slack_apps)"},
	"an owner was removed": {
		"INSERT INTO group_owners SELECT g.tenant_id, g.id, a.id FROM groups g, accounts a",
		"DELETE FROM group_owners USING accounts a WHERE a.id = account_id AND a.name = 'ana'",
		"(SELECT array_agg(name) = '{admin}' FROM group_owners JOIN accounts a ON a.id = account_id)",
	},
	"someone expected was barred": {
		expected, "UPDATE accounts SET barred = true WHERE pending", "(SELECT barred FROM accounts WHERE pending)",
	},
	"someone expected joined and was disabled": {
		expected, "UPDATE accounts SET pending = false", "(SELECT barred FROM accounts WHERE pending)",
	},
	"someone expected joined": {
		expected, "UPDATE accounts SET pending = false, disabled_at = NULL",
		"(SELECT NOT barred FROM accounts WHERE pending)",
	},
	"an address changed": {
		"", "UPDATE accounts SET email = 'new@acme.example' WHERE name = 'ana'",
		"(SELECT email = 'new@acme.example' FROM accounts WHERE name = 'ana')",
	},
	"an address passed to someone else": {
		"", `UPDATE accounts SET deleted_at = now(), disabled_at = now() WHERE name = 'ana';
			UPDATE accounts SET email = 'ana@acme.example' WHERE name = 'admin'`,
		"(SELECT count(DISTINCT email) = 2 FROM accounts)",
	},
	"a provider was removed": {provider, "DELETE FROM sso_providers", "NOT EXISTS (TABLE sso_providers)"},
	"a provider was replaced": {
		provider, "UPDATE sso_providers SET issuer = 'https://new.example'", "NOT EXISTS (TABLE sso_providers)",
	},
	"a provider admits fewer": {
		provider, "UPDATE sso_providers SET domains = '{acme.example,new.example}', trust_addresses = false",
		"(SELECT domains = '{acme.example}' AND NOT trust_addresses FROM sso_providers) AND EXISTS (TABLE sso_group_links)",
	},
	"a provider's group was unmapped": {provider, "DELETE FROM sso_group_links", "NOT EXISTS (TABLE sso_group_links)"},
}

const (
	scimToken = "INSERT INTO scim_tokens SELECT id, 'old', now() FROM tenants"
	slackApp  = "INSERT INTO slack_apps SELECT id, id, '', 'old', 'T1', 'acme', 'a', 'en', now() FROM tenants"
	expected  = "UPDATE accounts SET pending = true, disabled_at = now() WHERE name = 'ana'"
)

func TestAWayInThatWasClosedSinceABackupStaysClosed(t *testing.T) {
	t.Parallel()
	for name, c := range takenAway {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world.New(t)
			w.Group("team", w.Person("ana", actor.Member))
			world.Must(w.DB.Exec(w.Ctx, c.before))
			backup := pgtest.Copy(t, w.DB)
			world.Must(w.DB.Exec(w.Ctx, c.since))
			world.Must(storage.KeepEnded(w.Ctx, backup, pgtest.Copy(t, w.DB), nil, w.Now))
			restored := world.Must(postgres.Open(w.Ctx, backup))
			defer restored.Close()
			var holds bool
			w.Do(restored.QueryRow(w.Ctx, "SELECT "+c.after).Scan(&holds))
			world.Equal(t, c.after, holds, true)
		})
	}
}
