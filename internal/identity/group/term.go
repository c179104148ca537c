package group

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/group/groupsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Term is when a membership starts and ends.
type Term struct {
	StartsAt *time.Time `json:"starts_at,omitempty" doc:"Now if absent"`
	EndsAt   *time.Time `json:"ends_at,omitempty" doc:"No end if absent"`
}

func (t Term) check(now time.Time) (_ Term, err error) {
	t.StartsAt, err = grant.Start(t.StartsAt, now, grant.MaxLead)
	if err != nil || t.EndsAt == nil {
		return t, err
	}
	t.EndsAt, err = grant.End{EndsAt: t.EndsAt}.After(t.StartsAt, now)
	return t, err
}

// from gives the term without a start that has passed.
func (t Term) from(now time.Time) Term {
	if t.StartsAt != nil && !t.StartsAt.After(now) {
		t.StartsAt = nil
	}
	return t
}

func hasBegun(membership *groupsql.CurrentRow, now time.Time) bool {
	return membership != nil && (membership.WaitsUntil == nil || !membership.WaitsUntil.After(now))
}

// AddFor puts an account in a group for a term, or gives a member that term instead of the one they have. Admins only.
// A member who is given a later start leaves the group until then.
func (s *Service) AddFor(ctx context.Context, by actor.Actor, now time.Time, id, accountID uuid.UUID, term Term) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if _, err := lockForChange(ctx, tx, by, id, accountID, audit.GroupTerm); err != nil {
			return err
		}
		membership, err := current(ctx, tx, by.TenantID, now, id, accountID)
		if err != nil {
			return err
		}
		if hasBegun(membership, now) {
			term = term.from(now) // the same call again, after its start
		}
		term, err = term.check(now)
		if err != nil {
			return err
		}
		if membership != nil && Source(membership.Source) == BySchedule && term.StartsAt != nil {
			return errKeptBy(BySchedule) // waiting for that start would keep them off their shifts
		}
		if membership != nil && Source(membership.Source) == BySCIM && term != (Term{}) {
			return errKeptBy(BySCIM)
		}
		return SetTermInTx(ctx, tx, by, now, ByAdmin, id, accountID, term)
	})
}

// SetTermInTx is AddFor for any source, for a caller that has checked who may and that the term is not over. It leaves
// alone a membership that another source keeps, unless this one takes it over or is an admin.
func SetTermInTx(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, source Source, id, accountID uuid.UUID, term Term,
) error {
	event, err := lockForChange(ctx, tx, by, id, accountID, audit.GroupTerm)
	if err != nil {
		return err
	}
	existing, err := current(ctx, tx, by.TenantID, now, id, accountID)
	if err != nil {
		return err
	}
	term = term.from(now)
	if existing == nil {
		return join(ctx, tx, by, now, source, event, term)
	}
	begun, takesOver := hasBegun(existing, now), source.takesOver(Source(existing.Source))
	if !takesOver && !source.Removes(Source(existing.Source)) {
		return nil
	}
	if begun && term.StartsAt != nil {
		if err := leave(ctx, tx, by, now, id, accountID); err != nil {
			return err
		}
		return join(ctx, tx, by, now, source, event, term)
	}
	if takesOver {
		if err := groupsql.New(tx).TakeOver(ctx, existing.ID, string(source), by.AccountID()); err != nil {
			return err
		}
	}
	unchanged := sameTime(existing.EndsAt, term.EndsAt) &&
		(begun || sameTime(existing.WaitsUntil, term.StartsAt))
	switch {
	case unchanged && takesOver:
		return recordJoin(ctx, tx, by, now, event, term)
	case unchanged:
		return nil
	}
	return move(ctx, tx, by, now, event, existing, term)
}

// move gives a membership other dates.
func move(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, event audit.Event,
	membership *groupsql.CurrentRow, term Term,
) (err error) {
	id, begun := *event.TargetID, hasBegun(membership, now)
	row := groupsql.SetTermParams{ID: membership.ID, EndsAt: term.EndsAt}
	if !begun {
		row.JoinedAt, row.WaitsUntil, row.Waiting = cmp.Or(term.StartsAt, &now), term.StartsAt, term.StartsAt != nil
	}
	if err := groupsql.New(tx).SetTerm(ctx, row); err != nil {
		return err
	}
	if term.EndsAt != nil {
		if err := grant.EndDependentsAt(ctx, tx, by, now, *term.EndsAt, id, event.AccountID); err != nil {
			return err
		}
	}
	event.StartsAt, event.EndsAt, event.PreviousEndsAt = row.JoinedAt, term.EndsAt, membership.EndsAt
	event.SelfGranted = *event.AccountID == by.ID
	if !begun || grant.Later(term.EndsAt, membership.EndsAt) {
		event.Sensitivity, err = sensitivityOf(ctx, tx, by.TenantID, now, id, term)
		if err != nil {
			return err
		}
	}
	return audit.Record(ctx, tx, by, now, event)
}

// Amend is AddFor, except that a member keeps the start or the end that term leaves out. It gives the term that holds.
func (s *Service) Amend(
	ctx context.Context, by actor.Actor, now time.Time, id, accountID uuid.UUID, term Term,
) (Term, error) {
	if err := by.MayManage(); err != nil {
		return Term{}, err
	}
	err := s.DB.InOneTx(ctx, func(ctx context.Context) error {
		if err := s.DB.Tx(ctx, func(tx pgx.Tx) error {
			if _, err := lockForChange(ctx, tx, by, id, accountID, audit.GroupTerm); err != nil {
				return err
			}
			membership, err := current(ctx, tx, by.TenantID, now, id, accountID)
			if err != nil || membership == nil || Source(membership.Source) == BySchedule {
				return err
			}
			if !hasBegun(membership, now) {
				term.StartsAt = cmp.Or(term.StartsAt, membership.WaitsUntil)
			}
			term.EndsAt = cmp.Or(term.EndsAt, membership.EndsAt)
			return nil
		}); err != nil {
			return err
		}
		return s.AddFor(ctx, by, now, id, accountID, term)
	})
	return term, err
}

func sameTime(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }

// current locks an account's stay in a group, and gives nil if it has none. It closes one whose end has passed.
func current(
	ctx context.Context, tx pgx.Tx, tenantID uuid.UUID, now time.Time, id, accountID uuid.UUID,
) (*groupsql.CurrentRow, error) {
	membership, err := groupsql.New(tx).Current(ctx, id, accountID)
	switch {
	case postgres.IsMissing(err):
		return nil, nil
	case err == nil && membership.EndsAt != nil && !membership.EndsAt.After(now):
		return nil, leave(ctx, tx, actor.System(tenantID), now, id, accountID)
	}
	return &membership, err
}

// Sweep starts and closes, in every workspace, the memberships whose time has come. A group's grants follow the term
// without it; rules and approvals wait for it.
func (s *Service) Sweep(ctx context.Context, now time.Time) error {
	q := groupsql.New(s.DB)
	if err := q.Begin(ctx, now); err != nil {
		return err
	}
	lapsed, err := q.Lapsed(ctx, now)
	for _, m := range lapsed {
		err = errors.Join(err, s.DB.Tx(ctx, func(tx pgx.Tx) error {
			_, err := current(ctx, tx, m.TenantID, now, m.GroupID, m.AccountID)
			return err
		}))
	}
	return err
}
