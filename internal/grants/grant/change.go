package grant

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/fault"
)

var errOver = fault.New(fault.Conflict, "grant.over")

// Move gives an active grant another end, later or earlier. Admins only. A grant that is over is a Conflict.
func (s *Service) Move(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, to End,
) (moved Grant, err error) {
	if err := by.MayManage(); err != nil {
		return Grant{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		g, err := Lock(ctx, tx, by.TenantID, id, now)
		if err != nil {
			return err
		}
		if g.Status != Active {
			return errOver
		}
		if to == (End{}) {
			return fault.Field("ends_at", "input.required")
		}
		end, err := to.resolve(now, 0)
		if err != nil {
			return err
		}
		moved, err = SetEnd(ctx, tx, by, now, g, end)
		return err
	})
	return moved, err
}

// Lock reads a grant and keeps others from changing it until tx ends.
func Lock(ctx context.Context, tx pgx.Tx, tenantID, id uuid.UUID, now time.Time) (Grant, error) {
	q := grantsql.New(tx)
	if err := q.Lock(ctx, tenantID, id); err != nil {
		return Grant{}, err
	}
	row, err := q.Get(ctx, tenantID, id)
	return fromRow(row, now), fault.Missing(err)
}

// SetEnd stores and audits the new end of a locked, active grant, for a caller that has decided it is due.
func SetEnd(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, g Grant, end *time.Time) (Grant, error) {
	previous := g.EndsAt
	if previous == end || (previous != nil && end != nil && previous.Equal(*end)) {
		return g, nil
	}
	q := grantsql.New(tx)
	if err := q.SetEnd(ctx, g.ID, end, emailAt(g.StartsAt, end)); err != nil {
		return Grant{}, err
	}
	own, err := q.Holds(ctx, g.ID, by.ID)
	if err != nil {
		return Grant{}, err
	}
	g.EndsAt = end
	event := g.event(audit.GrantUpdate)
	event.PreviousEndsAt = previous
	event.SelfGranted = own && previous != nil && (end == nil || end.After(*previous))
	return g, record(ctx, tx, by, now, g, Moved, event)
}

// Revoke ends an active grant now. Admins only. A grant that is over is a Conflict.
func (s *Service) Revoke(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.revokeIf(ctx, by, now, id, func(Grant) bool { return true })
}

// GiveBack ends the actor's own direct grant now. Any other grant is NotFound.
func (s *Service) GiveBack(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	return s.revokeIf(ctx, by, now, id, func(g Grant) bool { return g.AccountID != nil && *g.AccountID == by.ID })
}

func (s *Service) revokeIf(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, allowed func(Grant) bool,
) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		g, err := Lock(ctx, tx, by.TenantID, id, now)
		switch {
		case err != nil:
			return err
		case !allowed(g):
			return fault.ErrNotFound
		case g.Status != Active:
			return errOver
		}
		if err := revoke(ctx, tx, by, now, g); err != nil {
			return err
		}
		return s.DB.Enqueue(ctx, tx, binding.SyncJob{ClusterID: g.ClusterID})
	})
}

// RevokeAllOf revokes the active grants of an account, group, role or cluster that tx is deleting.
func RevokeAllOf(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, deletedID uuid.UUID) error {
	ids, err := grantsql.New(tx).ActiveOf(ctx, by.TenantID, deletedID, now)
	if err != nil {
		return err
	}
	return revokeEach(ctx, tx, by, now, ids)
}

func revokeEach(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, locked []uuid.UUID) error {
	for _, id := range locked {
		row, err := grantsql.New(tx).Get(ctx, by.TenantID, id)
		if err != nil {
			return err
		}
		if err := revoke(ctx, tx, by, now, fromRow(row, now)); err != nil {
			return err
		}
	}
	return nil
}

func revoke(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, g Grant) error {
	if err := grantsql.New(tx).Revoke(ctx, g.ID, &now); err != nil {
		return err
	}
	return record(ctx, tx, by, now, g, Withdrawn, g.event(audit.GrantRevoke))
}
