package grant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
)

// Fleet is a workspace's clusters, by name.
type Fleet []Labelled

// Labelled is a cluster as selectors and patterns see it.
type Labelled struct {
	ID        uuid.UUID
	Name      string
	Labels    labels.Set
	Protected []string
	Ceiling   ceiling.Ceiling
}

// LoadFleet reads it, for a caller that has decided who may.
func LoadFleet(ctx context.Context, db grantsql.DBTX, tenantID uuid.UUID) (Fleet, error) {
	rows, err := grantsql.New(db).Fleet(ctx, tenantID)
	fleet := make(Fleet, len(rows))
	for i, row := range rows {
		fleet[i] = Labelled{ID: row.ID, Name: row.Name, Protected: row.Protected}
		if err := json.Unmarshal(row.Labels, &fleet[i].Labels); err != nil {
			return nil, fmt.Errorf("read the labels of cluster %s: %w", row.ID, err)
		}
		limit, err := ceiling.Read(row.Ceiling)
		if err != nil {
			return nil, err
		}
		fleet[i].Ceiling = limit
	}
	return fleet, err
}

// Of gives the clusters that a target reaches now.
func (f Fleet) Of(target Target) (reached Fleet) {
	selector := scope.Parsed(target.Selector)
	for _, c := range f {
		if c.ID == target.ClusterID || selector.Matches(c.Labels) {
			reached = append(reached, c)
		}
	}
	return reached
}

// Names gives the clusters' names.
func (f Fleet) Names() []string { return paging.Map(f, func(c Labelled) string { return c.Name }) }

// IDs gives their ids.
func (f Fleet) IDs() []uuid.UUID { return paging.Map(f, func(c Labelled) uuid.UUID { return c.ID }) }

// UsuallyProtected gives the namespaces that are protected in a new cluster.
func UsuallyProtected() []string { return []string{connector.Namespace, metav1.NamespaceSystem} }

// Protected gives the namespaces that are protected wherever a target could come to reach. With a selector that is any
// cluster, including one that is added later and starts with the usual two.
func (f Fleet) Protected(target Target) (protected []string) {
	if target.Selector == "" {
		f = f.Of(target)
	} else {
		protected = UsuallyProtected()
	}
	for _, c := range f {
		protected = append(protected, c.Protected...)
	}
	return slices.Compact(slices.Sorted(slices.Values(protected)))
}

func joinFleet(ctx context.Context, tx pgx.Tx, now time.Time, tenantID, id uuid.UUID, target Target) error {
	if target.Selector == "" {
		return nil
	}
	fleet, err := LoadFleet(ctx, tx, tenantID)
	if err != nil {
		return err
	}
	return grantsql.New(tx).JoinClusters(ctx, tenantID, id, fleet.Of(target).IDs(), now)
}

// Shift is how a change of a cluster's labels changes who reaches it.
type Shift struct {
	Gained []Grant `json:"gained,omitempty" doc:"The grants that now reach the cluster"`
	Lost   []Grant `json:"lost,omitempty" doc:"The grants that no longer do"`
}

// LockLabels keeps grants and rules from being made in a workspace until tx ends, so that none misses a change of
// labels or a cluster's deletion. Call it before locking a cluster.
func LockLabels(ctx context.Context, tx pgx.Tx, tenantID uuid.UUID) error {
	return grantsql.New(tx).LockLabels(ctx, tenantID)
}

// Rematch lets a cluster join the grants whose selectors match it, and leave the others. Pass nil labels for one that
// is being deleted. It needs LockLabels.
func Rematch(ctx context.Context, tx pgx.Tx, by actor.Actor, now time.Time, cluster Labelled) (shift Shift, err error) {
	q := grantsql.New(tx)
	rows, err := q.Selecting(ctx, cluster.ID, by.TenantID, now)
	if err != nil {
		return Shift{}, err
	}
	for _, row := range rows {
		g := fromRow(row.NamedGrant, now)
		event := g.Event(audit.GrantJoin)
		switch matches := cluster.Labels != nil && scope.Parsed(g.ClusterSelector).Matches(cluster.Labels); {
		case matches == row.Reaches:
			continue
		case matches:
			shift.Gained = append(shift.Gained, g)
			err = q.JoinClusters(ctx, by.TenantID, g.ID, []uuid.UUID{cluster.ID}, now)
		default:
			shift.Lost, event.Action = append(shift.Lost, g), audit.GrantLeave
			err = q.LeaveCluster(ctx, now, g.ID, cluster.ID)
		}
		if err != nil {
			return Shift{}, err
		}
		event.Cluster, event.Value = cluster.Name, g.ClusterSelector
		if event.Action == audit.GrantJoin {
			event.SelfGranted, err = q.Holds(ctx, g.ID, by.ID)
			if err != nil {
				return Shift{}, err
			}
			event.Sensitivity = g.sensitivity(now)
		}
		if err := audit.Record(ctx, tx, by, now, event); err != nil {
			return Shift{}, err
		}
	}
	return shift, errors.Join(locate(ctx, tx, shift.Gained), locate(ctx, tx, shift.Lost))
}

// Exposes reports whether a target lets its holders read Secrets where Curfew's own credential may be, in any cluster.
func Exposes(ctx context.Context, bindings *binding.Service, tenantID uuid.UUID, target Target) (bool, error) {
	fleet, err := LoadFleet(ctx, bindings.DB, tenantID)
	if err != nil {
		return false, err
	}
	// However many clusters there are, the wait is that for one. Those that were not asked by then may expose it.
	began := time.Now()
	for _, c := range fleet.Of(target) {
		if exposes, err := bindings.ExposesCredential(ctx, c.ID, target.Need); exposes || err != nil {
			return exposes, err
		} else if time.Since(began) > 4*time.Second {
			return target.ClusterRole != binding.View, nil
		}
	}
	return false, nil
}
