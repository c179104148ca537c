package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin"
)

type signInList struct {
	SignIns []signin.SignIn `json:"sign_ins"`
	More
}

type linkUse struct {
	Token    string `json:"token" doc:"The last segment of the link"`
	Password string `json:"password"`
	Code     string `json:"code,omitempty" doc:"The second factor, if the account has one"`
}

// Auth adds signing in and out, and passwords.
func (a *API) Auth() {
	jwt := func(c call, caller signin.Caller, err error) (*body[signin.JWT], error) {
		if err != nil {
			return nil, err
		}
		return answer(a.signIns.IssueLoginJWT(c.Now, caller))
	}
	route(a, op(http.MethodPost, "/auth/login", "Sign in").openTo(anyone),
		func(ctx context.Context, c call, in *body[signin.Credentials]) (*body[signin.JWT], error) {
			caller, err := a.signIns.Login(ctx, c.Now, c.Client, in.Body)
			return jwt(c, caller, err)
		})
	a.factors()
	route(a, op(http.MethodPost, "/auth/logout", "End this sign-in"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, a.signIns.End(ctx, c.Actor, c.Now, c.SignInID)
		})
	route(a,
		op(http.MethodPost, "/auth/password/reset", "Set a password with a one-time link, and sign in").openTo(anyone),
		func(ctx context.Context, c call, in *body[linkUse]) (*body[signin.JWT], error) {
			caller, err := a.signIns.UseLink(ctx, c.Now, c.Client, in.Body.Token, in.Body.Password, factor.Answer{
				Code: in.Body.Code,
			})
			return jwt(c, caller, err)
		})
	route(a, op(http.MethodPost, "/me/password", "Change my password, end all my sign-ins and start a new one"),
		func(ctx context.Context, c call, in *body[signin.PasswordChange]) (*body[signin.JWT], error) {
			caller, err := a.signIns.ChangePassword(ctx, c.Caller, c.Now, c.Client, in.Body)
			return jwt(c, caller, err)
		})
	route(a, op(http.MethodGet, "/me/sign-ins", "List my sign-ins"),
		func(ctx context.Context, c call, in *Paged) (*body[signInList], error) {
			page, err := a.signIns.List(ctx, c.Actor, c.Now, in.request())
			return answer(signInList{page.Items, More{page.Next}}, err)
		})
	route(a, op(http.MethodDelete, "/me/sign-ins/{id}", "End one of my sign-ins"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, a.signIns.End(ctx, c.Actor, c.Now, in.ID)
		})
	route(a, creates(workspace+"/accounts/{id}/password-link", "Make a one-time link that sets a person's password"),
		func(ctx context.Context, c call, in *byID) (*body[signin.Link], error) {
			return answer(a.signIns.MakeLink(ctx, c.Actor, c.Now, in.ID))
		})
}
