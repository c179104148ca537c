package e2e

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

func TestThePagesKeepUpWithASinkAndWithAVerification(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() || r.Header.Get("Authorization") != "Bearer hunter2" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer collector.Close()
	curfew := harness.Start(t, func(c *server.Config) { c.AllowedNetworks = []string{"127.0.0.1/32"} })
	admin := curfew.Workspace("acme")
	admin.Submit("/admin/settings/sink", "sink_url", collector.URL, "headers", "Authorization: Bearer hunter2")
	admin.Submit("/admin/settings/sink", "sink_url", collector.URL, "headers", "")
	harness.Eventually(t, "the sink to catch up", func() bool {
		return harness.Decode[struct{ Sink struct{ Behind int } }](admin.Get("/tenants/me/audit/sink")).Sink.Behind == 0
	})

	page := newTab(t, curfew).signIn(admin.Account.Handle).open("/admin/settings")
	page.fill("headers", "no colon").press("button", "Set the sink").MustElementR("#sink", "the header Authorization")
	down.Store(true)
	admin.Create("/tenants/me/groups", `{"name":"late"}`)
	page.MustElementR("#sink", "HTTP 503")

	curfew.Clock.Advance(3 * time.Minute)
	admin.Page("/notifications/bell", "has taken no events since")
	page.open("/admin/audit").MustElementR("#verification", "has taken no events since")
	_, err := curfew.DB.Exec(t.Context(), "DELETE FROM audit_events WHERE action = 'group.create'")
	must(t, err)
	page.press("button", "Verify now").MustElementR("#verification", "does not verify")
}
