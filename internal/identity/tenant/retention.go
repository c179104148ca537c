package tenant

import (
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/tenant/tenantsql"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// The settings that are retentions.
const (
	AuditRetention     = "audit_retention_days"
	RecordingRetention = "recording_retention_days"
)

// Lowering is a retention that was lowered and is not yet in force. Setting it back to FromDays cancels it.
type Lowering struct {
	Setting     string    `json:"setting"`
	FromDays    int       `json:"from_days"`
	ToDays      int       `json:"to_days"`
	TakesEffect time.Time `json:"takes_effect_at"`
	By          string    `json:"by" doc:"Empty if the setting was changed in the database"`
}

// Lowerings lists a workspace's.
func Lowerings(ctx context.Context, db tenantsql.DBTX, id uuid.UUID, now time.Time) ([]Lowering, error) {
	rows, err := tenantsql.New(db).Holds(ctx, id, now)
	return paging.Map(rows, func(h tenantsql.HoldsRow) Lowering {
		return Lowering{h.Setting, int(h.KeepsDays), int(h.Days), h.Until, h.LoweredBy}
	}), err
}

// Retentions are how long a workspace keeps its evidence at one moment.
type Retentions struct{ Events, Recordings time.Duration }

// InForce gives a workspace's retentions, where one that was lowered in the last week is still as it was.
func InForce(ctx context.Context, db tenantsql.DBTX, id uuid.UUID, now time.Time) (Retentions, error) {
	t, err := Load(ctx, db, id)
	if err != nil {
		return Retentions{}, err
	}
	lowerings, err := Lowerings(ctx, db, id, now) // second, so that a lowering in between is never seen without its hold
	kept := func(setting string, days int) time.Duration {
		for _, l := range lowerings {
			if l.Setting == setting {
				days = max(days, l.FromDays)
			}
		}
		return time.Duration(days) * input.Day
	}
	return Retentions{kept(AuditRetention, t.AuditRetentionDays), kept(RecordingRetention, t.RecordingRetentionDays)}, err
}

// IDs lists every workspace.
func IDs(ctx context.Context, db tenantsql.DBTX) ([]uuid.UUID, error) {
	return tenantsql.New(db).IDs(ctx)
}

func (s *Service) holdRetentions(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, before, after Tenant,
) (err error) {
	q, lowered := tenantsql.New(tx), false
	for _, setting := range All {
		switch {
		case err != nil || setting.Days == nil:
		case setting.Days(after) > setting.Days(before):
			err = q.Release(ctx, by.TenantID, setting.Key, int32(setting.Days(after)))
		case setting.Days(after) < setting.Days(before):
			lowered, err = true, q.Hold(ctx, tenantsql.HoldParams{
				TenantID: by.TenantID, Setting: setting.Key, KeepsDays: int32(setting.Days(before)),
				Until: now.Add(audit.LoweringWait), LoweredBy: by.Handle, Now: now,
			})
		}
	}
	if err != nil || !lowered {
		return err
	}
	return s.tellOfLowering(ctx, tx, by.TenantID, now)
}

// AnnounceLowering treats a retention that was lowered in the database as one that an admin lowered: it is audited,
// admins and auditors are told, and any admin can cancel it.
func (s *Service) AnnounceLowering(ctx context.Context, id uuid.UUID, now time.Time, lowering Lowering) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := tenantsql.New(tx)
		if err := q.Release(ctx, id, lowering.Setting, int32(lowering.FromDays)); err != nil {
			return err
		}
		if err := q.Hold(ctx, tenantsql.HoldParams{
			TenantID: id, Setting: lowering.Setting, KeepsDays: int32(lowering.FromDays), Until: lowering.TakesEffect, Now: now,
		}); err != nil {
			return err
		}
		if err := s.tellOfLowering(ctx, tx, id, now); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor.System(id), now, audit.Event{Action: audit.TenantSettings, Details: audit.Details{
			Name: lowering.Setting, Value: strconv.Itoa(lowering.ToDays), PreviousValue: strconv.Itoa(lowering.FromDays),
			Reason: "changed in the database",
		}})
	})
}

func (s *Service) tellOfLowering(ctx context.Context, tx pgx.Tx, tenantID uuid.UUID, now time.Time) error {
	overseers, err := tenantsql.New(tx).Overseers(ctx, tenantID)
	for _, id := range overseers {
		if err := s.Mail.Queue(ctx, tx, now, mail.Email{
			TenantID: tenantID, Kind: mail.RetentionLowered, AccountID: &id,
		}); err != nil {
			return err
		}
	}
	return err
}
