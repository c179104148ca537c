package web

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/audit/sink"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/workflow/report"
	"github.com/curfew/curfew/views/pages"
)

// auditPages is Admin → Audit: the events and the access report.
type auditPages struct {
	Events   *audit.Service
	Reports  *report.Service
	Accounts *account.Service
	Clusters *cluster.Service
	Seals    *seal.Service
}

// Audit registers the pages.
func (s *Site) Audit(
	events *audit.Service, reports *report.Service, accounts *account.Service, clusters *cluster.Service,
	seals *seal.Service,
) {
	p := auditPages{events, reports, accounts, clusters, seals}
	s.get("/admin/audit", p.events)
	s.get("/admin/audit/checkpoint", func(r *request) error {
		text, err := seals.Checkpoint(r.ctx, r.Actor)
		name := "checkpoint_" + r.TenantSlug + r.now.UTC().Format("_2006-01-02-1504.txt")
		return r.download(textFile(name, "text/plain; charset=utf-8", []byte(text)), err)
	})
	s.post("/admin/audit/verify", func(r *request) error {
		return r.done(seals.VerifySoon(r.ctx, r.Actor, r.now), "/admin/audit", "", p.events)
	})
	s.get("/admin/audit/access", p.access)
}

func (p auditPages) events(r *request) (err error) {
	var d pages.AuditData
	d.Form, err = read[pages.AuditForm](r)
	if err != nil {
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
		d.Events, err = p.Events.List(r.ctx, r.Actor, filter, r.paging())
		switch {
		case fault.Is(err, fault.Invalid):
			r.note(fault.All(err))
		case err != nil:
			return err
		case filter.Handle != "" && len(filter.AccountIDs)+len(d.Events.Items) == 0:
			r.note(fault.All(fault.Field("account", "account.unknown", fault.Args{Value: input.Excerpt(filter.Handle)})))
		}
	}
	d.Verification, err = seal.LastVerification(r.ctx, r.site.db, r.Actor)
	if err != nil {
		return err
	}
	d.SinkOutage, err = sink.Failing(r.ctx, r.site.db, r.Actor, r.now)
	if err != nil {
		return err
	}
	d.Accounts, err = p.Accounts.List(r.ctx, r.Actor, "", pickList)
	if err != nil {
		return err
	}
	d.Clusters, err = p.Clusters.EverNamed(r.ctx, r.Actor)
	if err != nil {
		return err
	}
	return r.page("nav.audit", pages.Audit(d))
}

func (p auditPages) filter(r *request, form pages.AuditForm) (audit.Filter, error) {
	filter := audit.Filter{
		Action: form.Action, Cluster: form.Cluster, Handle: strings.TrimSpace(form.Account), Namespace: form.Namespace,
		Verb: form.Verb, Resource: form.Resource, Name: form.Name, Outcome: form.Outcome,
		HideDiscovery: form.Discovery != "true",
	}
	var accountErr, grantErr, sinceErr, untilErr error
	if filter.Handle != "" {
		filter.AccountIDs, accountErr = p.Accounts.EverNamed(r.ctx, r.Actor, filter.Handle)
	}
	if form.Grant != "" && filter.GrantID.UnmarshalText([]byte(strings.TrimSpace(form.Grant))) != nil {
		grantErr = fault.Field("grant_id", "audit.bad_grant")
	}
	if form.Since != "" {
		filter.Since, sinceErr = r.localTime("since", form.Since)
	}
	if form.Until != "" {
		filter.Until, untilErr = r.localTime("until", form.Until)
	}
	return filter, errors.Join(accountErr, grantErr, sinceErr, untilErr)
}

func (p auditPages) access(r *request) (err error) {
	zone := r.Account.Location()
	d := pages.AccessData{Cluster: r.value("cluster"), Day: cmp.Or(r.value("day"), r.now.In(zone).Format(time.DateOnly))}
	day, err := time.ParseInLocation(time.DateOnly, strings.TrimSpace(d.Day), zone)
	question := report.Question{Cluster: d.Cluster, Since: day, Until: day.AddDate(0, 0, 1)}
	switch {
	case err != nil:
		r.note(fault.All(fault.Field("day", "audit.bad_day")))
	case r.value("could_take") != "":
		return r.download(p.Reports.EligibleCSV(r.ctx, r.Actor, question))
	case r.value("format") != "":
		return r.download(p.Reports.AccessCSV(r.ctx, r.Actor, question))
	default:
		d.Eligibility, err = p.Reports.Eligibility(r.ctx, r.Actor, question)
		if err != nil {
			return err
		}
		d.Rows, err = p.Reports.Access(r.ctx, r.Actor, question, r.paging())
		if err != nil {
			return err
		}
	}
	d.Clusters, err = p.Clusters.EverNamed(r.ctx, r.Actor)
	if err != nil {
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

func textFile(name, contentType string, content []byte) report.File {
	return report.File{Name: name, ContentType: contentType, Write: func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}}
}
