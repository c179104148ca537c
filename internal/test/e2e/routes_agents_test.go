package e2e

import (
	"net/http"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func agentsArea() area {
	return area{
		furnish: func(v *victim) {
			v.admin.Grant(v.admin, mark, "developer", "default", "1h")
			opened := harness.Decode[agent.Opened](v.admin.Create("/me/agent-sessions", `{"name":"zzvictim"}`))
			v.ids["agent"] = opened.Session.ID.String()
			harness.Eventually(v.t, "a write that waits", func() bool {
				v.curfew.WithToken(opened.Token).Do(http.MethodPost, "/mcp/"+mark+"/agent",
					`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`+
						`{"name":"apply","arguments":{"manifest":"{apiVersion: v1, kind: ConfigMap, metadata: {name: zzvictim}}"}}}`).
					Want(http.StatusOK)
				return firstID.MatchString(v.admin.Get("/me/approvals").Body)
			})
			v.keep("approval", v.admin.Get("/me/approvals"))
		},
		pages: []route{
			{"GET", "/oauth/authorize", signedIn, ""},
			{"POST", "/oauth/authorize", signedIn, ""},
			{"GET", "/account/agents", signedIn, ""},
			{"POST", "/account/agents", signedIn, "name=mine&grant_ids={grant}"},
			{"GET", "/account/agents/{agent}", signedIn, ""},
			{"POST", "/account/agents/{agent}/revoke", signedIn, ""},
			{"GET", "/account/agents/{agent}/undo", signedIn, ""},
			{"POST", "/account/agents/{agent}/undo", signedIn, ""},
			{"GET", "/admin/agents/{agent}/undo", admins, ""},
			{"POST", "/admin/agents/{agent}/undo", admins, ""},
			{"GET", "/approvals/{approval}", signedIn, ""},
			{"POST", "/approvals/{approval}/approve", signedIn, ""},
			{"POST", "/approvals/{approval}/deny", signedIn, ""},
			{"GET", "/admin/agents", overseers, ""},
			{"GET", "/admin/agents/{agent}", overseers, ""},
			{"POST", "/admin/agents/{agent}/revoke", admins, ""},
			{"GET", "/admin/people/{bot}/agents", overseers, ""},
			{"POST", "/admin/people/{bot}/agents", admins, "name=mine"},
		},
		api: []route{
			{"GET", "/.well-known/oauth-authorization-server", everyone, ""},
			{"GET", "/.well-known/oauth-protected-resource/mcp/:slug/agent", everyone, ""},
			{"GET", "/.well-known/oauth-protected-resource/mcp/:slug/agent/", everyone, ""},
			{"POST", "/mcp/:slug/agent/", keyed, ""},
			{"GET", "/mcp/:slug/agent/", keyed, ""},
			{"DELETE", "/mcp/:slug/agent/", keyed, ""},
			{"POST", "/oauth/register", everyone, ""},
			{"POST", "/oauth/token", everyone, ""},
			{"POST", "/mcp/:slug/agent", keyed, ""},
			{"GET", "/mcp/:slug/agent", keyed, ""},
			{"DELETE", "/mcp/:slug/agent", keyed, ""},
			{"POST", "/me/agent-sessions", signedIn, `{"name":"mine","grant_ids":["{grant}"]}`},
			{"GET", "/me/agent-sessions", signedIn, ""},
			{"GET", "/me/agent-sessions/{agent}", signedIn, ""},
			{"DELETE", "/me/agent-sessions/{agent}", signedIn, ""},
			{"GET", "/me/agent-sessions/{agent}/changes", signedIn, ""},
			{"POST", "/me/agent-sessions/{agent}/undo", signedIn, ""},
			{"GET", "/tenants/me/agent-sessions/{agent}/changes", overseers, ""},
			{"POST", "/tenants/me/agent-sessions/{agent}/undo", admins, ""},
			{"GET", "/me/approvals", signedIn, ""},
			{"GET", "/me/approvals/{approval}", signedIn, ""},
			{"POST", "/me/approvals/{approval}/deny", signedIn, ""},
			{"GET", "/tenants/me/agent-sessions", overseers, ""},
			{"GET", "/tenants/me/agent-sessions/{agent}", overseers, ""},
			{"DELETE", "/tenants/me/agent-sessions/{agent}", admins, ""},
			{"POST", "/tenants/me/accounts/{bot}/agent-sessions", admins, `{"name":"mine"}`},
			{"GET", "/tenants/me/accounts/{person}/agent-sessions", overseers, ""},
			{"DELETE", "/tenants/me/accounts/{person}/agent-sessions/{agent}", admins, ""},
		},
	}
}
