package web

import (
	"slices"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/factor"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/token"
	"github.com/curfew/curfew/internal/identity/trust"
	"github.com/curfew/curfew/internal/knowledge/endpoint"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/views/pages"
)

// peoplePages is Admin → People and bots.
type peoplePages struct {
	Accounts  *account.Service
	Grants    *grant.Service
	Groups    *group.Service
	Tokens    *token.Service
	Endpoints *endpoint.Service
	Trusts    *trust.Service
	Receipts  *receipt.Service
}

const peoplePath = "/admin/people"

// People registers the pages.
func (s *Site) People(
	accounts *account.Service, grants *grant.Service, groups *group.Service,
	tokens *token.Service, endpoints *endpoint.Service, trusts *trust.Service, receipts *receipt.Service,
) {
	p := peoplePages{accounts, grants, groups, tokens, endpoints, trusts, receipts}
	p.trusts(s)
	const one = peoplePath + "/:id"
	s.get(peoplePath, p.list)
	s.post(peoplePath, func(r *request) error {
		made, err := p.Accounts.CreateBot(r.ctx, r.Actor, r.now, account.BotDraft{
			Kind: string(actor.Bot), Name: r.value("name"),
		})
		return r.done(err, peoplePath+"/"+made.ID.String(), "account.bot_added", p.list)
	})
	s.get(one, p.show)
	s.post(one, p.save)
	s.post(one+"/disable", func(r *request) error {
		return p.set(r, account.Changes{Disabled: new(true)}, "account.now_disabled")
	})
	s.post(one+"/enable", func(r *request) error {
		return p.set(r, account.Changes{Disabled: new(false)}, "account.now_enabled")
	})
	s.post(one+"/delete", func(r *request) error {
		return r.done(p.Accounts.Delete(r.ctx, r.Actor, r.now, r.id("id")), peoplePath, "account.deleted", p.show)
	})
	s.post(one+"/password-link", func(r *request) error {
		link, err := s.signIns.MakeLink(r.ctx, r.Actor, r.now, r.id("id"))
		return p.reveal(r, err, pages.Revealed{Value: link.URL, Message: "signin.link_made", Until: link.ExpiresAt})
	})
	s.post(one+"/factors/reset", func(r *request) error {
		return p.back(r, s.signIns.Factors().Reset(r.ctx, r.Actor, r.now, r.id("id")), "factor.was_reset")
	})
	s.post(one+"/tokens", func(r *request) error {
		issued, err := p.Tokens.BotAPIToken(r.ctx, r.Actor, r.now, r.id("id"), token.Terms{Duration: r.value("duration")})
		return p.reveal(r, err, pages.Revealed{Value: issued.Token, Message: "token.made", Until: issued.ExpiresAt})
	})
	s.post(one+"/kubeconfig", func(r *request) error {
		bot, err := p.Accounts.Get(r.ctx, r.Actor, r.id("id"))
		if err != nil {
			return err
		}
		file, err := p.Tokens.BotKubeconfig(r.ctx, r.Actor, r.now, bot.ID, token.Terms{Duration: r.value("duration")})
		if err != nil {
			return r.retry(err, p.show)
		}
		return r.kubeconfig("curfew-"+r.TenantSlug+"-"+bot.Name, file)
	})
	s.post(one+"/tokens/revoke", func(r *request) error {
		return p.back(r, p.Tokens.RevokeAll(r.ctx, r.Actor, r.now, r.id("id")), "token.revoked_all")
	})
	s.post(one+"/tokens/:token_id/revoke", func(r *request) error {
		return p.back(r, p.Tokens.Revoke(r.ctx, r.Actor, r.now, r.id("id"), r.id("token_id")), "token.revoked")
	})
}

func (p peoplePages) list(r *request) error {
	page, err := p.Accounts.List(r.ctx, r.Actor, r.value("search"), r.paging())
	if err != nil {
		return err
	}
	lapsed, err := r.site.signOn.Lapsed(r.ctx, r.Actor, r.now)
	if err != nil {
		return err
	}
	ids := paging.Map(page.Items, func(a account.Account) uuid.UUID { return a.ID })
	withFactor, err := factor.Holders(r.ctx, r.site.db, r.Actor, ids)
	if err != nil {
		return err
	}
	return r.page("nav.people", pages.People(page, lapsed, withFactor, r.value("search"), r.value("name")))
}

func (p peoplePages) save(r *request) error {
	to := account.Changes{Role: r.changed("role")}
	if typed := r.value("owner_id"); typed != "" && r.changed("owner_id") != nil {
		owner, err := p.Accounts.Find(r.ctx, r.Actor, "owner_id", typed)
		if err != nil {
			return r.retry(err, p.show)
		}
		to.OwnerID = &owner.ID
	}
	return p.set(r, to, "ui.saved")
}

func (p peoplePages) set(r *request, to account.Changes, flash string) error {
	changed, err := p.Accounts.Update(r.ctx, r.Actor, r.now, r.id("id"), to)
	if err == nil && changed.ID == r.ID && changed.Role == actor.Member {
		return r.redirect("/", flash) // this page is no longer theirs to see
	}
	return p.back(r, err, flash)
}

func (p peoplePages) back(r *request, err error, flash string) error {
	return r.done(err, peoplePath+"/"+r.id("id").String(), flash, p.show)
}

func (p peoplePages) show(r *request) error { return p.reveal(r, nil, pages.Revealed{}) }

// reveal draws an account's page, with the secret that was just made unless making it failed.
func (p peoplePages) reveal(r *request, failure error, secret pages.Revealed) (err error) {
	if failure != nil {
		return r.retry(failure, p.show)
	}
	id, d := r.id("id"), pages.PersonData{Revealed: secret}
	d.Account, err = p.Accounts.Get(r.ctx, r.Actor, id)
	if err != nil {
		return err
	}
	d.Grants, err = p.Grants.Held(r.ctx, r.Actor, r.now, id)
	if err != nil {
		return err
	}
	d.Groups, err = p.Groups.Of(r.ctx, r.Actor, id)
	if err != nil {
		return err
	}
	d.Tokens, err = p.Tokens.List(r.ctx, r.Actor, r.now, id, r.paging())
	if err != nil {
		return err
	}
	d.Bots, err = p.Accounts.BotsOf(r.ctx, r.Actor, r.now, id)
	if err != nil {
		return err
	}
	d.Left, err = p.Receipts.Outlives(r.ctx, r.Actor, r.now, id)
	if err != nil {
		return err
	}
	d.Keys, err = p.Endpoints.KeyedBy(r.ctx, r.Actor, id)
	if err != nil {
		return err
	}
	lapsed, err := r.site.signOn.Lapsed(r.ctx, r.Actor, r.now)
	if err != nil {
		return err
	}
	d.Factors, err = factor.Load(r.ctx, r.site.db, id)
	if err != nil {
		return err
	}
	d.Lapsed = slices.Contains(lapsed, id)
	if d.Account.Kind == actor.Bot {
		d.Trusts, err = p.Trusts.List(r.ctx, r.Actor, id)
		if err != nil {
			return err
		}
		d.Owner, err = p.Accounts.OwnerOf(r.ctx, r.Actor, d.Account)
		if err != nil {
			return err
		}
		d.Owners, err = p.Accounts.List(r.ctx, r.Actor, "@", pickList)
		if err != nil {
			return err
		}
	}
	return r.pageOf(d.Account.Name, pages.Person(d))
}
