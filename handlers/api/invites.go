package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/invite"
)

type inviteList struct {
	Invites []invite.Invite `json:"invites"`
	More
}

type acceptance struct {
	Token string `json:"token" doc:"The last segment of the link"`
	account.Newcomer
}

// Invites adds invitations.
func (a *API) Invites(invites *invite.Service) {
	route(a, op(http.MethodGet, workspace+"/invites", "List open invitations"),
		func(ctx context.Context, c call, in *Paged) (*body[inviteList], error) {
			page, err := invites.List(ctx, c.Actor, c.Now, in.request())
			return answer(inviteList{page.Items, More{page.Next}}, err)
		})
	route(a, creates(workspace+"/invites", "Invite a person"),
		func(ctx context.Context, c call, in *body[invite.Draft]) (*body[invite.Sent], error) {
			return answer(invites.Create(ctx, c.Actor, c.Now, in.Body))
		})
	route(a, op(http.MethodPost, workspace+"/invites/{id}/resend", "Send an invitation again, with a new link"),
		func(ctx context.Context, c call, in *byID) (*body[invite.Sent], error) {
			return answer(invites.Resend(ctx, c.Actor, c.Now, in.ID))
		})
	route(a, op(http.MethodDelete, workspace+"/invites/{id}", "Withdraw an invitation"),
		func(ctx context.Context, c call, in *byID) (*none, error) {
			return nil, invites.Withdraw(ctx, c.Actor, c.Now, in.ID)
		})
	route(a, creates("/auth/invites/accept", "Accept an invitation").openTo(anyone),
		func(ctx context.Context, c call, in *body[acceptance]) (*body[oneAccount], error) {
			joined, err := invites.Accept(ctx, c.Now, c.Client.Address, in.Body.Token, in.Body.Newcomer)
			return answer(oneAccount{Account: joined}, err)
		})
}
