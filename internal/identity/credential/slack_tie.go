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

// NewSlackTie is a tie to store.
type NewSlackTie = credentialsql.InsertSlackTieParams

// StoreSlackTie lets a Slack user act as an account, in place of any who did. One who is tied to another account is a
// Conflict.
func StoreSlackTie(ctx context.Context, tx pgx.Tx, tie NewSlackTie) error {
	q := credentialsql.New(tx)
	if _, err := q.DropSlackTies(ctx, []uuid.UUID{tie.AccountID}); err != nil {
		return err
	}
	err := q.InsertSlackTie(ctx, tie)
	if postgres.IsDuplicate(err) {
		return fault.New(fault.Conflict, "slack.tied_elsewhere")
	}
	return err
}

// EndSlackTie ends an account's tie, and gives its label. Without one it is NotFound.
func EndSlackTie(ctx context.Context, tx pgx.Tx, accountID uuid.UUID) (string, error) {
	labels, err := credentialsql.New(tx).DropSlackTies(ctx, []uuid.UUID{accountID})
	if err != nil {
		return "", err
	} else if len(labels) == 0 {
		return "", fault.ErrNotFound
	}
	return labels[0], nil
}

// SlackTieOf describes the Slack user who is tied to an account, or gives "".
func SlackTieOf(ctx context.Context, db postgres.Querier, accountID uuid.UUID) (string, error) {
	label, err := credentialsql.New(db).SlackTieOf(ctx, accountID)
	if postgres.IsMissing(err) {
		return "", nil
	}
	return label, err
}

// LiveSlackTie gives the account and the role that a user of the workspace's Slack acts with now, or fails with
// fault.ErrSignedOut.
func LiveSlackTie(
	ctx context.Context, db postgres.Querier, now time.Time, tenantID uuid.UUID, userID string,
) (Live, error) {
	row, err := credentialsql.New(db).LiveSlackTie(ctx, tenantID, userID, now)
	return Live{AccountID: row.AccountID, Role: row.Role}, SignedOutIfMissing(err)
}
