package mcp_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/handlers/mcp"
	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestAPanicOnTheAgentURLFailsThatCallAlone(t *testing.T) {
	l, routes := newLibrary(t), echo.New()
	token := harness.Decode[agent.Opened](l.admin.Create("/me/agent-sessions", `{"name": "Helper"}`)).Token
	// With no documents service, a search panics.
	(&mcp.Agent{
		Site: mcp.Site{Log: slog.New(slog.DiscardHandler), Now: time.Now}, Sessions: &agent.Service{DB: l.DB},
	}).Mount(routes)

	batch := "[" + toolCall(1, `{"query": "disk"}`) + "," +
		strings.Replace(toolCall(2, "{}"), "search_knowledge", "list_clusters", 1) + "]"
	request, answer := httptest.NewRequest(http.MethodPost, "/mcp/acme/agent",
		strings.NewReader(batch)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	routes.ServeHTTP(answer, request)
	if said := answer.Body.String(); !strings.Contains(said, `"id":1,"error":{"code":-32603`) ||
		!strings.Contains(said, "no live grant") {
		t.Errorf("got %d %s", answer.Code, said)
	}
}
