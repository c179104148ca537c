package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/identity/slacklink"
	"github.com/curfew/curfew/internal/outbox/slackapp"
)

type oneSlackApp struct {
	Slack *slackapp.Status `json:"slack,omitempty" doc:"Absent when none is set up"`
}

type slackCode struct {
	Code string `json:"code" doc:"From the link that a first click in Slack is answered with"`
}

type slackUser struct {
	SlackUser string `json:"slack_user"`
}

// Slack adds the workspace's Slack app, and each person's link to their user there.
func (a *API) Slack(apps *slackapp.Service, links *slacklink.Service) {
	route(a, op(http.MethodGet, workspace+"/slack", "Show the Slack app and its last error"),
		func(ctx context.Context, c call, _ *none) (*body[oneSlackApp], error) {
			found, err := apps.Get(ctx, c.Actor, c.Now)
			return answer(oneSlackApp{found}, err)
		})
	route(a, op(http.MethodPut, workspace+"/slack", "Set up the Slack app"),
		func(ctx context.Context, c call, in *body[slackapp.Setting]) (*body[oneSlackApp], error) {
			saved, err := apps.Set(ctx, c.Actor, c.Now, in.Body)
			return answer(oneSlackApp{saved}, err)
		})
	route(a, op(http.MethodDelete, workspace+"/slack", "Remove the Slack app"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, apps.Delete(ctx, c.Actor, c.Now)
		})
	route(a, op(http.MethodGet, workspace+"/slack/manifest", "Get the manifest to make the Slack app from"),
		func(context.Context, call, *none) (*body[slackapp.Manifest], error) {
			return answer(slackapp.NewManifest(), nil)
		})
	route(a, op(http.MethodPost, workspace+"/slack/test", "Send a test message in Slack"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, apps.Test(ctx, c.Actor, c.Now)
		})
	route(a, op(http.MethodPut, "/me/slack", "Let a Slack user act as you"),
		func(ctx context.Context, c call, in *body[slackCode]) (*body[slackUser], error) {
			label, err := links.Confirm(ctx, c.Actor, c.Now, in.Body.Code)
			return answer(slackUser{label}, err)
		})
	route(a, op(http.MethodDelete, "/me/slack", "End your link to a Slack user"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, links.Unlink(ctx, c.Actor, c.Now)
		})
}
