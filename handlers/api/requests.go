package api

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/request"
)

type oneRequest struct {
	Request request.Request `json:"request"`
}

type oneRenewal struct {
	Renewal request.Renewal `json:"renewal"`
}

type lastRefusal struct {
	Refusal *request.Remedy `json:"refusal,omitempty" doc:"Absent if there was none in the last day"`
}

type requestList struct {
	Requests []request.Request `json:"requests"`
	More
}

type requestQuery struct {
	Status string `query:"status" doc:"pending, approved, scheduled, denied, withdrawn or expired"`
	Paged
}

// Requests adds asking and deciding. A rule's approvers are members, so the workspace's routes are open to all
// accounts here and package request refuses the rest.
func (a *API) Requests(requests *request.Service) {
	one := func(found request.Request, err error) (*body[oneRequest], error) {
		return answer(oneRequest{found}, err)
	}
	list := func(page paging.Page[request.Request], err error) (*body[requestList], error) {
		return answer(requestList{page.Items, More{page.Next}}, err)
	}
	route(a, creates("/me/requests", "Ask for access, or for more time on a grant"),
		func(ctx context.Context, c call, in *body[request.Draft]) (*body[oneRequest], error) {
			return one(requests.Ask(ctx, c.Actor, c.Now, in.Body))
		})
	route(a, op(http.MethodGet, "/me/last-refusal", "Show the least access that would have allowed my last refused call"),
		func(ctx context.Context, c call, _ *none) (*body[lastRefusal], error) {
			remedy, err := requests.LastRefusal(ctx, c.Actor, c.Now)
			return answer(lastRefusal{remedy}, err)
		})
	route(a, op(http.MethodGet, "/me/grants/{id}/renewal", "Show what my rules will add to a grant, and when"),
		func(ctx context.Context, c call, in *byID) (*body[oneRenewal], error) {
			renewal, err := requests.Renewal(ctx, c.Actor, c.Now, in.ID)
			return answer(oneRenewal{renewal}, err)
		})
	route(a, op(http.MethodGet, "/me/requests", "List my requests, newest first"),
		func(ctx context.Context, c call, in *requestQuery) (*body[requestList], error) {
			return list(requests.Mine(ctx, c.Actor, c.Now, in.Status, in.request()))
		})
	route(a, op(http.MethodGet, "/me/requests/{id}", "Show one of my requests"),
		func(ctx context.Context, c call, in *byID) (*body[oneRequest], error) {
			return one(requests.Own(ctx, c.Actor, c.Now, in.ID))
		})
	route(a, op(http.MethodDelete, "/me/requests/{id}", "Withdraw one of my requests"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, requests.Withdraw(ctx, c.Actor, c.Now, in.ID)
		})

	route(a, op(http.MethodGet, workspace+"/requests",
		"List requests, newest first; an approver gets those of their rules").openTo(accounts),
		func(ctx context.Context, c call, in *requestQuery) (*body[requestList], error) {
			if err := requests.MayList(ctx, c.Actor); err != nil {
				return nil, err
			}
			return list(requests.List(ctx, c.Actor, c.Now, in.Status, in.request()))
		})
	type decide = func(context.Context, actor.Actor, time.Time, uuid.UUID, request.Decision) (request.Request, error)
	decision := func(verb, summary string, do decide) {
		route(a, op(http.MethodPost, workspace+"/requests/{id}/"+verb, summary).openTo(accounts),
			func(ctx context.Context, c call, in *bodyByID[*request.Decision]) (*body[oneRequest], error) {
				return one(do(ctx, c.Actor, c.Now, in.ID, orZero(in.Body)))
			})
	}
	decision("approve", "Approve a request, as an admin or a rule's approver", requests.Approve)
	decision("deny", "Deny a request, as an admin or a rule's approver", requests.Deny)
}
