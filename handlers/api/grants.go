package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/fault"
)

type oneGrant struct {
	Grant     grant.Grant    `json:"grant"`
	History   []grant.Change `json:"history,omitempty"`
	CoveredBy []grant.Grant  `json:"covered_by,omitempty" doc:"Live grants that give its holders the same access or more"`
	Reached   []grant.Stay   `json:"reached,omitempty" doc:"For a selector: each cluster that it has matched, and when"`
}

type grantList struct {
	Grants []grant.Grant `json:"grants"`
	More
}

type ownGrants struct {
	Grants []grant.Grant `json:"grants"`
	Now    time.Time     `json:"now" doc:"By the clock that ends them"`
}

type coveringQuery struct {
	Cluster         string `query:"cluster"`
	ClusterSelector string `query:"cluster_selector"`
	Role            string `query:"role"`
	Namespace       string `query:"namespace" doc:"A namespace, * or a list with commas"`
}

type grantQuery struct {
	Status    string    `query:"status" doc:"scheduled, active, ended or revoked"`
	Cluster   string    `query:"cluster"`
	Holder    string    `query:"holder" doc:"Part of an address, or of a bot's or group's name"`
	AccountID uuid.UUID `query:"account_id" doc:"Direct grants only"`
	GroupID   uuid.UUID `query:"group_id"`
	Unused    bool      `query:"unused" doc:"Only those that were live and unused for the last 30 days"`
	Paged
}

// Grants adds one's own grants and the workspace's.
func (a *API) Grants(grants *grant.Service) {
	one := func(found grant.Grant, err error) (*body[oneGrant], error) {
		return answer(oneGrant{Grant: found}, err)
	}
	route(a, op(http.MethodGet, "/me/grants", "List my live grants"),
		func(ctx context.Context, c call, _ *none) (*body[ownGrants], error) {
			held, err := grants.Held(ctx, c.Actor, c.Now, c.ID)
			return answer(ownGrants{held, c.Now}, err)
		})
	route(a, op(http.MethodGet, "/me/covering-grants", "List my grants that give all of some access"),
		func(ctx context.Context, c call, in *coveringQuery) (*body[ownGrants], error) {
			access := grant.Typed(in.Cluster, in.ClusterSelector, in.Role, in.Namespace)
			covering, err := grants.CoveringOwn(ctx, c.Actor, c.Now, access)
			return answer(ownGrants{covering, c.Now}, err)
		})
	route(a, op(http.MethodDelete, "/me/grants/{id}", "Give back one of my direct grants"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, grants.GiveBack(ctx, c.Actor, c.Now, in.ID)
		})

	route(a, op(http.MethodGet, workspace+"/accounts/{id}/grants",
		"List an account's live grants, direct and through groups"),
		func(ctx context.Context, c call, in *byID) (*body[grantList], error) {
			held, err := grants.Held(ctx, c.Actor, c.Now, in.ID)
			return answer(grantList{Grants: held}, err)
		})
	route(a, op(http.MethodGet, workspace+"/grants", "List grants, newest first"),
		func(ctx context.Context, c call, in *grantQuery) (*body[grantList], error) {
			if in.AccountID != uuid.Nil && in.GroupID != uuid.Nil {
				return nil, fault.Field("group_id", "grant.one_holder")
			}
			filter := grant.Filter{
				Status: in.Status, Cluster: in.Cluster, Holder: in.Holder, HolderID: cmp.Or(in.AccountID, in.GroupID),
				Unused: in.Unused,
			}
			page, err := grants.List(ctx, c.Actor, c.Now, filter, in.request())
			return answer(grantList{page.Items, More{page.Next}}, err)
		})
	route(a, creates(workspace+"/grants", "Grant a role"),
		func(ctx context.Context, c call, in *body[grant.Draft]) (*body[oneGrant], error) {
			return one(grants.Create(ctx, c.Actor, c.Now, in.Body))
		})
	route(a, op(http.MethodGet, workspace+"/grants/{id}", "Show a grant and its history"),
		func(ctx context.Context, c call, in *byID) (*body[oneGrant], error) {
			found, history, err := grants.Get(ctx, c.Actor, c.Now, in.ID)
			if err != nil {
				return nil, err
			}
			covering, err := grants.Covering(ctx, c.Now, c.TenantID, in.ID)
			if err != nil {
				return nil, err
			}
			stays, err := grants.Stays(ctx, in.ID)
			return answer(oneGrant{found, history, covering, stays}, err)
		})
	route(a, op(http.MethodPatch, workspace+"/grants/{id}", "Move a grant's end, or a scheduled one's start"),
		func(ctx context.Context, c call, in *bodyByID[grant.Times]) (*body[oneGrant], error) {
			return one(grants.Reschedule(ctx, c.Actor, c.Now, in.ID, in.Body))
		})
	route(a, op(http.MethodDelete, workspace+"/grants/{id}", "Revoke a grant"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, grants.Revoke(ctx, c.Actor, c.Now, in.ID)
		})
}
