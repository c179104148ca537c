package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/identity/sso"
)

type oneProvider struct {
	Provider *sso.Provider `json:"provider,omitempty" doc:"Absent until one is set up"`
}

type requirement struct {
	Required bool `json:"required"`
}

type identityList struct {
	Identities []sso.Identity `json:"identities"`
	More
}

// SignOn adds the settings of single sign-on. Signing on, and so its test, takes a browser.
func (a *API) SignOn(signOn *sso.Service) {
	show := func(ctx context.Context, c call, err error) (*body[oneProvider], error) {
		if err != nil {
			return nil, err
		}
		provider, err := signOn.Get(ctx, c.Actor)
		return answer(oneProvider{provider}, err)
	}
	route(a, op(http.MethodGet, workspace+"/sso", "Show the identity provider"),
		func(ctx context.Context, c call, _ *none) (*body[oneProvider], error) { return show(ctx, c, nil) })
	route(a, op(http.MethodPut, workspace+"/sso", "Set the identity provider up, or replace its settings"),
		func(ctx context.Context, c call, in *body[sso.Draft]) (*body[oneProvider], error) {
			return show(ctx, c, signOn.Save(ctx, c.Actor, c.Now, in.Body))
		})
	route(a, op(http.MethodPatch, workspace+"/sso",
		"Require single sign-on, which ends every sign-in with a password, or stop requiring it"),
		func(ctx context.Context, c call, in *body[requirement]) (*body[oneProvider], error) {
			return show(ctx, c, signOn.Require(ctx, c.Actor, c.Now, in.Body.Required))
		})
	route(a, op(http.MethodDelete, workspace+"/sso", "Remove the identity provider"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, signOn.Remove(ctx, c.Actor, c.Now)
		})
	route(a, op(http.MethodGet, workspace+"/sso/identities", "List the accounts that are linked to it"),
		func(ctx context.Context, c call, in *Paged) (*body[identityList], error) {
			page, err := signOn.Identities(ctx, c.Actor, in.request())
			return answer(identityList{page.Items, More{page.Next}}, err)
		})
	route(a, op(http.MethodDelete, workspace+"/sso/identities/{id}",
		"Release an account, so that its address can link it again"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, signOn.Unlink(ctx, c.Actor, c.Now, in.ID)
		})
}
