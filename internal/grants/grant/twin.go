package grant

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// TakeTurn makes the transactions that give one account or group a grant run one at a time, so that each sees what
// the last one gave. Call it before taking any other lock.
func TakeTurn(ctx context.Context, tx pgx.Tx, holderID uuid.UUID) error {
	return grantsql.New(tx).TakeTurn(ctx, holderID)
}

// Twin finds and locks the holder's own grant for the same access that is live at a moment, or ends just then. Of
// several it takes the one that ends last. It returns nil if there is none.
func Twin(
	ctx context.Context, tx pgx.Tx, now, at time.Time, tenantID, holderID uuid.UUID, target Target,
) (*Grant, error) {
	id, err := grantsql.New(tx).Twin(ctx, grantsql.TwinParams{
		HolderID: holderID, ClusterID: target.NamedCluster(), ClusterSelector: target.Selector,
		RoleID: target.RoleID, Namespace: target.Namespace, Now: now, At: at,
	})
	if postgres.IsMissing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	twin, err := Lock(ctx, tx, tenantID, id, now)
	return &twin, err
}

// Outlasts reports whether the grant ends no sooner than end, where nil is never.
func (g Grant) Outlasts(end *time.Time) bool {
	return g.EndsAt == nil || end != nil && !g.EndsAt.Before(*end)
}

// Provide is Create for a page, where a second grant for the same access would survive the revoke of the first. If the
// holder has one, it returns that, with its end moved if the draft's is later.
func (s *Service) Provide(
	ctx context.Context, by actor.Actor, now time.Time, draft Draft,
) (g Grant, existed bool, err error) {
	if err := by.MayManage(); err != nil {
		return Grant{}, false, err
	}
	holderID := *cmp.Or(draft.AccountID, draft.GroupID, &uuid.Nil)
	if err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := TakeTurn(ctx, tx, holderID); err != nil {
			return err
		}
		terms, err := draft.check(ctx, tx, by.TenantID, now)
		if err != nil {
			return err
		}
		twin, err := Twin(ctx, tx, now, *cmp.Or(terms.StartsAt, &now), by.TenantID, holderID, terms.Target)
		switch existed = twin != nil; {
		case err != nil:
		case twin == nil:
			g, err = Issue(ctx, tx, by, now, terms)
		case twin.Outlasts(terms.EndsAt):
			g = *twin
		default:
			g, err = SetEnd(ctx, tx, by, now, *twin, terms.EndsAt)
		}
		return err
	}); err != nil {
		return Grant{}, false, err
	}
	return s.Bind(ctx, now, g), existed, nil
}

// Covering lists the live grants that give a grant's holders the same access or more, so that nobody takes a revoke
// for the end of that access. It is for a caller that has been let read the grant.
func (s *Service) Covering(ctx context.Context, now time.Time, id uuid.UUID) ([]Grant, error) {
	rows, err := grantsql.New(s.DB).Covering(ctx, id, now)
	covering := paging.Map(rows, func(row grantsql.NamedGrant) Grant { return fromRow(row, now) })
	return covering, cmp.Or(err, locate(ctx, s.DB, covering))
}
