package web

import (
	"cmp"
	"net/http"

	"github.com/curfew/curfew/internal/agents/oauth"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/views/pages"
)

func (p agentPages) addConsent(s *Site) {
	const path = "/oauth/authorize"
	s.public(http.MethodGet, path, func(r *request) error {
		slug, err := p.OAuth.Workspace(r.http.QueryParam("resource"))
		if err != nil {
			return err
		}
		return inWorkspace(r, slug, p.authorising(p.consentForm))
	})
	s.post(path, p.authorising(func(r *request, asked oauth.Authorisation) error {
		if r.http.Request().PostForm.Get("answer") != "allow" {
			return r.http.Redirect(http.StatusSeeOther, asked.Declined())
		}
		back, err := p.OAuth.Consent(r.ctx, r.Actor, r.now, asked, sessionDraft(r))
		if err != nil {
			return r.retry(err, func(r *request) error { return p.consentForm(r, asked) })
		}
		return r.http.Redirect(http.StatusSeeOther, back)
	}))
}

func (p agentPages) authorising(next func(*request, oauth.Authorisation) error) handler {
	return func(r *request) error {
		asked, err := p.OAuth.Check(r.ctx, r.Actor, r.now, r.http.QueryParams())
		if err != nil {
			return err
		}
		return next(r, asked)
	}
}

func (p agentPages) consentForm(r *request, asked oauth.Authorisation) error {
	terms, err := p.terms(r, r.ID, actor.Person)
	if err != nil {
		return err
	}
	return r.plain("consent.title", pages.Consent(asked, r.TenantName, terms))
}

// inWorkspace runs h for someone who is signed in to that workspace, or to any if slug is empty. Others
// sign in first.
func inWorkspace(r *request, slug string, h handler) error {
	if r.signedIn() && cmp.Or(slug, r.TenantSlug) == r.TenantSlug {
		return signedIn(h)(r)
	}
	return r.signInFirst(slug)
}
