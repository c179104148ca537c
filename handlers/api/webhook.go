package api

import (
	"context"
	"net/http"

	"github.com/curfew/curfew/internal/outbox/webhook"
)

type oneWebhook struct {
	Webhook *webhook.Webhook `json:"webhook,omitempty" doc:"Absent when none is set"`
}

type signingSecret struct {
	SigningSecret string `json:"signing_secret" doc:"Shown this once"`
}

// Webhook adds the workspace's chat webhook.
func (a *API) Webhook(webhooks *webhook.Service) {
	route(a, op(http.MethodGet, workspace+"/webhook", "Show the webhook's host and its last delivery"),
		func(ctx context.Context, c call, _ *none) (*body[oneWebhook], error) {
			found, err := webhooks.Get(ctx, c.Actor)
			return answer(oneWebhook{found}, err)
		})
	route(a, op(http.MethodPut, workspace+"/webhook", "Set the webhook, with a new signing secret"),
		func(ctx context.Context, c call, in *body[webhook.Setting]) (*body[signingSecret], error) {
			key, err := webhooks.Set(ctx, c.Actor, c.Now, in.Body)
			return answer(signingSecret{key}, err)
		})
	route(a, op(http.MethodDelete, workspace+"/webhook", "Remove the webhook"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, webhooks.Delete(ctx, c.Actor, c.Now)
		})
	route(a, op(http.MethodPost, workspace+"/webhook/test", "Post a test message"),
		func(ctx context.Context, c call, _ *none) (*none, error) {
			return nil, webhooks.Test(ctx, c.Actor, c.Now)
		})
}
