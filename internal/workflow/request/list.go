package request

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/workflow/request/requestsql"
)

// Mine lists the actor's own requests, newest first. An empty status matches all.
func (s *Service) Mine(
	ctx context.Context, by actor.Actor, now time.Time, status string, page paging.Request,
) (paging.Page[Request], error) {
	return s.list(ctx, requestsql.ListParams{TenantID: by.TenantID, Now: now, AccountID: &by.ID}, status, page)
}

// List gives admins and auditors the workspace's requests, and anyone else those that they are an approver for.
func (s *Service) List(
	ctx context.Context, by actor.Actor, now time.Time, status string, page paging.Request,
) (paging.Page[Request], error) {
	params := requestsql.ListParams{TenantID: by.TenantID, Now: now}
	if !by.CanReadAll() {
		params.ApproverID = &by.ID
	}
	return s.list(ctx, params, status, page)
}

// MayList refuses all but admins, auditors and the members of some rule's approver group.
func (s *Service) MayList(ctx context.Context, by actor.Actor) error {
	if by.CanReadAll() {
		return nil
	}
	if approves, err := requestsql.New(s.DB).Approves(ctx, by.ID); err != nil || approves {
		return err
	}
	return errNotApprover
}

func (s *Service) list(
	ctx context.Context, params requestsql.ListParams, status string, page paging.Request,
) (found paging.Page[Request], err error) {
	params.Before, params.BeforeID, err = page.Before()
	if err != nil {
		return found, err
	}
	params.Fetch = page.Fetch()
	if status != "" {
		chosen, err := input.Choice("status", status, Statuses...)
		if err != nil {
			return found, err
		}
		params.Status = string(chosen)
	}
	var rows []requestsql.NamedRequest
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) (err error) {
		rows, err = requestsql.New(tx).List(ctx, params)
		return err
	})
	if err != nil {
		return found, err
	}
	found = paging.Cut(page, rows, asOf(params.Now), func(r Request) string {
		return paging.TimeKey(r.CreatedAt, r.ID)
	})
	return found, complete(ctx, s.DB, params.Now, found.Items)
}

func asOf(now time.Time) func(requestsql.NamedRequest) Request {
	return func(row requestsql.NamedRequest) Request { return fromRow(row, now) }
}

// Own gives the actor one of their requests. Anyone else's is NotFound.
func (s *Service) Own(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Request, error) {
	r, err := Load(ctx, s.DB, by.TenantID, id, now)
	if err == nil && r.AccountID != by.ID {
		return Request{}, fault.ErrNotFound
	}
	return r, err
}

// Get gives a request to its requester, its approvers, admins and auditors. To anyone else it is NotFound.
func (s *Service) Get(ctx context.Context, by actor.Actor, now time.Time, id uuid.UUID) (Request, error) {
	r, err := Load(ctx, s.DB, by.TenantID, id, now)
	if err == nil && r.AccountID != by.ID && !by.CanReadAll() {
		err = s.MayDecide(ctx, by, r)
	}
	if errors.Is(err, errNotApprover) {
		return Request{}, fault.ErrNotFound
	}
	return r, err
}

// ExposesCredential reports whether approving r would let its requester read Curfew's own credential.
func (s *Service) ExposesCredential(ctx context.Context, r Request) (bool, error) {
	target, err := grant.Resolve(ctx, s.DB, r.tenantID, r.Access())
	if fault.Is(err, fault.Invalid) {
		return false, nil // it cannot be approved, and approving it says why
	} else if err != nil {
		return false, err
	}
	return grant.Exposes(ctx, s.Grants.Bindings, r.tenantID, target)
}

// GroupGrant gives the group's grant that r is for more time on, if it is and that grant is still running.
func (s *Service) GroupGrant(ctx context.Context, now time.Time, r Request) (*grant.Grant, error) {
	held, err := grant.Holdings(ctx, s.DB, r.tenantID, r.AccountID, now, now)
	if at := slices.IndexFunc(held, func(g grant.Grant) bool {
		return sameID(&g.ID, r.GrantID)
	}); at >= 0 && held[at].GroupID != nil {
		return &held[at], err
	}
	return nil, err
}

// Bell lists the latest 20 requests that the actor has been asked to decide, and their own that wait or whose outcome
// they have not seen.
func (s *Service) Bell(ctx context.Context, by actor.Actor, now time.Time) ([]Request, error) {
	rows, err := requestsql.New(s.DB).Bell(ctx, requestsql.BellParams{
		TenantID: by.TenantID, AccountID: by.ID, Admin: by.IsAdmin(), Now: now, Since: now.Add(-2 * Life),
	})
	if err != nil {
		return nil, err
	}
	found := paging.Map(rows, asOf(now))
	return found, locate(ctx, s.DB, found)
}

// MarkSeen takes the outcomes among shown out of the actor's bell.
func (s *Service) MarkSeen(ctx context.Context, by actor.Actor, shown ...Request) error {
	var ids []uuid.UUID
	for _, r := range shown {
		if r.AccountID == by.ID && r.DecidedAt != nil && !r.seen {
			ids = append(ids, r.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return requestsql.New(s.DB).MarkSeen(ctx, by.ID, ids)
}
