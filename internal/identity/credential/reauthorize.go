package credential

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/identity/credential/credentialsql"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// ErrDemoted refuses a change whose author had a stronger role when the request began.
var ErrDemoted = fault.New(fault.Forbidden, "fault.demoted")

type reauthorizationKey struct{}

// reauthorization follows the caller of one request.
type reauthorization struct {
	caller actor.Actor
	now    func() time.Time
	// settled is set once the request itself has begun to change the caller's role or credentials.
	settled bool
}

// WithReauthorization returns the context for a signed-in caller's request. No transaction commits under it unless, at
// that moment, the caller's credential still works and their role is no weaker. A request can take minutes to arrive,
// or wait for a lock, and its caller may be disabled meanwhile.
func WithReauthorization(ctx context.Context, caller actor.Actor, now func() time.Time) context.Context {
	ctx = context.WithValue(ctx, reauthorizationKey{}, &reauthorization{caller: caller, now: now})
	return postgres.CommitOnlyIf(ctx, func(ctx context.Context, tx pgx.Tx) error { return Reauthorize(ctx, tx) })
}

// Reauthorize asks that question now. It fails with fault.ErrSignedOut or ErrDemoted. Under a context that
// WithReauthorization did not make, as in a job, it passes.
func Reauthorize(ctx context.Context, db postgres.Querier) (err error) {
	check, found := ctx.Value(reauthorizationKey{}).(*reauthorization)
	if !found || check.settled {
		return nil
	}
	var live Live
	switch {
	case check.caller.SignInID != uuid.Nil:
		live, err = LiveSignIn(ctx, db, check.now(), check.caller.SignInID)
	case check.caller.SlackUser != "":
		live, err = LiveSlackLink(ctx, db, check.now(), check.caller.TenantID, check.caller.SlackUser)
	default:
		row, tokenErr := credentialsql.New(db).LiveAPIToken(ctx, nil, check.caller.TokenID, check.now())
		live, err = Live(row), SignedOutIfMissing(tokenErr)
	}
	if err == nil && slices.Index(actor.Roles, actor.Role(live.Role)) < slices.Index(actor.Roles, check.caller.Role) {
		return ErrDemoted
	}
	return err
}

// ReauthorizeAndLock is for a transaction that is about to change the role or the credentials of some accounts. If
// the caller is one of them, a check at the commit would see that very change, so they are checked now instead.
func ReauthorizeAndLock(ctx context.Context, tx pgx.Tx, accountIDs ...uuid.UUID) error {
	check, found := ctx.Value(reauthorizationKey{}).(*reauthorization)
	if !found || !slices.Contains(accountIDs, check.caller.ID) {
		return nil
	}
	err := Reauthorize(ctx, tx)
	check.settled = err == nil
	return err
}
