// Package emergency keeps each use of an emergency rule until an admin has signed off its receipt.
package emergency

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/emergency/emergencysql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// MaxNote is the longest note that goes with a signature, in characters.
const MaxNote = 1000

// Emergency is one use of an emergency rule.
type Emergency struct {
	AccountID uuid.UUID  `json:"account_id"`
	TakenAt   time.Time  `json:"taken_at"`
	EndsAt    time.Time  `json:"ends_at"`
	SignedAt  *time.Time `json:"signed_off_at,omitempty"`
	SignedBy  string     `json:"signed_off_by,omitempty"`
	Note      string     `json:"note,omitempty"`
	Open      bool       `json:"open" doc:"It is not signed off, or it was used again after an early signature"`
}

// Raise audits that the taker was given a grant until some time by an emergency rule, and tells the admins.
func Raise(
	ctx context.Context, tx pgx.Tx, taker actor.Actor, now time.Time,
	grantID uuid.UUID, until time.Time, event audit.Event,
) error {
	event.TargetID, event.Grants, event.EndsAt = &grantID, []uuid.UUID{grantID}, &until
	event.ID = audit.NewID()
	if err := audit.Record(ctx, tx, taker, now, event); err != nil {
		return err
	}
	return emergencysql.New(tx).InsertEmergency(ctx, emergencysql.InsertEmergencyParams{
		AlertID: event.ID, TenantID: taker.TenantID, GrantID: grantID, AccountID: taker.ID, EndsAt: until,
	})
}

// Of lists those that gave a grant its time, for a caller that has decided who may.
func Of(ctx context.Context, db postgres.Querier, tenantID, grantID uuid.UUID) ([]Emergency, error) {
	rows, err := emergencysql.New(db).Emergencies(ctx, tenantID, grantID)
	return paging.Map(rows, func(row emergencysql.EmergenciesRow) Emergency { return Emergency(row) }), err
}

// MaySignOff refuses all but a person who is an admin and took none of the emergencies.
func MaySignOff(by actor.Actor, emergencies []Emergency) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	if err := by.MustBePerson(); err != nil {
		return err
	}
	if slices.ContainsFunc(emergencies, func(e Emergency) bool { return e.AccountID == by.ID }) {
		return fault.New(fault.Forbidden, "emergency.own")
	}
	return nil
}

// SignOff closes a grant's open emergencies, for an actor that MaySignOff lets. With none open it is a Conflict.
func SignOff(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, grantID uuid.UUID, note string) error {
	signed, err := emergencysql.New(tx).SignOff(ctx, emergencysql.SignOffParams{
		TenantID: by.TenantID, GrantID: grantID, Now: now, SignedBy: by.Handle, Note: note,
	})
	if err == nil && signed == 0 {
		return fault.New(fault.Conflict, "emergency.nothing_to_sign")
	}
	return err
}
