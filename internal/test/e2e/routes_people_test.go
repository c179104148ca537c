package e2e

import (
	"net/http"
)

func peopleArea() area {
	return area{
		furnish: func(v *victim) {
			v.ids["person"] = v.admin.Account.ID.String()
			v.create("bot", "/tenants/me/accounts", `{"kind":"bot","name":"zzvictim"}`)
			v.create("bot-token", "/tenants/me/accounts/{bot}/tokens", "")
			v.create("trust", "/tenants/me/accounts/{bot}/trusts", `{"issuer":"https://ci.invalid","claims":{"sub":"zzvictim"}}`)
			v.create("invite", "/tenants/me/invites", `{"email":"zzvictim@example.com","role":"admin"}`)
			v.create("group", "/tenants/me/groups", `{"name":"zzvictim"}`)
			v.admin.Do(http.MethodPut, v.fill("/tenants/me/groups/{group}/members/{bot}"), "").Want(http.StatusNoContent)
		},
		pages: []route{
			{"POST", "/login/factor", keyed, ""},
			{"GET", "/account/factors", signedIn, ""},
			{"GET", "/account/factors/totp", signedIn, ""},
			{"POST", "/account/factors/totp", signedIn, ""},
			{"POST", "/account/factors/totp/confirm", signedIn, ""},
			{"POST", "/account/factors/totp/remove", signedIn, ""},
			{"POST", "/account/factors/passkeys", keyed, ""}, // besides a sign-in, it takes a passkey
			{"POST", "/account/factors/passkeys/{person}/remove", signedIn, ""},
			{"POST", "/account/factors/recovery-codes", signedIn, ""},
			{"POST", "/admin/people/{bot}/factors/reset", admins, ""},
			{"GET", "/forgot", everyone, ""},
			{"POST", "/forgot", everyone, ""},
			{"GET", "/invite/:token", everyone, ""},
			{"POST", "/invite/:token", everyone, ""},
			{"GET", "/unsubscribe/:token", everyone, ""},
			{"POST", "/unsubscribe/:token", everyone, ""},
			{"GET", "/admin/people", overseers, ""},
			{"POST", "/admin/people", admins, ""},
			{"GET", "/admin/people/{bot}", overseers, ""},
			{"POST", "/admin/people/{bot}", admins, "role=admin"},
			{"POST", "/admin/people/{bot}/disable", admins, ""},
			{"POST", "/admin/people/{bot}/enable", admins, ""},
			{"POST", "/admin/people/{bot}/delete", admins, ""},
			{"POST", "/admin/people/{bot}/kubeconfig", admins, ""},
			{"POST", "/admin/people/{bot}/tokens", admins, ""},
			{"POST", "/admin/people/{bot}/tokens/revoke", admins, ""},
			{"POST", "/admin/people/{bot}/tokens/{bot-token}/revoke", admins, ""},
			{"POST", "/admin/people/{person}/password-link", admins, ""},
			{"POST", "/admin/people/{bot}/trusts", admins, "issuer=https://ci.invalid&claims=sub%3Da"},
			{"POST", "/admin/people/{bot}/trusts/{trust}/delete", admins, ""},
			{"GET", "/admin/invites", overseers, ""},
			{"POST", "/admin/invites", admins, ""},
			{"POST", "/admin/invites/{invite}/resend", admins, ""},
			{"POST", "/admin/invites/{invite}/withdraw", admins, ""},
			{"GET", "/admin/groups", overseers, ""},
			{"POST", "/admin/groups", admins, ""},
			{"GET", "/admin/groups/{group}", overseers, ""},
			{"POST", "/admin/groups/{group}/delete", admins, ""},
			{"POST", "/admin/groups/{group}/schedule", admins, ""},
			{"POST", "/admin/groups/{group}/schedule/delete", admins, ""},
			{"POST", "/admin/groups/{group}/members", admins, "account_id=admin@other.example"},
			{"POST", "/admin/groups/{group}/members/{bot}/remove", admins, ""},
			{"POST", "/admin/settings/test-email", admins, ""},
		},
		api: []route{
			{"POST", "/auth/invites/accept", everyone, ""},
			{"POST", "/auth/password/forgot", everyone, ""},
			{"GET", "/tenants/me/accounts", overseers, ""},
			{"POST", "/tenants/me/accounts", admins, ""},
			{"GET", "/tenants/me/accounts/{bot}", overseers, ""},
			{"PATCH", "/tenants/me/accounts/{bot}", admins, `{"role":"admin"}`},
			{"DELETE", "/tenants/me/accounts/{bot}", admins, ""},
			{"GET", "/tenants/me/accounts/{person}/grants", overseers, ""},
			{"POST", "/tenants/me/accounts/{person}/password-link", admins, ""},
			{"POST", "/tenants/me/accounts/{bot}/kubeconfig", admins, ""},
			{"GET", "/tenants/me/accounts/{bot}/tokens", overseers, ""},
			{"POST", "/tenants/me/accounts/{bot}/tokens", admins, ""},
			{"DELETE", "/tenants/me/accounts/{bot}/tokens", admins, ""},
			{"DELETE", "/tenants/me/accounts/{bot}/tokens/{bot-token}", admins, ""},
			{"GET", "/me/factors", signedIn, ""},
			{"POST", "/me/totp", signedIn, ""},
			{"POST", "/me/totp/confirm", signedIn, ""},
			{"POST", "/me/totp/remove", signedIn, ""},
			{"POST", "/me/recovery-codes", signedIn, ""},
			{"DELETE", "/tenants/me/accounts/{bot}/factors", admins, ""},
			{"POST", "/auth/oidc", everyone, ""},
			{"GET", "/tenants/me/accounts/{bot}/trusts", overseers, ""},
			{"POST", "/tenants/me/accounts/{bot}/trusts", admins, `{"issuer":"https://ci.invalid","claims":{"sub":"a"}}`},
			{"DELETE", "/tenants/me/accounts/{bot}/trusts/{trust}", admins, ""},
			{"GET", "/tenants/me/invites", overseers, ""},
			{"POST", "/tenants/me/invites", admins, ""},
			{"POST", "/tenants/me/invites/{invite}/resend", admins, ""},
			{"DELETE", "/tenants/me/invites/{invite}", admins, ""},
			{"GET", "/tenants/me/groups", overseers, ""},
			{"POST", "/tenants/me/groups", admins, ""},
			{"GET", "/tenants/me/groups/{group}", overseers, ""},
			{"DELETE", "/tenants/me/groups/{group}", admins, ""},
			{"GET", "/tenants/me/groups/{group}/schedule", overseers, ""},
			{"PUT", "/tenants/me/groups/{group}/schedule", admins, "{}"},
			{"DELETE", "/tenants/me/groups/{group}/schedule", admins, ""},
			{"GET", "/tenants/me/groups/{group}/members", overseers, ""},
			{"PUT", "/tenants/me/groups/{group}/members/{person}", admins, ""},
			{"DELETE", "/tenants/me/groups/{group}/members/{bot}", admins, ""},
			{"GET", "/tenants/me/email", overseers, ""},
			{"POST", "/tenants/me/email/test", admins, ""},
		},
	}
}
