package binding

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/kube/binding/bindingsql"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/postgres"
)

// SyncQueue is a queue of its own, so that clusters that do not answer hold up no other job.
const SyncQueue = "clusters"

// SyncJob asks for a cluster to be checked and its bindings synced.
type SyncJob struct {
	ClusterID uuid.UUID `json:"cluster_id"`
}

// Kind names the job in River.
func (SyncJob) Kind() string { return "cluster_sync" }

// InsertOpts allows one try: the next round comes soon enough.
func (SyncJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: SyncQueue, MaxAttempts: 1, UniqueOpts: postgres.OneAtATime()}
}

// Sync makes a cluster's bindings match its live grants, and flags those that others made for the
// workspace's subjects. When it returns nil, every binding that no grant needs is gone.
func (s *Service) Sync(ctx context.Context, clusterID uuid.UUID, now time.Time) error {
	cluster, conn, err := s.open(ctx, clusterID)
	if err != nil {
		return err
	}
	// Read before the listing, or a slow sync would flag again what a later one has found gone.
	flagged, err := s.Foreign(ctx, clusterID)
	if err != nil {
		return err
	}
	all, err := listAll(ctx, conn)
	if err != nil {
		return err
	}
	flagErr := s.flagForeign(ctx, cluster, flagged, all, now)
	kept, pruneErr := s.prune(ctx, conn, cluster, all, now)
	// The needs are read again after pruning: a grant made meanwhile may have found its binding
	// in place just before it was deleted.
	repairErr := s.repair(ctx, conn, cluster, kept, now)
	return errors.Join(flagErr, pruneErr, repairErr)
}

func listAll(ctx context.Context, conn *upstream.Conn) ([]object, error) {
	namespaced, err := upstream.List[object](ctx, conn, rbacPath+"/rolebindings")
	if err != nil {
		return nil, err
	}
	wide, err := upstream.List[object](ctx, conn, rbacPath+"/clusterrolebindings")
	return append(wide, namespaced...), err
}

// prune deletes Curfew's bindings that no live grant needs or that are above the ceiling, and returns the rest by path.
func (s *Service) prune(
	ctx context.Context, conn *upstream.Conn, cluster targetCluster, all []object, now time.Time,
) (map[string]object, error) {
	q, clusterID := bindingsql.New(s.DB), cluster.ID
	needs, err := q.Needs(ctx, clusterID, now)
	if err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	lists := map[string]Need{} // by the name of their bindings
	for _, row := range needs {
		if need := needOf(row); scope.IsList(need.Namespace) {
			lists[need.member(clusterID, listKey(need.Namespace), "").Name] = need
		} else {
			needed[pathOf(need.object(clusterID))] = cluster.fits(need)
		}
	}
	kept := map[string]object{}
	for _, o := range all {
		switch {
		case !ours(clusterID, o):
		case needed[pathOf(o)], cluster.admits(lists[o.Name], o.Namespace):
			kept[pathOf(o)] = o
		default:
			err = errors.Join(err, conn.Delete(ctx, pathOf(o)))
		}
	}
	return kept, errors.Join(err, q.ForgetUnneeded(ctx, clusterID, now))
}

func (s *Service) repair(
	ctx context.Context, conn *upstream.Conn, cluster targetCluster, kept map[string]object, now time.Time,
) error {
	needs, err := bindingsql.New(s.DB).Needs(ctx, cluster.ID, now)
	if err != nil {
		return err
	}
	roleExists := map[string]bool{}
	existing := sync.OnceValues(func() ([]namespace, error) { return listNamespaces(ctx, conn) })
	for _, row := range needs {
		need := needOf(row)
		if scope.IsList(need.Namespace) {
			err = errors.Join(err, s.repairList(ctx, conn, cluster, row, kept, existing, now))
			continue
		}
		want := need.object(cluster.ID)
		intact := matches(kept[pathOf(want)], want)
		was, state := stateOf(row), State{}
		if !cluster.fits(need) {
			state.Problem = AboveCeiling
		} else if !intact || !roleExists[need.ClusterRole] {
			var changed bool
			state, changed = place(ctx, conn, want)
			roleExists[need.ClusterRole] = roleExists[need.ClusterRole] || state == State{}
			if changed && was.Problem == InPlace && state.Problem == InPlace {
				err = errors.Join(err, audit.Record(ctx, s.DB, actor.System(cluster.TenantID), now, audit.Event{
					Action: audit.BindingRepair, Cluster: cluster.Name,
					Details: audit.Details{Name: want.Name, Role: row.Role, Namespace: need.Namespace},
				}))
			}
		}
		if state != was {
			err = errors.Join(err, s.save(ctx, cluster, need, state, nil))
		}
	}
	return err
}

func needOf(row bindingsql.NeedsRow) Need {
	return Need{RoleID: row.RoleID, ClusterRole: row.ClusterRole, Namespace: row.Namespace}
}

func stateOf(row bindingsql.NeedsRow) State {
	return State{Problem: Problem(row.Problem), Detail: row.Detail}
}
