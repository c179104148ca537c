package web

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/identity/clilogin"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/views/pages"
)

// terminalPages is where a person allows `curfew login`.
type terminalPages struct{ Terminals *clilogin.Service }

// Terminals registers the pages.
func (s *Site) Terminals(terminals *clilogin.Service) {
	p := terminalPages{terminals}
	s.get("/cli", p.open)
	s.post("/cli", p.ask)
	s.post("/cli/answer", p.answer)
	s.public(http.MethodGet, "/cli/allowed", func(r *request) error {
		return r.plain("terminal.title", pages.TerminalAnswered(true))
	})
	s.public(http.MethodGet, "/cli/denied", func(r *request) error {
		return r.plain("terminal.title", pages.TerminalAnswered(false))
	})
}

func (p terminalPages) open(r *request) error {
	// The notice that a sign-on is ending says to run `curfew login`, so that has to renew it.
	if due, err := sso.Due(r.ctx, r.site.db, r.ID, r.now); err != nil {
		return err
	} else if due != nil {
		return r.redirect("/sso/start?"+url.Values{
			"tenant": {r.TenantSlug}, "next": {r.http.Request().URL.RequestURI()},
		}.Encode(), "")
	}
	if err := signin.MustHaveFactor(r.ctx, r.site.db, r.Caller); errors.Is(err, signin.ErrSetUpFactor) {
		return r.leadToFactors()
	} else if err != nil {
		return err
	}
	if r.value("login") != "" {
		return p.ask(r)
	}
	return terminalCodeForm(r)
}

func terminalCodeForm(r *request) error {
	return r.plain("terminal.title", pages.TerminalCode(terminalOf(r).Code))
}

// terminalOf takes a code only from a form: in a link, it could be someone else's. The consent has another name for it,
// because the form that reauthenticates keeps "code" for a second factor.
func terminalOf(r *request) clilogin.Reference {
	id, _ := uuid.Parse(r.value("login")) // the nil id names nothing
	return clilogin.Reference{ID: id, Code: r.typedOr("terminal_code", r.typedOr("code", ""))}
}

func (p terminalPages) ask(r *request) error {
	ref := terminalOf(r)
	waiting, err := p.Terminals.Look(r.ctx, r.Actor, r.now, ref)
	if err != nil {
		return r.retry(err, terminalCodeForm)
	}
	return r.plain("terminal.title", pages.TerminalConsent(ref, waiting, r.TenantName))
}

func (p terminalPages) answer(r *request) error {
	allow := r.value("allow") == "true"
	next, err := p.Terminals.Answer(r.ctx, r.Caller, r.now, terminalOf(r), allow)
	if next == "" {
		next = "/cli/denied"
		if allow {
			next = "/cli/allowed"
		}
	}
	return r.done(err, next, "", terminalCodeForm)
}
