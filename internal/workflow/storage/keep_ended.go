package storage

import (
	"context"
	_ "embed"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

//go:embed keep_ended.sql
var keepEnded string

// tables are those of the replaced database that keep_ended.sql reads.
var tables = []string{
	"accounts", "agent_sessions", "audit_sinks", "authenticators", "clusters", "endpoints", "grant_clusters", "grants",
	"group_owners", "invites", "memberships", "outliving_objects", "passkeys", "password_links", "recovery_codes",
	"refresh_tokens", "requests", "review_items", "rules", "schedules", "scim_tokens", "sign_ins", "slack_apps",
	"slack_links", "sso_group_links", "sso_identities", "sso_providers", "tenants", "tokens", "trusts", "webhooks",
}

// KeepEnded ends, in a restored database, all the access that has ended in the one that it replaces. The replaced one
// may have an earlier schema, and is only read. A workspace counts only if its history there goes on from the backup.
// It reports whether any did.
func KeepEnded(
	ctx context.Context, restoredURL, replacedURL string, keys *secret.Keyring, now time.Time,
) (bool, error) {
	restored, err := postgres.Open(ctx, restoredURL)
	if err != nil {
		return false, err
	}
	defer restored.Close()
	replaced, err := postgres.Open(ctx, replacedURL)
	if err != nil {
		return false, err
	}
	defer replaced.Close()
	var workspaces []uuid.UUID
	err = restored.Tx(ctx, func(tx pgx.Tx) (err error) {
		workspaces, err = continued(ctx, tx, replaced)
		if err != nil || len(workspaces) == 0 {
			return err
		}
		hasKey, err := install.Opens(ctx, replaced, keys)
		if err != nil && !errors.Is(err, install.ErrEmpty) {
			return err
		}
		if _, err := tx.Exec(ctx, `CREATE TEMP TABLE given ON COMMIT DROP AS
			SELECT unnest($1::uuid[]) AS tenant_id, $2::timestamptz AS now, $3::boolean AS has_key`,
			workspaces, now, hasKey); err != nil {
			return err
		}
		for _, table := range tables {
			if err := copyLater(ctx, tx, replaced, table); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(ctx, keepEnded); err != nil {
			return err
		}
		for _, id := range workspaces {
			if err := audit.Record(ctx, tx, actor.System(id), now, audit.Event{Action: audit.BackupRestore}); err != nil {
				return err
			}
		}
		return nil
	})
	return len(workspaces) > 0, err
}

// continued gives the workspaces whose audit in the replaced database reaches the backup's last event. The others were
// made anew, or were themselves restored from an earlier backup, so what they lack was never taken away.
func continued(ctx context.Context, restored pgx.Tx, replaced *postgres.DB) (workspaces []uuid.UUID, err error) {
	if migrated, err := hasTable(ctx, replaced, "audit_events"); err != nil || !migrated {
		return nil, err
	}
	rows, err := restored.Query(ctx, `SELECT t.id, last.id, last.at FROM tenants t, LATERAL (
		SELECT id, at FROM audit_events e WHERE e.tenant_id = t.id ORDER BY at DESC, id DESC LIMIT 1) last`)
	if err != nil {
		return nil, err
	}
	var tenantID, eventID uuid.UUID
	var at time.Time
	_, err = pgx.ForEachRow(rows, []any{&tenantID, &eventID, &at}, func() error {
		var goesOn bool
		err := replaced.QueryRow(ctx, `SELECT EXISTS (SELECT FROM audit_events WHERE tenant_id = $1 AND at = $3 AND id = $2)
			OR coalesce((SELECT min(at) FROM audit_events WHERE tenant_id = $1) > $3, false)`,
			tenantID, eventID, at).Scan(&goesOn)
		if goesOn {
			workspaces = append(workspaces, tenantID)
		}
		return err
	})
	return workspaces, err
}

// copyLater fills the temporary table later_NAME with the replaced database's rows, in the present schema's shape.
func copyLater(ctx context.Context, tx pgx.Tx, replaced *postgres.DB, table string) error {
	exists, err := hasTable(ctx, replaced, table)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "CREATE TEMP TABLE copied (content jsonb)"); err != nil {
		return err
	}
	if exists {
		rows, err := replaced.Query(ctx, "SELECT to_jsonb(t)::text FROM "+table+" t")
		if err != nil {
			return err
		}
		defer rows.Close()
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"copied"}, []string{"content"}, rows); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, "CREATE TEMP TABLE later_"+table+" ON COMMIT DROP AS "+
		"SELECT later.* FROM copied, jsonb_populate_record(NULL::"+table+", content) later; DROP TABLE copied")
	return err
}

func hasTable(ctx context.Context, db *postgres.DB, table string) (exists bool, err error) {
	err = db.QueryRow(ctx, "SELECT to_regclass($1) IS NOT NULL", table).Scan(&exists)
	return exists, err
}
