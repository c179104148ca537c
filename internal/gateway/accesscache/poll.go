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
	// trustFor leaves half a second of the promised five for a request to reach the cluster, or a stream to close.
	trustFor    = 4500 * time.Millisecond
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
	next      chan struct{} // closed when a later poll has ended
}

// Run keeps the view confirmed until ctx is done. A notification only makes it ask sooner, because one can be lost
// without an error.
func (c *Cache) Run(ctx context.Context) {
	// A connection of its own, so that a burst of look-ups cannot make the gateway doubt its view.
	pool, err := c.db.Reserve(ctx, 2)
	if err != nil {
		c.log.Error("access: cannot follow changes", "error", err)
		return
	}
	defer pool.Close()
	var listening sync.WaitGroup
	defer listening.Wait()
	listening.Go(func() { c.db.Listen(ctx, "access_changes", func() { Wake(c.pollNow) }) })
	doubt := time.AfterFunc(trustFor, c.forgetAll)
	defer doubt.Stop()
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()

	for snapshot := beforeAll; ; {
		last := c.latest.Load()
		this := &poll{number: c.begun.Add(1), confirmed: time.Now(), commits: c.db.Commits(), next: make(chan struct{})}
		snapshot, err = c.applyChanges(ctx, accesscachesql.New(pool), snapshot)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			this.failed, this.confirmed, this.commits = true, last.confirmed, last.commits
			if !last.failed {
				c.log.Error("access: cannot confirm the view", "error", err)
			}
		default:
			// After a gap the rows may have been pruned, or be those of another server after a failover.
			if last.failed || time.Since(last.confirmed) >= trustFor {
				c.forgetAll()
			}
			doubt.Reset(trustFor - time.Since(this.confirmed))
		}
		c.latest.Store(this)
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
func (c *Cache) Refresh(ctx context.Context) { c.awaitPoll(ctx, refreshWait) }

// Confirm passes when the view is recent and includes all that this replica has committed.
func (c *Cache) Confirm(ctx context.Context) error {
	commits, latest := c.db.Commits(), c.latest.Load()
	switch {
	case latest.holds(commits):
		return nil
	case latest.number > 0 && time.Since(latest.confirmed) >= trustFor:
		// Without waiting: open streams must close now, and Run is already trying again.
		return ErrUnconfirmed
	case !c.awaitPoll(ctx, trustFor).holds(commits):
		return ErrUnconfirmed
	}
	return nil
}

func (p *poll) holds(commits uint64) bool {
	return p.commits >= commits && time.Since(p.confirmed) < trustFor
}

// awaitPoll waits for a poll that begins after this call, and returns the latest either way.
func (c *Cache) awaitPoll(ctx context.Context, limit time.Duration) *poll {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	begun := c.begun.Load()
	Wake(c.pollNow)
	for {
		latest := c.latest.Load()
		if latest.number > begun {
			return latest
		}
		select {
		case <-latest.next:
		case <-ctx.Done():
			return latest
		}
	}
}

// Purge deletes the notes of changes that every replica has long since read.
func Purge(ctx context.Context, db postgres.Querier, now time.Time) error {
	return accesscachesql.New(db).Purge(ctx, now.Add(-time.Hour))
}
