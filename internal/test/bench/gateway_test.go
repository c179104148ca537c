package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// inTurns gives each route the same number of turns, in an order that changes, so that all meet the same noise.
func inTurns(routes []route, turns int, measure func(r route, into *samples)) []samples {
	all, order := make([]samples, len(routes)), rand.New(rand.NewPCG(1, 1))
	for range turns {
		for _, i := range order.Perm(len(routes)) {
			measure(routes[i], &all[i])
		}
	}
	return all
}

// reportAdded takes the first route as the base and the second as the yardstick.
func reportAdded(b *testing.B, routes []route, took []samples) {
	base := took[0].percentile(50)
	b.ReportMetric(base, "direct-p50-ms")
	for i := 1; i < len(routes); i++ {
		b.ReportMetric(took[i].percentile(50)-base, routes[i].name+"-added-ms")
		if i > 1 {
			b.ReportMetric((took[i].percentile(50)-base)/(took[1].percentile(50)-base), routes[i].name+"/"+routes[1].name)
		}
	}
}

func BenchmarkSideBySide(b *testing.B) {
	l := newLab(b)
	curfew, large := l.install(b), l.install(b)
	fill(b, large.Curfew)
	routes := []route{
		l.direct(b), l.kubectlProxy(b), l.nginx(b, "nginx", l.token), curfew.gateway(b, "curfew"),
		l.floor(b, curfew), large.gateway(b, "curfew-large"),
	}
	calls := func(b *testing.B, method, body string) func(route, *samples) {
		return func(r route, into *samples) { into.time(func() { must(b, r.call(method, small, body)) }) }
	}
	inTurns(routes, 300, calls(b, http.MethodGet, ""))

	b.Run("get", func(b *testing.B) { reportAdded(b, routes, inTurns(routes, 3000, calls(b, http.MethodGet, ""))) })
	b.Run("plain get", func(b *testing.B) {
		plain := paging.Map(routes, func(r route) route { return r.plain(b) })
		reportAdded(b, plain, inTurns(plain, 3000, calls(b, http.MethodGet, "")))
	})
	b.Run("write", func(b *testing.B) {
		n := 0
		reportAdded(b, routes, inTurns(routes, 500, func(r route, into *samples) {
			n++
			calls(b, http.MethodPut, fmt.Sprintf(`{"metadata":{"name":"small"},"data":{"a":"%d"}}`, n))(r, into)
		}))
		execute(b, curfew.Curfew, "CREATE TABLE one_row (n integer)")
		var commits samples
		for range 200 {
			time.Sleep(10 * time.Millisecond) // about as long as the other routes' turns
			commits.time(func() { execute(b, curfew.Curfew, "INSERT INTO one_row VALUES (1)") })
		}
		b.ReportMetric(commits.percentile(50), "bare-commit-ms")
	})
	b.Run("16 clients", func(b *testing.B) {
		rates := inTurns(routes, 15, func(r route, into *samples) {
			var done atomic.Int64
			var clients sync.WaitGroup
			began := time.Now()
			for range 16 {
				clients.Go(func() {
					for time.Since(began) < 2*time.Second {
						if err := r.call(http.MethodGet, small, ""); err != nil {
							b.Error(err)
							return
						}
						done.Add(1)
					}
				})
			}
			clients.Wait()
			*into = append(*into, float64(done.Load())/time.Since(began).Seconds())
			time.Sleep(1500 * time.Millisecond) // or the next route would pay for this one's last audit batch and seal
		})
		for i, r := range routes {
			b.ReportMetric(rates[i].percentile(50), r.name+"-calls/s")
			if i > 1 {
				b.ReportMetric(rates[i].percentile(50)/rates[1].percentile(50), r.name+"/"+routes[1].name)
			}
		}
	})
}

func BenchmarkLargeList(b *testing.B) {
	l := newLab(b)
	curfew := l.install(b)
	routes := []route{l.direct(b), curfew.gateway(b, "curfew")}
	for i := range 50 {
		must(b, routes[0].call(http.MethodPost, configMaps,
			fmt.Sprintf(`{"metadata":{"name":"big-%d"},"data":{"a":"%s"}}`, i, strings.Repeat("x", 1_000_000))))
	}
	before := curfew.residentKiB(b)
	took := inTurns(routes, 31, func(r route, into *samples) {
		into.time(func() { must(b, r.call(http.MethodGet, configMaps, "")) })
	})
	b.ReportMetric(took[0].percentile(50), "direct-p50-ms")
	b.ReportMetric(took[1].percentile(50)/took[0].percentile(50), "curfew/direct")
	b.ReportMetric((curfew.residentKiB(b)-before)/1024, "resident-growth-MiB")
}

func BenchmarkIdleWatches(b *testing.B) {
	const count = 2000
	curfew := newLab(b).install(b)
	through := curfew.gateway(b, "curfew")
	liveBefore, before := curfew.liveKiB(b), curfew.residentKiB(b)
	for range count {
		watch, err := through.open(http.MethodGet, configMaps+"?watch=true", "")
		must(b, err)
		defer watch.Close()
	}
	time.Sleep(3 * time.Second)
	if open := harness.Metric(b, curfew.process.MetricsURL, "curfew_gateway_open_streams"); open != count {
		b.Fatalf("%v watches are open", open)
	}
	b.ReportMetric((curfew.residentKiB(b)-before)/count, "resident-KiB/watch")
	b.ReportMetric((curfew.liveKiB(b)-liveBefore)/count, "live-KiB/watch")
}

// BenchmarkRevoke times from the sending of a revoke to one replica until a watch on another has ended: alone, beside
// 5,000 watches of another account, and as the last of 5,000 that the same revoke cuts.
func BenchmarkRevoke(b *testing.B) {
	const many = 5000
	curfew := newLab(b).install(b)
	other, _ := harness.Spawn(b, curfew.Config.Storage, "CURFEW_ACCOUNT_STREAMS=0")
	bo := curfew.admin.Colleague("bo@acme.example", actor.Member)
	watches := func(b *testing.B, through route, count int) (open []io.ReadCloser) {
		for len(open) < count {
			harness.Eventually(b, "a watch", func() bool {
				watch, err := through.open(http.MethodGet, configMaps+"?watch=true", "")
				if err == nil {
					open = append(open, watch)
				}
				return err == nil
			})
		}
		return open
	}
	revokes := func(b *testing.B, turns, cut int) {
		var took samples
		for n := range turns {
			g := curfew.admin.Grant(curfew.ana, "prod", "viewer", "default", "1h")
			open := watches(b, routeOf(b, "curfew", curfew.ana.On(other)), cut)
			time.Sleep(time.Duration(cut/5+n*7%200) * time.Millisecond) // every phase of the replica's poll
			began := time.Now()
			curfew.admin.Delete("/tenants/me/grants/" + g.ID.String())
			for _, watch := range open {
				_, _ = io.Copy(io.Discard, watch)
			}
			took = append(took, time.Since(began).Seconds()*1000)
			for _, watch := range open {
				_ = watch.Close()
			}
		}
		b.ReportMetric(took.percentile(50), "p50-ms")
		b.ReportMetric(took.percentile(99), "p99-ms")
	}
	b.Run("alone", func(b *testing.B) { revokes(b, 200, 1) })
	b.Run("cutting 5,000", func(b *testing.B) { revokes(b, 3, many) })
	b.Run("beside 5,000", func(b *testing.B) {
		curfew.admin.Grant(bo, "prod", "viewer", "default", "1h")
		for _, watch := range watches(b, routeOf(b, "bystander", bo.On(other)), many) {
			defer watch.Close()
		}
		revokes(b, 200, 1)
	})
}
