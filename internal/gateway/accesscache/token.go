package accesscache

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/gateway/accesscache/accesscachesql"
	"github.com/curfew/curfew/internal/grants/notice"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Token is a kubeconfig token. It is shared: do not change it.
type Token struct {
	ID, AccountID, ClusterID uuid.UUID
	ExpiresAt                time.Time         // its own or its sign-in's, whichever is first
	Ends                     notice.Credential // what its user is warned of
	Revoked                  bool
	SignedOut                bool
	Run                      actor.Run
}

// Token looks up a token, whatever its state. An unknown one is never remembered.
func (c *Cache) Token(ctx context.Context, hash TokenHash) (*Token, error) {
	if err := c.CheckFresh(ctx); err != nil {
		return nil, err
	}
	c.mu.RLock()
	token, generation := c.tokens[hash], c.generation
	c.mu.RUnlock()
	if token != nil {
		return token, nil
	}
	return shared(ctx, c, loadKey{generation: generation, token: hash}, func(ctx context.Context) (*Token, error) {
		return c.loadToken(ctx, generation, hash)
	})
}

func (c *Cache) loadToken(ctx context.Context, generation uint64, hash TokenHash) (*Token, error) {
	row, err := accesscachesql.New(c.db).Token(ctx, hash[:])
	if err != nil {
		return nil, unknownIfMissing(err)
	}
	token := &Token{
		ID: row.ID, AccountID: row.AccountID, ClusterID: row.ClusterID, ExpiresAt: row.ExpiresAt,
		Revoked: row.RevokedAt != nil, SignedOut: row.SignInEndedAt != nil,
	}
	token.Run, err = actor.ReadRun(row.Run)
	if err != nil {
		return nil, err
	}
	token.Ends.SignIn = orZero(row.SignInExpiresAt)
	if row.SignInExpiresAt == nil && row.ParentID == nil {
		token.Ends.Kubeconfig = row.ExpiresAt
	}
	if row.SignInExpiresAt != nil && row.SignInExpiresAt.Before(token.ExpiresAt) {
		token.ExpiresAt = *row.SignInExpiresAt
	}
	c.keep(generation, row.TenantID, row.AccountID, func(entry *accountEntry) {
		if c.tokens[hash] == nil {
			c.tokens[hash], entry.tokens = token, append(entry.tokens, hash)
		}
	})
	return token, nil
}

func unknownIfMissing(err error) error {
	if postgres.IsMissing(err) {
		return ErrUnknown
	}
	return err
}
