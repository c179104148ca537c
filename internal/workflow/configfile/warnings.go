package configfile

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/scope"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/locales"
)

// lookLimit is how long a plan waits for clusters to say which ClusterRoles they have.
const lookLimit = 2 * time.Second

type clusterRoleUse struct {
	clusterID     uuid.UUID
	cluster, name string
}

// warnOfEmptyMatches goes by the labels that the file gives, and the namespaces that each cluster last had.
func (p *planner) warnOfEmptyMatches() {
	fleet := slices.Clone(p.fleet)
	for i, c := range fleet {
		for _, e := range p.file.Clusters {
			if input.Fold(e.Name) == c.Name && e.Labels != nil {
				fleet[i].Labels = e.Labels
			}
		}
	}
	seen, uses := map[string]bool{}, map[clusterRoleUse]bool{}
	check := func(e Entry, a Access) {
		key := a.key()
		target, err := a.asked().Read()
		if seen[key] || err != nil {
			return
		}
		seen[key], target.ClusterID = true, *cmp.Or(p.ids[KindCluster][input.Fold(a.Cluster)], &uuid.Nil)
		reached := fleet.Of(target)
		matches := func(c grant.Labelled) bool {
			return slices.ContainsFunc(p.namespaces[c.ID], func(name string) bool {
				return scope.Reaches(target.Namespace, name, c.Protected)
			})
		}
		if len(reached) == 0 {
			p.warn("config.no_cluster", locales.Args{Name: e.Name, Value: target.Selector})
		} else if scope.HasPattern(target.Namespace) && !slices.ContainsFunc(reached, matches) {
			p.warn("config.no_namespace", locales.Args{Name: e.Name, Value: input.Excerpt(target.Namespace)})
		}
		for _, c := range reached {
			use := clusterRoleUse{c.ID, c.Name, p.clusterRoles[input.Fold(a.Role)]}
			ownedByKubernetes := []string{binding.View, binding.Edit, binding.Admin, binding.ClusterAdmin}
			if !uses[use] && !slices.Contains(ownedByKubernetes, use.name) {
				uses[use], p.toLookFor = true, append(p.toLookFor, use)
			}
		}
	}
	for _, e := range p.file.Rules {
		check(e.Entry, e.Access)
	}
	for _, e := range p.file.Grants {
		check(e.Entry, e.Access)
	}
}

// missingClusterRoles asks the clusters, so it runs outside any transaction.
func (s *Service) missingClusterRoles(ctx context.Context, uses []clusterRoleUse) []string {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	warnings := make([]string, len(uses))
	var looks errgroup.Group
	looks.SetLimit(4)
	for i, use := range uses {
		looks.Go(func() error {
			if s.Grants.Bindings.Lacks(ctx, use.clusterID, use.name) {
				warnings[i] = locales.English.T("config.no_cluster_role", locales.Args{Cluster: use.cluster, Name: use.name})
			}
			return nil
		})
	}
	_ = looks.Wait() // none fails
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

// warnOfKeptGrants names the direct grants that someone keeps when the file takes them out of a group.
func (p *planner) warnOfKeptGrants() {
	kept := map[uuid.UUID][]string{}
	for _, g := range p.grants {
		if g.AccountID != nil && !p.replaced[g.ID] {
			kept[*g.AccountID] = append(kept[*g.AccountID], grantOf(g, p.now).inWords())
		}
	}
	for _, m := range p.memberships {
		if p.replaced[m.ID] && !p.replaced[m.AccountID] && kept[m.AccountID] != nil {
			p.warn("config.mover_keeps", locales.Args{Name: m.Handle, Value: strings.Join(kept[m.AccountID], "; ")})
			delete(kept, m.AccountID)
		}
	}
}
