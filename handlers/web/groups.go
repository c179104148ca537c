package web

import (
	"errors"
	"strings"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/identity/schedule"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/views/pages"
)

// groupPages is Admin → Groups.
type groupPages struct {
	Groups    *group.Service
	Accounts  *account.Service
	Grants    *grant.Service
	Schedules *schedule.Service
}

const groupsPath = "/admin/groups"

// Groups registers the pages.
func (s *Site) Groups(
	groups *group.Service, accounts *account.Service, grants *grant.Service, schedules *schedule.Service,
) {
	p := groupPages{groups, accounts, grants, schedules}
	s.get(groupsPath, p.list)
	s.post(groupsPath, func(r *request) error {
		made, err := p.Groups.Create(r.ctx, r.Actor, r.now, r.value("name"))
		return r.done(err, groupsPath+"/"+made.ID.String(), "group.added", p.list)
	})
	s.get(groupsPath+"/:id", p.show)
	s.post(groupsPath+"/:id/delete", func(r *request) error {
		return r.done(p.Groups.Delete(r.ctx, r.Actor, r.now, r.id("id")), groupsPath, "group.deleted", p.show)
	})
	s.post(groupsPath+"/:id/members", p.addMember)
	s.post(groupsPath+"/:id/members/:account_id/remove", func(r *request) error {
		err := p.Groups.Remove(r.ctx, r.Actor, r.now, r.id("id"), r.id("account_id"))
		return r.done(err, groupsPath+"/"+r.id("id").String(), "group.left", p.show)
	})
	s.post(groupsPath+"/:id/schedule", p.setSchedule)
	s.post(groupsPath+"/:id/schedule/delete", func(r *request) error {
		err := p.Schedules.Delete(r.ctx, r.Actor, r.now, r.id("id"))
		return r.done(err, groupsPath+"/"+r.id("id").String(), "oncall.deleted", p.show)
	})
}

func (p groupPages) setSchedule(r *request) error {
	stored, err := p.Schedules.Get(r.ctx, r.Actor, r.now, r.id("id"))
	if err != nil {
		return err
	}
	if conflict := r.reconcile(pages.ScheduleForm(stored)); conflict != nil {
		return r.retry(conflict, p.show)
	}
	draft := schedule.Draft{ICalURL: r.value("ical_url"), Margin: r.value("margin")}
	if token := r.value("token"); token != "" {
		ids := strings.Fields(strings.ReplaceAll(r.value("schedule_ids"), ",", " "))
		draft.PagerDuty = &schedule.PagerDuty{Token: token, ScheduleIDs: ids}
	}
	followed, err := p.Schedules.Set(r.ctx, r.Actor, r.now, r.id("id"), draft)
	if followed != nil && followed.Problem != nil {
		err = followed.Problem
		_ = r.reconcile(pages.ScheduleForm(followed)) // it is saved all the same, so the next try starts from that
	}
	flash := "oncall.saved"
	if followed != nil && len(followed.Unmatched)+len(followed.EmptyScheduleIDs) > 0 {
		flash = "oncall.saved_in_part"
	}
	return r.done(err, groupsPath+"/"+r.id("id").String(), flash, p.show)
}

func (p groupPages) addMember(r *request) error {
	member, err := p.Accounts.Find(r.ctx, r.Actor, "account_id", r.value("account_id"))
	start, startErr := r.optionalTime("starts_at")
	end, endErr := r.optionalTime("ends_at")
	if err := errors.Join(err, startErr, endErr); err != nil {
		return r.retry(err, p.show)
	}
	term := group.Term{StartsAt: start, EndsAt: end}
	if r.value("clear_dates") == "true" {
		err = p.Groups.AddFor(r.ctx, r.Actor, r.now, r.id("id"), member.ID, term)
	} else {
		term, err = p.Groups.Amend(r.ctx, r.Actor, r.now, r.id("id"), member.ID, term)
	}
	flash := "group.joined"
	if term.StartsAt != nil && term.StartsAt.After(r.now) {
		flash = "group.joins_later"
	}
	return r.done(err, groupsPath+"/"+r.id("id").String(), flash, p.show)
}

func (p groupPages) list(r *request) error {
	page, err := p.Groups.List(r.ctx, r.Actor, r.paging())
	if err != nil {
		return err
	}
	return r.page("nav.groups", pages.Groups(page, r.value("name")))
}

func (p groupPages) show(r *request) (err error) {
	d := pages.GroupData{Typed: r.value("account_id"), StartsAt: r.value("starts_at"), EndsAt: r.value("ends_at")}
	d.Group, err = p.Groups.Get(r.ctx, r.Actor, r.id("id"))
	if err != nil {
		return err
	}
	d.Members, err = p.Groups.Members(r.ctx, r.Actor, d.Group.ID, r.paging())
	if err != nil {
		return err
	}
	d.Accounts, err = p.Accounts.List(r.ctx, r.Actor, "", pickList)
	if err != nil {
		return err
	}
	d.Schedule, err = p.Schedules.Get(r.ctx, r.Actor, r.now, d.Group.ID)
	if err != nil {
		return err
	}
	provider, err := r.site.signOn.Get(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	if provider != nil {
		for _, link := range provider.Groups {
			if link.Group == d.Group.Name {
				d.MappedFrom = append(d.MappedFrom, link.Value)
			}
		}
	}
	live := grant.Filter{Status: string(grant.Active), HolderID: d.Group.ID}
	d.Grants, err = p.Grants.List(r.ctx, r.Actor, r.now, live, paging.Request{Limit: paging.MaxLimit})
	if err != nil {
		return err
	}
	return r.pageOf(d.Group.Name, pages.Group(d))
}
