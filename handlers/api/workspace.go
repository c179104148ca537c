package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/identity/tenant"
)

type oneTenant struct {
	Tenant tenant.Tenant `json:"tenant"`
}

// Workspace adds the workspace's own settings.
func (a *API) Workspace(tenants *tenant.Service) {
	one := func(found tenant.Tenant, err error) (*body[oneTenant], error) { return answer(oneTenant{found}, err) }
	route(a, op(http.MethodGet, workspace, "Show the workspace and its settings"),
		func(ctx context.Context, c call, _ *none) (*body[oneTenant], error) {
			return one(tenants.Get(ctx, c.Actor))
		})
	route(a, op(http.MethodPatch, workspace, "Change the workspace's settings"),
		func(ctx context.Context, c call, in *body[tenant.Settings]) (*body[oneTenant], error) {
			return one(tenants.Configure(ctx, c.Actor, c.Now, in.Body))
		})
}
