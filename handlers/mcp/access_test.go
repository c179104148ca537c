package mcp_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/gitserver"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestOnlyAWorkspacesOwnAdminsChangeItsKnowledge(t *testing.T) {
	repository := gitserver.New(t)
	l := newLibrary(t, func(c *server.Config) { c.AllowedNetworks, c.Roots = []string{"127.0.0.1"}, repository.Roots })
	made := l.admin.Create("/tenants/me/sources", fmt.Sprintf(`{"name": "ops", "git_url": %q}`, repository.URL))
	source := "/tenants/me/sources/" + harness.Decode[struct{ Source knowledge.Source }](made).Source.ID.String()
	endpoint := "/tenants/me/mcp/" + l.endpoint.ID.String()
	member, auditor := l.admin.Colleague("ana@acme.example",
		actor.Member), l.admin.Colleague("eva@acme.example", actor.Auditor)
	outsider := l.Workspace("globex")

	for _, change := range []struct{ method, path, body string }{
		{http.MethodDelete, "/tenants/me/documents/node/disk.md", ""},
		{http.MethodPatch, source, `{"name": "mine"}`},
		{http.MethodPost, source + "/sync", ""},
		{http.MethodDelete, source, ""},
		{http.MethodPatch, endpoint, `{"status": "disabled"}`},
		{http.MethodPost, "/tenants/me/mcp/rotate-key", fmt.Sprintf(`{"endpoint_id": "%s"}`, l.endpoint.ID)},
		{http.MethodDelete, endpoint, ""},
	} {
		member.Do(change.method, change.path, change.body).Want(http.StatusForbidden)
		auditor.Do(change.method, change.path, change.body).Want(http.StatusForbidden)
		outsider.Do(change.method, change.path, change.body).Want(http.StatusNotFound)
	}
	for _, path := range []string{source, "/documents/node/disk.md"} {
		auditor.Get(path)
		outsider.Do(http.MethodGet, path, "").Want(http.StatusNotFound)
	}
	for path, name := range map[string]string{
		"/documents": "disk.md", "/tenants/me/sources": `"ops"`, "/tenants/me/mcp": "Cursor",
	} {
		auditor.Get(path).Want(http.StatusOK, name)
		outsider.Get(path).Without(name)
	}
	outsider.Do(http.MethodPut, "/tenants/me/documents/node/disk.md", "Their own disk.").Want(http.StatusCreated)
	l.call(l.key, disk).Want(http.StatusOK, "journal").Without("Their own")
}
