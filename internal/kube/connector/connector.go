// Package connector is Curfew's process beside a private cluster. It holds the cluster's credential, dials out to
// Curfew, and forwards what comes back through that link. It does not trust Curfew: see forward.
package connector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/curfew/curfew/internal/kube/binding"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/kube/upstream"
	"github.com/curfew/curfew/internal/platform/sleep"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 10 * time.Second
	lowerEvery   = time.Minute
)

// Connector serves one cluster.
type Connector struct {
	config  Config
	log     *slog.Logger
	policy  binding.Policy
	cluster *upstream.Conn
	curfew  *http.Client

	namespaced sync.Map     // from a resource's path to whether it lives in namespaces
	links      atomic.Int32 // those in service
	refusals   prometheus.Counter
}

// New checks the settings. It opens no connection.
func New(config Config, log *slog.Logger) (*Connector, error) {
	policy, settingsErr := config.policy()
	curfew, clientErr := config.client()
	cluster, clusterErr := config.cluster()
	return &Connector{
		config: config, log: log, policy: policy, cluster: cluster, curfew: curfew,
		refusals: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "curfew_connector_refusals_total", Help: "Requests from Curfew that the connector did not forward.",
		}),
	}, errors.Join(settingsErr, clientErr, clusterErr)
}

// Connected reports whether Curfew has a link from this connector in service.
func (c *Connector) Connected() bool { return c.links.Load() > 0 }

// Run stays connected until ctx ends, and then drains until it is idle, its limit is reached or abort ends. It fails
// only if it cannot open the port for its probes.
func (c *Connector) Run(ctx, abort context.Context) error {
	if c.config.Listen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.config.Listen)
		if err != nil {
			return badSetting("listen", err)
		}
		probes := &http.Server{Handler: c.probes(), ReadHeaderTimeout: 10 * time.Second}
		go probes.Serve(listener) //nolint:errcheck // a failed liveness probe is how that shows
		defer probes.Close()
	}
	defer c.cluster.CloseIdle()
	var lowering sync.WaitGroup
	defer lowering.Wait()
	// Curfew prunes too, but the ceiling must hold without it, and after an older connector's last binding.
	lowering.Go(func() {
		for sleep.For(ctx, lowerEvery) == nil {
			if err := c.lower(ctx); err != nil && ctx.Err() == nil {
				c.log.WarnContext(ctx, "cannot check the bindings", "error", err)
			}
		}
	})
	c.log.InfoContext(ctx, "starting", "curfew", c.config.URL, "cluster", c.cluster.URL.Redacted(),
		"ceiling", c.policy.Ceiling.String())
	if c.policy.Ceiling.Roles != nil && c.policy.Ceiling.ClusterWideRoles == nil {
		c.log.WarnContext(ctx, "any role may still be bound on the whole cluster; set CURFEW_CONNECTOR_CLUSTER_WIDE_ROLES")
	}
	c.stayConnected(ctx, abort)
	return nil
}

func (c *Connector) stayConnected(ctx, abort context.Context) {
	var serving sync.WaitGroup
	defer serving.Wait()
	for pause, lowered := firstPause, false; ; pause = min(2*pause, longestPause) {
		var ended linkEnd
		if !lowered { // no request is taken while a binding above the ceiling may be in place
			ended.err = c.lower(ctx)
			lowered = ended.err == nil
		}
		if lowered {
			ends := make(chan linkEnd, 1)
			serving.Go(func() { c.serve(ctx, abort, ends) })
			ended = <-ends
		}
		if ended.welcomed {
			pause = firstPause
		}
		switch {
		case ctx.Err() != nil:
			return
		case ended.err == nil:
			c.log.InfoContext(ctx, "Curfew's replica is stopping; connecting to another")
		default:
			c.log.WarnContext(ctx, "not connected; trying again", "error", ended.err)
		}
		_ = sleep.For(ctx, pause/2+rand.N(pause/2))
	}
}

// linkEnd is why another link is needed. Without an error, the old one still carries its streams.
type linkEnd struct {
	welcomed bool
	err      error
}

// serve holds one link, and sends one linkEnd.
func (c *Connector) serve(ctx, abort context.Context, ends chan<- linkEnd) {
	var once sync.Once
	welcomed := false
	dialer := &tunnel.Dialer{
		URL: c.config.URL, Token: c.config.Token, Hello: tunnel.NewHello(c.policy.Ceiling), Client: c.curfew,
		Handler: http.HandlerFunc(c.forward), DrainTimeout: c.config.DrainTimeout,
		Welcomed: func() {
			if !welcomed {
				c.links.Add(1)
			}
			welcomed = true
			c.log.InfoContext(ctx, "connected")
		},
		Move: func() { once.Do(func() { ends <- linkEnd{welcomed: true} }) },
	}
	err := dialer.Serve(ctx, abort)
	if welcomed {
		c.links.Add(-1)
	}
	once.Do(func() { ends <- linkEnd{welcomed, err} })
}

func (c *Connector) lower(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	removed, err := c.policy.PruneAboveCeiling(ctx, c.cluster)
	for _, what := range removed {
		c.log.InfoContext(ctx, "removed a binding above the ceiling", "binding", what)
	}
	if err != nil {
		return fmt.Errorf("look for bindings above the ceiling: %w", err)
	}
	return nil
}

func (c *Connector) probes() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(c.refusals, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "curfew_connector_connected", Help: "1 while Curfew has this connector in service.",
		}, func() float64 {
			if c.Connected() {
				return 1
			}
			return 0
		}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !c.Connected() {
			http.Error(w, "not connected to Curfew", http.StatusServiceUnavailable)
		}
	})
	return mux
}
