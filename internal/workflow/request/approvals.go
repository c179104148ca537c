package request

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

var errApprovedAlready = fault.New(fault.Conflict, "request.approved_already")

// tally is where a pending request stands with the rules that govern it.
type tally struct {
	rules     []rule.Rule
	approvals []requestsql.ApprovalsRow // those that count
}

// needed is the most approvals that any of the rules asks for.
func (t tally) needed() int {
	needed := 1
	for _, r := range t.rules {
		needed = max(needed, r.Approvals)
	}
	return needed
}

// missing is how many more people must approve, at the least. Towards a rule that needs several, only admins and its
// own approvers count, so those of a laxer rule cannot stand in for them.
func (t tally) missing() int {
	missing := max(0, 1-len(t.approvals))
	for _, r := range t.rules {
		lacking := r.Approvals
		for _, a := range t.approvals {
			if r.Approvals == 1 || a.Admin || r.ApproverGroupID != nil && slices.Contains(a.Groups, *r.ApproverGroupID) {
				lacking--
			}
		}
		missing = max(missing, lacking)
	}
	return missing
}

// atMost is the longest of some length that an approver who is no admin can give.
func (t tally) atMost(length time.Duration) time.Duration {
	for _, r := range t.rules {
		if r.AtMost > 0 {
			length = min(length, time.Duration(r.AtMost))
		}
	}
	return length
}

// agreed is the least of some length that anyone approved.
func (t tally) agreed(length time.Duration) time.Duration {
	for _, a := range t.approvals {
		length = min(length, time.Duration(input.Seconds(a.Seconds)))
		if !a.Admin {
			length = t.atMost(length)
		}
	}
	return length
}

// byRuleOf is the group that the access is owed to, if someone approved who decides only for that group's members.
func (t tally) byRuleOf() *uuid.UUID {
	for _, a := range t.approvals {
		if !a.Admin {
			return &a.ApprovesFor[0]
		}
	}
	return nil
}

// countApprovals fills in the tallies of the pending ones among some requests of one workspace.
func countApprovals(ctx context.Context, db requestsql.DBTX, requests []Request) error {
	var ids, accountIDs []uuid.UUID
	for _, r := range requests {
		if r.Status == Pending {
			ids, accountIDs = append(ids, r.ID), append(accountIDs, r.AccountID)
		}
	}
	if ids == nil {
		return nil
	}
	set, err := rule.LoadSet(ctx, db, requests[0].tenantID, accountIDs...)
	if err != nil {
		return err
	}
	approvals, err := requestsql.New(db).Approvals(ctx, ids)
	for i := range requests {
		r := &requests[i]
		if r.Status != Pending {
			continue
		}
		r.tally, r.ApprovedBy = tally{rules: set.Governing(r.AccountID, r.target)}, []string{}
		for _, a := range approvals {
			if a.RequestID == r.ID && (a.Admin || len(a.ApprovesFor) > 0) {
				r.tally.approvals, r.ApprovedBy = append(r.tally.approvals, a), append(r.ApprovedBy, a.Handle)
			}
		}
		r.ApprovalsMissing = r.tally.missing()
	}
	return err
}

// Longest is the most that an approval of the pending request can give, by an admin or by anyone else.
func (r Request) Longest(byAdmin bool) time.Duration {
	if byAdmin {
		return r.tally.agreed(time.Duration(r.Duration))
	}
	return r.tally.atMost(r.tally.agreed(time.Duration(r.Duration)))
}

// Unsatisfiable reports whether the pending request is governed by a rule that has too few approvers left.
func (r Request) Unsatisfiable() bool {
	return slices.ContainsFunc(r.tally.rules, func(governing rule.Rule) bool { return governing.Unsatisfiable })
}

// sensitivity describes approving the request for some length.
func (r Request) sensitivity(now time.Time, length time.Duration) audit.Sensitivity {
	end := now.Add(length)
	if r.GrantEndsAt != nil && r.GrantEndsAt.After(now) {
		end = r.GrantEndsAt.Add(length)
	}
	return audit.Sensitivity{
		Widens: true, ClusterAdmin: r.target.ClusterRole == binding.ClusterAdmin,
		Permanent: grant.CountsAsPermanent(now, &end, now),
	}
}

// addApproval stores the actor's approval of a locked request, and gives the request as it then stands. One that still
// lacks approvals is audited here.
func (s *Service) addApproval(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, r Request, v verdict,
) (Request, error) {
	if r.tally.needed() > 1 && (by.Kind != actor.Person || by.ID == r.AccountID) {
		return Request{}, fault.New(fault.Forbidden, "request.needs_others", fault.Args{Count: r.tally.needed()})
	}
	if err := dropLapsedApprovals(ctx, tx, r); err != nil {
		return Request{}, err
	}
	added, err := requestsql.New(tx).AddApproval(ctx, requestsql.AddApprovalParams{
		TenantID: by.TenantID, RequestID: r.ID, AccountID: by.ID, At: now, Seconds: int64(v.length.Seconds()),
	})
	if err != nil {
		return Request{}, err
	}
	r, err = Load(ctx, tx, by.TenantID, r.ID, now)
	switch {
	case err != nil:
		return Request{}, err
	case !slices.Contains(r.ApprovedBy, by.Handle):
		return Request{}, errNotApprover
	case r.ApprovalsMissing == 0:
		return r, nil
	case added == 0:
		return Request{}, errApprovedAlready
	}
	if err := slackapp.Revise(ctx, tx, r.ID); err != nil {
		return Request{}, err
	}
	event := r.event(audit.RequestApproval)
	event.Duration, event.Reason, event.Sensitivity = input.FormatDuration(v.length), v.note, r.sensitivity(now, v.length)
	return r, audit.Record(ctx, tx, by, now, event)
}

// dropLapsedApprovals forgets the approvals of a locked request whose givers may no longer decide it.
func dropLapsedApprovals(ctx context.Context, tx pgx.Tx, r Request) error {
	counted := paging.Map(r.tally.approvals, func(a requestsql.ApprovalsRow) uuid.UUID { return a.AccountID })
	return requestsql.New(tx).DropLapsedApprovals(ctx, r.ID, counted)
}

// sweepApprovals drops the approvals that have lapsed, which already count for nothing, so that Slack stops naming them
// and they do not come back with their givers.
func (s *Service) sweepApprovals(ctx context.Context, now time.Time) error {
	partly, err := requestsql.New(s.DB).PartlyApproved(ctx)
	for _, row := range partly {
		err = errors.Join(err, s.DB.Tx(ctx, func(tx pgx.Tx) error {
			r, err := Load(ctx, tx, row.TenantID, row.ID, now)
			if err != nil || r.Status != Pending || len(r.ApprovedBy) >= int(row.Approvals) {
				return err
			}
			r, err = lockPending(ctx, tx, row.TenantID, row.ID, now)
			if errors.Is(err, errClosed) {
				return nil
			} else if err != nil {
				return err
			}
			if err := dropLapsedApprovals(ctx, tx, r); err != nil {
				return err
			}
			return slackapp.Revise(ctx, tx, r.ID)
		}))
	}
	return err
}

// checkReason holds a reason to every rule that governs the request. Nothing else stands in an emergency rule's way,
// and its own pattern is only for an emergency.
func checkReason(
	ctx context.Context, tx pgx.Tx, by actor.Actor, about lockedTarget, taken *rule.Allowance, reason string,
) error {
	if taken != nil {
		if err := taken.CheckReason(reason); err != nil || taken.Emergency {
			return err
		}
	}
	set, err := rule.LoadSet(ctx, tx, by.TenantID, by.ID)
	for _, r := range set.Governing(by.ID, about.Target) {
		if err := r.CheckReason(reason); err != nil && !r.Emergency {
			return err
		}
	}
	return err
}
