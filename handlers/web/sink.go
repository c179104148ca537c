package web

import (
	"errors"
	"strings"

	"github.com/a-h/templ"

	"github.com/curfew/curfew/internal/audit/sink"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/views/pages"
)

// Sink adds the sink's section of Settings.
func (s *Site) Sink(sinks *sink.Service) {
	s.settings = append(s.settings, func(r *request) (templ.Component, error) {
		found, err := sinks.Get(r.ctx, r.Actor)
		return pages.SinkSettings(found), err
	})
	s.post(settingsPath+"/sink", func(r *request) error {
		to := sink.Target{URL: r.value("sink_url")}
		if r.value("no_headers") == "true" {
			to.Headers = map[string]string{}
		}
		if header := strings.TrimSpace(r.value("headers")); header != "" {
			name, value, _ := strings.Cut(header, ":")
			to.Headers = map[string]string{name: value}
		}
		err := sinks.Amend(r.ctx, r.Actor, r.now, to)
		if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Field == "url" {
			err = refusal.On("sink_url") // the webhook's field on this page has the other name
		}
		return r.done(err, settingsPath, "ui.saved", s.showSettings)
	})
	s.post(settingsPath+"/sink/delete", func(r *request) error {
		return r.done(sinks.Delete(r.ctx, r.Actor, r.now), settingsPath, "sink.deleted", s.showSettings)
	})
}
