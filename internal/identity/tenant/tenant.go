// Package tenant keeps workspaces and their settings.
package tenant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/tenant/tenantsql"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Service keeps the workspaces.
type Service struct {
	DB   *postgres.DB
	Keys *secret.Keyring
	Mail *mail.Service // for Configure
}

func fromRow(row []byte, err error) (t Tenant, _ error) {
	if err != nil {
		return t, fault.Missing(err)
	}
	if err := json.Unmarshal(row, &t); err != nil {
		return t, fmt.Errorf("read a workspace: %w", err)
	}
	return t, nil
}

// Load reads a workspace.
func Load(ctx context.Context, db tenantsql.DBTX, id uuid.UUID) (Tenant, error) {
	return fromRow(tenantsql.New(db).Get(ctx, id))
}

// LoadBySlug reads a workspace by its slug or, with none, the install's first.
func LoadBySlug(ctx context.Context, db tenantsql.DBTX, slug string) (Tenant, error) {
	return fromRow(tenantsql.New(db).BySlug(ctx, input.Fold(slug)))
}

// Get gives admins and auditors their workspace.
func (s *Service) Get(ctx context.Context, by actor.Actor) (Tenant, error) {
	if err := by.MayReadAll(); err != nil {
		return Tenant{}, err
	}
	return Load(ctx, s.DB, by.TenantID)
}

// Configure changes the actor's workspace, and audits each setting that changed. Admins only.
func (s *Service) Configure(ctx context.Context, by actor.Actor, now time.Time, to Settings) (after Tenant, err error) {
	if err := by.MayManage(); err != nil {
		return Tenant{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		before, err := fromRow(tenantsql.New(tx).Lock(ctx, by.TenantID))
		if err != nil {
			return err
		}
		after, err = before.With(to)
		for _, setting := range All {
			if err == nil && setting.Value(after) != setting.Value(before) {
				err = store(ctx, tx, by, now, setting, before, after)
			}
		}
		if err != nil {
			return err
		}
		return s.holdRetentions(ctx, tx, by, now, before, after)
	})
	return after, err
}

func store(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, setting Setting, before, t Tenant) error {
	// A key is one of All's, never a caller's text. PostgreSQL reads the value as its column's type.
	if _, err := tx.Exec(ctx, "UPDATE tenants SET "+setting.Key+" = $2 WHERE id = $1",
		t.ID, setting.Value(t)); err != nil {
		return err
	}
	return audit.Record(ctx, tx, by, now, audit.Event{
		Action:      audit.TenantSettings,
		Details:     audit.Details{Name: setting.Key, Value: setting.Value(t), PreviousValue: setting.Value(before)},
		Sensitivity: audit.Sensitivity{Widens: setting.weakens(before, t)},
	})
}

// With is the workspace as a change would leave it.
func (t Tenant) With(to Settings) (_ Tenant, err error) {
	for _, setting := range All {
		err = errors.Join(err, setting.apply(&t, &to))
	}
	return t, err
}
