package mcp_test

import (
	"net/http"
	"testing"

	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/grants/role"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestAnAgentIsToldOfEveryBuiltInRole(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	opened := harness.Decode[agent.Opened](admin.Create("/me/agent-sessions", `{"name": "Helper"}`))
	tools := curfew.WithToken(opened.Token).
		Do(http.MethodPost, "/mcp/acme/agent", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`)
	roles := harness.Decode[struct{ Roles []role.Role }](admin.Get("/tenants/me/roles")).Roles
	if len(roles) == 0 {
		t.Fatal("the workspace has no roles")
	}
	for _, builtIn := range roles {
		tools.Want(http.StatusOK, " "+builtIn.Name)
	}
}
