package grant

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant/grantsql"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/ceiling"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
)

// ReachedCluster is one cluster that a grant reaches.
type ReachedCluster struct {
	ID      uuid.UUID
	Name    string
	Reached []string // for a list, the namespaces that it matches there
	InPlace bool     // the grant's bindings exist in this cluster

	// These are set only by Matches.
	AboveCeiling bool
	Missing      []string // namespaces that are named, and that the cluster did not have at its last check
}

// On gives the namespaces that the grant reaches on a cluster, where "*" is all of it, and whether it reaches it.
func (g Grant) On(cluster string) (namespaces []string, reaches bool) {
	at := slices.IndexFunc(g.Reaches, func(c ReachedCluster) bool { return c.Name == cluster })
	switch {
	case at < 0:
		return nil, false
	case g.Namespaces == nil:
		return []string{g.Namespace}, true
	case len(g.Reaches[at].Reached) == 0:
		return scope.Names(g.Namespace), true
	}
	return g.Reaches[at].Reached, true
}

// NamespaceCount is how many different namespaces a list reaches across its clusters.
func (g Grant) NamespaceCount() int {
	names := map[string]bool{}
	for _, cluster := range g.Reaches {
		for _, name := range cluster.Reached {
			names[name] = true
		}
	}
	return len(names)
}

// InPlaceCount is on how many clusters a wide grant works.
func (g Grant) InPlaceCount() (count int) {
	for _, cluster := range g.Reaches {
		if cluster.InPlace {
			count++
		}
	}
	return count
}

// locate fills in where the wide ones among some grants reach, and the trouble that most needs a look. A namespace that
// only some of a selector's clusters have is no trouble.
func locate(ctx context.Context, db grantsql.DBTX, grants []Grant) error {
	var wide []uuid.UUID
	for _, g := range grants {
		if g.Target().Wide() {
			wide = append(wide, g.ID)
		}
	}
	if wide == nil {
		return nil
	}
	rows, err := grantsql.New(db).ReachedClusters(ctx, wide)
	if err != nil {
		return err
	}
	byGrant := map[uuid.UUID][]grantsql.ReachedClustersRow{}
	for _, row := range rows {
		byGrant[row.GrantID] = append(byGrant[row.GrantID], row)
	}
	for i := range grants {
		if g := &grants[i]; g.Target().Wide() {
			g.setReaches(byGrant[g.ID])
		}
	}
	return nil
}

func (g *Grant) setReaches(rows []grantsql.ReachedClustersRow) {
	slices.SortFunc(rows, func(a, b grantsql.ReachedClustersRow) int { return strings.Compare(a.Name, b.Name) })
	g.Reaches = paging.Map(rows, func(row grantsql.ReachedClustersRow) ReachedCluster {
		return ReachedCluster{
			ID: row.ClusterID, Name: row.Name, Reached: row.Reached, InPlace: row.Problem == string(binding.InPlace),
		}
	})
	g.Clusters = paging.Map(rows, func(row grantsql.ReachedClustersRow) string { return row.Name })
	g.Binding = nil
	if g.Status != Active || len(rows) == 0 {
		return
	}
	urgency := func(row grantsql.ReachedClustersRow) int {
		rank := slices.Index([]binding.Problem{
			binding.NoNamespace, binding.InPlace, binding.Pending,
		}, binding.Problem(row.Problem))
		if rank < 0 {
			return math.MaxInt
		}
		return rank
	}
	worst := slices.MaxFunc(rows, func(a, b grantsql.ReachedClustersRow) int {
		return cmp.Compare(urgency(a), urgency(b))
	})
	if worst.Problem != string(binding.InPlace) {
		g.Binding = &binding.State{Problem: binding.Problem(worst.Problem), Detail: worst.Detail}
		if g.ClusterSelector != "" {
			g.Binding.Cluster = worst.Name
		}
	}
}

// Stay is a stretch of time in which a grant's selector matched a cluster.
type Stay struct {
	Cluster  string     `json:"cluster"`
	JoinedAt time.Time  `json:"joined_at"`
	LeftAt   *time.Time `json:"left_at"`
}

// Stays says where a grant with a selector has reached, and when. It is for a caller that has been let read the grant.
func (s *Service) Stays(ctx context.Context, id uuid.UUID) ([]Stay, error) {
	rows, err := grantsql.New(s.DB).Stays(ctx, id)
	return paging.Map(rows, func(row grantsql.StaysRow) Stay { return Stay(row) }), err
}

// Matches gives what an access would reach now, by the namespaces that each cluster had at its last check. Those are
// for admins, auditors and whoever decides a request for it, and anyone else is to be told only the clusters.
func Matches(
	ctx context.Context, db grantsql.DBTX, tenantID uuid.UUID, access Access, withNamespaces bool,
) ([]ReachedCluster, error) {
	target, err := Resolve(ctx, db, tenantID, access)
	if err != nil {
		return nil, err
	}
	fleet, err := LoadFleet(ctx, db, tenantID)
	if err != nil {
		return nil, err
	}
	fleet = fleet.Of(target)
	rows, err := grantsql.New(db).Seen(ctx, fleet.IDs())
	if err != nil {
		return nil, err
	}
	seen := map[uuid.UUID]grantsql.SeenRow{}
	for _, row := range rows {
		seen[row.ID] = row
	}
	reached := make([]ReachedCluster, len(fleet))
	for i, c := range fleet {
		limit, err := ceiling.Read(seen[c.ID].Ceiling)
		if err != nil {
			return nil, err
		}
		reached[i] = ReachedCluster{ID: c.ID, Name: c.Name, AboveCeiling: binding.CheckCeiling(limit, target.Need) != nil}
		existing := seen[c.ID].Namespaces
		if !withNamespaces || len(existing) == 0 || target.Namespace == input.WholeCluster {
			continue
		}
		reached[i].Missing = slices.DeleteFunc(scope.Names(target.Namespace), func(name string) bool {
			return slices.Contains(existing, name)
		})
		if scope.IsList(target.Namespace) {
			reached[i].Reached = slices.DeleteFunc(existing, func(name string) bool {
				return !scope.Reaches(target.Namespace, name, c.Protected) || limit.Denies(name)
			})
		}
	}
	return reached, nil
}

// KnownNamespaces gives admins and auditors the namespaces of every cluster, and anyone else those that they reach.
func (s *Service) KnownNamespaces(ctx context.Context, by actor.Actor, now time.Time) (names []string, err error) {
	if by.CanReadAll() {
		names, err = grantsql.New(s.DB).AllNamespaces(ctx, by.TenantID)
	} else {
		var held []Grant
		held, err = s.Held(ctx, by, now, by.ID)
		for _, g := range held {
			for _, cluster := range g.Clusters {
				reached, _ := g.On(cluster)
				names = append(names, reached...)
			}
		}
	}
	slices.Sort(names)
	return append([]string{}, slices.Compact(names)...), err
}
