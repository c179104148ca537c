package agent

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/agents/agent/agentsql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// ErrEnded is the one answer to a token that is unknown, expired, another workspace's or of a session that is over.
var ErrEnded = fault.New(fault.Unauthenticated, "agent.ended")

// Usable gives a session that works now, or ErrEnded. Every call and every refresh asks here, and
// nothing is cached, so an end holds on all replicas at once.
func Usable(ctx context.Context, db agentsql.DBTX, now time.Time, id uuid.UUID) (Session, error) {
	row, err := agentsql.New(db).Usable(ctx, id, now)
	return fromRow(row, now), endedIfMissing(err)
}

// ofToken gives the usable session that a token is for, or ErrEnded.
func ofToken(ctx context.Context, db agentsql.DBTX, now time.Time, token string) (Session, error) {
	id, err := agentsql.New(db).SessionOfToken(ctx, secret.Hash(token), now)
	if err != nil {
		return Session{}, endedIfMissing(err)
	}
	return Usable(ctx, db, now, id)
}

// Authenticate is ofToken at one workspace's agent URL.
func (s *Service) Authenticate(ctx context.Context, now time.Time, slug, token string) (Session, error) {
	session, err := ofToken(ctx, s.DB, now, token)
	if err == nil && session.Holder.TenantSlug != slug {
		return Session{}, ErrEnded
	}
	return session, err
}

func endedIfMissing(err error) error {
	if postgres.IsMissing(err) {
		return ErrEnded
	}
	return err
}
