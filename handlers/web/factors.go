package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/views/pages"
)

const factorsPath = "/account/factors"

// factorPages adds the second step of signing in, and the forms that change a person's factors.
func (s *Site) factorPages() {
	factors := s.signIns.Factors()
	s.public(http.MethodPost, "/login/factor", s.finishLogin)
	s.get(factorsPath, showFactors)
	s.post(factorsPath+"/totp", func(r *request) error {
		_, err := factors.BeginTOTP(r.ctx, r.Actor, r.now)
		return r.done(err, factorsPath+"/totp?next="+url.QueryEscape(r.value("next")), "", showFactors)
	})
	s.get(factorsPath+"/totp", showNewAuthenticator)
	s.post(factorsPath+"/totp/confirm", func(r *request) error {
		codes, err := factors.ConfirmTOTP(r.ctx, r.Actor, r.now, r.value("code"))
		if fault.Is(err, fault.Invalid) {
			return r.retry(err, showNewAuthenticator)
		}
		return r.factorsChanged(codes, err)
	})
	s.post(factorsPath+"/totp/remove", func(r *request) error {
		return r.factorsChanged(nil, factors.RemoveTOTP(r.ctx, r.Actor, r.now))
	})
	s.post(factorsPath+"/passkeys", func(r *request) error {
		return r.factorsChanged(factors.AddPasskey(r.ctx, r.Actor, r.now, r.value("name"), r.signed(pages.NewPasskey)))
	})
	s.post(factorsPath+"/passkeys/:id/remove", func(r *request) error {
		return r.factorsChanged(nil, factors.RemovePasskey(r.ctx, r.Actor, r.now, r.id("id")))
	})
	s.post(factorsPath+"/recovery-codes", func(r *request) error {
		return r.factorsChanged(factors.RenewRecoveryCodes(r.ctx, r.Actor, r.now))
	})
}

// showNewAuthenticator shows its secret until it is confirmed, for as long as the person's proof is fresh.
func showNewAuthenticator(r *request) error {
	begun, err := r.site.signIns.Factors().PendingTOTP(r.ctx, r.Actor, r.now)
	switch {
	case fault.Is(err, fault.NotFound):
		return r.redirect(factorsPath, "")
	case errors.Is(err, fault.ErrReauthenticate):
		return r.plain("factor.totp_add", pages.NewAuthenticator(nil, r.value("next")))
	case err != nil:
		return err
	}
	return r.plain("factor.totp_add", pages.NewAuthenticator(&begun, r.value("next")))
}

func (r *request) signed(field string) factor.Signed {
	return factor.Signed{Sealed: r.value(field + "_challenge"), Response: r.value(field)}
}

func (r *request) factorAnswer() factor.Answer {
	return factor.Answer{Code: r.value("code"), Signed: r.signed(pages.UsedPasskey)}
}

func (s *Site) finishLogin(r *request) error {
	caller, err := s.signIns.Finish(r.ctx, r.now, r.client, r.value("ticket"), r.factorAnswer())
	if errors.Is(err, signin.ErrTicket) {
		return r.retry(err, s.loginForm)
	} else if err != nil {
		return r.retry(err, func(r *request) error { return r.secondStep(r.value("ticket")) })
	}
	return r.enter(caller, localPath(r.value("next")), "")
}

func (r *request) secondStep(ticket string) error {
	challenge, err := r.site.signIns.Factors().BeginAssertion(r.now)
	if err != nil {
		return err
	}
	return r.plain("factor.step", pages.SecondStep(ticket, localPath(r.value("next")), challenge))
}

func (r *request) factorsData() (d pages.FactorsData, err error) {
	d.Next = r.value("next")
	if err := signin.MustHaveFactor(r.ctx, r.site.db, r.Caller); errors.Is(err, signin.ErrSetUpFactor) {
		d.Lacking = true
	} else if err != nil {
		return d, err
	}
	d.Factors, err = factor.Load(r.ctx, r.site.db, r.ID)
	if err != nil {
		return d, err
	}
	d.Challenge, err = r.site.signIns.Factors().BeginRegistration(r.Actor, r.now, d.Factors)
	return d, err
}

func showFactors(r *request) error {
	d, err := r.factorsData()
	if err != nil {
		return err
	}
	if r.LacksFactor {
		return r.plain("factor.title", pages.Factors(d))
	}
	return r.page("factor.title", pages.Factors(d))
}

func (r *request) factorsChanged(recoveryCodes []string, err error) error {
	if err != nil || len(recoveryCodes) == 0 {
		return r.done(err, localPath(cmp.Or(r.value("next"), securityPath)), "ui.saved", showFactors)
	}
	return r.plain("factor.recovery", pages.RecoveryCodes(recoveryCodes, localPath(cmp.Or(r.value("next"), securityPath))))
}

// leadToFactors sends someone who must set up a second factor to do so, and from there on to where they were going.
func (r *request) leadToFactors() error {
	next := r.http.Request().URL.RequestURI()
	if r.http.Request().Method != http.MethodGet {
		next = r.pageOfForm()
	}
	return r.http.Redirect(http.StatusSeeOther, factorsPath+"?next="+url.QueryEscape(next))
}
