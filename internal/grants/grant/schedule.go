package grant

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
)

// Times are a grant's new end, its new start, or both.
type Times struct {
	End
	StartsAt *time.Time `json:"starts_at,omitempty" doc:"Only while it is scheduled. Alone, it keeps the grant's length"`
}

// Reschedule is Move that can also give a scheduled grant another start. One that has started is a Conflict then.
func (s *Service) Reschedule(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, to Times,
) (g Grant, err error) {
	if to.StartsAt == nil {
		return s.Move(ctx, by, now, id, to.End)
	} else if err := by.MayManage(); err != nil {
		return Grant{}, err
	}
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		g, err = Lock(ctx, tx, by.TenantID, id, now)
		switch {
		case err != nil:
			return err
		case g.Status.Over():
			return errOver
		case g.Status != Scheduled:
			return fault.New(fault.Conflict, "schedule.started").On("starts_at")
		}
		waits, err := Start(to.StartsAt, now, MaxLead)
		if err != nil {
			return err
		}
		start, previous, previousStart := *cmp.Or(waits, &now), g.EndsAt, g.StartsAt
		if to.End == (End{}) && previous == nil {
			to.Permanent = true
		} else if to.End == (End{}) {
			to.EndsAt = new(start.Add(previous.Sub(g.StartsAt)))
		}
		end, err := to.After(waits, now)
		if err != nil {
			return err
		}
		if err := grantsql.New(tx).SetStart(ctx, grantsql.SetStartParams{
			ID: id, StartsAt: start, WaitsUntil: waits, EndsAt: end, EmailAt: emailAt(start, end),
		}); err != nil {
			return err
		}
		g, err = load(ctx, tx, by.TenantID, id, now)
		if err != nil {
			return err
		}
		event := g.Event(audit.GrantReschedule)
		event.StartsAt, event.PreviousEndsAt = &start, previous
		event.SelfGranted, err = grantsql.New(tx).Holds(ctx, id, by.ID)
		if err != nil {
			return err
		}
		if start.Before(previousStart) || Later(end, previous) {
			event.Sensitivity = g.sensitivity(now)
		}
		return record(ctx, tx, by, now, g, Moved, event)
	})
	return g, err
}
