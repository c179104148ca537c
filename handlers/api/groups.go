package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/group"
)

type oneGroup struct {
	Group group.Group `json:"group"`
}

type groupList struct {
	Groups []group.Group `json:"groups"`
	More
}

type newGroup struct {
	Name string `json:"name"`
}

type groupChanges struct {
	OwnerIDs []uuid.UUID `json:"owner_ids" doc:"The people who see and review its access"`
}

type memberList struct {
	Members []group.Member `json:"members"`
	More
}

type memberOfGroup struct {
	ID        uuid.UUID `path:"id"`
	AccountID uuid.UUID `path:"account_id"`
}

type membership struct {
	ID        uuid.UUID `path:"id"`
	AccountID uuid.UUID `path:"account_id"`
	Body      *group.Term
}

// Groups adds groups and their members.
func (a *API) Groups(groups *group.Service) {
	one := func(found group.Group, err error) (*body[oneGroup], error) { return answer(oneGroup{found}, err) }
	route(a, op(http.MethodGet, workspace+"/groups", "List groups"),
		func(ctx context.Context, c call, in *Paged) (*body[groupList], error) {
			page, err := groups.List(ctx, c.Actor, in.request())
			return answer(groupList{page.Items, More{page.Next}}, err)
		})
	route(a, creates(workspace+"/groups", "Add a group"),
		func(ctx context.Context, c call, in *body[newGroup]) (*body[oneGroup], error) {
			return one(groups.Create(ctx, c.Actor, c.Now, in.Body.Name))
		})
	route(a, op(http.MethodGet, workspace+"/groups/{id}", "Show a group, also to its owners").openTo(accounts),
		func(ctx context.Context, c call, in *byID) (*body[oneGroup], error) {
			return one(groups.Get(ctx, c.Actor, in.ID))
		})
	route(a, op(http.MethodPatch, workspace+"/groups/{id}", "Set a group's owners"),
		func(ctx context.Context, c call, in *bodyByID[groupChanges]) (*body[oneGroup], error) {
			if err := groups.SetOwners(ctx, c.Actor, c.Now, in.ID, in.Body.OwnerIDs); err != nil {
				return nil, err
			}
			return one(groups.Get(ctx, c.Actor, in.ID))
		})
	route(a, op(http.MethodDelete, workspace+"/groups/{id}", "Delete a group and revoke its grants"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, groups.Delete(ctx, c.Actor, c.Now, in.ID)
		})
	route(a, op(http.MethodGet, workspace+"/groups/{id}/members", "List a group's members").openTo(accounts),
		func(ctx context.Context, c call, in *pagedByID) (*body[memberList], error) {
			page, err := groups.Members(ctx, c.Actor, in.ID, in.request())
			return answer(memberList{page.Items, More{page.Next}}, err)
		})
	route(a, op(http.MethodPut, workspace+"/groups/{id}/members/{account_id}", "Put an account in a group"),
		func(ctx context.Context, c call, in *membership) (*none, error) {
			if in.Body != nil {
				return nil, groups.AddFor(ctx, c.Actor, c.Now, in.ID, in.AccountID, *in.Body)
			}
			return nil, groups.Add(ctx, c.Actor, c.Now, in.ID, in.AccountID)
		})
	route(a, op(http.MethodDelete, workspace+"/groups/{id}/members/{account_id}", "Take an account out of a group"),
		func(ctx context.Context, c call, in *memberOfGroup) (*none, error) {
			return nil, groups.Remove(ctx, c.Actor, c.Now, in.ID, in.AccountID)
		})
}
