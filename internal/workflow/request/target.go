package request

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// lockedTarget is what a request is about, locked so that it stays as it is until the transaction ends.
type lockedTarget struct {
	grant.Target
	accountID   uuid.UUID
	old         *grant.Grant             // nil for new access
	existing    *grant.Grant             // for new access: the account's own live grant for it, if it has one
	origins     []uuid.UUID              // the groups that the account owes old to
	start       *time.Time               // when new access was asked to begin, if not at once
	memberships map[uuid.UUID]*time.Time // the account's groups, each with the end of its membership
}

func lockTarget(
	ctx context.Context, tx pgx.Tx, now time.Time, tenantID, accountID uuid.UUID, want Draft,
) (t lockedTarget, err error) {
	q := requestsql.New(tx)
	// One at a time, so that limits hold under parallel calls too.
	if err := grant.LockHolder(ctx, tx, accountID); err != nil {
		return t, err
	}
	if enabled, err := q.HoldAccount(ctx, accountID); err != nil {
		return t, err
	} else if !enabled {
		return t, errClosed
	}
	t.accountID, t.start = accountID, want.StartsAt
	t.Target, err = grant.Resolve(ctx, tx, tenantID, want.Access())
	if err != nil {
		return t, err
	}
	groups, err := q.HoldMemberships(ctx, accountID)
	t.memberships = endsOf(groups)
	if err != nil || want.GrantID == nil && want.CommandID != nil {
		return t, err
	} else if want.GrantID == nil {
		t.existing, err = grant.LockSameAccess(ctx, tx, now, t.from(now), tenantID, accountID, t.Target)
		return t, err
	}
	old, err := grant.Lock(ctx, tx, tenantID, *want.GrantID, now)
	if err != nil {
		return t, err
	}
	t.old = &old
	t.origins, err = q.Origins(ctx, old.ID)
	if err != nil {
		return t, err
	}
	switch {
	// A cluster or a role may have been deleted, and its name used again.
	case leftAny(t.origins, groups) || old.Status == grant.Revoked || old.Target() != t.Target:
		return t, errRevoked
	case old.EndsAt == nil:
		return t, errNoEnd
	case old.GroupID == nil && !old.Status.Over(), want.CommandID != nil:
		return t, nil
	}
	// More time on a group's grant or an ended one goes onto the account's own grant, if it has one by then.
	own, err := grant.LockSameAccess(ctx, tx, now, t.from(now), tenantID, accountID, t.Target)
	if own != nil && own.EndsAt == nil {
		return t, errNoEnd
	} else if own != nil {
		t.old = own
	}
	return t, err
}

func endsOf(groups []requestsql.HoldMembershipsRow) map[uuid.UUID]*time.Time {
	ends := map[uuid.UUID]*time.Time{}
	for _, m := range groups {
		ends[m.GroupID] = m.EndsAt
	}
	return ends
}

func leftAny(origins []uuid.UUID, groups []requestsql.HoldMembershipsRow) bool {
	return slices.ContainsFunc(origins, func(id uuid.UUID) bool {
		return !slices.ContainsFunc(groups, func(m requestsql.HoldMembershipsRow) bool { return m.GroupID == id })
	})
}

// MayAskMore reports whether the actor may ask for more time on a grant that they hold or held. If not, they can
// still ask for the same access anew.
func (s *Service) MayAskMore(ctx context.Context, by actor.Actor, g grant.Grant) (bool, error) {
	q := requestsql.New(s.DB)
	origins, originsErr := q.Origins(ctx, g.ID)
	groups, groupsErr := q.HoldMemberships(ctx, by.ID)
	may := g.Status != grant.Revoked && !g.TargetDeleted && !g.EndsWithMembership && !leftAny(origins, groups)
	return may, errors.Join(originsErr, groupsErr)
}

// from is when the time that is asked for would begin.
func (t lockedTarget) from(now time.Time) time.Time {
	if t.old != nil && !t.old.Status.Over() {
		return *t.old.EndsAt
	} else if t.start != nil && t.start.After(now) {
		return *t.start
	}
	return now
}

// longest is the most that an allowance gives of the target at once.
func (t lockedTarget) longest(a rule.Allowance, now time.Time) time.Duration {
	if end := t.memberships[a.GroupID]; end != nil && !end.After(t.from(now)) {
		return 0
	} else if t.start != nil {
		return a.LongestFrom(t.Target, *t.start, now)
	}
	return a.Longest(t.Target, t.old, now)
}

// owedUntil brings an end forward to that of any membership that the access is owed to, so that it gives notice.
func (t lockedTarget) owedUntil(end time.Time, byRuleOf *uuid.UUID) time.Time {
	for groupID, leaves := range t.memberships {
		if leaves != nil && leaves.Before(end) && (sameID(&groupID, byRuleOf) || slices.Contains(t.origins, groupID)) {
			end = *leaves
		}
	}
	return end
}

var (
	errRevoked = fault.New(fault.Conflict, "request.grant_revoked")
	errNoEnd   = fault.New(fault.Conflict, "request.no_end")
)

// give lets the account have the access until end. It makes a second grant beside one of its own only for a command,
// which gives its own back, and for time without clean-up, which must not spread to time that has it. More time on a
// group's grant becomes a grant for the extra time alone. byRuleOf is the group whose rule allows it, if one does.
func (t lockedTarget) give(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now, end time.Time, r Request, byRuleOf *uuid.UUID,
) (given grant.Grant, err error) {
	own, owedTo := t.existing, t.origins
	if own != nil && !r.canJoin(*own) {
		own = nil
	}
	terms := grant.Terms{
		AccountID: &t.accountID, Target: t.Target, EndsAt: &end, Reason: r.Reason, Cleanup: r.askedCleanup,
	}
	if running := t.old != nil && !t.old.Status.Over(); running && t.old.GroupID == nil && r.canJoin(*t.old) {
		own = t.old
	} else if running {
		terms.Continues = t.old
	} else if t.from(now).After(now) {
		terms.StartsAt = t.start
	}
	if byRuleOf != nil {
		owedTo = append(owedTo, *byRuleOf)
	} else if t.existing != nil && own == t.existing {
		if err := grant.KeepUntil(ctx, tx, t.existing.ID, end); err != nil {
			return given, err
		}
	}

	var keepsUntil *time.Time
	switch {
	case own == nil:
	case grant.Later(&end, own.EndsAt):
		keepsUntil = own.EndsAt
	case r.agentSessionID != nil:
		own = nil // an agent may use all of a grant that it is given, so it never gets a longer one than was approved
	default:
		return grant.Give(ctx, tx, by, now, terms, own)
	}
	given, err = grant.Give(ctx, tx, by, now, terms, own)
	for _, groupID := range owedTo {
		if err == nil {
			err = grant.DependOnGroup(ctx, tx, by.TenantID, given.ID, groupID, keepsUntil)
		}
	}
	return given, err
}

// canJoin reports whether a grant cleans up no more than the request asks.
func (r Request) canJoin(g grant.Grant) bool {
	return !g.Cleanup || r.askedCleanup == nil || *r.askedCleanup
}
