package web

import (
	"github.com/a-h/templ"

	"github.com/curfew/curfew/internal/outbox/webhook"
	"github.com/curfew/curfew/views/pages"
)

// Webhook adds the webhook's section of Settings.
func (s *Site) Webhook(webhooks *webhook.Service) {
	s.settings = append(s.settings, func(r *request) (templ.Component, error) {
		found, err := webhooks.Get(r.ctx, r.Actor)
		return pages.WebhookSettings(found), err
	})
	s.post(settingsPath+"/webhook", func(r *request) error {
		key, err := webhooks.Set(r.ctx, r.Actor, r.now, webhook.Setting{
			URL: r.value("url"), Format: r.value("format"), Language: r.value("language"),
		})
		if err != nil {
			return r.retry(err, s.showSettings)
		}
		return r.page("webhook.title", pages.WebhookSecret(key))
	})
	s.post(settingsPath+"/webhook/test", func(r *request) error {
		return r.done(webhooks.Test(r.ctx, r.Actor, r.now), settingsPath, "webhook.test_sent", s.showSettings)
	})
	s.post(settingsPath+"/webhook/delete", func(r *request) error {
		return r.done(webhooks.Delete(r.ctx, r.Actor, r.now), settingsPath, "webhook.deleted", s.showSettings)
	})
}
