package grant

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
)

// Tie notes that the holder of a direct grant owes it to a group: all of it or, with keepsUntil, the time after that.
func Tie(ctx context.Context, tx pgx.Tx, tenantID, id, groupID uuid.UUID, keepsUntil *time.Time) error {
	return grantsql.New(tx).Tie(ctx, tenantID, id, groupID, keepsUntil)
}

// Loosen notes that a grant's time until some moment is owed to no group, because an admin has given that time too.
func Loosen(ctx context.Context, tx pgx.Tx, id uuid.UUID, until time.Time) error {
	return grantsql.New(tx).Loosen(ctx, until, id)
}

// Untie takes away what an account that is leaving a group owes to it. With no account, it does so for every member.
func Untie(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, groupID uuid.UUID, accountID *uuid.UUID,
) error {
	return UntieAt(ctx, tx, by, now, now, groupID, accountID)
}

// UntieAt is Untie for a membership that ends at a later moment. What is owed then ends with it, and so gives notice.
func UntieAt(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now, at time.Time, groupID uuid.UUID, accountID *uuid.UUID,
) error {
	ties, err := grantsql.New(tx).Tied(ctx, groupID, accountID, now)
	if err != nil {
		return err
	}
	for _, tie := range ties {
		if at.After(now) && (tie.KeepsUntil == nil || tie.KeepsUntil.Before(at)) {
			tie.KeepsUntil = &at
		}
		g, err := Lock(ctx, tx, by.TenantID, tie.GrantID, now)
		switch {
		case err != nil || g.Status.Over():
		case tie.KeepsUntil == nil || !tie.KeepsUntil.After(now) || !tie.KeepsUntil.After(g.StartsAt):
			err = revoke(ctx, tx, by, now, g)
		case g.EndsAt == nil || g.EndsAt.After(*tie.KeepsUntil):
			_, err = SetEnd(ctx, tx, by, now, g, tie.KeepsUntil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
