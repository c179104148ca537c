// Package accesscache is one replica's view of who may reach which cluster. It answers from memory, and
// only while it has lately confirmed that nothing it remembers has changed: with PostgreSQL or, in an outage, with the
// other replicas.
package accesscache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"github.com/curfew/curfew/internal/platform/postgres"
)

// How a lookup fails. Any other error is the database's.
var (
	ErrUnknown     = errors.New("no such token, account or cluster")
	ErrUnconfirmed = errors.New("the view of access is not confirmed")
)

// defaultCapacity counts tokens and holdings together, at about a kilobyte each.
const defaultCapacity = 100_000

// TokenHash is how a token is known.
type TokenHash = [sha256.Size]byte

// Cache holds tokens and grants in memory. It answers only while Run keeps it fresh.
type Cache struct {
	db       *postgres.DB
	log      *slog.Logger
	capacity int

	latest    atomic.Pointer[poll]
	extension atomic.Pointer[Extension]
	begun     atomic.Uint64 // how many polls have begun
	pollNow   chan struct{}
	loads     singleflight.Group

	mu       sync.RWMutex // guards the fields below
	accounts map[uuid.UUID]*accountEntry
	tokens   map[TokenHash]*Token
	size     int
	// generation grows at each invalidation. A row read in an earlier generation may predate the change
	// that was the reason, so it is used once and not kept.
	generation uint64
	watchers   map[uuid.UUID]map[*watcher]bool // by account
}

// accountEntry is all that is kept for an account. It is forgotten as one.
type accountEntry struct {
	tenantID uuid.UUID
	tokens   []TokenHash
	holdings map[uuid.UUID]*Holdings // by cluster
}

// New makes an empty view.
func New(db *postgres.DB, log *slog.Logger) *Cache {
	c := &Cache{
		db: db, log: log, capacity: defaultCapacity, pollNow: make(chan struct{}, 1),
		accounts: map[uuid.UUID]*accountEntry{}, tokens: map[TokenHash]*Token{},
		watchers: map[uuid.UUID]map[*watcher]bool{},
	}
	c.latest.Store(&poll{snapshot: beforeAll, next: make(chan struct{})})
	c.extension.Store(&Extension{})
	return c
}

// loadKey names one read of the database. Its generation keeps a caller from sharing a read from before a change.
type loadKey struct {
	generation           uint64
	token                TokenHash
	accountID, clusterID uuid.UUID
}

// shared lets all the streams of an account, which wake together, wait for one read.
func shared[T any](ctx context.Context, c *Cache, key loadKey, load func(context.Context) (*T, error)) (*T, error) {
	answer := c.loads.DoChan(fmt.Sprint(key), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), TrustFor)
		defer cancel()
		return load(ctx)
	})
	select {
	case result := <-answer:
		return result.Val.(*T), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// keep calls put with the account's entry, unless something was invalidated since that generation.
func (c *Cache) keep(generation uint64, tenantID, accountID uuid.UUID, put func(*accountEntry)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if generation != c.generation {
		return
	}
	for victim := range c.accounts { // in random order
		if c.size < c.capacity {
			break
		}
		c.drop(victim)
	}
	entry := c.accounts[accountID]
	if entry == nil {
		entry = &accountEntry{tenantID: tenantID, holdings: map[uuid.UUID]*Holdings{}}
		c.accounts[accountID] = entry
	}
	c.size -= entry.size()
	put(entry)
	c.size += entry.size()
}

func (r *accountEntry) size() int { return len(r.tokens) + len(r.holdings) }

// drop needs mu.
func (c *Cache) drop(accountID uuid.UUID) {
	if entry := c.accounts[accountID]; entry != nil {
		for _, hash := range entry.tokens {
			delete(c.tokens, hash)
		}
		c.size -= entry.size()
		delete(c.accounts, accountID)
	}
}
