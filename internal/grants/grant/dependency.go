package grant

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/platform/actor"
)

// DependOnGroup notes that the holder of a direct grant owes it to a group: all of it or, with keepsUntil, the time
// after that.
func DependOnGroup(ctx context.Context, tx pgx.Tx, tenantID, id, groupID uuid.UUID, keepsUntil *time.Time) error {
	return grantsql.New(tx).DependOnGroup(ctx, tenantID, id, groupID, keepsUntil)
}

// KeepUntil notes that a grant's time until some moment is owed to no group, because an admin has given that time too.
func KeepUntil(ctx context.Context, tx pgx.Tx, id uuid.UUID, until time.Time) error {
	return grantsql.New(tx).KeepUntil(ctx, until, id)
}

// EndDependents takes away what an account that is leaving a group owes to it. With no account, it does so for every
// member.
func EndDependents(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, groupID uuid.UUID, accountID *uuid.UUID,
) error {
	return EndDependentsAt(ctx, tx, by, now, now, groupID, accountID)
}

// EndDependentsAt is EndDependents for a membership that ends at a later moment. What is owed then ends with it, and so
// gives notice.
func EndDependentsAt(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now, at time.Time, groupID uuid.UUID, accountID *uuid.UUID,
) error {
	dependents, err := grantsql.New(tx).DependentOn(ctx, groupID, accountID, now)
	for i := 0; i < len(dependents) && err == nil; i++ {
		_, err = EndDependent(ctx, tx, by, now, at, dependents[i].GrantID, dependents[i].KeepsUntil)
	}
	return err
}

// EndDependent takes from a grant what it owes to a group from some moment on. keepsUntil is the one that DependOnGroup
// stored. It returns the grant as it was, or nil if nothing was taken.
func EndDependent(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now, at time.Time, id uuid.UUID, keepsUntil *time.Time,
) (*Grant, error) {
	if keepsUntil == nil || keepsUntil.Before(at) {
		keepsUntil = &at
	}
	g, err := Lock(ctx, tx, by.TenantID, id, now)
	switch {
	case err != nil || g.Status.Over():
		return nil, err
	case !keepsUntil.After(now) || !keepsUntil.After(g.StartsAt):
		return &g, revoke(ctx, tx, by, now, g)
	case Later(g.EndsAt, keepsUntil):
		_, err = setEnd(ctx, tx, by, now, g, keepsUntil)
		return &g, err
	}
	return nil, nil
}

// CopyDependencies makes a grant that replaces another depend on the same groups.
func CopyDependencies(ctx context.Context, db grantsql.DBTX, from, to uuid.UUID) error {
	return grantsql.New(db).CopyDependencies(ctx, to, from)
}
