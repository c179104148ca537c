package server

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/sleep"
)

// Drain fails /readyz and goes on serving for the configured delay, while load balancers turn away. Then it takes
// nothing new, and returns when the last stream has closed, the time is up or ctx ends. Call Stop next.
//
// The listeners stay open, since the other replicas must be able to ask this one for as long as it serves.
func (s *Server) Drain(ctx context.Context) {
	closesAt := time.Now().Add(max(s.config.DrainDelay, s.config.DrainTimeout))
	s.draining.Store(true)
	s.Hub.Drain(closesAt)
	_ = sleep.For(ctx, s.config.DrainDelay) // a stop only cuts the delay short
	s.Gateway.Drain(closesAt)

	ctx, cancel := context.WithDeadline(ctx, closesAt)
	defer cancel()
	// In an outage, events and recordings are still only in memory.
	for tick := time.Tick(100 * time.Millisecond); s.Gateway.OpenStreams()+s.Hub.Relaying() > 0 || s.DB.Outage.Ongoing(); {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// closingWhileDraining has clients make their next request on a new connection, which goes to another replica.
func (s *Server) closingWhileDraining(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.draining.Load() && r.Header["Upgrade"] == nil {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// refuseWhileDraining leaves the probes alone.
func (s *Server) refuseWhileDraining(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if s.Gateway.Draining() && c.Path() != "/healthz" && c.Path() != "/readyz" {
			c.Response().Header().Set("Retry-After", "1")
			return fault.New(fault.Unavailable, "fault.shutting_down")
		}
		return next(c)
	}
}
