package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/signin"
	"github.com/curfew/curfew/views/pages"
)

// SignIn adds signing in and out, and the page behind a password link.
func (s *Site) SignIn() {
	s.public(http.MethodGet, "/login", s.loginForm)
	s.public(http.MethodPost, "/login", s.login)
	s.factorPages()
	s.post("/logout", s.logout)
	s.public(http.MethodGet, "/password/:token", s.passwordForm)
	s.public(http.MethodPost, "/password/:token", s.setPassword)
}

func (s *Site) loginForm(r *request) error {
	form := pages.LoginForm{Tenant: r.value("tenant"), Next: localPath(r.value("next"))}
	if r.http.Request().Method == http.MethodGet {
		if r.signedIn() && (form.Tenant == "" || form.Tenant == r.TenantSlug) {
			return r.http.Redirect(http.StatusSeeOther, form.Next)
		}
		form.Tenant = cmp.Or(form.Tenant, r.session.tenant)
	}
	return r.drawLogin(form.Tenant, form.Next)
}

func (r *request) drawLogin(tenant, next string) error {
	offer, err := r.site.signOn.SignInOption(r.ctx, tenant)
	if err != nil {
		return err
	}
	challenge, err := r.site.signIns.Factors().BeginAssertion(r.now)
	if err != nil {
		return err
	}
	return r.plain("signin.title", pages.Login(pages.LoginForm{
		Email: r.value("email"), Tenant: tenant, Next: localPath(next), Passkey: challenge,
	}, offer))
}

func (s *Site) login(r *request) (err error) {
	var caller signin.Caller
	if signed := r.signed(pages.UsedPasskey); signed.Response != "" {
		caller, err = s.signIns.LoginByPasskey(r.ctx, r.now, r.client, signed)
	} else {
		caller, err = s.signIns.LoginAnywhere(r.ctx, r.now, r.client, signin.Credentials{
			Email: r.value("email"), Password: r.value("password"), Code: r.value("code"), Tenant: r.value("tenant"),
		})
	}
	if required, ok := errors.AsType[*signin.SecondFactorRequired](err); ok {
		return r.secondStep(required.Ticket)
	} else if err != nil {
		return r.retry(err, s.loginForm)
	}
	return r.enter(caller, localPath(r.value("next")), "")
}

// localPath keeps a redirect on this site. Browsers read a backslash as a slash, and url.Parse
// refuses the tabs and line breaks that they would drop.
func localPath(next string) string {
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") ||
		strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

func (s *Site) logout(r *request) error {
	if err := s.signIns.End(r.ctx, r.Actor, r.now, r.SignInID); err != nil {
		return err
	}
	r.session = session{tenant: r.TenantSlug}
	return r.redirect("/login", "signin.signed_out")
}

func (s *Site) passwordForm(r *request) error {
	person, err := s.signIns.OpenLink(r.ctx, r.now, r.http.Param("token"))
	if err != nil {
		return err
	}
	r.Account.Language = person.Language
	held, err := factor.Load(r.ctx, s.db, person.ID)
	if err != nil {
		return err
	}
	challenge, err := s.signIns.Factors().BeginAssertion(r.now)
	if err != nil {
		return err
	}
	return r.plain("signin.set_password", pages.SetPassword(person.Email, held.Any(), challenge))
}

func (s *Site) setPassword(r *request) error {
	caller, err := s.signIns.UseLink(r.ctx, r.now, r.client, r.http.Param("token"), r.value("password"), r.factorAnswer())
	if err != nil {
		return r.retry(err, s.passwordForm)
	}
	return r.enter(caller, "/", "signin.password_changed")
}

// signInFirst sends the browser to a workspace's sign-in, and from there back to the page that it asked for or that
// its form was on.
func (r *request) signInFirst(tenant string) error {
	asked, query := r.http.Request(), url.Values{}
	if tenant != "" {
		query.Set("tenant", tenant)
	}
	if asked.Method != http.MethodGet {
		query.Set("next", r.pageOfForm())
		return r.redirect("/login?"+query.Encode(), "signin.lapsed")
	}
	if asked.URL.Path != "/" || asksOnHome(r) {
		query.Set("next", asked.URL.RequestURI())
	}
	return r.http.Redirect(http.StatusSeeOther, strings.TrimSuffix("/login?"+query.Encode(), "?"))
}
