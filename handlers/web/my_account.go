package web

import (
	"errors"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/credential"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/outbox/slackapp"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/views/kit"
	"github.com/curfew/curfew/views/pages"
)

// myAccountPages is a person's own preferences, password, tokens and sign-ins.
type myAccountPages struct {
	Accounts *account.Service
	Tokens   *token.Service
}

const securityPath = "/account/security"

// MyAccount registers the pages.
func (s *Site) MyAccount(accounts *account.Service, tokens *token.Service) {
	p := myAccountPages{accounts, tokens}
	s.get("/account/preferences", preferences)
	s.post("/account/preferences", p.savePreferences)
	s.get(securityPath, p.security)
	s.post(securityPath, p.changePassword)
	s.post(securityPath+"/tokens/revoke", func(r *request) error {
		return r.done(p.Tokens.RevokeAll(r.ctx, r.Actor, r.now, r.ID), securityPath, "token.revoked_all", p.security)
	})
	s.post(securityPath+"/tokens/:id/revoke", func(r *request) error {
		return r.done(p.Tokens.Revoke(r.ctx, r.Actor, r.now, r.ID, r.id("id")), securityPath, "token.revoked", p.security)
	})
	s.post(securityPath+"/sign-ins/:id/end", func(r *request) error {
		return r.done(s.signIns.End(r.ctx, r.Actor, r.now, r.id("id")), securityPath, "signin.ended", p.security)
	})
}

func preferences(r *request) error {
	app, appErr := slackapp.Load(r.ctx, r.site.db, r.TenantID, r.now)
	slackUser, linkErr := credential.SlackLinkOf(r.ctx, r.site.db, r.ID)
	if err := errors.Join(appErr, linkErr); err != nil {
		return err
	}
	return r.page("nav.preferences", pages.Preferences(r.Account, app != nil, slackUser))
}

func (p myAccountPages) savePreferences(r *request) error {
	profile := account.Profile{
		Name: r.changed("name"), Language: r.changed("language"), TimeZone: r.changed("time_zone"),
		EmailNotifications: r.switched("email_notifications"), RequestNotifications: r.switched("request_notifications"),
	}
	if r.http.Request().PostForm.Has(kit.ShownPrefix + "slack_notifications") { // only a workspace with Slack shows it
		profile.SlackNotifications = r.switched("slack_notifications")
	}
	_, err := p.Accounts.SetProfile(r.ctx, r.Actor, r.now, profile)
	return r.done(err, "/account/preferences", "ui.saved", preferences)
}

func (p myAccountPages) security(r *request) error {
	tokens, err := p.Tokens.List(r.ctx, r.Actor, r.now, r.ID, r.paging())
	if err != nil {
		return err
	}
	signIns, err := r.site.signIns.List(r.ctx, r.Actor, r.now, paging.Request{})
	if err != nil {
		return err
	}
	factors, err := r.factorsData()
	if err != nil {
		return err
	}
	return r.page("nav.security", pages.Security(tokens, signIns.Items, factors, r.Proof != credential.BySignOn))
}

func (p myAccountPages) changePassword(r *request) error {
	change, err := read[signin.PasswordChange](r)
	if err != nil {
		return err
	}
	caller, err := r.site.signIns.ChangePassword(r.ctx, r.Caller, r.now, r.client, change)
	if err != nil {
		return r.retry(err, p.security)
	}
	return r.enter(caller, securityPath, "signin.password_changed")
}
