package request

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// verdict is what a request closes with.
type verdict struct {
	note   string
	length time.Duration
	rule   *rule.Rule
	given  *grant.Grant
	until  time.Time // the end of the time that was given

	coveredBy *uuid.UUID // the grant that made the request needless
}

var closings = map[Status]audit.Action{
	Approved: audit.RequestApprove, Denied: audit.RequestDeny,
	Withdrawn: audit.RequestWithdraw, Expired: audit.RequestExpire,
}

func (s *Service) approve(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, r Request, about lockedTarget, v verdict,
) (Request, *grant.Grant, error) {
	byRuleOf := r.tally.byRuleOf()
	if v.rule != nil {
		byRuleOf = &v.rule.GroupID
	}
	from := about.from(now)
	v.until = about.owedUntil(cmp.Or(about.start, &from).Add(v.length), byRuleOf)
	v.length = v.until.Sub(from)
	if v.length <= 0 {
		return Request{}, nil, fault.New(fault.Conflict, "schedule.no_time_left")
	}
	if v.rule != nil && (v.rule.Emergency || !v.rule.Cleanup && r.askedCleanup == nil) {
		r.askedCleanup = &v.rule.Cleanup
	}
	given, err := about.give(ctx, tx, by, now, v.until, r, byRuleOf)
	if err != nil {
		return Request{}, nil, err
	}
	gain := agent.Gain{AccountID: r.AccountID, GrantID: given.ID, AskedBy: r.agentSessionID, Extends: r.GrantID}
	if err := agent.AddApprovedGrant(ctx, tx, now, gain); err != nil {
		return Request{}, nil, err
	}
	if about.existing != nil && about.existing.ID == given.ID {
		// Only what was added to a grant that the account held counts as given.
		v.until = *cmp.Or(given.EndsAt, &v.until)
		v.length = v.until.Sub(*cmp.Or(about.existing.EndsAt, &v.until))
	}
	v.given = &given
	r, err = s.close(ctx, tx, by, now, r, Approved, v)
	if err != nil {
		return Request{}, nil, err
	}
	return r, &given, s.closeCovered(ctx, tx, now, r.AccountID)
}

// close stores, audits and announces the outcome of a locked request.
func (s *Service) close(
	ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, r Request, as Status, v verdict,
) (Request, error) {
	row := requestsql.CloseParams{
		ID: r.ID, Status: string(as), ClosedAt: &now, ClosedBy: by.AccountID(),
		Note: v.note, Seen: by.ID == r.AccountID || v.rule != nil || v.coveredBy != nil, GivenID: v.coveredBy,
	}
	event := r.event(closings[as])
	event.Reason = v.note
	if v.given != nil {
		row.GivenID, row.GivenFrom, row.GivenUntil = &v.given.ID, new(v.until.Add(-v.length)), &v.until
		event.Duration, event.EndsAt, event.Grants = input.FormatDuration(v.length), &v.until, []uuid.UUID{v.given.ID}
		row.Cleanup = &v.given.Cleanup
		event.SelfGranted = by.ID == r.AccountID
	}
	if v.rule != nil {
		row.RuleID, event.RuleID, event.Group = &v.rule.ID, &v.rule.ID, v.rule.Group
		row.Emergency, event.Emergency = v.rule.Emergency, v.rule.Emergency
	}
	if err := requestsql.New(tx).Close(ctx, row); err != nil {
		return Request{}, err
	}
	if err := audit.Record(ctx, tx, by, now, event); err != nil {
		return Request{}, err
	}
	closed, err := Load(ctx, tx, by.TenantID, r.ID, now)
	if err != nil {
		return Request{}, err
	}
	if err := closeInSlack(ctx, tx, now, closed, v.rule); err != nil {
		return Request{}, err
	}
	return closed, s.announce(ctx, tx, now, closed)
}

// closeCovered closes an account's pending requests for access that it has since been given in another way, for as
// long as it asked. Approving one would add time that nobody needs.
func (s *Service) closeCovered(ctx context.Context, tx pgx.Tx, now time.Time, accountID uuid.UUID) error {
	waiting, err := requestsql.New(tx).MaybeCovered(ctx, &accountID, now)
	if err != nil {
		return err
	}
	for _, row := range waiting {
		r, err := lockPending(ctx, tx, row.TenantID, row.ID, now)
		if errors.Is(err, errClosed) {
			continue
		} else if err != nil {
			return err
		}
		covering, err := grant.HeldCovering(ctx, tx, r.tenantID, accountID, now, r.target)
		if err != nil {
			return err
		}
		covering = slices.DeleteFunc(covering, func(g grant.Grant) bool {
			return !slices.Contains(row.GivenSince, g.ID) || !r.canJoin(g)
		})
		start := *cmp.Or(r.StartsAt, &r.CreatedAt)
		last := grant.LastOf(covering, slices.MaxFunc([]time.Time{start, now}, time.Time.Compare), now)
		if last == nil || grant.Later(new(start.Add(time.Duration(r.Duration))), last.EndsAt) {
			continue
		}
		if _, err := s.close(ctx, tx, actor.System(r.tenantID), now, r, Withdrawn, verdict{coveredBy: &last.ID}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) closeCoveredOf(ctx context.Context, now time.Time, accountID uuid.UUID) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := grant.LockHolder(ctx, tx, accountID); err != nil {
			return err
		}
		return s.closeCovered(ctx, tx, now, accountID)
	})
}

// Sweep closes, in every workspace, the requests that have expired or become void, which already read so, and those
// that are covered. It also drops the approvals that have lapsed.
func (s *Service) Sweep(ctx context.Context, now time.Time) error {
	waiting, err := requestsql.New(s.DB).MaybeCovered(ctx, nil, now)
	for _, row := range waiting {
		err = errors.Join(err, s.closeCoveredOf(ctx, now, row.AccountID))
	}
	return errors.Join(err, s.closeLapsed(ctx, now), s.sweepApprovals(ctx, now))
}

func (s *Service) closeLapsed(ctx context.Context, now time.Time) error {
	lapsed, err := requestsql.New(s.DB).Lapsed(ctx, now)
	for _, l := range lapsed {
		err = errors.Join(err, s.DB.Tx(ctx, func(tx pgx.Tx) error {
			if err := requestsql.New(tx).Lock(ctx, l.ID); err != nil {
				return err
			}
			r, err := Load(ctx, tx, l.TenantID, l.ID, now)
			if err == nil && r.Status != Pending && r.DecidedAt == nil {
				_, err = s.close(ctx, tx, actor.System(l.TenantID), now, r, r.Status, verdict{})
			}
			return err
		}))
	}
	return err
}
