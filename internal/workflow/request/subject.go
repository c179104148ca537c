package request

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// subject is what a request is about, locked so that it stays as it is until the transaction ends.
type subject struct {
	grant.Target
	accountID uuid.UUID
	old       *grant.Grant // nil for new access
	origins   []uuid.UUID  // the groups that the account owes old to
}

func hold(
	ctx context.Context, tx pgx.Tx, now time.Time, tenantID, accountID uuid.UUID, want Draft,
) (s subject, err error) {
	q := requestsql.New(tx)
	if err := q.TakeTurn(ctx, accountID); err != nil {
		return s, err
	}
	if enabled, err := q.HoldAccount(ctx, accountID); err != nil {
		return s, err
	} else if !enabled {
		return s, errClosed
	}
	s.accountID = accountID
	if s.Target, err = grant.Resolve(ctx, tx, tenantID, want.Cluster, want.Role, want.Namespace); err != nil {
		return s, err
	}
	groups, err := q.HoldMemberships(ctx, accountID)
	if err != nil || want.GrantID == nil {
		return s, err
	}
	old, err := grant.Lock(ctx, tx, tenantID, *want.GrantID, now)
	if err != nil {
		return s, err
	}
	s.old = &old
	if s.origins, err = q.Origins(ctx, old.ID); err != nil {
		return s, err
	}
	left := slices.ContainsFunc(s.origins, func(id uuid.UUID) bool { return !slices.Contains(groups, id) })
	switch {
	// A cluster or a role may have been deleted, and its name used again.
	case left || old.Status == grant.Revoked || old.Target() != s.Target:
		return s, errRevoked
	case old.EndsAt == nil:
		return s, fault.New(fault.Conflict, "request.no_end")
	}
	return s, nil
}

var errRevoked = fault.New(fault.Conflict, "request.grant_revoked")

// give moves the end of an active direct grant. In every other case it makes a direct grant, which starts
// now and ends length after the old one does or, if that is over, after now. byRuleOf is the group whose
// rule allows it, if one does.
func (s subject) give(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time,
	length time.Duration, reason string, byRuleOf *uuid.UUID,
) (given grant.Grant, err error) {
	from, running := now, s.old != nil && s.old.Status == grant.Active
	if running {
		from = *s.old.EndsAt
	}
	end, owedTo := from.Add(length), s.origins
	var keepsUntil *time.Time
	if running && s.old.GroupID == nil {
		owedTo, keepsUntil = nil, &from
		given, err = grant.SetEnd(ctx, tx, by, now, *s.old, &end)
	} else {
		given, err = grant.Issue(ctx, tx, by, now, grant.Terms{
			AccountID: &s.accountID, Target: s.Target, EndsAt: &end, Reason: reason,
		})
	}
	if byRuleOf != nil {
		owedTo = append(owedTo, *byRuleOf)
	}
	for _, groupID := range owedTo {
		if err == nil {
			err = grant.Tie(ctx, tx, by.TenantID, given.ID, groupID, keepsUntil)
		}
	}
	return given, err
}
