package accesscache

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/gateway/accesscache/accesscachesql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// Change says whose access a transaction may have changed.
type Change struct {
	Transaction int64      `json:"transaction"`
	TenantID    uuid.UUID  `json:"tenant_id"`
	AccountID   *uuid.UUID `json:"account_id"` // nil for everyone in the workspace
}

// ChangesIn lists what an open transaction has changed so far.
func ChangesIn(ctx context.Context, tx postgres.Querier) (changes []Change, err error) {
	rows, err := accesscachesql.New(tx).OwnChanges(ctx)
	for _, row := range rows {
		changes = append(changes, Change{row.Xid, row.TenantID, cmp.Or(row.AccountID, row.MemberID)})
	}
	return changes, err
}

// Position is how far the view has followed the database.
type Position struct {
	PolledAt time.Time // when the last poll that succeeded began
	Away     bool      // the database does not answer
	Commits  uint64    // how many transactions this replica has committed, polled or not
}

// Position reports the last successful poll, and whether the database is down.
func (c *Cache) Position() Position {
	return Position{c.latest.Load().confirmed, c.db.Outage.Ongoing(), c.db.Commits()}
}

// Extension replaces a poll in an outage: the other replicas report that only Changes were committed.
type Extension struct {
	Until   time.Time
	Commits uint64 // from the Position before they were asked
	Changes []Change
}

// Extend confirms the view without the database. Whoever a change touched is forgotten, and so refused until the
// database is back.
func (c *Cache) Extend(extension Extension) {
	snapshot := c.latest.Load().snapshot
	for _, change := range extension.Changes {
		switch {
		case visibleInSnapshot(snapshot, change.Transaction):
		case change.AccountID != nil:
			c.forgetAccount(*change.AccountID)
		default:
			c.forgetWorkspaces(func(tenantID uuid.UUID) bool { return tenantID == change.TenantID })
		}
	}
	c.extension.Store(&extension)
}

// visibleInSnapshot is pg_visible_in_snapshot. A snapshot's text is the oldest transaction that was running, the first
// that had not begun, and the list of those that were running.
func visibleInSnapshot(snapshot string, transaction int64) bool {
	parts := strings.Split(snapshot, ":")
	next, err := strconv.ParseInt(parts[1], 10, 64)
	return err == nil && transaction < next &&
		!slices.Contains(strings.Split(parts[2], ","), strconv.FormatInt(transaction, 10))
}

// trustedFor is how much longer the view holds if nothing confirms it again.
func (c *Cache) trustedFor() time.Duration {
	return max(TrustFor-time.Since(c.latest.Load().confirmed), time.Until(c.extension.Load().Until), 0)
}

// watchSilence begins an outage when polls hang, and wakes every stream when the view has lapsed.
func (c *Cache) watchSilence(ctx context.Context) {
	lapsed := false
	for ticker := time.Tick(pollEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker:
		}
		if time.Since(c.latest.Load().confirmed) > awayAfter {
			c.db.Outage.Begin()
		}
		trusted := c.trustedFor() > 0
		if !trusted && !lapsed {
			c.forgetAll()
		}
		lapsed = !trusted
	}
}
