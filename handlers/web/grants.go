package web

import (
	"net/url"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/views/pages"
)

// grantPages is Admin → Grants.
type grantPages struct {
	Grants   *grant.Service
	Accounts *account.Service
	Groups   *group.Service
	Clusters *cluster.Service
	Roles    *role.Service
	Receipts *receipt.Service
}

const grantsPath = "/admin/grants"

// Grants registers the pages.
func (s *Site) Grants(
	grants *grant.Service, accounts *account.Service, groups *group.Service,
	clusters *cluster.Service, roles *role.Service, receipts *receipt.Service,
) {
	p := grantPages{grants, accounts, groups, clusters, roles, receipts}
	s.get(grantsPath, p.list)
	s.get(grantsPath+"/new", func(r *request) error { return p.form(r, false) })
	s.post(grantsPath+"/new", p.create)
	s.post(grantsPath+"/revoke", p.revokeChosen)
	s.get(grantsPath+"/:id", p.show)
	s.post(grantsPath+"/:id/end", p.move)
	s.post(grantsPath+"/:id/start", p.reschedule)
	s.post(grantsPath+"/:id/outlives/:entry/keep", func(r *request) error {
		_, err := p.Receipts.Keep(r.ctx, r.Actor, r.now, r.id("id"), r.id("entry"), r.value("note"))
		return r.done(err, grantsPath+"/"+r.id("id").String(), "cleanup.was_kept", p.show)
	})
	s.post(grantsPath+"/:id/sign-off", func(r *request) error {
		_, err := p.Receipts.SignOff(r.ctx, r.Actor, r.now, r.id("id"), r.value("note"))
		return r.done(err, grantsPath+"/"+r.id("id").String(), "emergency.was_signed", p.show)
	})
	s.post(grantsPath+"/:id/revoke", func(r *request) error {
		return r.done(p.Grants.Revoke(r.ctx, r.Actor, r.now, r.id("id")),
			grantsPath+"/"+r.id("id").String(), "grant.revoked", p.show)
	})
}

func (p grantPages) list(r *request) error {
	filter := grant.Filter{Status: r.value("status"), Cluster: r.value("cluster"), Holder: r.value("holder")}
	filter.Unused = r.value("unused") == "true"
	page, err := p.Grants.List(r.ctx, r.Actor, r.now, filter, r.paging())
	if err != nil {
		return err
	}
	clusters, err := p.Clusters.Names(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	return r.page("nav.grants", pages.Grants(page, filter, clusters))
}

func (p grantPages) show(r *request) error {
	story, err := p.Receipts.Of(r.ctx, r.Actor, r.now, r.id("id"))
	if err != nil || r.value("format") != "" {
		return r.downloadReceipt(story, err)
	}
	found, data := story.Grant, pages.GrantData{Receipt: story}
	data.Stays, err = p.Grants.Stays(r.ctx, found.ID)
	if err != nil {
		return err
	}
	data.Covering, err = p.Grants.Covering(r.ctx, r.now, r.TenantID, found.ID)
	if err != nil {
		return err
	}
	return r.pageOf(found.Holder(), pages.Grant(data))
}

func (p grantPages) move(r *request) error {
	page := grantsPath + "/" + r.id("id").String()
	if more := r.value("more"); more != "" {
		_, err := p.Grants.Extend(r.ctx, r.Actor, r.now, r.id("id"), more)
		return r.done(err, page, "grant.moved", p.show)
	} else if r.changed("ends_at") == nil {
		return r.redirect(page, "")
	}
	to := grant.End{Permanent: r.value("permanent") == "true"}
	if !to.Permanent {
		end, err := r.localTime("ends_at", r.value("ends_at"))
		if err != nil {
			return r.retry(err, p.show)
		}
		to.EndsAt = &end
	}
	_, err := p.Grants.Move(r.ctx, r.Actor, r.now, r.id("id"), to)
	return r.done(err, page, "grant.moved", p.show)
}

func (p grantPages) reschedule(r *request) error {
	page := grantsPath + "/" + r.id("id").String()
	if r.changed("starts_at") == nil {
		return r.redirect(page, "")
	}
	start, err := r.localTime("starts_at", r.value("starts_at"))
	if err == nil {
		_, err = p.Grants.Reschedule(r.ctx, r.Actor, r.now, r.id("id"), grant.Times{StartsAt: &start})
	}
	return r.done(err, page, "ui.saved", p.show)
}

func (p grantPages) revokeChosen(r *request) error {
	chosen, err := read[struct {
		IDs []uuid.UUID `form:"ids"`
	}](r)
	if err == nil {
		err = p.Grants.RevokeMany(r.ctx, r.Actor, r.now, chosen.IDs)
	}
	back := url.URL{Path: grantsPath, RawQuery: r.value("filters")}
	return r.done(err, back.Path+"?"+back.Query().Encode(), "review.revoked", p.list)
}
