package mcp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"testing"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/knowledge"
	"github.com/curfew/curfew/internal/knowledge/endpoint"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const diskRunbook = "# Disk full\n\n## Mitigation\n\nDelete old <journal> files.\n"

// library is the workspace acme, with an endpoint.
type library struct {
	*harness.Curfew
	admin    *harness.Client
	endpoint endpoint.Endpoint
	key      string
}

func emptyLibrary(t testing.TB, options ...harness.Option) library {
	l := library{Curfew: harness.Start(t, options...)}
	l.admin = l.Workspace("acme")
	l.endpoint, l.key = newEndpoint(l.admin, "Cursor")
	return l
}

func newLibrary(t *testing.T, options ...harness.Option) library {
	t.Parallel()
	l := emptyLibrary(t, options...)
	l.put("node/disk.md", diskRunbook).Want(http.StatusCreated)
	return l
}

func rateLimit(perSecond int) harness.Option {
	return func(c *server.Config) { c.MCPRateLimit = perSecond }
}

func newEndpoint(admin *harness.Client, name string) (endpoint.Endpoint, string) {
	made := harness.Decode[struct {
		Endpoint endpoint.Endpoint
		Key      string `json:"api_key"`
	}](admin.Create("/tenants/me/mcp", `{"name": "`+name+`"}`))
	return made.Endpoint, made.Key
}

func (l library) put(path, text string) harness.Response {
	return l.admin.Do(http.MethodPut, "/tenants/me/documents/"+(&url.URL{Path: path}).EscapedPath(), text)
}

func toolCall(id int, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": "tools/call", "params": {"name": "search_knowledge", `+
		`"arguments": %s}}`, id, arguments)
}

// call sends no Accept header and no handshake, as someone with curl would.
func (l library) call(key, arguments string) harness.Response {
	return l.WithToken(key).Do(http.MethodPost, "/mcp/acme", toolCall(1, arguments))
}

type results struct{ Results []knowledge.Result }

type toolAnswer struct {
	Result struct {
		IsError           bool
		StructuredContent json.RawMessage
		Content           []struct{ Text string }
	}
}

func (l library) analytics(query string) endpoint.Analytics {
	return harness.Decode[endpoint.Analytics](l.admin.Get("/tenants/me/mcp/analytics" + query))
}
