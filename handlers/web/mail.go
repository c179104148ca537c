package web

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/views/pages"
)

// Mail adds the e-mail section of Settings, "Forgot my password" and unsubscribing.
func (s *Site) Mail(ledger *mail.Service, accounts *account.Service) {
	s.settings = append(s.settings, func(r *request) (templ.Component, error) {
		status, err := ledger.Status(r.ctx, r.Actor)
		return pages.MailSettings(status), err
	})
	s.post(settingsPath+"/test-email", func(r *request) error {
		sent, err := ledger.SendTest(r.ctx, r.Actor, r.now)
		if sent {
			return r.redirect(settingsPath, "mail.test_sent")
		}
		return r.done(err, settingsPath, "mail.test_queued", s.showSettings)
	})

	forgot := func(r *request) error {
		offer, err := s.signOn.SignInOption(r.ctx, r.value("tenant"))
		if err != nil {
			return err
		}
		return r.plain("signin.forgot", pages.Forgot(ledger.Enabled(), offer.Required, r.value("email"), r.value("tenant")))
	}
	s.public(http.MethodGet, "/forgot", forgot)
	s.public(http.MethodPost, "/forgot", func(r *request) error {
		if err := s.signIns.Forgot(r.ctx, r.now, r.client, r.value("tenant"), r.value("email")); err != nil {
			return r.retry(err, forgot)
		}
		return r.plain("signin.forgot", pages.BackToSignIn("signin.link_sent", r.value("tenant")))
	})

	// The GET only asks, because mail scanners follow links.
	s.public(http.MethodGet, "/unsubscribe/:token", func(r *request) error {
		person, topic, err := accounts.Subscriber(r.ctx, r.http.Param("token"))
		if err != nil {
			return err
		}
		r.Account.Language = person.Language
		return r.plain("email.unsubscribe", pages.Unsubscribe(person.Email, topic))
	})
	s.public(http.MethodPost, "/unsubscribe/:token", func(r *request) error {
		person, err := accounts.Unsubscribe(r.ctx, r.now, r.client.Address, r.http.Param("token"))
		if err != nil {
			return err
		}
		r.Account.Language = person.Language
		return r.plain("email.unsubscribe", pages.Said("account.unsubscribed"))
	})
}
