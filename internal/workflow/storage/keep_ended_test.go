package storage_test

import (
	"os"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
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
	"sign-on became required": {
		provider, "UPDATE sso_providers SET required_at = now(), confirm_hours = 1",
		"(SELECT required_at IS NOT NULL AND confirm_hours = 1 FROM sso_providers)",
	},
	"the webhook was removed":    {webhook, "DELETE FROM webhooks", "NOT EXISTS (TABLE webhooks)"},
	"the webhook was replaced":   {webhook, "UPDATE webhooks SET target = 'new'", "(SELECT target = 'new' FROM webhooks)"},
	"the webhook was left alone": {webhook, "UPDATE webhooks SET failure = 'a'", "(SELECT target = 'old' FROM webhooks)"},
	"the sink was removed":       {sink, "DELETE FROM audit_sinks", "NOT EXISTS (TABLE audit_sinks)"},
	"the sink was replaced": {
		sink, "UPDATE audit_sinks SET id = gen_random_uuid(), target = 'new', sent = 9",
		"(SELECT target = 'new' AND sent = 2 FROM audit_sinks)",
	},
	"safeguards were tightened": {
		"", `UPDATE tenants SET require_second_factor = 'admins', shell_recording = 'output', token_lifetime_days = 1,
			max_request_days = 2, audit_retention_days = 900, recording_retention_days = 800`,
		`(SELECT (require_second_factor, shell_recording, token_lifetime_days, max_request_days, audit_retention_days,
			recording_retention_days) = ('admins', 'output', 1, 2, 900, 800) FROM tenants)`,
	},
	"safeguards were loosened": {
		"UPDATE tenants SET require_second_factor = 'everyone', shell_recording = 'output'",
		`UPDATE tenants SET require_second_factor = 'admins', shell_recording = 'off', token_lifetime_days = 365,
			audit_retention_days = 30`,
		`(SELECT (require_second_factor, shell_recording, token_lifetime_days, audit_retention_days)
			= ('everyone', 'output', 30, 400) FROM tenants)`,
	},
	"keys are no longer recorded": {
		"UPDATE tenants SET shell_recording = 'all'", "UPDATE tenants SET shell_recording = 'off'",
		"(SELECT shell_recording = 'output' FROM tenants)",
	},
	"a sign-in was held for a second factor": {
		signIn, "UPDATE sign_ins SET lacks_factor = true", "(SELECT lacks_factor AND ended_at IS NULL FROM sign_ins)",
	},
	"a request was denied": {
		request, `UPDATE requests SET status = 'denied', closed_at = now(), note = 'no',
			closed_by = (SELECT id FROM accounts WHERE name = 'admin')`,
		"(SELECT status = 'denied' AND note = 'no' AND closer LIKE 'admin@%' FROM named_requests)",
	},
	"a review's item was kept": {
		reviewItem, "UPDATE review_items SET decision = 'keep', outcome = 'kept', decided_by = 'bo'",
		"(SELECT outcome = 'kept' AND decided_by = 'bo' FROM review_items)",
	},
	"a review's item waits for a grant that the backup lacks": {
		reviewItem, "UPDATE review_items SET decision = 'proposal', outcome = 'shrinking', shrunk_to = id",
		"(SELECT outcome = '' FROM review_items)",
	},
}

const (
	scimToken = "INSERT INTO scim_tokens SELECT id, 'old', now() FROM tenants"
	slackApp  = "INSERT INTO slack_apps SELECT id, id, '', 'old', 'T1', 'acme', 'a', 'en', now() FROM tenants"
	expected  = "UPDATE accounts SET pending = true, disabled_at = now() WHERE name = 'ana'"
	webhook   = "INSERT INTO webhooks SELECT id, 'old', 'hooks.example', 'en' FROM tenants"
	sink      = "INSERT INTO audit_sinks SELECT id, id, 'old', 'siem.example', 2 FROM tenants"
	signIn    = `INSERT INTO sign_ins SELECT id, tenant_id, id, '', '', now(), now(), now() FROM accounts
		WHERE name = 'ana'`
	request = `INSERT INTO requests (id, tenant_id, account_id, cluster_id, role_id, namespace, seconds, reason, agent,
		created_at, expires_at)
		SELECT a.id, a.tenant_id, a.id, c.id, r.id, 'apps', 60, 'a', '', now(), now() FROM accounts a, clusters c, roles r
		WHERE a.name = 'ana' AND r.name = 'viewer'`
	reviewItem = `INSERT INTO reviews SELECT id, id, 'q1', now(), 'admin', now(), 'end', now() FROM tenants;
		INSERT INTO review_items SELECT id, id, 'rule', id, NULL, NULL, '', '', '', '', '', NULL, false FROM reviews`
)

// restore backs up after one statement, runs another, and checks what must be true of the backup once it is restored.
func restore(w *world.World, keys *secret.Keyring, before, since, after string) {
	w.T.Helper()
	w.Group("team", w.Person("ana", actor.Member))
	world.Must(install.LoadAuthority(w.Ctx, w.DB, w.Keys, w.Now))
	world.Must(w.DB.Exec(w.Ctx, before))
	backup := pgtest.Copy(w.T, w.DB)
	world.Must(w.DB.Exec(w.Ctx, since))
	world.Must(storage.KeepEnded(w.Ctx, backup, pgtest.Copy(w.T, w.DB), keys, w.Now))
	restored := world.Must(postgres.Open(w.Ctx, backup))
	defer restored.Close()
	var holds bool
	w.Do(restored.QueryRow(w.Ctx, "SELECT "+after).Scan(&holds))
	world.Equal(w.T, after, holds, true)
}

func TestAWayInThatWasClosedSinceABackupStaysClosed(t *testing.T) {
	t.Parallel()
	for name, c := range takenAway {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world.New(t)
			restore(w, w.Keys, c.before, c.since, c.after)
		})
	}
}

func TestADestinationThatChangedUnderAnotherKeyIsLeftOut(t *testing.T) {
	t.Parallel()
	restore(world.New(t), nil, webhook+";"+sink,
		"UPDATE webhooks SET target = 'new'; UPDATE audit_sinks SET id = gen_random_uuid()",
		"NOT (EXISTS (TABLE webhooks) OR EXISTS (TABLE audit_sinks))")
}
