package binding

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/kube/binding/bindingsql"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// FollowInterval is how often the clusters that wide grants reach are looked at for new namespaces.
const FollowInterval = 2 * time.Second

const (
	roundLimit = time.Minute
	// fleetPatience is how long a person waits for several clusters, of which one may be down.
	fleetPatience = 600 * time.Millisecond
)

// syncWorkers run one round at a time for each cluster, apart from every other, so that a cluster that is down holds up
// none. What they remember only saves work: the sync job reaches the same result without them.
type syncWorkers struct {
	mu       sync.Mutex // guards the fields below, and each worker's
	clusters map[uuid.UUID]*syncWorker
	closed   bool
	running  sync.WaitGroup
}

type syncWorker struct {
	next   chan struct{}      // closed when the round that has been asked for ends; nil if none has been
	cancel context.CancelFunc // nil while no round runs
	synced [sha256.Size]byte  // what the last round that succeeded saw; only the running round touches it
}

// SyncWideGrants starts a round in each cluster that a wide grant reaches. It does not wait for them.
func (s *Service) SyncWideGrants(ctx context.Context, now time.Time) error {
	ids, err := bindingsql.New(s.DB).Followed(ctx, now)
	for _, id := range ids {
		s.startSync(ctx, id, now)
	}
	return err
}

// SyncClusters brings some clusters' bindings up to date with a change that has committed. It waits for a moment, so
// that a script's next call usually works, and the rounds carry on after that.
func (s *Service) SyncClusters(ctx context.Context, now time.Time, clusterIDs ...uuid.UUID) {
	wait := fleetPatience
	if len(clusterIDs) == 1 {
		wait = ensureTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for _, done := range paging.Map(clusterIDs, func(id uuid.UUID) chan struct{} { return s.startSync(ctx, id, now) }) {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

// Close ends the rounds that are running, and lets no other begin.
func (s *Service) Close() {
	all := &s.workers
	all.mu.Lock()
	all.closed = true
	for _, worker := range all.clusters {
		if worker.cancel != nil {
			worker.cancel()
		}
	}
	all.mu.Unlock()
	all.running.Wait()
}

// startSync returns a channel that is closed when a round that began after the call has ended.
func (s *Service) startSync(ctx context.Context, id uuid.UUID, now time.Time) chan struct{} {
	all := &s.workers
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.clusters == nil {
		all.clusters = map[uuid.UUID]*syncWorker{}
	}
	worker := cmp.Or(all.clusters[id], &syncWorker{})
	all.clusters[id] = worker
	if worker.next == nil {
		worker.next = make(chan struct{})
	}
	if worker.cancel == nil && !all.closed {
		ctx, worker.cancel = context.WithCancel(postgres.Unconditional(context.WithoutCancel(ctx)))
		all.running.Go(func() { s.syncLoop(ctx, id, worker, now) })
	}
	return worker.next
}

func (s *Service) syncLoop(ctx context.Context, id uuid.UUID, worker *syncWorker, now time.Time) {
	for began := time.Now(); ; {
		s.workers.mu.Lock()
		done := worker.next
		worker.next = nil
		if done == nil {
			worker.cancel()
			worker.cancel = nil
		}
		s.workers.mu.Unlock()
		if done == nil {
			return
		}
		// The sync job meets the same trouble, and reports it as the cluster's health.
		if seen, err := s.syncIfChanged(ctx, id, worker.synced, now.Add(time.Since(began))); err == nil {
			worker.synced = seen
		}
		close(done)
	}
}

// syncIfChanged syncs a cluster if what is needed there, or its set of namespaces, is not what was last synced.
func (s *Service) syncIfChanged(
	ctx context.Context, id uuid.UUID, synced [sha256.Size]byte, now time.Time,
) (seen [sha256.Size]byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, roundLimit)
	defer cancel()
	cluster, conn, err := s.open(ctx, id)
	if err != nil || cluster.Withheld {
		return seen, err
	}
	needs, err := bindingsql.New(s.DB).Needs(ctx, id, now)
	if err != nil {
		return seen, err
	}
	digest, awaitsNamespaces := sha256.New(), false
	_, _ = fmt.Fprintln(digest, cluster.Protected, cluster.limit, cluster.CredentialVersion)
	pending := false
	for _, row := range needs {
		pending = pending || row.Problem == string(Pending)
		_, _ = fmt.Fprintln(digest, row.RoleID, row.Namespace, len(row.Reached))
		awaitsNamespaces = awaitsNamespaces || scope.IsList(row.Namespace) || row.Problem == string(NoNamespace)
	}
	if awaitsNamespaces {
		existing, _ := listNamespaces(ctx, conn) // Sync asks again, and records a refusal
		for _, found := range existing {
			_, _ = fmt.Fprintln(digest, found.UID)
		}
	}
	seen = [sha256.Size]byte(digest.Sum(nil))
	if seen == synced && !pending {
		return seen, nil
	}
	return seen, s.Sync(ctx, id, now)
}
