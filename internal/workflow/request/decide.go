package request

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// Decision is what goes with a yes or a no.
type Decision struct {
	Duration string `json:"duration,omitempty" doc:"To approve for less than was asked"`
	Note     string `json:"note,omitempty"`
}

var (
	errClosed      = fault.New(fault.Conflict, "request.closed")
	errNotApprover = fault.New(fault.Forbidden, "request.not_approver")
)

// Approve adds the actor's approval to a pending request, and grants it once it has all that it needs. It is for admins
// and the approvers of a rule that applies to the request. Only a workspace's one admin may approve their own, and only
// a person an agent's. One that is closed is a Conflict.
func (s *Service) Approve(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, decision Decision,
) (Request, error) {
	r, err := s.toDecide(ctx, by, now, id)
	if err != nil {
		return Request{}, err
	}
	v := verdict{length: time.Duration(r.Duration)}
	if !by.IsAdmin() {
		v.length = r.tally.atMost(v.length)
	}
	var lengthErr, noteErr error
	if strings.TrimSpace(decision.Duration) != "" {
		v.length, lengthErr = input.DurationBetween("duration", decision.Duration, grant.MinLength, v.length)
	}
	v.note, noteErr = input.Text("note", decision.Note, MaxNote)
	if err := errors.Join(lengthErr, noteErr); err != nil {
		return Request{}, err
	}
	if err := s.closeCoveredOf(ctx, now, r.AccountID); err != nil {
		return Request{}, err
	}
	var given *grant.Grant
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		about, err := lockTarget(ctx, tx, now, by.TenantID, r.AccountID,
			Draft{GrantID: r.GrantID, StartsAt: r.StartsAt, CommandID: r.CommandID}.For(r.Access()))
		if err != nil {
			return err
		}
		r, err = lockPending(ctx, tx, by.TenantID, id, now)
		if err != nil {
			return err
		}
		r, err = s.addApproval(ctx, tx, by, now, r, v)
		if err != nil || r.ApprovalsMissing > 0 {
			return err
		}
		v.length = r.tally.agreed(v.length)
		r, given, err = s.approve(ctx, tx, by, now, r, about, v)
		return err
	})
	if err != nil {
		return Request{}, err
	}
	if given != nil {
		s.Grants.Bind(ctx, now, *given)
	}
	return r, nil
}

// Deny refuses a pending request. It is for those who may Approve it.
func (s *Service) Deny(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, decision Decision,
) (Request, error) {
	if _, err := s.toDecide(ctx, by, now, id); err != nil {
		return Request{}, err
	}
	note, err := input.Text("note", decision.Note, MaxNote)
	if err != nil {
		return Request{}, err
	}
	return s.end(ctx, by, now, id, Denied, note)
}

// Withdraw takes back the actor's own pending request. Anyone else's is NotFound.
func (s *Service) Withdraw(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) error {
	if _, err := s.Own(ctx, by, now, id); err != nil {
		return err
	}
	_, err := s.end(ctx, by, now, id, Withdrawn, "")
	return err
}

func (s *Service) end(
	ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID, as Status, note string,
) (r Request, err error) {
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		r, err = lockPending(ctx, tx, by.TenantID, id, now)
		if err == nil {
			r, err = s.close(ctx, tx, by, now, r, as, verdict{note: note})
		}
		return err
	})
	return r, err
}

func (s *Service) toDecide(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Request, error) {
	r, err := Load(ctx, s.DB, by.TenantID, id, now)
	if err != nil {
		return Request{}, err
	}
	if err := s.MayDecide(ctx, by, r); err != nil {
		return Request{}, err
	}
	if r.Status != Pending {
		return Request{}, errClosed
	}
	return r, nil
}

// MayDecide refuses an actor who may not approve or deny r.
func (s *Service) MayDecide(ctx context.Context, by actor.Actor, r Request) error {
	facts, err := requestsql.New(s.DB).DeciderFacts(ctx, r.ID, by.ID, by.TenantID)
	switch {
	case err != nil:
		return err
	case r.AccountID == by.ID && (!by.IsAdmin() || facts.OtherAdmin):
		return fault.New(fault.Forbidden, "request.own")
	case !by.IsAdmin() && !facts.Approver:
		return errNotApprover
	case r.agentSessionID != nil:
		return by.MustBePerson()
	}
	return nil
}

func lockPending(ctx context.Context, tx pgx.Tx, tenantID, id uuid.UUID, now time.Time) (Request, error) {
	if err := requestsql.New(tx).Lock(ctx, id); err != nil {
		return Request{}, err
	}
	r, err := Load(ctx, tx, tenantID, id, now)
	if err == nil && r.Status != Pending {
		err = errClosed
	}
	return r, err
}
