package bench

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

var storedEvents = flag.Int("events", 5_000_000, "how many events BenchmarkAuditPage stores")

// sampleDetails is the nth event's: mostly reads in 200 namespaces, with some discovery, writes and Secrets.
const sampleDetails = `CASE WHEN n % 10 = 9 THEN '{"verb":"get","path":"/apis"}' ELSE jsonb_build_object(
	'verb', CASE WHEN n % 50 = 0 THEN 'patch' WHEN n % 5003 = 0 THEN 'delete' WHEN n % 2 = 0 THEN 'list' ELSE 'get' END,
	'resource', CASE WHEN n % 997 = 0 THEN 'secrets' ELSE 'pods' END, 'namespace', 'team-' || n % 199,
	'name', 'web-' || n % 50021, 'grants', jsonb_build_array(g.id)) END`

// BenchmarkAuditPage has events over 400 days. One person makes a third of them, and one in a thousand is a grant. A
// fifth came under one grant.
func BenchmarkAuditPage(b *testing.B) {
	curfew, admin := largeInstall(b)
	execute(b, curfew, `CREATE VIEW busy_grant AS SELECT id FROM grants ORDER BY id LIMIT 1`,
		`INSERT INTO audit_events (id, tenant_id, at, action, actor_id, actor, address, cluster, status, details, answer)
		 SELECT md5(n::text)::uuid, t.id, now() - '399 days'::interval * (1 - n::float / `+fmt.Sprint(*storedEvents)+`),
		        CASE WHEN n % 1000 = 1 THEN 'grant.create' ELSE 'kube.request' END,
		        people.ids[CASE WHEN n % 3 = 0 THEN 1 ELSE 1 + n % 9973 END], 'someone', '127.0.0.1', 'c' || n % 7,
		        CASE WHEN n % 1009 = 0 THEN 403 ELSE 200 END, `+sampleDetails+`, '{}'
		 FROM tenants t, busy_grant g, (SELECT array_agg(id ORDER BY email) AS ids FROM accounts) people,
		      generate_series(1, `+fmt.Sprint(*storedEvents)+`) n`,
		`INSERT INTO grant_events SELECT g.id, e.at, e.id, e.actor_id, CASE WHEN e.details->>'resource' = 'secrets'
		        THEN 'secret' WHEN e.details->>'verb' = 'patch' THEN 'change' ELSE '' END, false
		 FROM busy_grant g, audit_events e WHERE e.at < now() - '320 days'::interval`,
		`VACUUM ANALYZE audit_events, grant_events`)
	var busy string
	must(b, curfew.DB.QueryRow(b.Context(), "SELECT id::text FROM busy_grant").Scan(&busy))
	const busiest = "account=admin@acme.example"
	longAgo := time.Now().AddDate(0, 0, -300).Format("2006-01-02T15:04")
	for _, filter := range []string{
		"", busiest, "account=p77@acme.example", "action=grant.create", "cluster=c3", "until=" + longAgo,
		busiest + "&action=grant.create&cluster=c3", busiest + "&cluster=c9",
		"account=p77@acme.example&cluster=c3&until=" + longAgo,
		"namespace=team-7", "namespace=none", "verb=get", "verb=delete", "verb=exec", "resource=secrets", "name=web-7",
		"outcome=refused", "outcome=allowed", "discovery=true", "grant_id=" + busy,
	} {
		b.Run("?"+filter, func(b *testing.B) {
			percentiles(b, func() { admin.VisitRaw(http.MethodGet, "/admin/audit?"+filter, nil).Want(http.StatusOK) })
		})
	}
	b.Run("receipt", func(b *testing.B) {
		percentiles(b, func() { admin.Get("/tenants/me/grants/" + busy + "/receipt").Want(http.StatusOK) })
	})
	b.Run("receipt's page", func(b *testing.B) {
		percentiles(b, func() { admin.VisitRaw(http.MethodGet, "/admin/grants/"+busy, nil).Want(http.StatusOK) })
	})
}

// BenchmarkSeals seals a backlog and verifies it, at two sizes, so that the memory can be seen not to grow.
func BenchmarkSeals(b *testing.B) {
	w := world.New(b)
	g, total := w.Grant(w.Admin, "8h"), 0
	for _, count := range []int{50_000, 250_000} {
		events := make([]audit.Event, 2000)
		for n := range count {
			events[n%len(events)] = world.Call(w.Admin, time.Now(), http.StatusOK, audit.Details{
				Verb: "get", Resource: "pods", Namespace: "apps", Name: "web", Grants: []uuid.UUID{g.ID}, AuditID: uuid.NewString(),
			})
			if (n+1)%len(events) == 0 {
				w.Store(events...)
			}
		}
		world.Must(w.DB.Exec(w.Ctx, "VACUUM ANALYZE"))
		total += count
		measure := func(name string, events int, do func() error) {
			var peak uint64
			began, done := time.Now(), make(chan error, 1)
			go func() { done <- do() }()
			for heap := (runtime.MemStats{}); len(done) == 0; time.Sleep(20 * time.Millisecond) {
				runtime.ReadMemStats(&heap)
				peak = max(peak, heap.HeapAlloc)
			}
			must(b, <-done)
			b.ReportMetric(float64(events)/time.Since(began).Seconds(), fmt.Sprint(name, "-", events, "-events/s"))
			b.ReportMetric(float64(peak>>20), fmt.Sprint(name, "-", events, "-heap-MiB"))
		}
		measure("seal", count, func() error { return w.Seals().SealAll(w.Ctx) })
		measure("verify", total, func() error {
			_, err := w.Seals().Verify(w.Ctx, w.Admin.TenantID, "")
			return err
		})
	}
}

// BenchmarkSinkBeside compares an install that seals and posts to a sink with one whose sealing is held up by a lock.
func BenchmarkSinkBeside(b *testing.B) {
	l := newLab(b)
	without, with := l.install(b), l.install(b, "CURFEW_ALLOWED_NETWORKS=127.0.0.1/32")
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
	}))
	defer collector.Close()
	with.admin.Do(http.MethodPut, "/tenants/me/audit/sink", `{"url":"`+collector.URL+`"}`).Want(http.StatusOK)
	routes := []route{without.gateway(b, "without"), with.gateway(b, "with")}
	lock, err := without.DB.Pool.Begin(b.Context())
	must(b, err)
	defer func() { _ = lock.Rollback(b.Context()) }()
	_, err = lock.Exec(b.Context(), "LOCK audit_chains IN EXCLUSIVE MODE")
	must(b, err)
	n := 0
	for method, turns := range map[string]int{http.MethodGet: 3000, http.MethodPut: 500} {
		took := inTurns(routes, turns, func(r route, into *samples) {
			body := ""
			if n++; method == http.MethodPut {
				body = fmt.Sprintf(`{"metadata":{"name":"small"},"data":{"a":"%d"}}`, n)
			}
			into.time(func() { must(b, r.call(method, small, body)) })
		})
		b.ReportMetric(took[1].percentile(50)/took[0].percentile(50), method+"-with/without")
	}
}
