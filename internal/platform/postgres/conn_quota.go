package postgres

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/curfew/curfew/internal/platform/slots"
)

type (
	borrowerKey struct{}
	releaseKey  struct{}
)

// borrower is one request of a signed-in caller.
type borrower struct {
	tenantID, accountID uuid.UUID
	changes             bool
	held                atomic.Int32 // connections
}

// WithConnQuota counts the connections that a request takes against its account and its workspace, so that neither can
// use up the pool. Requests that change something have a share apart, so a revoke never queues behind slow reports.
func WithConnQuota(ctx context.Context, tenantID, accountID uuid.UUID, changes bool) context.Context {
	return context.WithValue(ctx, borrowerKey{}, &borrower{tenantID: tenantID, accountID: accountID, changes: changes})
}

type shareKey struct {
	ownerID uuid.UUID
	changes bool
}

// connQuotas makes a request wait for quota before it uses the pool. It is a tracer because pgxpool has no other hook
// that sees the caller's context before a connection is taken.
type connQuotas struct {
	perAccount, perWorkspace int
	accounts, workspaces     slots.PerKey[shareKey]
	releases                 sync.Map // a func() for each *pgx.Conn that a borrower has
}

// newConnQuotas leaves a quarter of the pool free when one workspace has taken both of its shares.
func newConnQuotas(poolSize int32) *connQuotas {
	perWorkspace := max(1, int(poolSize)*3/8)
	return &connQuotas{perAccount: max(1, perWorkspace/2), perWorkspace: perWorkspace}
}

func (s *connQuotas) take(ctx context.Context, who *borrower) (release func(), err error) {
	// A request that waited for a second connection while it holds one could wait for itself.
	if who.held.Load() > 0 {
		return func() {}, nil
	}
	releaseAccount, err := s.accounts.Acquire(ctx, shareKey{who.accountID, who.changes}, s.perAccount)
	if err != nil {
		return nil, err
	}
	releaseWorkspace, err := s.workspaces.Acquire(ctx, shareKey{who.tenantID, who.changes}, s.perWorkspace)
	if err != nil {
		releaseAccount()
		return nil, err
	}
	who.held.Add(1)
	return func() {
		who.held.Add(-1)
		releaseWorkspace()
		releaseAccount()
	}, nil
}

func (s *connQuotas) TraceAcquireStart(
	ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData,
) context.Context {
	who, known := ctx.Value(borrowerKey{}).(*borrower)
	if !known {
		return ctx
	}
	release, err := s.take(ctx, who)
	if err != nil {
		return ctx // which has ended, as the pool reports
	}
	return context.WithValue(ctx, releaseKey{}, release)
}

func (s *connQuotas) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, acquired pgxpool.TraceAcquireEndData) {
	release, counted := ctx.Value(releaseKey{}).(func())
	switch {
	case !counted:
	case acquired.Err != nil:
		release()
	default:
		s.releases.Store(acquired.Conn, release)
	}
}

func (s *connQuotas) TraceRelease(_ *pgxpool.Pool, released pgxpool.TraceReleaseData) {
	if release, counted := s.releases.LoadAndDelete(released.Conn); counted {
		release.(func())()
	}
}

func (*connQuotas) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (*connQuotas) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
