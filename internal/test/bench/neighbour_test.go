package bench

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/curfew/curfew/internal/grants/grant"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// neighbour is another workspace on the same install.
func (l lab) neighbour(b *testing.B, i install) install {
	i.admin = i.Workspace("other")
	i.admin.AddCluster("prod", l.kubeconfig(b))
	i.ana = i.admin.Colleague("ana@acme.example", actor.Member)
	return i
}

// beside reports how a load slows a neighbour's GETs, and how long the slowest revoke takes in either workspace.
func beside(b *testing.B, through route, workspaces []install, load func()) {
	var quiet, loaded, revokes samples
	probe := func(gets *samples) {
		for range 100 {
			gets.time(func() { must(b, through.call(http.MethodGet, small, "")) })
		}
		for _, i := range workspaces {
			g := i.admin.Grant(i.admin, "prod", "developer", "default", "1h")
			revokes.time(func() { i.admin.Delete("/tenants/me/grants/" + g.ID.String()) })
		}
	}
	for range 5 {
		probe(&quiet)
	}
	ctx, done := context.WithCancel(b.Context())
	go func() {
		defer done()
		began := time.Now()
		load()
		b.ReportMetric(time.Since(began).Seconds(), "load-s")
	}()
	for ctx.Err() == nil {
		probe(&loaded)
		time.Sleep(200 * time.Millisecond) // or the probe would be most of the load
	}
	b.ReportMetric(quiet.percentile(99), "quiet-p99-ms")
	b.ReportMetric(loaded.percentile(99), "loaded-p99-ms")
	b.ReportMetric(slices.Max(revokes), "slowest-revoke-ms")
}

// fileOf has a group, a rule and two grants for each four entries.
func fileOf(entries int) string {
	var groups, rules, grants strings.Builder
	for n := range entries / 4 {
		fmt.Fprintf(&groups, "- {name: g%d}\n", n)
		fmt.Fprintf(&rules,
			"- {name: r%d, group: g%[1]d, cluster: prod, role: developer, namespace: default, at_once: 2h, per_day: 8h}\n", n)
		fmt.Fprintf(&grants, `- {name: a%d, group: g%[1]d, cluster: prod, role: viewer, namespace: default, permanent: true}
- {name: b%[1]d, group: g%[1]d, cluster_selector: env!=dev, role: viewer, namespaces: [def*], permanent: true}
`, n)
	}
	return "groups:\n" + groups.String() + "rules:\n" + rules.String() + "grants:\n" + grants.String()
}

func BenchmarkNeighbourFiles(b *testing.B) {
	l := newLab(b)
	curfew := l.install(b)
	other := l.neighbour(b, curfew)
	through, both := other.gateway(b, "neighbour"), []install{curfew, other}
	send := func(query string, entries, status int) func() {
		file := fileOf(entries)
		return func() { curfew.admin.Do(http.MethodPost, "/tenants/me/config"+query, file).Want(status) }
	}
	for _, run := range []struct {
		name string
		load func()
	}{
		{"past the limit", send("", 20_012, http.StatusUnprocessableEntity)},
		{"plan 20,000", send("?dry_run=true", 20_000, http.StatusOK)},
		{"18 plans of 2,000", atOnce(18, send("?dry_run=true", 2000, http.StatusOK))},
		{"apply 20,000", send("", 20_000, http.StatusOK)},
		{"plan them again", send("?dry_run=true&prune=true", 20_000, http.StatusOK)},
		{"prune them", send("?prune=true", 0, http.StatusOK)},
	} {
		b.Run(run.name, func(b *testing.B) {
			beside(b, through, both, run.load)
			b.ReportMetric(peakMiB(b, curfew.process), "peak-MiB")
		})
	}
}

func atOnce(count int, do func()) func() {
	return func() {
		var all sync.WaitGroup
		for range count {
			all.Go(do)
		}
		all.Wait()
	}
}

// peakMiB is the most resident memory that a process has had since the last call.
func peakMiB(b *testing.B, process *harness.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID))
	must(b, err)
	must(b, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", process.PID), []byte("5"), 0o200))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	return float64(input.Number(strings.Fields(peak)[0])) / 1024
}

func BenchmarkNeighbourJoinedLists(b *testing.B) {
	l := newLab(b)
	curfew := l.install(b)
	other := l.neighbour(b, curfew)
	l.namespaces(b, "team-", 10)
	for n := range 100 {
		path := fmt.Sprintf("/api/v1/namespaces/team-%d/configmaps", n%10)
		must(b, l.Do(b.Context(), http.MethodPost, path, corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("c", n)}, Data: map[string]string{"a": strings.Repeat("x", 1e6)},
		}, nil))
	}
	awaitInPlace(b, curfew.admin, grantWide(curfew.admin, curfew.ana,
		grant.Typed("prod", "", "viewer", "team-*, default")))
	joined, through := routeOf(b, "joined", curfew.ana), other.gateway(b, "neighbour")
	peakMiB(b, curfew.process)
	beside(b, through, []install{curfew, other}, atOnce(6, func() {
		must(b, joined.call(http.MethodGet, "/api/v1/configmaps", ""))
	}))
	b.ReportMetric(peakMiB(b, curfew.process), "peak-MiB")
}

// streaming puts a server in front of the cluster that answers every watch itself, with a piece at each interval. The
// cluster could not keep up with that many.
func (l lab) streaming(b *testing.B, interval time.Duration, piece func() []byte) lab {
	address, err := url.Parse(l.URL)
	must(b, err)
	cluster := httputil.NewSingleHostReverseProxy(address)
	cluster.Transport, err = rest.TransportFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: l.CA}})
	must(b, err)
	l.front = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != configMaps || !r.URL.Query().Has("watch") {
			cluster.ServeHTTP(w, r)
			return
		}
		for r.Context().Err() == nil {
			_, _ = w.Write(piece()) // a failure ends the context
			_ = http.NewResponseController(w).Flush()
			time.Sleep(interval)
		}
	}))
	l.front.EnableHTTP2 = true
	l.front.StartTLS()
	b.Cleanup(l.front.Close)
	return l
}

// BenchmarkNeighbourStalledWatches has both workspaces call a replica that lacks their connectors.
func BenchmarkNeighbourStalledWatches(b *testing.B) {
	piece := make([]byte, 64<<10)
	l := newLab(b).streaming(b, time.Millisecond, func() []byte { return piece })
	curfew := l.connect(b, 0)
	other := l.moveToConnector(b, l.neighbour(b, curfew.install), 0)
	second, process := harness.Spawn(b, curfew.Config.Storage)
	curfew.gateway(b, "stalling")
	other.gateway(b, "neighbour")
	stalling, through := routeOf(b, "stalling", curfew.ana.On(second)), routeOf(b, "neighbour", other.ana.On(second))
	beside(b, through, []install{curfew.install, other.install}, func() {
		for range 270 {
			watch, err := stalling.open(http.MethodGet, configMaps+"?watch=true", "")
			must(b, err)
			defer watch.Close()
		}
		time.Sleep(10 * time.Second)
	})
	b.ReportMetric(peakMiB(b, process), "caller's-replica-MiB")
	b.ReportMetric(peakMiB(b, curfew.process), "connector's-replica-MiB")
}

// BenchmarkLastByte gives how long after a revoke was answered the cluster made the last byte that a client got.
func BenchmarkLastByte(b *testing.B) {
	b.Run("5,000 watches", func(b *testing.B) {
		l := newLab(b).streaming(b, time.Second, func() []byte { return fmt.Appendln(nil, time.Now().UnixMicro()) })
		curfew := l.install(b, "CURFEW_ACCOUNT_STREAMS=0")
		g := curfew.admin.Grant(curfew.ana, "prod", "viewer", "default", "1h")
		through := routeOf(b, "curfew", curfew.ana)
		lastAfterRevoke(b, curfew, g, 5000, func() io.Reader {
			watch, err := through.open(http.MethodGet, configMaps+"?watch=true", "")
			must(b, err)
			return watch
		})
	})
	b.Run("60 terminals", func(b *testing.B) {
		l := newLab(b)
		curfew := l.install(b)
		pod, err := l.NewPod(b.Context())
		must(b, err)
		g := curfew.admin.Grant(curfew.ana, "prod", "developer", "*", "1h")
		config := configOf(b, curfew.ana)
		newRoute(b, "curfew", config)
		flood := url.Values{"stdout": {"true"}, "tty": {"true"}, "command": {
			"bash", "-c", `while printf '%4000s\n%s\n' x "${EPOCHREALTIME/[.,]/}"; do :; done`,
		}}
		lastAfterRevoke(b, curfew, g, 60, func() io.Reader {
			executor, err := remotecommand.NewWebSocketExecutor(config, http.MethodGet,
				config.Host+"/api/v1/namespaces/"+pod.Namespace+"/pods/web/exec?"+flood.Encode())
			must(b, err)
			screen, shown := io.Pipe()
			go func() {
				shown.CloseWithError(executor.StreamWithContext(b.Context(), remotecommand.StreamOptions{Stdout: shown, Tty: true}))
			}()
			return screen
		})
	})
}

// lastAfterRevoke opens streams that hold lines with the time in microseconds.
func lastAfterRevoke(b *testing.B, curfew install, g grant.Grant, count int, open func() io.Reader) {
	var flowing, reading sync.WaitGroup
	latest := make([]int64, count)
	for n := range count {
		lines := bufio.NewScanner(open())
		flowing.Add(1)
		reading.Go(func() {
			begun := sync.OnceFunc(flowing.Done)
			defer begun()
			for lines.Scan() {
				stamp, _ := strconv.ParseInt(lines.Text(), 10, 64) // other lines count as zero
				latest[n] = max(latest[n], stamp)
				begun()
			}
		})
	}
	flowing.Wait()
	sent := time.Now()
	curfew.admin.Delete("/tenants/me/grants/" + g.ID.String())
	answered := time.Now()
	reading.Wait()
	if slices.Min(latest) == 0 {
		b.Error("a stream never flowed")
	}
	b.ReportMetric(answered.Sub(sent).Seconds()*1000, "revoke-ms")
	b.ReportMetric(float64(slices.Max(latest)-answered.UnixMicro())/1000, "last-byte-ms")
	b.ReportMetric(time.Since(answered).Seconds()*1000, "last-close-ms")
}
