package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestAWideGrantServesAnAgentAndARecordedAttachThroughAConnector(t *testing.T) {
	t.Parallel()
	s, config := newConnectorScene(t, harness.Start(t))
	harness.Connect(t, config)
	s.admin.Do(http.MethodPatch, "/tenants/me", `{"shell_recording":"output"}`).Want(http.StatusOK)
	s.admin.Do(http.MethodPatch, s.clusterPath(), `{"labels":{"env":"prod"}}`).Want(http.StatusOK)
	s.admin.Create("/tenants/me/grants", `{"account_id":"`+s.ana.Account.ID.String()+`","cluster_selector":"env=prod",`+
		`"role":"developer","namespaces":["`+s.namespace+`*"],"duration":"8h"}`)
	s.awaitAllowed(s.pods)

	a := s.assistant(agent.Draft{Mode: "read"})
	a.does("list_clusters", `{}`, "prod", "developer")
	a.does("list_resources", `{"resource":"pods","namespace":"`+s.namespace+`"}`, "web")

	attach := s.command("attach", "-i", "web")
	attach.Stdin = strings.NewReader("echo at''tached; exit\n")
	wantWithin(t, "what attach printed", finish(attach).stdout, "attached")
	_, cast := s.recorded(1)
	cast.Want(http.StatusOK, "attached").Without("echo")
	s.admin.Get("/tenants/me/audit/access?cluster=prod&since=2020-01-01T00:00:00Z&until=2200-01-01T00:00:00Z").
		Want(http.StatusOK, "ana@acme.example", s.namespace+"*")

	askFor(s.ana, s.newAccess("admin", "1h"))
	l := newLaptop(t, "").as(s.curfew, s.admin)
	l.works(l.curfew("deny", "ana@acme.example", "--note", "Use staging"))
	s.ana.Get("/me/requests").Want(http.StatusOK, `"status":"denied"`, "Use staging")
}
