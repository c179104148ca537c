package grant

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Filter narrows a list. A zero field matches everything.
type Filter struct {
	Status   string
	Cluster  string
	Holder   string    // part of an e-mail address, a bot's name or a group's
	HolderID uuid.UUID // an account's direct grants, or a group's
	Unused   bool      // live for the last 30 days, and not used in them
}

// List gives admins and auditors the workspace's grants, newest first.
func (s *Service) List(
	ctx context.Context, by actor.Actor, now time.Time, filter Filter, page paging.Request,
) (paging.Page[Grant], error) {
	if err := by.MayReadAll(); err != nil {
		return paging.Page[Grant]{}, err
	}
	before, beforeID, err := page.Before()
	if err != nil {
		return paging.Page[Grant]{}, err
	}
	params := grantsql.ListParams{
		TenantID: by.TenantID, Now: now, Cluster: input.Fold(filter.Cluster), Holder: input.Fold(filter.Holder),
		Before: before, BeforeID: beforeID, Fetch: page.Fetch(),
	}
	if filter.Status != "" {
		status, err := input.Choice("status", filter.Status, Statuses...)
		if err != nil {
			return paging.Page[Grant]{}, err
		}
		params.Status = string(status)
	}
	if filter.Unused {
		params.UnusedSince = new(now.Add(-unusedFor))
	}
	if filter.HolderID != uuid.Nil {
		params.HolderID = &filter.HolderID
	}
	var rows []grantsql.NamedGrant
	err = postgres.WithCustomPlans(ctx, s.DB, func(tx pgx.Tx) error {
		q := grantsql.New(tx)
		named, err := q.Matching(ctx, by.TenantID, params.Cluster, params.Holder)
		if err != nil {
			return err
		}
		params.ClusterIds, params.AccountIds, params.GroupIds = named.ClusterIds, named.AccountIds, named.GroupIds
		rows, err = q.List(ctx, params)
		return err
	})
	if err != nil {
		return paging.Page[Grant]{}, err
	}
	found := paging.Cut(page, rows,
		func(row grantsql.NamedGrant) Grant { return fromRow(row, now) },
		func(g Grant) string { return paging.TimeKey(g.StartsAt, g.ID) })
	if err := locate(ctx, s.DB, found.Items); err != nil {
		return found, err
	}
	return found, s.addLastUse(ctx, found.Items)
}

// Any tells admins and auditors whether the workspace has ever had a grant.
func (s *Service) Any(ctx context.Context, by actor.Actor) (bool, error) {
	if err := by.MayReadAll(); err != nil {
		return false, err
	}
	return grantsql.New(s.DB).Any(ctx, by.TenantID)
}

// Held lists an account's live and scheduled grants, direct and through groups, those that end soonest first.
// For the account itself, admins and auditors.
func (s *Service) Held(ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID) ([]Grant, error) {
	return s.HeldSince(ctx, by, now, accountID, now)
}

// HeldSince is Held along with the grants that the account has lost after since.
func (s *Service) HeldSince(
	ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID, since time.Time,
) ([]Grant, error) {
	if accountID != by.ID {
		if err := by.MayReadAll(); err != nil {
			return nil, err
		}
		if _, err := grantsql.New(s.DB).HoldAccount(ctx, by.TenantID, accountID); err != nil {
			return nil, fault.Missing(err)
		}
	}
	return Holdings(ctx, s.DB, by.TenantID, accountID, now, since)
}

// Holdings is HeldSince for a caller that has decided who may. Leaving a group reads as a revoke.
func Holdings(
	ctx context.Context, db grantsql.DBTX, tenantID, accountID uuid.UUID, now, since time.Time,
) ([]Grant, error) {
	rows, err := grantsql.New(db).Held(ctx, tenantID, accountID, since)
	if err != nil {
		return nil, err
	}
	held, place := []Grant{}, map[uuid.UUID]int{}
	for _, row := range rows {
		own := row.NamedGrant
		own.RevokedAt, own.StartsAt, own.WaitsUntil, own.EndsAt = row.LostAt, row.OwnStart, row.OwnWait, row.OwnEnd
		g := fromRow(own, now)
		g.WillDelete = row.Deletes
		g.EndsWithMembership = g.EndsAt != nil && (row.NamedGrant.EndsAt == nil || g.EndsAt.Before(*row.NamedGrant.EndsAt))
		// Someone who left a group and came back has a row for each stay, and the present one counts.
		// Another replica's clock may put a revoke after now; it is a revoke all the same.
		switch at, seen := place[g.ID]; {
		case g.Status.Over() && !since.Before(now):
		case !seen:
			place[g.ID], held = len(held), append(held, g)
		case !g.Status.Over():
			held[at] = g
		}
	}
	slices.SortStableFunc(held, func(a, b Grant) int {
		return cmp.Or(a.EndsAt, &never).Compare(*cmp.Or(b.EndsAt, &never))
	})
	return held, locate(ctx, db, held)
}

var never = time.Date(lastYear+1, 1, 1, 0, 0, 0, 0, time.UTC)
