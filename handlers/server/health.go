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

	"github.com/curfew/curfew/internal/grants/cluster"
)

const probeLimit = 2 * time.Second

// unready says why this replica should be sent no traffic, or nothing.
func (s *Server) unready(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	switch {
	case s.draining.Load():
		return "shutting down"
	case s.gatewayDB.Ping(ctx) != nil:
		return "the database does not answer"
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

// Drain fails /readyz and goes on serving for the configured delay, while load balancers turn away. Call Stop next.
func (s *Server) Drain() {
	s.draining.Store(true)
	time.Sleep(s.config.DrainDelay)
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
	gauge("curfew_jobs_waiting", "Jobs that are due and not begun, in the whole install.", func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), probeLimit)
		defer cancel()
		waiting, err := s.DB.JobsWaiting(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(waiting)
	})
	gauge("curfew_clusters_unreachable", "Clusters unreachable for over a minute, in the whole install.", func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), probeLimit)
		defer cancel()
		down, err := cluster.CountUnreachable(ctx, s.DB)
		if err != nil {
			return math.NaN()
		}
		return float64(down)
	})
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{
		prometheus.DefaultGatherer, own,
	}, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.Handle("GET /debug/pprof/heap", pprof.Handler("heap"))
	s.serve(listener, &http.Server{Handler: mux})
	return nil
}
