package report_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/grants/rule"
	"github.com/curfew/curfew/internal/identity/account"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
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
	mayTake(w, w.Group("pay", ana), "pay")
	for _, step := range []time.Duration{2, 9, 3, 1, 5} {
		w.Pass(step * input.Day)
		disabled := !world.Must(account.Load(w.Ctx, w.DB, ana.TenantID, ana.ID)).Disabled
		world.Must(w.Accounts.Update(w.Ctx, w.Admin, w.Now, ana.ID, account.Changes{Disabled: &disabled}))
	}
	listed, eligible := dayByDay(w, began, 22)
	world.Equal(t, "her grant, day by day", listed, "1100000000011101111100")
	world.Equal(t, "her rule, day by day", eligible, listed)
}

func TestSomeoneWhomTheFileNamedIsListedOnlyFromTheDayThatTheyJoined(t *testing.T) {
	w := world.New(t)
	expected := actor.Actor{ID: world.Must(w.Accounts.CreatePending(w.Ctx, w.Admin, w.Now, "ana@acme.example"))}
	w.Grant(expected, "30d")
	mayTake(w, w.Group("pay", expected), "pay")
	began := w.Now
	w.Pass(2 * input.Day)
	w.Person("ana", actor.Member)
	listed, eligible := dayByDay(w, began, 4)
	world.Equal(t, "her grant, day by day", listed, "0011")
	world.Equal(t, "her rule, day by day", eligible, listed)
}

// dayByDay gives, for each of some days, how many held a grant and how many could take one.
func dayByDay(w *world.World, began time.Time, days time.Duration) (listed, eligible string) {
	reports := &report.Service{DB: w.DB}
	for day := range days {
		since := began.Add(day * input.Day)
		question := report.Question{Since: since, Until: since.Add(input.Day)}
		listed += fmt.Sprint(len(world.Must(reports.Access(w.Ctx, w.Admin, question, paging.Request{})).Items))
		eligible += fmt.Sprint(len(world.Must(reports.Eligibility(w.Ctx, w.Admin, question)).Eligible))
	}
	return listed, eligible
}

func mayTake(w *world.World, groupID uuid.UUID, namespace string) {
	world.Must((&rule.Service{DB: w.DB}).Create(w.Ctx, w.Admin, w.Now, rule.Draft{
		GroupID: groupID, Cluster: "prod", Role: "viewer", Namespace: namespace, AtOnce: "1h", PerDay: "1h",
	}))
}

func TestALongListOfWhoCouldTakeSaysThatItIsCutAndItsFileIsWhole(t *testing.T) {
	w := world.New(t)
	var people []actor.Actor
	for i := range 71 {
		people = append(people, w.Person(fmt.Sprint("person", i), actor.Member))
	}
	everyone := w.Group("everyone", people...)
	for i := range 71 { // which makes more lines than one batch holds
		mayTake(w, everyone, fmt.Sprint("team-", i))
	}
	reports, question := &report.Service{DB: w.DB}, report.Question{Since: w.Now, Until: w.Now.Add(time.Hour)}
	shown := world.Must(reports.Eligibility(w.Ctx, w.Admin, question))
	world.Equal(t, "shown", fmt.Sprint(len(shown.Eligible), shown.Truncated), "500 true")

	var file strings.Builder
	w.Do(world.Must(reports.EligibleCSV(w.Ctx, w.Admin, question)).Write(&file))
	lines := slices.Sorted(strings.Lines(file.String()))
	world.Equal(t, "lines", len(lines), 1+71*71)
	world.Equal(t, "different lines", len(slices.Compact(lines)), 1+71*71)
	_, err := reports.EligibleCSV(w.Ctx, people[0], question)
	w.Refused(err, fault.Forbidden)
}
