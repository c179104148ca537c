//go:build interop

package mcp_test

import (
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/agents/agent"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/tools"
)

// target is an MCP URL that has search_knowledge, and a token for it.
type target struct{ name, path, token string }

func interopTargets(l library) []target {
	opened := harness.Decode[agent.Opened](l.admin.Create("/me/agent-sessions", `{"name": "Inspector"}`))
	return []target{{"knowledge", "/mcp/acme", l.key}, {"agent", "/mcp/acme/agent", opened.Token}}
}

func TestInterop(t *testing.T) {
	programs, err := tools.FindMCP(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	run := func(t *testing.T, want, program string, arguments ...string) {
		t.Helper()
		command := exec.CommandContext(t.Context(), program, arguments...)
		command.Dir = t.TempDir()
		command.Env = append(append(os.Environ(), programs.Env...), "HOME="+command.Dir)
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("want %q: %v\n%s", want, err, output)
		}
	}
	// The conformance suite cannot send a header, so it calls through a proxy that adds one, as an ingress might.
	proxy := httptest.NewUnstartedServer(nil)
	l := newLibrary(t, func(c *server.Config) { c.PublicURL = "http://" + proxy.Listener.Addr().String() })
	targets := interopTargets(l)
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", l.Addr
		for _, target := range targets {
			if r.In.URL.Path == target.path {
				r.Out.Header.Set("Authorization", "Bearer "+target.token)
			}
		}
	}}
	proxy.Start()
	defer proxy.Close()

	for _, target := range targets {
		for _, era := range []string{"legacy", "modern"} {
			t.Run(target.name+"/inspector/"+era, func(t *testing.T) {
				connect := []string{
					"--cli", "http://" + l.Addr + target.path, "--transport", "http",
					"--header", "Authorization: Bearer " + target.token,
					"--stored-auth-only", "--protocol-era", era, "--format", "json", "--method",
				}
				run(t, "outputSchema", programs.Inspector, append(connect, "tools/list")...)
				run(t, "node/disk.md", programs.Inspector,
					append(connect, "tools/call", "--tool-name", "search_knowledge", "--tool-arg", "query=journal", "top_k=3")...)
				if target.name == "agent" {
					run(t, "rollout_restart", programs.Inspector, append(connect, "tools/list")...)
					run(t, "Acting for: admin@acme.example", programs.Inspector,
						append(connect, "tools/call", "--tool-name", "whoami")...)
				}
			})
		}
		for _, scenario := range []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection"} {
			t.Run(target.name+"/conformance/"+scenario, func(t *testing.T) {
				run(t, ", 0 failed", programs.Conformance, "server", "--url", proxy.URL+target.path, "--scenario", scenario)
			})
		}
	}
}
