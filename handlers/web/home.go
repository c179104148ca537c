package web

import (
	"net/http"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	asking "github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/views/pages"
)

// homePage is the page that answers: what can I reach, for how long, and how do I connect.
type homePage struct {
	Grants   *grant.Service
	Clusters *cluster.Service
	Tokens   *token.Service
	Asking   requestPages
}

// Home registers the pages.
func (s *Site) Home(
	grants *grant.Service, clusters *cluster.Service, tokens *token.Service,
	requests *asking.Service, rules *rule.Service, roles *role.Service,
) {
	p := homePage{grants, clusters, tokens, requestPages{requests, rules, clusters, roles}}
	s.get("/", p.show)
	s.post("/account/kubeconfig", func(r *request) error {
		file, err := p.Tokens.Kubeconfig(r.ctx, r.Actor, r.now, token.Terms{})
		if err != nil {
			return err
		}
		return r.kubeconfig("curfew-"+r.TenantSlug, file)
	})
	s.post("/account/grants/:id/give-back", func(r *request) error {
		if err := p.Grants.GiveBack(r.ctx, r.Actor, r.now, r.id("id")); err != nil {
			return r.retry(err, p.show)
		}
		covering, err := p.Grants.Covering(r.ctx, r.now, r.TenantID, r.id("id"))
		if len(covering) > 0 {
			return r.redirect("/", "home.given_back_covered")
		}
		return r.done(err, "/", "home.given_back", p.show)
	})
}

func (r *request) kubeconfig(name string, file []byte) error {
	r.attach(name+".yaml", "application/yaml")
	return r.http.Blob(http.StatusOK, "application/yaml", file)
}

// asksOnHome recognises the link in one of the gateway's refusals.
func asksOnHome(r *request) bool { return r.value("grant")+r.value("cluster") != "" }

func (p homePage) show(r *request) error {
	held, err := p.Grants.HeldSince(r.ctx, r.Actor, r.now, r.ID, r.now.Add(-7*input.Day))
	if err != nil {
		return err
	}
	clusters, err := p.Clusters.Names(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	home := pages.HomeData{PublicURL: r.site.signIns.PublicURL, HasCluster: len(clusters) > 0}
	home.Live, home.Lost = grant.Split(held)
	home.Unreachable, err = p.Clusters.Unreachable(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	home.Offers, err = p.Asking.Rules.Allowances(r.ctx, r.Actor, r.now)
	if err != nil {
		return err
	}
	home.Pending, err = p.Asking.Requests.Mine(r.ctx, r.Actor, r.now,
		string(asking.Pending), paging.Request{})
	if err != nil {
		return err
	}
	if asksOnHome(r) {
		form, err := p.Asking.prefill(r)
		if err != nil {
			return err
		}
		home.Form = &form
	}
	if r.IsAdmin() {
		granted, err := p.Grants.Any(r.ctx, r.Actor)
		if err != nil {
			return err
		}
		home.Checklist = !granted
	}
	return r.page("nav.home", pages.Home(home))
}
