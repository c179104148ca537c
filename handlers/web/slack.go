package web

import (
	"github.com/a-h/templ"

	"github.com/curfew/curfew/internal/identity/slacklink"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/views/pages"
)

// Slack adds its section of Settings, and the page that links a Slack user to an account.
func (s *Site) Slack(apps *slackapp.Service, links *slacklink.Service) {
	s.settings = append(s.settings, func(r *request) (templ.Component, error) {
		found, err := apps.Get(r.ctx, r.Actor, r.now)
		return pages.SlackSettings(found), err
	})
	s.post(settingsPath+"/slack", func(r *request) error {
		stored, err := apps.Get(r.ctx, r.Actor, r.now)
		if err != nil {
			return err
		}
		if conflict := r.reconcile(pages.SlackForm(stored, r.language())); conflict != nil {
			return r.retry(conflict, s.showSettings)
		}
		_, err = apps.Set(r.ctx, r.Actor, r.now, slackapp.Setting{
			BotToken: r.value("bot_token"), AppToken: r.value("app_token"), Channel: r.value("channel"),
			Language: r.value("slack_language"),
		})
		return r.done(err, settingsPath, "slack.saved", s.showSettings)
	})
	s.post(settingsPath+"/slack/test", func(r *request) error {
		return r.done(apps.Test(r.ctx, r.Actor, r.now), settingsPath, "slack.test_sent", s.showSettings)
	})
	s.post(settingsPath+"/slack/delete", func(r *request) error {
		return r.done(apps.Delete(r.ctx, r.Actor, r.now), settingsPath, "slack.deleted", s.showSettings)
	})

	confirm := func(r *request) error {
		code := r.typedOr(pages.SlackCodeField, r.http.QueryParam("code"))
		user, err := links.Look(r.ctx, r.Actor, r.now, code)
		if err != nil && !fault.Is(err, fault.Invalid) {
			return err
		}
		return r.page("slack.link_title", pages.SlackLink(user, code))
	}
	s.get("/account/slack", confirm)
	s.post("/account/slack", func(r *request) error {
		_, err := links.Confirm(r.ctx, r.Actor, r.now, r.value(pages.SlackCodeField))
		return r.done(err, "/account/preferences", "slack.linked", confirm)
	})
	s.post("/account/slack/delete", func(r *request) error {
		return r.done(links.Unlink(r.ctx, r.Actor, r.now), "/account/preferences", "slack.unlinked", preferences)
	})
}
