// Package server wires Curfew together. The curfew command, the sandbox and the tests all start this.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	kubehandler "github.com/curfew/curfew/handlers/kube"
	"github.com/curfew/curfew/internal/gateway"
	"github.com/curfew/curfew/internal/gateway/replicas"
	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/workflow/storage"
)

// Server is one running replica.
type Server struct {
	*storage.Store
	// SetupLink makes the first workspace. It is empty once there is one.
	SetupLink string
	// Addr and KubeAddr are where the two listeners are bound.
	Addr, KubeAddr string
	// MetricsURL is empty when that listener is off.
	MetricsURL string
	// Gateway is the one path to the clusters.
	Gateway *gateway.Gateway
	// Hub holds the tunnels of the connectors that reached this replica.
	Hub *tunnel.Hub

	config   Config
	replica  *replicas.Replica
	log      *slog.Logger
	now      func() time.Time
	echo     *echo.Echo
	failed   chan error
	draining atomic.Bool
	stops    []func(context.Context) error
}

// Start opens the data and serves until Stop. ctx bounds the start alone. clock is time.Now, but for tests.
func Start(ctx context.Context, config Config, log *slog.Logger, clock func() time.Time) (_ *Server, err error) {
	if err := config.tidy(); err != nil {
		return nil, err
	}
	s := &Server{config: config, log: slog.New(withRequestID{log.Handler()}), failed: make(chan error, 1)}
	// PostgreSQL keeps microseconds, and a time must read back as it was answered.
	s.now = func() time.Time { return clock().UTC().Truncate(time.Microsecond) }
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Stop(context.WithoutCancel(ctx)))
		}
	}()

	pagesTLS, err := operatorTLS("CURFEW_TLS", config.TLSCert, config.TLSKey)
	if err != nil {
		return nil, err
	}
	scheme := "http"
	if pagesTLS != nil {
		scheme = "https"
	}
	pages, err := s.bind("CURFEW_LISTEN", config.Listen, scheme, &s.config.PublicURL)
	if err != nil {
		return nil, err
	}
	kube, err := s.bind("CURFEW_KUBE_LISTEN", config.KubeListen, "https", &s.config.KubePublicURL)
	if err != nil {
		return nil, err
	}
	s.Addr, s.KubeAddr = pages.Addr().String(), kube.Addr().String()

	s.Store, err = storage.Start(ctx, config.Storage)
	if err != nil {
		return nil, err
	}
	s.onStop(func(context.Context) error { return s.Close() })
	s.log = slog.New(quietInOutage{s.log.Handler(), &s.DB.Outage})
	if err := install.SetPublicURL(ctx, s.DB, s.config.PublicURL); err != nil {
		return nil, err
	}
	kubeTLS, authority, err := s.gatewayTLS()
	if err != nil {
		return nil, err
	}
	s.echo, err = s.newEcho()
	if err != nil {
		return nil, err
	}
	kubeHandler, err := s.wire(ctx, authority)
	if err != nil {
		return nil, err
	}
	if err := s.serveMetrics(); err != nil {
		return nil, err
	}
	s.serve(pages, &http.Server{Handler: s.closingWhileDraining(s.echo), TLSConfig: pagesTLS})
	// With HTTP/2's hand-overs between goroutines, the gateway would add a fifth more latency.
	gatewayServer := &http.Server{
		Handler: s.closingWhileDraining(kubeHandler), TLSConfig: kubeTLS, Protocols: new(http.Protocols),
	}
	gatewayServer.Protocols.SetHTTP1(true)
	gatewayServer.RegisterOnShutdown(s.Gateway.CloseStreams)
	s.Hub.ServePeers(gatewayServer)
	s.serve(kubehandler.Listen(kube), gatewayServer)
	return s, nil
}

// URL is the public address of the pages.
func (s *Server) URL() string { return s.config.PublicURL }

// KubeURL is the public address of the gateway.
func (s *Server) KubeURL() string { return s.config.KubePublicURL }

// Routes lists what the pages' listener serves.
func (s *Server) Routes() []*echo.Route { return s.echo.Routes() }

// Failed delivers the error of a listener that stopped by itself.
func (s *Server) Failed() <-chan error { return s.failed }

// Stop lets requests finish for a few seconds, then stops everything, in the reverse order of its start.
func (s *Server) Stop(ctx context.Context) (err error) {
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop(ctx))
	}
	s.stops = nil
	return err
}

func (s *Server) onStop(stop func(context.Context) error) { s.stops = append(s.stops, stop) }

// background runs a loop until the server stops, and waits for it then.
func (s *Server) background(run func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		run(ctx)
	}()
	s.onStop(func(context.Context) error {
		cancel()
		<-done
		return nil
	})
}

func (s *Server) bind(variable, address, scheme string, publicURL *string) (net.Listener, error) {
	listener, err := listen(variable, address, scheme, publicURL)
	if err == nil {
		s.onStop(func(context.Context) error {
			_ = listener.Close() // closed already, if it was ever served
			return nil
		})
	}
	return listener, err
}

// finishingTime is how long each listener lets its requests finish at a stop. A client may have stopped reading.
const finishingTime = 5 * time.Second

// serve sets no read or write time-out: they would cut quiet watches and long uploads.
func (s *Server) serve(listener net.Listener, server *http.Server) {
	server.ReadHeaderTimeout, server.IdleTimeout = 10*time.Second, 2*time.Minute
	server.ErrorLog = slog.NewLogLogger(s.log.Handler(), slog.LevelDebug)
	go func() {
		var err error
		if server.TLSConfig != nil {
			err = server.ServeTLS(listener, "", "")
		} else {
			err = server.Serve(listener)
		}
		if !errors.Is(err, http.ErrServerClosed) {
			select {
			case s.failed <- err:
			default:
			}
		}
	}()
	s.onStop(func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, finishingTime)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			return server.Close()
		}
		return nil
	})
}
