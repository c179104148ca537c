package pages

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/a-h/templ"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/views/kit"
)

// fittingRoles names, for each cluster, the roles that fit under its ceiling.
type fittingRoles map[string][]string

func rolesThatFit(clusters []cluster.Cluster, roles []role.Role) fittingRoles {
	all := fittingRoles{}
	for _, c := range clusters {
		all[c.Name] = []string{}
		for _, r := range roles {
			if c.Ceiling == nil || c.Ceiling.Offers(r.ClusterRole) {
				all[c.Name] = append(all[c.Name], r.Name)
			}
		}
	}
	return all
}

// scopesThatFit are the namespaces, and the whole cluster, that lie under the ceiling of some cluster.
func scopesThatFit(clusters []cluster.Cluster) (scopes []string) {
	for _, c := range clusters {
		for _, scope := range append([]string{input.WholeCluster}, c.Namespaces...) {
			if c.Ceiling == nil || c.Ceiling.OffersScope(scope) {
				scopes = append(scopes, scope)
			}
		}
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// roleOptions leaves out the roles that fit no cluster. The chosen one stays, or the form would choose another unasked.
func (o fittingRoles) roleOptions(roles []role.Role, chosen string) []kit.Option {
	fitting := slices.Concat(slices.Collect(maps.Values(o))...)
	var names []string
	for _, r := range roles {
		if r.Name == chosen || slices.Contains(fitting, r.Name) {
			names = append(names, r.Name)
		}
	}
	return kit.Options(names...)
}

// attributes let the script narrow the roles to those of the cluster that is chosen.
func (o fittingRoles) attributes() templ.Attributes {
	text, _ := json.Marshal(o) // strings always encode
	return templ.Attributes{"data-offers": string(text)}
}
