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

// NewSlackLink is a link to store.
type NewSlackLink = credentialsql.InsertSlackLinkParams

// StoreSlackLink lets a Slack user act as an account, in place of any who did. One who is linked to another account is
// a Conflict.
func StoreSlackLink(ctx context.Context, tx pgx.Tx, link NewSlackLink) error {
	q := credentialsql.New(tx)
	if _, err := q.DropSlackLinks(ctx, []uuid.UUID{link.AccountID}); err != nil {
		return err
	}
	err := q.InsertSlackLink(ctx, link)
	if postgres.IsDuplicate(err) {
		return fault.New(fault.Conflict, "slack.linked_elsewhere")
	}
	return err
}

// EndSlackLink ends an account's link, and gives its label. Without one it is NotFound.
func EndSlackLink(ctx context.Context, tx pgx.Tx, accountID uuid.UUID) (string, error) {
	labels, err := credentialsql.New(tx).DropSlackLinks(ctx, []uuid.UUID{accountID})
	if err != nil {
		return "", err
	} else if len(labels) == 0 {
		return "", fault.ErrNotFound
	}
	return labels[0], nil
}

// SlackLinkOf describes the Slack user who is linked to an account, or gives "".
func SlackLinkOf(ctx context.Context, db postgres.Querier, accountID uuid.UUID) (string, error) {
	label, err := credentialsql.New(db).SlackLinkOf(ctx, accountID)
	if postgres.IsMissing(err) {
		return "", nil
	}
	return label, err
}

// LiveSlackLink gives the account and the role that a user of the workspace's Slack acts with now, or fails with
// fault.ErrSignedOut. Its proof is BySignOn for someone whom a provider vouches for, and otherwise ByPassword.
func LiveSlackLink(
	ctx context.Context, db postgres.Querier, now time.Time, tenantID uuid.UUID, userID string,
) (Live, error) {
	row, err := credentialsql.New(db).LiveSlackLink(ctx, tenantID, userID, now)
	live := Live{AccountID: row.AccountID, Role: row.Role, Proof: string(ByPassword)}
	if row.SignsOn {
		live.Proof = string(BySignOn)
	}
	return live, SignedOutIfMissing(err)
}
