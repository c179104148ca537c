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
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/request"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestARunIsRenewedWithNoGapUntilTheDaysTimeIsSpent(t *testing.T) {
	t.Parallel()
	curfew := harness.Start(t)
	admin := curfew.Workspace("acme")
	world.AddCluster(t, curfew.DB, admin.Account.TenantID, "prod")
	admin.Do(http.MethodPost, "/tenants/me/config", `{groups: [{name: team, members: [admin@acme.example]}], rules: [
  {name: r, group: team, cluster: prod, role: developer, namespace: apps, at_once: 1m, per_day: 3m}]}`).
		Want(http.StatusOK)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	session, said := apiclient.WithToken(&apiclient.Server{URL: curfew.URL()}, admin.Bearer()), ""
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
	if err := holder.Take(ctx); err != nil {
		t.Fatal(err)
	}
	holder.Renew(ctx)
	holder.GiveBack(t.Context())
	if strings.Count(said, "renewed prod") != 2 || strings.Contains(said, "ended") ||
		!strings.Contains(said, "an approver has been asked") || !strings.Contains(said, "Withdrew") {
		t.Error(said)
	}
	admin.Get("/me/grants").Want(http.StatusOK, `"grants":[]`)
}
