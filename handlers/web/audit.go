package web

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/workflow/report"
	"github.com/curfew/curfew/views/pages"
)

// auditPages is Admin → Audit: the events and the access report.
type auditPages struct {
	Events   *audit.Service
	Reports  *report.Service
	Accounts *account.Service
	Clusters *cluster.Service
}

// Audit registers the pages.
func (s *Site) Audit(
	events *audit.Service, reports *report.Service, accounts *account.Service, clusters *cluster.Service,
) {
	p := auditPages{events, reports, accounts, clusters}
	s.get("/admin/audit", p.events)
	s.get("/admin/audit/access", p.access)
}

func (p auditPages) events(r *request) (err error) {
	var d pages.AuditData
	if d.Form, err = read[pages.AuditForm](r); err != nil {
		return err
	}
	filter, err := p.filter(r, d.Form)
	switch format := r.value("format"); {
	case fault.Is(err, fault.Invalid):
		r.note(fault.All(err))
	case err != nil:
		return err
	case format != "":
		return r.download(p.Reports.Export(r.ctx, r.Actor, filter, format))
	default:
		if d.Events, err = p.Events.List(r.ctx, r.Actor, filter, r.paging()); err != nil {
			return err
		}
	}
	if d.Accounts, err = p.Accounts.List(r.ctx, r.Actor, "", pickList); err != nil {
		return err
	}
	if d.Clusters, err = p.Clusters.EverNamed(r.ctx, r.Actor); err != nil {
		return err
	}
	return r.page("nav.audit", pages.Audit(d))
}

func (p auditPages) filter(r *request, form pages.AuditForm) (audit.Filter, error) {
	filter := audit.Filter{Action: form.Action, Cluster: form.Cluster}
	var accountErr, sinceErr, untilErr error
	if strings.TrimSpace(form.Account) != "" {
		filter.AccountID, accountErr = p.Accounts.EverNamed(r.ctx, r.Actor, "account", form.Account)
	}
	if form.Since != "" {
		filter.Since, sinceErr = r.localTime("since", form.Since)
	}
	if form.Until != "" {
		filter.Until, untilErr = r.localTime("until", form.Until)
	}
	return filter, errors.Join(accountErr, sinceErr, untilErr)
}

func (p auditPages) access(r *request) (err error) {
	zone := r.Account.Location()
	d := pages.AccessData{Cluster: r.value("cluster"), Day: cmp.Or(r.value("day"), r.now.In(zone).Format(time.DateOnly))}
	day, err := time.ParseInLocation(time.DateOnly, strings.TrimSpace(d.Day), zone)
	question := report.Question{Cluster: d.Cluster, Since: day, Until: day.AddDate(0, 0, 1)}
	switch {
	case err != nil:
		r.note(fault.All(fault.Field("day", "audit.bad_day")))
	case r.value("format") != "":
		return r.download(p.Reports.AccessCSV(r.ctx, r.Actor, question))
	default:
		if d.Rows, err = p.Reports.Access(r.ctx, r.Actor, question, r.paging()); err != nil {
			return err
		}
	}
	if d.Clusters, err = p.Clusters.EverNamed(r.ctx, r.Actor); err != nil {
		return err
	}
	return r.page("audit.access", pages.AccessReport(d))
}

func (r *request) download(file report.File, err error) error {
	if err != nil {
		return err
	}
	r.attach(file.Name, file.ContentType)
	return file.Write(r.http.Response())
}
