package bench

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/kube/connector"
	"github.com/curfew/curfew/internal/test/testkit/harness"
	"github.com/curfew/curfew/internal/test/testkit/link"
)

// connected is an install whose cluster has moved to a connector in a process of its own.
type connected struct {
	install
	config connector.Config
}

func (l lab) connect(b *testing.B, roundTrip time.Duration) connected {
	return l.moveToConnector(b, l.install(b), roundTrip)
}

func (l lab) moveToConnector(b *testing.B, i install, roundTrip time.Duration) connected {
	id := harness.Decode[struct{ Clusters []struct{ ID string } }](i.admin.Get("/tenants/me/clusters")).Clusters[0].ID
	ticket := harness.Decode[harness.Ticketed](i.admin.Create("/tenants/me/clusters/"+id+"/connector-token", "")).Connector
	config := harness.ConnectorConfig(b, ticket, l.kubeconfig(b))
	config.Listen = harness.FreeAddress(b)
	if roundTrip > 0 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(b, err)
		config.URL = "https://" + link.From(b, listener, "tcp", i.KubeAddr, roundTrip/2).Address
	}
	harness.SpawnConnector(b, config)
	return connected{i, config}
}

func smallGets(b *testing.B, routes []route, turns int) []samples {
	return inTurns(routes, turns, func(r route, into *samples) {
		into.time(func() { must(b, r.call(http.MethodGet, small, "")) })
	})
}

func fillWith50MB(b *testing.B, direct route) {
	for i := range 50 {
		must(b, direct.call(http.MethodPost, configMaps,
			fmt.Sprintf(`{"metadata":{"name":"big-%d"},"data":{"a":"%s"}}`, i, strings.Repeat("x", 1_000_000))))
	}
}

// BenchmarkConnectorLatency measures against one kubectl proxy: two in a row add twice as much.
func BenchmarkConnectorLatency(b *testing.B) {
	l := newLab(b)
	c := l.connect(b, 0)
	b.ReportMetric(harness.Metric(b, "http://"+c.config.Listen, "process_resident_memory_bytes")/(1<<20), "idle-MiB")
	other, _ := harness.Spawn(b, c.Config.Storage)
	routes := []route{l.direct(b), l.kubectlProxy(b), c.gateway(b, "connector"), routeOf(b, "peer", c.ana.On(other))}
	smallGets(b, routes, 300)
	reportAdded(b, routes, smallGets(b, routes, 3000))
}

func BenchmarkConnectorFarAway(b *testing.B) {
	const roundTrip = 50 * time.Millisecond
	l := newLab(b)
	through := l.connect(b, roundTrip).gateway(b, "connector")
	b.ReportMetric(smallGets(b, []route{through}, 51)[0].percentile(50)/(roundTrip.Seconds()*1000), "round-trips/get")

	routes := []route{l.direct(b), through}
	fillWith50MB(b, routes[0])
	took := inTurns(routes, 7, func(r route, into *samples) {
		into.time(func() { must(b, r.call(http.MethodGet, configMaps, "")) })
	})
	for i, r := range routes {
		b.ReportMetric(50/(took[i].percentile(50)/1000), r.name+"-MB/s")
	}
}

func BenchmarkConnectorStalledReaders(b *testing.B) {
	l := newLab(b)
	routes := []route{l.connect(b, 0).gateway(b, "connector")}
	fillWith50MB(b, l.direct(b))
	var alone, beside samples
	for range 5 {
		time.Sleep(time.Second) // for the API server to drop the last lists
		alone = append(alone, smallGets(b, routes, 400)[0]...)
		var lists []io.Closer
		for range 4 {
			list, err := routes[0].open(http.MethodGet, configMaps, "")
			must(b, err)
			lists = append(lists, list)
		}
		time.Sleep(time.Second) // for every buffer on the way to fill
		beside = append(beside, smallGets(b, routes, 400)[0]...)
		for _, list := range lists {
			must(b, list.Close())
		}
	}
	b.ReportMetric(beside.percentile(50)/alone.percentile(50), "stalled/alone")
}

func BenchmarkConnectorsOnOneReplica(b *testing.B) {
	const connectors, streams = 500, 10_000
	c := newLab(b).connect(b, 0)
	through, metrics := c.gateway(b, "connector"), c.process.MetricsURL
	settled := func() (heapKiB, goroutines float64) {
		time.Sleep(3 * time.Second)
		return c.liveKiB(b), harness.Metric(b, metrics, "go_goroutines")
	}
	settled()
	before := c.residentKiB(b)
	c.config.Listen = ""
	var stopping sync.WaitGroup
	defer stopping.Wait() // each takes a second, so they stop side by side
	for range connectors {
		defer stopping.Go(harness.Connect(b, c.config).Stop)
	}
	heap, goroutines := settled()
	b.ReportMetric((c.residentKiB(b)-before)/connectors, "resident-KiB/connector")

	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			for range streams / 8 {
				if watch, err := through.open(http.MethodGet, configMaps+"?watch=true", ""); err != nil || watch.Close() != nil {
					b.Error("a watch failed: ", err)
					return
				}
			}
		})
	}
	clients.Wait()
	heapAfter, goroutinesAfter := settled()
	b.ReportMetric((heapAfter-heap)*1024/streams, "leaked-B/stream")
	b.ReportMetric(goroutinesAfter-goroutines, "leaked-goroutines")
}
