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
		return r.depart(departure)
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
		return r.done(p.SignOn.Release(r.ctx, r.Actor, r.now, r.id("id")), signOnPath, "sso.released", p.settings)
	})
}

func (p signOnPages) settings(r *request) (err error) {
	data := pages.SignOnData{RedirectURL: p.SignOn.RedirectURL(r.TenantSlug)}
	if data.Provider, err = p.SignOn.Get(r.ctx, r.Actor); err != nil {
		return err
	}
	if data.People, err = p.SignOn.Identities(r.ctx, r.Actor, r.paging()); err != nil {
		return err
	}
	stored := sso.Settings{ConfirmHours: sso.DefaultConfirmHours}
	if data.Provider != nil {
		stored = data.Provider.Settings
	}
	if r.http.Request().Method == http.MethodPost && r.http.Path() == signOnPath {
		stored.TrustAddresses = r.value("trust_addresses") == "true" // a box that is not ticked sends nothing
	}
	data.Form = pages.SignOnForm{
		Name: r.typedOr("name", stored.Name), Issuer: r.typedOr("issuer", stored.Issuer),
		ClientID:     r.typedOr("client_id", stored.ClientID),
		Scopes:       r.typedOr("scopes", strings.Join(stored.Scopes, " ")),
		Domains:      r.typedOr("domains", strings.Join(stored.Domains, ", ")),
		GroupsClaim:  r.typedOr("groups_claim", stored.GroupsClaim),
		Groups:       r.typedOr("groups", sso.WriteGroupLinks(stored.Groups)),
		ConfirmHours: r.typedOr("confirm_hours", strconv.Itoa(stored.ConfirmHours)), TrustAddresses: stored.TrustAddresses,
	}
	return r.page("sso.title", pages.SignOn(data))
}
