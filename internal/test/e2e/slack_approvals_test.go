package e2e

import (
	"net/http"
	"testing"

	"github.com/curfew/curfew/handlers/server"
	"github.com/curfew/curfew/internal/identity/scim"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/slackmock"
	"github.com/curfew/curfew/internal/test/testkit/world"
	"github.com/curfew/curfew/internal/workflow/request"
)

func TestSlackAsksAReviewerAndStopsNamingAnApproverWhomSCIMDeactivated(t *testing.T) {
	t.Parallel()
	slack := newSlack(t)
	curfew := harness.Start(t, slack.Configure)
	admin := curfew.Workspace("acme")
	world.AddCluster(t, curfew.DB, admin.Account.TenantID, "prod")
	ana, bo := admin.Colleague("ana@acme.example", actor.Member), admin.Colleague("bo@acme.example", actor.Member)
	slack.connect(admin)
	admin.Do(http.MethodPost, "/tenants/me/config", `
groups: [{name: team, members: [ana@acme.example]}, {name: leads, members: [bo@acme.example]}]
rules: [{name: a, group: team, cluster: prod, role: developer, namespace: apps, approver_group: leads, approvals: 2}]`).
		Want(http.StatusOK)
	admin.Submit("/admin/reviews", "name", "First quarter", "length", "7d").Want(http.StatusSeeOther)
	asked := askFor(ana, request.Draft{Cluster: "prod", Role: "developer", Namespace: "apps", Duration: "1h", Reason: "x"})
	decide(bo, asked, "approve", "").Want(http.StatusOK)
	slack.await(slackmock.Channel, "Approved so far by bo@acme.example")
	directory := curfew.WithToken(harness.Decode[scim.Connection](admin.Create("/tenants/me/scim/token", "")).Token)
	directory.Do(http.MethodPatch, "/scim/v2/acme/Users/"+bo.Account.ID.String(),
		`{"Operations":[{"op":"Replace","path":"active","value":"False"}]}`).Want(http.StatusOK)

	wantText(t, "the reviewer's link", slack.await(slack.users[admin], "Access to review: First quarter").Link(),
		curfew.URL()+"/reviews?tenant=acme")
	slack.await(slackmock.Channel, "It needs 2 approvals")
}

func TestAClickWhileTheDatabaseIsAwayIsToldThatItDidNothing(t *testing.T) {
	t.Parallel()
	slack := newSlack(t)
	var database *pgtest.Relay
	curfew := harness.Start(t, slack.Configure, func(c *server.Config) {
		database = pgtest.NewRelay(t, c.Storage.DatabaseURL)
		c.Storage.DatabaseURL = database.URL
	})
	t.Cleanup(database.Restore)
	admin := curfew.Workspace("acme")
	world.AddCluster(t, curfew.DB, admin.Account.TenantID, "prod")
	ana := admin.Colleague("ana@acme.example", actor.Member)
	slack.connect(admin, ana)
	askFor(ana, request.Draft{Cluster: "prod", Role: "viewer", Namespace: "apps", Duration: "1h", Reason: "Deploy"})
	posted := slack.await(slackmock.Channel, "Deploy")
	slack.link(admin, posted, "approve")

	database.Cut()
	must(t, slack.Click(slack.users[admin], posted, "approve", ""))
	slack.await(slack.users[admin], "database")
}
