package agent

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// Reach is what an agent has on one cluster.
type Reach struct {
	ClusterID uuid.UUID
	Cluster   string
	Scopes    []string // of its live grants there, sorted
}

// FindCluster picks a cluster among those of an agent's grants, by name or, without one, the only one.
// A cluster whose grants are over is still found, so that the gateway can say what became of them.
func FindCluster(given []grant.Grant, name string) (Reach, error) {
	var live, all []string
	for _, g := range given {
		all = append(all, g.Clusters...)
		if g.Status == grant.Active {
			live = append(live, g.Clusters...)
		}
	}
	live, all = distinct(live), distinct(all)
	name = input.Fold(name)
	if name == "" && len(live) == 1 {
		name = live[0]
	} else if name == "" && len(all) == 1 {
		name = all[0]
	}
	if !slices.Contains(all, name) {
		return Reach{}, fault.Field("cluster", "agent.unknown_cluster", fault.Args{
			Name: input.Excerpt(name), Value: strings.Join(live, ", "),
		})
	}
	reach := Reach{Cluster: name}
	for _, g := range given {
		namespaces, reaches := g.On(name)
		// A deleted cluster's name may be in use again, and only the present one has live grants.
		if reaches && (g.Status == grant.Active || reach.Scopes == nil) {
			reach.ClusterID = g.Reaches[slices.Index(g.Clusters, name)].ID
		}
		if g.Status == grant.Active {
			reach.Scopes = append(reach.Scopes, namespaces...)
		}
	}
	reach.Scopes = distinct(reach.Scopes)
	return reach, nil
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
