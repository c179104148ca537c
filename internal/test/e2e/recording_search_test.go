package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestAnAuditorFindsARecordingByAWordAndLandsOnItsLine(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	world.RecordShell(t.Context(), &recording.Service{DB: curfew.DB, Keys: curfew.Keys}, admin.Actor, curfew.Clock.Now(),
		strings.Repeat("noise\r\n", 1500), "$ drop table quokka\r\n", strings.Repeat("noise\r\n", 100))
	admin.Get("/tenants/me/recordings?q=quokka").Want(http.StatusOK, `"line":1500`)

	b := newTab(t, curfew).signIn(admin.Account.Email).open("/admin/audit/recordings")
	b.fill("account", "nobody").press("button", "Filter").sees("main", "No recording matches")
	b.open("/admin/audit/recordings").fill("q", "--").press("button", "Filter").sees("main", "at least one word")
	b.fill("q", "Quokka").press("button", "Filter").press("a", "drop table quokka").sees(":target", "drop table quokka")
	world.Equal(t, "the line is in view", b.MustEval(`() => {
		const top = document.querySelector(":target").getBoundingClientRect().top;
		return top > 60 && top < innerHeight;
	}`).Bool(), true)
	b.press("a", "Earlier lines").fill("q", "table drop").press("button", "Find").press("a", "drop table quokka").
		sees(":target", "drop table quokka")
	world.Equal(t, "searches audited", len(admin.Events(audit.RecordingSearch)), 2)
}
