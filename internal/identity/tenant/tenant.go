// Package tenant keeps workspaces and their settings.
package tenant

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/identity/tenant/tenantsql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Limits of a workspace's settings.
const (
	MaxName          = 200
	MaxTokenDays     = 365
	MaxRetentionDays = 3650
	MaxRequestDays   = 365
)

// Service keeps the workspaces.
type Service struct {
	DB   *postgres.DB
	Keys *secret.Keyring
}

// Tenant is a workspace.
type Tenant struct {
	ID                 uuid.UUID `json:"id"`
	Slug               string    `json:"slug"`
	Name               string    `json:"name"`
	TokenLifetimeDays  int       `json:"token_lifetime_days"`
	AuditRetentionDays int       `json:"audit_retention_days"`
	MaxRequestDays     int       `json:"max_request_days"`
	ShellNotices       bool      `json:"shell_notices"`
}

func fromRow(row tenantsql.Tenant) Tenant {
	return Tenant{
		ID: row.ID, Slug: row.Slug, Name: row.Name, ShellNotices: row.ShellNotices, MaxRequestDays: int(row.MaxRequestDays),
		TokenLifetimeDays: int(row.TokenLifetimeDays), AuditRetentionDays: int(row.AuditRetentionDays),
	}
}

// Load reads a workspace.
func Load(ctx context.Context, db tenantsql.DBTX, id uuid.UUID) (Tenant, error) {
	row, err := tenantsql.New(db).Get(ctx, id)
	return fromRow(row), fault.Missing(err)
}

// LoadBySlug reads a workspace by its slug or, with none, the install's first.
func LoadBySlug(ctx context.Context, db tenantsql.DBTX, slug string) (Tenant, error) {
	row, err := tenantsql.New(db).BySlug(ctx, input.Fold(slug))
	return fromRow(row), fault.Missing(err)
}

// Get gives admins and auditors their workspace.
func (s *Service) Get(ctx context.Context, by actor.Actor) (Tenant, error) {
	if err := by.MayOversee(); err != nil {
		return Tenant{}, err
	}
	return Load(ctx, s.DB, by.TenantID)
}

// Settings are what admins change about a workspace. A nil field stays as it is.
type Settings struct {
	Name               *string `json:"name,omitempty"`
	TokenLifetimeDays  *int    `json:"token_lifetime_days,omitempty" doc:"For tokens issued from now on"`
	AuditRetentionDays *int    `json:"audit_retention_days,omitempty"`
	MaxRequestDays     *int    `json:"max_request_days,omitempty" doc:"The most that one request may ask for"`
	ShellNotices       *bool   `json:"shell_notices,omitempty" doc:"Whether notices are written into open exec and attach streams"`
}

// Configure changes the actor's workspace, and audits each setting that changed. Admins only.
func (s *Service) Configure(ctx context.Context, by actor.Actor, now time.Time, to Settings) (after Tenant, err error) {
	if err := by.MayManage(); err != nil {
		return Tenant{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := tenantsql.New(tx)
		row, err := q.Lock(ctx, by.TenantID)
		if err != nil {
			return err
		}
		before := fromRow(row)
		if after, err = to.applyTo(before); err != nil {
			return err
		}
		for i, setting := range after.settings() {
			if setting.Value != before.settings()[i].Value {
				if err := audit.Record(ctx, tx, by, now, audit.Event{Action: audit.TenantSettings, Details: setting}); err != nil {
					return err
				}
			}
		}
		return q.Configure(ctx, tenantsql.ConfigureParams{
			ID: after.ID, Name: after.Name, ShellNotices: after.ShellNotices, MaxRequestDays: int32(after.MaxRequestDays),
			TokenLifetimeDays: int32(after.TokenLifetimeDays), AuditRetentionDays: int32(after.AuditRetentionDays),
		})
	})
	return after, err
}

func (to Settings) applyTo(t Tenant) (Tenant, error) {
	var nameErr error
	if to.Name != nil {
		t.Name, nameErr = input.Line("name", *to.Name, MaxName)
	}
	if to.TokenLifetimeDays != nil {
		t.TokenLifetimeDays = *to.TokenLifetimeDays
	}
	if to.AuditRetentionDays != nil {
		t.AuditRetentionDays = *to.AuditRetentionDays
	}
	if to.MaxRequestDays != nil {
		t.MaxRequestDays = *to.MaxRequestDays
	}
	if to.ShellNotices != nil {
		t.ShellNotices = *to.ShellNotices
	}
	return t, errors.Join(nameErr,
		input.Between("token_lifetime_days", t.TokenLifetimeDays, 1, MaxTokenDays),
		input.Between("max_request_days", t.MaxRequestDays, 1, MaxRequestDays),
		input.Between("audit_retention_days", t.AuditRetentionDays, 1, MaxRetentionDays))
}

func (t Tenant) settings() []audit.Details {
	return []audit.Details{
		{Name: "name", Value: t.Name},
		{Name: "token_lifetime_days", Value: strconv.Itoa(t.TokenLifetimeDays)},
		{Name: "audit_retention_days", Value: strconv.Itoa(t.AuditRetentionDays)},
		{Name: "max_request_days", Value: strconv.Itoa(t.MaxRequestDays)},
		{Name: "shell_notices", Value: strconv.FormatBool(t.ShellNotices)},
	}
}
