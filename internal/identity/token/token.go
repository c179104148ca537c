// Package token issues and revokes kubeconfig tokens and bots' API tokens. A token says who calls;
// only grants give access.
package token

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/token/tokensql"
	"github.com/curfew/curfew/internal/platform/actor"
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
		if err := by.MayReadAll(); err != nil {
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
