package web

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/curfew/curfew/internal/identity/sso"
	"github.com/curfew/curfew/views/pages"
)

const signOnPath = "/admin/sso"

func (p signOnPages) addSettings(s *Site) {
	s.get(signOnPath, p.settings)
	s.post(signOnPath, func(r *request) error {
		stored, err := p.SignOn.Get(r.ctx, r.Actor)
		if err == nil {
			err = r.reconcile(formOfProvider(stored).Values())
		}
		if err != nil {
			return r.retry(err, p.settings)
		}
		hours := r.number("confirm_hours")
		if hours == 0 {
			hours = -1 // typed, it is out of range rather than the default
		}
		return r.done(p.SignOn.Save(r.ctx, r.Actor, r.now,
			sso.Draft{ClientSecret: r.value("client_secret"), Settings: sso.Settings{
				Name: r.value("name"), Issuer: r.value("issuer"), ClientID: r.value("client_id"),
				Scopes: []string{r.value("scopes")}, Domains: []string{r.value("domains")},
				TrustAddresses: r.value("trust_addresses") == "true",
				GroupsClaim:    r.value("groups_claim"), Groups: sso.ReadGroupLinks(r.value("groups")), ConfirmHours: hours,
			}}), signOnPath, "ui.saved", p.settings)
	})
	s.post(signOnPath+"/test", func(r *request) error {
		departure, err := p.SignOn.BeginTest(r.ctx, r.Actor, r.now)
		if err != nil {
			return r.retry(err, p.settings)
		}
		return r.redirectToProvider(departure)
	})
	s.post(signOnPath+"/require", func(r *request) error {
		return r.done(p.SignOn.Require(r.ctx, r.Actor, r.now, true),
			signOnPath+"?tenant="+r.TenantSlug, "sso.now_required", p.settings)
	})
	s.post(signOnPath+"/optional", func(r *request) error {
		return r.done(p.SignOn.Require(r.ctx, r.Actor, r.now, false), signOnPath, "ui.saved", p.settings)
	})
	s.post(signOnPath+"/remove", func(r *request) error {
		return r.done(p.SignOn.Remove(r.ctx, r.Actor, r.now), signOnPath, "sso.removed", p.settings)
	})
	s.post(signOnPath+"/identities/:id/release", func(r *request) error {
		return r.done(p.SignOn.Unlink(r.ctx, r.Actor, r.now, r.id("id")), signOnPath, "sso.released", p.settings)
	})
}

func (p signOnPages) settings(r *request) (err error) {
	data := pages.SignOnData{RedirectURL: p.SignOn.RedirectURL(r.TenantSlug)}
	data.Provider, err = p.SignOn.Get(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	data.People, err = p.SignOn.Identities(r.ctx, r.Actor, r.paging())
	if err != nil {
		return err
	}
	data.Form = formOfProvider(data.Provider)
	if r.http.Request().Method == http.MethodPost && r.http.Path() == signOnPath {
		data.Form = pages.SignOnForm{
			Name: r.value("name"), Issuer: r.value("issuer"), ClientID: r.value("client_id"), Scopes: r.value("scopes"),
			Domains: r.value("domains"), GroupsClaim: r.value("groups_claim"), Groups: r.value("groups"),
			ConfirmHours: r.value("confirm_hours"), TrustAddresses: r.value("trust_addresses") == "true",
		}
	}
	return r.page("sso.title", pages.SignOn(data))
}

func formOfProvider(p *sso.Provider) pages.SignOnForm {
	if p == nil {
		return pages.SignOnForm{ConfirmHours: strconv.Itoa(sso.DefaultConfirmHours)}
	}
	return pages.SignOnForm{
		Name: p.Name, Issuer: p.Issuer, ClientID: p.ClientID, Scopes: strings.Join(p.Scopes, " "),
		Domains: strings.Join(p.Domains, ", "), GroupsClaim: p.GroupsClaim, Groups: sso.WriteGroupLinks(p.Groups),
		ConfirmHours: strconv.Itoa(p.ConfirmHours), TrustAddresses: p.TrustAddresses,
	}
}
