package signin

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/signin/signinsql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

// rescueLife is how long a sign-in lasts that owes nothing to the workspace's identity provider.
const rescueLife = 12 * time.Hour

// SignOn starts the sign-in of a person whom their identity provider has just vouched for.
func SignOn(
	ctx context.Context, tx pgx.Tx, now time.Time, client Client, person account.Account, life time.Duration,
) (uuid.UUID, error) {
	if _, err := signinsql.New(tx).HoldPassword(ctx, person.ID); err != nil {
		return uuid.Nil, credential.SignedOutIfMissing(err)
	}
	return insert(ctx, tx, now, client, person, credential.BySignOn, min(life, Lifetime))
}

// PasswordsOn is a Conflict while the workspace requires single sign-on. In a transaction, the answer holds until
// its end.
func PasswordsOn(ctx context.Context, db signinsql.DBTX, tenantID uuid.UUID) error {
	switch requiredAt, err := signinsql.New(db).HoldSignOn(ctx, tenantID); {
	case postgres.IsMissing(err):
		return nil
	case err == nil && requiredAt != nil:
		return fault.New(fault.Conflict, "sso.passwords_off")
	default:
		return err
	}
}

// passwordWorks also refuses someone whom the provider has stopped confirming, or a password would outlast their
// removal.
func passwordWorks(ctx context.Context, db signinsql.DBTX, now time.Time, person account.Account) error {
	if err := PasswordsOn(ctx, db, person.TenantID); err != nil {
		return err
	}
	lapsed, err := signinsql.New(db).Lapsed(ctx, person.ID, now)
	if lapsed {
		return fault.New(fault.Unauthenticated, "sso.lapsed")
	}
	return err
}

func proofOfLink(
	ctx context.Context, tx pgx.Tx, now time.Time, person account.Account, token string,
) (credential.Proof, error) {
	q := signinsql.New(tx)
	link, err := q.Link(ctx, secret.Hash(token))
	if err != nil {
		return "", err
	}
	if _, err := q.HoldSignOn(ctx, person.TenantID); link.ByOperator && !postgres.IsMissing(err) {
		return credential.ByOperator, err
	}
	return credential.ByPassword, passwordWorks(ctx, tx, now, person)
}
