package tunnel_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/curfew/curfew/internal/kube/tunnel"
	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// A draining connector may stay for an hour. It must not keep its ceiling in force, or its cluster looking connected.
func TestAConnectorThatIsDrainingIsNotPresent(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	var clusterID uuid.UUID
	w.Do(w.DB.QueryRow(w.Ctx, "SELECT id FROM clusters").Scan(&clusterID))
	authority := world.Must(install.LoadAuthority(w.Ctx, w.DB, w.Keys, time.Now()))
	hub := tunnel.NewHub(w.DB, slog.New(slog.DiscardHandler), authority, "")
	links := make(chan *tunnel.Link, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		link, _ := tunnel.Accept(w, r, tunnel.Hello{Drains: true}) // a failure is nil, which panics below
		links <- link
	}))
	defer server.Close()
	dialer := tunnel.Dialer{URL: server.URL, Client: server.Client(), DrainTimeout: time.Hour, Welcomed: func() {}}
	dialer.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(w.Ctx)
	defer stop()
	untilSignal, signal := context.WithCancel(ctx)
	defer signal()
	running.Go(func() { _ = dialer.Serve(untilSignal, ctx) })
	link := <-links
	w.Do(hub.Register(ctx, w.DB, clusterID, link, tunnel.Connector{}))
	hub.Hold(clusterID, link)
	running.Go(func() { hub.Run(ctx) })
	w.Do(link.Welcome(ctx))
	request := world.Must(http.NewRequestWithContext(ctx, http.MethodGet, "https://cluster/", nil))
	var trace tunnel.LinkTrace
	stream, err := hub.Route(clusterID).RoundTrip(request.WithContext(trace.Trace(ctx)))
	w.Do(err)
	defer stream.Body.Close()
	world.Equal(t, "before the signal", len(world.Must(tunnel.Present(ctx, w.DB, clusterID))), 1)

	signal()
	w.Do(wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_, draining := trace.Closing()
		return draining, nil
	}))
	world.Equal(t, "while it drains", len(world.Must(tunnel.Present(ctx, w.DB, clusterID))), 0)
	drainingBy := time.Now()
	// Its link goes on beating, which must not move the time since when it has been away.
	w.Do(wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		var beaten bool
		err := w.DB.QueryRow(ctx, "SELECT seen_at > $1 FROM connectors", drainingBy).Scan(&beaten)
		return beaten, err
	}))
	response, err := hub.Route(clusterID).RoundTrip(request)
	if err == nil {
		err = response.Body.Close()
	}
	if away, isAway := errors.AsType[*tunnel.NoConnectorError](err); !isAway {
		t.Errorf("a new request got %v", err)
	} else if away.Since.IsZero() || away.Since.After(drainingBy) {
		t.Errorf("it was draining by %v, and is away since %v", drainingBy, away.Since)
	}
}
