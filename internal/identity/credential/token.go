package credential

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/credential/credentialsql"
	"github.com/curfew/curfew/internal/platform/fault"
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

// RevokeToken ends one of an account's tokens. Any other is NotFound.
func RevokeToken(ctx context.Context, tx pgx.Tx, now time.Time, accountID, id uuid.UUID) (Ended, error) {
	if err := JudgeBeforeChanging(ctx, tx, accountID); err != nil {
		return Ended{}, err
	}
	revoked, err := credentialsql.New(tx).RevokeTokens(ctx, now, []uuid.UUID{accountID}, &id)
	if err == nil && len(revoked) == 0 {
		return Ended{}, fault.ErrNotFound
	}
	return Ended{Tokens: revoked}, err
}

// Origin is the trust that a token came from and the run that it was given to. Most tokens have neither.
type Origin = credentialsql.TokenOriginRow

// TokenOrigin reads it.
func TokenOrigin(ctx context.Context, db postgres.Querier, id uuid.UUID) (Origin, error) {
	return credentialsql.New(db).TokenOrigin(ctx, id)
}

// RevokeTrustTokens ends every token that came from one of a bot's trusts. Lock the bot's row first.
func RevokeTrustTokens(ctx context.Context, tx pgx.Tx, now time.Time, botID, trustID uuid.UUID) error {
	if err := JudgeBeforeChanging(ctx, tx, botID); err != nil {
		return err
	}
	return credentialsql.New(tx).RevokeTrustTokens(ctx, now, botID, trustID)
}
