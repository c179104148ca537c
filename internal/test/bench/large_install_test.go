package bench

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/workflow/noticemail"
)

func execute(b *testing.B, curfew *harness.Curfew, statements ...string) {
	for _, statement := range statements {
		_, err := curfew.DB.Exec(b.Context(), statement)
		must(b, err)
	}
}

func largeInstall(b *testing.B) (*harness.Curfew, *harness.Client) {
	curfew := harness.Start(b)
	admin := curfew.Workspace("acme")
	fill(b, curfew)
	return curfew, admin
}

// fill adds 10,000 people with ten live grants each: eight-hour, week-long and month-long ones in
// equal parts, at every stage of their lives. Those past their e-mail's moment have had it. There are 200
// groups of 50, and 20,000 requests of which 500 are pending.
func fill(b *testing.B, curfew *harness.Curfew) {
	execute(b, curfew,
		`INSERT INTO clusters (id, tenant_id, name, server, context, own_namespace, unverified_tls,
		    version, namespaces, checked_at, created_at)
		 SELECT gen_random_uuid(), t.id, 'c' || n, '', '', '', false, '', '{}', now(), now()
		 FROM tenants t, generate_series(0, 9) n`,
		`INSERT INTO accounts (id, tenant_id, kind, email, name, role, created_at)
		 SELECT gen_random_uuid(), t.id, 'person', 'p' || n || '@acme.example', 'Person ' || n, 'member', now()
		 FROM tenants t, generate_series(1, 9999) n`,
		`INSERT INTO grants (id, tenant_id, account_id, cluster_id, role_id, namespace, starts_at, ends_at, email_at, reason)
		 SELECT gen_random_uuid(), tenant_id, account_id, cluster_id, role_id, 'team-' || n % 200,
		     ends_at - length, ends_at, ends_at - least(length / 4, '24 hours'), ''
		 FROM (SELECT *, now() + '20 minutes' + (length - '20 minutes') * random() AS ends_at
		       FROM (SELECT *, (ARRAY['8 hours', '168 hours', '720 hours']::interval[])[1 + n % 3] AS length
		             FROM (SELECT a.tenant_id, a.id AS account_id, c.id AS cluster_id, r.id AS role_id,
		                 row_number() OVER () AS n
		                   FROM accounts a, clusters c, roles r
		                   WHERE r.name = 'developer' AND c.server = '') numbered) sized) ending`,
		`INSERT INTO emails (id, tenant_id, kind, account_id, cluster_id, role_id, namespace,
		    ends_at, state, due_at, requeue_at)
		 SELECT gen_random_uuid(), tenant_id, 'notice', account_id, cluster_id, role_id, namespace,
		     ends_at, 'sent', now(), now()
		 FROM grants WHERE email_at < now() - '5 minutes'::interval`,
		`INSERT INTO groups (id, tenant_id, name, created_at) SELECT gen_random_uuid(), t.id, 'group-' || `+
			`n, now() FROM tenants t, generate_series(0, 199) n`,
		`INSERT INTO memberships (id, tenant_id, group_id, account_id, joined_at)
		 SELECT gen_random_uuid(), a.tenant_id, g.id, a.id, now() FROM (SELECT *, row_number() OVER () AS n FROM accounts) a
		 JOIN groups g ON g.name = 'group-' || a.n % 200`,
		`INSERT INTO requests (id, tenant_id, account_id, grant_id, cluster_id, role_id, namespace,
		    seconds, reason, agent, created_at, expires_at, status, seen)
		 SELECT gen_random_uuid(), tenant_id, account_id, id, cluster_id, role_id, namespace,
		     3600, 'more', '', now() - n * '1 minute'::interval,
		        now() + '1 day' - n * '1 minute'::interval, CASE WHEN n <= 500 THEN 'pending' ELSE 'denied' END, true
		 FROM (SELECT *, row_number() OVER (ORDER BY id) AS n FROM grants) g WHERE n <= 20000`,
		`DELETE FROM access_changes`, `VACUUM ANALYZE`)
}

func percentiles(b *testing.B, do func()) {
	do() // from the disk, which is not what is measured
	var took samples
	for b.Loop() {
		took.time(do)
	}
	b.ReportMetric(took.percentile(50), "p50-ms")
	b.ReportMetric(took.percentile(95), "p95-ms")
}

// trips counts a page's queries, a transaction as one. The least of several tries leaves out the background's.
func trips(curfew *harness.Curfew, admin *harness.Client, page string) float64 {
	var counts samples
	for range 9 {
		before := curfew.DB.Pool.Stat().AcquireCount()
		admin.Page(page)
		counts = append(counts, float64(curfew.DB.Pool.Stat().AcquireCount()-before))
	}
	return slices.Min(counts)
}

func BenchmarkLargeInstall(b *testing.B) {
	curfew, admin := largeInstall(b)
	empty := harness.Start(b)
	emptyAdmin := empty.Workspace("acme")
	b.Run("due e-mails", func(b *testing.B) {
		percentiles(b, func() {
			if due, err := (&noticemail.Service{DB: curfew.DB}).Due(b.Context(), time.Now()); len(due) == 0 {
				b.Fatalf("none is due: %v", err)
			}
		})
	})
	for _, page := range []string{
		"/", "/notifications/bell", "/requests", "/requests/all", "/admin/grants",
		"/admin/grants?status=active&cluster=c3&holder=p77",
		"/admin/rules", "/admin/clusters", "/admin/roles", "/admin/people", "/admin/groups",
		"/admin/invites", "/admin/mcp", "/admin/audit/access?cluster=c3",
		"/admin/grants?status=revoked", "/admin/grants?holder=p", "/requests/all?status=approved", // none, all and none match
	} {
		b.Run(page, func(b *testing.B) {
			percentiles(b, func() { admin.VisitRaw(http.MethodGet, page, nil).Want(http.StatusOK) })
			b.ReportMetric(trips(curfew, admin, page), "queries")
			b.ReportMetric(trips(empty, emptyAdmin, strings.Split(page, "?")[0]), "queries-when-empty")
		})
	}
}
