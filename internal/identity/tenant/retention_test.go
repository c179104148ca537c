package tenant_test

import (
	"os"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestNoRunOfChangesLowersARetentionInLessThanAWeek(t *testing.T) {
	w := world.New(t)
	tenants := &tenant.Service{DB: w.DB, Mail: &mail.Service{}}
	for _, step := range []struct{ after, set, inForce, waiting int }{
		{0, 100, 400, 1}, {6, 1, 400, 1}, {6, 1, 400, 1}, {0, 400, 400, 0}, // cancelled
		{0, 30, 400, 1}, {3, 60, 400, 1}, {4, 60, 60, 0}, {0, 10, 60, 1}, {1, 90, 90, 0},
	} {
		w.Pass(time.Duration(step.after) * input.Day)
		world.Must(tenants.Configure(w.Ctx, w.Admin, w.Now, tenant.Settings{AuditRetentionDays: &step.set}))
		kept := world.Must(tenant.InForce(w.Ctx, w.DB, w.Admin.TenantID, w.Now))
		waiting := world.Must(tenant.Lowerings(w.Ctx, w.DB, w.Admin.TenantID, w.Now))
		if int(kept.Events/input.Day) != step.inForce || len(waiting) != step.waiting || kept.Recordings != 90*input.Day {
			t.Fatalf("after %+v: %v, with %+v", step, kept, waiting)
		}
	}
}
