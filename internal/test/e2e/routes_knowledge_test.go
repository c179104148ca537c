package e2e

import "net/http"

func knowledgeArea() area {
	return area{
		furnish: func(v *victim) {
			v.ids["slug"], v.ids["document"] = mark, "notes.md"
			v.admin.Do(http.MethodPut, "/tenants/me/documents/notes.md", "# Notes\n\nThe zzvictim runbook.").
				Want(http.StatusCreated)
			v.create("endpoint", "/tenants/me/mcp", `{"name":"zzvictim"}`)
			v.create("source", "/tenants/me/sources", `{"name":"zzvictim","git_url":"https://localhost:1/none.git"}`)
		},
		pages: []route{
			{"GET", "/knowledge?q=runbook", signedIn, ""},
			{"GET", "/knowledge/document?path={document}", signedIn, ""},
			{"POST", "/knowledge/document/delete", admins, "path={document}"},
			{"GET", "/knowledge/delete?name=notes", admins, ""},
			{"GET", "/knowledge/upload", admins, ""},
			{"POST", "/knowledge/upload", admins, ""},
			{"GET", "/admin/sources", overseers, ""},
			{"GET", "/admin/sources/new", overseers, ""},
			{"POST", "/admin/sources", admins, ""},
			{"GET", "/admin/sources/{source}", overseers, ""},
			{"GET", "/admin/sources/{source}/edit", overseers, ""},
			{"POST", "/admin/sources/{source}", admins, "name=a&git_url=https://localhost:1/a.git"},
			{"POST", "/admin/sources/{source}/sync", admins, ""},
			{"POST", "/admin/sources/{source}/delete", admins, ""},
			{"GET", "/admin/mcp", overseers, ""},
			{"POST", "/admin/mcp", admins, ""},
			{"GET", "/admin/mcp/analytics", overseers, ""},
			{"GET", "/admin/mcp/{endpoint}", overseers, ""},
			{"POST", "/admin/mcp/{endpoint}", admins, "name=a"},
			{"POST", "/admin/mcp/{endpoint}/rotate", admins, ""},
			{"POST", "/admin/mcp/{endpoint}/disable", admins, ""},
			{"POST", "/admin/mcp/{endpoint}/enable", admins, ""},
			{"POST", "/admin/mcp/{endpoint}/delete", admins, ""},
			{"POST", "/admin/settings/mcp", admins, ""},
		},
		api: []route{
			{"GET", "/mcp/health", everyone, ""},
			{"GET", "/mcp/registry-manifest", everyone, ""},
			{"GET", "/mcp/:slug/", keyed, ""},
			{"POST", "/mcp/:slug/", keyed, "{}"},
			{"DELETE", "/mcp/:slug/", keyed, ""},
			{"GET", "/mcp/{slug}", keyed, ""},
			{"POST", "/mcp/{slug}", keyed, "{}"},
			{"DELETE", "/mcp/{slug}", keyed, ""},
			{"POST", "/agent/query", signedIn, `{"query":"runbook"}`},
			{"GET", "/documents", signedIn, ""},
			{"GET", "/documents/{document}", signedIn, ""},
			{"GET", "/tenants/me/documents", overseers, ""},
			{"DELETE", "/tenants/me/documents/{document}", admins, ""},
			{"PUT", "/tenants/me/documents/:path", admins, ""},
			{"GET", "/tenants/me/sources", overseers, ""},
			{"POST", "/tenants/me/sources", admins, ""},
			{"GET", "/tenants/me/sources/{source}", overseers, ""},
			{"PATCH", "/tenants/me/sources/{source}", admins, `{"name":"a"}`},
			{"POST", "/tenants/me/sources/{source}/sync", admins, ""},
			{"DELETE", "/tenants/me/sources/{source}", admins, ""},
			{"GET", "/tenants/me/mcp", overseers, ""},
			{"POST", "/tenants/me/mcp", admins, ""},
			{"POST", "/tenants/me/mcp/rotate-key", admins, `{"endpoint_id":"{endpoint}"}`},
			{"PATCH", "/tenants/me/mcp/{endpoint}", admins, `{"name":"a"}`},
			{"DELETE", "/tenants/me/mcp/{endpoint}", admins, ""},
			{"GET", "/tenants/me/mcp/analytics", overseers, ""},
			{"GET", "/tenants/me/mcp/analytics/days", overseers, ""},
			{"GET", "/tenants/me/mcp/quota", overseers, ""},
			{"PUT", "/tenants/me/mcp/quota", admins, ""},
		},
	}
}
