package sso

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/sso/ssosql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Identity is an account's link to the provider.
type Identity struct {
	AccountID   uuid.UUID `json:"account_id"`
	Account     string    `json:"account"`
	Subject     string    `json:"subject" doc:"Empty once released"`
	ConfirmedAt time.Time `json:"confirmed_at"`
	EndsAt      time.Time `json:"ends_at" doc:"When its access stops, unless it is confirmed again"`
	Silent      bool      `json:"silent" doc:"Curfew holds a refresh token to confirm it with"`
}

// Identities lists them by address, for admins and auditors.
func (s *Service) Identities(ctx context.Context, by actor.Actor, page paging.Request) (paging.Page[Identity], error) {
	if err := by.MayReadAll(); err != nil {
		return paging.Page[Identity]{}, err
	}
	after, err := page.After()
	if err != nil {
		return paging.Page[Identity]{}, err
	}
	rows, err := ssosql.New(s.DB).Identities(ctx, by.TenantID, after, page.Fetch())
	return paging.Cut(page, rows, func(row ssosql.IdentitiesRow) Identity {
		return Identity(row)
	}, func(i Identity) string { return i.Account }), err
}

// Lapsed gives admins and auditors the accounts that cannot act until the provider confirms them again.
func (s *Service) Lapsed(ctx context.Context, by actor.Actor, now time.Time) ([]uuid.UUID, error) {
	if err := by.MayReadAll(); err != nil {
		return nil, err
	}
	return ssosql.New(s.DB).Lapsed(ctx, by.TenantID, now, true)
}

// Unlink lets an account be linked by its address again, as after it was made anew at the provider. Admins only.
// The account still lapses unless that happens.
func (s *Service) Unlink(ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID) error {
	if err := by.MayManage(); err != nil {
		return err
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		if _, err := ssosql.New(tx).Release(ctx, by.TenantID, accountID); err != nil {
			return fault.Missing(err)
		}
		person, err := account.Load(ctx, tx, by.TenantID, accountID)
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, by, now, person.Event(audit.SSORelease))
	})
}

// Due gives the end of an account's confirmation once it is near enough to warn of, and otherwise nil.
func Due(ctx context.Context, db ssosql.DBTX, accountID uuid.UUID, now time.Time) (*time.Time, error) {
	end, err := ssosql.New(db).Due(ctx, accountID, now)
	if postgres.IsMissing(err) {
		return nil, nil
	}
	return &end, err
}
