package grant

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/postgres"
)

var errOver = fault.New(fault.Conflict, "grant.over")

// Move gives a grant another end, later or earlier. Admins only. A grant that is over is a Conflict.
func (s *Service) Move(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, to End) (Grant, error) {
	return s.move(ctx, by, now, id, func(Grant) End { return to })
}

// Extend is Move to some time after the end that the grant has now, whatever a page showed. One with no end stays so.
func (s *Service) Extend(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, duration string,
) (Grant, error) {
	more, err := input.Duration("duration", duration)
	if err != nil {
		return Grant{}, err
	}
	return s.move(ctx, by, now, id, func(g Grant) End {
		if g.EndsAt == nil {
			return End{Permanent: true}
		}
		return End{EndsAt: new(g.EndsAt.Add(more))}
	})
}

func (s *Service) move(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, to func(Grant) End,
) (moved Grant, err error) {
	if err := by.MayManage(); err != nil {
		return Grant{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		g, err := Lock(ctx, tx, by.TenantID, id, now)
		switch {
		case err != nil:
			return err
		case g.Status.Over():
			return errOver
		case to(g) == End{}:
			return fault.Field("ends_at", "input.required")
		}
		from := now
		if g.Status == Scheduled && to(g).Duration != "" {
			from = g.StartsAt
		}
		end, err := to(g).resolve(from, 0)
		if err != nil {
			return err
		} else if g.Status == Scheduled && end != nil && !end.After(g.StartsAt) {
			return fault.Field("ends_at", "grant.end_before_start")
		}
		moved, err = setEnd(ctx, tx, by, now, g, end)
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
	return load(ctx, tx, tenantID, id, now)
}

// setEnd stores and audits the new end of a locked grant that is not over.
func setEnd(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, g Grant, end *time.Time) (Grant, error) {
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
	event := g.Event(audit.GrantUpdate)
	event.PreviousEndsAt = previous
	if Later(end, previous) {
		event.SelfGranted, event.Sensitivity = own, g.sensitivity(now)
	}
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
		case g.Status.Over():
			return errOver
		}
		if err := revoke(ctx, tx, by, now, g); err != nil {
			return err
		}
		for _, cluster := range g.Reaches {
			if err := postgres.Coalesce(ctx, "sync "+cluster.ID.String(), func(ctx context.Context) error {
				return s.DB.Enqueue(ctx, tx, binding.SyncJob{ClusterID: cluster.ID})
			}); err != nil {
				return err
			}
		}
		return nil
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
		} else if row.RevokedAt != nil {
			continue // it was extra time on one before it
		}
		if err := revoke(ctx, tx, by, now, fromRow(row, now)); err != nil {
			return err
		}
	}
	return nil
}

// revoke also ends the extra time that members were given on a group's grant.
func revoke(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, g Grant) error {
	if err := grantsql.New(tx).Revoke(ctx, g.ID, &now); err != nil {
		return err
	}
	if err := record(ctx, tx, by, now, g, Withdrawn, g.Event(audit.GrantRevoke)); err != nil {
		return err
	}
	extraTime, err := grantsql.New(tx).Continuing(ctx, &g.ID, now)
	if err != nil {
		return err
	}
	return revokeEach(ctx, tx, by, now, extraTime)
}
