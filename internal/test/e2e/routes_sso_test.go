package e2e

import (
	"net/http"
	"time"

	"github.com/curfew/curfew/internal/platform/actor"
)

func signOnArea() area {
	return area{
		// No row takes a caller as far as this issuer, which is why the rows that start a trip name no real workspace.
		furnish: func(v *victim) {
			v.admin.Do(http.MethodPut, "/tenants/me/sso", `{"name":"Company","issuer":"https://zzvictim.invalid",`+
				`"client_id":"zzvictim","client_secret":"s"}`).Want(http.StatusOK)
			linked := v.admin.Colleague("zzvictim-linked@example.com", actor.Member).Account
			_, err := v.curfew.DB.Exec(v.t.Context(),
				`INSERT INTO sso_identities (account_id, tenant_id, issuer, subject, confirmed_at, check_at)
				VALUES ($1, $2, 'https://zzvictim.invalid', 'zzvictim', $3, $3)`, linked.ID, linked.TenantID, time.Now())
			must(v.t, err)
			v.ids["linked"] = linked.ID.String()
		},
		pages: []route{
			{"GET", "/sso/start?tenant=none", everyone, ""},
			{"POST", "/sso/start", everyone, "tenant=none"},
			{"GET", "/sso/:slug/callback", everyone, ""},
			{"GET", "/welcome", signedIn, ""},
			{"POST", "/welcome", signedIn, "language=en&time_zone=UTC"},
			{"GET", "/admin/sso", overseers, ""},
			{"POST", "/admin/sso", admins, ""},
			{"POST", "/admin/sso/test", admins, ""},
			{"POST", "/admin/sso/require", admins, ""},
			{"POST", "/admin/sso/optional", admins, ""},
			{"POST", "/admin/sso/remove", admins, ""},
			{"POST", "/admin/sso/identities/{linked}/release", admins, ""},
		},
		api: []route{
			{"GET", "/tenants/me/sso", overseers, ""},
			{"PUT", "/tenants/me/sso", admins, ""},
			{"PATCH", "/tenants/me/sso", admins, `{"required":true}`},
			{"DELETE", "/tenants/me/sso", admins, ""},
			{"GET", "/tenants/me/sso/identities", overseers, ""},
			{"DELETE", "/tenants/me/sso/identities/{linked}", admins, ""},
		},
	}
}
