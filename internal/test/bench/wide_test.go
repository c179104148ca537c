package bench

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/kubecluster"
)

func (l lab) namespaces(b *testing.B, prefix string, count int) {
	for n := range count {
		must(b, l.CreateNamespace(b.Context(), fmt.Sprint(prefix, n)))
	}
}

func grantWide(admin, holder *harness.Client, access grant.Access) grant.Grant {
	draft := grant.Draft{AccountID: &holder.Account.ID, End: grant.End{Duration: "8h"}}.For(access)
	return harness.Decode[struct{ Grant grant.Grant }](admin.Create("/tenants/me/grants", harness.JSON(draft))).Grant
}

func awaitInPlace(b *testing.B, admin *harness.Client, g grant.Grant) {
	for began := time.Now(); g.Binding != nil; time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			b.Fatalf("the grant is not in place: %+v", g.Binding)
		}
		g = harness.Decode[struct{ Grant grant.Grant }](admin.Get("/tenants/me/grants/" + g.ID.String())).Grant
	}
}

func BenchmarkWideGrant(b *testing.B) {
	l := newLab(b)
	curfew := l.install(b)
	person := func(b *testing.B, name, namespaces string) route {
		holder := curfew.admin.Colleague(name+"@acme.example", actor.Member)
		awaitInPlace(b, curfew.admin, grantWide(curfew.admin, holder, grant.Typed("prod", "", "viewer", namespaces)))
		return routeOf(b, name, holder)
	}
	compare := func(b *testing.B, routes []route, turns int, path string) {
		took := inTurns(routes, turns, func(r route, into *samples) {
			into.time(func() { must(b, r.call(http.MethodGet, path, "")) })
		})
		b.ReportMetric(took[0].percentile(50), routes[0].name+"-p50-ms")
		b.ReportMetric(took[1].percentile(50)/took[0].percentile(50), routes[1].name+"/"+routes[0].name)
	}
	// One API server stands for all 30, so it does thirty clusters' work.
	b.Run("30 clusters", func(b *testing.B) {
		l.namespaces(b, "fleet-", 12)
		token, err := l.GatewayToken(b.Context())
		must(b, err)
		for n := range 30 {
			curfew.admin.Create("/tenants/me/clusters", harness.JSON(cluster.Draft{
				Name: fmt.Sprint("c", n), Kubeconfig: kubecluster.Kubeconfig(l.URL, l.CA, token),
				Marks: cluster.Marks{Labels: map[string]string{"env": "prod"}},
			}))
		}
		began := time.Now()
		g := grantWide(curfew.admin, curfew.ana, grant.Typed("", "env=prod", "viewer", "fleet-*"))
		b.ReportMetric(time.Since(began).Seconds(), "answered-s")
		awaitInPlace(b, curfew.admin, g)
		b.ReportMetric(time.Since(began).Seconds(), "in-place-s")
		for _, c := range harness.Decode[struct{ Clusters []cluster.Cluster }](
			curfew.admin.Get("/tenants/me/clusters"),
		).Clusters {
			if c.Name != "prod" {
				curfew.admin.Delete("/tenants/me/clusters/" + c.ID.String() + "?force=true")
			}
		}
	})
	b.Run("pods in 50 namespaces", func(b *testing.B) {
		l.namespaces(b, "team-", 50)
		for n := range 500 {
			must(b, l.Do(b.Context(), http.MethodPost, fmt.Sprintf("/api/v1/namespaces/team-%d/pods", n%50), corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("p", n)},
				Spec:       corev1.PodSpec{NodeName: "none", Containers: []corev1.Container{{Name: "a", Image: "a"}}},
			}, nil))
		}
		routes := []route{newRoute(b, "admin", l.Config()), person(b, "joined", "team-*, default")}
		compare(b, routes, 31, "/api/v1/pods?limit=500")
	})
	b.Run("get under 500 namespaces", func(b *testing.B) {
		l.namespaces(b, "team-x", 449)
		routes := []route{person(b, "single", "default"), person(b, "wide", "team-*, default")}
		began := time.Now()
		must(b, routes[1].call(http.MethodGet, "/api/v1/pods", ""))
		b.ReportMetric(time.Since(began).Seconds(), "list-across-s")
		compare(b, routes, 2000, small)
	})
}

func BenchmarkWideWorkspace(b *testing.B) {
	curfew := harness.Start(b)
	admin := curfew.Workspace("acme")
	execute(b, curfew,
		`INSERT INTO clusters (id, tenant_id, name, server, context, own_namespace, unverified_tls, version, namespaces,
		    checked_at, created_at, labels, withheld)
		 SELECT gen_random_uuid(), t.id, 'c' || n, '', '', '', false, '', '{}', now(), now(),
		        jsonb_build_object('env', 'prod', 'region', 'r' || n % 17), true
		 FROM tenants t, generate_series(1, 500) n`)
	var file strings.Builder
	for n := range 250 {
		fmt.Fprintf(&file, `---
groups: [{name: g%[1]d}]
rules: [{name: r%[1]d, group: g%[1]d, cluster_selector: region=r%[2]d, role: developer, namespaces: [t%[1]d-*],
         at_once: 2h, per_day: 8h}]
grants:
  - {name: a%[1]d, group: g%[1]d, cluster_selector: region=r%[2]d, role: viewer,
     namespaces: [t%[1]d-*], permanent: true}
  - {name: b%[1]d, group: g%[1]d, cluster: c1, role: viewer, namespace: shared, permanent: true}
`, n, n%17)
	}
	b.Run("a file of 1,000 entries", func(b *testing.B) {
		for _, run := range []string{"first-s", "unchanged-s"} {
			began := time.Now()
			admin.Do(http.MethodPost, "/tenants/me/config", file.String()).Want(http.StatusOK)
			b.ReportMetric(time.Since(began).Seconds(), run)
		}
	})
	grantWide(admin, admin, grant.Typed("", "env=prod", "viewer", "t1-*"))
	execute(b, curfew, `VACUUM ANALYZE`)
	for _, page := range []string{"/", "/notifications/bell", "/admin/grants"} {
		b.Run(page, func(b *testing.B) {
			percentiles(b, func() { admin.VisitRaw(http.MethodGet, page, nil).Want(http.StatusOK) })
		})
	}
}
