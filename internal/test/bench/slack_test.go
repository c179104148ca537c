package bench

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/slackmock"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

// BenchmarkSlackNotices has 500 of 10,000 people's notices fall due together, just after Slack was connected. Run it
// with -benchtime 1x.
func BenchmarkSlackNotices(b *testing.B) {
	slack := slackmock.Start()
	defer slack.Close()
	curfew := harness.Start(b, slack.Configure)
	admin := curfew.Workspace("acme")
	world.AddCluster(b, curfew.DB, admin.Account.TenantID, "prod")
	for n := 1; n < 10_000; n++ {
		slack.AddUser(fmt.Sprintf("p%d@acme.example", n), false)
	}
	execute(b, curfew,
		`INSERT INTO accounts (id, tenant_id, kind, email, name, role, created_at)
		 SELECT gen_random_uuid(), t.id, 'person', 'p' || n || '@acme.example', 'Person ' || n, 'member', now()
		 FROM tenants t, generate_series(1, 9999) n`,
		`INSERT INTO grants (id, tenant_id, account_id, cluster_id, role_id, namespace, starts_at, ends_at, email_at, reason)
		 SELECT gen_random_uuid(), tenant_id, account_id, cluster_id, role_id, 'apps',
		     ends_at - '8 hours'::interval, ends_at, ends_at - '2 hours'::interval, ''
		 FROM (SELECT a.tenant_id, a.id AS account_id, c.id AS cluster_id, r.id AS role_id,
		           now() + CASE WHEN row_number() OVER (ORDER BY a.id) <= 500 THEN 2 ELSE 7 END * interval '1 hour' AS ends_at
		       FROM accounts a, clusters c, roles r WHERE a.role = 'member' AND r.name = 'developer') ending`,
		`ANALYZE`)
	for b.Loop() {
		admin.Do(http.MethodPut, "/tenants/me/slack", slackmock.Setting).Want(http.StatusOK)
		for deadline := time.Now().Add(5 * time.Minute); len(slack.Messages("")) < 500 && time.Now().Before(deadline); {
			time.Sleep(250 * time.Millisecond)
		}
	}
	told := map[string]bool{}
	for _, m := range slack.Messages("") {
		told[m.To] = true
	}
	if sent := len(slack.Messages("")); sent != 500 || len(told) != 500 || slack.Refusals() != nil {
		b.Fatalf("%d messages went to %d people, and Slack refused %v", sent, len(told), slack.Refusals())
	}
}
