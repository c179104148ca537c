package credential

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/credential/credentialsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

type (
	// NewToken is a token to store. One with a cluster opens the gateway, and one without opens the API.
	NewToken = credentialsql.InsertTokenParams
	// RevokedToken is a token that has just been revoked.
	RevokedToken = credentialsql.RevokeTokensRow
)

// StoreToken stores a token.
func StoreToken(ctx context.Context, tx pgx.Tx, token NewToken) error {
	return credentialsql.New(tx).InsertToken(ctx, token)
}

// LiveAPIToken reads a bot's API token that works now, or fails with fault.ErrSignedOut.
func LiveAPIToken(ctx context.Context, db postgres.Querier, now time.Time, token string) (Live, error) {
	row, err := credentialsql.New(db).LiveAPIToken(ctx, secret.Hash(token), uuid.Nil, now)
	return Live(row), SignedOutIfMissing(err)
}

// TouchTokens notes that tokens were used, at most once a minute for each.
func TouchTokens(ctx context.Context, db postgres.Querier, now time.Time, ids ...uuid.UUID) error {
	return credentialsql.New(db).TouchTokens(ctx, now, ids)
}

// MoveTokens hands the tokens that one of an account's sign-ins fetched over to another.
func MoveTokens(ctx context.Context, tx pgx.Tx, accountID, fromSignIn, toSignIn uuid.UUID) error {
	return credentialsql.New(tx).MoveTokens(ctx, toSignIn, fromSignIn, accountID)
}

// RevokeToken ends one of an account's tokens, and all that it made for that account. Any other is NotFound.
func RevokeToken(ctx context.Context, tx pgx.Tx, now time.Time, accountID, id uuid.UUID) (Ended, error) {
	if err := ReauthorizeAndLock(ctx, tx, accountID); err != nil {
		return Ended{}, err
	}
	q := credentialsql.New(tx)
	revoked, err := q.RevokeTokens(ctx, now, []uuid.UUID{accountID}, &id)
	if err != nil {
		return Ended{}, err
	} else if len(revoked) == 0 {
		return Ended{}, fault.ErrNotFound
	}
	sessions, err := q.RevokeOrphanedSessions(ctx, now, accountID)
	return Ended{Tokens: revoked, AgentSessions: paging.Map(sessions,
		func(row credentialsql.RevokeOrphanedSessionsRow) RevokedAgentSession { return RevokedAgentSession(row) })}, err
}

// Origin is a token's expiry and, for a pipeline's, the trust that it came from and the run that it was given to.
type Origin = credentialsql.TokenOriginRow

// TokenOrigin reads it.
func TokenOrigin(ctx context.Context, db postgres.Querier, id uuid.UUID) (Origin, error) {
	return credentialsql.New(db).TokenOrigin(ctx, id)
}

// RevokeTrustTokens ends every token that came from one of a bot's trusts, and all that they made for the bot.
// Lock the bot's row first.
func RevokeTrustTokens(ctx context.Context, tx pgx.Tx, now time.Time, botID, trustID uuid.UUID) error {
	if err := ReauthorizeAndLock(ctx, tx, botID); err != nil {
		return err
	}
	q := credentialsql.New(tx)
	if err := q.RevokeTrustTokens(ctx, now, botID, trustID); err != nil {
		return err
	}
	_, err := q.RevokeOrphanedSessions(ctx, now, botID)
	return err
}

// Parent is the API token with which a bot makes a credential for itself. That credential ends when the token does.
type Parent struct {
	ID *uuid.UUID // nil if the credential has no parent
	Origin
}

// ParentOf finds the parent of a credential that an actor makes for an account.
func ParentOf(ctx context.Context, db postgres.Querier, by actor.Actor, accountID uuid.UUID) (Parent, error) {
	if by.ID != accountID || by.TokenID == uuid.Nil {
		return Parent{}, nil
	}
	origin, err := TokenOrigin(ctx, db, by.TokenID)
	return Parent{&by.TokenID, origin}, err
}

// Limit brings an end forward to the parent's.
func (p Parent) Limit(end time.Time) time.Time {
	if p.ID != nil && p.ExpiresAt.Before(end) {
		return p.ExpiresAt
	}
	return end
}
