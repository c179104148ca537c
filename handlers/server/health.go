package server

import (
	"context"
	"math"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/curfew/curfew/internal/audit/sink"
	"github.com/curfew/curfew/internal/gateway/replicas"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/platform/postgres"
)

const probeLimit = 2 * time.Second

// unready says why this replica should be sent no traffic, or nothing.
func (s *Server) unready(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	switch {
	case s.draining.Load():
		return "shutting down"
	case s.Gateway.Ready(ctx) != nil:
		return "the gateway cannot check or record access"
	}
	return ""
}

func (s *Server) readyz(c echo.Context) error {
	if why := s.unready(c.Request().Context()); why != "" {
		return c.String(http.StatusServiceUnavailable, why+"\n")
	}
	return c.String(http.StatusOK, "ok\n")
}

// serveMetrics leaves out pprof's cmdline, as a flag may hold a secret.
func (s *Server) serveMetrics() error {
	if s.config.MetricsListen == "" {
		return nil
	}
	listener, err := s.bind("CURFEW_METRICS_LISTEN", s.config.MetricsListen, "http", &s.MetricsURL)
	if err != nil {
		return err
	}
	own := prometheus.NewRegistry()
	gauge := func(name, help string, read func() float64) {
		promauto.With(own).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	gauge("curfew_ready", "1 while /readyz passes.", func() float64 {
		if s.unready(context.Background()) != "" {
			return 0
		}
		return 1
	})
	for state, about := range map[replicas.State][2]string{
		replicas.RidingOut: {"curfew_outage_riding_out", "1 while the gateway serves on without the database."},
		replicas.Refusing:  {"curfew_outage_refusing", "1 while the gateway refuses for want of the database."},
	} {
		gauge(about[0], about[1], func() float64 {
			if s.replica.State() != state {
				return 0
			}
			return 1
		})
	}
	gauge("curfew_jobs_waiting", "Jobs that are due and not begun, in the whole install.", counted(s.DB, s.DB.JobsWaiting))
	gauge("curfew_clusters_unreachable", "Clusters unreachable for over a minute, in the whole install.",
		counted(s.DB, func(ctx context.Context) (int64, error) { return cluster.CountUnreachable(ctx, s.DB) }))
	gauge("curfew_sinks_failing", "Audit sinks whose last post failed, in the whole install.",
		counted(s.DB, func(ctx context.Context) (int64, error) { return sink.CountFailing(ctx, s.DB) }))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{
		prometheus.DefaultGatherer, own,
	}, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.Handle("GET /debug/pprof/heap", pprof.Handler("heap"))
	s.serve(listener, &http.Server{Handler: mux})
	return nil
}

// counted reads a gauge from the database. Without that it gives NaN at once, so that the scrape still succeeds.
func counted[N int | int64](db *postgres.DB, count func(context.Context) (N, error)) func() float64 {
	return func() float64 {
		if db.Outage.Ongoing() {
			return math.NaN()
		}
		ctx, cancel := context.WithTimeout(context.Background(), probeLimit)
		defer cancel()
		number, err := count(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(number)
	}
}
