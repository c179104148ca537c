package web

import (
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/views/pages"
)

const settingsPath = "/admin/settings"

// Settings adds Admin → Settings with the workspace's own section. Call it before the subjects that add theirs.
func (s *Site) Settings(tenants *tenant.Service) {
	s.get(settingsPath, s.showSettings)
	s.post(settingsPath, func(r *request) error {
		_, err := tenants.Configure(r.ctx, r.Actor, r.now, tenant.Settings{
			Name: new(r.value("name")), MaxRequestDays: new(r.number("max_request_days")),
			ShellNotices:      new(r.value("shell_notices") == "true"),
			TokenLifetimeDays: new(r.number("token_lifetime_days")), AuditRetentionDays: new(r.number("audit_retention_days")),
		})
		return r.done(err, settingsPath, "ui.saved", s.showSettings)
	})
	s.settings = append(s.settings, func(r *request) (templ.Component, error) {
		t, err := tenants.Get(r.ctx, r.Actor)
		if r.http.Request().Method == http.MethodPost && r.http.Path() == settingsPath {
			t.ShellNotices = r.value("shell_notices") == "true" // a box that is not ticked sends nothing
		}
		return pages.WorkspaceSettings(pages.WorkspaceForm{
			Slug: t.Slug, Name: r.typedOr("name", t.Name), ShellNotices: t.ShellNotices,
			TokenLifetimeDays:  r.typedOr("token_lifetime_days", strconv.Itoa(t.TokenLifetimeDays)),
			AuditRetentionDays: r.typedOr("audit_retention_days", strconv.Itoa(t.AuditRetentionDays)),
			MaxRequestDays:     r.typedOr("max_request_days", strconv.Itoa(t.MaxRequestDays)),
		}), err
	})
}

func (s *Site) showSettings(r *request) error {
	sections := make([]templ.Component, len(s.settings))
	for i, section := range s.settings {
		var err error
		if sections[i], err = section(r); err != nil {
			return err
		}
	}
	return r.page("nav.settings", pages.Settings(sections))
}

// typedOr is what a failed form sent for a field, or else the stored value.
func (r *request) typedOr(name, stored string) string {
	if sent := r.http.Request(); sent.Method == http.MethodPost && sent.PostForm.Has(name) {
		return sent.PostForm.Get(name)
	}
	return stored
}
