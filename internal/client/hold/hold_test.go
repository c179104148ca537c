package hold_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/client/apiclient"
	"github.com/curfew/curfew/internal/client/hold"
	"github.com/curfew/curfew/internal/identity/group"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/request"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// run holds viewer a minute at a time until an approver is asked, and gives what it said.
func run(
	t *testing.T, curfew *harness.Curfew, session *apiclient.Session, changes ...func(*hold.Holder),
) (said string) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	say := func(format string, args ...any) { said += fmt.Sprintf(format, args...) + "\n" }
	holder := world.Must(hold.New(ctx, session, hold.Terminal{
		Say: say, Warn: say, Clock: time.Time.String, Changed: func(context.Context) {},
		Describe:    func(cluster, _, _ string) string { return cluster },
		SayWhoHasIt: func(request.Request) { stop() },
		Sleep: func(ctx context.Context, d time.Duration) error {
			curfew.Clock.Advance(d)
			return ctx.Err()
		},
		Ask: func(ctx context.Context, draft request.Draft) (request.Request, error) {
			asked, err := apiclient.Send[struct{ Request request.Request }](ctx, session, http.MethodPost, "/me/requests", draft)
			return asked.Request, err
		},
	}, request.Draft{Cluster: "prod", Role: "viewer", Namespace: "apps", Duration: "1m", Reason: "a release"}))
	for _, change := range changes {
		change(holder)
	}
	if err := holder.Take(ctx); err != nil {
		t.Fatal(err)
	}
	holder.Renew(ctx)
	holder.GiveBack(t.Context())
	return said
}

func TestARunIsRenewedWithNoGapUntilTheDaysTimeIsSpent(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	world.AddCluster(t, curfew.DB, admin.Account.TenantID, "prod")
	admin.Do(http.MethodPost, "/tenants/me/config", `{groups: [{name: team, members: [admin@acme.example]}], rules: [
  {name: r, group: team, cluster: prod, role: developer, namespace: apps, at_once: 1m, per_day: 3m}]}`).
		Want(http.StatusOK)

	said := run(t, curfew, apiclient.WithToken(&apiclient.Server{URL: curfew.URL()}, admin.Bearer()))
	if strings.Count(said, "renewed prod") != 2 || strings.Contains(said, "ended") ||
		!strings.Contains(said, "an approver has been asked") || !strings.Contains(said, "Withdrew") {
		t.Error(said)
	}
	admin.Get("/me/grants").Want(http.StatusOK, `"grants":[]`)
}

func TestAnApprovalThatComesBetweenTwoLooksIsToldAsARenewal(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	ana := admin.Colleague("ana@acme.example", actor.Member)
	world.AddCluster(t, curfew.DB, admin.Account.TenantID, "prod")
	admin.Do(http.MethodPost, "/tenants/me/config", `{groups: [{name: team, members: [ana@acme.example]}], rules: [
  {name: r, group: team, cluster: prod, role: developer, namespace: apps, at_once: 1m, per_day: 1m}]}`).
		Want(http.StatusOK)
	session := apiclient.WithToken(&apiclient.Server{URL: curfew.URL()}, ana.Bearer())
	said := run(t, curfew, session, func(h *hold.Holder) {
		stop := h.SayWhoHasIt
		h.SayWhoHasIt = func(first request.Request) {
			h.SayWhoHasIt = stop
			h.Changed = func(context.Context) { // the run has just read its request, and reads its grants next
				admin.Do(http.MethodPost, "/tenants/me/requests/"+first.ID.String()+"/approve", "{}").Want(http.StatusOK)
				h.Changed = func(context.Context) {}
			}
		}
	})
	if strings.Count(said, "renewed prod") != 1 {
		t.Error(said)
	}
}

func TestARunIsRenewedAcrossTheGapBeforeAMembershipBegins(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	world.AddCluster(t, curfew.DB, admin.Account.TenantID, "prod")
	admin.Do(http.MethodPost, "/tenants/me/config", `{groups: [{name: team, members: [admin@acme.example]}, {name: later}],
  rules: [{name: r, group: team, cluster: prod, role: developer, namespace: apps, at_once: 1m, per_day: 3m}],
  grants: [{name: g, group: later, cluster: prod, role: viewer, namespace: apps, permanent: true}]}`).
		Want(http.StatusOK)
	session := apiclient.WithToken(&apiclient.Server{URL: curfew.URL()}, admin.Bearer())
	byName := world.Must(apiclient.Get[struct{ Groups []group.Group }](t.Context(), session, "/tenants/me/groups"))
	later := byName.Groups[0]
	admin.Do(http.MethodPut, fmt.Sprintf("/tenants/me/groups/%s/members/%s", later.ID, admin.Account.ID),
		fmt.Sprintf(`{"starts_at": %q}`, curfew.Clock.Now().Add(time.Hour).Format(time.RFC3339)))
	admin.Get("/me/grants").Want(http.StatusOK, `"status":"scheduled"`)

	if said := run(t, curfew, session); strings.Count(said, "renewed prod") != 2 || strings.Contains(said, "taken away") {
		t.Error(said)
	}
}
