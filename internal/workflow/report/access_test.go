package report_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/report"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestEnablingSomeoneDoesNotListThemForTheDaysThatTheyWereDisabled(t *testing.T) {
	w := world.New(t)
	ana, began := w.Person("ana", actor.Member), w.Now
	w.Grant(ana, "30d")
	for _, step := range []time.Duration{2, 9, 3, 1, 5} {
		w.Pass(step * input.Day)
		disabled := !world.Must(account.Load(w.Ctx, w.DB, ana.TenantID, ana.ID)).Disabled
		world.Must(w.Accounts.Update(w.Ctx, w.Admin, w.Now, ana.ID, account.Changes{Disabled: &disabled}))
	}
	listed := ""
	for day := range time.Duration(22) {
		since := began.Add(day * input.Day)
		page := world.Must((&report.Service{DB: w.DB}).Access(w.Ctx, w.Admin,
			report.Question{Since: since, Until: since.Add(input.Day)}, paging.Request{}))
		listed += fmt.Sprint(len(page.Items))
	}
	if listed != "1100000000011101111100" {
		t.Errorf("day by day, she is listed %s", listed)
	}
}
