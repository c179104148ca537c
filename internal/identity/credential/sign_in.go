package credential

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/credential/credentialsql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Proof is how a person showed who they are.
type Proof string

// The proofs. A one-time link counts as a password, unless the server's operator made it for a workspace that has
// single sign-on. That link is the way back in when the provider fails.
const (
	ByPassword Proof = "password"
	BySignOn   Proof = "sso"
	ByOperator Proof = "operator"
)

var proofs = []Proof{ByPassword, BySignOn, ByOperator}

type (
	// NewSignIn is a sign-in to store.
	NewSignIn = credentialsql.InsertSignInParams
	// NewLink is a password link to store.
	NewLink = credentialsql.InsertLinkParams
	// Live is a sign-in or an API token that works now, for an account that is enabled.
	Live = credentialsql.LiveSignInRow
)

// StoreSignIn starts a sign-in.
func StoreSignIn(ctx context.Context, tx pgx.Tx, signIn NewSignIn) error {
	return credentialsql.New(tx).InsertSignIn(ctx, signIn)
}

// LiveSignIn reads a sign-in that works now, or fails with fault.ErrSignedOut.
func LiveSignIn(ctx context.Context, db postgres.Querier, now time.Time, id uuid.UUID) (Live, error) {
	row, err := credentialsql.New(db).LiveSignIn(ctx, id, now)
	return row, SignedOutIfMissing(err)
}

// TouchSignIn notes that a sign-in was used.
func TouchSignIn(ctx context.Context, db postgres.Querier, now time.Time, id uuid.UUID) error {
	return credentialsql.New(db).TouchSignIn(ctx, id, now)
}

// EndSignIn ends one of an account's sign-ins, and with it the tokens that it fetched. Any other is NotFound.
func EndSignIn(ctx context.Context, tx pgx.Tx, now time.Time, accountID, id uuid.UUID) error {
	if err := ReauthorizeAndLock(ctx, tx, accountID); err != nil {
		return err
	}
	ended, err := credentialsql.New(tx).EndSignIn(ctx, id, accountID, &now)
	if err == nil && ended == 0 {
		return fault.ErrNotFound
	}
	return err
}

// StoreLink stores a password link.
func StoreLink(ctx context.Context, tx pgx.Tx, link NewLink) error {
	return credentialsql.New(tx).InsertLink(ctx, link)
}

// SignedOutIfMissing turns a query's "no rows" into fault.ErrSignedOut.
func SignedOutIfMissing(err error) error {
	if postgres.IsMissing(err) {
		return fault.ErrSignedOut
	}
	return err
}

// FactorAdded frees the sign-in that set up a required second factor, and ends any other that was waiting to.
func FactorAdded(ctx context.Context, tx pgx.Tx, now time.Time, accountID, signInID uuid.UUID) error {
	return credentialsql.New(tx).FactorAdded(ctx, signInID, now, accountID)
}

// RecheckFactor holds an account's sign-ins to the workspace's requirement of a second factor, as if they were new.
func RecheckFactor(ctx context.Context, tx pgx.Tx, accountID uuid.UUID) error {
	return credentialsql.New(tx).RecheckFactor(ctx, accountID)
}
