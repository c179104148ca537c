package accesscache

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/gateway/accesscache/accesscachesql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	pollEvery = 100 * time.Millisecond
	pollLimit = 3 * time.Second
	// TrustFor leaves half a second of the promised five for a request to reach the cluster, or a stream to close.
	TrustFor = 4500 * time.Millisecond
	// awayAfter is how long the database may be silent before that counts as an outage.
	awayAfter   = 1500 * time.Millisecond
	refreshWait = 500 * time.Millisecond
	// beforeAll is a snapshot that has seen no transaction.
	beforeAll = "1:1:"
)

// poll is the state after one look at access_changes. Its times are the machine's own, monotonic ones.
type poll struct {
	number uint64
	failed bool
	// confirmed is when the last poll that succeeded began, and commits is this replica's count then.
	confirmed time.Time
	commits   uint64
	snapshot  string
	next      chan struct{} // closed when a later poll has ended
}

// Run keeps the view confirmed until ctx is done. A notification only makes it ask sooner, because one can be lost
// without an error.
func (c *Cache) Run(ctx context.Context) {
	// A connection of its own, so that a burst of look-ups cannot make the gateway doubt its view.
	pool, err := c.db.DedicatedPool(ctx, 2)
	if err != nil {
		c.log.Error("access: cannot follow changes", "error", err)
		return
	}
	defer pool.Close()
	var listening sync.WaitGroup
	defer listening.Wait()
	listening.Go(func() { c.db.Listen(ctx, "access_changes", func() { Wake(c.pollNow) }) })
	// A replica that starts cannot know whether the database has only just come back.
	c.db.Outage.Begin()
	listening.Go(func() { c.watchSilence(ctx) })
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()

	for {
		last := c.latest.Load()
		this := &poll{number: c.begun.Add(1), confirmed: time.Now(), commits: c.db.Commits(), next: make(chan struct{})}
		this.snapshot, err = c.applyChanges(ctx, accesscachesql.New(pool), last.snapshot)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			this.failed, this.confirmed, this.commits = true, last.confirmed, last.commits
			c.db.Outage.Begin()
			if !last.failed {
				c.log.Error("access: cannot confirm the view", "error", err)
			}
		default:
			if last.failed {
				c.db.Reconnect() // or the look-ups that follow could wait on connections to a server that has gone
			}
			// After a gap the rows may have been pruned, or be those of another server after a failover.
			if last.failed || time.Since(last.confirmed) >= TrustFor {
				c.forgetAll()
			}
		}
		c.latest.Store(this)
		if !this.failed {
			c.db.Outage.End()
		}
		close(last.next)

		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-c.pollNow:
		case <-c.db.Committed():
		}
	}
}

// applyChanges returns the snapshot to pass next time.
func (c *Cache) applyChanges(ctx context.Context, q *accesscachesql.Queries, snapshot string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, pollLimit)
	defer cancel()
	changes, err := q.Changes(ctx, snapshot)
	if err != nil {
		return snapshot, err
	}
	if changes[0].ReadOnly {
		// After a failover this server's data stands still, and would hide every revoke.
		c.db.Reconnect()
		return snapshot, postgres.ErrReadOnly
	}
	for _, change := range changes {
		if account := cmp.Or(change.AccountID, change.MemberID); account != nil {
			c.forgetAccount(*account)
		} else if change.TenantID != nil && !change.OfGroup {
			c.forgetWorkspaces(func(tenantID uuid.UUID) bool { return tenantID == *change.TenantID })
		}
	}
	return changes[0].Snapshot, nil
}

// Refresh catches up with every change committed so far, on any replica, waiting half a second at
// most. Call it, and look again, before refusing.
func (c *Cache) Refresh(ctx context.Context) {
	if !c.db.Outage.Ongoing() {
		c.awaitPoll(ctx, refreshWait)
	}
}

// CheckFresh passes when the view is recent and includes all that this replica has committed.
func (c *Cache) CheckFresh(ctx context.Context) error {
	for commits := c.db.Commits(); !c.isFresh(commits); c.awaitPoll(ctx, pollEvery) {
		// Once the view has lapsed there is no waiting: open streams must close now, and Run is already trying again.
		if ctx.Err() != nil || c.latest.Load().number > 0 && c.trustedFor() == 0 {
			return ErrUnconfirmed
		}
	}
	return nil
}

func (c *Cache) isFresh(commits uint64) bool {
	if latest := c.latest.Load(); latest.commits >= commits && time.Since(latest.confirmed) < TrustFor {
		return true
	}
	extension := c.extension.Load()
	return extension.Commits >= commits && time.Now().Before(extension.Until)
}

// awaitPoll waits for a poll that begins after this call, up to a limit.
func (c *Cache) awaitPoll(ctx context.Context, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	begun := c.begun.Load()
	if !c.latest.Load().failed { // a database that is down is not asked any faster
		Wake(c.pollNow)
	}
	for {
		latest := c.latest.Load()
		if latest.number > begun {
			return
		}
		select {
		case <-latest.next:
		case <-ctx.Done():
			return
		}
	}
}

// Purge deletes the notes of changes that every replica has long since read.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	return accesscachesql.New(db).Purge(ctx, now.Add(-time.Hour))
}
