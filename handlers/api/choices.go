package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/platform/paging"
)

type choices struct {
	Clusters   []string `json:"clusters"`
	Roles      []string `json:"roles"`
	Namespaces []string `json:"namespaces" doc:"All for admins and auditors, and for others those that they can reach"`
}

// Choices adds the names that a shell completes.
func (a *API) Choices(clusters *cluster.Service, roles *role.Service, grants *grant.Service) {
	route(a, op(http.MethodGet, "/me/choices", "List the names of clusters, roles and namespaces"),
		func(ctx context.Context, c call, _ *none) (*body[choices], error) {
			names, err := clusters.Names(ctx, c.Actor)
			if err != nil {
				return nil, err
			}
			all, err := roles.List(ctx, c.Actor)
			if err != nil {
				return nil, err
			}
			namespaces, err := grants.KnownNamespaces(ctx, c.Actor, c.Now)
			return answer(choices{names, paging.Map(all, func(r role.Role) string { return r.Name }), namespaces}, err)
		})
}
