package grant

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// LockHolder makes the transactions that give one account or group a grant run one at a time, so that each sees what
// the last one gave. Call it before taking any other lock.
func LockHolder(ctx context.Context, tx pgx.Tx, holderID uuid.UUID) error {
	return grantsql.New(tx).LockHolder(ctx, holderID)
}

// LockSameAccess finds and locks the holder's own grant for the same access that is live at a moment, or ends just
// then. Of several it takes the one that ends last. It returns nil if there is none.
func LockSameAccess(
	ctx context.Context, tx pgx.Tx, now, at time.Time, tenantID, holderID uuid.UUID, target Target,
) (*Grant, error) {
	id, err := grantsql.New(tx).LockSameAccess(ctx, grantsql.LockSameAccessParams{
		HolderID: holderID, ClusterID: target.NamedCluster(), ClusterSelector: target.Selector,
		RoleID: target.RoleID, Namespace: target.Namespace, Now: now, At: at,
	})
	if postgres.IsMissing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	found, err := Lock(ctx, tx, tenantID, id, now)
	return &found, err
}

// Give lets a holder have some access until terms.EndsAt, for a caller that has decided it is due. Any existing grant
// from LockSameAccess is lengthened or left alone instead. Call Bind once tx commits.
func Give(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, terms Terms, existing *Grant) (Grant, error) {
	if existing == nil {
		return issue(ctx, tx, by, now, terms)
	}
	given := *existing
	if terms.Cleanup != nil {
		if err := setCleanup(ctx, tx, by, now, &given, *terms.Cleanup); err != nil {
			return Grant{}, err
		}
	}
	if Later(terms.EndsAt, given.EndsAt) {
		return setEnd(ctx, tx, by, now, given, terms.EndsAt)
	}
	return given, nil
}

// CreateOrExtend is Create for a page, where a second grant for the same access would survive the revoke of the first.
// If the holder has one, it returns that, with its end moved if the draft's is later.
func (s *Service) CreateOrExtend(
	ctx context.Context, by actor.Actor, now time.Time, draft Draft,
) (g Grant, existed bool, err error) {
	if err := by.MayManage(); err != nil {
		return Grant{}, false, err
	}
	holderID := *cmp.Or(draft.AccountID, draft.GroupID, &uuid.Nil)
	err = s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if err := LockHolder(ctx, tx, holderID); err != nil {
			return err
		}
		terms, err := draft.check(ctx, tx, by.TenantID, now)
		if err != nil {
			return err
		}
		existing, err := LockSameAccess(ctx, tx, now, *cmp.Or(terms.StartsAt, &now), by.TenantID, holderID, terms.Target)
		if err != nil {
			return err
		}
		existed = existing != nil
		g, err = Give(ctx, tx, by, now, terms, existing)
		return err
	})
	if err != nil {
		return Grant{}, false, err
	}
	return s.Bind(ctx, now, g), existed, nil
}
