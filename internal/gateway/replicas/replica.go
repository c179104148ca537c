package replicas

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/gateway/accesscache"
	"github.com/curfew/curfew/internal/gateway/replicas/replicassql"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	beatEvery = time.Second
	beatLimit = 3 * time.Second
	// deadAfter is how long a replica may miss its beats, while the database is there, before its row goes.
	deadAfter = 15 * time.Second
	askEvery  = 250 * time.Millisecond
	askLimit  = 1500 * time.Millisecond
	// keepFor is how long changes, and replicas that have gone, stay in answers. It must be well above the time for
	// which a view is trusted.
	keepFor = 30 * time.Second
)

// View is the replica's view of access.
type View interface {
	Position() accesscache.Position
	Extend(accesscache.Extension)
}

// Config is what a Replica works with.
type Config struct {
	// Address is where the others reach this replica. Without one it cannot be told of them, and so has no grace.
	Address string
	// Grace is how long it may serve without the database.
	Grace time.Duration
	View  View
	Log   *slog.Logger
}

// Replica is this process among the others.
type Replica struct {
	Config
	registry registry
	ask      func(ctx context.Context, address string, from introduction) (answer, error)
	state    atomic.Int32

	mu       sync.Mutex // guards the fields below
	id       uuid.UUID  // of its row; a new one after each eviction
	joined   bool
	listedAt time.Time // when the last beat began that renewed the row and read the others'
	peers    map[uuid.UUID]peer
	commits  map[*commit]bool
}

// peer is another replica.
type peer struct {
	address  string
	learntAt time.Time
	goneAt   time.Time // by when its row had gone; zero while it has one
}

// New makes a Replica, which the caller must Run. It calls the others through peers, and they call its ServeHTTP.
func New(config Config, db *postgres.DB, peers http.RoundTripper) *Replica {
	r := newReplica(config, table{replicassql.New(db)})
	r.ask = client{peers}.ask
	return r
}

func newReplica(config Config, registry registry) *Replica {
	if config.Address == "" {
		config.Grace = 0
	}
	return &Replica{Config: config, registry: registry, peers: map[uuid.UUID]peer{}, commits: map[*commit]bool{}}
}

// Run keeps the replica's row and rides out outages until ctx is done. Nothing may be served or committed after that.
func (r *Replica) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { r.keepRegistered(ctx) })
	r.rideOutOutages(ctx)
	running.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = r.registry.delete(ctx, r.introduction().ID) // or else the others evict it
}

// Addresses lists the other replicas, as far as this one knows them.
func (r *Replica) Addresses() (addresses []string) {
	for _, address := range r.toAsk(time.Now()) {
		if address != "" {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// toAsk gives the address of each replica that may have committed something since a poll.
func (r *Replica) toAsk(polledAt time.Time) map[uuid.UUID]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	addresses := map[uuid.UUID]string{}
	for id, known := range r.peers {
		if known.goneAt.IsZero() || !polledAt.After(known.goneAt) {
			addresses[id] = known.address
		}
	}
	return addresses
}

// learn needs mu.
func (r *Replica) learn(id uuid.UUID, address string, goneAt time.Time) {
	if _, known := r.peers[id]; !known && id != r.id && id != uuid.Nil {
		r.peers[id] = peer{address: address, learntAt: time.Now(), goneAt: goneAt}
	}
}
