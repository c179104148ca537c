package web

import (
	"net/http"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/views/pages"
)

// Setup adds the page behind the set-up link.
func (s *Site) Setup(tenants *tenant.Service) {
	show := func(r *request) error {
		if err := tenants.CheckSetupToken(r.ctx, r.http.Param("token")); err != nil {
			return err
		}
		draft, err := read[tenant.Draft](r)
		if err != nil {
			return err
		}
		return r.plain("tenant.setup_title", pages.Setup(draft))
	}
	s.public(http.MethodGet, "/setup/:token", show)
	s.public(http.MethodPost, "/setup/:token", func(r *request) error {
		draft, err := read[tenant.Draft](r)
		if err != nil {
			return err
		}
		admin, err := tenants.SetUp(r.ctx, r.now, r.http.Param("token"), draft)
		if err != nil {
			return r.retry(err, show)
		}
		return r.welcome(admin)
	})
}
