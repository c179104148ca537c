package endpoint

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/time/rate"

	"github.com/curfew/curfew/internal/knowledge/endpoint/endpointsql"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// ErrKey does not say whether the workspace exists.
var ErrKey = fault.New(fault.Unauthenticated, "endpoint.wrong_key")

// Gate checks keys and limits their calls.
//
// A flood of wrong keys does not slow the right ones down. A wrong key matches no stored selector, so it costs one
// indexed query and no bcrypt. Only two keys that have never been verified are checked at a time, which leaves the
// connections and the processor to the keys that have.
type Gate struct {
	db         *postgres.DB
	perSecond  int
	unverified chan struct{}

	mu       sync.RWMutex // guards verified
	verified map[[sha256.Size]byte]*Caller
}

// Caller is an endpoint whose key was shown.
type Caller struct {
	TenantID, EndpointID uuid.UUID

	hash    string // the one that the key was verified against
	limiter *rate.Limiter
}

// NewGate allows each key perSecond calls on this replica, or any number for 0.
func NewGate(db *postgres.DB, perSecond int) *Gate {
	return &Gate{
		db: db, perSecond: perSecond, unverified: make(chan struct{}, 2), verified: map[[sha256.Size]byte]*Caller{},
	}
}

// Authenticate fails with ErrKey unless the key is, at this moment, that of an active endpoint of the workspace.
func (g *Gate) Authenticate(ctx context.Context, slug, key string) (*Caller, error) {
	if !looksLikeKey(key) {
		return nil, ErrKey
	}
	digest := sha256.Sum256([]byte(key))
	if g.recall(digest) == nil {
		select {
		case g.unverified <- struct{}{}:
			defer func() { <-g.unverified }()
		case <-ctx.Done():
			return nil, fmt.Errorf("wait to check a key: %w", ctx.Err())
		}
	}
	candidates, err := endpointsql.New(g.db).Candidates(ctx, slug, digest[:selectorSize])
	if postgres.IsUnstorableText(err) {
		return nil, ErrKey
	} else if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if known := g.recall(digest); known != nil && known.hash == candidate.KeyHash {
			return known, nil
		}
		if bcrypt.CompareHashAndPassword([]byte(candidate.KeyHash), []byte(key)) == nil {
			return g.remember(digest, candidate), nil
		}
	}
	return nil, ErrKey
}

func (g *Gate) recall(digest [sha256.Size]byte) *Caller {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.verified[digest]
}

// remember keeps one key for each endpoint.
func (g *Gate) remember(digest [sha256.Size]byte, endpoint endpointsql.CandidatesRow) *Caller {
	g.mu.Lock()
	defer g.mu.Unlock()
	for other, caller := range g.verified {
		if caller.hash == endpoint.KeyHash {
			return caller
		}
		if caller.EndpointID == endpoint.ID {
			delete(g.verified, other)
		}
	}
	caller := &Caller{TenantID: endpoint.TenantID, EndpointID: endpoint.ID, hash: endpoint.KeyHash}
	if g.perSecond > 0 {
		caller.limiter = rate.NewLimiter(rate.Limit(g.perSecond), g.perSecond)
	}
	g.verified[digest] = caller
	return caller
}

// Admit spends one of the key's calls, or fails with Throttled.
func (c *Caller) Admit(now time.Time) error {
	if c.limiter == nil || c.limiter.AllowN(now, 1) {
		return nil
	}
	return &fault.Error{Kind: fault.Throttled, Message: "endpoint.throttled", Args: fault.Args{
		Count: c.limiter.Burst(),
	}, RetryAfter: time.Second}
}
