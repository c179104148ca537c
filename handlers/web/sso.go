package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/locales"
	"github.com/curfew/curfew/views/pages"
)

// ticketCookie is followed by the OAuth state, so that several tabs can sign in at once.
const ticketCookie = "curfew_sso_"

// signOnPages is the trip to the identity provider, and Admin → Single sign-on.
type signOnPages struct {
	SignOn   *sso.Service
	Accounts *account.Service
}

// SignOn registers the pages.
func (s *Site) SignOn(signOn *sso.Service, accounts *account.Service) {
	p := signOnPages{signOn, accounts}
	s.signOn = p.SignOn
	s.public(http.MethodGet, "/sso/start", p.start)
	s.public(http.MethodPost, "/sso/start", p.start)
	s.public(http.MethodGet, "/sso/:slug/callback", p.callback)
	s.get("/welcome", welcomeForm)
	s.post("/welcome", func(r *request) error {
		_, err := p.Accounts.SetProfile(r.ctx, r.Actor, r.now, account.Profile{
			Language: new(r.value("language")), TimeZone: new(r.value("time_zone")),
		})
		return r.done(err, localPath(r.value("next")), "", welcomeForm)
	})
	p.addSettings(s)
}

func welcomeForm(r *request) error {
	if offered := locales.Language(r.value("language")); slices.Contains(locales.Languages, offered) {
		r.Account.Language = &offered
	}
	return r.plain("sso.welcome", pages.Welcome(r.value("language"), r.value("time_zone"), localPath(r.value("next"))))
}

func (p signOnPages) start(r *request) error {
	departure, err := p.SignOn.Begin(r.ctx, r.now, r.client, r.value("tenant"), localPath(r.value("next")))
	if err != nil {
		return r.retry(err, func(r *request) error { return r.drawLogin(r.value("tenant"), r.value("next")) })
	}
	return r.redirectToProvider(departure)
}

func (r *request) redirectToProvider(to sso.AuthRedirect) error {
	r.setTicket(to.State, to.Ticket, int(sso.FlowLife.Seconds()))
	return r.http.Redirect(http.StatusSeeOther, to.URL)
}

func (r *request) setTicket(state, ticket string, seconds int) {
	r.http.SetCookie(&http.Cookie{
		Name: ticketCookie + state, Value: ticket, Path: "/sso/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(r.site.signIns.PublicURL, "https:"),
	})
}

func (p signOnPages) callback(r *request) error {
	back := sso.Callback{
		Slug: r.http.Param("slug"), State: r.value("state"), Code: r.value("code"),
		Error: r.value("error"), Issuer: r.value("iss"),
	}
	if cookie, err := r.http.Cookie(ticketCookie + back.State); err == nil {
		back.Ticket = cookie.Value
		r.setTicket(back.State, "", -1)
	}
	switch arrival, err := p.SignOn.Finish(r.ctx, r.now, r.client, r.Actor, back); {
	case arrival.Testing && err != nil:
		return r.retry(err, p.settings)
	case arrival.Testing:
		return r.page("sso.title", pages.SignOnReport(arrival.Report))
	case arrival.Proving && err != nil:
		return err
	case arrival.Proving:
		r.session.provedAt = arrival.AuthenticatedAt
		return r.redirect(arrival.Next, "")
	case err != nil:
		return r.retry(err, func(r *request) error { return r.drawLogin(back.Slug, arrival.Next) })
	case arrival.Newcomer:
		welcome := "/welcome?next=" + url.QueryEscape(arrival.Next)
		if arrival.Language != "" {
			welcome += "&language=" + string(arrival.Language)
		}
		return r.enterProvedAt(arrival.AuthenticatedAt, arrival.Caller, welcome, "")
	default:
		return r.enterProvedAt(arrival.AuthenticatedAt, arrival.Caller, arrival.Next, "")
	}
}
