package review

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
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/review/reviewsql"
)

// Answer is a decision on one item.
type Answer struct {
	Decision string `json:"decision" doc:"keep, end or proposal"`
	Note     string `json:"note,omitempty"`
}

// Decide answers an item that is the actor's to decide, and acts on it. Any other is NotFound or, for admins and
// auditors, Forbidden. The actor's same answer again changes nothing, and any other answer after the first is a
// Conflict.
func (s *Service) Decide(
	ctx context.Context, by actor.Actor, now time.Time, reviewID, id uuid.UUID, answer Answer,
) (Item, error) {
	if err := s.DB.Together(ctx, func(ctx context.Context) error {
		item, err := s.lock(ctx, by.TenantID, reviewID, id)
		if err != nil {
			return err
		}
		decision, decisionErr := input.Choice("decision", answer.Decision, Keep, End, Shrink)
		note, noteErr := input.Text("note", answer.Note, MaxNote)
		may, err := reviewsql.New(s.DB).MayDecide(ctx, id, by.ID)
		switch {
		case err != nil:
			return err
		case item.Outcome != "" && item.DecidedBy == by.Handle && item.Decision == decision:
			return nil
		case item.Outcome != "":
			return s.refuse(ctx, by, item, fault.New(fault.Conflict, "reviews.decided", fault.Args{Actor: item.DecidedBy}))
		case !may:
			return s.refuse(ctx, by, item, fault.New(fault.Forbidden, "reviews.not_yours"))
		case decisionErr != nil || noteErr != nil:
			return errors.Join(decisionErr, noteErr)
		case decision == Shrink && item.Proposal == nil:
			return fault.Field("decision", "reviews.no_proposal")
		}
		item.Decision, item.DecidedBy, item.Note = decision, by.Handle, note
		return s.settle(ctx, by, now, item)
	}); err != nil {
		return Item{}, err
	}
	if err := s.follow(ctx, now, by.TenantID, reviewID, id); err != nil {
		return Item{}, err
	}
	if err := s.closeIfDone(ctx, now, by.TenantID, reviewID); err != nil {
		return Item{}, err
	}
	return s.item(ctx, by.TenantID, reviewID, id)
}

// refuse tells why only to those who may know of the item.
func (s *Service) refuse(ctx context.Context, by actor.Actor, item Item, why error) error {
	if by.Oversees() || item.DecidedBy == by.Handle {
		return why
	} else if item.GroupID == nil {
		return fault.ErrNotFound
	}
	if _, err := s.Groups.Get(ctx, by, *item.GroupID); err != nil {
		return fault.ErrNotFound
	}
	return why
}

// KeepMany keeps those of some items that are still the actor's to decide, and counts them.
func (s *Service) KeepMany(ctx context.Context, by actor.Actor, now time.Time, ids []uuid.UUID) (kept int, err error) {
	mine, err := s.Mine(ctx, by, MaxItems)
	if err != nil {
		return 0, err
	}
	for _, item := range mine {
		if item.Outcome != "" || !slices.Contains(ids, item.ID) {
			continue
		}
		_, err := s.Decide(ctx, by, now, item.ReviewID, item.ID, Answer{Decision: string(Keep)})
		if err == nil {
			kept++
		} else if !fault.Is(err, fault.Conflict) {
			return kept, err
		}
	}
	return kept, nil
}

func (s *Service) lock(ctx context.Context, tenantID, reviewID, id uuid.UUID) (Item, error) {
	if err := reviewsql.New(s.DB).LockItem(ctx, id); err != nil {
		return Item{}, err
	}
	return s.item(ctx, tenantID, reviewID, id)
}

// settle carries out and records the decision on a locked item. One with none was not reviewed.
func (s *Service) settle(ctx context.Context, by actor.Actor, now time.Time, item Item) error {
	outcome, stopsAt, err := s.act(ctx, actor.System(by.TenantID), now, item)
	if err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := reviewsql.New(tx).Decide(ctx, reviewsql.DecideParams{
			ID: item.ID, Decision: string(item.Decision), DecidedBy: item.DecidedBy, DecidedAt: &now, Note: item.Note,
			Outcome: string(outcome), StopsAt: stopsAt,
		}); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.ReviewDecide, AccountID: item.AccountID, Cluster: item.Cluster, Details: audit.Details{
				TargetID: &item.ID, Account: item.Account, Group: item.Group, Role: item.Role,
				Namespace: scope.ForAudit(item.Namespace), Name: string(item.Kind), Value: string(item.Decision),
				Reason: item.Note, EndsAt: stopsAt,
			},
		})
	})
}

// act only ever takes access away, so Curfew does it for an owner who is no admin.
func (s *Service) act(ctx context.Context, system actor.Actor, now time.Time, item Item) (Outcome, *time.Time, error) {
	target, err := reviewsql.New(s.DB).Standing(ctx, item.targetID, now)
	stops := now.Add(Grace)
	switch {
	case err != nil:
		return "", nil, err
	case !target.Standing:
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
		return Ended, &now, s.Rules.Delete(ctx, system, now, item.targetID)
	case target.EndsAt.Before(stops):
		return Ending, &target.EndsAt, nil
	case item.Kind == OfMembership:
		_, err = s.Groups.Amend(ctx, system, now, *item.GroupID, *item.AccountID, group.Term{EndsAt: &stops})
		if fault.Is(err, fault.Invalid) { // it was to start after that
			return Ended, &now, s.Groups.Remove(ctx, system, now, *item.GroupID, *item.AccountID)
		}
	default:
		_, err = s.Grants.Move(ctx, system, now, item.targetID, grant.End{EndsAt: &stops})
		if fault.Is(err, fault.Invalid) { // likewise
			return Ended, &now, s.Grants.Revoke(ctx, system, now, item.targetID)
		}
	}
	return Ending, &stops, err
}

// giveProposal makes the smaller access. The grant that it replaces is revoked once this has its binding.
func (s *Service) giveProposal(ctx context.Context, system actor.Actor, now time.Time, item Item) error {
	old, _, err := s.Grants.Get(ctx, system, now, item.targetID)
	if err != nil {
		return err
	}
	access := grant.Typed(old.Cluster, old.ClusterSelector, item.Proposal.Role, item.Proposal.Scope())
	draft := grant.Draft{
		AccountID: old.AccountID, GroupID: old.GroupID, Reason: old.Reason, Cleanup: &old.Cleanup,
		End: grant.End{EndsAt: old.EndsAt, Permanent: old.EndsAt == nil},
	}
	if _, _, err := s.Grants.Provide(ctx, system, now, draft.For(access)); err != nil || item.Proposal.OnDemand == nil {
		return err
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
	return s.DB.Together(ctx, func(ctx context.Context) error {
		q := reviewsql.New(s.DB)
		item, err := s.lock(ctx, tenantID, reviewID, id)
		if err != nil || item.Outcome != Shrinking && item.Outcome != Elsewhere {
			return err
		}
		target, err := q.Standing(ctx, item.targetID, now)
		switch {
		case err != nil:
			return err
		case !target.Standing && item.Decision == Shrink:
			return q.Finish(ctx, id, string(Shrunk), &now)
		case !target.Standing:
			return q.Finish(ctx, id, string(Ended), &now)
		case item.Outcome == Elsewhere && item.Decision == End && !target.EndsAt.After(now.Add(Grace)):
			return q.Finish(ctx, id, string(Ending), &target.EndsAt)
		case item.Outcome == Elsewhere:
			return nil
		}
		if err := s.tellHolders(ctx, now, tenantID, item); err != nil {
			return err
		}
		if err := s.Grants.Revoke(ctx, actor.System(tenantID), now, item.targetID); err != nil {
			return err
		}
		return q.Finish(ctx, id, string(Shrunk), &now)
	})
}

func (s *Service) tellHolders(ctx context.Context, now time.Time, tenantID uuid.UUID, item Item) error {
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		holders, err := reviewsql.New(tx).Holders(ctx, item.targetID)
		for i := 0; i < len(holders) && err == nil; i++ {
			err = s.Mail.Queue(ctx, tx, now, mail.Email{
				TenantID: tenantID, Kind: mail.ReviewShrunk, AccountID: &holders[i], AboutID: &item.ID,
			})
		}
		return err
	})
}

// Told reads the item that an e-mail to its holders is about.
func (s *Service) Told(ctx context.Context, tenantID, id uuid.UUID) ([]Item, error) {
	return s.items(ctx, reviewsql.ItemsParams{TenantID: tenantID, Ids: []uuid.UUID{id}, Most: 1})
}
