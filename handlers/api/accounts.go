package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/knowledge/endpoint"
)

type oneAccount struct {
	Account account.Account `json:"account"`
}

// accountAndWorks lists what an account has made, which keeps working when it is disabled.
type accountAndWorks struct {
	Account   account.Account     `json:"account"`
	Bots      []account.Account   `json:"bots" doc:"Those that it made, owns or issued a live token for"`
	Endpoints []endpoint.Endpoint `json:"endpoints" doc:"Those whose key it made"`
}

type accountList struct {
	Accounts []account.Account `json:"accounts"`
	More
}

type accountQuery struct {
	Search string `query:"search" doc:"Part of an address or a name"`
	Paged
}

// Accounts adds one's own account, and the workspace's people and bots.
func (a *API) Accounts(accounts *account.Service, endpoints *endpoint.Service) {
	withWorks := func(ctx context.Context, c call, found account.Account, err error) (*body[accountAndWorks], error) {
		if err != nil {
			return nil, err
		}
		bots, botsErr := accounts.BotsOf(ctx, c.Actor, c.Now, found.ID)
		keys, keysErr := endpoints.KeyedBy(ctx, c.Actor, found.ID)
		return answer(accountAndWorks{found, bots, keys}, errors.Join(botsErr, keysErr))
	}
	one := func(found account.Account, err error) (*body[oneAccount], error) {
		return answer(oneAccount{found}, err)
	}
	route(a, op(http.MethodGet, "/me", "Show my account"),
		func(_ context.Context, c call, _ *none) (*body[oneAccount], error) { return one(c.Account, nil) })
	route(a, op(http.MethodPatch, "/me", "Change my name and preferences"),
		func(ctx context.Context, c call, in *body[account.Profile]) (*body[oneAccount], error) {
			return one(accounts.SetProfile(ctx, c.Actor, c.Now, in.Body))
		})
	route(a, op(http.MethodGet, workspace+"/accounts", "List people and bots"),
		func(ctx context.Context, c call, in *accountQuery) (*body[accountList], error) {
			page, err := accounts.List(ctx, c.Actor, in.Search, in.request())
			return answer(accountList{page.Items, More{page.Next}}, err)
		})
	route(a, creates(workspace+"/accounts", "Add a bot"),
		func(ctx context.Context, c call, in *body[account.BotDraft]) (*body[oneAccount], error) {
			return one(accounts.CreateBot(ctx, c.Actor, c.Now, in.Body))
		})
	route(a, op(http.MethodGet, workspace+"/accounts/{id}", "Show an account"),
		func(ctx context.Context, c call, in *byID) (*body[accountAndWorks], error) {
			found, err := accounts.Get(ctx, c.Actor, in.ID)
			return withWorks(ctx, c, found, err)
		})
	route(a, op(http.MethodPatch, workspace+"/accounts/{id}", "Change an account's role or owner, or disable it"),
		func(ctx context.Context, c call, in *bodyByID[account.Changes]) (*body[accountAndWorks], error) {
			changed, err := accounts.Update(ctx, c.Actor, c.Now, in.ID, in.Body)
			return withWorks(ctx, c, changed, err)
		})
	route(a, op(http.MethodDelete, workspace+"/accounts/{id}", "Delete an account and revoke its grants"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, accounts.Delete(ctx, c.Actor, c.Now, in.ID)
		})
}
