package tunnel

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/tunnel/tunnelsql"
	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/platform/metrics"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const (
	beatEvery = time.Second
	deadAfter = 15 * time.Second // without a beat
)

// Replicas is this replica's part among the others.
type Replicas interface {
	// Handler takes their requests that are not for a cluster.
	http.Handler
	// Addresses lists them without the database.
	Addresses() []string
}

// Hub holds one replica's links. It goes by the machine's clock, since it times connections and not access.
type Hub struct {
	// Replicas must be set before the first request.
	Replicas Replicas

	db      *postgres.DB
	log     *slog.Logger
	address string
	peers   *peers

	running  context.Context
	stop     context.CancelFunc
	holding  sync.WaitGroup
	relaying atomic.Int64

	mu       sync.RWMutex // guards the fields below, and orders Hold and the stop
	links    map[uuid.UUID][]*Link
	draining map[uuid.UUID]Closing // by link, on any replica
	closesAt time.Time             // set when this replica drains
}

// NewHub takes the address at which other replicas reach this one's gateway, or "" if they cannot.
func NewHub(db *postgres.DB, log *slog.Logger, authority *install.Authority, address string) *Hub {
	h := &Hub{db: db, log: log, address: address, peers: newPeers(authority), links: map[uuid.UUID][]*Link{}}
	h.draining = map[uuid.UUID]Closing{}
	h.running, h.stop = context.WithCancel(context.Background())
	return h
}

// Hold puts a link in service until it ends or is dismissed.
func (h *Hub) Hold(clusterID uuid.UUID, link *Link) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running.Err() != nil {
		link.Close()
		return
	}
	h.links[clusterID] = append(h.links[clusterID], link)
	metrics.Connectors.Inc()
	if link.drains {
		h.holding.Go(func() { link.awaitDrain(h.running) })
	}
	if !h.closesAt.IsZero() {
		h.moveAway(link)
	}
	h.holding.Go(func() {
		select {
		case <-link.socket.closed:
		case <-h.running.Done():
			link.Close()
		}
		h.release(clusterID, link)
		metrics.Connectors.Dec()
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		// If this fails, the row goes for want of a beat.
		err := tunnelsql.New(h.db).Leave(ctx, link.id, time.Now())
		h.log.Info("a connector left", "cluster_id", clusterID, "recorded", err == nil)
	})
}

func (h *Hub) release(clusterID uuid.UUID, link *Link) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.links[clusterID] = slices.DeleteFunc(h.links[clusterID], func(held *Link) bool { return held == link })
	if len(h.links[clusterID]) == 0 {
		delete(h.links, clusterID)
	}
}

// pick gives the least busy of a cluster's links that is not among those tried, or nil.
func (h *Hub) pick(clusterID uuid.UUID, tried []*Link) (best *Link) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, link := range h.links[clusterID] {
		// Nothing is available on a link whose connector is shutting down.
		if link.client.Available() > 0 && !h.retired(link) && !slices.Contains(tried, link) &&
			(best == nil || link.client.InFlight() < best.client.InFlight()) {
			best = link
		}
	}
	return best
}

// Run keeps the registry true until ctx ends, and then closes every link.
func (h *Hub) Run(ctx context.Context) {
	for failing := false; ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-time.After(beatEvery):
			err := h.beat(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				h.log.WarnContext(ctx, "cannot record which connectors are here", "error", err)
			}
			failing = err != nil
		}
	}
	h.mu.Lock()
	h.stop()
	h.mu.Unlock()
	h.holding.Wait()
	h.peers.closeIdle()
}

func (h *Hub) held() map[*Link]uuid.UUID {
	h.mu.RLock()
	defer h.mu.RUnlock()
	held := map[*Link]uuid.UUID{}
	for clusterID, links := range h.links {
		for _, link := range links {
			held[link] = clusterID
		}
	}
	return held
}

func (h *Hub) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	held, ids, now := h.held(), []uuid.UUID{}, time.Now()
	for link := range held {
		ids = append(ids, link.id)
	}
	deadBefore := now.Add(-deadAfter)
	if h.db.Outage.Within(deadAfter) {
		deadBefore = time.Time{}
	}
	standing, err := tunnelsql.New(h.db).Beat(ctx, ids, now, deadBefore)
	if err == nil {
		err = h.shareDraining(ctx, held)
	}
	if err != nil || len(standing) == len(held) {
		return err
	}
	for link, clusterID := range held {
		if !slices.Contains(standing, link.id) {
			h.release(clusterID, link)
			time.AfterFunc(finishTime, link.Close)
		}
	}
	return nil
}

// Route reaches a cluster through whichever connector and replica can serve it. A request fails with
// *NoConnectorError when there is none. Its body is left for the caller to close.
func (h *Hub) Route(clusterID uuid.UUID) http.RoundTripper {
	return linkTransport((&route{hub: h, clusterID: clusterID}).send)
}

// Address is the one that NewHub was given.
func (h *Hub) Address() string { return h.address }
