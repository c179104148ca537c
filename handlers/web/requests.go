package web

import (
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	asking "github.com/curfew/curfew/internal/workflow/request"
	"github.com/curfew/curfew/views/pages"
)

const requestsPath = "/requests"

// requestPages is asking for access, and deciding.
type requestPages struct {
	Requests *asking.Service
	Rules    *rule.Service
	Clusters *cluster.Service
	Roles    *role.Service
}

// Requests registers the pages. No GET changes a request, so a mail scanner that follows a link changes nothing.
func (s *Site) Requests(requests *asking.Service, rules *rule.Service, clusters *cluster.Service, roles *role.Service) {
	p := requestPages{requests, rules, clusters, roles}
	s.get(requestsPath, p.list)
	s.get(requestsPath+"/all", p.history)
	s.get(requestsPath+"/new", p.form)
	s.post(requestsPath+"/new", p.ask)
	s.get(requestsPath+"/:id", p.show)
	s.post(requestsPath+"/:id/approve", func(r *request) error {
		approved, err := p.Requests.Approve(r.ctx, r.Actor, r.now, r.id("id"), asking.Decision{
			Duration: r.value("duration"), Note: r.value("note"),
		})
		flash := "request.was_approved"
		if approved.Status == asking.Pending {
			flash = "request.approval_counted"
		}
		return r.done(err, requestsPath, flash, p.show)
	})
	s.post(requestsPath+"/:id/deny", func(r *request) error {
		_, err := p.Requests.Deny(r.ctx, r.Actor, r.now, r.id("id"), asking.Decision{Note: r.value("note")})
		return r.done(err, requestsPath, "request.was_denied", p.show)
	})
	s.post(requestsPath+"/:id/withdraw", func(r *request) error {
		return r.done(p.Requests.Withdraw(r.ctx, r.Actor, r.now, r.id("id")), requestsPath, "request.was_withdrawn", p.show)
	})
}

func (p requestPages) list(r *request) (err error) {
	var data pages.RequestsData
	data.Mine, err = p.Requests.Mine(r.ctx, r.Actor, r.now, "", r.paging())
	if err != nil {
		return err
	}
	data.Decides, err = allowed(p.Requests.MayList(r.ctx, r.Actor))
	if err != nil {
		return err
	}
	if data.Decides {
		data.Waiting, err = p.Requests.List(r.ctx, r.Actor, r.now, string(asking.Pending), paging.Request{})
		if err != nil {
			return err
		}
	}
	if err := p.Requests.MarkSeen(r.ctx, r.Actor, data.Mine.Items...); err != nil {
		return err
	}
	return r.page("nav.requests", pages.Requests(data))
}

func (p requestPages) history(r *request) error {
	if err := p.Requests.MayList(r.ctx, r.Actor); err != nil {
		return err
	}
	all, err := p.Requests.List(r.ctx, r.Actor, r.now, r.value("status"), r.paging())
	if err != nil {
		return err
	}
	return r.page("nav.requests", pages.AllRequests(all, r.value("status")))
}

func (p requestPages) show(r *request) error {
	found, err := p.Requests.Get(r.ctx, r.Actor, r.now, r.id("id"))
	if err != nil {
		return err
	}
	data := pages.RequestData{Request: found, Duration: r.value("duration"), Note: r.value("note")}
	if found.Status == asking.Pending {
		data.MayDecide, err = allowed(p.Requests.MayDecide(r.ctx, r.Actor, found))
		if err != nil {
			return err
		}
	}
	data.Mailed = p.Requests.Mail.Enabled() && r.Account.RequestNotifications
	if data.MayDecide {
		data.Matches, err = grant.Matches(r.ctx, r.site.db, r.TenantID, found.Access(), true)
		if err != nil && !fault.Is(err, fault.Invalid) { // approving says what is wrong with it
			return err
		}
		data.GroupGrant, err = p.Requests.GroupGrant(r.ctx, r.now, found)
		if err != nil {
			return err
		}
		data.ExposesCredential, err = p.Requests.ExposesCredential(r.ctx, found)
		if err != nil {
			return err
		}
	}
	if err := p.Requests.MarkSeen(r.ctx, r.Actor, found); err != nil {
		return err
	}
	return r.page("request.one", pages.Request(data))
}

// allowed tells a refusal from a failure.
func allowed(err error) (bool, error) {
	if fault.Is(err, fault.Forbidden) {
		return false, nil
	}
	return err == nil, err
}
