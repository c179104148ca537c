package web

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/workflow/retention"
	"github.com/curfew/curfew/views/pages"
)

const settingsPath = "/admin/settings"

// Settings adds Admin → Settings with the workspace's own section. Call it before the subjects that add theirs.
func (s *Site) Settings(tenants *tenant.Service) {
	s.get(settingsPath, s.showSettings)
	s.post(settingsPath, func(r *request) error {
		var to tenant.Settings
		for _, setting := range tenant.All {
			if typed := r.changed(setting.Key); typed != nil {
				setting.Type(&to, *typed)
			}
		}
		if loss, err := foreseeLoss(r, tenants, to); err != nil {
			return r.retry(err, s.showSettings)
		} else if loss != nil && r.value("lower") != "true" {
			return r.page("retention.title", pages.ConfirmLowering(*loss, r.http.Request().PostForm))
		}
		_, err := tenants.Configure(r.ctx, r.Actor, r.now, to)
		return r.done(err, settingsPath, "ui.saved", s.showSettings)
	})
	s.settings = append(s.settings, func(r *request) (templ.Component, error) {
		t, err := tenants.Get(r.ctx, r.Actor)
		if err != nil {
			return nil, err
		}
		lowerings, err := tenant.Lowerings(r.ctx, r.site.db, t.ID, r.now)
		return pages.WorkspaceSettings(t, lowerings), err
	})
}

func (s *Site) showSettings(r *request) error {
	sections := make([]templ.Component, len(s.settings))
	for i, section := range s.settings {
		var err error
		sections[i], err = section(r)
		if err != nil {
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

func foreseeLoss(r *request, tenants *tenant.Service, to tenant.Settings) (*retention.Loss, error) {
	if err := r.MayManage(); err != nil {
		return nil, err
	}
	before, err := tenants.Get(r.ctx, r.Actor)
	if err != nil {
		return nil, err
	}
	after, err := before.With(to)
	if err != nil {
		return nil, err
	}
	return retention.PreviewLoss(r.ctx, r.site.db, r.now, before, after)
}
