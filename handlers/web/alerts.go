package web

import (
	"github.com/curfew/curfew/internal/outbox/alert"
	"github.com/curfew/curfew/views/pages"
)

const alertsPath = "/admin/alerts"

// Alerts registers Admin → Alerts.
func (s *Site) Alerts(alerts *alert.Service) {
	list := func(r *request) error {
		page, err := alerts.List(r.ctx, r.Actor, r.paging())
		if err != nil {
			return err
		}
		return r.page("nav.alerts", pages.Alerts(page))
	}
	s.get(alertsPath, list)
	s.post(alertsPath+"/seen", func(r *request) error {
		until, err := r.localTime("until", r.value("until"))
		if err == nil {
			err = alerts.MarkSeen(r.ctx, r.Actor, until)
		}
		return r.done(err, alertsPath, "", list)
	})
}
