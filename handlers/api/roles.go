package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/grants/role"
)

type oneRole struct {
	Role role.Role `json:"role"`
}

type roleList struct {
	Roles []role.Role `json:"roles"`
	More
}

// Roles adds the workspace's roles.
func (a *API) Roles(roles *role.Service) {
	route(a, op(http.MethodGet, workspace+"/roles", "List roles"),
		func(ctx context.Context, c call, in *MaybePaged) (*body[roleList], error) {
			all, err := roles.List(ctx, c.Actor)
			if err != nil {
				return nil, err
			}
			page, err := pageOf(*in, all, func(r role.Role) string { return r.Name })
			return answer(roleList{page.Items, More{page.Next}}, err)
		})
	route(a, creates(workspace+"/roles", "Name a ClusterRole"),
		func(ctx context.Context, c call, in *body[role.Draft]) (*body[oneRole], error) {
			made, err := roles.Create(ctx, c.Actor, c.Now, in.Body)
			return answer(oneRole{made}, err)
		})
	route(a, op(http.MethodDelete, workspace+"/roles/{id}", "Delete a role and revoke its grants"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, roles.Delete(ctx, c.Actor, c.Now, in.ID)
		})
}
