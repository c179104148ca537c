package group

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/group/groupsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Member is an account in a group.
type Member struct {
	AccountID uuid.UUID  `json:"account_id"`
	Account   string     `json:"account"`
	Name      string     `json:"name"`
	JoinedAt  time.Time  `json:"joined_at"`
	AddedBy   string     `json:"added_by"`
	Waiting   bool       `json:"scheduled,omitempty" doc:"The membership starts at joined_at, which is ahead"`
	EndsAt    *time.Time `json:"ends_at,omitempty"`
	Pending   bool       `json:"pending,omitempty" doc:"They have not joined the workspace yet"`
	Source    Source     `json:"source" enum:"admin,sign_on,file,schedule,scim" doc:"What keeps the membership"`
}

// Members gives admins, auditors and a group's owners its members, by address.
func (s *Service) Members(
	ctx context.Context, by actor.Actor, id uuid.UUID, page paging.Request,
) (paging.Page[Member], error) {
	if _, err := s.Get(ctx, by, id); err != nil {
		return paging.Page[Member]{}, err
	}
	after, err := page.After()
	if err != nil {
		return paging.Page[Member]{}, err
	}
	rows, err := groupsql.New(s.DB).Members(ctx, id, after, page.Fetch())
	return paging.Cut(page, rows, func(row groupsql.MembersRow) Member {
		return Member{
			AccountID: row.AccountID, Account: row.Account, Name: row.Name, JoinedAt: row.JoinedAt, AddedBy: row.AddedBy,
			Waiting: row.Waiting, EndsAt: row.EndsAt, Source: Source(row.Source), Pending: row.Pending,
		}
	}, func(m Member) string { return m.Account }), err
}

// Membership is a group that an account is in or is to join. It has no count, and a start only if that is ahead.
type Membership struct {
	Group
	Term
}

// Of gives admins and auditors an account's memberships.
func (s *Service) Of(ctx context.Context, by actor.Actor, accountID uuid.UUID) ([]Membership, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	rows, err := groupsql.New(s.DB).Of(ctx, by.TenantID, accountID)
	return paging.Map(rows, func(row groupsql.OfRow) Membership {
		membership := Membership{Group{ID: row.ID, Name: row.Name}, Term{EndsAt: row.EndsAt}}
		if row.Waiting {
			membership.StartsAt = row.WaitsUntil
		}
		return membership
	}), err
}

// Add puts an account in a group. Admins only. Adding a member again changes nothing.
func (s *Service) Add(ctx context.Context, by actor.Actor, now time.Time, id, accountID uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error { return AddInTx(ctx, tx, by, now, ByAdmin, id, accountID) })
}

// Remove takes an account out of a group. Admins only. One that is not in it is NotFound, and one that a
// schedule or SCIM keeps there is a Conflict.
func (s *Service) Remove(ctx context.Context, by actor.Actor, now time.Time, id, accountID uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error { return RemoveInTx(ctx, tx, by, now, ByAdmin, id, accountID) })
}

// AddInTx is Add for any source, inside a transaction, for a caller that has already checked who may.
func AddInTx(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, source Source, id, accountID uuid.UUID,
) error {
	if _, err := lockForChange(ctx, tx, by, id, accountID, audit.GroupJoin); err != nil {
		return err
	}
	membership, err := current(ctx, tx, by.TenantID, now, id, accountID)
	if err != nil {
		return err
	}
	var term Term
	if membership != nil && Source(membership.Source) != BySchedule { // a shift's dates go with its source
		term = Term{StartsAt: membership.WaitsUntil, EndsAt: membership.EndsAt}.from(now)
	}
	return SetTermInTx(ctx, tx, by, now, source, id, accountID, term)
}

// join starts a membership, unless another transaction has just done so.
func join(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, source Source, event audit.Event, term Term,
) error {
	id, accountID := *event.TargetID, *event.AccountID
	joined, err := groupsql.New(tx).Join(ctx, groupsql.JoinParams{
		ID: uuid.New(), TenantID: by.TenantID, GroupID: id, AccountID: accountID, AddedBy: by.AccountID(),
		JoinedAt: *cmp.Or(term.StartsAt, &now), WaitsUntil: term.StartsAt, Waiting: term.StartsAt != nil, EndsAt: term.EndsAt,
		Source: string(source),
	})
	if err != nil || joined == 0 {
		return err
	}
	return recordJoin(ctx, tx, by, now, event, term)
}

func recordJoin(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, event audit.Event, term Term,
) (err error) {
	event.Action, event.SelfGranted = audit.GroupJoin, *event.AccountID == by.ID
	event.StartsAt, event.EndsAt = term.StartsAt, term.EndsAt
	event.Sensitivity, err = sensitivityOf(ctx, tx, by.TenantID, now, *event.TargetID, term)
	if err != nil {
		return err
	}
	return audit.Record(ctx, tx, by, now, event)
}

// sensitivityOf says what a membership that begins or grows gives for its term.
func sensitivityOf(
	ctx context.Context, tx pgx.Tx, tenantID uuid.UUID, now time.Time, id uuid.UUID, term Term,
) (audit.Sensitivity, error) {
	sensitivity, err := grant.SensitivityOfJoining(ctx, tx, tenantID, now, id)
	if !grant.CountsAsPermanent(*cmp.Or(term.StartsAt, &now), term.EndsAt, now) {
		sensitivity.Permanent, sensitivity.PermanentAdmin = false, false
	}
	return sensitivity, err
}

// RemoveInTx is Remove for any source, inside a transaction, for a caller that has already checked who may. A
// membership that another source keeps is a Conflict.
func RemoveInTx(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, source Source, id, accountID uuid.UUID,
) error {
	if _, err := lockForChange(ctx, tx, by, id, accountID, audit.GroupLeave); err != nil {
		return err
	}
	membership, err := groupsql.New(tx).Current(ctx, id, accountID)
	if err != nil {
		return fault.Missing(err)
	}
	if kept := Source(membership.Source); !source.Removes(kept) {
		return errKeptBy(kept)
	}
	return leave(ctx, tx, by, now, id, accountID)
}

func leave(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, id, accountID uuid.UUID) error {
	event, err := lockForChange(ctx, tx, by, id, accountID, audit.GroupLeave)
	if err != nil {
		return err
	}
	if _, err := groupsql.New(tx).Leave(ctx, id, accountID, &now, by.AccountID()); err != nil {
		return fault.Missing(err)
	}
	if err := grant.EndDependents(ctx, tx, by, now, id, &accountID); err != nil {
		return err
	}
	return audit.Record(ctx, tx, by, now, event)
}

// LeaveAll ends the memberships of an account that tx is deleting.
func LeaveAll(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, accountID uuid.UUID) error {
	return groupsql.New(tx).LeaveAll(ctx, accountID, &now, by.AccountID())
}

// lockForChange keeps the group and the account from being deleted until tx ends, and starts the event about them.
func lockForChange(
	ctx context.Context, tx pgx.Tx, by actor.Actor, id, accountID uuid.UUID, action audit.Action,
) (audit.Event, error) {
	names, err := groupsql.New(tx).Hold(ctx, by.TenantID, id, accountID)
	details := audit.Details{TargetID: &id, Group: names.Name, Account: names.Handle}
	return audit.Event{Action: action, AccountID: &accountID, Details: details}, fault.Missing(err)
}
