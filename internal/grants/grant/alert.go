package grant

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/outbox/alert"
)

// ClusterAdmin is the ClusterRole that may do anything, whatever the role that stands for it is called.
const ClusterAdmin = "cluster-admin"

// raise tells the other admins of an event that gave more of a grant, if it is one that they must hear of.
func raise(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, g Grant, event audit.Event) error {
	switch {
	case g.ClusterRole == ClusterAdmin && g.EndsAt == nil:
		return alert.Raise(ctx, tx, by, now, alert.PermanentAdmin, event)
	case event.SelfGranted:
		return alert.Raise(ctx, tx, by, now, alert.SelfGrant, event)
	}
	return nil
}

// Later reports whether end comes after before, where nil is never.
func Later(end, before *time.Time) bool { return before != nil && (end == nil || end.After(*before)) }

// Benefits are what joining a group gives, through its grants that are not over and through its rules.
type Benefits struct {
	Access         bool
	ClusterAdmin   bool
	Permanent      bool
	PermanentAdmin bool
}

// BenefitsOf reads a group's, for a caller that has decided who may.
func BenefitsOf(ctx context.Context, db grantsql.DBTX, tenantID, groupID uuid.UUID, now time.Time) (Benefits, error) {
	row, err := grantsql.New(db).Benefits(ctx, tenantID, groupID, now)
	return Benefits(row), err
}
