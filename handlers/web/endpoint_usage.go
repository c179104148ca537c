package web

import (
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/curfew/curfew/views/pages"
)

func (p endpointPages) analytics(r *request) error {
	totals, err := p.Endpoints.Analytics(r.ctx, r.Actor, r.now, r.value("period"))
	if err != nil {
		return err
	}
	days, err := p.Endpoints.Days(r.ctx, r.Actor, r.now, r.value("period"))
	if err != nil {
		return err
	}
	quota, err := p.Endpoints.Quota(r.ctx, r.Actor, r.now)
	if err != nil {
		return err
	}
	return r.page("endpoint.analytics", pages.EndpointAnalytics(totals, days, quota))
}

func (p endpointPages) addQuota(s *Site) {
	s.settings = append(s.settings, func(r *request) (templ.Component, error) {
		quota, err := p.Endpoints.Quota(r.ctx, r.Actor, r.now)
		stored := ""
		if quota.Monthly > 0 {
			stored = strconv.Itoa(quota.Monthly)
		}
		return pages.QuotaSettings(quota, r.typedOr("monthly_quota", stored)), err
	})
	s.post(settingsPath+"/mcp", func(r *request) error {
		if r.changed("monthly_quota") == nil {
			return r.redirect(settingsPath, "")
		}
		monthly := 0
		if strings.TrimSpace(r.value("monthly_quota")) != "" {
			monthly = r.number("monthly_quota")
		}
		return r.done(p.Endpoints.SetQuota(r.ctx, r.Actor, r.now, monthly), settingsPath, "ui.saved", s.showSettings)
	})
}
