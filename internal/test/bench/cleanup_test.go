package bench

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// BenchmarkCleanupOfAThousandGrants gives 1,000 people a grant each, under which they make a binding and hold a watch
// open. It times each cut from its grant's end, first with clean-up off and then with it on. The ends are spread over
// ten seconds, so that the later cuts fall while the earlier grants are being cleaned up.
func BenchmarkCleanupOfAThousandGrants(b *testing.B) {
	const count, spread = 1000, 10 * time.Second
	cluster := newLab(b)
	curfew := cluster.install(b)
	people := make([]*harness.Client, count)
	for i := range people {
		people[i] = curfew.admin.Colleague(fmt.Sprintf("p%d@acme.example", i), actor.Member)
	}
	for _, cleanup := range []bool{false, true} {
		b.Run(fmt.Sprint("cleanup=", cleanup), func(b *testing.B) {
			watches := make([]io.ReadCloser, count)
			for i, person := range people {
				curfew.admin.Create("/tenants/me/grants", harness.JSON(grant.Draft{
					AccountID: &person.Account.ID, Cluster: "prod", Role: "admin", Namespace: "default",
					End: grant.End{Duration: "1h"}, Cleanup: &cleanup,
				}))
				through := routeOf(b, "curfew", person)
				must(b, through.call(http.MethodPost, "/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings",
					`{"metadata":{"generateName":"friend-"},"roleRef":{"kind":"ClusterRole","name":"view"},`+
						`"subjects":[{"kind":"User","name":"friend"}]}`))
				var err error
				watches[i], err = through.open(http.MethodGet, configMaps+"?watch=true", "")
				must(b, err)
			}
			first := time.Now().Add(10 * time.Second)
			late := make(samples, count)
			var cuts sync.WaitGroup
			for i, person := range people {
				end := first.Add(spread * time.Duration(i) / count)
				_, err := curfew.DB.Exec(b.Context(),
					"UPDATE grants SET ends_at = $1 WHERE account_id = $2 AND ends_at > now()", end, person.Account.ID)
				must(b, err)
				cuts.Go(func() {
					defer watches[i].Close()
					_, _ = io.Copy(io.Discard, watches[i])
					late[i] = time.Since(end).Seconds() * 1000
				})
			}
			cuts.Wait()
			b.ReportMetric(late.percentile(50), "cut-p50-ms")
			b.ReportMetric(late.percentile(99), "cut-p99-ms")
			b.ReportMetric(slices.Max(late), "cut-max-ms")
			if cleanup {
				b.ReportMetric(slowestRemoval(b, curfew, count), "removal-max-s")
			}
		})
	}
}

// slowestRemoval waits until some objects have been removed, and gives the most seconds that one outlived its grant.
func slowestRemoval(b *testing.B, curfew install, count int) (seconds float64) {
	harness.Eventually(b, "the clean-up", func() bool {
		var removed int
		must(b, curfew.DB.QueryRow(b.Context(), `
			SELECT count(*), coalesce(extract(epoch FROM max(o.checked_at - g.ends_at)), 0)::float8
			FROM outliving_objects o JOIN grants g ON g.id = o.grant_id WHERE o.state = 'removed'`).Scan(&removed, &seconds))
		return removed == count
	})
	return seconds
}
