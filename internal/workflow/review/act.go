package review

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/review/reviewsql"
)

// act only ever takes access away, so Curfew does it for an owner who is no admin.
func (s *Service) act(ctx context.Context, system actor.Actor, now time.Time, item *Item) (Outcome, *time.Time, error) {
	target, err := s.targetOf(ctx, now, *item)
	gone, stops := target.gone(now), now.Add(Grace)
	if err == nil && !gone && item.Kind == OfRule && item.Source == "" {
		gone, err = s.ruleMoved(ctx, system, *item)
	}
	switch {
	case err != nil:
		return "", nil, err
	case gone:
		return Gone, nil, nil
	case item.Decision == "":
		return NotReviewed, nil, nil
	case item.Decision == Keep:
		return Kept, nil, nil
	case item.Source != "":
		return Elsewhere, nil, nil
	case item.Decision == Shrink:
		return Shrinking, nil, s.giveProposal(ctx, system, now, item)
	case item.Kind == OfRule:
		return Ended, &now, s.Rules.StopGiving(ctx, system, now, item.targetID)
	case target.Booked && item.Kind == OfMembership: // nobody relies on it yet, so it does not begin
		return Ended, &now, s.Groups.Remove(ctx, system, now, *item.GroupID, *item.AccountID)
	case target.Booked:
		return Ended, &now, s.Grants.Revoke(ctx, system, now, item.targetID)
	case target.EndsAt.Before(stops):
		return Ending, &target.EndsAt, nil
	case item.Kind == OfMembership:
		_, err = s.Groups.Amend(ctx, system, now, *item.GroupID, *item.AccountID, group.Term{EndsAt: &stops})
	default:
		_, err = s.Grants.Move(ctx, system, now, item.targetID, grant.End{EndsAt: &stops})
	}
	return Ending, &stops, err
}

// giveProposal makes the smaller access, as a grant of its own that no other item decides.
func (s *Service) giveProposal(ctx context.Context, system actor.Actor, now time.Time, item *Item) error {
	old, _, err := s.Grants.Get(ctx, system, now, item.targetID)
	if err != nil {
		return err
	}
	access := grant.Typed(old.Cluster, old.ClusterSelector, item.Proposal.Role, item.Proposal.Scope())
	draft := grant.Draft{
		AccountID: old.AccountID, GroupID: old.GroupID, Reason: old.Reason, Cleanup: &old.Cleanup,
		End: grant.End{EndsAt: old.EndsAt, Permanent: old.EndsAt == nil},
	}
	smaller, err := s.Grants.Create(ctx, system, now, draft.For(access))
	if err != nil {
		return err
	}
	item.shrunkTo = &smaller.ID
	if err := grant.CopyDependencies(ctx, s.DB, old.ID, smaller.ID); err != nil {
		return err
	}
	if item.Proposal.OnDemand == nil {
		return nil
	} else if old.EndsAt != nil {
		return fault.New(fault.Conflict, "reviews.got_an_end")
	}
	access.Role = item.Proposal.OnDemand.Role
	_, err = s.Rules.Create(ctx, system, now, rule.Draft{
		GroupID: *old.GroupID, AtOnce: input.FormatDuration(ruleAtOnce), PerDay: input.FormatDuration(rulePerDay),
	}.For(access))
	return err
}

// follow finishes an item whose smaller access is in place, or whose change has been made elsewhere.
func (s *Service) follow(ctx context.Context, now time.Time, tenantID, reviewID, id uuid.UUID) error {
	return s.DB.InOneTx(ctx, func(ctx context.Context) error {
		item, err := s.lock(ctx, tenantID, reviewID, id)
		switch {
		case err != nil:
			return err
		case item.Outcome == Shrinking:
			return s.finishShrinking(ctx, actor.System(tenantID), now, item)
		case item.Outcome == Elsewhere:
			return s.finishWaiting(ctx, actor.System(tenantID), now, item)
		}
		return nil
	})
}

func (s *Service) finishWaiting(ctx context.Context, system actor.Actor, now time.Time, item Item) error {
	q := reviewsql.New(s.DB)
	target, err := s.targetOf(ctx, now, item)
	switch {
	case err != nil:
		return err
	case target.waits(now):
		return nil
	case !target.Standing:
		return q.Finish(ctx, item.ID, string(Ended), &now)
	case !target.EndsAt.After(now.Add(Grace)):
		return q.Finish(ctx, item.ID, string(Ending), &target.EndsAt)
	case item.Decision != Shrink: // nothing else keeps it any more, so it is Curfew's to end
		outcome, stopsAt, err := s.act(ctx, system, now, &item)
		if err != nil {
			return err
		}
		return q.Finish(ctx, item.ID, string(outcome), stopsAt)
	}
	g, _, err := s.Grants.Get(ctx, system, now, target.ID)
	if err != nil || g.Cluster != item.Cluster || g.Role != item.Proposal.Role ||
		!scope.Within(g.Namespace, item.Proposal.Scope(), nil) {
		return err
	}
	return q.Finish(ctx, item.ID, string(Shrunk), &now)
}

// finishShrinking revokes the old grant once the smaller one has its binding, so that its holders are never without.
func (s *Service) finishShrinking(ctx context.Context, system actor.Actor, now time.Time, item Item) error {
	q := reviewsql.New(s.DB)
	old, err := s.targetOf(ctx, now, item)
	if err != nil {
		return err
	} else if !old.Standing {
		return q.Finish(ctx, item.ID, string(Shrunk), &now)
	}
	smaller, _, err := s.Grants.Get(ctx, system, now, *item.shrunkTo)
	if err != nil {
		return err
	}
	if state := smaller.Binding; !smaller.Status.Over() && state != nil && state.Problem != binding.NoNamespace {
		return nil
	}
	if err := s.handOver(ctx, now, system.TenantID, item); err != nil {
		return err
	}
	if err := s.Grants.Revoke(ctx, system, now, item.targetID); err != nil {
		return err
	}
	return q.Finish(ctx, item.ID, string(Shrunk), &now)
}

// handOver tells the holders, and lets the agents that used the old grant use the smaller one.
func (s *Service) handOver(ctx context.Context, now time.Time, tenantID uuid.UUID, item Item) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		holders, err := reviewsql.New(tx).Holders(ctx, item.targetID)
		if err != nil {
			return err
		}
		for _, holder := range holders {
			gain := agent.Gain{AccountID: holder, GrantID: *item.shrunkTo, Extends: &item.targetID}
			if err := agent.AddApprovedGrant(ctx, tx, now, gain); err != nil {
				return err
			}
			email := mail.Email{TenantID: tenantID, Kind: mail.ReviewShrunk, AccountID: &holder, AboutID: &item.ID}
			if err := s.Mail.Queue(ctx, tx, now, email); err != nil {
				return err
			}
		}
		return nil
	})
}

// Told reads the item that an e-mail to its holders is about.
func (s *Service) Told(ctx context.Context, tenantID, id uuid.UUID) ([]Item, error) {
	return s.items(ctx, reviewsql.ItemsParams{TenantID: tenantID, Ids: []uuid.UUID{id}, Most: 1})
}
