package review

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/kube/scope"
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
	if err := s.DB.InOneTx(ctx, func(ctx context.Context) error {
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
	if by.CanReadAll() || item.DecidedBy == by.Handle {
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
	outcome, stopsAt, err := s.act(ctx, actor.System(by.TenantID), now, &item)
	if err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := reviewsql.New(tx).Decide(ctx, reviewsql.DecideParams{
			ID: item.ID, Decision: string(item.Decision), DecidedBy: item.DecidedBy, DecidedAt: &now, Note: item.Note,
			Outcome: string(outcome), StopsAt: stopsAt, Entry: item.Entry, ShrunkTo: item.shrunkTo,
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
