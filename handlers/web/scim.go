package web

import (
	"github.com/a-h/templ"

	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/views/pages"
)

// SCIM adds the directory's section of Settings.
func (s *Site) SCIM(directory *scim.Service) {
	s.settings = append(s.settings, func(r *request) (templ.Component, error) {
		status, err := directory.Status(r.ctx, r.Actor)
		return pages.SCIMSettings(directory.URL(r.TenantSlug), status), err
	})
	s.post(settingsPath+"/scim", func(r *request) error {
		status, err := directory.Status(r.ctx, r.Actor)
		if err != nil {
			return err
		}
		if conflict := r.reconcile(pages.SCIMForm(status)); conflict != nil {
			return r.retry(conflict, s.showSettings)
		}
		made, err := directory.NewToken(r.ctx, r.Actor, r.now)
		if err != nil {
			return r.retry(err, s.showSettings)
		}
		return r.page("scim.title", pages.SCIMToken(made))
	})
	s.post(settingsPath+"/scim/delete", func(r *request) error {
		return r.done(directory.DeleteToken(r.ctx, r.Actor, r.now), settingsPath, "scim.deleted", s.showSettings)
	})
}
