// Package token issues and revokes kubeconfig tokens and bots' API tokens. A token says who calls;
// only grants give access.
package token

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/actor"
	"github.com/curfew/curfew/internal/identity/token/tokensql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Service keeps the tokens.
type Service struct {
	DB         *postgres.DB
	GatewayURL string
	GatewayCA  []byte // PEM for kubeconfigs to embed; none leaves clients to their system's roots
}

// Token describes a token, never its value.
type Token struct {
	ID         uuid.UUID  `json:"id"`
	AccountID  uuid.UUID  `json:"account_id"`
	Account    string     `json:"account"`
	Cluster    string     `json:"cluster" doc:"Empty for an API token"`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  time.Time  `json:"expires_at"`
	LastUsedAt *time.Time `json:"last_used_at"`
}

// List gives an account's live tokens, newest first, to itself, admins and auditors.
func (s *Service) List(
	ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID, page paging.Request,
) (paging.Page[Token], error) {
	if accountID != by.ID {
		if err := by.MayOversee(); err != nil {
			return paging.Page[Token]{}, err
		}
	}
	before, beforeID, err := page.Before()
	if err != nil {
		return paging.Page[Token]{}, err
	}
	q := tokensql.New(s.DB)
	if _, err := q.Holder(ctx, by.TenantID, accountID); err != nil {
		return paging.Page[Token]{}, fault.Missing(err)
	}
	rows, err := q.List(ctx, tokensql.ListParams{
		AccountID: accountID, Now: now, Before: before, BeforeID: beforeID, Fetch: page.Fetch(),
	})
	return paging.Cut(page, rows,
		func(row tokensql.ListRow) Token { return Token(row) },
		func(t Token) string { return paging.TimeKey(t.CreatedAt, t.ID) }), err
}

// Revoke ends one of an account's tokens, and its streams. For the account itself and admins.
func (s *Service) Revoke(ctx context.Context, by actor.Actor, now time.Time, accountID, id uuid.UUID) error {
	return s.revoke(ctx, by, now, accountID, &id)
}

// RevokeAll is Revoke for every token of the account, as after a lost laptop. It signs the account's
// terminals out too, which would otherwise fetch new ones.
func (s *Service) RevokeAll(ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID) error {
	return s.revoke(ctx, by, now, accountID, nil)
}

func (s *Service) revoke(ctx context.Context, by actor.Actor, now time.Time, accountID uuid.UUID, id *uuid.UUID) error {
	if accountID != by.ID {
		if err := by.MayManage(); err != nil {
			return err
		}
	}
	return s.DB.Tx(ctx, func(tx pgx.Tx) error {
		q := tokensql.New(tx)
		holder, err := q.Holder(ctx, by.TenantID, accountID)
		if err != nil {
			return fault.Missing(err)
		}
		// Expired tokens are revoked too, because a stream outlives its token's expiry.
		revoked, err := q.Revoke(ctx, now, accountID, id)
		if err != nil {
			return err
		}
		if id != nil && len(revoked) == 0 {
			return fault.ErrNotFound
		}
		for _, row := range revoked {
			if row.SignInID != nil {
				continue // there is one for every hour of a terminal's work
			}
			if err := audit.Record(ctx, tx, by, now, audit.Event{
				Action: audit.TokenRevoke, AccountID: &accountID, Cluster: row.Cluster,
				Details: audit.Details{TargetID: &row.ID, Account: holder.Handle},
			}); err != nil {
				return err
			}
		}
		if id != nil {
			return nil
		}
		if ended, err := q.EndTerminals(ctx, accountID, &now); err != nil || ended == 0 {
			return err
		}
		return audit.Record(ctx, tx, by, now, audit.Event{
			Action: audit.UserTerminalsEnd, AccountID: &accountID, Details: audit.Details{Account: holder.Handle},
		})
	})
}
